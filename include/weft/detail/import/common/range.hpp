#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>

#include "weft/detail/import/common/shape_operations.hpp"

namespace weft::inline v1::detail {

/// Floats are divided in their own precision, which decides whether 0.01 goes into 1 a hundred times.
template <class T>
double range_length(T start, T limit, T step) {
  if constexpr (std::is_integral_v<T>) {
    if (step == 0 || (step > 0 ? limit < start : limit > start)) return -1;
    const std::uint64_t distance =
        wrapping(Index{std::max(start, limit)}) - wrapping(Index{std::min(start, limit)});
    const std::uint64_t stride = magnitude(Index{step});
    const std::uint64_t length = distance == 0 ? 0 : (distance - 1) / stride + 1;
    return static_cast<double>(length);
  } else {
    const T distance(static_cast<float>(limit) - static_cast<float>(start));
    return std::ceil(static_cast<float>(T(static_cast<float>(distance) / static_cast<float>(step))));
  }
}

/// The start, the limit and the step.
template <class T>
std::array<T, 3> range_bounds(std::span<const AnyConstView> operands) {
  const auto operand = [&](int index) {
    const AnyConstView& scalar = operands[index];
    const bool is_plain = sizeof(T) >= sizeof(std::int32_t) || !scalar.quantization().is_quantized();
    require(scalar.type() == data_type_of<T> && scalar.size() == 1 && is_plain, "a bound of the range is ",
            scalar.info(), " with ", scalar.quantization(), ", expected one plain ", data_type_of<T>);
    return *data_as<T>(scalar);
  };
  return {operand(0), operand(1), operand(2)};
}

/// Each element is the one before plus the step, rounded to the type.
template <class T>
AnyTensor make_range(std::span<const AnyConstView> operands) {
  constexpr double longest = 1 << 20;
  auto [value, limit, step] = range_bounds<T>(operands);
  const double count = range_length(value, limit, step);
  require(count >= 0 && count <= longest, "the range has ", count, " elements, expected 0 to ", longest);
  AnyTensor range(TensorInfo{data_type_of<T>, {static_cast<Index>(count)}});
  for (Index position = 0; position < range.shape()[0]; ++position) {
    data_as<T>(range.view())[position] = value;
    if constexpr (std::is_integral_v<T>) {
      value = static_cast<T>(wrapping(Index{value}) + wrapping(Index{step}));
    } else {
      value = T(static_cast<float>(value) + static_cast<float>(step));
    }
  }
  return range;
}

/// Adds the numbers from `start` up to, and without, `limit`.
inline Value add_range(GraphBuilder& builder, Value start, Value limit, Value step, const std::string& name) {
  const DataType type = builder.graph().info(start).type;
  const auto make = [type](const Sizes& sizes) {
    return visit_type<ArithmeticTypes>(type, [&]<class T>(T) { return make_range<T>(sizes.values); });
  };
  return builder.add(planned_value({type, {1}}, false, 3, make), {start, start, limit, step}, name,
                     {{type}})[0];
}

}  // namespace weft::inline v1::detail
