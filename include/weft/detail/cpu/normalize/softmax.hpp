#pragma once

#include <cmath>
#include <utility>

#include "weft/detail/cpu/map/math.hpp"
#include "weft/detail/cpu/normalize/lines.hpp"

#define WEFT_KERNELS "weft/detail/cpu/normalize/softmax.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

template <bool Logarithm>
class SoftmaxTransform {
 public:
  SoftmaxTransform(Features features, const auto& params, Weights /*weights*/)
      : kernel_(params.beta == 1 ? WEFT_FOR_TARGET(features, softmax_lines<Logarithm, false>)
                                 : WEFT_FOR_TARGET(features, softmax_lines<Logarithm, true>)),
        beta_(params.beta) {}

  void operator()(const LineTile& tile) const { kernel_(tile, beta_); }

 private:
  void (*kernel_)(const LineTile&, float);
  float beta_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
