#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/spaces.hpp"

namespace weft::inline v1::detail {

/// Runs a layer whose weights are computed, by packing them anew in each run. They follow its inputs.
class RepackingKernel final : public LayerKernel {
 public:
  RepackingKernel(LayerSignature layer, const Backend& backend, const MemorySpace& space,
                  const CompileOptions& options)
      : layer_(std::move(layer)), backend_(backend), space_(space), options_(options) {}

  std::unique_ptr<LayerKernel> clone() const override {
    return std::make_unique<RepackingKernel>(layer_, backend_, space_, options_);
  }

  void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
            std::byte* /*scratch*/) override {
    inputs_.assign(inputs.begin(), inputs.end());
    outputs_.assign(outputs.begin(), outputs.end());
    auto next = inputs.begin();
    for (TensorInfo& input : layer_.inputs) input = (next++)->info;
    for (TensorInfo& weight : layer_.weights) {
      if (weight.present()) weight = (next++)->info;
    }
    for (std::size_t index = 0; index < outputs.size(); ++index) layer_.outputs[index] = outputs[index].info;
  }

  void run() override {
    std::vector<AnyTensor> values;
    for (std::size_t next = layer_.inputs.size(); const TensorInfo& weight : layer_.weights)
      values.push_back(weight.present() ? to_host({space_.device.get(), inputs_[next++]}) : AnyTensor());
    kernel_ = make_layer_kernel(layer_, std::vector<AnyConstView>(values.begin(), values.end()), backend_,
                                options_);
    scratch_.reserve(kernel_->plan(layer_.inputs, layer_.outputs), backend_.allocator());
    kernel_->bind(std::span(inputs_).first(layer_.inputs.size()), outputs_, scratch_.data());
    kernel_->run();
  }

  std::string_view variant() const override { return "packed in each run"; }

 private:
  LayerSignature layer_;
  const Backend& backend_;
  const MemorySpace& space_;
  const CompileOptions& options_;
  std::vector<TensorHandle> inputs_;
  std::vector<TensorHandle> outputs_;
  std::unique_ptr<LayerKernel> kernel_;
  Buffer scratch_;
};

}  // namespace weft::inline v1::detail
