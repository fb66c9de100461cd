// The reduce and window families, which share their kernels.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>

#include "ops/cases.hpp"
#include "support/allocations.hpp"
#include "support/device_kind.hpp"
#include "support/effort.hpp"
#include "weft/cpu/arg_min_max.hpp"
#include "weft/cpu/mean.hpp"
#include "weft/cpu/pooling2d.hpp"
#include "weft/cpu/pooling3d.hpp"
#include "weft/cpu/reduce.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::reduce_test {
namespace {

using Floats = Tensor<float>;
using Ints = Tensor<std::int32_t>;
using Bools = Tensor<bool>;
using Kind = ReduceKind;

constexpr std::array numeric_kinds{Kind::sum, Kind::mean, Kind::prod, Kind::min, Kind::max};
constexpr std::array pooling_kinds{PoolingKind::max, PoolingKind::average, PoolingKind::l2};

/// 1, 2, 3 and so on.
Floats counting(const Shape& shape) {
  Floats values(shape);
  std::iota(values.begin(), values.end(), 1.0F);
  return values;
}

/// Up to `most` elements, with one or two long axes anywhere.
Shape random_shape(Random& random, int rank, Index most) {
  while (true) {
    Shape shape;
    for (int axis = 0; axis < rank; ++axis)
      shape.push_back(random.chance(0.4F) ? random.edge_size(257) : random.integer(1, 3));
    if (shape.size() <= most) return shape;
  }
}

template <class Params, int Axes>
Params pooling_of(const Vector& vector) {
  static const std::map<std::string, PoolingKind> kinds{
      {"max", PoolingKind::max}, {"average", PoolingKind::average}, {"l2", PoolingKind::l2}};
  const bool same = vector.word("padding") == "same";
  return {.kind = kinds.at(vector.word("function")),
          .kernel = vector.array<Axes>("kernel"),
          .strides = vector.array<Axes>("strides"),
          .padding = same ? Padding::same : Padding::valid,
          .pads = same ? Pads<Axes>{} : vector.pads<Axes>(),
          .ceil_mode = vector.flag("ceil_mode"),
          .count_include_pad = vector.flag("count_include_pad"),
          .activation = vector.activation(),
          .layout = vector.layout()};
}

template <class Params>
void check_random_pooling(int seed) {
  Random random(seed);
  Params params{.kind = pooling_kinds[seed % pooling_kinds.size()],
                .padding = random.chance(0.3F) ? Padding::same : Padding::valid,
                .ceil_mode = random.chance(),
                .count_include_pad = random.chance(),
                .activation = random.pick({Clamp{}, Clamp{}, Clamp::relu(), Clamp{-0.25F, 0.5F}}),
                .layout = random.chance(0.25F) ? Layout::nchw : Layout::nhwc};
  const bool global = random.chance(0.15F);
  const int channels = random.chance(0.2F) ? 1 : random.edge_size(65);
  Shape shape{random.integer(1, 2)};
  if (params.layout == Layout::nchw) shape.push_back(channels);
  for (std::size_t axis = 0; axis < params.kernel.size(); ++axis) {
    const int extent = random.integer(1, params.kernel.size() == 2 ? 13 : 6);
    shape.push_back(extent);
    params.kernel[axis] = global ? extent : random.integer(1, std::min(extent, 4));
    params.strides[axis] = random.integer(1, 3);
    if (global || params.padding == Padding::same) continue;
    params.pads.before[axis] = random.integer(0, 2);
    params.pads.after[axis] = random.integer(0, 2);
  }
  if (params.layout == Layout::nhwc) shape.push_back(channels);
  const DataType type = real_types[seed % real_types.size()];
  const TensorInfo input = random.info(type, shape);
  const TensorInfo output = random.chance() ? input : random.info(type, {});
  check_against_reference(
      params, {detail::text("seed ", seed), {random.tensor(input)}, {}, {output}},
      tolerance_of(params.kind == PoolingKind::l2 ? Arithmetic::approximate : Arithmetic::exact, output));
}

TEST_CASE("Reductions pass their conformance vectors") {
  const std::map<std::string, Kind> kinds{{"sum", Kind::sum}, {"mean", Kind::mean}, {"prod", Kind::prod},
                                          {"min", Kind::min}, {"max", Kind::max},   {"all", Kind::all},
                                          {"any", Kind::any}};
  for (const Vector& vector : vectors("reduce")) {
    check_vector(
        ReduceParams{kinds.at(vector.word("function")), vector.list("axes"), vector.flag("keep_dims")},
        vector);
  }
  for (const Vector& vector : vectors("mean"))
    check_vector(MeanParams{vector.list("axes"), vector.flag("keep_dims")}, vector);
  for (const Vector& vector : vectors("arg_min_max")) {
    const auto kind = vector.word("function") == "min" ? ArgMinMaxKind::min : ArgMinMaxKind::max;
    check_vector(ArgMinMaxParams{kind, vector.integer("axis")}, vector, exact);
  }
}

TEST_CASE("Pooling passes its conformance vectors") {
  for (const Vector& vector : vectors("pooling2d"))
    check_vector(pooling_of<Pooling2dParams, 2>(vector), vector);
  for (const Vector& vector : vectors("pooling3d"))
    check_vector(pooling_of<Pooling3dParams, 3>(vector), vector);
}

TEST_CASE("Reductions agree with the reference") {
  const auto types = types_of(ReduceParams{});
  for (int seed = 0; seed < 280; ++seed) {
    const DeviceKind device(seed % 2 == 1);
    Random random(seed);
    const DataType type = types[seed % types.size()];
    const Shape shape = random_shape(random, random.integer(0, Shape::max_rank), 20'000);
    ReduceParams params{.kind = type == DataType::boolean ? random.pick({Kind::all, Kind::any})
                                                          : numeric_kinds[seed % numeric_kinds.size()],
                        .keep_dims = random.chance()};
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (random.chance()) params.axes.push_back(random.chance() ? axis : axis - shape.rank());
    }
    // Factors below 1 keep every partial product finite, and terms of one sign keep a sum from cancelling.
    const TensorInfo input = random.info(type, shape, params.kind == Kind::prod ? 0.5F : 2);
    const TensorInfo output = random.info(type, {}, params.kind == Kind::sum ? 30 : 1);
    check_against_reference(
        params,
        {detail::text("seed ", seed),
         {random.tensor(input, params.kind == Kind::sum ? 0 : -1, 1)},
         {},
         {output}},
        tolerance_of(params.kind == Kind::prod ? Arithmetic::approximate : Arithmetic::exact, output));
  }
}

TEST_CASE("ArgMinMax agrees with the reference") {
  const auto types = types_of(ArgMinMaxParams{});
  for (int seed = 0; seed < 120; ++seed) {
    Random random(seed);
    const DeviceKind device(random.chance());
    const Shape shape = random_shape(random, random.integer(1, 4), 20'000);
    const ArgMinMaxParams params{random.pick({ArgMinMaxKind::min, ArgMinMaxKind::max}),
                                 random.integer(-1, shape.rank() - 1)};
    check_against_reference(params, {detail::text("seed ", seed),
                                     {random.tensor(random.info(types[seed % types.size()], shape))},
                                     {},
                                     {{random.pick({DataType::int32, DataType::int64})}}});
  }
}

TEST_CASE("Pooling agrees with the reference") {
  for (int seed = 0; seed < 150; ++seed) check_random_pooling<Pooling2dParams>(seed);
  for (int seed = 0; seed < 60; ++seed) check_random_pooling<Pooling3dParams>(seed);
}

TEST_CASE("Pooling in strips, of long rows and of one column, agrees with the reference") {
  Random random(1);
  for (const DataType type : {DataType::float32, DataType::int8, DataType::uint8}) {
    for (const Shape& shape : {Shape{1, 3, 900, 3}, {2, 1100, 1, 2}, {1, 4, 21, 300}}) {
      const TensorInfo input = random.info(type, shape);
      const Problem problem{detail::text(input), {random.tensor(input)}, {}, {input}};
      for (const PoolingKind kind : {PoolingKind::max, PoolingKind::average}) {
        const int side = random.integer(2, 5);
        const int stride = random.integer(1, 2);
        check_against_reference(Pooling2dParams{kind, {side, side}, {stride, stride}, Padding::same}, problem,
                                tolerance_of(Arithmetic::exact, input));
      }
    }
  }
}

/// Windows that overlap so much that they go one axis at a time. Some lie wholly in the padding.
template <class Params>
void check_large_windows(int seed, int least_kernel) {
  Random random(seed);
  Params params{.kind = pooling_kinds[seed % pooling_kinds.size()],
                .ceil_mode = random.chance(),
                .count_include_pad = random.chance(),
                .activation = random.pick({Clamp{}, Clamp{-0.25F, 0.5F}})};
  Shape shape{random.integer(1, 2)};
  for (std::size_t axis = 0; axis < params.kernel.size(); ++axis) {
    const int stride = params.strides[axis] = random.pick({1, 1, 2});
    const int kernel = params.kernel[axis] = stride * least_kernel + random.integer(0, 3);
    const bool shrinks = axis > 0 && random.chance(0.3F);
    shape.push_back(shrinks ? 2 * kernel + 3 : random.integer(1, 5));
    params.pads.before[axis] = shrinks ? 1 : kernel + random.integer(-1, 2);
    params.pads.after[axis] = shrinks ? 0 : kernel - 1;
  }
  shape.push_back(random.pick({1, 3, 9}));
  const DataType type = real_types[seed % real_types.size()];
  AnyTensor input = random.tensor(random.info(type, shape));
  if (type == DataType::float32 && random.chance())
    input.as<float>().data()[0] = random.pick({infinity, not_a_number});
  const TensorInfo output = random.info(type, {});
  check_against_reference(
      params, {detail::text("seed ", seed), {input}, {}, {output}},
      tolerance_of(params.kind == PoolingKind::l2 ? Arithmetic::approximate : Arithmetic::exact, output));
}

TEST_CASE("Large windows agree with the reference") {
  for (int seed = 0; seed < 30; ++seed) check_large_windows<Pooling2dParams>(seed, 23);
  for (int seed = 0; seed < 5; ++seed) check_large_windows<Pooling3dParams>(seed, 9);
}

TEST_CASE("A window of half a million terms slides over as many") {
  constexpr int length = 500'000;
  const Pooling2dParams params{.kernel = {1, length}, .pads = {{0, length - 1}, {0, 0}}};
  const Floats rising = counting({1, 1, length, 1});
  Floats found(rising.shape());
  Pooling2d<float>(Cpu(), params)(rising, found);
  CHECK(difference(found, rising).empty());
#if WEFT_TEST_OPENCL
  if (briefly()) return;
  const auto on_device = gpu().allocate<float>(rising.shape());
  Pooling2d<float, OpenCL>(gpu(), params)(gpu().upload(rising), on_device);
  CHECK(difference(gpu().download(on_device), rising).empty());
#endif
}

TEST_CASE("Long reductions, and those that threads share, agree with the reference") {
  Random random(1);
  for (const DataType type :
       {DataType::float32, DataType::uint8, DataType::int16, DataType::int32, DataType::int64}) {
    for (const Shape& shape :
         {Shape{1, 140'001, 1}, {2, 4099, 1}, {1, 9001, 17}, {5, 3001, 3}, {3, 301, 131}}) {
      const DeviceKind device(random.chance());
      const Problem problem{detail::text(type, shape), {random.tensor(random.info(type, shape))}};
      check_against_reference(MeanParams{{1}}, problem);
      check_against_reference(ReduceParams{Kind::min, {0, 1}}, problem, exact);
      check_against_reference(ArgMinMaxParams{.axis = 1},
                              {problem.name, problem.inputs, {}, {{DataType::int32}}});
    }
  }
  for (const PoolingKind kind : pooling_kinds) {
    const Problem problem{"pooling", {random.tensor(random.info(DataType::int8, {2, 40, 37, 19}))}};
    const Tolerance tolerance{.absolute = kind == PoolingKind::l2 ? 1.0 : 0.0};
    check_against_reference(Pooling2dParams{kind, {3, 3}, {1, 1}, Padding::same}, problem, tolerance);
    check_against_reference(Pooling2dParams{kind, {25, 30}, {9, 5}}, problem, tolerance);
  }
}

TEST_CASE("A long sum keeps its precision") {
  constexpr int size = 1 << 20;
  Floats tenths({size});
  std::fill(tenths.begin(), tenths.end(), 0.1F);  // added one by one in float, they give 105891.8
  check_values(ReduceParams{}, {tenths}, Floats::from({}, {0.1F * size}), Tolerance{0, 2e-6});

  Tensor<half> ones({40'000});
  std::fill(ones.begin(), ones.end(), half(1.0F));  // a sum in half stops at 2048
  check_values(ReduceParams{}, {ones}, Tensor<half>::from({}, {half(40'000.0F)}));

  Tensor<std::int16_t> loud({100'000}, {1});
  std::fill(loud.begin(), loud.end(), std::int16_t{32767});  // their sum exceeds an int32
  check_values(MeanParams{}, {loud}, Tensor<std::int16_t>::from({}, {32767}, {1}));
}

TEST_CASE("Reductions follow their definitions in every type") {
  const Floats x = Floats::from({2, 3}, {1, -2, 3, 0.5, 4, -1.5});
  check_worked_example(ReduceParams{Kind::sum, {1}}, x, Floats::from({2}, {2, 3}));
  check_worked_example(ReduceParams{Kind::prod, {-1, 1}, true}, x, Floats::from({2, 1}, {-6, -3}));
  check_worked_example(ReduceParams{Kind::min, {0}}, x, Floats::from({3}, {0.5, -2, -1.5}));
  check_worked_example(ReduceParams{Kind::max}, x, Floats::from({}, {4}));
  check_worked_example(MeanParams{{0}}, x, Floats::from({3}, {0.75, 1, 0.75}));
}

TEST_CASE("int32 sums wrap, and means round towards zero") {
  const Ints x = Ints::from({3, 2}, {int_max, int_max, -3, -4, int_min, 2});
  check_values(ReduceParams{Kind::sum, {1}}, {x}, row({-2, -7, int_min + 2}));
  check_values(ReduceParams{Kind::prod, {1}}, {x}, row({1, 12, 0}));
  check_values(MeanParams{{1}}, {x}, row({int_max, -3, int_min / 2 + 1}));
}

TEST_CASE("int64 reductions keep every bit") {
  constexpr std::int64_t large = (std::int64_t{1} << 60) + 1;
  const auto x = Tensor<std::int64_t>::from({3, 2}, {large, large + 2, -3, -4, INT64_MAX, 2});
  check_values(ReduceParams{Kind::sum, {1}}, {x}, row<std::int64_t>({2 * large + 2, -7, INT64_MIN + 1}));
  check_values(ReduceParams{Kind::prod, {1}}, {x}, row<std::int64_t>({4 * large - 1, 12, -2}));
  check_values(ReduceParams{Kind::min, {1}}, {x}, row<std::int64_t>({large, -4, 2}));
  check_values(ReduceParams{Kind::max, {0}}, {x}, row<std::int64_t>({INT64_MAX, large + 2}));
  check_values(MeanParams{{1}}, {x}, row<std::int64_t>({large + 1, -3, -(INT64_MAX / 2)}));
  check_values(ArgMinMaxParams{ArgMinMaxKind::max}, {x}, row({1, 0, 0}));
  check_values(ArgMinMaxParams{ArgMinMaxKind::min}, {x}, row({0, 1, 1}));
}

TEST_CASE("One element decides all and any") {
  for (const int odd : {0, 63, 64, 4998}) {
    for (const Kind kind : {Kind::all, Kind::any}) {
      const bool usual = kind == Kind::all;
      Bools x({2, 4999});
      std::fill(x.begin(), x.end(), usual);
      x(1, odd) = !usual;
      check_values(ReduceParams{kind, {1}}, {x}, row({usual, !usual}));
    }
  }
}

TEST_CASE("ArgMinMax gives the first of equal extremes, and NaN beats every number") {
  const Floats x = Floats::from({3, 4}, {1, 7, 7, 1,            //
                                         -0.F, 0.F, -0.F, 0.F,  //
                                         infinity, not_a_number, -infinity, not_a_number});
  check_values(ArgMinMaxParams{ArgMinMaxKind::max}, {x}, row<std::int64_t>({1, 0, 1}));
  check_values(ArgMinMaxParams{ArgMinMaxKind::min}, {x}, row({0, 0, 1}));
  check_values(ArgMinMaxParams{ArgMinMaxKind::min, 0}, {x}, row({1, 2, 2, 2}));
  check_values(ArgMinMaxParams{ArgMinMaxKind::max}, {row({int_min, int_min})}, Ints(Shape{}));
  check_values(ArgMinMaxParams{ArgMinMaxKind::min}, {row({int_max, int_max})}, Ints(Shape{}));
}

TEST_CASE("NaN and infinity fold as in the reference") {
  check_values(ReduceParams{Kind::max}, {row({1.F, not_a_number, infinity})},
               Floats::from({}, {not_a_number}));
  Random random(2);
  const Problem problem{"special", {with_special_values(random, {1, 9, 37, 21}, 40)}};
  for (const int axis : {2, 3}) {
    for (const Kind kind : numeric_kinds) check_against_reference(ReduceParams{kind, {axis}}, problem);
    for (const auto kind : {ArgMinMaxKind::min, ArgMinMaxKind::max})
      check_against_reference(ArgMinMaxParams{kind, axis},
                              {"special", problem.inputs, {}, {{DataType::int32}}});
  }
  for (const PoolingKind kind : pooling_kinds) {
    for (const Clamp& activation : {Clamp{}, Clamp::relu6()})
      check_against_reference(Pooling2dParams{.kind = kind, .kernel = {2, 3}, .activation = activation},
                              problem);
  }
}

TEST_CASE("Folding no elements gives the identity, and an empty output is no work") {
  const Floats none({2, 0});
  check_values(ReduceParams{Kind::sum, {1}}, {none}, row({0.F, 0.F}));
  check_values(ReduceParams{Kind::prod, {1}}, {none}, row({1.F, 1.F}));
  check_values(ReduceParams{Kind::max, {1}}, {none}, row({-infinity, -infinity}));
  check_values(MeanParams{{1}}, {none}, row({not_a_number, not_a_number}));
  check_values(ReduceParams{Kind::all, {1}}, {Bools({2, 0})}, row({true, true}));
  check_values(ReduceParams{Kind::any, {1}}, {Bools({2, 0})}, row({false, false}));
  Random random(3);
  for (const DataType type : {DataType::int8, DataType::int32, DataType::int64}) {
    for (const Kind kind : numeric_kinds) {
      check_against_reference(ReduceParams{kind, {0, 2}},
                              {detail::text(type), {AnyTensor(random.info(type, {2, 3, 0}))}});
    }
  }
  check_values(ReduceParams{Kind::sum, {0}}, {none}, Floats({0}));
  check_values(ArgMinMaxParams{.axis = 0}, {none}, Ints({0}));
  check_values(Pooling2dParams{.kernel = {2, 2}}, {Floats({0, 3, 3, 2})}, Floats({0, 2, 2, 2}));
  check_values(Pooling3dParams{}, {Floats({1, 2, 2, 2, 0})}, Floats({1, 2, 2, 2, 0}));
}

TEST_CASE("Pooling2d follows its definition in every type") {
  const Floats x = counting({1, 3, 4, 1});
  const auto check = [&](const Pooling2dParams& params, Index rows, std::initializer_list<float> expected) {
    check_worked_example(params, x, Floats::from({1, rows, std::ssize(expected) / rows, 1}, expected));
  };
  check({PoolingKind::max, {1, 3}}, 3, {3, 4, 7, 8, 11, 12});
  check({PoolingKind::average, {3, 2}, {1, 2}}, 1, {5.5, 7.5});

  // The windows hold {1}, {2, 3}, {4}; {5, 9}, {6, 7, 10, 11}, {8, 12}. The last column's overhang the input.
  Pooling2dParams padded{.kind = PoolingKind::average,
                         .kernel = {2, 2},
                         .strides = {2, 2},
                         .pads = {.before = {1, 1}},
                         .ceil_mode = true};
  check(padded, 2, {1, 2.5, 4, 7, 8.5, 10});
  padded.count_include_pad = true;
  check(padded, 2, {0.25, 1.25, 2, 3.5, 8.5, 10});
  padded.kind = PoolingKind::l2;
  check(padded, 2,
        {0.5, std::sqrt(13.F / 4), std::sqrt(16.F / 2), std::sqrt(106.F / 4), std::sqrt(306.F / 4),
         std::sqrt(208.F / 2)});

  // Padding never wins a maximum, and a window that holds nothing else gives 0.
  check_worked_example(Pooling2dParams{.kernel = {1, 2}, .pads = {.before = {0, 2}}},
                       Floats::from({1, 1, 2, 1}, {-3, -2}), Floats::from({1, 1, 3, 1}, {0, -3, -2}));
}

TEST_CASE("Pooling3d follows its definition in every type") {
  const Floats x = counting({1, 3, 2, 2, 1});
  const auto check = [&](PoolingKind kind, const Clamp& activation, float first, float second) {
    const Pooling3dParams params{
        .kind = kind, .kernel = {2, 2, 2}, .strides = {2, 2, 2}, .ceil_mode = true, .activation = activation};
    check_worked_example(params, x, Floats::from({1, 2, 1, 1, 1}, {first, second}));
  };
  check(PoolingKind::max, {}, 8, 12);
  check(PoolingKind::average, Clamp::relu6(), 4.5, 6);
  check(PoolingKind::l2, {}, std::sqrt(204.F / 8), std::sqrt(446.F / 4));
}

TEST_CASE("Prepared pooling allocates nothing on a smaller input") {
  Pooling2d<float> pool(Cpu(), {.kernel = {2, 2}, .strides = {2, 2}, .layout = Layout::nchw});
  pool.prepare({DataType::float32, {2, 8, 8, 8}}, {DataType::float32, {2, 8, 4, 4}});
  const Floats x = counting({1, 2, 2, 2});
  Floats y({1, 2, 1, 1});
  CHECK(count_allocations([&] { pool(x, y); }) == 0);
  CHECK(difference(y, Floats::from({1, 2, 1, 1}, {4, 8})).empty());
}

TEST_CASE("Reductions and pooling refuse wrong parameters, shapes and types") {
  const Problem image{.inputs = {Floats({1, 3, 3, 2})}};
  check_refused(MeanParams{{4}}, image, "Mean: axis is 4");
  check_refused(ReduceParams{Kind::any}, image, "expected bool");
  check_refused(ReduceParams{Kind::sum}, {.inputs = {Bools({2})}}, "expected a number");
  check_refused(ReduceParams{}, {.inputs = {Ints({2}, {0.5F})}}, "expected plain integers");
  check_refused(ArgMinMaxParams{.axis = -5}, image, "ArgMinMax: axis is -5");
  check_refused(ArgMinMaxParams{}, image, "the output has the type float32");
  check_refused(ArgMinMaxParams{}, {.inputs = {Floats({2, 0})}}, "the length of the axis is 0");
  check_refused(Pooling2dParams{.strides = {1, 0}}, image, "Pooling2d: a stride is 0");
  check_refused(Pooling2dParams{.kernel = {0, 1}}, image, "a kernel extent is 0");
  check_refused(Pooling2dParams{.kernel = {4, 1}}, image, "expected at least the window's 4");
  check_refused(Pooling2dParams{.pads = {.after = {-1, 0}}}, image, "a pad is -1");
  check_refused(Pooling2dParams{.activation = {1, 0}}, image, "the activation's min is 1");
  check_refused(Pooling3dParams{}, image, "expected rank 5");

  Floats wrong({3});
  CHECK_THROWS_WITH(Mean<float>(Cpu(), {.axes = {1}})(counting({2, 3}), wrong), mentions("expected [2]"));
  CHECK(difference(wrong, Floats({3})).empty());
}

}  // namespace
}  // namespace weft::test::reduce_test
