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

  /// In each row under the strip, the first column that exists.
  std::array<const std::byte*, most_rows> rows;
  /// From one column to the next, and from one output to the next.
  Index step;
  /// Where the first window starts among the `columns` that exist, so 0 or less.
  Index first_column;
  Index columns;
  std::byte* output;

  Index outputs;
};

/// The groups of pixels that the kernel for any window sums at once.
inline constexpr int window_tile_groups = 8;

/// How many neighbouring pixels that kernel takes as one group, in a row that has this many whose windows
/// stay inside. It is the fewest that come close to filling their vectors.
constexpr Index plan_group_pixels(Index channels, Index lanes, Index inner_pixels) {
  Index best = 1;
  const auto vectors = [&](Index pixels) { return divide_up(pixels * channels, lanes); };
  for (Index pixels = 2; pixels <= std::min(lanes, inner_pixels / window_tile_groups); ++pixels) {
    const bool saves_a_tenth = 10 * vectors(pixels) * best <= 9 * vectors(best) * pixels;
    if (saves_a_tenth) best = pixels;
  }
  return best;
}

/// Some outputs of a depthwise convolution: `strips` for a kernel that slides, or else `columns` of one row.
struct DepthwiseJob {
  std::span<const DepthwiseStrip> strips{};
  DepthwiseRows rows{};
  std::byte* output = nullptr;
  IndexRange columns{};
  /// The output columns whose windows stay inside the row.
  IndexRange inner{};
  Index group_pixels = 1;
  Index channels = 0;
  /// The length of each array that has a value for each channel. The values wrap around, for a vector more.
  Index padded_channels = 0;
  Index width = 0;
  Index output_width = 0;
  Index kernel_rows = 0;
  WindowAxis across;
  /// For a kernel that slides, floats as [vector][tap][lane] or, with a dot product, bytes as
  /// [vector][part][column][lane][4 rows]. Otherwise floats or integers as [tap][channel].
  const void* weights = nullptr;
  /// Real zero as the kernel multiplies it, and whether a dot product needs the other signedness.
  int padding = 0;
  bool flips_input = false;
  /// For each channel. A quantised bias may not fit a float, so it is split into two that do: a small
  /// start, which keeps the sum exact, and a rest whose addition is the one rounding.
  const float* starts = nullptr;
  const float* rests = nullptr;
  const float* scales = nullptr;
  /// In place of the starts and rests, for 16-bit data.
  const Index* wide_offsets = nullptr;
  /// The activation; when quantised, in steps from the output's zero point.
  Clamp limits;
  std::int32_t zero_point = 0;
};

/// What decides among the kernels.
struct DepthwiseShape {
  Index channels = 0;
  /// The side of a 3x3 or 5x5 window whose stride along a row is 1, or 2 without dilation. Otherwise 0.
  int sliding_size = 0;
  int stride = 1;
  /// How many int8s it takes to hold any weight less its zero point.
  int weight_parts = 1;
};

struct DepthwiseRoutine {
  void (*run)(const DepthwiseJob&);
  int lanes;
  std::string_view name;
  bool slides = false;
  /// The 8-bit type that the kernel's dot product takes, if it uses one.
  DataType dot_input = DataType::none;
  int weight_parts = 1;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/depthwise/epilogue.inc"
#include "weft/detail/cpu/targets/each.inc"
#define WEFT_KERNELS "weft/detail/cpu/depthwise/sliding.inc"
#include "weft/detail/cpu/targets/each.inc"
#define WEFT_KERNELS "weft/detail/cpu/depthwise/any_window.inc"
#include "weft/detail/cpu/targets/each.inc"
#define WEFT_KERNELS "weft/detail/cpu/depthwise/micro_kernels.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

template <class T>
DepthwiseRoutine choose_depthwise(Features features, const DepthwiseShape& shape) {
  // Few channels take a narrower vector, which they can fill, unless a wide one can take several pixels.
  constexpr Index fewest_sliding = 4;
  const bool narrows = shape.sliding_size > 0 && shape.channels >= fewest_sliding && shape.stride > 1;
  if (narrows && shape.channels < 16) features = features.without(feature::avx512);
  if (narrows && shape.channels < 8) features = features.without(feature::avx2);
  return WEFT_FOR_TARGET(features, depthwise_routine<T>)(features, shape);
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
