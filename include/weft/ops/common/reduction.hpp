#pragma once

#include <cstdint>

#include "weft/ops/common/clamp.hpp"
#include "weft/ops/common/functor.hpp"

namespace weft::inline v1 {

/// `all` and `any` take `bool`, and the others take numbers.
enum class ReduceKind : std::uint8_t { sum, mean, prod, min, max, all, any };

}  // namespace weft::inline v1
