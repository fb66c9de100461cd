#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <map>
#include <numeric>
#include <string>
#include <vector>

#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/conformance.hpp"
#include "support/device_kind.hpp"
#include "support/random.hpp"
#include "weft/cpu/batch_to_space_nd.hpp"
#include "weft/cpu/channel_shuffle.hpp"
#include "weft/cpu/concat.hpp"
#include "weft/cpu/constant.hpp"
#include "weft/cpu/depth_to_space.hpp"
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
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::strided_copy_test {
namespace {

using Ints = Tensor<std::int32_t>;

/// The tensors named `stem`, or else `stem0`, `stem1` and so on.
std::vector<AnyTensor> numbered(const std::map<std::string, AnyTensor>& tensors, const std::string& stem) {
  if (tensors.contains(stem)) return {tensors.at(stem)};
  std::vector<AnyTensor> list;
  while (tensors.contains(detail::text(stem, list.size())))
    list.push_back(tensors.at(detail::text(stem, list.size())));
  return list;
}

Margins margins(const Vector& vector, const std::string& key) {
  Margins pairs;
  for (int index = 0; const int amount : vector.list(key))
    (index++ % 2 == 0 ? pairs.before : pairs.after).push_back(amount);
  return pairs;
}

Subject pad(const Vector& vector) {
  const std::string& mode = vector.word("mode");
  if (mode != "constant")
    return PadParams{margins(vector, "pads"), mode == "reflect" ? PadMode::reflect : PadMode::symmetric};
  const Quantization& quantization = vector.output().quantization();
  const double value = (vector.numbers.at("value").at(0) - quantization.zero_point) * quantization.scale_at();
  return PadParams{.pads = margins(vector, "pads"), .value = value};
}

Subject strided_slice(const Vector& vector) {
  const auto mask = [&](const char* key) { return static_cast<std::uint32_t>(vector.integer(key)); };
  return StridedSliceParams{vector.list("begin"), vector.list("end"), vector.list("strides"),
                            mask("begin_mask"),   mask("end_mask"),   mask("shrink_axis_mask")};
}

void conform(const std::string& op, FunctionRef<Subject(const Vector&)> subject,
             Tolerance tolerance = exact) {
  for (const Vector& vector : vectors(op)) {
    check_expected(subject(vector),
                   {vector.name, numbered(vector.inputs, "input"), numbered(vector.inputs, "value")},
                   numbered(vector.outputs, "output"), tolerance);
  }
}

/// Holds 0, 1, 2 and so on.
Ints counting(const Shape& shape) {
  Ints tensor(shape);
  std::iota(tensor.begin(), tensor.end(), 0);
  return tensor;
}

void check_counting(const Subject& subject, const Shape& input, const Ints& expected) {
  check_expected(subject, {.inputs = {counting(input)}}, {expected}, exact);
}

void check_refused(const Subject& subject, const std::vector<Shape>& shapes, const std::string& message) {
  Problem problem;
  for (const Shape& shape : shapes) problem.inputs.emplace_back(Ints(shape));
  CHECK_THROWS_WITH(run_reference(subject, problem),
                    mentions(std::string(subject.operation.name()) + ": ") && mentions(message));
}

/// Random problems in a type of each size.
class Trial : public Random {
 public:
  explicit Trial(int seed)
      : Random(seed),
        name_(detail::text("seed ", seed)),
        like_(info(pick({DataType::int8, DataType::float16, DataType::float32, DataType::int64}), {})) {}

  /// Small but for one axis, which is beside a vector width.
  Shape shape(int rank) {
    Shape shape;
    const int long_axis = integer(0, std::max(rank - 1, 0));
    for (int axis = 0; axis < rank; ++axis)
      shape.push_back(axis == long_axis ? edge_size(70) : integer(1, rank > 4 ? 3 : 5));
    return shape;
  }

  std::vector<int> list(int count, int low, int high) {
    std::vector<int> values(count);
    for (int& value : values) value = integer(low, high);
    return values;
  }

  SliceParams box(const Shape& whole) {
    SliceParams box;
    for (const std::int64_t extent : whole) {
      box.begin.push_back(integer(0, static_cast<int>(extent) / 2));
      box.size.push_back(chance() ? -1 : integer(1, static_cast<int>(extent) - box.begin.back()));
    }
    return box;
  }

  Layout layout() { return pick({Layout::nhwc, Layout::nchw}); }

  void check(const Subject& subject, const std::vector<Shape>& shapes, int outputs = 1) {
    Problem problem{.name = name_, .outputs = std::vector(outputs, like_)};
    for (const Shape& shape : shapes)
      problem.inputs.push_back(tensor({like_.type, shape, like_.quantization}));
    check_against_reference(subject, problem, exact);
  }

 private:
  std::string name_;
  TensorInfo like_;
};

void for_each_trial(int count, FunctionRef<void(Trial&)> body) {
  for (int seed = 0; seed < count; ++seed) {
    const DeviceKind kind(seed % 2 == 1);
    Trial trial(seed);
    body(trial);
  }
}

TEST_CASE("The strided-copy operators pass their conformance vectors") {
  using V = const Vector&;
  conform("batch_to_space_nd", [](V v) {
    return BatchToSpaceNdParams{v.list("block_shape"), margins(v, "crops"), v.layout()};
  });
  conform("channel_shuffle", [](V v) {
    return ChannelShuffleParams{v.integer("groups"), v.integer("axis")};
  });
  conform("constant", [](V) { return ConstantParams{}; });
  conform("depth_to_space", [](V v) { return DepthToSpaceParams{v.integer("block_size"), v.layout()}; });
  conform("pad", [](V v) { return pad(v); });
  conform("permute", [](V v) { return PermuteParams{v.list("mapping")}; });
  conform("rank", [](V) { return RankParams{}; });
  conform("reshape", [](V v) { return ReshapeParams{v.list("shape")}; });
  conform("slice", [](V v) { return SliceParams{v.list("begin"), v.list("size")}; });
  conform("space_to_batch_nd", [](V v) {
    return SpaceToBatchNdParams{v.list("block_shape"), margins(v, "pads"), v.layout()};
  });
  conform("space_to_depth", [](V v) { return SpaceToDepthParams{v.integer("block_size"), v.layout()}; });
  conform("split", [](V v) { return SplitterParams{.axis = v.integer("axis"), .sizes = v.list("sizes")}; });
  conform("stack", [](V v) { return StackParams{v.integer("axis")}; });
  conform("strided_slice", [](V v) { return strided_slice(v); });
  conform("transpose", [](V v) { return TransposeParams{v.list("perm")}; });
  for (const Vector& vector : vectors("concat")) {
    check_expected(ConcatParams{vector.integer("axis")}, {vector.name, numbered(vector.inputs, "input")},
                   {vector.output()});
  }
}

TEST_CASE("Blocks of other sizes, and crops, follow the definitions") {
  const Ints batched = Ints::from({6, 1, 2, 1}, {0, 2, 0, 3, 1, 0, 0, 6, 4, 7, 5, 0});
  const Margins margins{.before = {0, 1}, .after = {0, 1}};
  check_counting(SpaceToBatchNdParams{{2, 3}, margins}, {1, 2, 4, 1}, batched);
  check_expected(BatchToSpaceNdParams{{2, 3}, margins}, {.inputs = {batched}}, {counting({1, 2, 4, 1})});
  check_counting(SpaceToBatchNdParams{{3}}, {1, 6, 1}, Ints::from({3, 2, 1}, {0, 3, 1, 4, 2, 5}));

  const Ints deep = Ints::from({1, 1, 2, 9}, {0, 1, 2, 6, 7, 8, 12, 13, 14, 3, 4, 5, 9, 10, 11, 15, 16, 17});
  check_counting(SpaceToDepthParams{3}, {1, 3, 6, 1}, deep);
  check_expected(DepthToSpaceParams{3}, {.inputs = {deep}}, {counting({1, 3, 6, 1})});

  check_counting(ChannelShuffleParams{2}, {8}, Ints::from({8}, {0, 4, 1, 5, 2, 6, 3, 7}));
  check_counting(ChannelShuffleParams{4}, {8}, Ints::from({8}, {0, 2, 4, 6, 1, 3, 5, 7}));
  check_counting(TileParams{{2, 2}}, {2, 2},
                 Ints::from({4, 4}, {0, 1, 0, 1, 2, 3, 2, 3, 0, 1, 0, 1, 2, 3, 2, 3}));
}

TEST_CASE("Pad mirrors past the length of an axis, and fills with a real value") {
  const Margins pads{{5}, {4}};
  check_counting(PadParams{pads, PadMode::reflect}, {3},
                 Ints::from({12}, {1, 0, 1, 2, 1, 0, 1, 2, 1, 0, 1, 2}));
  check_counting(PadParams{pads, PadMode::symmetric}, {3},
                 Ints::from({12}, {1, 2, 2, 1, 0, 0, 1, 2, 2, 1, 0, 0}));
  check_counting(PadParams{.pads = {.after = {2}}, .value = -7}, {0}, Ints::from({2}, {-7, -7}));

  const auto bytes = [](std::initializer_list<std::int8_t> values) {
    return Tensor<std::int8_t>::from({values.size()}, values, {.scale = 0.5F, .zero_point = -3});
  };
  const auto check_fill = [&](double value, std::int8_t stored) {
    check_expected(PadParams{.pads = {{1}}, .value = value}, {.inputs = {bytes({9})}}, {bytes({stored, 9})},
                   exact);
  };
  check_fill(0, -3);
  check_fill(2, 1);
  check_fill(-std::numeric_limits<double>::infinity(), -128);
}

TEST_CASE("StridedSlice takes an ellipsis and new axes") {
  SECTION("x[..., ::-2]") {
    check_counting(StridedSliceParams{.begin = {0, 0},
                                      .end = {0, 0},
                                      .strides = {0, -2},
                                      .begin_mask = 2,
                                      .end_mask = 2,
                                      .ellipsis_mask = 1},
                   {2, 1, 3}, Ints::from({2, 1, 2}, {2, 0, 5, 3}));
  }
  SECTION("x[1, None, ..., 1:3]") {
    check_counting(StridedSliceParams{.begin = {1, 0, 0, 1},
                                      .end = {0, 0, 0, 3},
                                      .shrink_axis_mask = 1,
                                      .ellipsis_mask = 4,
                                      .new_axis_mask = 2},
                   {2, 2, 4}, Ints::from({1, 2, 2}, {9, 10, 13, 14}));
  }
  SECTION("x[-1]") {
    check_counting(StridedSliceParams{.begin = {-1}, .end = {0}, .shrink_axis_mask = 1}, {3, 1, 2},
                   Ints::from({1, 2}, {4, 5}));
  }
}

TEST_CASE("StridedSlice counts an offset from the element at which it starts") {
  const auto check = [](StridedSliceParams params, std::initializer_list<int> expected) {
    params.end_is_offset = true;
    check_counting(params, {6}, Ints::from({expected.size()}, expected));
  };
  check({.begin = {-2}, .end = {2}}, {4, 5});
  check({.begin = {3}, .end = {2}, .begin_mask = 1}, {0, 1});
  check({.begin = {-9}, .end = {3}, .strides = {2}}, {0, 2});
  check({.begin = {2}, .end = {-3}, .strides = {-1}}, {2, 1, 0});
}

TEST_CASE("Splitter cuts equal parts, sizes and views of several axes") {
  const Problem problem{.inputs = {counting({2, 3})}};
  check_expected(SplitterParams{.parts = 2, .remove_axis = true}, problem,
                 {Ints::from({3}, {0, 1, 2}), Ints::from({3}, {3, 4, 5})});
  check_expected(SplitterParams{.axis = -1, .sizes = {-1, 0, 1}}, problem,
                 {Ints::from({2, 2}, {0, 1, 3, 4}), Ints({2, 0}), Ints::from({2, 1}, {2, 5})});
  check_expected(SplitterParams{.views = {{{1, 1}, {1, -1}}, {{0, 0}, {2, 2}}}}, problem,
                 {Ints::from({1, 2}, {4, 5}), Ints::from({2, 2}, {0, 1, 3, 4})});
}

TEST_CASE("Reshape and Slice follow a change of batch") {
  const Reshape<float> flatten(Cpu(), {{ReshapeParams::keep, ReshapeParams::infer}});
  const Slice<float> slice(Cpu(), {.begin = {0, 1}, .size = {-1, 2}});
  for (const int batch : {0, 1, 5}) {
    CHECK(flatten.output_shape({batch, 3, 4}) == Shape{batch, 12});
    CHECK(slice.output_shape({batch, 4}) == Shape{batch, 2});
  }
}

TEST_CASE("Reshape runs in place") {
  Ints tensor = counting({2, 3});
  Reshape<std::int32_t>(Cpu(), {{-1}})(tensor, {tensor.data(), {6}});
  CHECK(difference(tensor, counting({2, 3})).empty());
}

TEST_CASE("Transposes agree with the reference around every tile") {
  for_each_trial(120, [](Trial& trial) {
    const int narrow = trial.integer(2, 5);
    const int rows = trial.chance(0.3F) ? narrow : trial.edge_size();
    const int columns = trial.chance(0.3F) ? narrow : trial.edge_size();
    trial.check(TransposeParams{{0, 2, 1, 3}},
                {{trial.integer(1, 2), rows, columns, trial.pick({1, 1, 1, 2, 3})}});
  });
  for_each_trial(60, [](Trial& trial) {
    std::vector<int> order(trial.integer(0, Shape::max_rank));
    std::iota(order.begin(), order.end(), 0);
    const int rank = static_cast<int>(order.size());
    for (int axis = 1; axis < rank; ++axis) std::swap(order[axis], order[trial.integer(0, axis)]);
    trial.check(TransposeParams{order}, {trial.shape(rank)});
    trial.check(PermuteParams{order}, {trial.shape(rank)});
  });
}

TEST_CASE("Padding, tiling and slicing agree with the reference") {
  for_each_trial(80, [](Trial& trial) {
    const int rank = trial.integer(1, Shape::max_rank);
    const Shape shape = trial.shape(rank);
    const int most = rank > 3 ? 1 : 7;
    trial.check(PadParams{{trial.list(rank, 0, most), trial.list(rank, 0, most)},
                          trial.pick({PadMode::constant, PadMode::reflect, PadMode::symmetric}),
                          trial.real(-2, 2)},
                {shape});
    trial.check(TileParams{trial.list(rank, 1, rank > 3 ? 2 : 4)}, {shape});
    trial.check(trial.box(shape), {shape});
    trial.check(SplitterParams{.views = {trial.box(shape), trial.box(shape), trial.box(shape)}}, {shape}, 3);

    StridedSliceParams slice{trial.list(rank, -6, 6), trial.list(rank, -6, 6)};
    for (int axis = 0; axis < rank; ++axis) slice.strides.push_back(trial.pick({-3, -1, 1, 1, 2}));
    slice.begin_mask = trial.integer(0, 63) | trial.integer(0, 63);
    slice.end_mask = trial.integer(0, 63) | trial.integer(0, 63);
    trial.check(slice, {shape});
  });
}

TEST_CASE("Joins and splits agree with the reference") {
  for_each_trial(50, [](Trial& trial) {
    const int rank = trial.integer(1, 4);
    const int axis = trial.integer(0, rank - 1);
    const int count = trial.pick({1, 2, 3, 11});
    const std::vector<int> sizes = trial.list(count, 0, 20);
    Shape whole = trial.shape(rank);
    trial.check(StackParams{trial.integer(-rank - 1, rank)}, std::vector(count, whole));
    std::vector<Shape> parts(count, whole);
    for (int index = 0; index < count; ++index) parts[index][axis] = sizes[index];
    whole[axis] = std::accumulate(sizes.begin(), sizes.end(), 0);
    trial.check(ConcatParams{axis}, parts);
    trial.check(SplitterParams{.axis = axis, .sizes = sizes}, {whole}, count);
  });
}

TEST_CASE("Joins requantise to the same bytes on every backend") {
  const DeviceKind kind(GENERATE(false, true));
  Random random(1);
  for (const DataType type : {DataType::int8, DataType::uint8, DataType::int16}) {
    const Shape shape{3, random.edge_size()};
    const TensorInfo output = random.info(type, shape);
    const Problem problem{.inputs = {random.tensor(random.info(type, shape, 1)), random.tensor(output),
                                     random.tensor(random.info(type, shape, 5))},
                          .outputs = {output}};
    check_against_reference(ConcatParams{1}, problem);
    check_against_reference(StackParams{-1}, problem);
  }
}

TEST_CASE("Block operators agree with the reference") {
  for_each_trial(60, [](Trial& trial) {
    const Layout layout = trial.layout();
    const int batch = trial.integer(1, 2);
    const int channels = trial.pick({1, 2, 3, 8, 17});
    const int height = trial.integer(2, 4);
    const int width = trial.edge_size(34) + 1;
    const auto image = [&](int images, int rows, int columns, int depth) {
      return std::vector{detail::Volume{images, {1, rows, columns}, depth}.shape(4, layout)};
    };
    const int block = trial.integer(1, 4);
    trial.check(SpaceToDepthParams{block, layout}, image(batch, height * block, width * block, channels));
    trial.check(DepthToSpaceParams{block, layout}, image(batch, height, width, channels * block * block));
    trial.check(ChannelShuffleParams{block, layout == Layout::nhwc ? 3 : 1},
                image(batch, height, 3, width * block));

    const std::vector<int> blocks = trial.list(2, 1, 4);
    const Margins margins{{trial.integer(0, blocks[0]), trial.integer(0, blocks[1])},
                          {trial.integer(0, blocks[0]), trial.integer(0, blocks[1])}};
    const auto cropped = [&](int axis, int length) {
      return length * blocks[axis] - margins.before[axis] - margins.after[axis];
    };
    trial.check(SpaceToBatchNdParams{blocks, margins, layout},
                image(batch, cropped(0, height), cropped(1, width), channels));
    trial.check(BatchToSpaceNdParams{blocks, margins, layout},
                image(batch * blocks[0] * blocks[1], height, width, channels));
  });
}

TEST_CASE("Copies that are cut into blocks and shared by threads agree with the reference") {
  for_each_trial(6, [](Trial& trial) {
    trial.check(ReshapeParams{{-1}}, {{3, 50'001}});
    trial.check(TransposeParams{}, {{257, 531}});
    trial.check(TransposeParams{}, {{3, 49'153}});
    trial.check(TransposeParams{}, {{40'001, 4}});
    trial.check(PadParams{.pads = {{0, 1, 0}, {0, 2, 4}}, .value = 1}, {{70, 70, 24}});
    trial.check(PadParams{.pads = {{1, 0}, {8, 0}}, .value = 1}, {{2, 8193}});
    trial.check(ConcatParams{1}, {{9000, 3}, {9000, 16}});
  });
}

TEST_CASE("Lists of tensors may be braced or stored, and allocate nothing after the first call") {
  const Cpu cpu;
  Concat<std::int32_t> concat(cpu, {.axis = 1});
  Splitter<std::int32_t> split(cpu, {.axis = 1, .sizes = {1, -1}});
  const Ints whole = counting({4, 3});
  std::vector<Ints> parts{Ints(split.output_shape(whole.shape(), 0)),
                          Ints(split.output_shape(whole.shape(), 1))};
  Ints joined(concat.output_shape({parts[0].shape(), parts[1].shape()}));
  split.prepare(whole.info(), {parts[0].info(), parts[1].info()});
  concat.prepare({parts[0].info(), parts[1].info()}, joined.info());

  Ints left({2, 1});
  Ints right({2, 2});
  Ints small = counting({2, 3});
  CHECK(count_allocations([&] {
          split(whole, parts);
          concat(parts, joined);
          split(small, {left, right});
          concat({right, left}, small);
        }) == 0);
  CHECK(difference(joined, whole).empty());
  CHECK(difference(small, Ints::from({2, 3}, {1, 2, 0, 4, 5, 3})).empty());
}

TEST_CASE("Pad allocates nothing for a smaller input that takes more mirror images") {
  Pad<std::int32_t> reflect(Cpu(), {{{2, 2}, {3, 3}}, PadMode::reflect});
  reflect.prepare(Ints({20, 20}), TensorView<std::int32_t>(nullptr, {25, 25}));
  const Ints input = counting({4, 4});
  Ints output({9, 9});
  CHECK(count_allocations([&] { reflect(input, output); }) == 0);
  CHECK(output(0, 8) == input(2, 0));
}

TEST_CASE("Constant keeps its own copy of the value") {
  Constant<std::int32_t> constant(Cpu(), counting({2, 5}));
  Ints output(constant.output_shape());
  constant(output);
  CHECK(difference(output, counting({2, 5})).empty());
}

TEST_CASE("The strided-copy operators refuse what they cannot do") {
  check_refused(BatchToSpaceNdParams{{2, 2}}, {{3, 1, 1, 1}}, "the batch is 3");
  check_refused(BatchToSpaceNdParams{{2}, {{2}, {1}}}, {{2, 1, 1}}, "crops of axis 1 add up to 3");
  check_refused(ChannelShuffleParams{4}, {{6}}, "groups is 4");
  check_refused(ConcatParams{2}, {{2, 2}}, "axis is 2");
  check_refused(ConcatParams{0}, {{2, 2}, {2, 3}}, "the shape [2, 3]");
  check_refused(DepthToSpaceParams{2}, {{1, 1, 1, 6}}, "6 channels");
  check_refused(PadParams{{{1}}}, {{2, 2}}, "expected 2 entries");
  check_refused(PadParams{{{-1}}}, {{2}}, "pads has -1");
  check_refused(PadParams{{{1}}, PadMode::reflect}, {{0}}, "something to mirror");
  check_refused(PermuteParams{{0, 0}}, {{2, 2}}, "each axis once");
  check_refused(StridedSliceParams{.begin = {1}, .end = {2}, .end_is_offset = true}, {{2}}, "within");
  check_refused(ReshapeParams{{-1, -1}}, {{4}}, "at most one -1");
  check_refused(ReshapeParams{{3, -1}}, {{4}}, "the 4 elements");
  check_refused(ReshapeParams{{4, ReshapeParams::keep}}, {{4}}, "keeps axis 1");
  check_refused(SliceParams{{2}, {3}}, {{4}}, "a box inside [4]");
  check_refused(SpaceToBatchNdParams{{2, 2}}, {{1, 3, 2, 1}}, "padded length 3");
  check_refused(SpaceToBatchNdParams{{2, 0}}, {{1, 2, 2, 1}}, "block_shape is 0");
  check_refused(SpaceToDepthParams{2}, {{2, 2}}, "expected rank 4");
  check_refused(SplitterParams{}, {{4}}, "just one kind");
  check_refused(SplitterParams{.sizes = {3}}, {{4}}, "a sum of 4");
  check_refused(StackParams{}, {{2}, {3}}, "expected [2]");
  check_refused(StridedSliceParams{{0}, {1}, {0}}, {{4}}, "expected no 0");
  check_refused(StridedSliceParams{.begin = {4}, .end = {5}, .shrink_axis_mask = 1}, {{4}}, "begin has 4");
  check_refused(TileParams{{-1}}, {{4}}, "multiples has -1");
  check_refused(TransposeParams{{0, 2}}, {{2, 2}}, "axis is 2");

  const Tensor<std::int8_t> quantized({2}, {.scale = 1});
  Tensor<std::int8_t> plain({2});
  CHECK_THROWS_WITH(Transpose<std::int8_t>(Cpu())(quantized, plain),
                    mentions("expected the input's scale 1"));
  CHECK_THROWS_WITH(Concat<std::int8_t>(Cpu())({quantized}, plain), mentions("both or neither"));
}

}  // namespace
}  // namespace weft::test::strided_copy_test
