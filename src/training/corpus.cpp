#include "training/corpus.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <unordered_map>

#include "kernels/error.h"

namespace normlab {
namespace {

constexpr char32_t replacementCharacter = 0xFFFD;

template <class Visit>
void forEachCodePoint(std::string_view utf8, const Visit& visit) {
  for (std::size_t at = 0; at < utf8.size();) {
    const auto lead = static_cast<unsigned char>(utf8[at++]);
    const int leadingOnes = std::countl_one(lead);
    char32_t point = lead & (0x7FU >> leadingOnes);
    for (int byte = 1; byte < leadingOnes && at < utf8.size(); ++byte)
      point = point << 6 | (static_cast<unsigned char>(utf8[at++]) & 0x3FU);
    visit(point);
  }
}

}  // namespace

Corpus::Corpus(std::string_view utf8) {
  std::vector<std::uint32_t> counts(128);
  Count total = 0;
  forEachCodePoint(utf8, [&](char32_t point) {
    if (point >= counts.size()) counts.resize(std::bit_ceil(std::size_t{point} + 1));
    ++counts[point];
    ++total;
  });
  for (char32_t point = 0; point < counts.size(); ++point)
    if (counts[point] > 0) characters_.push_back(point);
  distinctTokens_ = std::ssize(characters_);

  const bool sharesLastToken = characters_.size() > maxCharacters;
  if (sharesLastToken) {
    std::erase(characters_, replacementCharacter);
    std::ranges::stable_sort(characters_, [&](char32_t a, char32_t b) { return counts[a] > counts[b]; });
    characters_.resize(maxCharacters - 1);
    std::ranges::sort(characters_);
  }
  std::vector<std::uint16_t> tokenOf(counts.size(), maxCharacters - 1);
  for (std::size_t id = 0; id < characters_.size(); ++id) tokenOf[characters_[id]] = static_cast<std::uint16_t>(id);
  if (sharesLastToken) characters_.push_back(replacementCharacter);

  vocab_ = static_cast<int>(characters_.size());
  low_ = Buffer<std::uint16_t>(total);
  std::uint16_t* next = low_.data();
  forEachCodePoint(utf8, [&](char32_t point) { *next++ = tokenOf[point]; });

  std::vector<double> occurrences(maxCharacters);
  for (std::size_t point = 0; point < counts.size(); ++point) occurrences[tokenOf[point]] += counts[point];
  measureFrequencies(occurrences);
}

Corpus::Corpus(std::span<const std::int32_t> ids, int vocab)
    : vocab_(vocab), low_(std::ssize(ids)), high_(vocab > 1 << 16 ? std::ssize(ids) : 0), isText_(false) {
  std::vector<double> occurrences(vocab);
  for (Index at = 0; at < length(); ++at) {
    distinctTokens_ += occurrences.at(ids[at])++ == 0 ? 1 : 0;
    low_.data()[at] = static_cast<std::uint16_t>(ids[at]);
    if (high_.size() > 0) high_.data()[at] = static_cast<std::uint16_t>(ids[at] >> 16);
  }
  measureFrequencies(occurrences);
}

void Corpus::measureFrequencies(const std::vector<double>& occurrences) {
  const auto total = static_cast<double>(length());
  for (const double count : occurrences)
    if (count > 0) letterFrequencyLoss_ += count / total * std::log(total / count);
}

double Corpus::letterPairLoss(Index context) const {
  Batch heldOut;
  heldOut.reshape({heldOutCount(context), context});
  copyHeldOut(0, heldOut);
  const auto keyOf = [this](std::int32_t first, std::int32_t second) { return Count{first} * vocab_ + second; };
  std::unordered_map<Count, double> pairs;
  for (Index at = 0; at < heldOut.positions(); ++at) pairs[keyOf(heldOut.inputs[at], heldOut.targets[at])] = 0;
  std::vector<double> singles(vocab_);
  const Index total = trainingLength(context) - 1;
  for (Index at = 0; at < total; ++at) {
    ++singles[token(at)];
    if (const auto pair = pairs.find(keyOf(token(at), token(at + 1))); pair != pairs.end()) ++pair->second;
  }

  // One more pair is imagined after each token, shared out by the tokens' frequencies, so that none is impossible.
  double loss = 0;
  for (Index at = 0; at < heldOut.positions(); ++at) {
    const std::int32_t first = heldOut.inputs[at];
    const std::int32_t second = heldOut.targets[at];
    const double frequency = (singles[second] + 1) / static_cast<double>(total + vocab_);
    loss -= std::log((pairs[keyOf(first, second)] + frequency) / (singles[first] + 1));
  }
  return loss / static_cast<double>(heldOut.positions());
}

void Corpus::requireLength(Index least, std::string_view reason) const {
  if (length() >= least) return;
  const std::string expected = sentence({"at least ", std::to_string(least), isText_ ? " characters" : " ids"});
  const std::string got = std::to_string(length());
  refuse(isText_ ? "text" : "tokens.ids", sentence({"must have ", expected, ", got ", got, reason}), expected, got);
}

void Corpus::requireContext(Index context) const {
  if (split().part != Split::Part::only)
    requireLength(10 * (context + 1), ": the tenth that tests a model must hold context + 1");
  requireLength(2 * (context + 1), ": context + 1 to train on, and as many to hold out");
}

Index Corpus::heldOutLength(Index context) const { return std::max(context + 1, length() / 10); }

Index Corpus::trainingLength(Index context) const {
  return length() - (split().part == Split::Part::only ? 1 : 2) * heldOutLength(context);
}

void Corpus::copyWindow(Index start, Index row, Batch& batch) const {
  for (Index at = 0; at < batch.tokens; ++at) {
    batch.inputs[row * batch.tokens + at] = token(start + at);
    batch.targets[row * batch.tokens + at] = token(start + at + 1);
  }
}

void Corpus::drawWindows(Index length, Random& random, Batch& batch) const {
  for (Index row = 0; row < batch.rows; ++row) copyWindow(random.below(length - batch.tokens), row, batch);
}

void Corpus::drawTraining(Random& random, Batch& batch) const {
  drawWindows(trainingLength(batch.tokens), random, batch);
}

Index Corpus::heldOutCount(Index context) const {
  return std::min(split().mostSequences, (heldOutLength(context) - 1) / context);
}

/// The windows are evenly spaced.
void Corpus::copyHeldOut(Index first, Batch& batch) const {
  const Index partLength = heldOutLength(batch.tokens);
  const Index start = split().part == Split::Part::validation ? trainingLength(batch.tokens) : length() - partLength;
  const Count lastOffset = partLength - 1 - batch.tokens;
  const Index gaps = std::max<Index>(1, heldOutCount(batch.tokens) - 1);
  for (Index row = 0; row < batch.rows; ++row)
    copyWindow(start + static_cast<Index>(lastOffset * (first + row) / gaps), row, batch);
}

}  // namespace normlab
