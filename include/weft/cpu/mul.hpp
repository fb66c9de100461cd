#pragma once

#include <functional>

#include "weft/cpu/kernels/map_arithmetic.hpp"
#include "weft/ops/mul.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<MulParams> {
  static MapRoutine routine(Isa isa, const MulParams& /*params*/, DataType type) {
    if (type == DataType::int32) return on_wrapping_integers(isa, std::multiplies{});
    return is_float(type) ? on_reals_activated(WEFT_FOR_ISA(isa, multiply_row))
                          : quantized_product(isa, type);
  }
};

}  // namespace weft::inline v1::detail
