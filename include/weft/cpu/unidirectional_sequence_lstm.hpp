#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/common/layout.hpp"
#include "weft/ops/unidirectional_sequence_lstm.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/recurrent/kernel.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<UnidirectionalSequenceLstmParams, T, Cpu> {
  using Kernel = lstm::CpuKernel<T>;
};

}  // namespace weft::inline v1::detail
#endif
