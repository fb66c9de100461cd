#pragma once

// A window is a box, so folding along each axis in turn gives the fold of the whole window. Along one axis,
// each term then takes part in two folds at most, however many windows hold it:
//
// The first window is folded from its end to its start, which leaves at each position the fold from there
// to that end, the `boundary`. A later window that starts before the boundary is one of those tails, and a
// `head` of terms past the boundary, which only grows. The first window to start past it sets a new one.
// Nothing is ever taken out of a sum, so infinities and NaN stay in their own windows.

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <string_view>

#include "weft/detail/families/window/pooling.hpp"

namespace weft::inline v1::detail {

/// Folds the middle axis of pixels that lie as [outer, extent, inner], to give [outer, outputs, inner].
struct AxisPass {
  std::size_t axis = 0;
  Index outer = 0;
  Index extent = 0;
  Index outputs = 0;
  Index inner = 0;
};

/// The passes that pool one image. There are none where folding each window by itself is as fast.
class AxisPasses {
 public:
  /// Of the kernel variant.
  static constexpr std::string_view name = "axis by axis";

  AxisPasses() = default;

  explicit AxisPasses(const Pooling& pooling) {
    if (!pays(pooling)) return;
    Volume image = pooling.input;
    // Axes that shrink go first, so that nothing on the way is larger than both the input and the output.
    for (const bool grows : {false, true}) {
      for (std::size_t axis = 0; axis < pooling.window.size(); ++axis) {
        const Index outputs = pooling.output.extents[axis];
        if (pooling.window[axis] != WindowAxis{} && grows == (outputs > pooling.input.extents[axis]))
          add(image, axis, outputs);
      }
    }
    most_pixels_ = std::max(pooling.input.pixels(), pooling.output.pixels());
  }

  bool empty() const { return count_ == 0; }
  std::span<const AxisPass> all() const { return {passes_.data(), count_}; }
  /// Of the image, before or after any pass.
  Index most_pixels() const { return most_pixels_; }

 private:
  /// Direct pooling reads each input once for every window that holds it. That number never grows as the
  /// image shrinks, so a smaller image never needs scratch that a larger one did not.
  static bool pays(const Pooling& pooling) {
    constexpr Index most_direct_reads = 512;
    Index reads = 1;
    for (std::size_t axis = 0; axis < pooling.window.size(); ++axis) {
      const WindowAxis& window = pooling.window[axis];
      reads *= std::min(divide_up(window.kernel, window.stride), pooling.output.extents[axis]);
    }
    return reads > most_direct_reads && pooling.input.pixels() > 0;
  }

  void add(Volume& image, std::size_t axis, Index outputs) {
    AxisPass& pass = passes_[count_++];
    pass = {.axis = axis, .outer = 1, .extent = image.extents[axis], .outputs = outputs, .inner = 1};
    for (std::size_t before = 0; before < axis; ++before) pass.outer *= image.extents[before];
    pass.inner = image.pixels() / (pass.outer * pass.extent);
    image.extents[axis] = outputs;
  }

  std::array<AxisPass, 3> passes_{};
  std::size_t count_ = 0;
  Index most_pixels_ = 0;
};

}  // namespace weft::inline v1::detail
