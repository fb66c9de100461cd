#pragma once

// Moves in the form that kernels_cl/strided_copy.cl.j2 reads.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "weft/detail/families/copy/moves.hpp"
#include "weft/detail/opencl/runtime/kernel_arguments.hpp"

namespace weft::inline v1::detail {

struct DeviceAxis {
  Divisor extent{};
  std::int32_t from_stride = 0;
  std::int32_t to_stride = 0;
};

struct alignas(vector_bytes) DeviceMove {
  std::array<std::byte, vector_bytes> pattern{};
  std::int32_t first_group = 0;
  std::int32_t count = 0;
  /// A word has `1 << shift` bytes.
  std::int32_t shift = 0;
  /// Positions among the kernel's tensors.
  std::int32_t source = Move::fill;
  std::int32_t target = 0;
  std::int32_t from_offset = 0;
  std::int32_t to_offset = 0;
  std::int32_t rank = 0;
  /// A `DataType`, which is `none` for a plain copy.
  std::int32_t rescaled_type = 0;
  Rescaling rescaling{};
  /// Innermost first.
  std::array<DeviceAxis, StridedCopy::max_rank> axes{};

  /// From a copy that counts words of this size.
  static DeviceMove of(const StridedCopy& copy, std::size_t word_bytes) {
    DeviceMove move{.count = static_cast<std::int32_t>(copy.size()),
                    .shift = std::countr_zero(word_bytes),
                    .from_offset = static_cast<std::int32_t>(copy.from_offset),
                    .to_offset = static_cast<std::int32_t>(copy.to_offset),
                    .rank = copy.rank};
    std::transform(copy.axes.rend() - copy.rank, copy.axes.rend(), move.axes.begin(),
                   [](const StridedCopy::Axis& axis) {
                     return DeviceAxis{Divisor(axis.extent), static_cast<std::int32_t>(axis.from_stride),
                                       static_cast<std::int32_t>(axis.to_stride)};
                   });
    return move;
  }
};

/// A copy, counted in the widest words that its runs and strides allow.
struct WordCopy {
  StridedCopy copy;
  std::size_t word_bytes;

  static WordCopy of(const Move& move, std::size_t element_bytes) {
    const StridedCopy& copy = move.copy;
    const int outer = copy.rank - 1;
    const bool runs = outer >= 0 && copy.axes[outer].to_stride == 1 &&
                      (move.input == Move::fill || copy.axes[outer].from_stride == 1);
    if (!runs) return {copy, element_bytes};

    Index bits = static_cast<Index>(vector_bytes / element_bytes) | copy.axes[outer].extent |
                 copy.from_offset | copy.to_offset;
    for (int axis = 0; axis < outer; ++axis) bits |= copy.axes[axis].from_stride | copy.axes[axis].to_stride;
    const Index factor = bits & -bits;

    StridedCopy words{.from_offset = copy.from_offset / factor, .to_offset = copy.to_offset / factor};
    for (int axis = 0; axis < outer; ++axis) {
      words.push_back(
          {copy.axes[axis].extent, copy.axes[axis].from_stride / factor, copy.axes[axis].to_stride / factor});
    }
    words.push_back({copy.axes[outer].extent / factor, copy.axes[outer].from_stride, 1});
    return {words, element_bytes * static_cast<std::size_t>(factor)};
  }
};

struct DeviceTiling {
  Divisor column_tiles{};
  Divisor row_tiles{};
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  /// Between columns in the source, and between rows in the target.
  std::int32_t from_stride = 0;
  std::int32_t to_stride = 0;
};

}  // namespace weft::inline v1::detail
