#pragma once

#include <algorithm>

#include "weft/detail/cpu/gemm/convolution.hpp"
#include "weft/detail/families/gemm/dynamic.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

struct Quantizer {
  FloatRange (*find_range)(const float* values, Index size);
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
                const ConvolutionRoutines& routines, Quantizer quantizer, bool whole_tensor)
      : cpu_(cpu),
        form_(form),
        gemm_(cpu, form, weights, routines),
        quantizer_(quantizer),
        whole_tensor_(whole_tensor),
        quantized_{routines.gemm.input} {}

  void plan(Infos inputs, Infos outputs) {
    quantized_.shape = inputs[0].shape;
    stretches_ = ScaledStretches(form_, quantized_.shape, whole_tensor_);
    gemm_.plan({&quantized_, 1}, outputs);
    BufferLayout layout;
    layout.add(gemm_.scratch_bytes());
    bytes_ = layout.add(quantized_.bytes());
    scales_ = layout.add<InputScale>(stretches_.count);
    bounds_ = layout.add<float>(2 * divide_up(quantized_.shape.size(), piece));
    scratch_bytes_ = layout.bytes();
  }

  std::size_t scratch_bytes() const { return scratch_bytes_; }
  std::string_view variant() const { return gemm_.variant(); }

  void run(const Call<Cpu>& call) {
    stretches_.length > piece ? quantize_in_pieces(call) : quantize_stretches(call);
    const AnyConstView input(bytes_.in(call.scratch), quantized_);
    const Index step = whole_tensor_ ? 0 : 1;
    const bool is_by_rows = form_.kind == ConvolutionForm::Kind::rows;
    gemm_.run({{&input, 1}, call.outputs, call.scratch, call.relay},
              {scales_.in(call.scratch), is_by_rows ? step : 0, is_by_rows ? 0 : step});
  }

 private:
  /// As many elements are worth another thread.
  static constexpr Index piece = 16 << 10;

  FloatRange range_of_input(const Call<Cpu>& call, IndexRange elements) const {
    return quantizer_.find_range(data_as<float>(call.inputs[0]) + elements.first, elements.size());
  }

  void quantize(const Call<Cpu>& call, IndexRange elements, const DynamicQuantization& by) const {
    quantizer_.quantize(data_as<float>(call.inputs[0]) + elements.first, elements.size(), by,
                        bytes_.in(call.scratch) + elements.first * size_of(quantized_.type));
  }

  /// Works out how a stretch is quantised, and tells the GEMM.
  DynamicQuantization settle(const Call<Cpu>& call, Index stretch, const FloatRange& range) const {
    const DynamicQuantization by = DynamicQuantization::of(range);
    scales_.in(call.scratch)[stretch] = {by.scale,
                                         by.zero_point - (quantized_.type == DataType::int8 ? 128 : 0)};
    return by;
  }

  void quantize_stretches(const Call<Cpu>& call) const {
    const Index length = stretches_.length;
    parallel_for(cpu_, stretches_.count, piece / std::max<Index>(length, 1),
                 [&](Index first, Index last, int /*worker*/) {
                   for (Index stretch = first; stretch < last; ++stretch) {
                     const IndexRange elements{stretch * length, (stretch + 1) * length};
                     quantize(call, elements, settle(call, stretch, range_of_input(call, elements)));
                   }
                 });
  }

  /// Threads share a long stretch. Its range is that of the bounds of its pieces.
  void quantize_in_pieces(const Call<Cpu>& call) const {
    const Index length = stretches_.length;
    const Index pieces = divide_up(length, piece);
    float* const bounds = bounds_.in(call.scratch);
    for (Index stretch = 0; stretch < stretches_.count; ++stretch) {
      const auto elements = [&](Index first, Index last) {
        return IndexRange{stretch * length + first * piece,
                          stretch * length + std::min(last * piece, length)};
      };
      parallel_for(cpu_, pieces, 1, [&](Index first, Index last, int /*worker*/) {
        for (Index index = first; index < last; ++index) {
          const FloatRange range = range_of_input(call, elements(index, index + 1));
          bounds[2 * index] = range.low;
          bounds[2 * index + 1] = range.high;
        }
      });
      const DynamicQuantization by = settle(call, stretch, quantizer_.find_range(bounds, 2 * pieces));
      parallel_for(cpu_, pieces, 1, [&](Index first, Index last, int /*worker*/) {
        quantize(call, elements(first, last), by);
      });
    }
  }

  Cpu cpu_;
  ConvolutionForm form_;
  ConvolutionKernel gemm_;
  Quantizer quantizer_;
  bool whole_tensor_;
  TensorInfo quantized_;
  ScaledStretches stretches_;
  BufferLayout::Slot<float> bounds_;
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
            WEFT_FOR_TARGET(features, quantizer<T>)(features),
            params.whole_tensor};
  }
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
