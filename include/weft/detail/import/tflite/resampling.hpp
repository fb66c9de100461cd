#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "weft/detail/import/tflite/convolution.hpp"
#include "weft/detail/import/tflite/node.hpp"
#include "weft/detail/import/tflite/requantization.hpp"

namespace weft::inline v1::detail::tflite {

/// TensorFlow Lite pools the stored integers, whatever the output's scale.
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
            {relabelled_input(node, 0)});
}

/// Resizes a tensor that holds no real numbers, such as a mask, by gathering its rows and then its columns.
inline void emit_nearest_labels(const Node& node, const ResizeParams& params) {
  const TensorInfo input{DataType::float32, node.shape(0)};
  const Shape output = within_limits(Definition<ResizeParams>::output_shape(params, {{&input, 1}}));
  Value resized = node.input(0);
  for (const int axis : {1, 2}) {
    const ResizeAxis mapping(params, input.shape[axis], output[axis]);
    AnyTensor sources(TensorInfo{DataType::int32, {output[axis]}});
    for (Index position = 0; position < output[axis]; ++position)
      store_integer(sources, position, mapping.nearest(position));
    resized = node.add(GatherParams{axis}, {resized, node.graph().constant(std::move(sources), node.name())});
  }
  node.set_outputs({resized});
}

/// The bilinear options start with two fields that are no longer used.
template <ResizeKind kind>
void convert_resize(const Node& node) {
  constexpr Field<bool> align_corners{kind == ResizeKind::bilinear ? 2 : 0};
  constexpr Field<bool> half_pixel_centers{align_corners.slot + 1};
  const std::vector<int> size = node.integers(1, 2);
  const ResizeParams params{.kind = kind,
                            .size = {size[0], size[1]},
                            .align_corners = node.option(align_corners),
                            .half_pixel_centers = node.option(half_pixel_centers)};
  const DataType type = node.info(0).type;
  if (kind == ResizeKind::nearest && (is_plain_integer(type) || type == DataType::uint16))
    return emit_nearest_labels(node, params);
  node.emit_copy(params, {node.input(0)});
}

inline constexpr auto resampling_builtins = std::to_array<Builtin>({
    {"AVERAGE_POOL_2D", convert_pool_2d<PoolingKind::average>},
    {"L2_POOL_2D", convert_pool_2d<PoolingKind::l2>},
    {"MAX_POOL_2D", convert_pool_2d<PoolingKind::max>},
    {"RESIZE_BILINEAR", convert_resize<ResizeKind::bilinear>},
    {"RESIZE_NEAREST_NEIGHBOR", convert_resize<ResizeKind::nearest>},
});

}  // namespace weft::inline v1::detail::tflite
