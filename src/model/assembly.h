#pragma once

#include <functional>
#include <vector>

#include "graph/graph.h"
#include "model/config.h"
#include "wiring/circuit.h"

/// Turns a circuit into ops. The transformer and the textbook's stack differ only in what they make of a sublayer.
namespace normlab {

struct NormSpec {
  NormKind kind;
  double eps;
  double gainStart = 1;
  bool affine = true;
};

/// The names of a part's taps and of its parameters, which differ where a call shares another's.
struct PartName {
  PartName(const Name& name) : taps(name), parameters(name) {}
  PartName(const Name& taps, const Name& parameters) : taps(taps), parameters(parameters) {}
  explicit PartName(const Operation& call) : taps(call.name), parameters(call.owner) {}

  [[nodiscard]] PartName operator/(const char* child) const { return {taps / child, parameters / child}; }

  Name taps;
  Name parameters;
};

/// A norm whose parameters have been declared.
struct DeclaredNorm {
  /// `width` is that of a token, or of one head.
  DeclaredNorm(Graph& graph, const PartName& name, NormSpec spec, Index width);
  ValueId apply(Graph& graph, ValueId x) const;

  Name name;
  NormSpec spec;
  ValueId gain = noValue;
  ValueId bias = noValue;
  ValueId alpha = noValue;
};

ValueId addNorm(Graph& graph, const PartName& name, NormSpec spec, ValueId x);
/// Repeats a value's one row or one column, unless it has the shape already.
ValueId broadcast(Graph& graph, ValueId value, Shape shape);

/// Adds the ops for a call of attention, ffn or linear.
using AddCall = std::function<ValueId(const Operation& call, const std::vector<ValueId>& inputs)>;

/// Where a circuit's operations went in a graph.
struct Layout {
  /// The value on each wire.
  std::vector<ValueId> values;
  /// The count of nodes once each operation has been added.
  std::vector<int> nodeEnds;

  /// For each input of an operation, the one of Graph::ports through which its ops read that.
  [[nodiscard]] std::vector<int> edgesOf(const Graph& graph, const Circuit& circuit, WireId reader) const;
};

/// It ends every stage but the last, to which the caller may add.
Layout assemble(Graph& graph, const Circuit& circuit, ValueId input, NormSpec norm, const AddCall& addCall);

}  // namespace normlab
