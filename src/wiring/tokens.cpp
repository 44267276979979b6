#include "wiring/tokens.h"

#include <algorithm>
#include <array>

namespace normlab {
namespace {

/// Longer ones first.
constexpr std::array<std::string_view, 24> symbols{"**=", "//=", "%=", "**", "//", "+=", "-=", "*=",
                                                   "/=",  "==",  "!=", "<=", ">=", "+",  "-",  "*",
                                                   "/",   "%",   "<",  ">",  "=",  ",",  ":",  ";"};
constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

bool isDigit(char c) { return c >= '0' && c <= '9'; }
bool isWordCharacter(char c) { return isDigit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
bool isBlank(char c) { return c == ' ' || c == '\t'; }
bool isLineBreak(char c) { return c == '\n' || c == '\r'; }
bool continuesCharacter(char c) { return (static_cast<unsigned char>(c) & 0xC0U) == 0x80; }

class Tokeniser {
 public:
  Tokeniser(std::string_view source, Dialect dialect) : source_(source), isRewiring_(dialect == Dialect::rewiring) {
    if (source.starts_with(byteOrderMark)) at_ = byteOrderMark.size();
  }

  std::vector<Token> run() {
    while (!atEnd()) line();
    for (; indents_.size() > 1; indents_.pop_back()) add(Token::Kind::dedent, 0);
    add(Token::Kind::end, 0);
    return std::move(tokens_);
  }

 private:
  /// One logical line, which brackets and backslashes may spread over several.
  void line() {
    const std::string_view indent = source_.substr(at_, countWhile(isBlank));
    advance(indent.size());
    const std::size_t before = tokens_.size();
    while (!atEnd() && (!isLineBreak(peek()) || !open_.empty())) {
      if (peek() == '#') {
        advance(countWhile([](char c) { return !isLineBreak(c); }));
      } else if (peek() == '\\' && isLineBreak(peek(1)) && tokens_.size() > before) {
        advance(1 + lineBreakLength(1));
        if (atEnd()) refuseAt(position_, "the line is continued with \"\\\", but nothing follows");
      } else if (isBlank(peek()) || isLineBreak(peek())) {
        advance(1);
      } else {
        if (tokens_.size() == before) startStatement(indent);
        token();
      }
    }
    if (!open_.empty()) refuseUnclosed();
    if (tokens_.size() > before) add(Token::Kind::newline, 0);
    if (!atEnd()) advance(lineBreakLength(0));
  }

  void startStatement(std::string_view indent) {
    // The first statement sets the margin.
    if (indents_.empty()) indents_.push_back(indent);
    if (indent.size() > indents_.back().size() && indent.starts_with(indents_.back())) {
      indents_.push_back(indent);
      add(Token::Kind::indent, 0);
    }
    if (std::ranges::find(indents_, indent) == indents_.end())
      refuseAt(position_, "this line's indent matches none above it; line it up, with the same spaces or tabs");
    for (; indents_.back() != indent; indents_.pop_back()) add(Token::Kind::dedent, 0);
  }

  void token() {
    if (isDigit(peek()) || (peek() == '.' && isDigit(peek(1)))) return number();
    if (isWordCharacter(peek())) return add(Token::Kind::name, countWhile(isWordCharacter));
    if (peek() == '(' || peek() == '[') {
      add(Token::Kind::symbol, 1);
      return open_.push_back(tokens_.back());
    }
    if (peek() == ')' || peek() == ']') {
      const std::string_view bracket = source_.substr(at_, 1);
      if (open_.empty()) refuseAt(position_, sentence({"this \"", bracket, "\" closes nothing; remove it"}));
      if (bracket != closerOf(open_.back())) refuseUnclosed();
      open_.pop_back();
      return add(Token::Kind::symbol, 1);
    }
    for (const std::string_view symbol : symbols)
      if (source_.substr(at_).starts_with(symbol)) return add(Token::Kind::symbol, symbol.size());
    if (peek() == '.' && isRewiring_) return add(Token::Kind::symbol, 1);
    refuseCharacter();
  }

  void number() {
    std::size_t length = countWhile(isDigit);
    const std::size_t wholePart = length;
    if (peek(length) == '.') length += 1 + countWhile(isDigit, length + 1);
    const std::size_t sign = peek(length + 1) == '+' || peek(length + 1) == '-' ? 1 : 0;
    if ((peek(length) == 'e' || peek(length) == 'E') && isDigit(peek(length + 1 + sign)))
      length += 1 + sign + countWhile(isDigit, length + 1 + sign);

    if (isWordCharacter(peek(length)) || peek(length) == '.')
      refuseAt(position_, "this is no number; write one such as 2, 0.5 or 1e-4, and a product as 2 * x");
    if (length == wholePart && peek() == '0' && countWhile([](char c) { return c == '0'; }) < length)
      refuseAt(position_, "a whole number cannot start with 0; leave the zero out");
    add(Token::Kind::number, length);
  }

  static std::string_view closerOf(const Token& opener) { return opener.text == "(" ? ")" : "]"; }

  [[noreturn]] void refuseUnclosed() const {
    const Token& opener = open_.back();
    refuseAt(opener.position,
             sentence({"this \"", opener.text, "\" is never closed; add a \"", closerOf(opener), "\""}));
  }

  [[noreturn]] void refuseCharacter() const {
    const std::string_view character = source_.substr(at_, 1 + countWhile(continuesCharacter, 1));
    constexpr std::array<std::array<std::string_view, 2>, 9> advice{{
        {"^", "write a power as **"},
        {"@", "for a learned matrix, write linear(h)"},
        {".", "call a function by its name alone, such as tanh(x), and add to a list with xs += [u]"},
        {"{", "group with ( ), and mark a block by its indent"},
        {"−", "type a plain -"},
        {"–", "type a plain -"},
        {"·", "write a product with *"},
        {"×", "write a product with *"},
        {"\xC2\xA0", "it is a no-break space, so type a plain one"},
    }};
    std::string_view remedy = "write names in plain letters, and notes after a #";
    for (const auto& [mistake, itsRemedy] : advice)
      if (mistake == character) remedy = itsRemedy;
    const bool isControl = static_cast<unsigned char>(peek()) < ' ';
    refuseAt(position_, sentence({isControl ? "this control character" : sentence({"\"", character, "\""}),
                                  " is not part of the language; ", remedy}));
  }

  void add(Token::Kind kind, std::size_t length) {
    tokens_.push_back({kind, source_.substr(at_, length), position_});
    advance(length);
  }

  void advance(std::size_t bytes) {
    for (const std::size_t end = at_ + bytes; at_ < end; ++at_) {
      if (continuesCharacter(peek())) continue;
      if (const int most = isRewiring_ ? maxRewiringLength : maxProgramLength; ++characters_ > most)
        refuseAt(position_, sentence({"a program may have at most ", std::to_string(most), " characters; shorten it"}),
                 Error::Code::limit);
      const bool endsLine = isLineBreak(peek()) && lineBreakLength(0) == 1;
      position_ = endsLine ? Position{position_.line + 1, 1} : Position{position_.line, position_.column + 1};
    }
  }

  [[nodiscard]] bool atEnd() const { return at_ >= source_.size(); }
  [[nodiscard]] char peek(std::size_t ahead = 0) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  [[nodiscard]] std::size_t lineBreakLength(std::size_t ahead) const {
    return peek(ahead) == '\r' && peek(ahead + 1) == '\n' ? 2 : 1;
  }
  [[nodiscard]] std::size_t countWhile(bool (*holds)(char), std::size_t ahead = 0) const {
    std::size_t count = 0;
    while (at_ + ahead + count < source_.size() && holds(peek(ahead + count))) ++count;
    return count;
  }

  std::string_view source_;
  bool isRewiring_;
  std::size_t at_ = 0;
  int characters_ = 0;
  Position position_{1, 1};
  std::vector<std::string_view> indents_;
  /// Brackets that are not closed yet.
  std::vector<Token> open_;
  std::vector<Token> tokens_;
};

}  // namespace

std::vector<Token> tokenise(std::string_view source, Dialect dialect) { return Tokeniser(source, dialect).run(); }

}  // namespace normlab
