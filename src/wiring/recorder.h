#pragma once

#include "kernels/memory.h"
#include "wiring/object.h"

namespace normlab {

/// Writes a circuit down, and holds a program to the kinds of object that each place takes and to its limits.
class Recorder {
 public:
  explicit Recorder(Index width);

  // In each of these, `role` starts the sentence of the refusal.
  [[nodiscard]] Constant constant(const Term& term, std::string_view role) const;
  /// An int of Python's.
  [[nodiscard]] Count whole(const Term& term, std::string_view role) const;
  /// A whole number from 1 to `most`, however it is written.
  [[nodiscard]] Index size(const Term& term, std::string_view role, Index most) const;
  [[nodiscard]] WireId value(const Term& term, std::string_view role) const;
  [[nodiscard]] WireId stream(const Term& term, std::string_view role) const;
  [[nodiscard]] const std::vector<Object>& items(const Term& term, std::string_view role) const;
  [[noreturn]] void refuseKind(const Term& term, std::string_view role, std::string_view wanted) const;

  [[nodiscard]] Constant finite(Constant constant, Position position) const;
  /// As in NumPy.
  [[nodiscard]] WireShape broadcast(WireShape a, WireShape b, Position position) const;
  [[nodiscard]] WireShape shapeOf(WireId wire) const { return circuit[wire].shape; }
  [[nodiscard]] Index width() const { return shapeOf(0).width; }
  [[nodiscard]] Index widest() const;
  /// " at l = 3", or nothing outside the blocks.
  [[nodiscard]] std::string where() const;

  Object add(Operation operation);
  /// A list that is about to be made must be paid for first, with `spend`.
  [[nodiscard]] Object list(std::vector<Object> items, List::Type type, Position position) const;
  /// Counts steps of loops and items of lists, so that a runaway one is refused before it takes time or memory.
  void spend(double steps, Position position);
  /// Numbers the calls, and ends the recording.
  Circuit finish();

  Circuit circuit;
  int block = Name::noBlock;
  bool isRewiring = false;

 private:
  [[nodiscard]] std::string describe(const Object& object) const;

  double steps_ = 0;
};

}  // namespace normlab
