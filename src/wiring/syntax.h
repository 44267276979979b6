#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/error.h"

namespace normlab {

/// A node of a parsed wiring program. docs/language.md describes the language.
struct Syntax {
  enum class Kind : std::uint8_t {
    // Expressions, each with its `text` and its `children`:
    number,         // the literal
    name,           // the name, True and False included
    word,           // the function that `shared` is given
    unary,          // -, + or not; the operand
    binary,         // + - * / // % ** and or; both operands
    compare,        // the first operand, then a link for each comparison
    link,           // the comparison, "in" and "not in" included; its right operand
    choice,         // a, c and b of `a if c else b`
    call,           // a function of the language; its arguments, with keywords last
    apply,          // what is called, then its arguments, with keywords last
    keyword,        // the keyword; its value
    list,           // the items
    tuple,          // the items
    comprehension,  // the item, then an `over` for each `for` and an expression for each `if`
    over,           // a target, and what it runs over
    index,          // the list and the index
    slice,          // the list, start, stop and step
    omitted,        // a part of a slice that is left out
    // Statements. A target is a name, or a tuple of targets.
    assign,  // the target and the value, with += and the like written out
    branch,  // a condition and a suite for `if` and each `elif`, and a last suite for `else`
    loop,    // an `over` and a suite
    suite,   // statements
    forF,    // statements
    // Only in a rewiring
    attribute,  // the part's name; what stands before the point
  };

  Kind kind;
  std::string text{};
  Position position{};
  std::vector<Syntax> children{};
  double number = 0;
  /// Of a name: its index in Program::names.
  int variable = 0;
  /// The length of the longest path down, which bounds all recursion over the tree.
  int height = 1;
};

/// A rewiring makes no parameters, and calls the parts of a model instead.
enum class Dialect : std::uint8_t { wiring, rewiring };

/// Both short forms are written out: `block` is the body of the loop over blocks, and F stands only in a forF.
struct Program {
  /// The first of `names`, in this order. Only a rewiring has the last three.
  enum Variable : std::uint8_t { x, l, L, d, True, False, blocks, outside, finalNorm };

  std::vector<Syntax> before;
  std::vector<Syntax> block;
  std::vector<Syntax> after;
  std::vector<std::string> names{"x", "l", "L", "d", "True", "False"};
  bool writesLoopOut = false;
  Dialect dialect = Dialect::wiring;
};

inline constexpr int maxNesting = 64;

/// Every refusal has a position.
Program parseProgram(std::string_view source, Dialect dialect = Dialect::wiring);

}  // namespace normlab
