#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <map>
#include <numeric>

#include "ops/cases.hpp"
#include "support/allocations.hpp"
#include "weft/cpu/abs.hpp"
#include "weft/cpu/activation.hpp"
#include "weft/cpu/cast.hpp"
#include "weft/cpu/convert_fp16_to_fp32.hpp"
#include "weft/cpu/convert_fp32_to_fp16.hpp"
#include "weft/cpu/cos.hpp"
#include "weft/cpu/custom_map.hpp"
#include "weft/cpu/dequantize.hpp"
#include "weft/cpu/erf.hpp"
#include "weft/cpu/exp.hpp"
#include "weft/cpu/fill.hpp"
#include "weft/cpu/floor.hpp"
#include "weft/cpu/log.hpp"
#include "weft/cpu/logical_not.hpp"
#include "weft/cpu/math_function.hpp"
#include "weft/cpu/neg.hpp"
#include "weft/cpu/quantize.hpp"
#include "weft/cpu/round.hpp"
#include "weft/cpu/rsqrt.hpp"
#include "weft/cpu/sign.hpp"
#include "weft/cpu/sin.hpp"
#include "weft/cpu/sqrt.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::unary_map_test {
namespace {

using Kind = ActivationKind;

ActivationParams activation_of(const Vector& vector) {
  ActivationParams params;
  while (to_string(params.kind) != vector.word("function")) {
    REQUIRE(params.kind < Kind::silu);
    params.kind = static_cast<Kind>(static_cast<int>(params.kind) + 1);
  }
  for (auto [key, field] : std::map<std::string, float*>{
           {"alpha", &params.alpha}, {"beta", &params.beta}, {"min", &params.min}, {"max", &params.max}}) {
    if (vector.has(key)) *field = vector.real(key);
  }
  return params;
}

struct Unary {
  Subject subject;
  Arithmetic arithmetic = Arithmetic::approximate;
  std::string name{subject.operation.name()};
};

std::vector<Unary> unary_operators() {
  std::vector<Unary> all{
      {AbsParams{}, Arithmetic::exact},
      {NegParams{}, Arithmetic::exact},
      {FloorParams{}, Arithmetic::exact},
      {RoundParams{}, Arithmetic::exact},
      {SignParams{}, Arithmetic::exact},
      {LogicalNotParams{}, Arithmetic::exact},
      {CosParams{}},
      {ErfParams{}},
      {ExpParams{}},
      {LogParams{}},
      {RsqrtParams{}},
      {SinParams{}},
      {SqrtParams{}},
      {CustomUnaryParams{.cpu = [](auto x) { return x * xsimd::abs(x); },
                         .opencl = "x * fabs(x)  // keeps the sign"},
       Arithmetic::exact},
  };
  for (int index = 0; index <= static_cast<int>(Kind::silu); ++index) {
    const auto kind = static_cast<Kind>(index);
    all.push_back({ActivationParams{
                       .kind = kind, .alpha = 0.3F, .beta = 1.5F, .min = -0.5F, .max = 1.25F, .bias = 0.25F},
                   kind <= Kind::leaky_relu ? Arithmetic::exact : Arithmetic::approximate,
                   std::string(to_string(kind))});
  }
  return all;
}

/// Floats of both signs and of every exponent from 2^-20 up to `most`.
AnyTensor sweep(float most) {
  constexpr std::uint32_t step = 49999;
  std::vector<float> values;
  for (auto bits = std::bit_cast<std::uint32_t>(0x1p-20F); bits < std::bit_cast<std::uint32_t>(most);
       bits += step) {
    values.insert(values.end(), {std::bit_cast<float>(bits), -std::bit_cast<float>(bits)});
  }
  return Tensor<float>::from({values.size()}, values);
}

TEST_CASE("unary maps pass the conformance vectors") {
  check_vectors(AbsParams{}, "abs", exact);
  check_vectors(CastParams{}, "cast", exact);
  check_vectors(ConvertFp16ToFp32Params{}, "convert_fp16_to_fp32", exact);
  check_vectors(ConvertFp32ToFp16Params{}, "convert_fp32_to_fp16", exact);
  check_vectors(DequantizeParams{}, "dequantize");
  check_vectors(ExpParams{}, "exp");
  check_vectors(FloorParams{}, "floor", exact);
  check_vectors(LogParams{}, "log");
  check_vectors(LogicalNotParams{}, "logical_not");
  check_vectors(NegParams{}, "neg", exact);
  check_vectors(QuantizeParams{}, "quantize");
  check_vectors(RsqrtParams{}, "rsqrt");
  check_vectors(SinParams{}, "sin");
  check_vectors(SqrtParams{}, "sqrt");
  for (const Vector& vector : vectors("activation")) check_vector(activation_of(vector), vector);
  for (const Vector& vector : vectors("fill"))
    check_vector(FillParams{Shape(vector.list("shape")), vector.real("value")}, vector, exact);
}

TEST_CASE("unary maps agree with the reference on every type and length") {
  Random random(1);
  for (const Unary& unary : unary_operators()) {
    for (const DataType type : types_of(unary.subject)) {
      for (const int size : {0, 1, random.edge_size(), random.edge_size(), 1024 + random.edge_size()}) {
        const TensorInfo input = random.info(type, {size}, 4);
        const TensorInfo output = random.chance() ? input : random.info(type, {size}, 3);
        check_against_reference(
            unary.subject,
            {detail::text(unary.name, ' ', input), {random.tensor(input, -4, 4)}, {}, {output}},
            detail::is_8bit(type) ? exact : tolerance_of(unary.arithmetic, output));
      }
    }
  }
}

TEST_CASE("threads share a large unary map") {
  Random random(2);
  for (const DataType type : real_types) {
    check_against_reference(NegParams{},
                            {detail::text(type), {random.tensor(random.info(type, {3, 50001}))}});
  }
}

TEST_CASE("NaN and infinity give the reference's results") {
  const AnyTensor special = row({not_a_number, infinity, -infinity, 0.F, -0.F, 1.F, -1.F, 200.F, -200.F,
                                 1e30F, -1e30F, 8388609.F, -not_a_number});
  for (const Unary& unary : unary_operators()) {
    if (types_of(unary.subject)[0] == DataType::float32)
      check_against_reference(unary.subject, {unary.name, {special}});
  }
}

TEST_CASE("exp and sigmoid hold at the ends of the range") {
  check_values(ExpParams{}, {row({88.5F, 88.72F, 88.73F, -200.F})},
               row({2.72308783e38F, 3.39318052e38F, infinity, 0.F}), Tolerance{0, 1e-6});
  check_values(ActivationParams{.kind = Kind::sigmoid}, {row({-90.F, 90.F, -infinity})}, row({0.F, 1.F, 0.F}),
               Tolerance{1e-37, 0});
  check_values(ActivationParams{.kind = Kind::tanh}, {row({-20.F, 0.F, 20.F, infinity})},
               row({-1.F, 0.F, 1.F, 1.F}));
}

TEST_CASE("transcendental functions are precise relative to their results") {
  const Tolerance few_ulps{1e-37, 1e-6};
  check_against_reference(ExpParams{}, {"exp", {sweep(200)}}, few_ulps);
  check_against_reference(ErfParams{}, {"erf", {sweep(200)}}, few_ulps);
  check_against_reference(LogParams{}, {"log", {sweep(1e38F)}}, few_ulps);
  check_against_reference(RsqrtParams{}, {"rsqrt", {sweep(1e38F)}}, few_ulps);
  check_against_reference(SinParams{}, {"sin", {sweep(1e7F)}}, few_ulps);
  check_against_reference(CosParams{}, {"cos", {sweep(1e7F)}}, few_ulps);
  for (const Kind kind : {Kind::sigmoid, Kind::tanh, Kind::elu, Kind::softplus}) {
    check_against_reference(ActivationParams{.kind = kind}, {detail::text(kind), {sweep(200)}}, few_ulps);
  }
  for (const Kind kind : {Kind::gelu, Kind::gelu_tanh, Kind::silu}) {
    check_against_reference(ActivationParams{.kind = kind}, {detail::text(kind), {sweep(200)}},
                            Tolerance{1e-7, 1e-6});
  }
}

TEST_CASE("each MathFunction agrees with the reference") {
  for (int index = 0; index <= static_cast<int>(MathFunctionKind::expm1); ++index) {
    const MathFunctionParams params{static_cast<MathFunctionKind>(index)};
    check_against_reference(params, {detail::text(params.kind), {sweep(50)}}, Tolerance{1e-37, 2e-6});
  }
}

TEST_CASE("Round takes halves to even, and Sign keeps zero and NaN") {
  check_values(RoundParams{}, {row({0.5F, 1.5F, -2.5F, 0.49999997F, 8388607.5F, -3e9F, infinity})},
               row({0.F, 2.F, -2.F, 0.F, 8388608.F, -3e9F, infinity}));
  check_values(SignParams{}, {row({-1e-30F, 0.F, infinity, not_a_number})},
               row({-1.F, 0.F, 1.F, not_a_number}));
  check_values(SignParams{}, {row({int_min, 0, 7})}, row({-1, 0, 1}));
}

TEST_CASE("a huge angle does not disturb the small ones beside it") {
  const AnyTensor angles =
      row({1e8F, 1e-30F, 1e-5F, 1e-3F, 0.F, -3e38F, 1e-10F, 0.5F, infinity, 1e-3F, not_a_number, 1e-5F});
  check_against_reference(SinParams{}, {"sin", {angles}}, Tolerance{1e-37, 1e-6});
  check_against_reference(CosParams{}, {"cos", {angles}}, Tolerance{1e-37, 1e-6});
}

TEST_CASE("activations without conformance vectors follow their definitions") {
  const AnyTensor x = row({-2.F, -0.5F, 0.F, 1.F, 3.F});
  check_values(ActivationParams{.kind = Kind::linear, .alpha = 2, .bias = 1}, {x},
               row({-3.F, 0.F, 1.F, 3.F, 7.F}));
  check_values(ActivationParams{.kind = Kind::gelu}, {x},
               row({-0.04550026F, -0.15426877F, 0.F, 0.84134475F, 2.99595031F}), Tolerance{1e-6, 0});
  check_values(ActivationParams{.kind = Kind::gelu_tanh}, {x},
               row({-0.04540231F, -0.15428599F, 0.F, 0.84119199F, 2.99636261F}), Tolerance{1e-6, 0});
  check_values(ActivationParams{.kind = Kind::silu}, {x},
               row({-0.23840584F, -0.18877033F, 0.F, 0.73105858F, 2.85772238F}), Tolerance{1e-6, 0});
}

TEST_CASE("quantised unary maps apply the real function") {
  const Quantization quarters{0.25F, 2};
  const Quantization tenths{0.1F, -10};
  const AnyTensor x = row<std::int8_t>({-6, 2, 6, 18}, quarters);  // -2, 0, 1, 4
  const auto check = [&](const Subject& subject, std::initializer_list<std::int8_t> expected) {
    check_values(subject, {x}, row(expected, tenths));
  };
  check(AbsParams{}, {10, -10, 0, 30});
  check(NegParams{}, {10, -10, -20, -50});
  check(ExpParams{}, {-9, 0, 17, 127});
  check(LogParams{}, {-10, -128, -10, 4});  // NaN is stored as 0
  check(SinParams{}, {-19, -10, -2, -18});
  check(SqrtParams{}, {-10, -10, 0, 10});
  check(ActivationParams{.kind = Kind::leaky_relu, .alpha = 0.2F}, {-14, -10, 0, 30});
  check(ActivationParams{.kind = Kind::elu}, {-19, -10, 0, 30});
  check_values(ActivationParams{.kind = Kind::sigmoid},
               {row<std::int16_t>({-32768, 0, 4096, 32767}, {0x1p-12F})},
               row<std::int16_t>({11, 16384, 23955, 32757}, {0x1p-15F}));
}

TEST_CASE("int32 negation wraps") {
  check_values(NegParams{}, {row({int_min, int_max, -3})}, row({int_min, -int_max, 3}));
  check_values(AbsParams{}, {row({int_min, -int_max, -3})}, row({int_min, int_max, 3}));
}

TEST_CASE("int64 negation wraps") {
  const AnyTensor x = row<std::int64_t>({INT64_MIN, -INT64_MAX, 3});
  check_values(NegParams{}, {x}, row<std::int64_t>({INT64_MIN, INT64_MAX, -3}));
  check_values(AbsParams{}, {x}, row<std::int64_t>({INT64_MIN, INT64_MAX, 3}));
}

TEST_CASE("Cast wraps integers when asked, and still saturates floats") {
  constexpr CastParams wrap{.wrap = true};
  check_values(wrap, {row({300, -1, 255, int_min})}, row<std::uint8_t>({44, 255, 255, 0}));
  check_values(wrap, {row<std::int8_t>({-1, 5})}, row<std::uint16_t>({65535, 5}));
  check_values(wrap, {row<std::uint8_t>({3, 200}, {0.5F, 7})}, row<std::int8_t>({3, -56}, {2, -1}));
  check_values(wrap, {row<std::int64_t>({(1LL << 60) + 7, 1LL << 31})}, row({7, int_min}));
  check_values(wrap, {row({256, 0})}, row({true, false}));
  check_values(wrap, {row({300.F, -1.F})}, row<std::uint8_t>({255, 0}));
}

TEST_CASE("Cast truncates, saturates and ignores scales") {
  const AnyTensor x = row({-1.9F, 2.9F, 0.5F, 300.F, -3e9F, infinity, not_a_number, 0.F});
  check_values(CastParams{}, {x}, row<std::int8_t>({-1, 2, 0, 127, -128, 127, 0, 0}));
  check_values(CastParams{}, {x}, row<std::uint16_t>({0, 2, 0, 300, 0, 65535, 0, 0}));
  check_values(CastParams{}, {x}, row({-1, 2, 0, 300, int_min, int_max, 0, 0}));
  check_values(CastParams{}, {x}, row<std::int64_t>({-1, 2, 0, 300, -3000000000, INT64_MAX, 0, 0}));
  check_values(CastParams{}, {x}, row({true, true, true, true, true, true, true, false}));
  const AnyTensor wide = row<std::int64_t>({16777217, INT64_MIN, 1LL << 32});
  check_values(CastParams{}, {wide}, row({16777217, int_min, int_max}));
  check_values(CastParams{}, {wide}, row({true, true, true}));
  check_values(CastParams{}, {wide}, wide);
  check_values(CastParams{}, {row<std::uint8_t>({3, 200}, {0.5F, 7})}, row<std::int8_t>({3, 127}, {2, -1}));
}

TEST_CASE("Cast agrees with the reference between all types") {
  Random random(3);
  for (const DataType from : all_types) {
    for (const DataType to : all_types) {
      const AnyTensor input = random.tensor(random.info(from, {20 + random.edge_size()}), -300, 300);
      for (const bool wrap : {false, true})
        check_against_reference(CastParams{wrap}, {detail::text(from, " to ", to), {input}, {}, {{to}}},
                                exact);
    }
  }
}

TEST_CASE("floats round to the nearest even half, and overflow to infinity") {
  check_values(ConvertFp32ToFp16Params{},
               {row({2049.F, 2051.F, 65519.F, 65520.F, -1e9F, 0x1p-24F, not_a_number})},
               row({half(2048), half(2052), half(65504), half(infinity), half(-infinity), half::from_bits(1),
                    half(not_a_number)}));
}

TEST_CASE("Quantize rounds ties to even, saturates and requantises") {
  check_values(QuantizeParams{}, {row({0.25F, 0.75F, -0.75F, 1e9F, -infinity, not_a_number})},
               row<std::uint16_t>({9, 11, 7, 65535, 0, 9}, {0.5F, 9}));
  check_values(QuantizeParams{}, {row<std::int8_t>({-128, -1, 0, 127}, {0.1F, -3})},
               row<std::uint8_t>({0, 127, 128, 255}, {0.1F, 125}));
  check_values(QuantizeParams{}, {row<std::int16_t>({1, 3, -5, 999}, {0.1F})},
               row<std::int8_t>({0, 2, -2, 127}, {0.2F}));
  const Quantization rows = Quantization::per_channel({0.5F, 2}, 0);
  const AnyTensor real = Tensor<float>::from({2, 2}, {1, -2, 4, 8});
  const AnyTensor stored = Tensor<std::int8_t>::from({2, 2}, {2, -4, 2, 4}, rows);
  check_values(QuantizeParams{}, {real}, stored);
  check_values(DequantizeParams{}, {stored}, real);
}

template <class Params>
void check_conversions(Random& random) {
  for (const DataType from : types_of(Params{})) {
    for (const DataType to : detail::data_types(typename detail::Definition<Params>::OutputTypes{})) {
      for (const int axis : {-1, 0, 1, 2}) {
        const Shape shape{3, random.edge_size(), 5};
        const auto info = [&](DataType type) {
          TensorInfo result = random.info(type, shape);
          if (type == DataType::int32) result.quantization = {0.01F};
          if (axis < 0 || detail::is_float(type) || random.chance(0.3F)) return result;
          std::vector<float> scales(shape[axis]);
          std::generate(scales.begin(), scales.end(), [&] { return random.real(0.01F, 0.03F); });
          return TensorInfo{type, shape, Quantization::per_channel(scales, axis)};
        };
        check_against_reference(Params{},
                                {detail::text(from, " to ", to, ", axis ", axis),
                                 {random.tensor(info(from), -3, 3)},
                                 {},
                                 {info(to)}},
                                exact);
      }
    }
  }
}

TEST_CASE("conversions give the reference's bytes, per tensor and per channel") {
  Random random(4);
  check_conversions<QuantizeParams>(random);
  check_conversions<DequantizeParams>(random);
}

TEST_CASE("Fill stores a real value in any type") {
  check_values(FillParams{{2}, 16777217}, {}, row({16777217, 16777217}));
  check_values(FillParams{{3}, -1.5}, {}, row<std::int8_t>({1, 1, 1}, {0.5F, 4}));
  check_values(FillParams{{1}, 1000}, {}, row<std::uint8_t>({255}));
  for (const DataType type : all_types) {
    for (const int size : {0, 67, 200001})
      check_against_reference(FillParams{{size}, -7}, {.name = detail::text(type), .outputs = {{type}}},
                              exact);
  }
  Tensor<float> y({2});
  Fill<float>(Cpu(), {.shape = {2}, .value = 3})(y);
  CHECK(y(1) == 3);
}

TEST_CASE("a table follows its tensors' scales, in place and without allocating") {
  Activation<std::int8_t> relu{Cpu()};
  std::array<std::int8_t, 3> x{-5, 10, 40};
  const auto call = [&](int size, float output_scale) {
    relu(TensorView<std::int8_t>(x.data(), {size}, {1}),
         TensorView<std::int8_t>(x.data(), {size}, {output_scale}));
  };
  call(3, 1);
  CHECK(x == std::array<std::int8_t, 3>{0, 10, 40});
  CHECK(count_allocations([&] { call(2, 2); }) == 0);
  CHECK(x == std::array<std::int8_t, 3>{0, 5, 40});
}

TEST_CASE("a raised limit lets no index wrap") {
  const Limits before = std::exchange(limits(), {.tensor_elements = std::int64_t{1} << 40});
  const TensorInfo square{DataType::float32, {1 << 16, 1 << 16}};
  const TensorInfo line{DataType::float32, {square.shape.size()}};
  CHECK_NOTHROW(Abs<float>(Cpu()).prepare(square, square));
  CHECK_THROWS_WITH(Abs<float>(Cpu()).prepare(line, line), mentions("too large for 32-bit indices"));
#if WEFT_TEST_OPENCL
  CHECK_THROWS_AS((Abs<float, OpenCL>(gpu()).prepare(square, square)), ResourceError);
#endif
  limits() = before;
}

TEST_CASE("unary maps refuse what they cannot do") {
  const Cpu cpu;
  Tensor<float> x({2, 3});
  Tensor<float> transposed({3, 2});
  Tensor<std::int8_t> plain({2, 3});
  Tensor<std::int8_t> per_channel({2, 3}, Quantization::per_channel({1, 2}, 0));
  Tensor<std::int32_t> scaled({2, 3}, {0.5F, 1});
  CHECK_THROWS_WITH(Abs<float>(cpu)(x, transposed),
                    mentions("Abs: the output has the shape [3, 2], expected [2, 3]"));
  CHECK_THROWS_WITH(Abs<std::int8_t>(cpu)(per_channel, plain), mentions("expected a single scale"));
  CHECK_THROWS_WITH(Abs<std::int32_t>(cpu)(scaled, scaled), mentions("expected plain integers"));
  CHECK_THROWS_WITH((Quantize<float, std::int8_t>(cpu)(x, plain)), mentions("expected a scale"));
  CHECK_THROWS_WITH(Dequantize<std::int32_t>(cpu)(scaled, x), mentions("zero point 1"));
  CHECK_THROWS_WITH(Activation<float>(cpu, {.kind = Kind::bounded_relu, .min = 7}), mentions("min is 7"));
  CHECK_THROWS_WITH(Activation<float>(cpu, {.kind = static_cast<Kind>(99)}), mentions("kind is 99"));
  CHECK_THROWS_WITH(Fill<float>(cpu, {.shape = {6}})(x), mentions("expected [6]"));
  CHECK_THROWS_WITH(CustomUnary<float>(cpu, {.opencl = "x"}), mentions("cpu is empty"));
#if WEFT_TEST_OPENCL
  CHECK_THROWS_WITH((CustomUnary<float, OpenCL>(gpu(), {.cpu = [](auto value) { return value; }})),
                    mentions("opencl is empty"));
#endif
}

}  // namespace
}  // namespace weft::test::unary_map_test
