#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "weft/detail/import/tflite/convolution.hpp"
#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

template <PoolingKind kind>
void convert_pool_2d(const Node& node) {
  constexpr Field<std::int32_t> width{3};
  constexpr Field<std::int32_t> height{4};
  constexpr Field<FusedActivation> activation{5};
  node.emit(Pooling2dParams{.kind = kind,
                            .kernel = {node.option(height), node.option(width)},
                            .strides = window_strides(node),
                            .padding = node.padding(WindowFields::padding),
                            .activation = node.activation(activation)},
            {node.input(0)});
}

/// The bilinear options start with two fields that are no longer used.
template <ResizeKind kind>
void convert_resize(const Node& node) {
  constexpr Field<bool> align_corners{kind == ResizeKind::bilinear ? 2 : 0};
  constexpr Field<bool> half_pixel_centers{align_corners.slot + 1};
  const std::vector<int> size = node.integers(1, 2);
  node.emit_copy(ResizeParams{.kind = kind,
                              .size = {size[0], size[1]},
                              .align_corners = node.option(align_corners),
                              .half_pixel_centers = node.option(half_pixel_centers)},
                 {node.input(0)});
}

inline constexpr auto resampling_builtins = std::to_array<Builtin>({
    {"AVERAGE_POOL_2D", convert_pool_2d<PoolingKind::average>},
    {"L2_POOL_2D", convert_pool_2d<PoolingKind::l2>},
    {"MAX_POOL_2D", convert_pool_2d<PoolingKind::max>},
    {"RESIZE_BILINEAR", convert_resize<ResizeKind::bilinear>},
    {"RESIZE_NEAREST_NEIGHBOR", convert_resize<ResizeKind::nearest>},
});

}  // namespace weft::inline v1::detail::tflite
