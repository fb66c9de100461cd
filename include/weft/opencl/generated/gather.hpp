// Generated from kernels_cl/gather.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/opencl/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource gather{"gather", R"OPENCL(
// Gather and GatherNd. A work-item copies one word of the output.

// Copies word `source` of one array to word `target` of another. A word has 1 << `shift` bytes. Wide accesses
// need aligned tensors; without them it goes byte by byte.
INLINE void copy_word(global uchar* to, int target, const global uchar* from, int source, int shift, int aligned) {
  if (!aligned) {
    for (int byte = 0; byte < 1 << shift; ++byte) {
      to[((size_t)target << shift) + byte] = from[((size_t)source << shift) + byte];
    }
    return;
  }
  switch (shift) {
    case 0: ((global uchar*)to)[target] = ((const global uchar*)from)[source]; break;
    case 1: ((global ushort*)to)[target] = ((const global ushort*)from)[source]; break;
    case 2: ((global uint*)to)[target] = ((const global uint*)from)[source]; break;
    case 3: ((global uint2*)to)[target] = ((const global uint2*)from)[source]; break;
    case 4: ((global uint4*)to)[target] = ((const global uint4*)from)[source]; break;
  }
}

// The host's DeviceGathering. A slice is counted in words.
typedef struct {
  Divisor slice, picks, outer;
  int count, shift, wide_indices, rank;
  int table[MAX_RANK];
} Gathering;

kernel void gather(INPUT(input), INPUT(indices), OUTPUT(output), Gathering model, int aligned, FAULT) {
  BIND_INPUT(uchar, input);
  BIND_INPUT(uchar, indices);
  BIND_OUTPUT(uchar, output);
  if (get_global_id(0) >= model.count) return;
  int position = get_global_id(0);
  const int word = split_off(&position, model.slice);
  const int pick = split_off(&position, model.picks);
  const int first = (divide(position, model.outer) * (int)model.picks.value + pick) * model.rank;
#pragma unroll
  for (int axis = 0; axis < MAX_RANK; ++axis) {
    if (axis >= model.rank) break;
    const long index = model.wide_indices ? ((const global long*)indices)[first + axis]
                                          : ((const global int*)indices)[first + axis];
    if (index < 0 || index >= model.table[axis]) {
      REPORT_FAULT(index, model.table[axis]);
      return;
    }
    position = position * model.table[axis] + (int)index;
  }
  copy_word(output, get_global_id(0), input, position * (int)model.slice.value + word, model.shift, aligned);
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
