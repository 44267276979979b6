#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "training/source.h"

namespace normlab {

/// One long run of tokens. The last tenth is held out, or for a study a tenth to validate on and then a tenth to test
/// on.
class Corpus : public Source {
 public:
  /// Past this many distinct characters, the rarest share the last token, which reads as U+FFFD.
  static constexpr std::size_t maxCharacters = 512;

  /// A token for each code point. `utf8` must be well formed.
  explicit Corpus(std::string_view utf8);
  /// The caller's own tokens, each below `vocab`.
  Corpus(std::span<const std::int32_t> ids, int vocab);

  [[nodiscard]] Index length() const { return low_.size(); }
  [[nodiscard]] Index distinctTokens() const { return distinctTokens_; }
  /// Empty for the caller's own tokens.
  [[nodiscard]] const std::vector<char32_t>& characters() const { return characters_; }
  /// The entropy of the tokens' frequencies: the loss of a model that ignores its input.
  [[nodiscard]] double letterFrequencyLoss() const { return letterFrequencyLoss_; }
  /// The loss, on the held-out sequences, of a table of how often each token follows each other in the rest.
  [[nodiscard]] double letterPairLoss(Index context) const;

  /// Refuses a corpus that is shorter, with `reason` at the end of the message.
  void requireLength(Index least, std::string_view reason = {}) const;
  /// Fills each row from a random window of the first `length` tokens.
  void drawWindows(Index length, Random& random, Batch& batch) const;

  [[nodiscard]] int vocab() const override { return vocab_; }
  void requireContext(Index context) const override;
  void drawTraining(Random& random, Batch& batch) const override;
  [[nodiscard]] Index heldOutCount(Index context) const override;
  void copyHeldOut(Index first, Batch& batch) const override;
  [[nodiscard]] std::vector<std::int32_t> opening() const override { return {token(0)}; }

 private:
  [[nodiscard]] std::int32_t token(Index position) const {
    return low_.data()[position] | (high_.size() > 0 ? high_.data()[position] << 16 : 0);
  }
  [[nodiscard]] Index heldOutLength(Index context) const;
  [[nodiscard]] Index trainingLength(Index context) const;
  void copyWindow(Index start, Index row, Batch& batch) const;
  void measureFrequencies(const std::vector<double>& occurrences);

  std::vector<char32_t> characters_;
  int vocab_ = 0;
  /// The two halves of each id. Few vocabularies need the upper one.
  Buffer<std::uint16_t> low_;
  Buffer<std::uint16_t> high_;
  bool isText_ = true;
  Index distinctTokens_ = 0;
  double letterFrequencyLoss_ = 0;
};

}  // namespace normlab
