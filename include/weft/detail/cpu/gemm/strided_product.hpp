#pragma once

// A product of float matrices that are read where they lie. It is for operands that change with every run and
// are used only a few times, as those of an attention are, so that packing them would not pay.

#include "weft/detail/cpu/copy/transpose.hpp"
#include "weft/detail/cpu/targets/products.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// `target = left * right`, or with `adds` `target += left * right`. Strides count elements.
struct StridedProduct {
  /// [rows, depth], with any strides.
  const float* left = nullptr;
  Index left_row = 0;
  Index left_step = 1;
  /// [depth, columns]. Its rows are read in whole vectors, and with `adds` so are the target's.
  const float* right = nullptr;
  Index right_step = 0;
  float* target = nullptr;
  Index target_row = 0;
  Index rows = 0;
  Index depth = 0;
  Index columns = 0;
  bool adds = false;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/gemm/strided_product.inc"
#include "weft/detail/cpu/targets/each.inc"
