#pragma once

#include <cmath>
#include <numbers>

#include "ops/op.h"

namespace normlab::op {

/// angles is [tokens, 2 · pairs]: for each pair i the cosine of position · base^(−i / pairs), and then the sines.
struct RopeAngles {
  enum Port : std::uint8_t { angles };

  double base;
  /// Divides the frequencies of waves longer than `longWave`, and in part of those longer than `shortWave`.
  double slowdown = 1;
  double shortWave = 0;
  double longWave = 0;

  static Traits traits() { return {.inputs = 0}; }

  template <class T>
  void forward(const Frame<T>& f) const {
    const View<T> table = f[angles];
    const Index pairs = table.cols / 2;
    for (Index pair = 0; pair < pairs; ++pair) {
      const double frequency = slowed(std::pow(base, -static_cast<double>(pair) / static_cast<double>(pairs)));
      for (Index position = 0; position < table.rows; ++position) {
        table.row(position)[pair] = static_cast<T>(std::cos(static_cast<double>(position) * frequency));
        table.row(position)[pairs + pair] = static_cast<T>(std::sin(static_cast<double>(position) * frequency));
      }
    }
  }

 private:
  [[nodiscard]] double slowed(double frequency) const {
    const double wave = 2 * std::numbers::pi / frequency;
    if (wave >= longWave) return frequency / slowdown;
    if (wave <= shortWave) return frequency;
    const double kept = (1 / wave - 1 / longWave) / (1 / shortWave - 1 / longWave);
    return std::lerp(frequency / slowdown, frequency, kept);
  }
};

/// Rotary positions: channels i and i + pairs of each head turn by that pair's angle. Any later ones stay.
struct Rope {
  enum Port : std::uint8_t { x, angles, y };

  Index headWidth;

  static Traits traits() {
    return {.inputs = 2, .backwardReads = ports(angles), .noGradient = ports(angles), .inPlace = true};
  }

  template <class T>
  void forward(const Frame<T>& f) const {
    copy(f[x], f[y]);
    rotate(f[y], f[angles], T{1});
  }

  /// A rotation's transpose is the rotation back.
  template <class T>
  void backward(const Frame<T>& f) const {
    copy(f.gradient(y), f.gradient(x));
    rotate(f.gradient(x), f[angles], T{-1});
  }

 private:
  template <class T>
  void rotate(View<T> values, In<T> table, T direction) const {
    parallelFor({values.rows, passOver(values.size(), 2).nanoseconds},
                [&](Share rows) { rotateRows<T>(values, table, direction, rows); });
  }

  template <class T>
  void rotateRows(View<T> values, In<T> table, T direction, Share rows) const {
    const Index pairs = table.cols / 2;
    for (Index row = rows.first; row < rows.end; ++row) {
      const T* cosine = table.row(row % table.rows);
      const T* sine = cosine + pairs;
      for (T* head = values.row(row); head != values.row(row) + values.cols; head += headWidth) {
        for (Index pair = 0; pair < pairs; ++pair) {
          const T first = head[pair];
          const T second = head[pair + pairs];
          head[pair] = first * cosine[pair] - second * (direction * sine[pair]);
          head[pair + pairs] = second * cosine[pair] + first * (direction * sine[pair]);
        }
      }
    }
  }
};

}  // namespace normlab::op
