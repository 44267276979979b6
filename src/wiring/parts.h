#pragma once

#include <optional>

#include "wiring/recorder.h"

namespace normlab {

/// What a rewiring can call: the parts of a model whose parameters exist already. docs/depth.md describes them.
class Parts {
 public:
  /// `finalNorm` is the model's option.
  Parts(const Placement& placement, int layers, Index width, std::optional<bool> finalNorm);
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;

  /// The list `blocks`.
  [[nodiscard]] Object blocks(const Recorder& recorder) const;
  [[nodiscard]] std::optional<Object> finalNorm() const;
  /// `holder.name`
  Object find(Recorder& recorder, PartHolder holder, std::string_view name, Position position) const;
  /// `blocks[block](x)`
  Object callBlock(Recorder& recorder, int block, WireId x, Position position) const;

 private:
  [[nodiscard]] Object functionOf(const Operation& call) const;

  Circuit circuit_;
  /// Of each call that makes parameters, its name within its block. It is empty for other operations.
  std::vector<std::string> names_;
  std::optional<Operation> finalNorm_;
  /// Of all that differs by token, only x passes from stage to stage.
  bool hasOneStream_ = true;
};

/// "norm2", for a call's name "blocks.3.norm2".
std::string nameInBlock(Name name);

}  // namespace normlab
