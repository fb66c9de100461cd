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
// at once and `add<Step>` uses one of them. `WordDot` exists everywhere, and `ByteDot` is the fastest for
// 8-bit data that needs no extension.
//
// A dot that depthwise kernels can use has `interleave(rows)`, which puts a byte of each of three rows in
// each lane, and `add_lanes`, which takes a different input in each lane.
//
// For storing bytes: `pack_bytes` narrows four vectors to unsigned bytes with saturation, adding
// `zero_points` (16-bit lanes) and keeping above `lowest` (8-bit lanes); `store_first_bytes` stores some of
// those; `store_low_bytes` stores the low byte of each lane.

#include "weft/cpu/isa/vectors.hpp"

namespace weft::inline v1::detail {

/// Where a vector of channels starts. The last overlaps the one before it, and so needs no mask.
constexpr Index first_channel(Index vector, Index lanes, Index channels) {
  return std::max<Index>(std::min(vector * lanes, channels - lanes), 0);
}

/// The zero point of an 8-bit tensor whose top bits are flipped, which turns int8 into uint8 and back.
inline int flipped_zero_point(const TensorInfo& bytes) {
  return bytes.quantization.zero_point + (bytes.type == DataType::int8 ? 128 : -128);
}

}  // namespace weft::inline v1::detail

namespace weft::inline v1::detail::baseline {
#if WEFT_X86
#include "weft/cpu/isa/sse2_products.inc"
#else
#include "weft/cpu/isa/neon_products.inc"
#endif
}  // namespace weft::inline v1::detail::baseline

#if WEFT_X86
WEFT_AVX2_BEGIN
namespace weft::inline v1::detail::avx2 {
#include "weft/cpu/isa/avx2_products.inc"
}
WEFT_TARGET_END

WEFT_AVX512_BEGIN
namespace weft::inline v1::detail::avx512 {
#include "weft/cpu/isa/avx512_products.inc"
}
WEFT_TARGET_END
#endif

#define WEFT_KERNELS "weft/cpu/isa/byte_rounding.inc"
#include "weft/cpu/isa/each.inc"
