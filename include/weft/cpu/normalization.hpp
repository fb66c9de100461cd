#pragma once

#include "weft/cpu/kernels/local_response.hpp"
#include "weft/ops/normalization.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<NormalizationParams, T, Cpu> {
  using Kernel = LocalResponseKernel;
};

}  // namespace weft::inline v1::detail
