#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "kernels/parallel.h"
#include "ops/batch.h"

/// An op is a struct with an enum of its ports, `traits()`, `forward(frame)` and `backward(frame)`, in a file of this
/// folder and in the list of ops.h. It owns no memory, and knows nothing of the graph.
///
/// Its ports are its inputs, then its result, then any extra outputs. An extra output has memory only if something
/// reads it: the op's own backward pass, or a tap.
namespace normlab {

/// A set of an op's first ports.
using Ports = std::uint16_t;
constexpr Ports ports(auto... each) { return ((1U << each) | ...); }
constexpr bool contains(Ports set, int port) { return port < 16 && (set >> port & 1U) != 0; }

/// How an op's inputs get their gradients. Those of parameters are added to, unless Traits::overwrites says otherwise.
enum class Backward : std::uint8_t {
  /// `backward` writes each afresh.
  writes,
  /// `backward` writes or adds that of its first input, as `Frame::write` says, which saves a pass over it.
  writesOrAdds,
  /// `backward` adds to each, so several inputs may be one value.
  adds,
  /// Each is the result's gradient itself, so there is no `backward`.
  passesOn,
};

/// What the memory plan needs to know of an op.
struct Traits {
  int inputs;
  /// These values are kept until the backward pass has run.
  Ports backwardReads = 0;
  Ports noGradient = 0;
  /// Parameters that no other op reads, whose gradients are written and so need not be zeroed first.
  Ports overwrites = 0;
  /// Outputs that are working space for one call.
  Ports scratch = 0;
  Backward backward = Backward::writes;
  /// In place of `backwardReads`, for an op with any number of inputs: it reads them all.
  bool readsInputs = false;
  /// The result may share memory with the first input, and that input's gradient with the result's.
  bool inPlace = false;
  /// The result is the first input under another name, so there is no `forward`.
  bool isAlias = false;

  [[nodiscard]] bool backwardNeeds(int port) const {
    return readsInputs ? port < inputs : contains(backwardReads, port);
  }
};

/// What one forward call does, for the estimate of time. An op without `effort` only passes over its result.
struct Effort {
  double flops = 0;
  /// Values that pass through something other than a matrix product.
  double values = 0;
  double calls = 1;
};

/// The data of one run.
template <class T>
struct Feed {
  BatchShape shape;
  const Batch* batch = nullptr;
  std::array<View<const T>, 2> matrices{};
};

/// The memory behind an op's ports, for one call.
template <class T>
struct Frame {
  const Feed<T>& feed;
  const View<T>* views;
  /// For each port its value's place among `views`, and then for each its gradient's.
  const int* places;
  int portCount;
  Write write;

  [[nodiscard]] View<T> operator[](int port) const { return views[places[port]]; }
  [[nodiscard]] View<T> gradient(int port) const { return views[places[portCount + port]]; }
  [[nodiscard]] bool has(int port) const { return (*this)[port].data != nullptr; }
  [[nodiscard]] bool wantsGradient(int port) const { return gradient(port).data != nullptr; }
};

/// Costs nothing where the plan has put both in one place.
template <class T>
void copy(In<T> from, View<T> to) {
  if (from.data == to.data) return;
  parallelFor(passOver(from.size()),
              [&](Share share) { std::copy_n(from.data + share.first, share.size(), to.data + share.first); });
}

template <class T>
[[gnu::noinline]] void add(In<T> a, In<T> b, View<T> sum) {
  parallelFor(passOver(sum.size()), [&](Share each) { each.of(sum).flat() = each.of(a).flat() + each.of(b).flat(); });
}

/// product = a · b, element by element.
template <class T>
[[gnu::noinline]] void times(In<T> a, In<T> b, View<T> product) {
  parallelFor(passOver(product.size()),
              [&](Share each) { each.of(product).flat() = each.of(a).flat() * each.of(b).flat(); });
}

/// From a number for each channel, or one for all.
template <class T>
void fillRow(std::span<const double> numbers, View<T> row) {
  for (Index col = 0; col < row.cols; ++col) row.data[col] = static_cast<T>(numbers[numbers.size() > 1 ? col : 0]);
}

}  // namespace normlab
