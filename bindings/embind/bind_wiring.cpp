#include <emscripten/bind.h>

#include <array>

#include "model_values.h"
#include "wiring/equation.h"

namespace normlab::js {
namespace {

val presetList() {
  return array(presets(), [](const Preset& preset) {
    return record({{"name", text(preset.name)},
                   {"label", text(preset.label)},
                   {"group", text(preset.group)},
                   {"description", text(preset.description)},
                   {"source", text(preset.source)},
                   {"url", text(preset.url)},
                   {"program", text(preset.program)},
                   {"released", val(&preset < presets().data() + releasedPresets)}});
  });
}

val wirings(const val& placement, int layers, int width) {
  constexpr static std::array learnedScales{"none", "block", "channel"};
  return guarded([&] {
    return array(wiringsOf(lower(readPlacement(placement), layers, width)), [](const Wiring& wiring) {
      return record({{"inputNorm", val(wiring.inputNorm)},
                     {"branchNorm", val(wiring.branchNorm)},
                     {"sumNorm", val(wiring.sumNorm)},
                     {"skipScale", val(wiring.skipScale)},
                     {"branchScale", val(wiring.branchScale)},
                     {"inputScale", val(wiring.inputScale)},
                     {"learnedScale", val(learnedScales.at(static_cast<std::size_t>(wiring.learnedScale)))},
                     {"branchInitGain", val(wiring.branchInitGain)}});
    });
  });
}

val functionList() {
  return array(functions, [](const Function& function) {
    const std::span keywords(function.keywords.begin(), std::ranges::find(function.keywords, ""));
    return record({{"name", val(function.name)},
                   {"class", toJs(function.kind)},
                   {"usage", text(function.usage)},
                   {"label", text(function.label)},
                   {"pytorch", text(function.pytorch)},
                   {"keywords", array(keywords, text)}});
  });
}

val operationOf(const Operation& operation, Index streamWidth) {
  const auto [perToken, width] = operation.shape;
  const char* shape = perToken ? (width == streamWidth ? "stream" : "token") : width > 1 ? "channel" : "number";
  const bool isInput = operation.verb() == Verb::input;
  val given = val::array();
  for (std::size_t which = 0; which < attentionInputs.size(); ++which)
    if (const int place = operation.given.at(which); place > 0) given.set(place - 1, text(attentionInputs.at(which)));
  const std::optional<bool> center = operation.keywords.center;
  return record({{"verb", val(operation.function->name)},
                 {"class", toJs(operation.kind())},
                 {"inputs", array(operation.inputs)},
                 {"shape", val(shape)},
                 {"width", val(width)},
                 {"factor", val(operation.factor)},
                 {"offset", val(operation.offset + 0)},
                 {"given", given},
                 {"center", center ? val(*center) : val::null()},
                 {"owner", val(isInput ? "input" : operation.owner.text())},
                 {"block", blockOf(operation)},
                 {"tap", val(isInput ? "input" : (operation.name / "output").text())},
                 {"line", val(operation.position.line)},
                 {"column", val(operation.position.column)}});
}

val circuitOf(const val& placement, int layers, int width) {
  return guarded([&] {
    const Circuit circuit = lower(readPlacement(placement), layers, width);
    return record(
        {{"operations", array(circuit.operations, [=](const Operation& each) { return operationOf(each, width); })},
         {"stageEnds", array(circuit.stageEnds)},
         {"boundaries", array(circuit.boundaries)},
         {"output", val(circuit.output)}});
  });
}

val treeOf(const Syntax& node) {
  constexpr static std::array kinds{"number", "name",  "word",  "unary",   "binary", "compare", "link",
                                    "choice", "call",  "apply", "keyword", "list",   "tuple",   "comprehension",
                                    "over",   "index", "slice", "omitted", "assign", "if",      "loop",
                                    "suite",  "forF"};
  return record({{"kind", val(kinds.at(static_cast<std::size_t>(node.kind)))},
                 {"text", text(node.text)},
                 {"children", array(node.children, treeOf)},
                 {"line", val(node.position.line)},
                 {"column", val(node.position.column)}});
}

val checkProgram(const val& source) {
  return guarded([&] {
    readPlacement(source);
    return val::undefined();
  });
}

val parsed(const val& source) {
  return guarded([&] {
    const Placement placement = readPlacement(source);
    return record({{"before", array(placement.program->before, treeOf)},
                   {"block", array(placement.program->block, treeOf)},
                   {"after", array(placement.program->after, treeOf)},
                   {"releasedNames", val(placement.releasedNames)}});
  });
}

}  // namespace

EMSCRIPTEN_BINDINGS(wiring) {
  emscripten::function("presets", presetList);
  emscripten::function("functions", functionList);
  emscripten::function("wiring", wirings);
  emscripten::function("circuit", circuitOf);
  emscripten::function("checkProgram", checkProgram);
  emscripten::function("parseProgram", parsed);
}

}  // namespace normlab::js
