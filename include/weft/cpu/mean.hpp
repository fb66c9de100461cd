#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/mean.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/reduce/kernel.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<MeanParams, T, Cpu> : ByFolding<MeanParams, T, Fold::sum> {};

}  // namespace weft::inline v1::detail
#endif
