#pragma once

#include <cmath>
#include <limits>

#include "kernels/activations.h"
#include "kernels/softmax.h"
#include "ops/op.h"

namespace normlab::op {

/// For each sequence and head:  scores = scale · q · kᵀ,  weights = softmax(scores),  mixed = weights · v
/// With a cap, the scores are  cap · tanh(scores / cap).
///
/// A short sequence keeps its weights for the backward pass. A long one goes a band of queries at a time, and computes
/// them again there, so that memory grows only with the tokens. The sums, and so the bits, are the same either way.
struct Attention {
  enum Port : std::uint8_t {
    // [positions, heads · headWidth], with the heads side by side
    q,
    k,
    v,
    mixed,
    // [tokens, tokens] for each sequence and head. `kept` holds the weights, with nothing defined behind the mask.
    kept,
    scores,
    weights,
    // [rows, heads]
    maxScore,
    entropy,
    /// The mean weight that the later tokens give to the first.
    firstShare,
    // Working space
    bands,
  };

  static constexpr Index longestKept = 256;
  static constexpr Index bandHeight = 64;

  Index heads;
  /// How many consecutive query heads share one head of keys and values.
  Index groupSize;
  Index headWidth;
  bool causal;
  /// 0 for none.
  double cap = 0;
  /// 0 for 1 / √headWidth.
  double scale = 0;
  /// A query sees only the keys that are fewer places away than this. 0 for any distance.
  Index window = 0;

  /// The rows of `bands`. For each thread they hold the band at hand, a long sequence's weights, and with `squares` 2 a
  /// cap's tanh.
  static Index bandRows(Index tokens, Index squares) {
    return threadCount() * (tokens <= longestKept ? squares * tokens : (squares + 1) * bandHeight);
  }

  static Traits traits() { return {.inputs = 3, .backwardReads = ports(q, k, v, kept), .scratch = ports(bands)}; }
  [[nodiscard]] Effort effort(BatchShape batch, Index width, Index /*outputs*/) const {
    const double pairs = static_cast<double>(batch.positions() * batch.tokens) * (causal ? 0.5 : 1);
    return {4 * pairs * width, 4 * pairs * heads, 3.0 * batch.rows * heads};
  }

  template <class T>
  void forward(const Frame<T>& f) const {
    forEachBand(f.feed.shape, [&](const Band& band) {
      const View<T> p = f.has(kept) && band.isWhole() ? band.pairs(f[kept]) : band.scratch(f[bands], 0);
      score(f, band, p);
      if (f.has(scores)) reportScores(band, p, band.pairs(f[scores]));
      closeWindow(band, p);
      if (f.has(maxScore) || f.has(entropy)) {
        record(f, band, measuredSoftmax(p, softmaxScale<T>(), causal));
      } else {
        softmax(p, softmaxScale<T>(), causal);
      }
      clearMask(band, p);
      if (f.has(firstShare)) recordFirstShare(band, p, f[firstShare].data[band.index]);
      if (f.has(weights)) report(p, T{1}, T{0}, band.pairs(f[weights]));
      multiply(p, band.keys(f[v]), band.queries(f[mixed]), {.skip = masked(band, Skip::upperFactor)});
    });
  }

  template <class T>
  void backward(const Frame<T>& f) const {
    forEachBand(f.feed.shape, [&](const Band& band) {
      const View<T> p = band.isWhole() ? band.pairs(f[kept]) : weightsAgain(f, band);
      const View<T> dp = band.scratch(f[bands], 0);
      const View<T> dMixed = band.queries(f.gradient(mixed));
      const Skip triangle = masked(band, Skip::upperFactor);
      const Write toKeys = startKeyGradients(f, band);
      multiplyAtB(p, dMixed, band.keys(f.gradient(v)), {.write = toKeys, .skip = triangle});
      multiplyABt(dMixed, band.keys(f[v]), dp, {.skip = masked(band, Skip::upperResult)});
      softmaxBackward(p, dp, softmaxScale<T>(), causal);
      if (f.wantsGradient(weights)) multiplyABt(dMixed, band.allKeys(f[v]), band.pairs(f.gradient(weights)));
      if (f.wantsGradient(scores)) report(dp, 1 / softmaxScale<T>(), T{0}, band.pairs(f.gradient(scores)));
      if (cap != 0) uncap(f, band, dp);
      clearMask(band, dp);
      multiply(dp, band.keys(f[k]), band.queries(f.gradient(q)), {.skip = triangle});
      multiplyAtB(dp, band.queries(f[q]), band.keys(f.gradient(k)), {.write = toKeys, .skip = triangle});
    });
  }

 private:
  /// Some consecutive queries of one head of one sequence, and the keys that they see. It cuts them out of a port.
  struct Band {
    /// Counts through the heads of each sequence in turn.
    Index index;
    Index top, ownLeft, sharedLeft, width, tokens;
    Index first, height, seen;
    int thread;

    [[nodiscard]] bool isWhole() const { return height == tokens; }
    [[nodiscard]] auto queries(auto all) const { return all.block(top + first, ownLeft, height, width); }
    [[nodiscard]] auto keys(auto all) const { return all.block(top, sharedLeft, seen, width); }
    [[nodiscard]] auto allKeys(auto all) const { return all.block(top, sharedLeft, tokens, width); }
    [[nodiscard]] auto pairs(auto all) const { return all.rowRange(index * tokens + first, height); }
    [[nodiscard]] auto scratch(auto all, Index which) const {
      return all.block(all.rows / threadCount() * thread + which * height, 0, height, seen);
    }
  };

  /// Threads take whole groups of heads, since a group's gradients of keys and values are summed in turn.
  template <class Visit>
  void forEachBand(BatchShape batch, const Visit& visit) const {
    const double nanoseconds = effort(batch, heads * headWidth, 0).flops / 20;
    parallelFor({static_cast<Index>(batch.rows * heads), nanoseconds, groupSize},
                [&](Share share) { forEachBand(batch.tokens, share, visit); });
  }

  template <class Visit>
  void forEachBand(Index tokens, Share share, const Visit& visit) const {
    const Index most = tokens <= longestKept ? tokens : bandHeight;
    for (Index index = share.first; index < share.end; ++index) {
      const Index head = index % heads;
      for (Index first = 0; first < tokens; first += most) {
        const Index height = std::min(most, tokens - first);
        visit(Band{index, index / heads * tokens, head * headWidth, head / groupSize * headWidth, headWidth, tokens,
                   first, height, causal ? first + height : tokens, share.thread});
      }
    }
  }

  template <class T>
  [[nodiscard]] T scoreScale() const {
    return scale == 0 ? 1 / std::sqrt(static_cast<T>(headWidth)) : static_cast<T>(scale);
  }
  /// What turns the result of `score` into the scores.
  template <class T>
  [[nodiscard]] T softmaxScale() const {
    return cap == 0 ? scoreScale<T>() : static_cast<T>(cap);
  }

  template <class T>
  void score(const Frame<T>& f, const Band& band, View<T> result) const {
    multiplyABt(band.queries(f[q]), band.keys(f[k]), result, {.skip = masked(band, Skip::upperResult)});
    for (Index row = 0; cap != 0 && row < result.rows; ++row) {
      const View<T> visible = visibleRow(result, row);
      visible.flat() *= scoreScale<T>() / static_cast<T>(cap);
      activate(Curve::tanh, visible, visible);
    }
  }

  /// Carries a gradient back through the cap's tanh.
  template <class T>
  [[gnu::noinline]] void uncap(const Frame<T>& f, const Band& band, View<T> gradient) const {
    const View<T> squashed = band.scratch(f[bands], band.isWhole() ? 1 : 2);
    score(f, band, squashed);
    for (Index row = 0; row < gradient.rows; ++row)
      visibleRow(gradient, row).flat() *=
          (1 - visibleRow(squashed, row).flat().square()) * (scoreScale<T>() / static_cast<T>(cap));
  }

  template <class T>
  [[gnu::noinline]] View<T> weightsAgain(const Frame<T>& f, const Band& band) const {
    const View<T> p = band.scratch(f[bands], 1);
    score(f, band, p);
    closeWindow(band, p);
    softmax(p, softmaxScale<T>(), causal);
    clearMask(band, p);
    return p;
  }

  /// The gradients of keys and values are summed over the heads of a group, and over bands.
  template <class T>
  Write startKeyGradients(const Frame<T>& f, const Band& band) const {
    if (band.index % groupSize != 0 || band.first > 0) return Write::add;
    if (band.isWhole()) return Write::replace;
    for (const Port port : {k, v})
      for (Index row = 0; row < band.tokens; ++row)
        std::fill_n(band.allKeys(f.gradient(port)).row(row), headWidth, T{0});
    return Write::add;
  }

  /// The products skip the masked half of a whole square. In a band it is small, and is multiplied as zeros.
  [[nodiscard]] Skip masked(const Band& band, Skip half) const {
    return causal && band.isWhole() ? half : Skip::nothing;
  }
  template <class T>
  void clearMask(const Band& band, View<T> pairs) const {
    for (Index row = 0; causal && !band.isWhole() && row < pairs.rows; ++row)
      std::fill(pairs.row(row) + visibleRow(pairs, row).cols, pairs.row(row) + pairs.cols, T{0});
  }
  /// Overwrites the scores outside the window. By default they stay finite, since the entropy multiplies them by 0.
  template <class T>
  void closeWindow(const Band& band, View<T> pairs, T hidden = -1e30) const {
    for (Index row = 0; window > 0 && row < pairs.rows; ++row) {
      const View<T> visible = visibleRow(pairs, row);
      const Index query = band.first + row;
      std::fill_n(visible.data, std::max<Index>(0, query - window + 1), hidden);
      std::fill(visible.data + std::min(query + window, visible.cols), visible.data + visible.cols, hidden);
    }
  }
  template <class T>
  [[nodiscard]] View<T> visibleRow(View<T> pairs, Index row) const {
    return {pairs.row(row), 1, unmaskedLength(pairs, row, causal)};
  }

  template <class T>
  static void record(const Frame<T>& f, const Band& band, SoftmaxSummary summary) {
    if (f.has(maxScore)) {
      T& highest = f[maxScore].data[band.index];
      if (band.first == 0 || std::isnan(summary.maxScore) || summary.maxScore > highest) highest = summary.maxScore;
    }
    if (f.has(entropy)) {
      T& mean = f[entropy].data[band.index];
      mean = (band.first == 0 ? 0 : mean) + summary.entropy * band.height / band.tokens;
    }
  }

  template <class T>
  [[gnu::cold]] static void recordFirstShare(const Band& band, In<T> p, T& mean) {
    double sum = 0;
    for (Index row = band.first == 0 ? 1 : 0; row < p.rows; ++row) sum += p.row(row)[0];
    mean = (band.first == 0 ? 0 : mean) + sum / static_cast<double>(band.tokens - 1);
  }

  template <class T>
  [[gnu::cold]] void reportScores(const Band& band, In<T> from, View<T> to) const {
    constexpr T hidden = -std::numeric_limits<T>::infinity();
    report(from, softmaxScale<T>(), hidden, to);
    closeWindow(band, to.block(0, 0, to.rows, from.cols), hidden);
  }

  /// A copy for a tap, in which what is masked is defined too.
  template <class T>
  [[gnu::cold]] void report(In<T> from, T factor, T behindMask, View<T> to) const {
    for (Index row = 0; row < to.rows; ++row)
      for (Index col = 0; col < to.cols; ++col)
        to.row(row)[col] = col < unmaskedLength(from, row, causal) ? factor * from.row(row)[col] : behindMask;
  }
};

}  // namespace normlab::op
