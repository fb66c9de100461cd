#pragma once

#include <cstdint>

#include "weft/core/tensor.hpp"
#include "weft/detail/core/linkage.hpp"

namespace weft::inline v1 {

struct QuantizeWeightsOptions {
  /// 4 or 8.
  int bits = 4;
  /// How many neighbours in a row share a scale.
  int block_size = 32;
  /// Whether each block has a zero point too. That is a little more exact, and a little larger.
  bool zero_points = false;
};

/// Rounds finite float or half weights [O, I] to integers with `BlockScales`, which `FullyConnected` and
/// `DynamicFullyConnected` take. Each block gets the scale, of a few that are tried, with the least squared
/// error.
WEFT_BODY Tensor<std::int8_t> quantize_weights(const AnyConstView& weights,
                                               const QuantizeWeightsOptions& options = {});

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/families/gemm/quantize_weights.ipp"
#endif
