#pragma once

// The instructions that matrix products need beyond the vector interface, for each instruction set.
//
// A "dot" is a struct that describes one multiply-accumulate instruction. In one step it adds to each lane
// of a `Sum` the products of `depth` consecutive `Input`s with that lane's `depth` consecutive `Weight`s:
//
//     load_weights(p)           the weights of `lanes` lanes
//     load_input(p)             the inputs of one step, in every lane
//     add(sum, input, weights)
//
// Where an instruction can pick its input from a lane, `load_group(p)` fetches the inputs of `group` steps
// at once and `add<Step>` uses one of them.
//
// A target lists its dots for each kind of data, the best first: `ByteDots`, `WordDots`, `HalfDots`, and
// `LaneDots` for depthwise layers of bytes. Each but the last of a list names the features that it `needs`.
//
// A dot may name a `Narrow` one, whose vectors hold half as many `columns` of twice the depth. Each column is
// then summed in two neighbouring lanes, and `join` adds those of two vectors into one.
//
// A dot of words may name a `Compact` one, whose weights stay bytes until they are loaded.
//
// A dot that depthwise kernels can use has `interleave(rows)`, which puts a byte of each of three rows in
// each lane, and `add_lanes`, which takes a different input in each lane.
//
// `NibbleDots` are for block weights. `add(sum, nibbles, inputs)` multiplies the four bytes of each lane,
// which are from 0 to 15, by four signed ones. A sum may be held in two halves of 16 bits, which is enough
// for eight calls, and `widen` then gives it whole.
//
// For storing bytes: `pack_bytes` narrows four vectors to unsigned bytes with saturation, adding
// `zero_points` (16-bit lanes) and keeping above `lowest` (8-bit lanes); `store_first_bytes` stores some of
// those, after any that are `Skipped`; `store_low_bytes` stores the low byte of each lane.

#include "weft/detail/cpu/targets/vectors.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Returns `visit(Dot{})` for the first dot of a list that needs no other features than these.
template <class Dot, class... Others, class Visit>
decltype(auto) visit_best_dot(TypeList<Dot, Others...> /*dots*/, [[maybe_unused]] Features features,
                              const Visit& visit) {
  if constexpr (sizeof...(Others) > 0) {
    if (!features.has(Dot::needs)) return visit_best_dot(TypeList<Others...>{}, features, visit);
  }
  return visit(Dot{});
}

/// `Rounding` to either 8-bit type, with what `ByteRounding` repeats in its vectors.
struct ByteBounds {
  Rounding rounding{};
  std::int32_t zero_points = 0;
  std::int32_t lowest = 0;
  std::int32_t flip = 0;

  ByteBounds() = default;

  ByteBounds(const Rounding& steps, bool is_signed) : rounding(steps) {
    constexpr std::uint32_t each_word = 0x00010001;
    constexpr std::uint32_t each_byte = 0x01010101;
    const int to_unsigned = is_signed ? 128 : 0;
    const int zero_point = steps.zero_point + to_unsigned;
    zero_points = static_cast<std::int32_t>(zero_point * each_word);
    lowest = static_cast<std::int32_t>(((static_cast<int>(steps.min) + zero_point) & 0xff) * each_byte);
    flip = static_cast<std::int32_t>(to_unsigned * each_byte);
  }
};

/// Where a vector of channels starts. The last overlaps the one before it, and so needs no mask.
constexpr Index first_channel(Index vector, Index lanes, Index channels) {
  return std::max<Index>(std::min(vector * lanes, channels - lanes), 0);
}

/// The zero point of an 8-bit tensor whose top bits are flipped, which turns int8 into uint8 and back.
inline int flipped_zero_point(const TensorInfo& bytes) {
  return bytes.quantization.zero_point + (bytes.type == DataType::int8 ? 128 : -128);
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_TARGET_FILE products.inc
#include "weft/detail/cpu/targets/each.inc"

#define WEFT_KERNELS "weft/detail/cpu/targets/byte_rounding.inc"
#include "weft/detail/cpu/targets/each.inc"
