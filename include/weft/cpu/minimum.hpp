#pragma once

#include <algorithm>

#include "weft/cpu/kernels/map_arithmetic.hpp"
#include "weft/ops/minimum.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<MinimumParams> {
  static MapRoutine routine(Isa isa, const MinimumParams& /*params*/, DataType type) {
    if (type == DataType::int32) return on_integers([](auto a, auto b) { return std::min(a, b); });
    return on_reals(WEFT_FOR_ISA(isa, minimum_row));
  }
};

}  // namespace weft::inline v1::detail
