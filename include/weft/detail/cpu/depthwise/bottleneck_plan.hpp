#pragma once

#include <algorithm>

#include "weft/detail/core/flags.hpp"
#include "weft/detail/cpu/runtime/features.hpp"
#include "weft/detail/families/gemm/convolution.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// What decides how a bottleneck is cut into bands of rows.
struct BottleneckProblem {
  /// The depthwise stage, whose input and output are the wide tensors.
  Convolution depthwise;
  Index element_bytes = 0;
  /// Of both 1x1 stages, as packed.
  Index weight_bytes = 0;
  Index projecting_macs_per_pixel = 0;
  bool expands = false;
  int threads = 1;
};

struct BottleneckPlan {
  /// The output rows that pass through all the stages together.
  Index band_rows = 0;
  /// The expanded rows under one band.
  Index ring_rows = 0;
  /// Whether each thread expands its own rows into a ring, and not the whole image together with the others.
  bool uses_ring = false;
  /// The fewest output rows that are worth handing to a thread.
  Index grain = 0;
};

inline BottleneckPlan plan_bottleneck(const BottleneckProblem& problem, const CacheSizes& caches) {
  const Convolution& conv = problem.depthwise;
  const WindowAxis& down = conv.window[1];
  const Index height = conv.output.height();
  const Index rows_per_thread = conv.output.batch * height / problem.threads;
  BottleneckPlan plan;

  // A quarter of the working set is left to the narrow input and output. Each band reads all the weights, so
  // it should be no smaller than they are.
  const Index budget = std::max(caches.working_bytes() * 3 / 4, 2 * problem.weight_bytes);
  const Index pixels_per_row = conv.output.width() + down.stride * conv.input.width();
  const Index most_rows =
      std::max<Index>(budget / (pixels_per_row * conv.output.channels * problem.element_bytes), 1);
  plan.band_rows = divide_up(height, divide_up(height, most_rows));
  plan.ring_rows = std::min((plan.band_rows - 1) * down.stride + down.span(), conv.input.height());
  plan.uses_ring =
      problem.expands && plan.ring_rows > 0 && (problem.threads == 1 || rows_per_thread >= plan.band_rows);

  // A thread with a ring expands again the rows that it shares with a neighbour, so it should take many more.
  const Index row_macs =
      conv.output.width() * (problem.projecting_macs_per_pixel + conv.output.channels * conv.filter.taps());
  const Index wanted_rows = plan.uses_ring ? 8 * down.span() : plan.band_rows;
  plan.grain = std::max(worthwhile_macs / row_macs, std::min(rows_per_thread, wanted_rows));
  return plan;
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
