#pragma once

#include "weft/cpu/kernels/map_elementary.hpp"
#include "weft/ops/log.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<LogParams> {
  static MapRoutine routine(Isa isa, const LogParams& /*params*/, DataType /*type*/) {
    return on_reals(WEFT_FOR_ISA(isa, log_row));
  }
};

}  // namespace weft::inline v1::detail
