#include "graph/graph.h"

namespace normlab {

Traits Node::traits() const {
  return std::visit([](const auto& each) { return each.traits(); }, op);
}

ValueId Graph::add(const Op& op, const std::vector<ValueId>& inputs, std::initializer_list<Shape> outputs) {
  Node& node = nodes.emplace_back(Node{op, static_cast<int>(ports.size()), 0});
  const int inputCount = node.traits().inputs;
  for (int port = 0; port < inputCount; ++port) ports.push_back(port < std::ssize(inputs) ? inputs[port] : noValue);
  const auto result = static_cast<ValueId>(shapes.size());
  for (const Shape& shape : outputs) {
    ports.push_back(static_cast<ValueId>(shapes.size()));
    shapes.push_back(shape);
  }
  node.portCount = static_cast<int>(ports.size()) - node.firstPort;
  return result;
}

ValueId Graph::declare(Parameter parameter) {
  parameter.value = static_cast<ValueId>(shapes.size());
  if (parameter.name.isShared) {
    const auto [known, isNew] = shared_.emplace(parameter.name.text(), parameter.value);
    if (!isNew) return known->second;
  }
  shapes.push_back({Shape::Rows::one, parameter.cols});
  return parameters.emplace_back(std::move(parameter)).value;
}

ValueId Graph::label(const Name& name, ValueId value) {
  labels.push_back({name, value});
  return value;
}

ValueId Graph::label(const Name& name, ValueId input, ValueId result) {
  label(name / "input", input);
  return label(name / "output", result);
}

void Graph::endStage(ValueId boundary) {
  stageEnds.push_back({static_cast<int>(nodes.size()), static_cast<int>(parameters.size())});
  boundaries.push_back(boundary);
}

void Graph::finish(ValueId result) {
  endStage(result);
  boundaries.pop_back();
  output = result;
  shared_.clear();
  nodes.shrink_to_fit();
  ports.shrink_to_fit();
  shapes.shrink_to_fit();
  parameters.shrink_to_fit();
  labels.shrink_to_fit();
}

std::span<const ValueId> Graph::portsOf(const Node& node) const {
  return std::span(ports).subspan(node.firstPort, node.portCount);
}

std::span<const Parameter> Graph::parametersOf(int stage) const {
  return std::span(parameters).first(stageEnds[stage].parameters).subspan(startOf(stage).parameters);
}

double Graph::parameterCount() const {
  double count = 0;
  for (const Parameter& parameter : parameters) count += static_cast<double>(Count{parameter.rows} * parameter.cols);
  return count;
}

double Graph::bytes() const {
  return bytesHeld(nodes) + bytesHeld(ports) + bytesHeld(shapes) + bytesHeld(parameters) + bytesHeld(labels) +
         bytesHeld(stageEnds) + bytesHeld(boundaries);
}

}  // namespace normlab
