#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/cast.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/cast.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<CastParams, T, Cpu> {
  using Kernel = CastKernel;
};

}  // namespace weft::inline v1::detail
#endif
