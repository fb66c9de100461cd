#include <Eigen/Core>
#include <limits>

#include "support/allocations.hpp"
#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/conformance.hpp"
#include "support/random.hpp"
#include "weft/cpu/batch_matmul.hpp"
#include "weft/cpu/conv2d.hpp"
#include "weft/cpu/conv3d.hpp"
#include "weft/cpu/depthwise_conv2d.hpp"
#include "weft/cpu/dynamic_conv2d.hpp"
#include "weft/cpu/dynamic_fully_connected.hpp"
#include "weft/cpu/fully_connected.hpp"
#include "weft/cpu/fused.hpp"
#include "weft/cpu/transpose_conv2d.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::convolution_test {
using detail::Index;
using detail::text;

namespace {

template <class Params, int Axes = 2>
Params window_params(const Vector& vector) {
  Params params{.strides = vector.array<Axes>("strides"),
                .pads = vector.pads<Axes>(),
                .activation = vector.activation(),
                .layout = vector.layout()};
  if constexpr (requires { params.dilations; }) params.dilations = vector.array<Axes>("dilations");
  if constexpr (requires { params.groups; }) params.groups = vector.integer("groups");
  if constexpr (requires { params.depth_multiplier; })
    params.depth_multiplier = vector.integer("depth_multiplier");
  if constexpr (requires { params.output_padding; })
    params.output_padding = vector.array<Axes>("output_padding");
  return params;
}

void check_case(const Subject& subject, const Vector& vector) {
  check_expected(subject, {vector.name, {vector.input()}, {vector.input("weights"), vector.input("bias")}},
                 {vector.output()});
}

/// Draws the tensors of random convolutions, scaled so that sums stay near 1 and seldom saturate.
class Draw : public Random {
 public:
  Draw(int seed, std::initializer_list<DataType> types)
      : Random(seed), type(types.begin()[seed % types.size()]), seed_(seed) {}
  explicit Draw(int seed)
      : Draw(seed, {DataType::float32, DataType::int8, DataType::uint8, DataType::float16, DataType::int16}) {
  }

  Clamp activation() { return pick({Clamp{}, Clamp{}, Clamp::relu(), Clamp::relu1(), Clamp::relu6()}); }
  AnyTensor activations(const Shape& shape) { return tensor(info(type, shape, 1)); }

  template <class Params>
  Params window() {
    Params params{.padding = pick({Padding::valid, Padding::same}),
                  .activation = activation(),
                  .layout = chance(0.2F) ? Layout::nchw : Layout::nhwc};
    for (std::size_t axis = 0; axis < params.strides.size(); ++axis) {
      params.strides[axis] = pick({1, 1, 2, 2, 3});
      if constexpr (requires { params.dilations; }) params.dilations[axis] = pick({1, 1, 1, 2, 3});
      if (params.padding == Padding::valid)
        std::tie(params.pads.before[axis], params.pads.after[axis]) =
            std::pair(pick({0, 0, 1, 3}), pick({0, 0, 1, 2}));
    }
    return params;
  }

  /// Appends weights of any kind that the type takes, and often a bias.
  void add_filter(std::vector<AnyTensor>& weights, const Shape& shape, int output_axis) {
    const bool floating = detail::is_float(type);
    const float reach =
        2 / std::sqrt(static_cast<float>(shape.size()) / static_cast<float>(shape[output_axis]));
    TensorInfo filter =
        info(floating && chance(0.7F) ? type : pick({DataType::int8, DataType::int8, DataType::uint8}), shape,
             reach);
    if (filter.type == DataType::int8 && chance(0.7F)) {
      std::vector<float> scales(shape[output_axis]);
      for (float& scale : scales) scale = filter.quantization.scale * real(0.5F, 1.5F);
      filter.quantization = Quantization::per_channel(scales, output_axis);
    }
    weights.push_back(tensor(filter, -reach, reach));
    const DataType bias = floating                              ? type
                          : type == DataType::int16 && chance() ? DataType::int64
                                                                : DataType::int32;
    weights.push_back(chance(0.8F) ? tensor({bias, {shape[output_axis]}}) : AnyTensor());
  }

  Problem problem(const Shape& input, const Shape& weights, int output_axis) {
    Problem problem{
        text("seed ", seed_, ": ", type, input, " by ", weights), {activations(input)}, {}, {info(type, {})}};
    add_filter(problem.weights, weights, output_axis);
    return problem;
  }

  /// A random image or volume that a window of these taps fits in.
  template <class Params>
  Shape image(const Params& params, const detail::Volume::Position& kernel, Index channels, int most) {
    detail::Volume volume{.batch = pick({1, 1, 2}), .channels = channels};
    const detail::Window window = detail::make_window(params, kernel, {1, 1, 1});
    for (std::size_t axis = 3 - params.strides.size(); axis < 3; ++axis)
      volume.extents[axis] = window[axis].span() - 1 + edge_size(most);
    return volume.shape(static_cast<int>(params.strides.size()) + 2, params.layout);
  }

  DataType type;

 private:
  int seed_;
};

constexpr std::initializer_list<DataType> fused_types{DataType::float32, DataType::int8, DataType::uint8,
                                                      DataType::float16};

Tensor<float> floats(const Shape& shape, std::initializer_list<float> values) {
  return Tensor<float>::from(shape, values);
}

}  // namespace

TEST_CASE("Convolutions pass the conformance vectors") {
  for (const Vector& vector : vectors("conv2d")) check_case(window_params<Conv2dParams>(vector), vector);
  for (const Vector& vector : vectors("conv3d")) check_case(window_params<Conv3dParams, 3>(vector), vector);
  for (const Vector& vector : vectors("depthwise_conv2d"))
    check_case(window_params<DepthwiseConv2dParams>(vector), vector);
  for (const Vector& vector : vectors("transpose_conv2d"))
    check_case(window_params<TransposeConv2dParams>(vector), vector);
  for (const Vector& vector : vectors("fully_connected"))
    check_case(FullyConnectedParams{.activation = vector.activation()}, vector);
}

TEST_CASE("Conv2d agrees with the reference") {
  for (int seed = 0; seed < 150; ++seed) {
    Draw draw(seed);
    auto params = draw.chance(0.25F) ? Conv2dParams{} : draw.window<Conv2dParams>();
    params.groups = draw.pick({1, 1, 1, 2, 3});
    const Shape weights{params.groups * draw.edge_size(130 / params.groups), draw.pick({1, 1, 2, 3}),
                        draw.pick({1, 1, 3, 4}), draw.edge_size(33)};
    check_against_reference(
        params, draw.problem(draw.image(params, {1, weights[1], weights[2]}, weights[3] * params.groups, 13),
                             weights, 0));
  }
}

TEST_CASE("Large convolutions agree across bands and threads") {
  const std::vector<std::pair<Shape, Shape>> shapes{
      {{1, 45, 37, 8}, {20, 3, 3, 8}},   {{2, 3, 900, 5}, {9, 2, 3, 5}},
      {{1, 31, 29, 24}, {70, 1, 1, 24}}, {{1, 3, 3, 320}, {400, 1, 1, 320}},
      {{1, 9, 60, 600}, {3, 3, 3, 600}}, {{3, 6, 5, 64}, {96, 3, 3, 64}}};
  for (int seed = 0; const auto& [input, weights] : shapes) {
    for (int type = 0; type < 5; ++type)
      check_against_reference(Conv2dParams{.padding = Padding::same},
                              Draw(seed++).problem(input, weights, 0));
  }
}

TEST_CASE("Float 3x3 convolutions, which may take Winograd's way, agree with the reference") {
  for (int seed = 0; seed < 24; ++seed) {
    Draw draw(seed, {DataType::float32});
    auto params = draw.window<Conv2dParams>();
    params.strides = params.dilations = {1, 1};
    const Shape weights{15 + draw.edge_size(65), 3, 3, 15 + draw.edge_size(65)};
    Problem problem = draw.problem(draw.image(params, {1, 8, 8}, weights[3], 17), weights, 0);
    if (seed % 4 == 0)
      problem.inputs[0].as<float>().data()[draw.integer(0, 999)] = std::numeric_limits<float>::infinity();
    check_against_reference(params, problem);
  }
}

TEST_CASE("Conv3d agrees with the reference") {
  for (int seed = 0; seed < 40; ++seed) {
    Draw draw(seed);
    auto params = draw.window<Conv3dParams>();
    params.groups = draw.pick({1, 1, 2});
    const Shape weights{draw.integer(1, 3), draw.integer(1, 2), draw.integer(1, 3), draw.edge_size(9),
                        params.groups * draw.edge_size(17)};
    check_against_reference(params, draw.problem(draw.image(params, {weights[0], weights[1], weights[2]},
                                                            weights[3] * params.groups, 5),
                                                 weights, 4));
  }
}

TEST_CASE("DepthwiseConv2d agrees with the reference") {
  for (int seed = 0; seed < 200; ++seed) {
    Draw draw(seed);
    auto params = draw.window<DepthwiseConv2dParams>();
    params.depth_multiplier = draw.pick({1, 1, 1, 2, 5});
    const int size = draw.pick({3, 3, 5});
    const int channels = draw.edge_size(65 / params.depth_multiplier);
    const Shape weights{1, size, draw.chance(0.75F) ? size : draw.integer(1, 7),
                        channels * params.depth_multiplier};
    check_against_reference(
        params, draw.problem(draw.image(params, {1, weights[1], weights[2]}, channels, 33), weights, 3));
  }
}

TEST_CASE("Convolutions of long lines with few channels agree with the reference") {
  for (int seed = 0; seed < 60; ++seed) {
    Draw draw(seed);
    const int channels = draw.pick({1, 2, 3, 6, 8, 12, 21});
    const int taps = draw.pick({2, 3, 4, 9, 31});
    const int length = draw.integer(100, 300);
    const bool is_column = draw.chance(0.3F);
    const Shape image =
        is_column ? Shape{2, length, 1, channels} : Shape{1, draw.pick({1, 3}), length, channels};
    const std::array kernel = is_column ? std::array{taps, 1} : std::array{draw.pick({1, 3}), taps};
    const int stride = draw.pick({1, 1, 2});
    const int dilation = draw.pick({1, 1, 3});
    const int multiplier = draw.pick({1, 1, 8});
    check_against_reference(
        DepthwiseConv2dParams{{stride, stride}, {dilation, dilation}, Padding::same, {}, multiplier},
        draw.problem(image, {1, kernel[0], kernel[1], channels * multiplier}, 3));
    check_against_reference(Conv2dParams{{stride, stride}, {dilation, dilation}, Padding::same},
                            draw.problem(image, {draw.integer(1, 9), kernel[0], kernel[1], channels}, 0));
  }
}

/// Gives a float problem weights of 8 bits, and its input's rows or images ranges of their own.
Problem with_byte_weights(Draw& draw, const Shape& input, const Shape& weights, int output_axis) {
  Problem problem;
  do problem = draw.problem(input, weights, output_axis);
  while (!detail::is_8bit(problem.weights[0].type()));
  const auto values = problem.inputs[0].as<float>();
  const Index length = input.size() / input[0];
  const float shift = draw.pick({0.F, 1.F, -1.F});
  for (Index index = 0; index < input.size(); ++index)
    values.data()[index] = (values.data()[index] + shift) * static_cast<float>((index / length + 1) % 4);
  return problem;
}

TEST_CASE("Products that quantise as they run agree with the reference") {
  for (int seed = 0; seed < 40; ++seed) {
    Draw draw(seed, {DataType::float32});
    const FullyConnectedParams product{.activation = draw.activation(), .transposed_weights = draw.chance()};
    const int inputs = seed < 2 ? 70 : draw.edge_size(257);
    const int outputs = draw.edge_size(seed < 2 ? 33 : 257);
    const Shape matrix = product.transposed_weights ? Shape{inputs, outputs} : Shape{outputs, inputs};
    const Shape rows{seed < 2 ? 500 : draw.edge_size(25), inputs};
    check_against_reference(DynamicFullyConnectedParams{product, seed % 3 == 1},
                            with_byte_weights(draw, rows, matrix, product.transposed_weights ? 1 : 0));

    auto conv = draw.chance(0.3F) ? Conv2dParams{} : draw.window<Conv2dParams>();
    conv.layout = Layout::nhwc;
    conv.groups = draw.pick({1, 1, 2});
    const int side = draw.pick({1, 3});
    const Shape filter{conv.groups * draw.edge_size(33), side, side, draw.edge_size(17)};
    const Shape image = draw.image(conv, {1, side, side}, filter[3] * conv.groups, 9);
    check_against_reference(DynamicConv2dParams{conv, seed % 3 == 0},
                            with_byte_weights(draw, image, filter, 0));
  }
}

TEST_CASE("A row is quantised over its own range, and one that is not finite gives NaN") {
  const float infinity = std::numeric_limits<float>::infinity();
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const AnyTensor weights = Tensor<std::int8_t>::from({1, 3}, {1, 2, 4}, {0.5F});
  check_expected(DynamicFullyConnectedParams{},
                 {"steps of 1, of 2, none and not finite",
                  {floats({5, 3}, {-55, 200, 10.3F, 510, 3.2F, 0, 0, 0, 0, 1, infinity, 1, nan, 1, 1})},
                  {weights, floats({1}, {1})}},
                 {floats({5, 1}, {193.5F, 260, 1, nan, nan})});
}

TEST_CASE("TransposeConv2d agrees with the reference") {
  for (int seed = 0; seed < 80; ++seed) {
    Draw draw(seed);
    auto params = draw.window<TransposeConv2dParams>();
    params.output_padding = {draw.pick({0, 0, 1}), draw.pick({0, 0, 2})};
    if (draw.chance(0.2F)) params.output_size = {draw.integer(1, 20), draw.integer(1, 20)};
    const Shape weights{draw.edge_size(33), draw.integer(1, 4), draw.integer(1, 5), draw.edge_size(17)};
    check_against_reference(params, draw.problem(draw.image(params, {1, 5, 5}, weights[3], 5), weights, 0));
  }
}

TEST_CASE("FullyConnected on int8 weights is right for one row and several, at either size of matrix") {
  Random random(1);
  for (const Shape& weights : {Shape{337, 41}, Shape{337, 801}}) {
    for (const int rows : {1, 9}) {
      const Problem problem{detail::text(rows, " rows by ", weights),
                            {random.tensor({DataType::float32, {rows, weights[1]}})},
                            {random.tensor({DataType::int8, weights, {1.0F / 4096}}), {}}};
      check_against_reference(FullyConnectedParams{}, problem);
    }
  }
}

TEST_CASE("FullyConnected agrees with the reference") {
  for (int seed = 0; seed < 100; ++seed) {
    Draw draw(seed);
    const FullyConnectedParams params{
        .activation = draw.activation(), .transposed_weights = draw.chance(), .keep_dims = draw.chance()};
    const int inputs = draw.edge_size(257) * draw.pick({1, 1, 5});
    const int outputs = draw.edge_size(257);
    const Shape weights = params.transposed_weights ? Shape{inputs, outputs} : Shape{outputs, inputs};
    check_against_reference(params, draw.problem({draw.pick({1, 1, 2}), draw.edge_size(13), inputs}, weights,
                                                 params.transposed_weights ? 1 : 0));
  }
}

TEST_CASE("BatchMatMul agrees with the reference") {
  for (int seed = 0; seed < 60; ++seed) {
    Draw draw(seed, fused_types);
    const BatchMatMulParams params{draw.chance(), draw.chance()};
    const std::array size{draw.edge_size(17), draw.chance(0.05F) ? 0 : draw.edge_size(33),
                          draw.edge_size(65)};
    const Shape left{2, draw.pick({1, 3}), size[params.transpose_left ? 1 : 0],
                     size[params.transpose_left ? 0 : 1]};
    const Shape right{draw.pick({1, 3}), size[params.transpose_right ? 2 : 1],
                      size[params.transpose_right ? 1 : 2]};
    Problem problem{text("seed ", seed),
                    {draw.activations(left), draw.activations(right)},
                    {},
                    {draw.info(draw.type, {}, 4)}};
    check_against_reference(params, problem);
    if (!detail::is_8bit(draw.type)) continue;
    problem.outputs = {{DataType::int32}};
    check_against_reference(params, problem);
  }
}

TEST_CASE("BatchMatMul shares many matrices, and the rows of a tall one, among threads") {
  for (int seed = 0; seed < 16; ++seed) {
    Draw draw(seed, fused_types);
    const BatchMatMulParams params{draw.chance(), draw.chance()};
    const int matrices = seed < 8 ? 13 : 1;
    const int rows = seed < 8 ? 30 : 250;
    const Shape left = params.transpose_left ? Shape{matrices, 19, rows} : Shape{matrices, rows, 19};
    const Shape right = params.transpose_right ? Shape{matrices, 70, 19} : Shape{matrices, 19, 70};
    check_against_reference(params, {text("seed ", seed),
                                     {draw.activations(left), draw.activations(right)},
                                     {},
                                     {draw.info(draw.type, {}, 4)}});
  }
}

TEST_CASE("BatchMatMul gives int32 sums that a float cannot hold") {
  constexpr int depth = 2001;
  Tensor<std::int8_t> left({2, depth}, {0.5F, -128});
  Tensor<std::int8_t> right({depth, 3}, {2, 1});
  Tensor<std::int32_t> sums({2, 3});
  std::fill(left.begin(), left.end(), std::int8_t{127});
  std::fill(right.begin(), right.end(), std::int8_t{-128});
  std::fill(sums.begin(), sums.end(), depth * 255 * -129);
  check_expected(BatchMatMulParams{}, {"loud", {left, right}}, {sums}, exact);
}

TEST_CASE("A fused residual agrees with Conv2d and Add") {
  for (int seed = 0; seed < 48; ++seed) {
    Draw draw(seed, fused_types);
    const int groups = draw.pick({1, 1, 2});
    const detail::ResidualConv2dParams params{
        {.padding = Padding::same, .groups = groups, .activation = draw.activation()},
        {draw.quantization(draw.type), draw.activation()}};
    const Shape weights{groups * draw.edge_size(65), draw.pick({1, 3}), draw.pick({1, 3}),
                        draw.edge_size(17)};
    const Shape input{draw.integer(1, 2), draw.edge_size(25), draw.edge_size(25), groups * weights[3]};
    Problem problem = draw.problem(input, weights, 0);
    problem.inputs.push_back(draw.activations({input[0], input[1], input[2], weights[0]}));
    check_against_reference(params, problem);
  }
}

TEST_CASE("A fused bottleneck agrees with its layers") {
  for (int seed = 0; seed < 80; ++seed) {
    Draw draw(seed, fused_types);
    const bool several_bands = seed >= 64;
    const int wide = several_bands ? 200 : draw.edge_size(65);
    const int size = draw.pick({3, 3, 3, 5, 2});
    detail::BottleneckParams params{.expanded = draw.quantization(draw.type),
                                    .depthwise = draw.window<DepthwiseConv2dParams>(),
                                    .filtered = draw.quantization(draw.type),
                                    .project = {.activation = draw.activation()}};
    params.depthwise.layout = Layout::nhwc;
    if (draw.chance(0.75F)) params.expand = {.activation = draw.activation()};
    Shape input = draw.image(params.depthwise, {1, size, size}, params.expand ? draw.edge_size(9) : wide, 17);
    if (several_bands) input = {input[0], draw.integer(30, 50), draw.integer(30, 50), input[3]};
    Problem problem{text("seed ", seed), {draw.activations(input)}, {}, {draw.info(draw.type, {})}};
    params.expand ? draw.add_filter(problem.weights, {wide, 1, 1, input[3]}, 0) : problem.weights.resize(2);
    draw.add_filter(problem.weights, {1, size, size, wide}, 3);
    draw.add_filter(problem.weights, {draw.edge_size(several_bands ? 9 : 49), 1, 1, wide}, 0);
    if (draw.chance()) {
      problem.inputs.push_back(draw.activations(run_reference(params, problem)[0].shape()));
      params.add = {draw.quantization(draw.type), draw.activation()};
    }
    check_against_reference(params, problem);
  }
}

/// A window whose taps, or whose outputs, lie far apart. Some of them still meet the image.
template <class Params>
Params sparse_window(Draw& draw) {
  Params params{.padding = draw.pick({Padding::valid, Padding::same})};
  for (std::size_t axis = 0; axis < params.strides.size(); ++axis) {
    params.dilations[axis] = draw.pick({1, 140, 290, 10'000'000});
    params.strides[axis] = draw.pick({1, 1, 2, 11, 500'000'000});
    if (params.padding == Padding::valid) params.pads.before[axis] = 2 * params.dilations[axis];
  }
  return params;
}

TEST_CASE("Sparse windows agree with the reference") {
  for (int seed = 0; seed < 30; ++seed) {
    Draw draw(seed);
    const int channels = draw.pick({1, 3, 8, 18});
    const Shape image{1, draw.integer(1, 3), draw.pick({4, 330}), channels};
    auto conv = sparse_window<Conv2dParams>(draw);
    conv.groups = channels % 2 == 0 ? draw.pick({1, 2}) : 1;
    check_against_reference(conv, draw.problem(image, {6, 3, 3, channels / conv.groups}, 0));
    check_against_reference(sparse_window<DepthwiseConv2dParams>(draw),
                            draw.problem(image, {1, 3, 3, channels}, 3));
    check_against_reference(sparse_window<Conv3dParams>(draw),
                            draw.problem({1, 2, 2, image[2], channels}, {3, 3, 3, channels, 3}, 4));

    Draw fused(seed, fused_types);
    const detail::BottleneckParams block{.expand = {{}},
                                         .expanded = fused.quantization(fused.type),
                                         .depthwise = sparse_window<DepthwiseConv2dParams>(fused),
                                         .filtered = fused.quantization(fused.type)};
    Problem problem = fused.problem({1, image[2], 3, channels}, {20, 1, 1, channels}, 0);
    fused.add_filter(problem.weights, {1, 3, 3, 20}, 3);
    fused.add_filter(problem.weights, {5, 1, 1, 20}, 0);
    check_against_reference(block, problem);
  }
}

TEST_CASE("Scratch follows the image, and not the dilation or the stride") {
  struct SmallBlocks final : Allocator {
    void* allocate(std::size_t bytes, std::size_t alignment) override {
      return bytes <= 512 << 10 ? heap.allocate(bytes, alignment) : nullptr;
    }
    void deallocate(void* memory, std::size_t bytes, std::size_t alignment) noexcept override {
      heap.deallocate(memory, bytes, alignment);
    }
    detail::HeapAllocator heap;
  };
  const Cpu cpu({.allocator = std::make_shared<SmallBlocks>()});
  const TensorInfo image{DataType::float32, {1, 4, 4, 8}};
  const auto prepare = [&](auto op) { op.prepare(image, {image.type, op.output_shape(image.shape)}); };
  const Tensor<float> weights({8, 3, 3, 8});
  for (const int far : {5000, 10'000'000, 500'000'000}) {
    CAPTURE(far);
    CHECK_NOTHROW(prepare(Conv2d<float>(cpu, {.dilations = {far, far}, .padding = Padding::same}, weights)));
    CHECK_NOTHROW(
        prepare(Conv2d<float>(cpu, {.strides = {far, far}, .pads = {{far, far}, {far, far}}}, weights)));
    CHECK_NOTHROW(prepare(DepthwiseConv2d<float>(cpu, {.dilations = {far, far}, .padding = Padding::same},
                                                 Tensor<float>({1, 3, 3, 8}))));
  }
}

TEST_CASE("Matrix products match Eigen") {
  using Matrix = Eigen::Matrix<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  const auto tensor = [](const Matrix& matrix) -> AnyTensor {
    return Tensor<float>(TensorView<const float>(matrix.data(), {matrix.rows(), matrix.cols()}));
  };
  const Matrix left = Matrix::Random(7, 19);
  const Matrix right = Matrix::Random(19, 23);
  const std::vector expected{tensor(left.lazyProduct(right))};
  check_expected(FullyConnectedParams{.transposed_weights = true},
                 {"[I, O] weights", {tensor(left)}, {tensor(right), {}}}, expected);
  check_expected(BatchMatMulParams{}, {"plain", {tensor(left), tensor(right)}}, expected);
  check_expected(BatchMatMulParams{true, true},
                 {"transposed", {tensor(left.transpose()), tensor(right.transpose())}}, expected);
}

TEST_CASE("Convolutions give the values of their definitions where no vector does") {
  const AnyTensor pair = Tensor<std::int8_t>::from({1, 1, 1, 2}, {13, -17}, {0.5F, 3});  // 5 and -10
  const Quantization by_channel = Quantization::per_channel({1, 0.25F}, 0);
  const auto bytes = [](const Shape& shape, std::initializer_list<std::int8_t> values,
                        const Quantization& quantization) -> AnyTensor {
    return Tensor<std::int8_t>::from(shape, values, quantization);
  };
  check_expected(FullyConnectedParams{},
                 {"per channel, no bias", {pair}, {bytes({2, 2}, {1, 2, 8, -4}, by_channel), {}}},
                 {bytes({1, 2}, {-14, 21}, {1, 1})}, exact);
  check_expected(Conv2dParams{},
                 {"quantised, no bias", {pair}, {bytes({2, 1, 1, 2}, {1, 2, 8, -4}, by_channel), {}}},
                 {bytes({1, 1, 1, 2}, {-14, 21}, {1, 1})}, exact);
  check_expected(
      DepthwiseConv2dParams{.depth_multiplier = 3, .activation = Clamp::relu6()},
      {"multiplier 3", {floats({1, 1, 1, 2}, {1, 2})}, {floats({1, 1, 1, 6}, {1, -2, 3, 1, 2, 4}), {}}},
      {floats({1, 1, 1, 6}, {1, 0, 3, 2, 4, 6})});
  check_expected(Conv3dParams{.activation = Clamp::relu()},
                 {"16-bit volume",
                  {Tensor<std::int16_t>::from({1, 3, 1, 1, 1}, {1000, 3000, -500}, {0.5F})},
                  {bytes({2, 1, 1, 1, 1}, {-2, 4}, {0.5F}), {}}},
                 {Tensor<std::int16_t>::from({1, 2, 1, 1, 1}, {1250, 0}, {2})}, exact);
  const auto halves = [](const Shape& shape, std::initializer_list<float> values) -> AnyTensor {
    return Tensor<half>::from(shape, std::vector<half>(values.begin(), values.end()));
  };
  check_expected(Conv3dParams{},
                 {"a half sum passes 65504 on the way",
                  {halves({1, 3, 1, 1, 1}, {60000, 60000, 60000})},
                  {halves({3, 1, 1, 1, 1}, {1, 1, -1.5}), {}}},
                 {halves({1, 1, 1, 1, 1}, {30000})}, exact);
  check_expected(TransposeConv2dParams{.strides = {1, 2}, .output_size = {1, 5}},
                 {"a given output shape",
                  {floats({1, 1, 2, 1}, {1, 10})},
                  {floats({1, 1, 2, 1}, {2, 3}), floats({1}, {1})}},
                 {floats({1, 1, 5, 1}, {3, 4, 21, 31, 1})});
  const float infinity = std::numeric_limits<float>::infinity();
  const float nan = std::numeric_limits<float>::quiet_NaN();
  const Problem special{"NaN and infinity",
                        {floats({1, 1, 3, 1}, {nan, infinity, -infinity})},
                        {floats({1, 1, 1, 1}, {2}), {}}};
  check_expected(Conv2dParams{.activation = Clamp::relu()}, special,
                 {floats({1, 1, 3, 1}, {nan, infinity, 0})});
  check_expected(DepthwiseConv2dParams{.activation = Clamp::relu()}, special,
                 {floats({1, 1, 3, 1}, {nan, infinity, 0})});
}

TEST_CASE("Sums are exact at the extremes") {
  const auto filled = []<class T>(const Shape& shape, T value,
                                  const Quantization& quantization) -> AnyTensor {
    return Tensor<T>::from(shape, std::vector<T>(shape.size(), value), quantization);
  };
  const AnyTensor weights = filled({3, 4096}, std::int8_t{-128}, {1});
  check_expected(FullyConnectedParams{},
                 {"8 bits", {filled({2, 4096}, std::uint8_t{255}, {1})}, {weights, {}}},
                 {filled({2, 3}, std::uint8_t{0}, {4096 * 128, 255})}, exact);
  check_expected(FullyConnectedParams{},
                 {"16 bits", {filled({2, 4096}, std::int16_t{-32768}, {1})}, {weights, {}}},
                 {filled({2, 3}, std::int16_t{16384}, {4096 * 256})}, exact);
  check_expected(DepthwiseConv2dParams{},
                 {"a window of 16 bits",
                  {filled({1, 32, 32, 2}, std::int16_t{-32768}, {1})},
                  {filled({1, 32, 32, 2}, std::uint8_t{0}, {1, 255}), {}}},
                 {filled({1, 1, 1, 2}, std::int16_t{255 * 32}, {1024 * 1024})}, exact);
  Draw draw(1);
  Problem huge_bias = draw.problem({1, 9, 9, 20}, {1, 3, 3, 20}, 3);
  huge_bias.weights[1] = filled({20}, std::int32_t{(1 << 30) + 77}, {});
  huge_bias.outputs[0].quantization.scale *= 1 << 14;
  check_against_reference(DepthwiseConv2dParams{}, huge_bias);
  Problem large_multiplier = draw.problem({1, 9, 9, 20}, {40, 1, 1, 20}, 0);
  large_multiplier.outputs[0].quantization.scale = 1e-12F;
  check_against_reference(Conv2dParams{}, large_multiplier);
}

TEST_CASE("Halves are multiplied as they are where the CPU can, and widened elsewhere") {
  const Tensor<half> filter({24, 3, 3, 8});
  const std::array<AnyConstView, 2> weights{filter, {}};
  for (const Cpu& cpu : cpus()) {
    auto conv = detail::make_operator(cpu, Conv2dParams{}, DataType::float16, weights);
    conv.prepare(std::array{TensorInfo{DataType::float16, {1, 9, 9, 8}}},
                 std::array{TensorInfo{DataType::float16, {1, 7, 7, 24}}});
    CHECK(conv.variant() ==
          (features_of(cpu).has(detail::feature::neon_fhm) ? "gemm native half" : "gemm half"));
  }
}

TEST_CASE("A convolution on smaller shapes allocates nothing") {
  const Tensor<std::int8_t> weights({24, 3, 3, 8}, {.scale = 1});
  for (const Cpu& cpu : cpus()) {
    Conv2d<std::int8_t> conv(cpu, {.strides = {2, 2}, .padding = Padding::same}, weights);
    conv.prepare({DataType::int8, {2, 40, 900, 8}}, {DataType::int8, {2, 20, 450, 24}});
    for (const Shape& shape : {Shape{2, 40, 900, 8}, Shape{1, 39, 21, 8}, Shape{2, 1, 899, 8},
                               Shape{0, 5, 5, 8}, Shape{1, 40, 700, 8}}) {
      const Tensor<std::int8_t> input(shape);
      Tensor<std::int8_t> output(conv.output_shape(shape));
      CHECK(count_allocations([&] { conv(input, output); }) == 0);
    }
  }
}

TEST_CASE("A convolution refuses what does not fit, and says why") {
  const Cpu cpu;
  const Tensor<float> weights({4, 3, 3, 2});
  CHECK_THROWS_WITH(Conv2d<float>(cpu, {.strides = {0, 1}}, weights),
                    mentions("Conv2d: a stride is 0, expected at least 1"));
  CHECK_THROWS_WITH(Conv2d<float>(cpu, {.groups = 3}, weights),
                    mentions("expected a multiple of the 3 groups"));
  CHECK_THROWS_WITH(Conv2d<float>(cpu, {}, weights, Tensor<float>({5})),
                    mentions("the bias has the shape [5], expected [4]"));
  CHECK_THROWS_WITH(Conv2d<std::int8_t>(cpu, {}, weights),
                    mentions("the weight tensor has the type float32"));
  CHECK_THROWS_WITH(FullyConnected<float>(cpu, {}, weights), mentions("expected rank 2"));
  Conv2d<float> conv(cpu, {}, weights);
  Tensor<float> output = floats({1, 1, 1, 4}, {7, 7, 7, 7});
  CHECK_THROWS_WITH(conv(Tensor<float>({1, 3, 3, 5}), output),
                    mentions("the input has 5 channels, expected 2"));
  CHECK_THROWS_WITH(conv(Tensor<float>({1, 2, 3, 2}), output), mentions("expected at least the window's 3"));
  CHECK_THROWS_WITH(conv(Tensor<float>({1, 4, 3, 2}), output),
                    mentions("the output has the shape [1, 1, 1, 4], expected [1, 2, 1, 4]"));
  CHECK(output(0, 0, 0, 0) == 7);
}

}  // namespace weft::test::convolution_test
