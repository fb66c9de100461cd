#include <algorithm>
#include <cstdint>

#include "ops/cases.hpp"
#include "support/allocations.hpp"
#include "weft/cpu/add.hpp"
#include "weft/cpu/batch_normalization.hpp"
#include "weft/cpu/bitwise.hpp"
#include "weft/cpu/comparison.hpp"
#include "weft/cpu/custom_map.hpp"
#include "weft/cpu/div.hpp"
#include "weft/cpu/floor_div.hpp"
#include "weft/cpu/logical_and.hpp"
#include "weft/cpu/logical_or.hpp"
#include "weft/cpu/maximum.hpp"
#include "weft/cpu/minimum.hpp"
#include "weft/cpu/mul.hpp"
#include "weft/cpu/neg.hpp"
#include "weft/cpu/pow.hpp"
#include "weft/cpu/prelu.hpp"
#include "weft/cpu/remainder.hpp"
#include "weft/cpu/select.hpp"
#include "weft/cpu/squared_difference.hpp"
#include "weft/cpu/sub.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::broadcast_map_test {
namespace {

constexpr std::array comparisons{ComparisonKind::equal,   ComparisonKind::not_equal,
                                 ComparisonKind::greater, ComparisonKind::greater_equal,
                                 ComparisonKind::less,    ComparisonKind::less_equal};

struct Binary {
  Subject subject;
  Arithmetic arithmetic = Arithmetic::exact;
};

std::vector<Binary> binary_operators() {
  std::vector<Binary> all{
      {AddParams{}},
      {AddParams{Clamp::relu6()}},
      {SubParams{}},
      {SubParams{Clamp::relu1()}},
      {MulParams{}},
      {MulParams{Clamp::relu()}},
      {DivParams{}, Arithmetic::approximate},
      {DivParams{.activation = Clamp::relu6(), .truncate = true}, Arithmetic::approximate},
      {FloorDivParams{}},
      {MaximumParams{}},
      {MinimumParams{}},
      {PowParams{}, Arithmetic::approximate},
      {PreluParams{}},
      {RemainderParams{}},
      {RemainderParams{.truncate = true}},
      {SquaredDifferenceParams{}},
      {LogicalAndParams{}},
      {LogicalOrParams{}},
      {CustomBinaryParams{.cpu = [](auto a, auto b) { return a * xsimd::abs(b); }, .opencl = "a * fabs(b)"}},
  };
  for (const ComparisonKind kind : comparisons) all.push_back({ComparisonParams{kind}});
  for (int kind = 0; kind <= static_cast<int>(BitwiseKind::shift_right); ++kind)
    all.push_back({BitwiseParams{static_cast<BitwiseKind>(kind)}});
  return all;
}

void check_shapes(Random& random, const Binary& binary, DataType type, const Shape& a, const Shape& b) {
  const Subject& subject = binary.subject;
  const TensorInfo output =
      random.info(subject.operation.get_if<ComparisonParams>() != nullptr ? DataType::boolean : type, {}, 3);
  check_against_reference(
      subject,
      {detail::text(subject.operation.name(), ' ', type, a, " with ", b),
       {random.tensor(random.info(type, a), -2, 2), random.tensor(random.info(type, b), -2, 2)},
       {},
       {output}},
      tolerance_of(binary.arithmetic, output));
}

/// A shape of rank 0 to 6, with one long axis.
Shape random_shape(Random& random) {
  Shape shape;
  for (int axis = random.integer(0, Shape::max_rank); axis > 0; --axis) shape.push_back(random.integer(1, 3));
  if (shape.rank() > 0) shape[random.integer(0, shape.rank() - 1)] = random.edge_size();
  return shape;
}

/// A shape that broadcasts to `whole`.
Shape random_part(Random& random, const Shape& whole) {
  Shape part;
  for (int axis = random.chance(0.3F) ? random.integer(0, whole.rank()) : 0; axis < whole.rank(); ++axis)
    part.push_back(random.chance(0.35F) ? 1 : whole[axis]);
  return part;
}

TEST_CASE("broadcast maps pass the conformance vectors") {
  for (const Vector& vector : vectors("add")) check_vector(AddParams{vector.activation()}, vector);
  for (const Vector& vector : vectors("sub")) check_vector(SubParams{vector.activation()}, vector);
  for (const Vector& vector : vectors("mul")) check_vector(MulParams{vector.activation()}, vector);
  for (const Vector& vector : vectors("div")) check_vector(DivParams{vector.activation()}, vector);
  check_vectors(LogicalAndParams{}, "logical_and");
  check_vectors(LogicalOrParams{}, "logical_or");
  check_vectors(MaximumParams{}, "maximum");
  check_vectors(MinimumParams{}, "minimum");
  check_vectors(PreluParams{}, "prelu");
  for (const Vector& vector : vectors("comparison")) {
    const auto* kind = std::find_if(comparisons.data(), comparisons.data() + comparisons.size(),
                                    [&](auto each) { return to_string(each) == vector.word("function"); });
    REQUIRE(kind != comparisons.data() + comparisons.size());
    check_vector(ComparisonParams{*kind}, vector);
  }
  for (const Vector& vector : vectors("batch_normalization")) {
    check_expected(
        BatchNormalizationParams{vector.integer("axis"), vector.real("epsilon")},
        {vector.name,
         {vector.input()},
         {vector.input("gamma"), vector.input("beta"), vector.input("mean"), vector.input("variance")}},
        {vector.output()});
  }
}

TEST_CASE("broadcast maps agree with the reference on every type") {
  Random random(1);
  for (const Binary& binary : binary_operators()) {
    for (const DataType type : types_of(binary.subject)) {
      const Shape flat{200 + random.edge_size()};
      check_shapes(random, binary, type, flat, flat);
      const Shape shape = random_shape(random);
      check_shapes(random, binary, type, random_part(random, shape), random_part(random, shape));
    }
  }
}

TEST_CASE("a maximum or a minimum of tensors of one scale agrees with the reference") {
  Random random(1);
  for (const DataType type : {DataType::int8, DataType::uint8, DataType::int16}) {
    const TensorInfo info = random.info(type, {203});
    const Problem problem{detail::text(type), {random.tensor(info), random.tensor(info)}, {}, {info}};
    check_against_reference(MaximumParams{}, problem, exact);
    check_against_reference(MinimumParams{}, problem, exact);
  }
}

TEST_CASE("either input broadcasts along any axes") {
  Random random(2);
  for (int round = 0; round < 200; ++round) {
    const Shape shape = random_shape(random);
    const DataType type =
        random.pick({DataType::float32, DataType::float16, DataType::int8, DataType::int16});
    check_shapes(random, {SubParams{}}, type, random_part(random, shape), random_part(random, shape));
  }
}

TEST_CASE("broadcasts larger than a tile are cut into blocks and shared by threads") {
  Random random(3);
  const std::vector<std::pair<Shape, Shape>> shapes{
      {{140001}, {140001}}, {{140001}, {}},      {{47001, 3}, {3}},        {{48, 48, 1}, {1, 17}},
      {{3, 1}, {3, 5000}},  {{5000}, {3, 5000}}, {{7, 1, 600}, {7, 9, 1}}, {{400, 1, 3}, {400, 4, 3}},
      {{2, 0, 3}, {1, 3}},
  };
  for (const auto& [a, b] : shapes) {
    for (const DataType type : {DataType::float32, DataType::float16, DataType::uint8})
      check_shapes(random, {SubParams{Clamp::relu1()}}, type, a, b);
  }
}

#if WEFT_TEST_OPENCL
TEST_CASE("narrow tensors that fill a device are streamed") {
  Random random(4);
  const Shape shape{gpu().device().compute_units, 1027, 16};
  for (const DataType type : {DataType::float16, DataType::int8, DataType::uint8, DataType::int16}) {
    check_shapes(random, {SubParams{Clamp::relu1()}}, type, shape, shape);
    check_against_reference(NegParams{}, {detail::text(type), {random.tensor(random.info(type, shape))}});
    auto add = detail::make_operator(gpu(), AddParams{}, type);
    const TensorInfo info = random.info(type, shape);
    add.prepare(std::array{info, info}, std::array{info});
    CHECK(add.variant() == "streamed");
  }
}
#endif

TEST_CASE("a column and a row repeat in every lane") {
  Tensor<float> column({1, 10, 1});
  Tensor<float> image({1, 10, 3});
  Tensor<float> expected({1, 10, 3});
  for (int y = 0; y < 10; ++y) {
    column(0, y, 0) = static_cast<float>(y);
    for (int x = 0; x < 3; ++x) {
      image(0, y, x) = static_cast<float>(x + 1);
      expected(0, y, x) = static_cast<float>(y * (x + 1));
    }
  }
  check_values(MulParams{}, {column, image}, expected);
  check_values(MulParams{}, {column, row({1.F, 2.F, 3.F})}, expected);
}

TEST_CASE("every pair of special values gives the reference's result") {
  const std::initializer_list<float> special{not_a_number, infinity, -infinity, 0.F,  -0.F, 1.F,
                                             -1.F,         2.F,      -3.F,      0.5F, 6.F};
  const AnyTensor column = Tensor<float>::from({special.size(), 1}, special);
  for (const Binary& binary : binary_operators()) {
    const Operation& operation = binary.subject.operation;
    if (types_of(binary.subject)[0] != DataType::float32) continue;
    const DataType output =
        operation.get_if<ComparisonParams>() != nullptr ? DataType::boolean : DataType::float32;
    check_against_reference(binary.subject,
                            {std::string(operation.name()), {column, row(special)}, {}, {{output}}});
  }
  const std::vector pair{row({not_a_number, 1.F, 1.F}), row({1.F, not_a_number, 2.F})};
  check_values(MaximumParams{}, pair, row({not_a_number, not_a_number, 2.F}));
  check_values(MinimumParams{}, pair, row({not_a_number, not_a_number, 1.F}));
  check_values(AddParams{Clamp::relu1()}, pair, row({not_a_number, not_a_number, 1.F}));
}

TEST_CASE("int32 arithmetic is exact, wraps, and survives any divisor") {
  const std::vector quotients{row({7, -7, 7, -7, 5, int_min, 16777217}), row({2, 2, -2, -2, 0, -1, 1})};
  const AnyTensor floored = row({3, -4, -4, 3, 0, int_min, 16777217});
  check_values(DivParams{}, quotients, floored);
  check_values(FloorDivParams{}, quotients, floored);
  check_values(DivParams{.truncate = true}, quotients, row({3, -3, -3, 3, 0, int_min, 16777217}));
  check_values(DivParams{Clamp::relu6()}, quotients, row({3, 0, 0, 3, 0, 0, 6}));
  check_values(AddParams{}, {row({int_max, 16777216}), row({1})}, row({int_min, 16777217}));
  check_values(MulParams{}, {row({65537, -3}), row({65537})}, row({131073, -196611}));
  check_values(PowParams{}, {row({3, -2, 2, -1, 0}), row({19, 3, -1, -3, 0})},
               row({1162261467, -8, 0, -1, 1}));
  check_values(ComparisonParams{ComparisonKind::less},
               {row<std::int64_t>({INT64_MAX - 1, INT64_MAX}), row<std::int64_t>({INT64_MAX})},
               row({true, false}));
}

TEST_CASE("int64 arithmetic is exact, wraps, and survives any divisor") {
  const auto longs = [](std::initializer_list<std::int64_t> values) { return row(values); };
  constexpr std::int64_t large = (std::int64_t{1} << 60) + 1;
  const std::vector quotients{longs({-7, 7, 5, INT64_MIN, large}), longs({2, -2, 0, -1, 1})};
  check_values(DivParams{}, quotients, longs({-4, -4, 0, INT64_MIN, large}));
  check_values(FloorDivParams{}, quotients, longs({-4, -4, 0, INT64_MIN, large}));
  check_values(DivParams{.truncate = true}, quotients, longs({-3, -3, 0, INT64_MIN, large}));
  const std::vector pair{longs({INT64_MAX, large, -3}), longs({2})};
  check_values(AddParams{}, pair, longs({INT64_MIN + 1, large + 2, -1}));
  check_values(AddParams{Clamp::relu()}, pair, longs({0, large + 2, 0}));
  check_values(SubParams{Clamp::relu6()}, pair, longs({6, 6, 0}));
  check_values(MulParams{}, pair, longs({-2, 2 * large, -6}));
  check_values(MaximumParams{}, pair, longs({INT64_MAX, large, 2}));
  check_values(MinimumParams{}, {longs({large, large + 2}), longs({large + 1})}, longs({large, large + 1}));
  check_values(SquaredDifferenceParams{}, {longs({3000000001, INT64_MIN}), longs({1})},
               longs({9000000000000000000, 1}));
  check_values(PowParams{}, {longs({3, 2, -1}), longs({39, std::int64_t{1} << 32, INT64_MIN + 1})},
               longs({4052555153018976267, 0, -1}));
}

TEST_CASE("operators without conformance vectors follow their definitions") {
  const std::vector pair{row({6.F, -7.F, 4.F, 21.F}), row({3.F, 2.F, 0.5F, -7.F})};
  check_values(FloorDivParams{}, pair, row({2.F, -4.F, 8.F, -3.F}));
  check_values(SquaredDifferenceParams{}, pair, row({9.F, 81.F, 12.25F, 784.F}));
  check_values(PowParams{}, pair, row({216.F, 49.F, 2.F, 5.5522e-10F}), std::nullopt);
  check_values(DivParams{Clamp::relu6()}, pair, row({2.F, 0.F, 6.F, 0.F}), std::nullopt);
  check_values(DivParams{},
               {row<std::uint8_t>({22, 4, 12}, {0.5F, 10}), row<std::uint8_t>({8, 6, 0}, {0.25F})},
               row<std::uint8_t>({130, 80, 255}, {0.1F, 100}));
}

TEST_CASE("int16 sums and products are rounded once, at their extremes too") {
  const AnyTensor a = row<std::int16_t>({32767, -32768, 3, 1}, {1, -32768});  // 65535, 0, 32771, 32769
  const AnyTensor b = row<std::int16_t>({32767, -32768, 1, 1}, {0.5F, -32768});
  check_values(AddParams{}, {a, b}, row<std::int16_t>({24576, 0, 12289, 12288}, {4}));
  check_values(SubParams{}, {a, b}, row<std::int16_t>({32767, 0, 16386, 16384}, {1}));
  check_values(MulParams{}, {a, b}, row<std::int16_t>({16384, 0, 4096, 4096}, {131072}));
}

TEST_CASE("Select copies elements of any type, and broadcasts all three inputs") {
  check_values(SelectParams{},
               {Tensor<bool>::from({2, 1}, {true, false}), row({1.F, not_a_number}), row({-infinity})},
               Tensor<float>::from({2, 2}, {1, not_a_number, -infinity, -infinity}));
  Random random(4);
  for (const DataType type : all_types) {
    for (int round = 0; round < 4; ++round) {
      const Shape shape = random_shape(random);
      const Quantization quantization = random.quantization(type);
      const auto choice = [&] { return random.tensor({type, random_part(random, shape), quantization}); };
      check_against_reference(
          SelectParams{},
          {detail::text(type, shape),
           {random.tensor({DataType::boolean, random_part(random, shape)}), choice(), choice()},
           {},
           {{type, {}, quantization}}},
          exact);
    }
  }
}

TEST_CASE("BatchNormalization takes any axis and type") {
  Random random(5);
  for (const DataType type : real_types) {
    for (const int axis : {0, 1, -1}) {
      const Shape shape{3, random.edge_size(), random.edge_size(40)};
      const auto constant = [&](float low) {
        return random.tensor({DataType::float32, {shape[(axis + 3) % 3]}}, low, 1);
      };
      const TensorInfo output = random.info(type, shape);
      check_against_reference(
          BatchNormalizationParams{.axis = axis, .activation = axis == 1 ? Clamp::relu() : Clamp{}},
          {detail::text(type, shape, axis),
           {random.tensor(random.info(type, shape))},
           {constant(-1), constant(-1), constant(-1), constant(0.1F)},
           {output}},
          usual_tolerance(output));
    }
  }
}

TEST_CASE("a broadcast map runs in place, and plans for smaller shapes without allocating") {
  Add<float> add{Cpu()};
  Tensor<float> x({2000, 3});
  const auto bias = Tensor<float>::from({3}, {1, 2, 3});
  add(x, bias, x);
  const TensorView<float> part(x.data(), {2, 3});
  CHECK(count_allocations([&] { add(part, part, part); }) == 0);
  CHECK(x(1, 2) == 6);
  CHECK(x(1999, 2) == 3);
}

TEST_CASE("broadcast maps refuse what they cannot do") {
  const Cpu cpu;
  Tensor<float> x({2, 3});
  const Tensor<float> two({2});
  const Tensor<float> three({3});
  CHECK_THROWS_WITH(Add<float>(cpu)(x, two, x),
                    mentions("Add: an input has the shape [2], expected one that broadcasts with [2, 3]"));
  CHECK_THROWS_WITH(Add<float>(cpu)(three, three, x), mentions("expected [3]"));
  CHECK_THROWS_WITH(Mul<float>(cpu, {.activation = {1, 0}}), mentions("min is 1"));
  CHECK_THROWS_WITH(BatchNormalization<float>(cpu, {}, two, two, three, two),
                    mentions("the mean has the shape [3]"));
  CHECK_THROWS_WITH(BatchNormalization<float>(cpu, {}, two, two, two, two)(x, x), mentions("3 channels"));
  CHECK_THROWS_WITH(BatchNormalization<float>(cpu, {.axis = 2}, two, two, two, two)(x, x),
                    mentions("axis is 2"));
  Tensor<std::int8_t> fine({2}, {0.5F});
  const Tensor<std::int8_t> coarse({2}, {2});
  CHECK_THROWS_WITH(Select<std::int8_t>(cpu)(Tensor<bool>({2}), fine, coarse, fine),
                    mentions("expected the output's scale 0.5"));
}

}  // namespace
}  // namespace weft::test::broadcast_map_test
