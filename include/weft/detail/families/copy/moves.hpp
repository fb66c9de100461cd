#pragma once

// The model of the strided-copy family. An operator describes itself as a list of moves, and each backend
// has one kernel that runs such lists.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "weft/detail/core/strided_copy.hpp"
#include "weft/detail/operator/elements.hpp"

namespace weft::inline v1::detail {

/// The bytes of one element of any type.
struct alignas(std::int64_t) ElementBytes {
  std::array<std::byte, sizeof(std::int64_t)> bytes{};

  /// Fills a pattern with copies of the element.
  void repeat(DataType type, std::span<std::byte> pattern) const {
    const std::size_t mask = size_of(type) - 1;
    for (std::size_t index = 0; index < pattern.size(); ++index) pattern[index] = bytes[index & mask];
  }
};

/// How a tensor stores a real value: rounded to nearest even, and saturated if it holds integers.
inline ElementBytes stored_element(const TensorInfo& tensor, double real) {
  ElementBytes element;
  visit_type(tensor.type, [&]<class T>(T stored) {
    if constexpr (std::is_integral_v<T>) {
      const double steps = is_nan(static_cast<float>(real)) ? 0 : real / tensor.quantization.scale_at();
      const double value = std::nearbyint(steps) + tensor.quantization.zero_point;
      const auto [min, max] = range_of<T>;
      stored = static_cast<T>(value >= static_cast<double>(max)
                                  ? max
                                  : static_cast<Index>(std::max(value, static_cast<double>(min))));
    } else {
      stored = T(static_cast<float>(real));
    }
    std::memcpy(element.bytes.data(), &stored, sizeof stored);
  });
  return element;
}

/// Takes integers from one quantisation to another.
struct Rescaling {
  std::int32_t zero_point = 0;
  float scale = 1;
  Rounding rounding{};

  static Rescaling between(const TensorInfo& input, const TensorInfo& output) {
    return {input.quantization.zero_point, multiplier(input.quantization.scale_at(), output),
            Rounding(output)};
  }

  std::int32_t operator()(std::int32_t stored) const {
    return rounding(static_cast<float>(stored - zero_point) * scale);
  }
};

/// One box of an output, and where it comes from.
struct Move {
  /// The `input` of a move that repeats the list's fill value.
  static constexpr int fill = -1;

  StridedCopy copy{};
  int input = 0;
  int output = 0;
};

/// A stretch of one axis of a tensor, itself a box of two axes.
struct Segment {
  Index from_offset = 0;
  Index to_offset = 0;
  std::array<StridedCopy::Axis, 2> axes{};
  /// Whether it takes the fill value, and not the input.
  bool fills = false;
};

/// The segments into which one axis is cut.
class Segments {
 public:
  void push_back(const Segment& segment) {
    if (segment.axes[0].extent > 0 && segment.axes[1].extent > 0) items_[count_++] = segment;
  }

  std::span<const Segment> items() const { return {items_.data(), count_}; }

 private:
  /// Padding, content and padding, each with two ragged ends.
  static constexpr std::size_t capacity = 9;

  std::array<Segment, capacity> items_{};
  std::size_t count_ = 0;
};

/// Moves that write each element of the outputs once and read no output, so they may run in any order.
/// None is empty, and each has its axes in the order of the output's memory.
class MoveList {
 public:
  /// Keeps the memory, for planning again.
  void clear() { moves_.clear(); }

  /// For an operator that may need more moves on a smaller shape. Kernels make as much room as the list has.
  void reserve(std::size_t count) { moves_.reserve(count); }
  std::size_t capacity() const { return moves_.capacity(); }

  void add(const Move& move) {
    if (move.copy.size() > 0) moves_.push_back({move.copy.in_target_order(), move.input, move.output});
  }

  /// Adds a move for each way to choose one segment of every axis. It fills if any of those does.
  void add_product(std::span<const Segments> axes, const Move& outer = {}) {
    if (axes.empty()) return add(outer.input == Move::fill ? without_source(outer) : outer);
    for (const Segment& segment : axes.front().items()) {
      Move move = outer;
      move.copy.from_offset += segment.from_offset;
      move.copy.to_offset += segment.to_offset;
      for (const StridedCopy::Axis& axis : segment.axes) move.copy.push_back(axis);
      if (segment.fills) move.input = Move::fill;
      add_product(axes.subspan(1), move);
    }
  }

  void set_fill(const ElementBytes& value) { fill_ = value; }

  std::span<const Move> moves() const { return moves_; }
  const ElementBytes& fill() const { return fill_; }

 private:
  static Move without_source(Move move) {
    move.copy.from_offset = 0;
    for (StridedCopy::Axis& axis : move.copy.axes) axis.from_stride = 0;
    return move;
  }

  std::vector<Move> moves_;
  ElementBytes fill_;
};

}  // namespace weft::inline v1::detail
