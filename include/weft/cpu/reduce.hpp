#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/reduce.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/reduce/kernel.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<ReduceParams, T, Cpu>
    : ByFolding<ReduceParams, T, Fold::sum, Fold::product, Fold::min, Fold::max> {};

}  // namespace weft::inline v1::detail
#endif
