#include <cmath>
#include <limits>

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/random.hpp"
#include "weft/cpu/conv2d.hpp"
#include "weft/cpu/dequantize.hpp"
#include "weft/cpu/dynamic_fully_connected.hpp"
#include "weft/cpu/fully_connected.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::block_weights_test {
namespace {

using Catch::Matchers::Contains;
using detail::text;

AnyTensor random_blocks(Random& random, const Shape& shape) {
  const float reach = 2 / std::sqrt(static_cast<float>(shape[1]));
  const Tensor<std::int8_t> weights =
      quantize_weights(random.tensor({DataType::float32, shape}, -reach * random.pick({1.F, 0.3F}), reach),
                       {random.pick({4, 4, 8}), random.pick({32, 32, 16, 64, 5, 40, 1000}), random.chance()});
  BlockScales blocks = *weights.quantization().blocks;
  if (random.chance()) blocks.scales.back() *= 1.0001F;  // which no half holds
  return AnyTensor(AnyConstView(weights.data(), {DataType::int8, shape, Quantization::in_blocks(blocks)}));
}

TEST_CASE("Products with block weights agree with the reference") {
  for (int seed = 0; seed < 48; ++seed) {
    Random random(seed);
    const DataType type = seed % 4 == 3 ? DataType::float16 : DataType::float32;
    const Shape shape = seed == 0 ? Shape{130, 1100} : Shape{random.edge_size(65), random.edge_size(130)};
    const int rows = seed == 0 ? 70 : random.integer(1, 17);
    const Problem problem{
        text("seed ", seed),
        {random.tensor({type, {rows, shape[1]}})},
        {random_blocks(random, shape), random.chance() ? random.tensor({type, {shape[0]}}) : AnyTensor()}};
    const FullyConnectedParams params{.activation = random.pick({Clamp{}, Clamp::relu()})};
    check_against_reference(params, problem);
    if (type == DataType::float32) check_against_reference(DynamicFullyConnectedParams{params}, problem);
  }
}

TEST_CASE("Each block has its own scale and zero point") {
  const AnyTensor weights =
      Tensor<std::int8_t>::from({1, 3}, {-8, 7, 3}, Quantization::in_blocks({4, 2, {0.5F, -2}, {1, -1}}));
  const AnyTensor input = Tensor<float>::from({1, 3}, {127, 10.25F, 1});
  check_expected(FullyConnectedParams{}, {"as floats", {input}, {weights, {}}},
                 {Tensor<float>::from({1, 1}, {-548.75F})});
  check_expected(DynamicFullyConnectedParams{}, {"as bytes", {input}, {weights, {}}},
                 {Tensor<float>::from({1, 1}, {-549.5F})});
}

TEST_CASE("Sums of nibbles are exact at the extremes") {
  const float sign = GENERATE(1.F, -1.F);
  const auto weights = Tensor<std::int8_t>::from({1, 64}, std::vector<std::int8_t>(64, 7),
                                                 Quantization::in_blocks({4, 64, {1}, {-8}}));
  const auto input = Tensor<float>::from({1, 64}, std::vector(64, 127 * sign));
  check_expected(DynamicFullyConnectedParams{}, {"the largest", {input}, {weights, {}}},
                 {Tensor<float>::from({1, 1}, {64 * 15 * 127 * sign})}, Tolerance{});
}

double squared_error(const std::vector<float>& found, const std::vector<float>& wanted) {
  double sum = 0;
  for (std::size_t index = 0; index < found.size(); ++index) sum += std::pow(found[index] - wanted[index], 2);
  return sum;
}

TEST_CASE("quantize_weights is closer than the steps of each block's largest weight") {
  const int bits = GENERATE(4, 8);
  const AnyTensor weights = Random(1).tensor({DataType::float32, {20, 128}});
  const std::vector<float> reals = detail::real_values(weights);
  std::vector<float> plain = reals;
  for (auto block = plain.begin(); block != plain.end(); block += 32) {
    const float extreme =
        *std::max_element(block, block + 32, [](float a, float b) { return std::abs(a) < std::abs(b); });
    const auto levels = static_cast<float>(1 << (bits - 1));
    const float step = -extreme / levels;
    std::transform(block, block + 32, block,
                   [&](float real) { return std::min(std::round(real / step), levels - 1) * step; });
  }
  const double symmetric =
      squared_error(detail::real_values(quantize_weights(weights, {.bits = bits})), reals);
  CHECK(symmetric < squared_error(plain, reals));
  CHECK(squared_error(detail::real_values(quantize_weights(weights, {bits, 32, true})), reals) < symmetric);
  CHECK(detail::real_values(quantize_weights(Tensor<float>({1, 2}), {bits})) == std::vector{0.F, 0.F});
}

TEST_CASE("Block weights are refused where they are not honoured") {
  const Cpu cpu;
  const Tensor<float> reals({4, 8});
  const Tensor<std::int8_t> weights = quantize_weights(reals);
  const AnyConstView filter(weights.data(), {DataType::int8, {4, 1, 1, 8}, weights.quantization()});
  CHECK_THROWS_WITH(Conv2d<float>(cpu, {}, filter), Contains("4 bits in blocks of 32"));
  CHECK_THROWS_WITH(FullyConnected<std::int8_t>(cpu, {}, weights), Contains("under floats"));
  CHECK_THROWS_WITH(FullyConnected<float>(cpu, {.transposed_weights = true}, weights), Contains("[O, I]"));
  CHECK_THROWS_WITH(DynamicFullyConnected<float>(cpu, {.whole_tensor = true}, weights),
                    Contains("whole_tensor"));
  Tensor<float> output({4, 8});
  CHECK_THROWS_WITH((Dequantize<std::int8_t, float>(cpu)(weights, output)), Contains("fully connected"));
  const auto too_wide = Tensor<std::int8_t>::from({1, 1}, {8}, Quantization::in_blocks({4, 32, {1}}));
  CHECK_THROWS_WITH(FullyConnected<float>(cpu, {}, too_wide), Contains("-8 to 7"));
  CHECK_THROWS_WITH(Tensor<std::int8_t>({2, 33}, Quantization::in_blocks({4, 32, {1, 1}})),
                    Contains("expected 4"));
  CHECK_THROWS_WITH(quantize_weights(reals, {.bits = 3}), Contains("bits is 3"));
  CHECK_THROWS_WITH(quantize_weights(Tensor<float>::from({1, 1}, {std::numeric_limits<float>::infinity()})),
                    Contains("not finite"));
}

}  // namespace
}  // namespace weft::test::block_weights_test
