#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "weft/detail/families/window/volume.hpp"
#include "weft/detail/operator/checker.hpp"
#include "weft/ops/common/window.hpp"

namespace weft::inline v1::detail {

/// How a window slides along one axis. Tap `k` of output `o` reads input `o * stride - before + k *
/// dilation`.
struct WindowAxis {
  Index kernel = 1;
  Index stride = 1;
  Index dilation = 1;
  Index before = 0;
  Index after = 0;

  Index span() const { return (kernel - 1) * dilation + 1; }
  /// The positions from the first tap of one output to the last tap of so many.
  Index reach(Index outputs) const { return (outputs - 1) * stride + span(); }
  Index source(Index output, Index tap) const { return output * stride - before + tap * dilation; }

  void pad_same(Index input) {
    const Index total = std::max<Index>((divide_up(input, stride) - 1) * stride + span() - input, 0);
    before = total / 2;
    after = total - before;
  }

  bool operator==(const WindowAxis&) const = default;
};

/// A window over depth, height and width, with its padding resolved. Images have a trivial first axis.
using Window = std::array<WindowAxis, 3>;

/// Checks the `strides`, `padding`, `pads` and any `dilations` of an operator's parameters.
template <class Params>
void check_window(const Checker& require, const Params& params) {
  for (const int stride : params.strides) require.positive(stride, "a stride");
  if constexpr (requires { params.dilations; }) {
    for (const int dilation : params.dilations) require.positive(dilation, "a dilation");
  }
  for (const auto& side : {params.pads.before, params.pads.after}) {
    for (const int pad : side) {
      require(pad >= 0, "a pad is ", pad, ", expected at least 0");
      require(pad == 0 || params.padding != Padding::same, "a pad is ", pad,
              ", expected 0 with Padding::same");
    }
  }
}

/// The window that such parameters slide over an input of these extents.
template <class Params>
Window make_window(const Params& params, const Volume::Position& kernel, const Volume::Position& input) {
  Window window;
  const std::size_t first = window.size() - params.strides.size();
  for (std::size_t index = 0; index < params.strides.size(); ++index) {
    WindowAxis& axis = window[first + index];
    axis = {kernel[first + index], params.strides[index], 1, params.pads.before[index],
            params.pads.after[index]};
    if constexpr (requires { params.dilations; }) axis.dilation = params.dilations[index];
    if (params.padding == Padding::same) axis.pad_same(input[first + index]);
  }
  return window;
}

/// The number of whole windows along each axis.
inline Volume::Position window_count(const Checker& require, const Window& window,
                                     const Volume::Position& input) {
  Volume::Position count{};
  for (std::size_t index = 0; index < window.size(); ++index) {
    const WindowAxis& axis = window[index];
    const Index padded = input[index] + axis.before + axis.after;
    require(padded >= axis.span() || input[index] == 0, "the padded input has the extent ", padded,
            ", expected at least the window's ", axis.span());
    count[index] = padded >= axis.span() ? (padded - axis.span()) / axis.stride + 1 : 0;
  }
  return count;
}

}  // namespace weft::inline v1::detail
