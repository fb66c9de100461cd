#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "weft/detail/graph/spaces.hpp"
#include "weft/graph/layer.hpp"

namespace weft::inline v1::detail {

/// The position of the host among a schedule's memory spaces.
inline constexpr int host_space = 0;
inline constexpr int no_slot = -1;

/// A value of the graph in one memory space, as one stage sees it.
struct ScheduledTensor {
  enum class Role : std::uint8_t {
    temporary,  ///< In the arena.
    output,     ///< In the arena, or in a tensor of the user's.
    carried,    ///< Made here for later stages, in memory of its own.
    incoming,   ///< An input, or a result of an earlier stage.
    variable,
    constant,
    planned,     ///< Computed when the stage is planned, in memory of that plan.
    shape_only,  ///< It has no memory in this stage.
  };

  /// At the example shapes.
  TensorInfo info{};
  Value value{};
  Role role = Role::temporary;
  int space = host_space;
  /// Where the frame keeps the shape and the address of a tensor that is known outside the stage.
  int slot = no_slot;
  /// A constant's copy in the space.
  std::shared_ptr<void> memory{};

  bool in_arena() const { return role == Role::temporary || role == Role::output; }
};

struct Schedule;

/// One thing to do with some tensors.
struct Step {
  enum class Kind : std::uint8_t {
    operation,
    // These copy one tensor. The memory plan skips those that it can, by giving both tensors one address.
    reshape,
    transfer,    ///< To another space.
    output,      ///< Into the tensor that a user sees.
    snapshot,    ///< Keeps a value that is to be assigned from changing with the variables.
    assignment,  ///< Into a variable.
    /// An If or a While. These are the last of their stage.
    control,
    // These happen when the stage is planned, and not in a run.
    arithmetic,  ///< A planned layer.
    upload,      ///< A planned value goes to a device.
    ghost,       ///< A layer of which only the shapes are wanted.
    variable,    ///< A variable takes the batch of another tensor.
  };

  Kind kind = Kind::operation;
  /// The layer that it runs, or whose value it copies.
  const Layer* layer = nullptr;
  /// Computed weights follow the operator's own inputs.
  std::vector<int> inputs{};
  std::vector<int> outputs{};
  /// The host tensors from which a sized operation's parameters follow.
  std::vector<int> sizes{};
  std::vector<TensorInfo> weights{};
  const Backend* backend = nullptr;
  /// Null for a sized operation that has no weights: each plan makes its own.
  std::unique_ptr<const LayerKernel> kernel{};
  std::vector<std::shared_ptr<const Schedule>> subgraphs{};

  bool is_layer() const { return kind == Kind::operation || kind == Kind::reshape || kind == Kind::control; }
  bool happens_in_runs() const { return kind <= Kind::control; }
};

/// Steps that can be planned together, on tensors that are known by their positions. A graph is one stage
/// unless some sizes depend on data. The steps that need such a size then wait for the stage after the one
/// that gives it.
struct Stage {
  std::vector<ScheduledTensor> tensors{};
  std::vector<Step> steps{};
  /// The tensors that take their shapes from slots, and those of them whose elements are sizes. Together they
  /// decide the plan.
  std::vector<int> arriving{};
  std::vector<int> arriving_sizes{};
  /// The tensors that give their shapes to slots once the stage is planned.
  std::vector<int> leaving{};
};

/// A stage at one set of sizes.
struct StageShapes {
  /// By tensor.
  std::vector<TensorInfo> infos{};
  /// By step: a layer's operation, or null if its shapes are only guessed.
  std::vector<const Operation*> operations{};
};

inline StageShapes example_shapes(const Stage& stage) {
  StageShapes shapes;
  for (const ScheduledTensor& tensor : stage.tensors) shapes.infos.push_back(tensor.info);
  for (const Step& step : stage.steps) {
    const Layer& layer = *step.layer;
    shapes.operations.push_back(layer.operation && !layer.facts.is_guessed ? &*layer.operation : nullptr);
  }
  return shapes;
}

/// The infos of some tensors, out of those of all. Unless they lie side by side there, they are copied to a
/// vector that is used again and again.
inline Infos select(Infos all, const std::vector<int>& tensors, std::vector<TensorInfo>& chosen) {
  const auto is_gap = [](int tensor, int next) { return next != tensor + 1; };
  if (!tensors.empty() && std::adjacent_find(tensors.begin(), tensors.end(), is_gap) == tensors.end())
    return all.subspan(tensors[0], tensors.size());
  if (chosen.size() < tensors.size()) chosen.resize(tensors.size());
  for (std::size_t index = 0; index < tensors.size(); ++index) chosen[index] = all[tensors[index]];
  return Infos(chosen).first(tensors.size());
}

inline std::vector<TensorInfo> select(Infos all, const std::vector<int>& tensors) {
  std::vector<TensorInfo> chosen;
  for (const int tensor : tensors) chosen.push_back(all[tensor]);
  return chosen;
}

}  // namespace weft::inline v1::detail
