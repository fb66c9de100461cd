#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "weft/core/limits.hpp"
#include "weft/core/tensor_view.hpp"
#include "weft/detail/operator/definition.hpp"
#include "weft/graph/layer.hpp"

namespace weft::inline v1 {
class Graph;
}

namespace weft::inline v1::detail {

struct Schedule;
struct ControlParams;

/// What the subgraphs of one execution have used, at any depth. Each alone might keep within the limits.
class NestedUsage {
 public:
  void start_run() { turns_ = 0; }

  void count_turn() {
    require<ResourceError>(++turns_ <= limits().loop_turns, "the run is past the limit of ",
                           limits().loop_turns, " turns of loops and branches");
  }

  /// Comes before some memory, of which `held` bytes are counted already, grows to `wanted`.
  void grow(std::size_t& held, std::size_t wanted) {
    if (wanted <= held) return;
    require<ResourceError>(bytes_ + wanted - held <= limits().arena_bytes, "the loops and branches need ",
                           bytes_ + wanted - held, " bytes, past the arena limit of ", limits().arena_bytes);
    bytes_ += wanted - std::exchange(held, wanted);
  }

 private:
  std::uint64_t turns_ = 0;
  std::uint64_t bytes_ = 0;
};

/// Runs the subgraphs of one If or While for one execution, and owns their plans and memory.
class ControlRunner {
 public:
  using Schedules = std::span<const std::shared_ptr<const Schedule>>;

  virtual ~ControlRunner() = default;
  /// The results are in the runner's memory until it runs again.
  virtual std::span<const AnyConstView> run(std::span<const AnyConstView> inputs, NestedUsage& usage) = 0;
};

/// A layer that runs other graphs on host tensors. The shapes of its outputs are known only once it has run.
struct ControlParams {
  std::vector<std::shared_ptr<const Graph>> graphs{};
  /// Their shapes are examples.
  std::vector<TensorInfo> outputs{};
  /// For a loop, the input that each output replaces after a turn.
  std::vector<int> carried{};
  /// Carrying this spares other graphs the code of the runners.
  std::unique_ptr<ControlRunner> (*start)(const ControlParams&, ControlRunner::Schedules) = nullptr;
};

/// The first input is a condition. The first graph runs on the others if it holds, and otherwise the second.
struct IfParams : ControlParams {};

/// The first graph gives a condition. While that holds, the second gives new values for the `carried` inputs.
struct WhileParams : ControlParams {};

template <Name Title>
struct ControlDefinition : Defaults<Title> {
  using Types = AllTypes;
  static constexpr int input_count = variadic;

  static int output_count(const ControlParams& params) { return static_cast<int>(params.outputs.size()); }
  static void check_types(const ControlParams& /*params*/, const Operands& /*operands*/, Infos /*outputs*/) {}
  static Shape output_shape(const ControlParams& params, const Operands& /*operands*/, int index) {
    return params.outputs[index].shape;
  }
  static DataType output_type(const ControlParams& params, const Operands& /*operands*/, int index) {
    return params.outputs[index].type;
  }
};

template <>
struct Definition<IfParams> : ControlDefinition<"If"> {};

template <>
struct Definition<WhileParams> : ControlDefinition<"While"> {};

/// Null for any other layer.
inline const ControlParams* control_of(const Layer& layer) {
  if (const auto* const branch = layer.get_if<IfParams>()) return branch;
  return layer.get_if<WhileParams>();
}

/// Has a control layer let go of its graphs, and so of their constants. Any other stays as it is.
inline void forget_subgraphs(Layer& layer) {
  if (control_of(layer) == nullptr) return;
  ControlParams params = *control_of(layer);
  params.graphs.clear();
  layer.operation = layer.get_if<IfParams>() ? Operation(IfParams{params}) : Operation(WhileParams{params});
}

}  // namespace weft::inline v1::detail
