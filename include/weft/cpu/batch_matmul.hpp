#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/batch_matmul.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/gemm/batch_matmul.hpp"
#include "weft/detail/cpu/gemm/float_matmul.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<BatchMatMulParams, T, Cpu> {
  using Kernel = BatchMatMulKernel;
  static Kernel make(const Cpu& cpu, const BatchMatMulParams& params, Weights /*weights*/) {
    return {cpu, params, gemm_kernels<T>(features_of(cpu), data_type_of<T>)};
  }
};

template <>
struct Implementation<BatchMatMulParams, float, Cpu> {
  using Kernel = FloatMatMulKernel;
};

}  // namespace weft::inline v1::detail
#endif
