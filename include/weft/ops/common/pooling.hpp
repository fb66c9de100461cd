#pragma once

#include <cstdint>

#include "weft/ops/common/reduction.hpp"
#include "weft/ops/common/window.hpp"

namespace weft::inline v1 {

/// `max` ignores padding and keeps a NaN. `l2` is the square root of the average square.
enum class PoolingKind : std::uint8_t { max, average, l2 };

}  // namespace weft::inline v1
