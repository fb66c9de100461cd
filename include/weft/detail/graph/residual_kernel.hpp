#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "weft/detail/families/depthwise/bottleneck.hpp"
#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/spaces.hpp"
#include "weft/detail/operator/merger.hpp"
#include "weft/ops/add.hpp"

namespace weft::inline v1::detail {

/// The Add that has been fused behind a layer's convolution, or null.
inline const ResidualAdd* fused_add(const Layer& layer) {
  if (const auto* const conv = layer.get_if<ResidualConv2dParams>()) return &conv->add;
  const auto* const block = layer.get_if<BottleneckParams>();
  return block != nullptr && block->add ? &*block->add : nullptr;
}

/// Runs a convolution with a fused Add. An epilogue can add only a tensor of its own shape, and the inputs
/// may later take shapes at which one operand broadcasts. The convolution then runs alone, and an Add after
/// it.
class ResidualKernel final : public LayerKernel {
 public:
  /// What clones share.
  struct Setup {
    LayerSignature layer;
    ResidualAdd add;
    const Backend& backend;
    const MemorySpace& space;
    const CompileOptions& options;
  };

  ResidualKernel(std::shared_ptr<const Setup> setup, std::unique_ptr<LayerKernel> fused)
      : setup_(std::move(setup)), fused_(std::move(fused)) {}

  std::unique_ptr<LayerKernel> clone() const override {
    return std::make_unique<ResidualKernel>(setup_, fused_->clone());
  }

  std::size_t plan(Infos inputs, Infos outputs) override {
    const Shape shape = convolved_shape(inputs);
    is_apart_ = shape != inputs[1].shape;
    if (!is_apart_) return fused_->plan(inputs, outputs);

    convolved_.info = {outputs[0].type, shape, setup_->add.convolved};
    convolved_.memory = storage_.reserve(setup_->space, convolved_.info.bytes());
    const LayerSignature sum{.name = setup_->layer.name,
                             .operation = AddParams{setup_->add.activation},
                             .inputs = {convolved_.info, inputs[1]},
                             .outputs = {outputs[0]}};
    if (!add_) add_ = make_layer_kernel(sum, {}, setup_->backend, setup_->options);
    const std::size_t scratch = fused_->plan(inputs.first(1), {&convolved_.info, 1});
    return std::max(scratch, add_->plan(sum.inputs, outputs));
  }

  void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
            std::byte* scratch) override {
    if (!is_apart_) return fused_->bind(inputs, outputs, scratch);
    fused_->bind(inputs.first(1), {&convolved_, 1}, scratch);
    add_->bind(std::array{convolved_, inputs[1]}, outputs, scratch);
  }

  void run() override {
    fused_->run();
    if (is_apart_) add_->run();
  }

  void run_ahead_of(Relay& relay) override { is_apart_ ? run() : fused_->run_ahead_of(relay); }

  bool can_merge(const Merger& merger) const override {
    return convolved_shape(merger.inputs) == merger.inputs[1].shape && fused_->can_merge(merger);
  }

  void merge(const Merger* merger) override { fused_->merge(merger); }

  std::string_view variant() const override { return fused_->variant(); }

 private:
  Shape convolved_shape(Infos inputs) const {
    const Validator validator(setup_->layer.operation);
    return validator.rules().output_shape(validator.params(), {inputs.first(1), setup_->layer.weights}, 0);
  }

  std::shared_ptr<const Setup> setup_;
  std::unique_ptr<LayerKernel> fused_;
  std::unique_ptr<LayerKernel> add_;
  bool is_apart_ = false;
  TensorHandle convolved_;
  Storage storage_;
};

}  // namespace weft::inline v1::detail
