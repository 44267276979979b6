#include "wiring/own_program.h"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "wiring/parts.h"
#include "wiring/printer.h"

namespace normlab {
namespace {

using Kind = Syntax::Kind;

/// Text that is printed as it is.
Syntax verbatim(std::string text) { return {Kind::word, std::move(text)}; }

/// Builds the model once more to see which part each call comes to, and then writes those parts into the program.
class OwnProgram {
 public:
  OwnProgram(Program program, int layers, Index width) : program_(std::move(program)), layers_(layers) {
    for (std::vector<Syntax>* statements : sections()) prepare(*statements, "F");
    const Circuit circuit = lower({std::make_shared<Program>(program_)}, layers, width);
    for (const Operation& operation : circuit.operations)
      if (operation.isPart()) calls_[operation.position.line].push_back(operation);
  }

  std::string write() {
    std::string text;
    for (std::vector<Syntax>* statements : sections()) {
      iterators_.emplace_back();
      for (Syntax& statement : *statements) useParts(statement);
    }
    for (int section = 0; std::vector<Syntax>* statements : sections()) {
      const int indent = statements == &program_.block ? 1 : 0;
      dropUnusedShared(*statements);
      if (indent > 0) text += "for l in range(L):\n    b = blocks[l]\n";
      for (const std::string& line : iterators_[section++]) text += sentence({indent > 0 ? "    " : "", line, "\n"});
      text += print(*statements, indent);
    }
    return text;
  }

 private:
  std::array<std::vector<Syntax>*, 3> sections() { return {&program_.before, &program_.block, &program_.after}; }

  /// Writes each `for F` out, frees the names that a rewiring needs, and numbers the calls in place of their lines.
  void prepare(std::vector<Syntax>& nodes, const char* sublayer) {
    std::vector<Syntax> prepared;
    for (Syntax& node : nodes) {
      if (node.kind == Kind::forF) {
        for (const char* each : {"attention", "ffn"}) {
          std::vector<Syntax> body = node.children;
          prepare(body, each);
          prepared.insert(prepared.end(), body.begin(), body.end());
        }
        continue;
      }
      if (node.text == "F" && node.kind != Kind::keyword) node.text = sublayer;
      if (node.kind == Kind::call || node.kind == Kind::apply) node.position.line = ++callCount_;
      constexpr std::array taken{"b", "blocks", "outside", "final_norm", "iter", "next"};
      if (node.kind == Kind::name && std::ranges::find(taken, node.text) != taken.end()) node.text = unused(node.text);
      prepare(node.children, sublayer);
      prepared.push_back(std::move(node));
    }
    nodes = std::move(prepared);
  }

  [[nodiscard]] std::string unused(std::string name) const {
    while (std::ranges::find(program_.names, name) != program_.names.end()) name += "_";
    return name;
  }

  void useParts(Syntax& node) {
    const bool isCall = node.kind == Kind::call || node.kind == Kind::apply;
    if (const auto found = calls_.find(node.position.line); isCall && found != calls_.end()) {
      const std::vector<Operation>& calls = found->second;
      std::vector<Syntax> parts{verbatim(partFor(calls))};
      if (calls.front().verb() == Verb::learned) return void(node = parts.front());
      // A part keeps its constants, so only the values are passed.
      parts.push_back(node.children[node.kind == Kind::apply ? 1 : 0]);
      for (const Syntax& argument : node.children)
        if (argument.kind == Kind::keyword && std::ranges::count(attentionInputs, argument.text) > 0)
          parts.push_back(argument);
      node = {.kind = Kind::apply, .children = std::move(parts)};
    }
    if (node.kind == Kind::name) read_.insert(node.variable);
    for (Syntax& child : std::span(node.children).subspan(node.kind == Kind::assign ? 1 : 0)) useParts(child);
  }

  /// A call that comes to several parts, as one in a loop may, takes each in turn from an iterator.
  std::string partFor(const std::vector<Operation>& calls) {
    const auto hasFirstOwner = [&](const Operation& call) { return call.owner.text() == calls.front().owner.text(); };
    const bool isOnePart = std::ranges::all_of(calls, hasFirstOwner);
    const bool servesMany = isOnePart && calls.front().name.block != calls.back().name.block;
    std::map<int, std::string> byBlock;
    std::set<std::string> parts;
    for (const Operation& call : calls) {
      const int block = call.owner.block;
      const std::string holder = block == Name::noBlock                    ? "outside"
                                 : block == call.name.block && !servesMany ? "b"
                                                                           : "blocks[" + std::to_string(block) + "]";
      const std::string part = sentence({holder, ".", nameInBlock(call.owner)});
      std::string& list = byBlock[call.name.block];
      list += sentence({list.empty() ? "" : ", ", part});
      parts.insert(part);
    }
    if (parts.size() == 1) return *parts.begin();

    const std::string name = unused("parts" + std::to_string(++iteratorCount_));
    std::map<std::string, std::string> blocksByList;
    for (const auto& [block, list] : byBlock)
      blocksByList[list] += sentence({blocksByList[list].empty() ? "" : ", ", std::to_string(block)});
    const bool isAlike =
        blocksByList.size() == 1 && (std::ssize(byBlock) == layers_ || byBlock.contains(Name::noBlock));
    for (const auto& [list, blocks] : blocksByList)
      iterators_.back().push_back(
          sentence({isAlike ? "" : "if l in [" + blocks + "]: ", name, " = iter([", list, "])"}));
    return sentence({"next(", name, ")"});
  }

  /// Leaves out `f = shared(norm)` where nothing reads f any more, unless that would leave a suite empty.
  void dropUnusedShared(std::vector<Syntax>& nodes) {
    const auto itemsOf = [](const Syntax& node) {
      return node.kind == Kind::tuple ? std::span(node.children) : std::span(&node, 1);
    };
    const auto isUnusedShared = [&](const Syntax& statement) {
      const auto isShared = [](const Syntax& value) { return value.kind == Kind::call && value.text == "shared"; };
      const auto isUnread = [&](const Syntax& name) {
        return name.kind == Kind::name && !read_.contains(name.variable);
      };
      return statement.kind == Kind::assign && std::ranges::all_of(itemsOf(statement.children[1]), isShared) &&
             std::ranges::all_of(itemsOf(statement.children[0]), isUnread);
    };
    std::erase_if(nodes, isUnusedShared);
    for (Syntax& node : nodes)
      if (node.kind != Kind::suite || !std::ranges::all_of(node.children, isUnusedShared))
        dropUnusedShared(node.children);
  }

  Program program_;
  int layers_;
  int callCount_ = 0;
  int iteratorCount_ = 0;
  /// By a call's number, the operations with parameters that it made.
  std::map<int, std::vector<Operation>> calls_;
  /// For each section, the lines that make its iterators.
  std::vector<std::vector<std::string>> iterators_;
  /// The variables that the new program reads.
  std::set<int> read_;
};

}  // namespace

std::string ownProgram(const Placement& placement, int layers, Index width, bool hasFinalNorm) {
  std::string text = OwnProgram(*placement.program, layers, width).write();
  if (hasFinalNorm) return text + "x = final_norm(x)";
  text.pop_back();
  return text;
}

}  // namespace normlab
