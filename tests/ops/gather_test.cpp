#include <algorithm>
#include <cstdint>
#include <span>
#include <string>

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/conformance.hpp"
#include "support/device_kind.hpp"
#include "support/random.hpp"
#include "weft/cpu/gather.hpp"
#include "weft/cpu/gather_nd.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::gather_test {
namespace {

using Floats = Tensor<float>;
using Ints = Tensor<std::int32_t>;
using Longs = Tensor<std::int64_t>;

const Floats& table() {
  static const Floats values = Floats::from({2, 3}, {0, 1, 2, 3, 4, 5});
  return values;
}

/// Indices of either type, each below the length that it cycles to.
AnyTensor random_indices(Random& random, const Shape& shape, const Shape& lengths) {
  AnyTensor indices(TensorInfo{random.pick({DataType::int32, DataType::int64}), shape});
  for (int at = 0; at < shape.size(); ++at) {
    detail::store_integer(indices, at, random.integer(0, static_cast<int>(lengths[at % lengths.rank()]) - 1));
  }
  return indices;
}

AnyTensor random_input(Random& random, const Shape& shape) {
  return random.tensor(random.info(
      random.pick({DataType::uint8, DataType::float16, DataType::float32, DataType::int64}), shape));
}

TEST_CASE("Gather and GatherNd pass their conformance vectors") {
  const auto conform = [](const Subject& subject, const Vector& vector) {
    check_expected(subject, {vector.name, {vector.input(), vector.input("indices")}}, {vector.output()},
                   exact);
  };
  for (const Vector& vector : vectors("gather")) conform(GatherParams{vector.integer("axis")}, vector);
  for (const Vector& vector : vectors("gather_nd")) conform(GatherNdParams{}, vector);
}

TEST_CASE("Gather gives each batch its own indices") {
  const Problem problem{.inputs = {table(), Longs::from({2, 2}, {2, 0, 1, 1})}};
  for (const int batch_dims : {1, -1}) {
    check_expected(GatherParams{.axis = 1, .batch_dims = batch_dims}, problem,
                   {Floats::from({2, 2}, {2, 0, 4, 4})}, exact);
  }
}

TEST_CASE("GatherNd with empty rows of indices repeats the input") {
  check_expected(GatherNdParams{}, {.inputs = {Floats::from({2}, {7, 8}), Ints({2, 0})}},
                 {Floats::from({2, 2}, {7, 8, 7, 8})}, exact);
}

TEST_CASE("Gathers agree with the reference") {
  for (int seed = 0; seed < 60; ++seed) {
    const DeviceKind kind(seed % 2 == 1);
    Random random(seed);
    const std::string name = detail::text("seed ", seed);
    const Shape shape{random.integer(1, 3), random.integer(1, 4), random.integer(1, 9), random.edge_size()};
    const AnyTensor input = random_input(random, shape);

    const int axis = random.integer(0, 3);
    const int batch_dims = random.integer(0, axis);
    Shape picks(std::span(shape.begin(), batch_dims));
    for (int extra = random.integer(0, 2); extra > 0; --extra) picks.push_back(random.integer(1, 5));
    check_against_reference(GatherParams{axis, batch_dims},
                            {name, {input, random_indices(random, picks, {shape[axis]})}}, exact);

    const int depth = random.integer(1, 4);
    const AnyTensor rows =
        random_indices(random, {2, random.integer(1, 9), depth}, Shape(std::span(shape.begin(), depth)));
    check_against_reference(GatherNdParams{}, {name, {input, rows}}, exact);
  }
}

TEST_CASE("A gather that threads share agrees with the reference") {
  Random random(1);
  const Problem problem{
      .inputs = {random_input(random, {2, 5, 50, 7}), random_indices(random, {2, 3001}, {50})}};
  check_against_reference(GatherParams{.axis = 2, .batch_dims = 1}, problem, exact);
}

TEST_CASE("An index out of range throws before anything is written") {
  const std::int64_t bad = GENERATE(as<std::int64_t>(), -1, 3, std::int64_t{1} << 32);
  const Longs indices = Longs::from({2}, {1, bad});
  const auto message = mentions(detail::text(": an index is ", bad, ", expected at least 0 and below 3"));
  Floats columns({2, 2});
  Floats element(Shape{});
  CHECK_THROWS_WITH(Gather<float>(Cpu(), {.axis = 1})(table(), indices, columns), message);
  CHECK_THROWS_WITH((Gather<float, Reference>({}, {.axis = 1})(table(), indices, columns)), message);
  CHECK_THROWS_WITH(GatherNd<float>(Cpu())(table(), indices, element), message);
  CHECK(difference(columns, Floats({2, 2})).empty());

#if WEFT_TEST_OPENCL
  OpenCL& device = gpu();
  Gather<float, OpenCL>(device, {.axis = 1})(device.upload(table()), device.upload(indices),
                                             device.upload(columns));
  CHECK_THROWS_WITH(device.wait(), message);
  GatherNd<float, OpenCL> gather_nd(device);
  gather_nd(device.upload(table()), device.upload(indices), device.upload(element));
  CHECK_THROWS_WITH(device.wait(), message);
  CHECK_NOTHROW(device.wait());
#endif
}

TEST_CASE("Gathers refuse wrong shapes and types") {
  const auto refuses = [](const Subject& subject, const AnyTensor& indices, const std::string& message) {
    CHECK_THROWS_WITH(run_reference(subject, {.inputs = {table(), indices}}), mentions(message));
  };
  refuses(GatherParams{.axis = 2}, Ints({1}), "Gather: axis is 2");
  refuses(GatherParams{.axis = 0, .batch_dims = 1}, Ints({2}), "batch_dims is 1");
  refuses(GatherParams{.axis = 1, .batch_dims = 1}, Ints({3}), "the first 1 dimensions of [2, 3]");
  refuses(GatherParams{}, Ints({1, 1, 1, 1, 1, 1}), "too many axes");
  refuses(GatherParams{}, Floats({1}), "the index tensor has the type float32");
  refuses(GatherNdParams{}, Ints({3}), "GatherNd: the indices have the shape [3]");
}

}  // namespace
}  // namespace weft::test::gather_test
