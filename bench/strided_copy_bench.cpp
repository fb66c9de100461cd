#include <cstdint>
#include <vector>

#include "support/operators.hpp"
#include "weft/cpu/batch_to_space_nd.hpp"
#include "weft/cpu/channel_shuffle.hpp"
#include "weft/cpu/concat.hpp"
#include "weft/cpu/constant.hpp"
#include "weft/cpu/depth_to_space.hpp"
#include "weft/cpu/gather.hpp"
#include "weft/cpu/gather_nd.hpp"
#include "weft/cpu/pad.hpp"
#include "weft/cpu/permute.hpp"
#include "weft/cpu/rank.hpp"
#include "weft/cpu/reshape.hpp"
#include "weft/cpu/slice.hpp"
#include "weft/cpu/space_to_batch_nd.hpp"
#include "weft/cpu/space_to_depth.hpp"
#include "weft/cpu/splitter.hpp"
#include "weft/cpu/stack.hpp"
#include "weft/cpu/strided_slice.hpp"
#include "weft/cpu/tile.hpp"
#include "weft/cpu/transpose.hpp"
#include "weft/opencl.hpp"

namespace weft::bench {
namespace {

void add_transposes(DataType type) {
  const auto of = [&](const Shape& shape) { return Problem{.inputs = {{info(type, shape)}}}; };
  add("1024x1024", TransposeParams{}, of({1024, 1024}));
  add("1000x1000", TransposeParams{}, of({1000, 1000}));
  add("to_nhwc_64x128x128", TransposeParams{{0, 2, 3, 1}}, of({1, 64, 128, 128}));
  add("to_nhwc_3x576x576", TransposeParams{{0, 2, 3, 1}}, of({1, 3, 576, 576}));
  add("heads_512x32x64", TransposeParams{{1, 0, 2}}, of({512, 32, 64}));
  add("to_nchw_128x128x64", PermuteParams{{0, 2, 3, 1}}, of({1, 128, 128, 64}));
  add("to_nchw_576x576x3", PermuteParams{{0, 2, 3, 1}}, of({1, 576, 576, 3}));
  add("2_groups_96x96x116", ChannelShuffleParams{2}, of({1, 96, 96, 116}));
  add("2x2_256x256x16", SpaceToDepthParams{2}, of({1, 256, 256, 16}));
  add("2x2_256x256x12", DepthToSpaceParams{2}, of({1, 256, 256, 12}));
  add("2x2_65x65x256", SpaceToBatchNdParams{{2, 2}, {{2, 2}, {3, 3}}}, of({1, 65, 65, 256}));
  add("2x2_33x33x256", BatchToSpaceNdParams{{2, 2}, {.after = {1, 1}}}, of({4, 33, 33, 256}));
}

void add_boxes(DataType type) {
  const auto of = [&](const Shape& shape, int count = 1) {
    return Problem{.inputs = std::vector(count, Operand{info(type, shape)})};
  };
  const auto reading = [&](const Shape& shape, std::size_t elements) {
    return Problem{.inputs = {{info(type, shape)}}, .bytes = 2 * elements * size_of(type)};
  };
  const Margins border{{0, 1, 1, 0}, {0, 1, 1, 0}};
  add("1M", ReshapeParams{{-1}}, of({1024, 1024}));
  add("16", ReshapeParams{{-1}}, of({4, 4}));
  add("1M", ConstantParams{}, {.weights = {{info(type, {1024, 1024})}}});
  add("scalar", RankParams{}, reading({4, 4}, 1));
  add("border_128x128x64", PadParams{border}, of({1, 128, 128, 64}));
  add("reflect_128x128x64", PadParams{border, PadMode::reflect}, of({1, 128, 128, 64}));
  add("channels_64x64x24+4", PadParams{{.after = {0, 0, 0, 4}}}, of({1, 64, 64, 24}));
  add("channels_48x48x16+16", PadParams{{.after = {0, 0, 0, 16}}}, of({1, 48, 48, 16}));
  add("rows_2x512K", ConcatParams{0}, of({512, 1024}, 2));
  add("channels_2x64x64x128", ConcatParams{3}, of({1, 64, 64, 128}, 2));
  add("channels_2x256x256x8", ConcatParams{3}, of({1, 256, 256, 8}, 2));
  add("4x256K", StackParams{0}, of({512, 512}, 4));
  add("pairs_17", StackParams{1}, of({17}, 2));
  add("channels_64x64x256", SplitterParams{.axis = 3, .parts = 2}, of({1, 64, 64, 256}));
  add("gates_512", SplitterParams{.axis = 1, .parts = 4}, of({1, 512}));
  add("crop_128x128x64", SliceParams{{0, 8, 8, 0}, {1, 128, 128, -1}}, reading({1, 144, 144, 64}, 1 << 20));
  add("every_other_pixel", StridedSliceParams{{0, 0, 0}, {1, 256, 256}, {1, 2, 2}},
      reading({1, 256, 256, 64}, 1 << 20));
  add("4x4_256x256", TileParams{{4, 4}}, of({256, 256}));

  Problem lookup = reading({30'000, 256}, 1 << 20);
  lookup.inputs.push_back(operand<std::int32_t>({4096}, 0, 29'999));
  add("4096_embeddings", GatherParams{}, lookup);
  Problem pixels = reading({128, 128, 64}, 1 << 20);
  pixels.inputs.push_back(operand<std::int32_t>({16'384, 2}, 0, 127));
  add("16K_pixels", GatherNdParams{}, pixels);
}

const Suite suite([] {
  for (const DataType type : {DataType::float32, DataType::int8}) {
    add_transposes(type);
    add_boxes(type);
  }
  const Shape half{1, 64, 64, 128};
  add("requantised_2x64x64x128", ConcatParams{3},
      {.inputs = {operand<std::int8_t>(half), {{DataType::int8, half, {.scale = 0.1F}}}}});
});

}  // namespace
}  // namespace weft::bench
