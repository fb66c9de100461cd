#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/remainder.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<RemainderParams> {
  static MapRoutine routine(Features /*features*/, const RemainderParams& /*params*/, DataType type) {
    if (type == DataType::int32) return on_stored(element_row<RemainderParams, std::int32_t>);
    return on_reals(element_row<RemainderParams, float>);
  }
};

}  // namespace weft::inline v1::detail
#endif
