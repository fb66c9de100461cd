#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/graph/layer_kernels.hpp"
#include "weft/detail/graph/sequence.hpp"
#include "weft/detail/graph/spaces.hpp"
#include "weft/ops/reshape.hpp"

namespace weft::inline v1::detail {

/// Runs the members of a sequence one by one, on tensors of its own.
class SequenceKernel final : public LayerKernel {
 public:
  SequenceKernel(LayerSignature layer, const Backend& backend, const MemorySpace& space,
                 const CompileOptions& options)
      : layer_(std::move(layer)), backend_(backend), space_(space), options_(options) {}

  std::unique_ptr<LayerKernel> clone() const override {
    return std::make_unique<SequenceKernel>(layer_, backend_, space_, options_);
  }

  std::size_t plan(Infos /*inputs*/, Infos /*outputs*/) override {
    std::size_t scratch_bytes = 0;
    std::uint64_t tensor_bytes = 0;
    kernels_.clear();
    for (const SequenceParams::Member& member : sequence().members) {
      std::unique_ptr<LayerKernel>& kernel = kernels_.emplace_back();
      if (member.operation.get_if<ReshapeParams>()) continue;
      const Infos outputs = sequence().outputs(member);
      const LayerSignature signature{
          layer_.name, member.operation, sequence().inputs(member), {}, {outputs.begin(), outputs.end()}};
      for (const TensorInfo& output : outputs) tensor_bytes += output.bytes();
      require<ResourceError>(tensor_bytes <= limits().arena_bytes, "a layer needs ", tensor_bytes,
                             " bytes for its tensors, past the arena limit of ", limits().arena_bytes);
      kernel = make_layer_kernel(signature, {}, backend_, options_);
      scratch_bytes = std::max(scratch_bytes, kernel->plan(signature.inputs, outputs));
    }
    storage_.resize(sequence().tensors.size());
    return scratch_bytes;
  }

  void bind(std::span<const TensorHandle> inputs, std::span<const TensorHandle> outputs,
            std::byte* scratch) override {
    std::vector<TensorHandle> tensors(inputs.begin(), inputs.end());
    for (std::size_t position = 0; position < kernels_.size(); ++position) {
      const SequenceParams::Member& member = sequence().members[position];
      std::vector<TensorHandle> read;
      for (const int tensor : member.inputs) read.push_back(tensors[tensor]);
      for (const TensorInfo& info : sequence().outputs(member)) {
        if (!kernels_[position]) {
          tensors.push_back({info, read[0].memory, read[0].offset});
        } else if (position + 1 == kernels_.size()) {
          tensors.push_back(outputs[0]);
        } else {
          tensors.push_back({info, storage_[tensors.size()].reserve(space_, info.bytes())});
        }
      }
      if (kernels_[position])
        kernels_[position]->bind(read, std::span(tensors).last(member.output_count), scratch);
    }
  }

  void run() override {
    for (const std::unique_ptr<LayerKernel>& kernel : kernels_) {
      if (kernel) kernel->run();
    }
  }

  std::string_view variant() const override { return "layer by layer"; }

 private:
  const SequenceParams& sequence() const { return *layer_.operation.get_if<SequenceParams>(); }

  LayerSignature layer_;
  const Backend& backend_;
  const MemorySpace& space_;
  const CompileOptions& options_;
  /// By member. A Reshape has none, since its output is its input's memory.
  std::vector<std::unique_ptr<LayerKernel>> kernels_;
  /// By tensor.
  std::vector<Storage> storage_;
};

/// The kernel of a sized layer, for the operation that it is in one plan.
inline std::unique_ptr<LayerKernel> make_sized_kernel(LayerSignature layer, const Backend& backend,
                                                      const MemorySpace& space,
                                                      const CompileOptions& options) {
  if (layer.operation.get_if<SequenceParams>() == nullptr)
    return make_layer_kernel(layer, {}, backend, options);
  return std::make_unique<SequenceKernel>(std::move(layer), backend, space, options);
}

}  // namespace weft::inline v1::detail
