#pragma once

#include <cstdint>
#include <type_traits>

#include "weft/cpu/context.hpp"
#include "weft/ops/arg_min_max.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/reduce/arg_extreme.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<ArgMinMaxParams, T, Cpu> {
  using Kernel = ArgExtremeKernel<std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>>;
};

}  // namespace weft::inline v1::detail
#endif
