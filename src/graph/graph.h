#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "graph/name.h"
#include "graph/shape.h"
#include "ops/ops.h"

namespace normlab {

using ValueId = int;
/// In place of an optional input.
inline constexpr ValueId noValue = -1;

struct Node {
  Op op;
  /// Its range of Graph::ports.
  int firstPort;
  int portCount;

  [[nodiscard]] Traits traits() const;
};

enum class Storage : std::uint8_t {
  vector,
  matrix,
  /// A matrix kept in the product's panels, which only a frozen model does.
  packed,
  /// A matrix that is not kept, but passes through in pieces whenever it is needed.
  streamed,
};

/// A value that the weights supply. A vector starts as `starts`, and a matrix as normal draws.
struct Parameter {
  Name name;
  Index rows = 1;
  Index cols = 1;
  Storage storage = Storage::vector;
  /// A number for each channel, or one for all.
  std::vector<double> starts{};
  double std = 0;
  ValueId value = noValue;
};

/// A name under which a value can be tapped. A value may have several, such as one op's output and the next one's
/// input.
struct Label {
  Name name;
  ValueId value;
};

/// Ops in the order in which they run, for any batch and either scalar. It holds no numbers.
///
/// The nodes come in stages: what precedes the blocks, each block, and what follows them. So boundary l is reached at
/// the end of stage l.
struct Graph {
  /// Counts of what has been added by the end of a stage.
  struct StageEnd {
    int nodes;
    int parameters;
  };

  std::vector<Node> nodes;
  std::vector<ValueId> ports;
  /// Of each value.
  std::vector<Shape> shapes;
  std::vector<Parameter> parameters;
  std::vector<Label> labels;
  std::vector<StageEnd> stageEnds;
  std::vector<ValueId> boundaries;
  ValueId output = noValue;

  /// Returns the op's result, which any extra outputs follow in number. Inputs left out at the end are absent.
  ValueId add(const Op& op, const std::vector<ValueId>& inputs, std::initializer_list<Shape> outputs);
  /// For a result in the shape of the first input.
  ValueId add(const Op& op, const std::vector<ValueId>& inputs) { return add(op, inputs, {shapes[inputs.front()]}); }
  /// Under a shared name that has been declared before, it returns that value.
  ValueId declare(Parameter parameter);
  /// Returns `value`.
  ValueId label(const Name& name, ValueId value);
  /// Labels `name`.input and `name`.output, and returns the output.
  ValueId label(const Name& name, ValueId input, ValueId result);
  void endStage(ValueId boundary);
  void finish(ValueId result);

  [[nodiscard]] int stageCount() const { return static_cast<int>(stageEnds.size()); }
  [[nodiscard]] StageEnd startOf(int stage) const { return stage == 0 ? StageEnd{} : stageEnds[stage - 1]; }
  [[nodiscard]] std::span<const ValueId> portsOf(const Node& node) const;
  [[nodiscard]] std::span<const Parameter> parametersOf(int stage) const;
  [[nodiscard]] double parameterCount() const;
  /// Of the description itself.
  [[nodiscard]] double bytes() const;

 private:
  /// Held only until the graph is finished.
  std::map<std::string, ValueId> shared_;
};

}  // namespace normlab
