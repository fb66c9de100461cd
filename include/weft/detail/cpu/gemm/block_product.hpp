#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "weft/detail/cpu/gemm/block_tiles.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/operator/kernel.hpp"
#include "weft/detail/operator/packing_scope.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// A fully connected layer on block weights. It takes a band of rows at a time, whose staged form stays in
/// the cache. Threads share out the panels, so each reads its own part of the weights once, as one stream.
class BlockProductKernel {
 public:
  WEFT_COLD BlockProductKernel(const Cpu& cpu, const Clamp& activation, Weights weights,
                               const BlockKernels& kernels)
      : cpu_(cpu),
        activation_(activation),
        kernels_(kernels),
        format_(weights[0].info(), kernels.width),
        biases_(std::make_shared<const std::vector<float>>(padded_biases(format_, weights[1]))) {
    panels_ = pack_once<Panels>(weights.first(1), std::array{format_.width}, format_.bytes(), [&] {
      Panels panels{Buffer(format_.bytes(), cpu.allocator())};
      format_.pack(weights[0], panels.bytes.data());
      return panels;
    });
  }

  void plan(Infos inputs, Infos /*outputs*/) {
    rows_ = inputs[0].shape.size() / format_.chunks.inputs;
    const Index most_groups =
        std::max(processor_of(cpu_).caches.working_bytes() / group_bytes(), least_groups);
    band_rows_ = std::min(divide_up<Index>(rows_, kernels_.group_rows), most_groups) * kernels_.group_rows;
  }

  std::size_t scratch_bytes() const { return addressable(band_rows_ / kernels_.group_rows * group_bytes()); }
  std::string_view variant() const { return kernels_.name; }

  void run(const Call<Cpu>& call) const {
    for (Index first = 0; first < rows_; first += band_rows_) {
      const IndexRange band{first, std::min(first + band_rows_, rows_)};
      stage(call, band);
      multiply(call, band);
    }
  }

 private:
  /// A band has enough rows to pay for reading the weights again.
  static constexpr Index least_groups = 8;
  static constexpr Index worthwhile_inputs = 8 << 10;
  static constexpr Index worthwhile_weights = 48 << 10;

  struct Panels {
    Buffer bytes;
  };

  Index group_bytes() const { return format_.chunks.count() * kernels_.group_rows * kernels_.chunk_bytes; }

  void stage(const Call<Cpu>& call, IndexRange band) const {
    const AnyConstView& input = call.inputs[0];
    const Index row_bytes = format_.chunks.inputs * static_cast<Index>(size_of(input.type()));
    const Index group_rows = kernels_.group_rows;
    parallel_for(
        cpu_, divide_up(band.size(), group_rows), worthwhile_inputs / (group_rows * format_.chunks.inputs),
        [&](Index first, Index last, int /*worker*/) {
          for (Index row = first * group_rows; row < std::min(last * group_rows, band.size()); ++row) {
            kernels_.stage(
                format_.chunks, data_as(input) + (band.first + row) * row_bytes, input.type(),
                call.scratch + row / group_rows * group_bytes() + row % group_rows * kernels_.chunk_bytes);
          }
        });
  }

  void multiply(const Call<Cpu>& call, IndexRange band) const {
    const AnyView& output = call.outputs[0];
    const Index panel_bytes = format_.panel_bytes();
    const Index panel_weights = band.size() * format_.width * format_.chunks.inputs;
    parallel_for(
        cpu_, format_.count(), worthwhile_weights / panel_weights,
        [&](Index first, Index last, int /*worker*/) {
          for (Index panel = first; panel < last; ++panel) {
            const Index column = panel * format_.width;
            kernels_.multiply(
                {.format = format_,
                 .panel = panels_->bytes.data() + panel * panel_bytes,
                 .inputs = call.scratch,
                 .rows = band.size(),
                 .biases = biases_->data() + column,
                 .activation = activation_,
                 .output = data_as(output) + (band.first * format_.columns + column) * size_of(output.type()),
                 .type = output.type(),
                 .columns = static_cast<int>(std::min(format_.width, format_.columns - column))});
          }
        });
  }

  Cpu cpu_;
  Clamp activation_;
  BlockKernels kernels_;
  NibblePanels format_;
  std::shared_ptr<const std::vector<float>> biases_;
  std::shared_ptr<const Panels> panels_;
  Index rows_ = 0;
  Index band_rows_ = 0;
};

/// The implementation of an operator on block weights, whose inputs are staged as `Input`.
template <class Params, class Input>
struct ByBlockProduct {
  using Kernel = BlockProductKernel;
  static Kernel make(const Cpu& cpu, const Params& params, Weights weights) {
    const Features features = features_of(cpu);
    return {cpu, Definition<Params>::form(params, weights[0].shape()).activation, weights,
            WEFT_FOR_TARGET(features, BlockMicroKernels<Input>::best)(features)};
  }
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
