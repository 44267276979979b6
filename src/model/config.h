#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

#include "ops/activation.h"
#include "wiring/presets.h"

namespace normlab {

enum class NormKind : std::uint8_t { layer, rms, dyt };
enum class Positions : std::uint8_t { learned, rope, none };
enum class QkNormSpan : std::uint8_t { head, token };
enum class Init : std::uint8_t { xavier, normal, gpt2, neox };
/// Each is the size of its numbers.
enum class Dtype : std::uint8_t { f32 = 4, f64 = 8 };

using Activation = op::Activation;
constexpr Activation plain(Curve curve) { return {curve, false}; }
constexpr Activation gated(Curve curve) { return {curve, true}; }

template <class T>
struct Choice {
  std::string_view text;
  T value;
};
template <class T>
using Choices = std::initializer_list<Choice<T>>;

template <class T>
T choose(std::string_view text, Choices<T> choices) {
  for (const Choice<T>& choice : choices)
    if (choice.text == text) return choice.value;
  refuse("", sentence({"\"", text, "\" is none of the choices"}));
}

/// A member for each row of options.def.
struct ModelConfig {
// NOLINTBEGIN(bugprone-macro-parentheses)
#define SIZE(name, ...) int name = 1;
#define DERIVED_SIZE(name, most, fallback, ...) int name = fallback;
#define INTEGER(Type, name, role, fallback, ...) Type name = fallback;
#define NUMBER(name, role, fallback, ...) double name = fallback;
#define POSITIVE NUMBER
#define FLAG(name, role, fallback, ...) bool name = fallback;
#define DERIVED_FLAG(name, ...) std::optional<bool> name{};
#define CHOICE(Type, name, role, fallback, label, help, ...) Type name = choose<Type>(fallback, {__VA_ARGS__});
#define ITEM(text, label, value) {text, value},
#include "model/options.def"
  Placement placement = Placement::ofPreset();
  /// The weights are packed and have no gradients, and the backward pass recomputes each block from its boundary.
  bool frozen = false;
  /// A frozen model that holds none of its matrices: see model/agenda.h.
  bool streamed = false;

  /// Calls `read(name, member)` for each option, with its choices if it has any. It may leave the default in place.
  template <class Read>
  void readOptions(const Read& read) {
#define SIZE(name, ...) read(#name, name);
#define DERIVED_SIZE(name, most, fallback, ...) read(#name, name = fallback);
#define INTEGER(Type, name, ...) read(#name, name);
#define NUMBER SIZE
#define POSITIVE SIZE
#define FLAG SIZE
#define DERIVED_FLAG SIZE
#define CHOICE(Type, name, role, fallback, label, help, ...) read(#name, name, Choices<Type>{__VA_ARGS__});
#define ITEM(text, label, value) {text, value},
#include "model/options.def"
  }
  // NOLINTEND(bugprone-macro-parentheses)

  [[nodiscard]] int headWidth() const { return headSize > 0 ? headSize : width / heads; }
  /// The channels of each head that RoPE turns.
  [[nodiscard]] int ropeWidth() const { return static_cast<int>(headWidth() * ropeShare); }
  [[nodiscard]] int scalarBytes() const { return static_cast<int>(dtype); }
  /// Throws unless the sizes fit together.
  void validate() const;
};

}  // namespace normlab
