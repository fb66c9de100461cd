#pragma once

// What the tests of the unary and the broadcast maps share.

#include <array>
#include <initializer_list>
#include <limits>
#include <string>
#include <utility>
#include <vector>

#include "support/backends.hpp"
#include "support/catch.hpp"
#include "support/conformance.hpp"
#include "support/random.hpp"

#if WEFT_TEST_OPENCL
#include "weft/opencl/kernels/map.hpp"
#endif

namespace weft::test {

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
