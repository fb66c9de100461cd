#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <string_view>

#include "weft/detail/cpu/targets/products.hpp"
#include "weft/detail/families/window/window.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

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
  WEFT_INLINE const std::byte* at(Index tap) const {
    const Index row = first + tap * dilation;
    if (row < 0 || row >= ring->height) return nullptr;
    const Index slot = row - lap;
    return ring->data + (slot < ring->capacity ? slot : slot - ring->capacity) * ring->row_bytes;
  }
};

/// Outputs of one row whose windows overlap: the whole row or, with a dilation, every `dilation`th output.
/// Steps count elements.
struct DepthwiseStrip {
  static constexpr int most_rows = 5;

  /// In each row under the strip, the first column that exists. A row of padding is one pixel and no step.
  std::array<const std::byte*, most_rows> rows;
  std::array<Index, most_rows> steps;
  /// Where the first window starts among the `columns` that exist, so 0 or less.
  Index first_column;
  Index columns;
  std::byte* output;
  Index output_step;
  Index outputs;
};

/// Some outputs of a depthwise convolution: `strips` for a kernel that slides, or else one row.
struct DepthwiseJob {
  std::span<const DepthwiseStrip> strips{};
  DepthwiseRows rows{};
  std::byte* output = nullptr;
  Index channels = 0;
  Index width = 0;
  Index output_width = 0;
  Index kernel_rows = 0;
  WindowAxis across;
  /// Floats as [vector][tap][lane] or, for a dot product, bytes as [vector][column][lane][4 rows].
  const void* weights = nullptr;
  /// Real zero as the kernel multiplies it, and whether a dot product needs the other signedness.
  int padding = 0;
  bool flips_input = false;
  /// For each channel. A quantised bias may not fit a float, so it is split into two that do: a small
  /// start, which keeps the sum exact, and a rest whose addition is the one rounding.
  const float* starts = nullptr;
  const float* rests = nullptr;
  const float* scales = nullptr;
  /// The activation; when quantised, in steps from the output's zero point.
  Clamp limits;
  std::int32_t zero_point = 0;
};

/// What decides among the kernels.
struct DepthwiseShape {
  Index channels = 0;
  /// The side of a square window whose stride along a row is 1, or 2 without dilation. Otherwise 0.
  int sliding_size = 0;
  int stride = 1;
  bool int8_weights = false;
};

struct DepthwiseRoutine {
  void (*run)(const DepthwiseJob&);
  int lanes;
  std::string_view name;
  bool slides = false;
  /// The 8-bit type that the kernel's dot product takes, if it uses one.
  DataType dot_input = DataType::none;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/depthwise/micro_kernels.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

template <class T>
DepthwiseRoutine choose_depthwise(Features features, const DepthwiseShape& shape) {
  // Few channels take a narrower vector, which they can fill.
  if (shape.channels < 16) features = features.without(feature::avx512);
  if (shape.channels < 8) features = features.without(feature::avx2);
  return WEFT_FOR_TARGET(features, depthwise_routine<T>)(features, shape);
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
