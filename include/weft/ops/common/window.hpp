#pragma once

#include <array>
#include <cstdint>

#include "weft/core/tensor_info.hpp"
#include "weft/ops/common/layout.hpp"

namespace weft::inline v1 {

/// `valid` adds only the explicit `pads`. `same` pads so that the output has `ceil(input / stride)`
/// positions, with any odd element at the end.
enum class Padding : std::uint8_t { valid, same };

/// Explicit padding, with one entry for each spatial axis: `{.before = {1, 1}, .after = {0, 0}}`.
template <int Axes>
struct Pads {
  std::array<int, Axes> before{};
  std::array<int, Axes> after{};

  bool operator==(const Pads&) const = default;
};

}  // namespace weft::inline v1
