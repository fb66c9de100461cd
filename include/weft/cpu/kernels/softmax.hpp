#pragma once

#include <cmath>

#include "weft/cpu/kernels/lines.hpp"
#include "weft/cpu/kernels/math.hpp"

#define WEFT_KERNELS "weft/cpu/kernels/softmax.inc"
#include "weft/cpu/isa/each.inc"

namespace weft::inline v1::detail {

template <bool Logarithm>
class SoftmaxTransform {
 public:
  SoftmaxTransform(Isa isa, const auto& params, Weights /*weights*/)
      : kernel_(WEFT_FOR_ISA(isa, softmax_lines<Logarithm>)), beta_(params.beta) {}

  void operator()(const LineTile& tile) const { kernel_(tile, beta_); }

 private:
  void (*kernel_)(const LineTile&, float);
  float beta_;
};

}  // namespace weft::inline v1::detail
