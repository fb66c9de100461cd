#pragma once

#include <functional>

#include "weft/cpu/kernels/map_arithmetic.hpp"
#include "weft/ops/sub.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<SubParams> {
  static MapRoutine routine(Isa isa, const SubParams& /*params*/, DataType type) {
    if (type == DataType::int32) return on_wrapping_integers(isa, std::minus{});
    return is_float(type) ? on_reals_activated(WEFT_FOR_ISA(isa, subtract_row)) : quantized_sum(isa, type);
  }
};

}  // namespace weft::inline v1::detail
