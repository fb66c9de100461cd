#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/bitwise.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<BitwiseParams> {
  static MapRoutine routine(Features /*features*/, const BitwiseParams& /*params*/, DataType type) {
    return on_stored(type == DataType::int32 ? element_row<BitwiseParams, std::int32_t>
                                             : element_row<BitwiseParams, std::int64_t>);
  }
};

}  // namespace weft::inline v1::detail
#endif
