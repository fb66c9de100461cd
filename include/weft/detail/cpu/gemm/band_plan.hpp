#pragma once

#include <algorithm>
#include <array>

#include "weft/detail/core/flags.hpp"
#include "weft/detail/cpu/runtime/features.hpp"
#include "weft/detail/families/window/window.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// An ordinary channels-last convolution, to outputs that may have gaps between them.
struct GemmGeometry {
  Volume input;

  /// `before` may be negative, and `after` is not used.
  Window window{};
  /// The outputs along depth, height and width.
  Volume::Position count{1, 1, 1};
  /// In elements: the first output, and the strides of image, depth, row and column.
  Index output_origin = 0;
  std::array<Index, 4> output_strides{};

  /// A matrix product, as one row of pixels.
  static GemmGeometry dense_rows(Index rows, Index inputs, Index outputs) {
    return {.input = {1, {1, 1, rows}, inputs},

            .count = {1, 1, rows},
            .output_strides = {0, 0, 0, outputs}};
  }
};

/// What decides how a product is cut into bands.
struct BandProblem {
  /// A band may be this wide even if its input then outgrows the cache.
  static constexpr Index least_columns = 48;

  GemmGeometry geometry;
  /// Of an input element as the micro-kernels read it.
  Index element_bytes = 0;
  Index output_element_bytes = 0;
  /// The packed weights.
  Index weight_bytes = 0;
  Index panels = 0;
  Index macs_per_pixel = 0;
  /// The work for which it pays to call on another thread.
  Index worthwhile_macs = 0;
  int threads = 1;
  /// Whether one thread must write all the channels of a pixel.
  bool whole_pixels = false;

  Index pixel_bytes() const { return geometry.input.channels * element_bytes; }

  /// Whether the staged rows hold just the taps of each output, one window after another. They are otherwise
  /// plain copies, which is faster, but a large dilation or stride would fill those with pixels that no tap
  /// reads. The answer does not depend on the size of the image.
  bool gathers_columns() const {
    constexpr Index most_unread_columns = 256;
    constexpr Index most_unread_bytes = 4 << 20;
    const auto& [depth, down, across] = geometry.window;
    const Index unread =
        across.span() - across.kernel + least_columns * std::max<Index>(across.stride - across.kernel, 0);
    return unread > most_unread_columns ||
           unread * depth.kernel * down.kernel * pixel_bytes() > most_unread_bytes;
  }

  /// How the window slides along a staged row.
  WindowAxis staged_across() const {
    const WindowAxis& across = geometry.window[2];
    return gathers_columns() ? WindowAxis{.kernel = across.kernel, .stride = across.kernel} : across;
  }

  /// The staged positions under so many neighbouring outputs. One output row takes only its taps' rows.
  Index staged_columns(Index outputs) const { return staged_across().reach(outputs); }
  Index staged_rows(Index outputs) const {
    const WindowAxis& down = geometry.window[1];
    return outputs == 1 ? down.kernel : down.reach(outputs);
  }

  /// The input under a band of this size. It saturates, since plans also ask about bands that are too large.
  Index staged_bytes(Index rows, Index columns) const {
    constexpr double most = 0x1p52;
    const Index row_bytes = geometry.window[0].kernel * staged_columns(columns) * pixel_bytes();
    return static_cast<Index>(
        std::min(static_cast<double>(staged_rows(rows)) * static_cast<double>(row_bytes), most));
  }
};

/// A band is whole rows of one plane of the output, or a part of one row. Its input stays in the second-level
/// cache while each panel of weights meets it.
struct BandPlan {
  static constexpr Index most_pixels = 384;

  Index rows = 1;
  Index columns = 1;
  /// Whether threads share out the panels of each band, and not just the bands.
  bool splits_panels = false;
  /// Room for the input of any band, of this layer and of the same one on a smaller image.
  Index staging_bytes = 0;
};

/// A multiple of the heights of the register tiles.
inline constexpr Index tile_multiple = 24;

/// The largest count whose cost is within the budget, where costs grow evenly from those of 1 and 2.
constexpr Index largest_within(Index budget, Index one, Index two) {
  return 1 + (budget - one) / std::max<Index>(two - one, 1);
}

/// The size of equal pieces of at most `most`, whose number is a multiple of `sharers`.
constexpr Index even_share(Index total, Index most, Index sharers) {
  return divide_up(total, round_up(divide_up(total, most), sharers));
}

/// Each panel writes a few bytes of every pixel of a band. Where the output is too large for the cache and
/// the weights are cheap to read again, small bands let those writes meet before they leave it.
inline Index most_band_pixels(const BandProblem& problem, Index pixels, const CacheSizes& caches) {
  constexpr Index band_bytes = 64 << 10;
  const Index pixel_bytes = problem.geometry.output_strides[3] * problem.output_element_bytes;
  const bool streams =
      problem.panels > 1 && problem.weight_bytes <= caches.level2 / 4 && pixels * pixel_bytes > caches.level2;
  if (!streams) return BandPlan::most_pixels;
  return std::clamp(band_bytes / pixel_bytes / tile_multiple * tile_multiple, tile_multiple,
                    BandPlan::most_pixels);
}

inline BandPlan plan_bands(const BandProblem& problem, const CacheSizes& caches) {
  constexpr Index least_columns = BandProblem::least_columns;
  const auto [planes, height, width] = problem.geometry.count;
  const Index slices = problem.geometry.input.batch * planes;
  const Index pixels = slices * height * width;
  const Index threads = problem.threads;
  BandPlan plan{.columns = width};

  // Each thread should read all of the smaller operand, and a share of the larger.
  const bool shared = threads > 1 && pixels * problem.macs_per_pixel >= 2 * problem.worthwhile_macs;
  const bool weights_are_larger = problem.weight_bytes > pixels * problem.pixel_bytes();
  const bool panels_share_well =
      problem.panels % threads == 0 || problem.panels >= 4 * threads || pixels < 6 * threads;
  plan.splits_panels = shared && !problem.whole_pixels && weights_are_larger && panels_share_well;
  const bool shares_each_slice = shared && !plan.splits_panels && slices % threads != 0;
  const Index sharers = shares_each_slice ? threads : 1;

  const Index budget =
      std::max(caches.working_bytes(), problem.staged_bytes(1, std::min(width, least_columns)));
  const Index most_pixels = most_band_pixels(problem, pixels, caches);
  Index most_columns =
      std::min(most_pixels, largest_within(budget, problem.staged_bytes(1, 1), problem.staged_bytes(1, 2)));
  if (width > most_columns && most_columns > tile_multiple) most_columns -= most_columns % tile_multiple;

  if (height == 1) {
    const Index multiple = width > 2 * least_columns ? tile_multiple : 1;
    plan.columns =
        std::min({round_up(even_share(width, most_columns, sharers), multiple), most_columns, width});
  } else if (width > most_columns) {
    plan.columns = even_share(width, most_columns, 1);
  } else if (problem.staged_bytes(2, width) <= budget) {
    const Index rows_in_budget =
        1 + largest_within(budget, problem.staged_bytes(2, width), problem.staged_bytes(3, width));
    plan.rows = even_share(height, std::min(most_pixels / width, rows_in_budget), sharers);
  }

  const Index largest_band =
      problem.staged_bytes(std::min(height, most_pixels), std::min(width, most_pixels));
  plan.staging_bytes = std::min(budget, largest_band);
  return plan;
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
