#pragma once

// Kernels that work in float take the other element types through a small buffer. They are then compiled
// once, and not once for each type.

#include <array>
#include <cstddef>
#include <cstdint>

#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/cpu/targets/vectors.hpp"
#include "weft/detail/operator/real_coding.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

inline constexpr std::array<std::int32_t, max_lanes> lane_number_table{0, 1, 2,  3,  4,  5,  6,  7,
                                                                       8, 9, 10, 11, 12, 13, 14, 15};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/reduce/reals.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Applies a `RealCoding` to stretches of one element type. Positions count elements.
class RealConverter {
 public:
  RealCoding coding;

  RealConverter(Features features, DataType type) : bytes_(static_cast<Index>(size_of(type))) {
    visit_type<RealTypes>(type == DataType::boolean ? DataType::uint8 : type, [&]<class T>(T) {
      widen_ = WEFT_FOR_TARGET(features, widen_reals<T>);
      narrow_ = WEFT_FOR_TARGET(features, narrow_reals<T>);
    });
  }

  Index element_bytes() const { return bytes_; }
  bool is_float32() const { return bytes_ == sizeof(float); }

  void widen(const void* tensor, Index position, Index size, float* target) const {
    widen_(static_cast<const std::byte*>(tensor) + position * bytes_, target, size, coding);
  }

  void narrow(const float* source, void* tensor, Index position, Index size) const {
    narrow_(source, static_cast<std::byte*>(tensor) + position * bytes_, size, coding);
  }

 private:
  Index bytes_;
  void (*widen_)(const void*, float*, Index, const RealCoding&) = nullptr;
  void (*narrow_)(const float*, void*, Index, const RealCoding&) = nullptr;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
