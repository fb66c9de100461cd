#pragma once

#include "weft/cpu/kernels/map_elementary.hpp"
#include "weft/ops/rsqrt.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<RsqrtParams> {
  static MapRoutine routine(Isa isa, const RsqrtParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_ISA(isa, rsqrt_row));
  }
};

}  // namespace weft::inline v1::detail
