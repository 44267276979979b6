#include <utility>

#include "wiring/expression_parser.h"
#include "wiring/scope.h"

namespace normlab {
namespace {

class StatementParser : ExpressionParser {
 public:
  StatementParser(std::string_view source, Dialect dialect) : ExpressionParser(source, dialect) {
    program.dialect = dialect;
    if (isRewiring()) program.names.insert(program.names.end(), {"blocks", "outside", "final_norm"});
  }

  Program run() {
    if (is(Token::Kind::end) && !isRewiring()) refuseAt({1, 1}, "the program is empty; start with x = x + F(norm(x))");
    while (!is(Token::Kind::end)) statement(program.writesLoopOut ? program.after : program.before);
    if (bareF && (program.writesLoopOut || hasForF_))
      refuseAt(*bareF, "F has no meaning here; put this line under \"for F in attention, ffn:\"");
    // Inside the loop that the short form adds, it would make L times as many blocks.
    if (misnamedBlockLoop_ && !program.writesLoopOut)
      refuseAt(*misnamedBlockLoop_, "the loop over blocks counts with l; write \"for l in range(L):\"");
    if (!program.writesLoopOut && isRewiring())
      refuseAt({1, 1}, "a rewiring writes its loop out, as in \"for l in range(L): x = blocks[l](x)\"");
    if (!program.writesLoopOut) std::swap(program.block, program.before);
    if (bareF) {
      Syntax loop{.kind = Kind::forF, .position = {1, 1}, .children = std::exchange(program.block, {})};
      program.block.push_back(std::move(loop));
    }
    resolveNames(program);
    return std::move(program);
  }

 private:
  [[nodiscard]] bool isRewiring() const { return program.dialect == Dialect::rewiring; }

  void statement(std::vector<Syntax>& into) {
    if (is(Token::Kind::indent))
      refuseAt(peek().position, "this line is indented, but the one before it opens no block; line it up");
    if (is("if")) return into.push_back(branch());
    if (!is("for")) return assignments(into);
    const Token& start = next();
    if (accept("l")) return blockLoop(start);
    into.push_back(accept("F") ? sublayerLoop(start) : loop(start));
  }

  void assignments(std::vector<Syntax>& into) {
    do {
      into.push_back(assignment());
    } while (accept(";") && !is(Token::Kind::newline));
    if (!is(Token::Kind::newline)) unexpected("an operator or the end of the line");
    next();
  }

  Syntax assignment() {
    if (!isName() && !isAny({"(", "["})) unexpected("an assignment such as x = x + F(norm(x)), \"if\" or \"for\"");
    Syntax result{.kind = Kind::assign, .position = peek().position};
    const Syntax target = targets();
    result = with(std::move(result), target);
    if (is("["))
      refuseAt(peek().position, "a list cannot be changed; make a new one, as in xs = xs[:i] + [u] + xs[i + 1:]");
    if (isAny({"**=", "//=", "%="}))
      refuseAt(peek().position,
               sentence({"the language has no \"", peek().text, "\"; write it out, as in a = a ** 2"}));
    if (accept("=")) return with(std::move(result), expressions());
    if (target.kind != Kind::name || !isAny({"+=", "-=", "*=", "/="}))
      unexpected("\"=\", since each statement is an assignment");
    const Token& sign = next();
    Syntax operation = with(leaf(Kind::binary, {sign.kind, sign.text.substr(0, 1), sign.position}), target);
    return with(std::move(result), with(std::move(operation), expressions()));
  }

  Syntax branch() {
    Syntax result = leaf(Kind::branch, next());
    do {
      result.children.push_back(expression());
      result.children.push_back(suite());
    } while (accept("elif"));
    if (accept("else")) result.children.push_back(suite());
    return result;
  }

  void blockLoop(const Token& start) {
    expect({"in", "range", "(", "L", ")"}, "\"for l in range(L):\"");
    if (isNested() || program.writesLoopOut)
      refuseAt(start.position, "\"for l\" may stand only once, and not inside another statement");
    program.writesLoopOut = true;
    program.block = suite().children;
  }

  Syntax sublayerLoop(const Token& start) {
    constexpr std::string_view form = "\"for F in attention, ffn:\"";
    expect({"in"}, form);
    const std::string_view closer = accept("(") ? ")" : accept("[") ? "]" : "";
    expect({"attention", ",", "ffn"}, form);
    accept(",");
    if (!closer.empty()) expect({closer}, form);
    if (insideForF) refuseAt(start.position, "\"for F\" cannot stand inside another; write one after the other");
    hasForF_ = insideForF = true;
    Syntax result{.kind = Kind::forF, .position = start.position, .children = suite().children};
    insideForF = false;
    return result;
  }

  Syntax loop(const Token& start) {
    Syntax over = with(leaf(Kind::over, start), targets());
    expect({"in"}, "\"in\"");
    if (!isNested() && is("range") && peek(2).text == "L" && peek(3).text == ")")
      misnamedBlockLoop_ = over.children[0].position;
    Syntax result = leaf(Kind::loop, start);
    result.children.push_back(with(std::move(over), expressions()));
    result.children.push_back(suite());
    return result;
  }

  /// A colon and what follows it: the rest of the line, or an indented block.
  Syntax suite() {
    Syntax result{.kind = Kind::suite, .position = peek().position};
    expect({":"}, "\":\"");
    const Level level(*this);
    if (!is(Token::Kind::newline)) {
      assignments(result.children);
      return result;
    }
    next();
    if (!is(Token::Kind::indent)) unexpected("an indented line after \":\"");
    for (next(); !is(Token::Kind::dedent);) statement(result.children);
    next();
    return result;
  }

  bool hasForF_ = false;
  std::optional<Position> misnamedBlockLoop_;
};

}  // namespace

Program parseProgram(std::string_view source, Dialect dialect) { return StatementParser(source, dialect).run(); }

}  // namespace normlab
