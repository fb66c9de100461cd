#pragma once

// What the tests of several families share.

#include <algorithm>
#include <array>
#include <cmath>
#include <initializer_list>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/conformance.hpp"
#include "support/random.hpp"
#include "weft/detail/operator/elements.hpp"

namespace weft::test {

using detail::Index;

inline constexpr float infinity = std::numeric_limits<float>::infinity();
inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();
inline constexpr std::int32_t int_min = std::numeric_limits<std::int32_t>::min();
inline constexpr std::int32_t int_max = std::numeric_limits<std::int32_t>::max();
inline constexpr auto real_types = detail::data_types(detail::RealTypes{});
inline constexpr auto all_types = detail::data_types(detail::AllTypes{});

/// A tensor of rank 1.
template <class T = float>
AnyTensor row(std::initializer_list<T> values, const Quantization& quantization = {}) {
  return Tensor<T>::from({values.size()}, values, quantization);
}

inline void check_values(const Subject& subject, std::vector<AnyTensor> inputs, const AnyTensor& expected,
                         std::optional<Tolerance> tolerance = exact) {
  check_expected(subject, {std::string(subject.operation.name()), std::move(inputs)}, {expected}, tolerance);
}

/// Checks values worked out from an operator's definition, in float and then in each other real type.
/// The inputs are multiples of 1/4 from -16 to 16, which all of those types hold exactly.
inline void check_worked_example(const Subject& subject, const Tensor<float>& input,
                                 const Tensor<float>& expected, const std::vector<AnyTensor>& weights = {}) {
  const auto convert = [](const Tensor<float>& values, DataType type, float byte_scale) {
    Quantization quantization;
    if (type == DataType::int16) quantization = {byte_scale / 256};
    if (detail::is_8bit(type)) quantization = {byte_scale, type == DataType::int8 ? -7 : 131};
    AnyTensor converted(TensorInfo{type, values.shape(), quantization});
    for (Index at = 0; const float value : values) detail::store_real(converted, at++, value);
    return converted;
  };
  float reach = 1;
  for (const float value : expected) reach = std::max(reach, std::abs(value));
  for (const DataType type : real_types) {
    const Problem problem{
        detail::text(subject.operation.name(), " in ", type), {convert(input, type, 0.25F)}, weights};
    check_expected(subject, problem, {convert(expected, type, reach / 100)});
  }
}

inline void check_refused(const Subject& subject, const Problem& problem, const std::string& message) {
  CHECK_THROWS_WITH(run_reference(subject, problem), mentions(message));
}

/// Random floats with a few NaNs and infinities among them.
inline AnyTensor with_special_values(Random& random, const Shape& shape, int count) {
  AnyTensor tensor = random.tensor({DataType::float32, shape});
  for (; count > 0; --count) {
    detail::store_real(tensor, random.integer(0, static_cast<int>(shape.size()) - 1),
                       random.pick({not_a_number, infinity, -infinity}));
  }
  return tensor;
}

/// Runs a conformance case whose inputs have the usual names.
inline void check_vector(const Subject& subject, const Vector& vector,
                         std::optional<Tolerance> tolerance = {}) {
  Problem problem{.name = vector.name};
  for (const char* key : {"input", "input0", "input1", "alpha"}) {
    if (vector.inputs.contains(key)) problem.inputs.push_back(vector.input(key));
  }
  check_expected(subject, problem, {vector.output()}, tolerance);
}

inline void check_vectors(const Subject& subject, const std::string& op,
                          std::optional<Tolerance> tolerance = {}) {
  for (const Vector& vector : vectors(op)) check_vector(subject, vector, tolerance);
}

/// The types that an operator takes.
inline std::span<const DataType> types_of(const Subject& subject) {
  return detail::Validator(subject.operation).rules().types;
}

/// A function that divides or is transcendental may round a quantised result the other way.
enum class Arithmetic { exact, approximate };

inline Tolerance tolerance_of(Arithmetic arithmetic, const TensorInfo& output) {
  return arithmetic == Arithmetic::exact ? same_bytes_if_integer(output) : usual_tolerance(output);
}

}  // namespace weft::test
