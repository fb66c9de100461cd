#pragma once

#include <string>

#include "weft/core/tensor.hpp"

namespace weft::test {

/// An element passes if `|got - want| <= absolute + relative * |want|`, on stored values. NaN matches only
/// NaN, and an infinity only itself.
struct Tolerance {
  double absolute = 0;
  double relative = 0;
};

inline constexpr Tolerance exact{};

/// That of the conformance vectors: 1e-5 for float, 5e-3 for half, a step if quantised, else exact.
Tolerance usual_tolerance(const TensorInfo& info);

/// The same for float and half, and exact for every integer.
Tolerance same_bytes_if_integer(const TensorInfo& info);

/// Describes the first difference between two dense tensors, or returns an empty string.
std::string difference(const AnyConstView& got, const AnyConstView& want, Tolerance tolerance = exact);

}  // namespace weft::test
