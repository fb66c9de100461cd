#include "weft/core/tensor.hpp"

#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

#include "support/catch.hpp"

namespace weft::test::tensor_test {
namespace {

TEST_CASE("a shape takes any integers, up to six of them") {
  CHECK(Shape{}.rank() == 0);
  CHECK(Shape{}.size() == 1);
  CHECK(Shape{2, std::size_t{3}, std::int8_t{4}} == Shape(std::vector<int>{2, 3, 4}));
  CHECK(Shape{2, 3, 4}.size(1, 3) == 12);
  CHECK(to_string(Shape{2, 0}) == "[2, 0]");
  CHECK_THROWS_WITH((Shape{1, 1, 1, 1, 1, 1, 1}), mentions("limit of 6"));
  CHECK_THROWS_WITH((Shape{2, -1}), mentions("dimension 1 is -1"));
}

TEST_CASE("a size in bytes never wraps around in a narrow address") {
  constexpr std::uint64_t bytes = (std::uint64_t{1} << 32) + 4;
  const TensorInfo info{DataType::float32, {bytes / 4}};
  if constexpr (sizeof(std::size_t) < sizeof(bytes)) {
    CHECK_THROWS_AS(AnyTensor(info), ResourceError);
    CHECK_THROWS_AS(detail::Buffer(bytes), ResourceError);
    CHECK_THROWS_WITH(detail::BufferLayout().add<float>(bytes / 4), mentions("past this system's limit"));
  } else {
    CHECK(info.bytes() == bytes);
  }
}

TEST_CASE("a tensor starts as zeros, and its copies are deep") {
  Tensor<float> tensor({2, 3});
  CHECK(std::vector(tensor.begin(), tensor.end()) == std::vector<float>(6));
  tensor(1, 2) = 5;
  CHECK(tensor.data()[5] == 5);
  Tensor<float> copy = tensor;
  copy(1, 2) = 6;
  CHECK(tensor(1, 2) == 5);
  const float* memory = copy.data();
  const AnyTensor any = std::move(copy);
  CHECK(any.data() == memory);
  CHECK(any.as<float>()(1, 2) == 6);
  CHECK_THROWS_WITH(any.as<std::int8_t>(), mentions("holds float32, expected int8"));
}

TEST_CASE("a tensor refuses the wrong number of values, and sizes that would overflow") {
  CHECK_THROWS_WITH(Tensor<float>::from({2, 2}, {1, 2, 3}), mentions("found 3 values, expected 4"));
  constexpr std::int64_t huge = std::int64_t{1} << 32;
  CHECK_THROWS_AS(Tensor<float>({huge, huge}), ResourceError);
  CHECK_THROWS_AS(Tensor<float>({huge, 0, huge}), ResourceError);
}

TEST_CASE("a view skips the gaps between rows") {
  std::array<std::uint8_t, 7> frame{1, 2, 3, 99, 4, 5, 6};
  const TensorView<std::uint8_t> dense(frame.data(), {2, 3});
  const auto padded = dense.with_strides({4, 1});
  CHECK_FALSE(padded.is_dense());
  CHECK(dense.with_strides({3, 1}).is_dense());
  CHECK(AnyView(padded).as<std::uint8_t>()(1, 0) == 4);
  const Tensor<std::uint8_t> copy(padded);
  CHECK(std::vector<int>(copy.begin(), copy.end()) == std::vector{1, 2, 3, 4, 5, 6});
  CHECK_THROWS_WITH(dense.with_strides({2, 1}), mentions("expected at least 3"));
  CHECK_THROWS_WITH(dense.with_strides({6, 2}), mentions("axis 1 is 2, expected 1"));
}

TEST_CASE("every finite half has the value that IEEE 754 defines, and floats round to the nearest even") {
  constexpr int infinity = 0x7c00;
  const auto value_of = [](int bits) {
    const int exponent = bits >> 10;
    return std::ldexp(static_cast<float>((bits & 1023) + (exponent > 0 ? 1024 : 0)),
                      std::max(exponent, 1) - 25);
  };
  int wrong = 0;
  for (int bits = 0; bits < infinity; ++bits) {
    const float value = value_of(bits);
    const float midway = (value + value_of(bits + 1)) / 2;
    const bool right = half::from_bits(bits) == value && half(value).bits() == bits &&
                       half(-value).bits() == (bits | 0x8000) && half(midway).bits() == bits + bits % 2 &&
                       half(std::nextafter(midway, 0.0F)).bits() == bits &&
                       half(std::nextafter(midway, 1e9F)).bits() == bits + 1;
    wrong += right ? 0 : 1;
  }
  CHECK(wrong == 0);
  CHECK(half(1e30F) == std::numeric_limits<float>::infinity());
  CHECK(std::isnan(half(std::numeric_limits<float>::quiet_NaN())));
}

}  // namespace
}  // namespace weft::test::tensor_test
