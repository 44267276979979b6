#include "wiring/lists.h"

#include <algorithm>

namespace normlab {
namespace {

const std::vector<Object>& indexable(const Recorder& recorder, const Term& term) {
  if (term.object.wire() != noWire)
    refuseAt(term.position, "only a list has indices; for a value's channels, write split(v, parts)[i]");
  return recorder.items(term, "what is indexed");
}

/// How many of start, start + step, … come before `stop`.
Count stepsBetween(Count start, Count stop, Count step) {
  return std::max<Count>(0, (stop - start + step - (step > 0 ? 1 : -1)) / step);
}

template <class ItemAt>
Object listOf(Recorder& recorder, Count length, List::Type type, Position position, const ItemAt& itemAt) {
  recorder.spend(static_cast<double>(length), position);
  std::vector<Object> items;
  items.reserve(length);
  for (Count index = 0; index < length; ++index) items.push_back(itemAt(index));
  return recorder.list(std::move(items), type, position);
}

Object range(Recorder& recorder, Position position, std::span<const Term> arguments) {
  const auto at = [&](std::size_t index) { return recorder.whole(arguments[index], "what range takes"); };
  const Count start = arguments.size() > 1 ? at(0) : 0;
  const Count stop = at(arguments.size() > 1 ? 1 : 0);
  const Count step = arguments.size() > 2 ? at(2) : 1;
  if (step == 0) refuseAt(arguments[2].position, "a step cannot be 0");
  return listOf(recorder, stepsBetween(start, stop, step), List::Type::range, position,
                [=](Count index) { return Constant::whole(static_cast<double>(start + index * step)); });
}

Object zip(Recorder& recorder, Position position, std::span<const Term> lists) {
  std::size_t shortest = SIZE_MAX;
  for (const Term& list : lists) shortest = std::min(shortest, recorder.items(list, "what zip takes").size());
  return listOf(recorder, static_cast<Count>(shortest), List::Type::iterator, position, [&](Count index) {
    return listOf(recorder, std::ssize(lists), List::Type::tuple, position,
                  [&](Count which) { return lists[which].object.list()->items[index]; });
  });
}

Object enumerate(Recorder& recorder, Position position, std::span<const Term> arguments) {
  const std::vector<Object>& items = recorder.items(arguments[0], "what enumerate takes");
  const Count start = arguments.size() > 1 ? recorder.whole(arguments[1], "the start of enumerate") : 0;
  return listOf(recorder, std::ssize(items), List::Type::iterator, position, [&](Count index) {
    recorder.spend(2, position);
    return recorder.list({Constant::whole(static_cast<double>(start + index)), items[index]}, List::Type::tuple,
                         position);
  });
}

Constant extreme(Recorder& recorder, std::string_view name, Position position, std::span<const Term> arguments) {
  const std::string role = sentence({"what ", name, " takes"});
  std::optional<Constant> best;
  const auto consider = [&](const Term& term) {
    const Constant number = recorder.constant(term, role);
    if (!best || (name == "min" ? number.value < best->value : number.value > best->value)) best = number;
  };
  if (arguments.size() > 1) {
    std::ranges::for_each(arguments, consider);
  } else {
    const std::vector<Object>& items = recorder.items(arguments[0], role + " alone");
    recorder.spend(static_cast<double>(items.size()), position);
    for (const Object& item : items) consider({item, arguments[0].position});
  }
  if (!best) refuseAt(position, sentence({"an empty list has no ", name, recorder.where()}));
  return *best;
}

}  // namespace

Object onLists(Recorder& recorder, std::string_view sign, Position position, const Term& a, const Term& b) {
  const List* left = a.object.list();
  const List* right = b.object.list();
  const List& list = left != nullptr ? *left : *right;
  const Term& other = left != nullptr ? b : a;
  const Count length = std::ssize(list.items);
  if (list.type == List::Type::range)
    refuseAt(position, "a range takes no operator; make a list of it, as in [i for i in range(n)]");
  if (sign == "+" && left != nullptr && right != nullptr) {
    if (left->type != right->type) refuseAt(position, "only lists of one kind can be joined; write both with [ ]");
    return listOf(recorder, length + std::ssize(right->items), list.type, position,
                  [&](Count index) { return index < length ? left->items[index] : right->items[index - length]; });
  }
  if (sign != "*" || other.object.constant() == nullptr)
    refuseAt(position, sign == "+" ? "only a list can be added to a list; to append u, write xs + [u]"
                                   : "a list takes only + and * n; for each item, write [… for v in list]");
  const Count times = std::clamp<Count>(recorder.whole(other, "what repeats a list"), 0, INT32_MAX);
  return listOf(recorder, length * times, list.type, position, [&](Count index) { return list.items[index % length]; });
}

Object itemOf(const Recorder& recorder, const Term& list, const Term& index) {
  const std::vector<Object>& items = indexable(recorder, list);
  const Count length = std::ssize(items);
  const Count at = recorder.whole(index, "an index");
  if (at < -length || at >= length)
    refuseAt(index.position, sentence({"the index ", std::to_string(at), " is outside this list of ",
                                       std::to_string(length), recorder.where(), "; indices count from 0"}));
  return items[at < 0 ? at + length : at];
}

Object sliceOf(Recorder& recorder, const Term& list, std::optional<Count> start, std::optional<Count> stop,
               std::optional<Count> step) {
  const std::vector<Object>& items = indexable(recorder, list);
  const Count length = std::ssize(items);
  const Count stride = step.value_or(1);
  if (stride == 0) refuseAt(list.position, "a step cannot be 0");
  const Count lowest = stride > 0 ? 0 : -1;
  const Count highest = lowest + length;
  const auto place = [=](std::optional<Count> given, Count fallback) {
    return given ? std::clamp(*given < 0 ? *given + length : *given, lowest, highest) : fallback;
  };
  const Count first = place(start, stride > 0 ? lowest : highest);
  const Count end = place(stop, stride > 0 ? highest : lowest);
  return listOf(recorder, stepsBetween(first, end, stride), list.object.list()->type, list.position,
                [&](Count index) { return items[first + index * stride]; });
}

Object callListFunction(Recorder& recorder, std::string_view name, Position position, std::span<const Term> arguments) {
  if (name == "range") return range(recorder, position, arguments);
  if (name == "zip") return zip(recorder, position, arguments);
  if (name == "enumerate") return enumerate(recorder, position, arguments);
  if (name != "len") return extreme(recorder, name, position, arguments);
  return Constant::whole(static_cast<double>(recorder.items(arguments[0], "what len takes").size()));
}

}  // namespace normlab
