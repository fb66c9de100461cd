#pragma once

#include "weft/cpu/context.hpp"
#include "weft/ops/dynamic_fully_connected.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/gemm/block_product.hpp"
#include "weft/detail/cpu/gemm/dynamic.hpp"

namespace weft::inline v1::detail {

template <class T>
struct Implementation<DynamicFullyConnectedParams, T, Cpu> : ByDynamicGemm<DynamicFullyConnectedParams, T> {
  using OnBlocks = ByBlockProduct<DynamicFullyConnectedParams, std::int8_t>;
};

}  // namespace weft::inline v1::detail
#endif
