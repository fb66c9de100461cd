#pragma once

#include "weft/cpu/kernels/arg_extreme.hpp"
#include "weft/ops/arg_min_max.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<ArgMinMaxParams, T, Cpu> {
  using Kernel = ArgExtremeKernel<T>;
};

}  // namespace weft::inline v1::detail
