#include "wiring/scope.h"

#include <algorithm>

#include "wiring/functions.h"

namespace normlab {
namespace {

/// The words that the loops and the parameters rest on. Any other function's name may be a variable's instead.
bool isReserved(std::string_view word) {
  const Function* function = findFunction(word);
  return word == "F" || word == "range" ||
         (function != nullptr && (function->canBeShared() || function->verb == Verb::learned));
}

class Scope {
 public:
  explicit Scope(const Program& program)
      : names_(program.names), isAssigned_(names_.size()), isRewiring_(program.dialect == Dialect::rewiring) {
    if (isRewiring_)
      isAssigned_[Program::blocks] = isAssigned_[Program::outside] = isAssigned_[Program::finalNorm] = true;
  }

  void findTargets(const Syntax& node) {
    if (node.kind == Syntax::Kind::assign) declare(node.children[0], false);
    for (const Syntax& child : node.children) {
      if (child.kind == Syntax::Kind::over) declare(child.children[0], node.kind == Syntax::Kind::comprehension);
      findTargets(child);
    }
  }

  void resolve(Syntax& node) const {
    if (node.kind == Syntax::Kind::name && isReserved(node.text)) refuseUncalled(node);
    if (node.kind == Syntax::Kind::call) resolveCall(node);
    if (node.kind == Syntax::Kind::word) requireShareable(node);
    for (Syntax& child : node.children) resolve(child);
  }

 private:
  void declare(const Syntax& target, bool isLocal) {
    for (const Syntax& part : target.children) declare(part, isLocal);
    if (target.kind != Syntax::Kind::name) return;
    const int variable = target.variable;
    const bool isFree = variable == Program::x || variable > Program::False || (variable == Program::l && isLocal);
    if (!isFree || isReserved(target.text))
      refuseAt(target.position, sentence({"\"", target.text, "\" belongs to the language; assign to another name"}));
    isAssigned_[variable] = true;
  }

  [[gnu::noinline]] void resolveCall(Syntax& call) const {
    const auto variable = static_cast<int>(std::ranges::find(names_, call.text) - names_.begin());
    if (variable < std::ssize(names_) && isAssigned_[variable]) {
      call.kind = Syntax::Kind::apply;
      call.children.insert(call.children.begin(),
                           {Syntax::Kind::name, std::exchange(call.text, {}), call.position, {}, 0, variable});
    } else if (call.text != "F" && findFunction(call.text) == nullptr) {
      if (isRewiring_ && (call.text == "iter" || call.text == "next")) return;
      std::vector<std::string> known{isRewiring_ ? "final_norm" : "F"};
      for (const Function& function : functions)
        if (!function.usage.empty()) known.emplace_back(function.name);
      refuseWord(call.position, call.text, "a function", std::move(known));
    }
  }

  [[gnu::noinline]] static void requireShareable(const Syntax& word) {
    if (word.text != "F" && !findFunction(word.text)->canBeShared())
      refuseAt(word.position, word.text == "learned"
                                  ? "to share a learned value, give it a name, as in a = learned(0)"
                                  : sentence({word.text, " has no parameters to share; call it as it is"}));
  }

  [[noreturn, gnu::noinline]] static void refuseUncalled(const Syntax& name) {
    refuseAt(name.position, sentence({name.text, " is a function; call it, as in ", name.text, "(x)"}));
  }

  const std::vector<std::string>& names_;
  std::vector<bool> isAssigned_;
  bool isRewiring_;
};

}  // namespace

void resolveNames(Program& program) {
  Scope scope(program);
  const std::array parts{&program.before, &program.block, &program.after};
  for (const std::vector<Syntax>* part : parts)
    for (const Syntax& statement : *part) scope.findTargets(statement);
  for (std::vector<Syntax>* part : parts)
    for (Syntax& statement : *part) scope.resolve(statement);
}

}  // namespace normlab
