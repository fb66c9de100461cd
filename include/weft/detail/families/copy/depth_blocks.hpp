#pragma once

#include <array>

#include "weft/detail/families/copy/definition.hpp"
#include "weft/detail/families/window/volume.hpp"

namespace weft::inline v1::detail {

/// The base of SpaceToDepth and DepthToSpace, which are one move in its two directions: between a wide image
/// [N, H * B, W * B, C] and a deep one [N, H, W, B * B * C].
template <class Params, Name Title>
struct DepthBlocksDefinition : MovementDefinition<Title> {
  using MovementDefinition<Title>::require;

  static void check_setup(const Params& params, DataType /*type*/, Infos /*weights*/) {
    require.positive(params.block_size, "block_size");
    within_limits({params.block_size, params.block_size});
  }

  static MovedOutputs move_axes(Params& params, const AxisMap& map) {
    return move_layout(params.layout, map);
  }

 protected:
  static Volume input_image(const Params& params, const TensorInfo& input) {
    check_setup(params, input.type, {});
    require.rank(input, "the input", 4);
    return Volume::of(input.shape, params.layout);
  }

  /// Where an element of the deep image is in the wide one, which has the given shape.
  static Coordinates wide_coordinates(const Params& params, const Shape& wide, Coordinates at) {
    const int channel_axis = params.layout == Layout::nhwc ? 3 : 1;
    const int row_axis = params.layout == Layout::nhwc ? 1 : 2;
    const Index cell = at[channel_axis] / wide[channel_axis];
    at[channel_axis] %= wide[channel_axis];
    at[row_axis] = at[row_axis] * params.block_size + cell / params.block_size;
    at[row_axis + 1] = at[row_axis + 1] * params.block_size + cell % params.block_size;
    return at;
  }

  static StridedCopy wide_to_deep(const Params& params, const Shape& wide) {
    const Volume image = Volume::of(wide, params.layout);
    const Index block = params.block_size;
    const Index rows = image.height() / block;
    const Index columns = image.width() / block;
    if (params.layout == Layout::nhwc) {
      return permuted_copy({image.batch, rows, block, columns, block, image.channels},
                           std::array{0, 1, 3, 2, 4, 5});
    }
    return permuted_copy({image.batch, image.channels, rows, block, columns, block},
                         std::array{0, 3, 5, 1, 2, 4});
  }
};

}  // namespace weft::inline v1::detail
