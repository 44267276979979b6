#include "wiring/expression_parser.h"

#include <cstdlib>

#include "wiring/functions.h"

namespace normlab {

Syntax ExpressionParser::with(Syntax parent, Syntax child) {
  constexpr int maxHeight = 1024;
  parent.height = std::max(parent.height, child.height + 1);
  if (parent.height > maxHeight)
    refuseAt(parent.position, "an expression may chain about 1000 operators; split this line", Error::Code::limit);
  parent.children.push_back(std::move(child));
  return parent;
}

// From the loosest binding to the tightest

Syntax ExpressionParser::expressions() { return commaSeparated(&ExpressionParser::expression); }

Syntax ExpressionParser::expression() {
  Syntax chosen = disjunction();
  if (!is("if")) return chosen;
  const Level level(*this);
  Syntax result = with(leaf(Kind::choice, next()), std::move(chosen));
  result = with(std::move(result), disjunction());
  expect({"else"}, "\"else\", as in a if l == 0 else b");
  return with(std::move(result), expression());
}

Syntax ExpressionParser::disjunction() { return chain({"or"}, &ExpressionParser::conjunction); }
Syntax ExpressionParser::conjunction() { return chain({"and"}, &ExpressionParser::negation); }
Syntax ExpressionParser::negation() { return is("not") ? prefixed(&ExpressionParser::negation) : comparison(); }

Syntax ExpressionParser::comparison() {
  const auto isAtSign = [this] {
    return isAny({"<", "<=", ">", ">=", "==", "!=", "in"}) || (is("not") && peek(1).text == "in");
  };
  Syntax first = sum();
  if (!isAtSign()) return first;
  Syntax result = with({.kind = Kind::compare, .position = peek().position}, std::move(first));
  while (isAtSign()) {
    Syntax link = leaf(Kind::link, next());
    if (link.text == "not" && accept("in")) link.text = "not in";
    result = with(std::move(result), with(std::move(link), sum()));
  }
  return result;
}

Syntax ExpressionParser::sum() { return chain({"+", "-"}, &ExpressionParser::term); }
Syntax ExpressionParser::term() { return chain({"*", "/", "//", "%"}, &ExpressionParser::factor); }
Syntax ExpressionParser::factor() { return isAny({"-", "+"}) ? prefixed(&ExpressionParser::factor) : power(); }

Syntax ExpressionParser::power() {
  Syntax base = primary();
  if (!is("**")) return base;
  Syntax result = with(leaf(Kind::binary, next()), std::move(base));
  const Level level(*this);
  return with(std::move(result), factor());
}

Syntax ExpressionParser::primary() {
  Syntax result = atom();
  while (isAny({"[", "(", "."})) {
    if (accept(".")) {
      if (!isName()) unexpected("the name of a part, such as attention or norm1");
      result = with(leaf(Kind::attribute, next()), std::move(result));
      continue;
    }
    const Position position = result.position;
    result = is("[") ? subscript(std::move(result))
                     : arguments(with({.kind = Kind::apply, .position = position}, std::move(result)));
  }
  return result;
}

Syntax ExpressionParser::atom() {
  if (is("(")) return bracketed(Kind::tuple, ")");
  if (is("[")) return bracketed(Kind::list, "]");
  if (is(Token::Kind::number)) {
    Syntax result = leaf(Kind::number, next());
    result.number = std::strtod(result.text.c_str(), nullptr);
    return result;
  }
  if (!isName()) unexpected("a name, a number, \"(\" or \"[\"");
  return peek(1).text == "(" ? arguments(word(Kind::call)) : name();
}

Syntax ExpressionParser::bracketed(Kind kind, std::string_view closer) {
  const Level level(*this);
  Syntax result{.kind = kind, .position = next().position};
  const std::string expected = sentence({"an operator, \",\" or \"", closer, "\""});
  while (!accept(closer)) {
    Syntax item = expression();
    const bool isFirst = result.children.empty();
    if (isFirst && kind == Kind::tuple && accept(closer)) return item;
    if (isFirst && kind == Kind::list && is("for")) {
      result = comprehension(std::move(item));
      expect({closer}, "\"for\", \"if\" or \"]\"");
      break;
    }
    result = with(std::move(result), std::move(item));
    if (!is(closer)) expect({","}, expected);
  }
  return result;
}

Syntax ExpressionParser::comprehension(Syntax item) {
  Syntax result = with({.kind = Kind::comprehension, .position = peek().position}, std::move(item));
  for (int clauses = 0; isAny({"for", "if"}); ++clauses) {
    if (clauses == 8) refuseAt(peek().position, "a comprehension may have at most 8 clauses", Error::Code::limit);
    if (accept("if")) {
      result = with(std::move(result), disjunction());
      continue;
    }
    Syntax over = leaf(Kind::over, next());
    over = with(std::move(over), targets());
    expect({"in"}, "\"in\"");
    result = with(std::move(result), with(std::move(over), disjunction()));
  }
  return result;
}

Syntax ExpressionParser::subscript(Syntax list) {
  const Level level(*this);
  Syntax result = with({.kind = Kind::index, .position = next().position}, std::move(list));
  const auto addPart = [&] {
    const bool isOmitted = is(":") || (is("]") && result.kind == Kind::slice);
    result = with(std::move(result), isOmitted ? Syntax{.kind = Kind::omitted} : expression());
  };
  addPart();
  if (accept(":")) {
    result.kind = Kind::slice;
    addPart();
    if (!is("]")) expect({":"}, "\":\" or \"]\"");
    addPart();
  }
  expect({"]"}, "\"]\"");
  return result;
}

Syntax ExpressionParser::arguments(Syntax call) {
  const Level level(*this);
  for (next(); !accept(")");) {
    Syntax item = argument(call);
    // These read a generator just as they read a list.
    const bool takesGenerator = call.text == "sum" || call.text == "cat" || call.text == "min" || call.text == "max";
    if (is("for") && takesGenerator && call.children.empty() && item.kind != Kind::keyword) {
      item = comprehension(std::move(item));
      if (!is(")")) unexpected("\")\"");
    }
    if (is("for")) refuseAt(peek().position, "put this comprehension in square brackets");
    call = with(std::move(call), std::move(item));
    if (!is(")")) expect({","}, "an operator, \",\" or \")\"");
  }
  return call;
}

Syntax ExpressionParser::argument(const Syntax& call) {
  const Token& start = peek();
  if (!isName() || peek(1).text != "=") {
    if (!call.children.empty() && call.children.back().kind == Kind::keyword)
      refuseAt(start.position, "this argument follows a keyword; move it to the front, or name it too");
    const bool namesFunction = is("F") || findFunction(start.text) != nullptr;
    return call.text == "shared" && namesFunction && peek(1).text == ")" ? word(Kind::word) : expression();
  }
  if (start.text == "True" || start.text == "False") unexpected("the name of a keyword");
  for (const Syntax& other : call.children)
    if (other.kind == Kind::keyword && other.text == start.text)
      refuseAt(start.position, sentence({start.text, " is given twice; leave one out"}));
  next();
  next();
  return with(leaf(Kind::keyword, start), expression());
}

Syntax ExpressionParser::targets() { return commaSeparated(&ExpressionParser::target); }

Syntax ExpressionParser::target() {
  if (isName()) return name();
  if (!isAny({"(", "["})) unexpected("a name to assign to");
  const Level level(*this);
  const bool isList = next().text == "[";
  Syntax inner = isList ? target() : targets();
  if (isList) {
    const Position position = inner.position;
    inner = with({.kind = Kind::tuple, .position = position}, std::move(inner));
    while (accept(",") && !is("]")) inner = with(std::move(inner), target());
  }
  expect({isList ? "]" : ")"}, "\",\" or a closing bracket");
  return inner;
}

Syntax ExpressionParser::name() {
  Syntax result = leaf(Kind::name, next());
  std::vector<std::string>& names = program.names;
  result.variable = static_cast<int>(std::ranges::find(names, result.text) - names.begin());
  if (result.variable == std::ssize(names)) names.push_back(result.text);
  return result;
}

Syntax ExpressionParser::word(Kind kind) {
  if (is("F") && !insideForF && !bareF) bareF = peek().position;
  return leaf(kind, next());
}

Syntax ExpressionParser::chain(Words signs, Syntax (ExpressionParser::*operand)()) {
  Syntax result = (this->*operand)();
  while (isAny(signs)) {
    Syntax operation = with(leaf(Kind::binary, next()), std::move(result));
    result = with(std::move(operation), (this->*operand)());
  }
  return result;
}

Syntax ExpressionParser::prefixed(Syntax (ExpressionParser::*operand)()) {
  const Level level(*this);
  Syntax result = leaf(Kind::unary, next());
  return with(std::move(result), (this->*operand)());
}

Syntax ExpressionParser::commaSeparated(Syntax (ExpressionParser::*item)()) {
  const Position position = peek().position;
  Syntax first = (this->*item)();
  if (!is(",")) return first;
  Syntax result = with({.kind = Kind::tuple, .position = position}, std::move(first));
  while (accept(",") && !is(Token::Kind::newline) && !isAny({"=", ":", ";", ")", "in"}))
    result = with(std::move(result), (this->*item)());
  return result;
}

}  // namespace normlab
