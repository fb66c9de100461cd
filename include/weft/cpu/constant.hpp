#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/constant.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/copy/constant.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<ConstantParams, T, Cpu> {
  using Kernel = ConstantKernel;
};

}  // namespace weft::inline v1::detail
#endif
