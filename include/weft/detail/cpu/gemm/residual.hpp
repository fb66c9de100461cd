#pragma once

#include "weft/detail/cpu/gemm/panel_job.hpp"
#include "weft/detail/families/gemm/residual_conv2d.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

struct ResidualConstants {
  Clamp activation{};
  QuantizedSum sum{};
  /// What the operands' zero points take off the sum.
  std::int32_t offset = 0;
  Rounding rounding{};
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/gemm/residual.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The Add behind a convolution, applied in place to results that are still in the cache.
class ResidualAdder {
 public:
  template <class T>
  static ResidualAdder of(Features features, const ResidualAdd& add) {
    return ResidualAdder(add, WEFT_FOR_TARGET(features, add_residual<T>), sizeof(T));
  }

  /// Whether the GEMM can add the residual itself, as its `addends`, and then apply the Add's `activation`.
  static bool fits_tiles(const GemmKernels& kernels, const TensorInfo& output, const Clamp& own_activation) {
    return kernels.takes_addends(output.type) && own_activation == Clamp{};
  }

  const Clamp& activation() const { return params_.activation; }

  /// Returns what the convolution must write into the output before the addition.
  TensorInfo plan(const TensorInfo& residual, const TensorInfo& output) {
    const Quantization& convolved = params_.convolved;
    constants_ = {.activation = params_.activation};
    if (!is_float(output.type)) {
      constants_.sum = QuantizedSum(convolved, residual.quantization, output);
      constants_.offset = -(constants_.sum.left * convolved.zero_point +
                            constants_.sum.right * residual.quantization.zero_point);
      constants_.rounding = Rounding(output, params_.activation);
    }
    return {output.type, output.shape, convolved};
  }

  /// Adds some elements of the residual tensor to the same ones of the output tensor.
  void operator()(std::byte* output, const std::byte* residual, IndexRange elements) const {
    const Index offset = elements.first * element_bytes_;
    add_(constants_, output + offset, residual + offset, elements.size());
  }

 private:
  using Add = void (*)(const ResidualConstants&, std::byte*, const std::byte*, Index);

  ResidualAdder(ResidualAdd params, Add add, Index element_bytes)
      : params_(std::move(params)), add_(add), element_bytes_(element_bytes) {}

  ResidualAdd params_;
  Add add_;
  Index element_bytes_;
  ResidualConstants constants_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
