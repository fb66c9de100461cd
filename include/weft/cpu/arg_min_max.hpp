#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/arg_min_max.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/reduce/arg_extreme.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<ArgMinMaxParams, T, Cpu> {
  using Kernel = ArgExtremeKernel<T>;
};

}  // namespace weft::inline v1::detail
#endif
