#pragma once

#include "weft/cpu/isa/products.hpp"

namespace weft::inline v1::detail {

struct ResidualConstants {
  Clamp activation{};
  QuantizedSum sum{};
  /// What the operands' zero points take off the sum.
  std::int32_t offset = 0;
  Rounding rounding{};
};

}  // namespace weft::inline v1::detail

#define WEFT_KERNELS "weft/cpu/kernels/residual.inc"
#include "weft/cpu/isa/each.inc"

namespace weft::inline v1::detail {

/// The Add behind a convolution, applied in place to results that are still in the cache.
class ResidualAdder {
 public:
  template <class T>
  static ResidualAdder of(Isa isa) {
    return ResidualAdder(WEFT_FOR_ISA(isa, add_residual<T>), sizeof(T));
  }

  void plan(const Quantization& convolved, const TensorInfo& residual, const TensorInfo& output,
            const Clamp& activation) {
    constants_ = {.activation = activation};
    if (is_float(output.type)) return;
    constants_.sum = QuantizedSum(convolved, residual.quantization, output);
    constants_.offset = -(constants_.sum.left * convolved.zero_point +
                          constants_.sum.right * residual.quantization.zero_point);
    constants_.rounding = Rounding(output, activation);
  }

  /// Adds some elements of the residual tensor to the same ones of the output tensor.
  void operator()(std::byte* output, const std::byte* residual, IndexRange elements) const {
    const Index offset = elements.first * element_bytes_;
    add_(constants_, output + offset, residual + offset, elements.size());
  }

 private:
  using Add = void (*)(const ResidualConstants&, std::byte*, const std::byte*, Index);

  ResidualAdder(Add add, Index element_bytes) : add_(add), element_bytes_(element_bytes) {}

  Add add_;
  Index element_bytes_;
  ResidualConstants constants_;
};

}  // namespace weft::inline v1::detail
