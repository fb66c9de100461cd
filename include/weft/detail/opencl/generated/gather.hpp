// Generated from kernels_cl/gather.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource gather{"gather", R"OPENCL(
// Gather and GatherNd. A work-item copies one piece of a slice.

// Evenly spaced words in two arrays. In each pair, x is the source and y the target.
typedef struct { int2 first, stride; int count; } Words;

// A word has 1 << `shift` bytes. Wide accesses need aligned tensors; without them it goes byte by byte.
INLINE void copy_words(global uchar* to, const global uchar* from, Words words, int shift, int aligned) {
  long source = words.first.x, target = words.first.y;
#define EACH_WORD for (int word = 0; word < words.count; ++word, source += words.stride.x, target += words.stride.y)
  switch (aligned ? shift : -1) {
    case 0: EACH_WORD ((global uchar*)to)[target] = ((const global uchar*)from)[source]; break;
    case 1: EACH_WORD ((global ushort*)to)[target] = ((const global ushort*)from)[source]; break;
    case 2: EACH_WORD ((global uint*)to)[target] = ((const global uint*)from)[source]; break;
    case 3: EACH_WORD ((global uint2*)to)[target] = ((const global uint2*)from)[source]; break;
    case 4: EACH_WORD ((global uint4*)to)[target] = ((const global uint4*)from)[source]; break;
    default:
      EACH_WORD {
        for (int byte = 0; byte < 1 << shift; ++byte) to[(target << shift) + byte] = from[(source << shift) + byte];
      }
  }
}

// The host's DeviceGathering. A slice is counted in pieces, and a piece in words.
typedef struct {
  Divisor slice, picks, outer;
  int count, piece, shift, wide_indices, rank;
  int table[MAX_RANK];
} Gathering;

kernel void gather(INPUT(input), INPUT(indices), OUTPUT(output), Gathering model, int aligned, FAULT) {
  BIND_INPUT(uchar, input);
  BIND_INPUT(uchar, indices);
  BIND_OUTPUT(uchar, output);
  if (get_global_id(0) >= model.count) return;
  int position = get_global_id(0);
  const int piece = split_off(&position, model.slice);
  const int pick = split_off(&position, model.picks);
  const int first = (divide(position, model.outer) * (int)model.picks.value + pick) * model.rank;
  for (int axis = 0; axis < model.rank; ++axis) {
    const long index = model.wide_indices ? ((const global long*)indices)[first + axis]
                                          : ((const global int*)indices)[first + axis];
    if (index < 0 || index >= model.table[axis]) {
      REPORT_FAULT(index, model.table[axis]);
      return;
    }
    position = position * model.table[axis] + (int)index;
  }
  const int2 pieces = (int2)(position * (int)model.slice.value + piece, (int)get_global_id(0));
  const Words words = {pieces * model.piece, (int2)1, model.piece};
  copy_words(output, input, words, model.shift, aligned);
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
