#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/select.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/select.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<SelectParams, T, Cpu> {
  using Kernel = SelectKernel;
};

}  // namespace weft::inline v1::detail
#endif
