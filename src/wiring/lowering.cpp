#include <algorithm>
#include <functional>
#include <utility>

#include "wiring/calls.h"
#include "wiring/equation.h"
#include "wiring/lists.h"
#include "wiring/operators.h"
#include "wiring/parts.h"

namespace normlab {
namespace {

/// Runs the program as Python would, except that what is done to a value is written down instead of done.
class Lowering {
 public:
  Lowering(const Placement& placement, int layers, Index width, Sublayers sublayers)
      : program_(*placement.program),
        parts_(placement.parts.get()),
        layers_(layers),
        sublayers_(sublayers),
        recorder_(width),
        variables_(program_.names.size()) {
    variables_[Program::x] = Object(WireId{0});
    variables_[Program::L] = Constant::whole(layers);
    variables_[Program::d] = Constant::whole(static_cast<double>(width));
    variables_[Program::True] = truth(true);
    variables_[Program::False] = truth(false);
    if (parts_ == nullptr) return;
    recorder_.isRewiring = true;
    variables_[Program::blocks] = parts_->blocks(recorder_);
    variables_[Program::outside] = Object(PartHolder{Name::noBlock});
    variables_[Program::finalNorm] = parts_->finalNorm();
  }

  /// The code after the loop gets the variables as they stood at this boundary.
  Circuit run(int boundary) {
    Circuit& circuit = recorder_.circuit;
    circuit.boundaries.push_back(stage(program_.before));
    std::vector<std::optional<Object>> earlier;
    for (recorder_.block = 0; recorder_.block < layers_; ++recorder_.block) {
      if (recorder_.block == boundary) earlier = variables_;
      variables_[Program::l] = Constant::whole(recorder_.block);
      circuit.boundaries.push_back(stage(program_.block));
    }
    const auto isNorm = [](const Operation& operation) { return operation.verb() == Verb::norm; };
    circuit.wantsFinalNorm =
        !program_.writesLoopOut && !isNorm(circuit[circuit.boundaries.back()]) &&
        std::ranges::any_of(std::span(circuit.operations).subspan(circuit.startOf(layers_)), isNorm);
    recorder_.block = Name::noBlock;
    if (boundary < layers_) variables_ = std::move(earlier);
    circuit.output = stage(program_.after);
    return recorder_.finish();
  }

 private:
  using Kind = Syntax::Kind;

  // Statements

  /// Returns x.
  WireId stage(const std::vector<Syntax>& statements) {
    execute(statements);
    recorder_.circuit.stageEnds.push_back(recorder_.circuit.size());
    return recorder_.stream({*variables_[Program::x], lastAssignmentToX_}, "x");
  }

  void execute(const std::vector<Syntax>& statements) {
    for (const Syntax& statement : statements) {
      const std::vector<Syntax>& parts = statement.children;
      if (statement.kind == Kind::assign) {
        assign(parts[0], evaluate(parts[1]));
      } else if (statement.kind == Kind::branch) {
        if (const Syntax* suite = chosenSuite(parts)) execute(suite->children);
      } else if (statement.kind == Kind::loop) {
        forEach(parts[0], iterable(parts[0].children[1]), [&] { execute(parts[1].children); });
      } else {
        sublayer_ = functionFor(Verb::attention);
        execute(parts);
        sublayer_ = functionFor(Verb::ffn);
        if (sublayers_ == Sublayers::attentionAndFfn) execute(parts);
      }
    }
  }

  void assign(const Syntax& target, const Object& object) {
    if (loop_ != nullptr) recorder_.spend(1, loop_->position);
    if (target.kind == Kind::name) {
      variables_[target.variable] = object;
      if (target.variable == Program::x) lastAssignmentToX_ = target.position;
      return;
    }
    const std::vector<Object>& items = recorder_.items({object, target.position}, "what is unpacked");
    if (items.size() != target.children.size())
      refuseAt(target.position, sentence({"there are ", std::to_string(target.children.size()), " names here for ",
                                          std::to_string(items.size()), " items", recorder_.where()}));
    for (std::size_t index = 0; index < items.size(); ++index) assign(target.children[index], items[index]);
  }

  const Syntax* chosenSuite(const std::vector<Syntax>& parts) {
    for (std::size_t at = 0; at + 1 < parts.size(); at += 2)
      if (holds(parts[at])) return &parts[at + 1];
    return parts.size() % 2 == 1 ? &parts.back() : nullptr;
  }

  void forEach(const Syntax& over, const Term& list, const std::function<void()>& body) {
    const Syntax* outer = std::exchange(loop_, &over);
    for (const Object& item : recorder_.items(list, "what a loop runs over")) {
      assign(over.children[0], item);
      body();
    }
    loop_ = outer;
  }

  // Expressions

  Object evaluate(const Syntax& node) {
    if (loop_ != nullptr) recorder_.spend(1, loop_->position);
    switch (node.kind) {
      case Kind::number:
        return recorder_.finite({node.number, node.text.find_first_of(".eE") == std::string::npos}, node.position);
      case Kind::name: return variables_[node.variable] ? *variables_[node.variable] : refuseName(node);
      case Kind::word: refuseAt(node.position, "only shared takes a function");
      case Kind::unary: return unary(node);
      case Kind::binary: return binary(node);
      case Kind::compare: return comparison(node);
      case Kind::choice: return evaluate(node.children[holds(node.children[1]) ? 0 : 2]);
      case Kind::list:
      case Kind::tuple: return display(node);
      case Kind::comprehension: return comprehension(node);
      case Kind::index:
      case Kind::slice: return subscript(node);
      case Kind::attribute: return part(node);
      default: break;
    }
    if (isIterator(node)) refuseAt(node.position, "zip and enumerate stand only after the \"in\" of a \"for\"");
    return call(node);
  }

  Term term(const Syntax& node) { return {evaluate(node), node.position}; }
  /// Python's iterators can be read only once, so none is allowed to outlive its loop.
  Term iterable(const Syntax& node) { return isIterator(node) ? Term{call(node), node.position} : term(node); }
  static bool isIterator(const Syntax& node) {
    return node.kind == Kind::call && (node.text == "zip" || node.text == "enumerate");
  }
  bool holds(const Syntax& node) { return recorder_.constant(term(node), "a condition").value != 0; }
  static Constant truth(bool isTrue) { return Constant::whole(isTrue ? 1 : 0); }

  [[gnu::noinline]] Object refuseName(const Syntax& name) {
    if (name.variable == Program::l) refuseAt(name.position, "l has no value yet; use it under \"for l in range(L):\"");
    if (parts_ != nullptr && name.variable == Program::finalNorm)
      refuseAt(name.position, "this model has no norm before its head, so there is no final_norm; leave it out");
    if (const Function* function = findFunction(name.text))
      refuseAt(name.position, sentence({name.text, " has no value", recorder_.where(),
                                        "; as a function, call it: ", function->usage}));
    std::vector<std::string> known;
    for (std::size_t index = 0; index < variables_.size(); ++index)
      if (variables_[index]) known.push_back(program_.names[index]);
    refuseWord(name.position, name.text, sentence({"a name with a value", recorder_.where()}), std::move(known));
  }

  Object unary(const Syntax& node) {
    const Term operand = term(node.children[0]);
    if (node.text == "-") return negate(recorder_, node.position, operand);
    if (node.text == "+") return recorder_.constant(operand, "what follows a leading \"+\"");
    return truth(recorder_.constant(operand, "what \"not\" negates").value == 0);
  }

  Object binary(const Syntax& node) {
    const Term left = term(node.children[0]);
    if (node.text != "and" && node.text != "or")
      return applyOperator(recorder_, node.text, node.position, left, term(node.children[1]));
    constexpr std::string_view role = "each side of \"and\" and \"or\"";
    const Constant first = recorder_.constant(left, role);
    return (first.value != 0) == (node.text == "or") ? first : recorder_.constant(term(node.children[1]), role);
  }

  Object comparison(const Syntax& node) {
    Term left = term(node.children[0]);
    for (const Syntax& link : std::span(node.children).subspan(1)) {
      Term right = term(link.children[0]);
      if (!compare(recorder_, link.text, left, right)) return truth(false);
      left = std::move(right);
    }
    return truth(true);
  }

  Object display(const Syntax& node) {
    std::vector<Object> items;
    items.reserve(node.children.size());
    for (const Syntax& item : node.children) items.push_back(evaluate(item));
    recorder_.spend(static_cast<double>(items.size()), node.position);
    return recorder_.list(std::move(items), node.kind == Kind::list ? List::Type::list : List::Type::tuple,
                          node.position);
  }

  /// Its targets are its own: they hide other variables of their names everywhere but in the first list.
  Object comprehension(const Syntax& node) {
    const Term first = iterable(node.children[1].children[1]);
    std::vector<std::pair<int, std::optional<Object>>> hidden;
    const std::function<void(const Syntax&)> hide = [&](const Syntax& target) {
      std::ranges::for_each(target.children, hide);
      if (target.kind == Kind::name)
        hidden.emplace_back(target.variable, std::exchange(variables_[target.variable], {}));
    };
    for (const Syntax& clause : node.children)
      if (clause.kind == Kind::over) hide(clause.children[0]);
    const Position assignmentToX = lastAssignmentToX_;

    std::vector<Object> items;
    const std::function<void(std::size_t)> follow = [&](std::size_t at) {
      if (at == node.children.size()) return items.push_back(evaluate(node.children[0]));
      const Syntax& clause = node.children[at];
      if (clause.kind == Kind::over)
        return forEach(clause, at == 1 ? first : iterable(clause.children[1]), [&] { follow(at + 1); });
      if (holds(clause)) follow(at + 1);
    };
    follow(1);
    for (; !hidden.empty(); hidden.pop_back()) variables_[hidden.back().first] = std::move(hidden.back().second);
    lastAssignmentToX_ = assignmentToX;
    return recorder_.list(std::move(items), List::Type::list, node.position);
  }

  Object subscript(const Syntax& node) {
    const Term list = term(node.children[0]);
    if (node.kind == Kind::index) return itemOf(recorder_, list, term(node.children[1]));
    std::array<std::optional<Count>, 3> bounds;
    for (std::size_t at = 0; at < bounds.size(); ++at)
      if (const Syntax& part = node.children[at + 1]; part.kind != Kind::omitted)
        bounds.at(at) = recorder_.whole(term(part), "each part of a slice");
    return sliceOf(recorder_, list, bounds[0], bounds[1], bounds[2]);
  }

  [[gnu::noinline]] Object call(const Syntax& node) {
    if (node.text == "shared") return share(node);
    if (node.text == "iter" || node.text == "next") return iterate(node);
    const bool isApplied = node.kind == Kind::apply;
    const Term callee = isApplied ? term(node.children[0]) : Term{};
    if (const PartHolder* holder = callee.object.holder(); holder != nullptr && holder->block != Name::noBlock) {
      const WireId x = recorder_.stream(onlyArgument(node, "blocks[l](x)"), "what a block takes");
      return parts_->callBlock(recorder_, holder->block, x, node.position);
    }
    SharedFunction* shared = callee.object.function();
    if (isApplied && shared == nullptr) refuseCallee(node.children[0], callee);

    Call call{
        .function = isApplied ? *shared->function : functionNamed(node), .position = node.position, .shared = shared};
    for (const Syntax& argument : std::span(node.children).subspan(isApplied ? 1 : 0)) {
      if (argument.kind == Kind::keyword) {
        call.keywords.push_back({argument.text, argument.position, term(argument.children[0])});
      } else {
        call.arguments.push_back(isIterator(node) ? iterable(argument) : term(argument));
      }
    }
    return carryOut(recorder_, call);
  }

  [[noreturn]] void refuseCallee(const Syntax& node, const Term& callee) const {
    if (node.kind == Kind::name && findFunction(node.text) != nullptr)
      refuseAt(node.position, sentence({"this program assigns to ", node.text,
                                        ", which is then no function; give the variable another name"}));
    recorder_.refuseKind(callee, "what stands before \"(\"", "a function");
  }

  Object share(const Syntax& node) {
    if (node.children.size() != 1 || node.children[0].kind != Kind::word)
      refuseAt(node.position, sentence({"shared takes one function; write ", findFunction("shared")->usage}));
    return Object(std::make_shared<SharedFunction>(SharedFunction{&functionNamed(node.children[0])}));
  }

  [[nodiscard]] const Function& functionNamed(const Syntax& word) const {
    if (word.text == "F") return *sublayer_;
    const Function& function = *findFunction(word.text);
    if (function.kind == FunctionClass::sublayer && sublayers_ == Sublayers::one)
      refuseAt(word.position, sentence({"the textbook's stack has no ", word.text, "; its one sublayer is F"}),
               Error::Code::unsupported);
    return function;
  }

  // Only in a rewiring

  [[gnu::noinline]] Object part(const Syntax& node) {
    const Term holder = term(node.children[0]);
    if (holder.object.holder() == nullptr)
      recorder_.refuseKind(holder, "what stands before \".\"", "a block, such as blocks[l], or outside");
    return parts_->find(recorder_, *holder.object.holder(), node.text, node.position);
  }

  [[gnu::noinline]] Object iterate(const Syntax& node) {
    const Term argument = onlyArgument(node, "next(iter(list))");
    if (node.text == "iter") {
      const std::vector<Object>& items = recorder_.items(argument, "what iter takes");
      recorder_.spend(static_cast<double>(items.size()), node.position);
      // Lists limit their depth, so nothing that holds a list may hide inside one.
      for (const Object& item : items)
        if (item.list() != nullptr || item.iterator() != nullptr)
          recorder_.refuseKind({item, argument.position}, "each item", "a part or a value");
      return Object(std::make_shared<Iterator>(Iterator{items}));
    }
    Iterator* iterator = argument.object.iterator();
    if (iterator == nullptr) recorder_.refuseKind(argument, "what next takes", "what iter gave");
    if (iterator->taken == iterator->items.size())
      refuseAt(node.position, sentence({"this iterator has no items left", recorder_.where()}));
    return iterator->items[iterator->taken++];
  }

  Term onlyArgument(const Syntax& call, std::string_view usage) {
    if (call.children.size() != (call.kind == Kind::apply ? 2 : 1) || call.children.back().kind == Kind::keyword)
      refuseAt(call.position, sentence({"this call takes one argument, and no keyword; write ", usage}));
    return term(call.children.back());
  }

  const Program& program_;
  const Parts* parts_;
  int layers_;
  Sublayers sublayers_;
  Recorder recorder_;
  std::vector<std::optional<Object>> variables_;
  /// What F stands for.
  const Function* sublayer_ = nullptr;
  /// The innermost loop over a list, if one is running.
  const Syntax* loop_ = nullptr;
  Position lastAssignmentToX_{1, 1};
};

}  // namespace

Circuit lower(const Placement& placement, int layers, Index width, Sublayers sublayers) {
  Circuit circuit = Lowering(placement, layers, width, sublayers).run(layers);
  if (placement.releasedNames) giveReleasedNames(circuit);
  return circuit;
}

Circuit lowerThroughLens(const Placement& placement, const Circuit& whole, int boundary) {
  Circuit circuit = Lowering(placement, whole.layers(), whole[0].shape.width, Sublayers::attentionAndFfn).run(boundary);
  const WireId first = whole.startOf(whole.layers() + 1);
  std::copy_n(whole.operations.begin(), first, circuit.operations.begin());
  // With shorter lists the calls come to other numbers, so each is known by where it is written.
  std::vector<Operation> unclaimed(whole.operations.begin() + first, whole.operations.end());
  for (Operation& call : std::span(circuit.operations).subspan(first)) {
    if (!call.hasParameters() || call.isBorrowed) continue;
    if (call.firstCall != noWire && &circuit[call.firstCall] != &call) {
      call.owner = circuit[call.firstCall].owner;
      continue;
    }
    const auto same = std::ranges::find_if(unclaimed, [&](const Operation& other) {
      return other.function == call.function && other.position.line == call.position.line &&
             other.position.column == call.position.column;
    });
    if (same == unclaimed.end()) refuseAt(call.position, "the model has no parameters for this call");
    call.owner = same->owner;
    unclaimed.erase(same);
  }
  return circuit;
}

}  // namespace normlab
