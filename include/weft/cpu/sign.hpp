#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/sign.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<SignParams> {
  static auto batch(const SignParams& /*params*/, auto x) {
    using Batch = decltype(x);
    if constexpr (std::is_arithmetic_v<Batch>) {  // where xsimd has no batches, it has no `select` either
      if (x > 0) return Batch(1);
      return x < 0 ? Batch(-1) : x;
    } else {
      return select(x > Batch(0), Batch(1), select(x < Batch(0), Batch(-1), x));
    }
  }
};

}  // namespace weft::inline v1::detail
#endif
