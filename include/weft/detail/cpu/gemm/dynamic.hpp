#pragma once

#include <algorithm>
#include <array>

#include "weft/detail/cpu/gemm/convolution.hpp"
#include "weft/detail/families/gemm/dynamic.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

struct Quantizer {
  DynamicQuantization (*find_range)(const float* values, Index size);
  void (*quantize)(const float* values, Index size, DynamicQuantization by, std::byte* output);
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/gemm/dynamic.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Quantises the whole input into scratch, and then runs the integer GEMM on that.
class DynamicKernel {
 public:
  DynamicKernel(const Cpu& cpu, const ConvolutionForm& form, Weights weights,
                const ConvolutionRoutines& routines, Quantizer quantizer)
      : cpu_(cpu),
        form_(form),
        gemm_(cpu, form, weights, routines),
        quantizer_(quantizer),
        quantized_{routines.gemm.input} {}

  void plan(Infos inputs, Infos outputs) {
    quantized_.shape = inputs[0].shape;
    length_ = elements_per_scale(form_, quantized_.shape);
    count_ = is_by_rows() ? quantized_.shape.size() / length_ : quantized_.shape[0];
    const std::array operands{quantized_, inputs.back()};
    gemm_.plan(std::span(operands).first(inputs.size()), outputs);
    BufferLayout layout;
    layout.add(gemm_.scratch_bytes());
    bytes_ = layout.add(quantized_.bytes());
    scales_ = layout.add<InputScale>(count_);
    scratch_bytes_ = layout.bytes();
  }

  std::size_t scratch_bytes() const { return scratch_bytes_; }
  std::string_view variant() const { return gemm_.variant(); }

  void run(const Call<Cpu>& call) {
    quantize(data_as<float>(call.inputs[0]), bytes_.in(call.scratch), scales_.in(call.scratch));
    const std::array operands{AnyConstView(bytes_.in(call.scratch), quantized_), call.inputs.back()};
    gemm_.run({std::span(operands).first(call.inputs.size()), call.outputs, call.scratch},
              {scales_.in(call.scratch), is_by_rows() ? 1 : 0});
  }

 private:
  static constexpr Index worthwhile_elements = 16 << 10;

  bool is_by_rows() const { return form_.kind == ConvolutionForm::Kind::rows; }

  void quantize(const float* input, std::byte* output, InputScale* scales) const {
    const auto element_bytes = static_cast<Index>(size_of(quantized_.type));
    const int shift = quantized_.type == DataType::int8 ? 128 : 0;
    const Index grain = worthwhile_elements / std::max<Index>(length_, 1);
    parallel_for(cpu_, count_, grain, [&](Index first, Index last, int /*worker*/) {
      for (Index index = first; index < last; ++index) {
        const float* const values = input + index * length_;
        const DynamicQuantization by = quantizer_.find_range(values, length_);
        quantizer_.quantize(values, length_, by, output + index * length_ * element_bytes);
        scales[index] = {by.scale, by.zero_point - shift};
      }
    });
  }

  Cpu cpu_;
  ConvolutionForm form_;
  ConvolutionKernel gemm_;
  Quantizer quantizer_;
  TensorInfo quantized_;
  /// How many elements share a scale, and how many scales there are.
  Index length_ = 0;
  Index count_ = 0;
  BufferLayout::Slot<std::byte> bytes_;
  BufferLayout::Slot<InputScale> scales_;
  std::size_t scratch_bytes_ = 0;
};

template <class Params, class T>
struct ByDynamicGemm {
  using Kernel = DynamicKernel;
  static Kernel make(const Cpu& cpu, const Params& params, Weights weights) {
    const Features features = features_of(cpu);
    return {cpu,
            Definition<Params>::form(params, weights[0].shape()),
            weights,
            {WEFT_FOR_TARGET(features, DynamicMicroKernels<T>::best)(features)},
            WEFT_FOR_TARGET(features, quantizer<T>)(features)};
  }
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
