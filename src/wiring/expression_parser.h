#pragma once

#include <optional>

#include "wiring/cursor.h"

namespace normlab {

/// Recursive descent, with a method for each level of Python's precedence.
class ExpressionParser : protected Cursor {
 protected:
  using Cursor::Cursor;
  using Kind = Syntax::Kind;

  Syntax expression();
  /// An expression, or a tuple without parentheses.
  Syntax expressions();
  /// What is assigned to: a name, or a tuple of targets.
  Syntax targets();

  static Syntax leaf(Kind kind, const Token& token) { return {kind, std::string(token.text), token.position}; }
  static Syntax with(Syntax parent, Syntax child);

  Program program;
  bool insideForF = false;
  /// The first F outside any `for F`.
  std::optional<Position> bareF;

 private:
  Syntax disjunction();
  Syntax conjunction();
  Syntax negation();
  Syntax comparison();
  Syntax sum();
  Syntax term();
  Syntax factor();
  Syntax power();
  Syntax primary();
  Syntax atom();
  Syntax bracketed(Kind kind, std::string_view closer);
  Syntax comprehension(Syntax item);
  Syntax subscript(Syntax list);
  Syntax arguments(Syntax call);
  Syntax argument(const Syntax& call);
  Syntax target();
  Syntax name();
  Syntax word(Kind kind);
  Syntax chain(Words signs, Syntax (ExpressionParser::*operand)());
  Syntax prefixed(Syntax (ExpressionParser::*operand)());
  Syntax commaSeparated(Syntax (ExpressionParser::*item)());
};

}  // namespace normlab
