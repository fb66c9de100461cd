#pragma once

#include <algorithm>

#include "weft/cpu/kernels/map_arithmetic.hpp"
#include "weft/ops/maximum.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<MaximumParams> {
  static MapRoutine routine(Isa isa, const MaximumParams& /*params*/, DataType type) {
    if (type == DataType::int32) return on_integers([](auto a, auto b) { return std::max(a, b); });
    return on_reals(WEFT_FOR_ISA(isa, maximum_row));
  }
};

}  // namespace weft::inline v1::detail
