#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace normlab {

/// "blocks.3.attention2.q.weight" as literals and numbers, since a deep model has many names and few are ever read.
struct Name {
  static constexpr std::int16_t noBlock = -1;

  const char* stem = "";
  std::int16_t block = noBlock;
  /// Of parameters that several calls read, and that only the first of these makes.
  bool isShared = false;
  /// Follows the stem unless it is 0.
  int number = 0;
  const char* part = nullptr;
  const char* leaf = nullptr;

  /// Goes one level down, at most twice.
  [[nodiscard]] Name operator/(const char* child) const {
    Name name = *this;
    (part == nullptr ? name.part : name.leaf) = child;
    return name;
  }

  [[nodiscard]] bool hasPart(std::string_view word) const { return part != nullptr && part == word; }

  [[nodiscard]] std::string text() const {
    std::string joined = block == noBlock ? "" : "blocks." + std::to_string(block) + ".";
    joined += stem;
    if (number > 0) joined += std::to_string(number);
    for (const char* child : {part, leaf})
      if (child != nullptr) joined.append(".").append(child);
    return joined;
  }
};

}  // namespace normlab
