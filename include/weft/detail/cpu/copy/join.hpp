#pragma once

#include <cstddef>
#include <vector>

#include "weft/detail/cpu/copy/kernel.hpp"

#define WEFT_KERNELS "weft/detail/cpu/copy/rescale.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Concat and Stack. An input whose quantisation is not the output's is first converted into scratch, where
/// whole vectors work on it however few its channels are.
class JoinKernel : MoveKernel {
 public:
  using MoveKernel::MoveKernel;

  static constexpr bool skips_placed_inputs = true;

  void plan(Infos inputs, Infos outputs) {
    MoveKernel::plan(inputs, outputs);
    conversions_.clear();
    conversions_.reserve(inputs.size());
    inputs_.reserve(inputs.size());
    layout_ = {};
    for (std::size_t index = 0; index < inputs.size(); ++index) {
      const TensorInfo& input = inputs[index];
      if (input.quantization == outputs[0].quantization) continue;
      conversions_.push_back(
          {index, Rescaling::between(input, outputs[0]), layout_.add(static_cast<Index>(input.bytes()))});
      rescale_ = visit_type<QuantizedTypes>(
          input.type, [&]<class T>(T) { return WEFT_FOR_TARGET(features_of(cpu()), rescale<T>); });
    }
  }

  std::size_t scratch_bytes() const { return layout_.bytes(); }

  void run(const Call<Cpu>& call) {
    if (conversions_.empty()) return MoveKernel::run(call);
    inputs_.assign(call.inputs.begin(), call.inputs.end());
    for (const Conversion& conversion : conversions_) {
      AnyConstView& input = inputs_[conversion.input];
      std::byte* converted = conversion.slot.in(call.scratch);
      const auto element = static_cast<Index>(size_of(input.type()));
      parallel_for(cpu(), input.shape().size(), rescale_grain, [&](Index first, Index last, int /*worker*/) {
        rescale_(conversion.rescaling, data_as(input) + first * element, converted + first * element,
                 last - first);
      });
      input = {converted, input.info()};
    }
    MoveKernel::run({inputs_, call.outputs});
  }

 private:
  static constexpr Index rescale_grain = 32 * 1024;

  struct Conversion {
    std::size_t input;
    Rescaling rescaling;
    BufferLayout::Slot<std::byte> slot;
  };

  std::vector<Conversion> conversions_;
  std::vector<AnyConstView> inputs_;
  BufferLayout layout_;
  void (*rescale_)(const Rescaling&, const std::byte* from, std::byte* to, Index size) = nullptr;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
