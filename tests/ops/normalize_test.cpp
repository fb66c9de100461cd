#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "ops/cases.hpp"
#include "support/allocations.hpp"
#include "support/device_kind.hpp"
#include "weft/cpu/instance_normalization.hpp"
#include "weft/cpu/l2_normalization.hpp"
#include "weft/cpu/layer_normalization.hpp"
#include "weft/cpu/log_softmax.hpp"
#include "weft/cpu/normalization.hpp"
#include "weft/cpu/rms_normalization.hpp"
#include "weft/cpu/softmax.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::normalize_test {
namespace {

using Floats = Tensor<float>;

constexpr float ln2 = std::numbers::ln2_v<float>;
const std::vector<AnyTensor> no_coefficients(2);

/// Runs a random tensor into an output that spans about -`reach` to `reach`.
void check_random(Random& random, const Subject& subject, const TensorInfo& input, float reach,
                  const std::vector<AnyTensor>& weights = {}) {
  const TensorInfo output = random.info(input.type, {}, reach);
  const Problem problem{
      detail::text(subject.operation.name(), ' ', input), {random.tensor(input, -4, 4)}, weights, {output}};
  check_against_reference(subject, problem, usual_tolerance(output));
}

TEST_CASE("Softmax and the normalisations pass their conformance vectors") {
  for (const Vector& vector : vectors("softmax"))
    check_vector(SoftmaxParams{vector.integer("axis"), vector.real("beta")}, vector);
  for (const Vector& vector : vectors("log_softmax"))
    check_vector(LogSoftmaxParams{vector.integer("axis"), vector.real("beta")}, vector);
  for (const Vector& vector : vectors("l2_normalization"))
    check_vector(L2NormalizationParams{vector.integer("axis"), vector.real("epsilon")}, vector);
  for (const Vector& vector : vectors("instance_normalization")) {
    check_expected(InstanceNormalizationParams{vector.real("epsilon"), vector.layout()},
                   {vector.name, {vector.input()}, {vector.input("gamma"), vector.input("beta")}},
                   {vector.output()});
  }
  for (const Vector& vector : vectors("normalization")) {
    check_vector(NormalizationParams{vector.list("axes"), vector.integer("size"), vector.real("bias"),
                                     vector.real("alpha"), vector.real("beta")},
                 vector);
  }
}

TEST_CASE("Softmax and the normalisations agree with the reference") {
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    const DeviceKind device(seed % 2 == 1);
    Random random(seed);
    const Shape shape{random.integer(1, 3), random.edge_size(65), random.chance() ? random.edge_size() : 1};
    const TensorInfo input = random.info(real_types[seed % real_types.size()], shape, 4);
    const int axis = random.integer(-1, 2);
    const float beta = random.pick({1.F, 0.3F, 2.F, -1.F, 0.F});
    check_random(random, SoftmaxParams{axis, beta}, input, 1);
    check_random(random, LogSoftmaxParams{axis, beta}, input, 16);
    check_random(random, L2NormalizationParams{axis, random.pick({1e-12F, 30.F})}, input, 1);

    const Layout layout = random.pick({Layout::nhwc, Layout::nchw});
    const auto coefficients = [&]() -> AnyTensor {
      if (random.chance(0.2F)) return {};
      return random.tensor(
          {DataType::float32, {random.chance(0.2F) ? 1 : shape[layout == Layout::nhwc ? 2 : 1]}});
    };
    check_random(random, InstanceNormalizationParams{1e-3F, layout, 0.5F, -0.25F}, input, 3,
                 {coefficients(), coefficients()});

    const NormalizationParams local{
        .axes = random.pick<std::vector<int>>({{-1}, {1}, {0, 1}, {2, 1}}),
        .size = random.integer(1, 7),
        .bias = random.real(0.5F, 2),
        .alpha = random.real(0, 1),
        .beta = random.pick({0.5F, 0.75F, 1.F, 0.F, 0.3F}),
        .kind = random.pick({NormalizationKind::brightness, NormalizationKind::contrast})};
    check_random(random, local, input, 4);
  }
}

TEST_CASE("The layer and RMS normalisations agree with the reference") {
  for (int seed = 0; seed < 40; ++seed) {
    INFO("seed " << seed);
    const DeviceKind device(seed % 2 == 1);
    Random random(seed);
    Shape shape{random.integer(1, 3), random.edge_size(65), random.chance() ? random.edge_size() : 1};
    const int axis = random.integer(0, 2);
    const bool trailing = random.chance(0.3F);
    const Shape line(std::span(shape.begin() + axis, trailing ? shape.end() : shape.begin() + axis + 1));
    if (!trailing && random.chance(0.2F)) shape[axis] = 1;  // it broadcasts against the weights
    const auto weight = [&]() -> AnyTensor {
      if (random.chance(0.2F)) return {};
      return random.tensor({DataType::float32, random.chance(0.2F) ? Shape{1} : line});
    };
    const TensorInfo input = random.info(real_types[seed % real_types.size()], shape, 4);
    check_random(random, LayerNormalizationParams{axis, 1e-3F, trailing}, input, 3, {weight(), weight()});
    check_random(random, RmsNormalizationParams{axis - 3, 1e-3F, trailing}, input, 3, {weight(), weight()});
  }
}

TEST_CASE("Long lines, and tensors that threads share, agree with the reference") {
  Random random(1);
  for (const DataType type : {DataType::float32, DataType::int8}) {
    for (const Shape& shape : {Shape{1, 50'257, 1}, {9, 4099, 1}, {1, 1001, 70}, {3001, 5, 1}}) {
      const DeviceKind device(random.chance());
      const TensorInfo input = random.info(type, shape, 4);
      check_random(random, LogSoftmaxParams{1}, input, 16);
      check_random(random, L2NormalizationParams{1}, input, 0.1F);
      check_random(random, InstanceNormalizationParams{}, input, 3, no_coefficients);
      check_random(random, NormalizationParams{.axes = {1, 2}, .size = 3}, input, 1);
      if (type == DataType::float32)
        check_against_reference(SoftmaxParams{1}, {"softmax", {random.tensor(input, -9, 9)}},
                                Tolerance{0, 1e-5});
    }
  }
}

TEST_CASE("Softmax holds on large logits") {
  const Floats x = Floats::from({4, 3}, {1e4F, 1e4F - 1, -1e4F,   //
                                         -1e30F, -1e30F, -2e30F,  //
                                         3e38F, 0, 3e38F,         //
                                         -infinity, 500, -infinity});
  check_values(SoftmaxParams{.beta = ln2}, {x},
               Floats::from({4, 3}, {2.F / 3, 1.F / 3, 0, 0.5, 0.5, 0, 0.5, 0, 0.5, 0, 1, 0}),
               Tolerance{1e-37, 1e-6});
  check_values(LogSoftmaxParams{}, {x},
               Floats::from({4, 3}, {-0.31326169F, -1.31326169F, -20000.313F, -ln2, -ln2, -1e30F, -ln2,
                                     -3e38F, -ln2, -infinity, 0, -infinity}),
               Tolerance{1e-7, 1e-6});
  check_values(SoftmaxParams{.beta = 1e30F}, {row({1e20F, 2e20F})}, row({0.F, 1.F}), Tolerance{1e-37, 1e-6});
}

TEST_CASE("A long line may be masked almost wholly with minus infinity") {
  Floats x({5000});
  Floats expected({5000});
  std::fill(x.begin(), x.end(), -infinity);
  x(4321) = x(4999) = -300;
  expected(4321) = expected(4999) = 0.5;
  for (const bool is_gpu : {false, true}) {
    const DeviceKind device(is_gpu);
    check_values(SoftmaxParams{}, {x}, expected, Tolerance{0, 1e-6});
  }
}

TEST_CASE("Softmax and the normalisations follow their definitions in every type") {
  const Floats logits = Floats::from({4}, {3, 2, 1, 1});
  check_worked_example(SoftmaxParams{.beta = ln2}, logits, Floats::from({4}, {0.5, 0.25, 0.125, 0.125}));
  check_worked_example(LogSoftmaxParams{.beta = ln2}, logits,
                       Floats::from({4}, {-ln2, -2 * ln2, -3 * ln2, -3 * ln2}));

  // Epsilon takes the place of the second row's sum of squares.
  check_worked_example(L2NormalizationParams{.epsilon = 16}, Floats::from({2, 2}, {3, -4, 1, 2}),
                       Floats::from({2, 2}, {0.6F, -0.8F, 0.25, 0.5}));

  // The means are 4 and -1, and the variances 9 and 0.
  check_worked_example(InstanceNormalizationParams{.epsilon = 16}, Floats::from({1, 1, 2, 2}, {1, -1, 7, -1}),
                       Floats::from({1, 1, 2, 2}, {-2, 2, 4, 2}), {row({5.F, 3.F}), row({1.F, 2.F})});

  check_worked_example(LayerNormalizationParams{.epsilon = 16}, Floats::from({2, 2}, {1, 7, -1, -1}),
                       Floats::from({2, 2}, {-2, 8, 1, 2}), {row({5.F, 10.F}), row({1.F, 2.F})});
  check_worked_example(RmsNormalizationParams{.axis = 0, .epsilon = 0}, Floats::from({2, 2}, {1, 2, 7, -2}),
                       Floats::from({2, 2}, {1, 5, 14, -10}), {row({5.F, 10.F}), {}});

  // Within each of two channels, every window holds the whole image. Their norms are 5 and 2.
  check_worked_example(NormalizationParams{.axes = {1, 2}, .size = 3, .bias = 0},
                       Floats::from({1, 2, 2, 2}, {1, 1, 2, -1, 2, 1, 4, 1}),
                       Floats::from({1, 2, 2, 2}, {0.2F, 0.5, 0.4F, -0.5, 0.4F, 0.5, 0.8F, 0.5}));

  // The windows' means are 2, 4 and 5.5, which leaves -1, -1 and 2.5.
  check_worked_example(NormalizationParams{.size = 3, .beta = 1, .kind = NormalizationKind::contrast},
                       Floats::from({3}, {1, 3, 8}), Floats::from({3}, {-1 / 3.F, -1 / 9.25F, 2.5F / 8.25F}));
}

TEST_CASE("InstanceNormalization keeps its precision beside a large mean") {
  Floats x({1, 3000, 1});
  Floats expected(x.shape());
  for (int at = 0; at < 3000; ++at) {
    expected(0, at, 0) = at % 2 == 0 ? -1.F : 1.F;
    x(0, at, 0) = 1e6F + expected(0, at, 0);
  }
  check_expected(InstanceNormalizationParams{}, {"large mean", {x}, no_coefficients}, {expected});
  check_expected(LayerNormalizationParams{1, 0}, {"large mean", {x}, no_coefficients}, {expected});
}

TEST_CASE("NaN and infinity normalise as in the reference") {
  Random random(2);
  for (const Shape& shape : {Shape{3, 19, 21}, {3, 200, 5}}) {
    const Problem problem{"special", {with_special_values(random, shape, 12)}};
    for (const int axis : {1, 2}) {
      INFO("axis " << axis << " of " << to_string(shape));
      check_against_reference(SoftmaxParams{axis}, problem);
      check_against_reference(LogSoftmaxParams{axis}, problem);
      check_against_reference(L2NormalizationParams{axis}, problem);
      check_against_reference(InstanceNormalizationParams{.layout = axis == 1 ? Layout::nhwc : Layout::nchw},
                              {"instance", problem.inputs, no_coefficients});
      for (const float beta : {0.5F, 0.75F, 0.3F})
        check_against_reference(NormalizationParams{.axes = {axis}, .size = 3, .beta = beta}, problem);
    }
  }
  check_values(SoftmaxParams{}, {row({-infinity, -infinity})}, row({not_a_number, not_a_number}));
  check_values(L2NormalizationParams{}, {row({0.F, 0.F})}, row({0.F, 0.F}));
}

TEST_CASE("Softmax and the normalisations take empty tensors") {
  for (const Shape& shape : {Shape{0, 2, 3}, {2, 0, 3}, {2, 3, 0}}) {
    const Floats none(shape);
    for (const Subject& subject :
         {Subject(SoftmaxParams{}), {LogSoftmaxParams{}}, {L2NormalizationParams{}}, {NormalizationParams{}}})
      check_values(subject, {none}, none);
    check_expected(InstanceNormalizationParams{}, {"empty", {none}, no_coefficients}, {none});
  }
}

TEST_CASE("A prepared softmax allocates nothing on a smaller input") {
  Softmax<half> softmax{Cpu()};
  softmax.prepare({DataType::float16, {4, 100}}, {DataType::float16, {4, 100}});
  const Tensor<half> x({3, 4});
  Tensor<half> y(x.shape());
  CHECK(count_allocations([&] { softmax(x, y); }) == 0);
  CHECK(static_cast<float>(y(2, 3)) == 0.25F);
}

TEST_CASE("Softmax and the normalisations refuse wrong parameters and shapes") {
  const Problem image{.inputs = {Floats({1, 3, 3, 2})}};
  check_refused(SoftmaxParams{4}, image, "Softmax: axis is 4");
  check_refused(SoftmaxParams{}, {.inputs = {Floats(Shape{})}}, "Softmax: axis is -1");
  check_refused(LogSoftmaxParams{.beta = infinity}, image, "LogSoftmax: beta is inf");
  check_refused(L2NormalizationParams{.epsilon = -1}, image, "epsilon is -1");
  check_refused(NormalizationParams{.size = 0}, image, "size is 0");
  check_refused(NormalizationParams{.axes = {}}, image, "expected one or two axes");
  check_refused(NormalizationParams{.axes = {3, -1}}, image, "expected two different axes");
  check_refused(LayerNormalizationParams{}, {"", image.inputs, {Floats({3}), {}}}, "expected [1] or [2]");
  check_refused(RmsNormalizationParams{.axis = 2, .trailing = true}, {"", image.inputs, {Floats({2, 3}), {}}},
                "expected [1] or [3, 2]");
  check_refused(InstanceNormalizationParams{}, {"", image.inputs, {Floats({3}), {}}}, "expected [1] or [2]");
  check_refused(InstanceNormalizationParams{}, {"", {Floats({2, 2})}, no_coefficients}, "at least rank 3");
}

}  // namespace
}  // namespace weft::test::normalize_test
