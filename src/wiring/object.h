#pragma once

#include <memory>
#include <variant>
#include <vector>

#include "wiring/circuit.h"

/// What an expression can come to while a model is built.
namespace normlab {

struct Constant {
  double value = 0;
  /// Python would hold it as an int, which is all that it takes for an index or a count.
  bool isWhole = false;

  static Constant whole(double value) { return {value, true}; }
};

/// What `shared` gives, or in a rewiring a part of the model.
struct SharedFunction {
  const Function* function;
  WireId firstCall = noWire;
  /// Of a part: the model's own call of it, and the width that this reads.
  const Operation* part = nullptr;
  Index partReads = 0;
};

/// In a rewiring, a block of the model. With Name::noBlock, it is `outside`.
struct PartHolder {
  int block;
};

struct List;
struct Iterator;

class Object {
 public:
  Object() = default;
  Object(Constant constant) : held_(constant) {}
  explicit Object(WireId wire) : held_(wire) {}
  explicit Object(std::shared_ptr<const List> list) : held_(std::move(list)) {}
  explicit Object(std::shared_ptr<SharedFunction> function) : held_(std::move(function)) {}
  explicit Object(PartHolder holder) : held_(holder) {}
  explicit Object(std::shared_ptr<Iterator> iterator) : held_(std::move(iterator)) {}

  /// Each of these is null, or noWire, for an object of another kind.
  [[nodiscard]] const Constant* constant() const { return std::get_if<Constant>(&held_); }
  [[nodiscard]] WireId wire() const { return std::holds_alternative<WireId>(held_) ? std::get<WireId>(held_) : noWire; }
  [[nodiscard]] const List* list() const { return pointer<const List>(); }
  [[nodiscard]] SharedFunction* function() const { return pointer<SharedFunction>(); }
  [[nodiscard]] const PartHolder* holder() const { return std::get_if<PartHolder>(&held_); }
  [[nodiscard]] Iterator* iterator() const { return pointer<Iterator>(); }

 private:
  template <class T>
  [[nodiscard]] T* pointer() const {
    const auto* shared = std::get_if<std::shared_ptr<T>>(&held_);
    return shared != nullptr ? shared->get() : nullptr;
  }

  std::variant<Constant, WireId, std::shared_ptr<const List>, std::shared_ptr<SharedFunction>, PartHolder,
               std::shared_ptr<Iterator>>
      held_;
};

/// It never changes, so it cannot hold itself.
struct List {
  /// Python's types, which it does not mix.
  enum class Type : std::uint8_t { list, tuple, range, iterator };

  std::vector<Object> items;
  Type type;
  int depth;
};

/// What `iter` gives, in a rewiring.
struct Iterator {
  std::vector<Object> items;
  std::size_t taken = 0;
};

/// An object, and where the program wrote it.
struct Term {
  Object object;
  Position position;
};

}  // namespace normlab
