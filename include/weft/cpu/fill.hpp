#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/fill.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/fill.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<FillParams, T, Cpu> {
  using Kernel = FillKernel;
};

}  // namespace weft::inline v1::detail
#endif
