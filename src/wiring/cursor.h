#pragma once

#include <algorithm>
#include <initializer_list>

#include "wiring/syntax.h"
#include "wiring/tokens.h"

namespace normlab {

/// A parser's place among the tokens.
class Cursor {
 public:
  using Words = std::initializer_list<std::string_view>;

  Cursor(std::string_view source, Dialect dialect) : tokens_(tokenise(source, dialect)) {}

  /// Past the end, it is the `end` token.
  [[nodiscard]] const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  const Token& next() { return tokens_[at_++]; }
  [[nodiscard]] bool is(std::string_view text) const { return peek().text == text; }
  [[nodiscard]] bool is(Token::Kind kind) const { return peek().kind == kind; }
  [[nodiscard]] bool isAny(Words texts) const { return std::ranges::find(texts, peek().text) != texts.end(); }
  /// A word that Python does not reserve.
  [[nodiscard]] bool isName() const {
    constexpr std::string_view reserved =
        " None and as assert async await break class continue def del elif else except finally for from global if"
        " import in is lambda nonlocal not or pass raise return try while with yield __debug__ ";
    return is(Token::Kind::name) && reserved.find(sentence({" ", peek().text, " "})) == std::string::npos;
  }

  bool accept(std::string_view text) {
    if (!is(text)) return false;
    ++at_;
    return true;
  }
  void expect(Words texts, std::string_view what) {
    for (const std::string_view text : texts)
      if (!accept(text)) unexpected(what);
  }

  [[noreturn]] void unexpected(std::string_view what) const {
    const Token& token = peek();
    const std::string got = !token.text.empty()                  ? sentence({"\"", token.text, "\""})
                            : token.kind == Token::Kind::newline ? "the end of the line"
                                                                 : "the end of the block";
    throw Error{.problem = sentence({"expected ", what, ", got ", got}),
                .expected{what},
                .got = token.text.empty() ? got : std::string(token.text),
                .position = token.position};
  }

  [[nodiscard]] bool isNested() const { return nesting_ > 0; }

  /// One more level of nesting, for as long as it lives.
  struct Level {
    explicit Level(Cursor& cursor) : nesting(cursor.nesting_) {
      if (++nesting > maxNesting)
        refuseAt(cursor.peek().position, "at most 64 levels may be nested; give a part a name of its own",
                 Error::Code::limit);
    }
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --nesting; }

    int& nesting;
  };

 private:
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int nesting_ = 0;
};

}  // namespace normlab
