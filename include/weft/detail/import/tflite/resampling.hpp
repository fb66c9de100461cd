#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "weft/detail/import/common/shape_operations.hpp"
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

inline void set_resized_size(ResizeParams& params, const Sizes& sizes) {
  const std::vector<int> size = sizes.integers(0, 2);
  params.size = {size[0], size[1]};
}

/// Resizes a tensor that holds no real numbers, such as a mask, by gathering its rows and then its columns.
inline void emit_nearest_labels(const Node& node, const ResizeParams& start) {
  Value resized = node.input(0);
  for (const int axis : {1, 2}) {
    const auto list_sources = [start, axis](const Sizes& sizes) {
      ResizeParams params = start;
      set_resized_size(params, sizes);
      const TensorInfo input{DataType::float32, sizes.inputs[0].shape};
      const Operation resize = params;
      Validator(resize).check_setup(input.type, {});
      const Shape output = Validator(resize).output_shape({{&input, 1}});
      const ResizeAxis mapping(params, input.shape[axis], output[axis]);
      AnyTensor sources(TensorInfo{DataType::int32, {output[axis]}});
      for (Index position = 0; position < output[axis]; ++position)
        store_integer(sources, position, mapping.nearest(position));
      return sources;
    };
    const Value sources = node.add(planned_value({DataType::int32, {1}}, false, 1, list_sources),
                                   {node.input(0), node.input(1)}, {DataType::int32});
    resized = node.add(GatherParams{axis}, {resized, sources});
  }
  node.set_outputs({resized});
}

/// The bilinear options start with two fields that are no longer used.
template <ResizeKind kind>
void convert_resize(const Node& node) {
  constexpr Field<bool> align_corners{kind == ResizeKind::bilinear ? 2 : 0};
  constexpr Field<bool> half_pixel_centers{align_corners.slot + 1};
  const ResizeParams params{.kind = kind,
                            .align_corners = node.option(align_corners),
                            .half_pixel_centers = node.option(half_pixel_centers)};
  const DataType type = node.info(0).type;
  if (kind == ResizeKind::nearest && (is_plain_integer(type) || type == DataType::uint16))
    return emit_nearest_labels(node, params);
  node.emit_copy(from_values(params, 1, set_resized_size), {node.input(0), node.input(1)});
}

inline constexpr auto resampling_builtins = std::to_array<Builtin>({
    {"AVERAGE_POOL_2D", convert_pool_2d<PoolingKind::average>},
    {"L2_POOL_2D", convert_pool_2d<PoolingKind::l2>},
    {"MAX_POOL_2D", convert_pool_2d<PoolingKind::max>},
    {"RESIZE_BILINEAR", convert_resize<ResizeKind::bilinear>},
    {"RESIZE_NEAREST_NEIGHBOR", convert_resize<ResizeKind::nearest>},
});

}  // namespace weft::inline v1::detail::tflite
