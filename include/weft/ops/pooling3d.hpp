#pragma once

#include <array>

#include "weft/detail/families/window/pooling.hpp"

namespace weft::inline v1 {

/// Lists are in the order [depth, height, width].
struct Pooling3dParams {
  PoolingKind kind = PoolingKind::max;
  std::array<int, 3> kernel{1, 1, 1};
  std::array<int, 3> strides{1, 1, 1};
  Padding padding = Padding::valid;
  Pads<3> pads{};
  /// Whether a last window that overhangs the padded input is kept. It must start before the input's end.
  bool ceil_mode = false;
  /// Whether padding counts in the divisor. The overhang of `ceil_mode` never does.
  bool count_include_pad = false;
  Clamp activation{};
  Layout layout = Layout::ndhwc;
};

template <>
struct detail::Definition<Pooling3dParams> : PoolingDefinition<Pooling3dParams, "Pooling3d"> {};

/// Pools each channel of [N, D, H, W, C], giving [N, OD, OH, OW, C]. A window wholly in the padding gives 0.
template <detail::TypeOf<Pooling3dParams> T, class Context = Cpu>
using Pooling3d = detail::UnaryFunctor<Pooling3dParams, T, Context>;

}  // namespace weft::inline v1
