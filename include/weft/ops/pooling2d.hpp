#pragma once

#include <array>

#include "weft/detail/families/window/pooling.hpp"

namespace weft::inline v1 {

/// Lists are in the order [height, width].
struct Pooling2dParams {
  PoolingKind kind = PoolingKind::max;
  std::array<int, 2> kernel{1, 1};
  std::array<int, 2> strides{1, 1};
  Padding padding = Padding::valid;
  Pads<2> pads{};
  /// Whether a last window that overhangs the padded input is kept. It must start before the input's end.
  bool ceil_mode = false;
  /// Whether padding counts in the divisor. The overhang of `ceil_mode` never does.
  bool count_include_pad = false;
  Clamp activation{};
  Layout layout = Layout::nhwc;
};

template <>
struct detail::Definition<Pooling2dParams> : PoolingDefinition<Pooling2dParams, "Pooling2d"> {};

/// Pools each channel of [N, H, W, C], giving [N, OH, OW, C]. A window wholly in the padding gives 0.
template <detail::TypeOf<Pooling2dParams> T, class Context = Cpu>
using Pooling2d = detail::UnaryFunctor<Pooling2dParams, T, Context>;

}  // namespace weft::inline v1
