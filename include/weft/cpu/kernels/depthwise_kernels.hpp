#pragma once

#include <array>
#include <span>
#include <string_view>

#include "weft/cpu/isa/products.hpp"
#include "weft/ops/common/window.hpp"

namespace weft::inline v1::detail {

/// The rows of one input image. They may be held in a ring, in which row `y` is at `y % capacity`.
struct RowRing {
  const std::byte* data = nullptr;
  Index row_bytes = 0;
  Index height = 0;
  Index capacity = 0;
};

/// The input rows under one output row.
struct DepthwiseRows {
  const RowRing* ring = nullptr;
  Index first = 0;
  Index dilation = 1;
  /// The row that is, or would be, at the start of the ring.
  Index lap = 0;

  /// Null for a row of padding.
  template <class T>
  WEFT_INLINE const T* at(Index tap) const {
    const Index row = first + tap * dilation;
    if (row < 0 || row >= ring->height) return nullptr;
    const Index slot = row - lap;
    return reinterpret_cast<const T*>(ring->data + (slot < ring->capacity ? slot : slot - ring->capacity) *
                                                       ring->row_bytes);
  }
};

/// Some consecutive output rows of a depthwise convolution.
struct DepthwiseJob {
  std::span<const DepthwiseRows> rows;
  std::byte* output = nullptr;
  Index channels = 0;
  Index width = 0;
  Index output_width = 0;
  Index kernel_rows = 0;
  WindowAxis across;
  /// [channel vector][tap][lane]
  const float* weights = nullptr;
  /// The stored value of real zero, and a vector of it in the input's type.
  float padding = 0;
  alignas(4 * max_lanes) std::array<std::byte, 4 * max_lanes> padding_lanes{};
  /// For each channel. A quantised bias may not fit a float, so it is split into two that do: a small
  /// start, which keeps the sum exact, and a rest whose addition is the one rounding.
  const float* starts = nullptr;
  const float* rests = nullptr;
  const float* scales = nullptr;
  /// The activation; when quantised, in steps from the output's zero point.
  Clamp limits;
  std::int32_t zero_point = 0;
};

struct DepthwiseRoutine {
  void (*run)(const DepthwiseJob&);
  int lanes;
  std::string_view name;
};

}  // namespace weft::inline v1::detail

#define WEFT_KERNELS "weft/cpu/kernels/depthwise.inc"
#include "weft/cpu/isa/each.inc"
