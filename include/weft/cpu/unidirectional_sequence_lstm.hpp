#pragma once

#include "weft/cpu/kernels/recurrent.hpp"
#include "weft/ops/unidirectional_sequence_lstm.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<UnidirectionalSequenceLstmParams, T, Cpu> {
  using Kernel = lstm::CpuKernel<T>;
};

}  // namespace weft::inline v1::detail
