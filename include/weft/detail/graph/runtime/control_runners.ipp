#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <vector>

#include "weft/detail/graph/runtime/control_runners.hpp"
#include "weft/detail/graph/runtime/executor.hpp"

namespace weft::inline v1::detail {

/// Subgraphs take stored values as they are, whatever quantisation they give them.
inline AnyConstView as_stored(const AnyConstView& view) { return {view.data(), {view.type(), view.shape()}}; }

inline bool holds(const AnyConstView& condition) {
  require(condition.size() == 1, "a condition is ", condition.info(), ", expected one element");
  return *data_as<bool>(condition);
}

class IfRunner final : public ControlRunner {
 public:
  IfRunner(const ControlParams& params, Schedules graphs)
      : branches_{Executor(graphs[0]), Executor(graphs[1])}, results_(params.outputs.size()) {}

  std::span<const AnyConstView> run(std::span<const AnyConstView> inputs, NestedUsage& usage) override {
    usage.count_turn();
    Executor& branch = branches_[holds(inputs[0]) ? 0 : 1];
    for (std::size_t input = 1; input < inputs.size(); ++input)
      branch.bind_input(input - 1, as_stored(inputs[input]));
    branch.run_nested(usage);
    for (std::size_t output = 0; output < results_.size(); ++output) results_[output] = branch.output(output);
    return results_;
  }

 private:
  std::array<Executor, 2> branches_;
  std::vector<AnyConstView> results_;
};

/// Both graphs read the carried values from the same buffers in every turn, so their kernels stay bound.
class WhileRunner final : public ControlRunner {
 public:
  WhileRunner(const ControlParams& params, Schedules graphs)
      : carried_(params.carried),
        condition_(graphs[0]),
        body_(graphs[1]),
        buffers_(carried_.size()),
        counted_(carried_.size()),
        state_(carried_.size()) {}

  std::span<const AnyConstView> run(std::span<const AnyConstView> inputs, NestedUsage& usage) override {
    for (std::size_t input = 0; input < inputs.size(); ++input) bind(input, inputs[input]);
    for (std::size_t index = 0; index < carried_.size(); ++index) {
      store(index, inputs[carried_[index]], usage);
      bind(carried_[index], state_[index]);
    }
    for (condition_.run_nested(usage); holds(condition_.output(0)); condition_.run_nested(usage)) {
      usage.count_turn();
      body_.run_nested(usage);
      for (std::size_t index = 0; index < carried_.size(); ++index) {
        if (store(index, body_.output(index), usage)) bind(carried_[index], state_[index]);
      }
    }
    return state_;
  }

 private:
  void bind(std::size_t input, const AnyConstView& value) {
    condition_.bind_input(input, as_stored(value));
    body_.bind_input(input, as_stored(value));
  }

  /// Returns whether the carried value has a new shape or place.
  bool store(std::size_t index, const AnyConstView& value, NestedUsage& usage) {
    const std::size_t bytes = value.info().bytes();
    usage.grow(counted_[index], bytes);
    void* const memory = buffers_[index].reserve(heap_, bytes);
    if (bytes > 0) std::memcpy(memory, value.data(), bytes);
    const bool has_moved = state_[index].data() != memory || state_[index].shape() != value.shape();
    if (has_moved) state_[index] = {memory, value.info()};
    return has_moved;
  }

  MemorySpace heap_{.allocator = heap_allocator()};
  std::vector<int> carried_;
  Executor condition_;
  Executor body_;
  std::vector<Storage> buffers_;
  std::vector<std::size_t> counted_;
  std::vector<AnyConstView> state_;
};

WEFT_BODY std::unique_ptr<ControlRunner> start_if(const ControlParams& params,
                                                  ControlRunner::Schedules graphs) {
  return std::make_unique<IfRunner>(params, graphs);
}

WEFT_BODY std::unique_ptr<ControlRunner> start_while(const ControlParams& params,
                                                     ControlRunner::Schedules graphs) {
  return std::make_unique<WhileRunner>(params, graphs);
}

}  // namespace weft::inline v1::detail
