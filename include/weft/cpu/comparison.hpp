#pragma once

#include <cstdint>
#include <functional>

#include "weft/cpu/context.hpp"
#include "weft/ops/comparison.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"

namespace weft::inline v1::detail {

template <>
struct CpuFunction<ComparisonParams> {
  static MapRoutine routine(Features /*features*/, const ComparisonParams& params, DataType type) {
    switch (type) {
      case DataType::boolean: return on_stored(row<std::uint8_t>(params.kind));
      case DataType::int32: return on_stored(row<std::int32_t>(params.kind));
      case DataType::int64: return on_stored(row<std::int64_t>(params.kind));
      default: return from_reals(row<float>(params.kind));
    }
  }

 private:
  template <class T>
  static RowFunction row(ComparisonKind kind) {
    switch (kind) {
      case ComparisonKind::equal: return lane_row<std::uint8_t, T, T>(std::equal_to{});
      case ComparisonKind::not_equal: return lane_row<std::uint8_t, T, T>(std::not_equal_to{});
      case ComparisonKind::greater: return lane_row<std::uint8_t, T, T>(std::greater{});
      case ComparisonKind::greater_equal: return lane_row<std::uint8_t, T, T>(std::greater_equal{});
      case ComparisonKind::less: return lane_row<std::uint8_t, T, T>(std::less{});
      default: return lane_row<std::uint8_t, T, T>(std::less_equal{});
    }
  }
};

}  // namespace weft::inline v1::detail
#endif
