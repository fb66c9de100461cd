#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>

#include "weft/detail/core/buffer.hpp"
#include "weft/detail/cpu/targets/vectors.hpp"
#include "weft/detail/families/map/broadcast.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Some elements, `stride` bytes apart, each of which is to fill a stretch of bytes.
struct Repetition {
  const std::byte* source;
  Index element_bytes;
  Index elements;
  Index stride;
  Index stretch_bytes;
};

/// Calls `visit(Word{})` with the unsigned type of an element's size, for code that only moves elements.
template <class Visit>
decltype(auto) visit_word(DataType type, const Visit& visit) {
  switch (size_of(type)) {
    case 1: return visit(std::uint8_t{});
    case 2: return visit(std::uint16_t{});
    case 4: return visit(std::uint32_t{});
    default: return visit(std::uint64_t{});
  }
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/map/blocks.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Cuts a map's output into contiguous blocks that fit a tile: whole inner axes, and a stretch of steps along
/// the next. Within a block an input is either contiguous too, or is written out in full by `expand`. So a
/// row function never meets a short row or a stride, be the last axis 3 long.
class MapBlocks {
 public:
  struct Block {
    Broadcast::Offsets inputs{};
    Index output = 0;
    Index steps = 0;
    Index size = 0;
  };

  /// How far past a block `expand` may write.
  static constexpr std::size_t overrun_bytes = max_lanes * sizeof(float);

  MapBlocks() = default;

  MapBlocks(Features features, const Broadcast& broadcast, Index tile)
      : repeat_(WEFT_FOR_TARGET(features, repeat_elements)), broadcast_(broadcast) {
    while (axis_ + 1 < broadcast.rank && inner_ * extent() <= tile) inner_ *= broadcast.axes[axis_++].extent;
    steps_ = tile / inner_;
    if (steps_ > max_lanes) steps_ -= steps_ % max_lanes;
    stretches_ = divide_up(extent(), steps_);
    count_ = broadcast.size / (inner_ * extent()) * stretches_;
  }

  Index count() const { return count_; }
  bool needs_expanding(int input) const { return broadcast_.repeats(input, axis_ + 1); }

  /// The blocks that lie wholly among these elements of the output.
  IndexRange within(IndexRange elements) const {
    const auto holding = [&](Index element) {
      const Index position = element / inner_;
      return position / extent() * stretches_ + position % extent() / steps_;
    };
    return {elements.first == 0 ? 0 : holding(elements.first - 1) + 1, holding(elements.last)};
  }

  Block operator[](Index index) const {
    const Index outer = count_ == stretches_ ? 0 : index / stretches_;
    const Index first = (index - outer * stretches_) * steps_;
    const Index position = outer * extent() + first;
    const Index steps = std::min(steps_, extent() - first);
    return {broadcast_.offsets(position, axis_), position * inner_, steps, steps * inner_};
  }

  /// Writes the elements that an input gives to a block, starting from the first of them.
  void expand(const Block& block, int input, DataType type, const std::byte* source, std::byte* tile) const {
    expand({input, static_cast<Index>(size_of(type)), axis_, block.steps, inner_}, source, tile);
  }

 private:
  /// Some steps along an axis of an input, each of `inner` elements.
  struct Slab {
    int input;
    Index element_bytes;
    int axis;
    Index steps;
    Index inner;
  };

  Index extent() const { return broadcast_.axes[axis_].extent; }

  void expand(const Slab& slab, const std::byte* source, std::byte* target) const {
    const Index word = slab.element_bytes;
    const Index stride = broadcast_.axes[slab.axis].strides[slab.input] * word;
    const Index step_bytes = slab.inner * word;
    const Index bytes = slab.steps * step_bytes;
    if (slab.axis == 0) {
      if (stride == 0) return repeat_({source, word, 1, 0, bytes}, target);
      std::memcpy(target, source, bytes);
      return;
    }
    const Broadcast::Axis& next = broadcast_.axes[slab.axis - 1];
    const Slab step{slab.input, word, slab.axis - 1, next.extent, slab.inner / next.extent};
    if (stride == 0) {
      expand(step, source, target);
      for (Index done = step_bytes; done < bytes; done *= 2)
        std::memcpy(target + done, target, std::min(done, bytes - done));
    } else if (step.axis == 0 && next.strides[slab.input] == 0) {
      repeat_({source, word, slab.steps, stride, step_bytes}, target);
    } else {
      for (Index index = 0; index < slab.steps; ++index)
        expand(step, source + index * stride, target + index * step_bytes);
    }
  }

  void (*repeat_)(const Repetition&, std::byte* target) = nullptr;
  Broadcast broadcast_;
  /// The axis that is cut into `stretches_` stretches of `steps_`, each step being `inner_` elements.
  int axis_ = 0;
  Index inner_ = 1;
  Index steps_ = 0;
  Index stretches_ = 0;
  Index count_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
