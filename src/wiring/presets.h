#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "wiring/syntax.h"

namespace normlab {

struct Preset {
  std::string_view name;
  std::string_view label;
  /// The heading that it is listed under.
  std::string_view group;
  std::string_view program;
  std::string_view description;
  std::string_view source;
  std::string_view url;
};

std::span<const Preset> presets();

/// The first presets, which `lab.placements()` lists. They fit the equation of equation.h, and have its names.
inline constexpr std::size_t releasedPresets = 10;

class Parts;

/// A wiring program, parsed.
struct Placement {
  static Placement ofPreset(std::string_view name = "pre");
  static Placement ofProgram(std::string_view source, bool releasedNames = false);

  std::shared_ptr<const Program> program;
  /// Its parameters are named by their role in the equation, where those of other programs are numbered.
  bool releasedNames = false;
  /// Of a rewiring: what it calls.
  std::shared_ptr<const Parts> parts{};
};

}  // namespace normlab
