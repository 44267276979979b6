#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "wiring/syntax.h"

namespace normlab {

struct Token {
  enum class Kind : std::uint8_t { name, number, symbol, newline, indent, dedent, end };

  Kind kind;
  /// A piece of the source.
  std::string_view text;
  Position position;
};

inline constexpr int maxProgramLength = 8192;
/// A rewiring writes both sublayers out, and names each part.
inline constexpr int maxRewiringLength = 8 * maxProgramLength;

/// Splits UTF-8 as Python does: comments and blank lines go, and so do line breaks inside brackets.
/// Each statement ends with a newline, each indent is matched by a dedent, and the last token is `end`.
std::vector<Token> tokenise(std::string_view source, Dialect dialect);

}  // namespace normlab
