// Generated from kernels_cl/rotary.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource rotary{"rotary", R"OPENCL(
// The rotary embedding, over elements of type T. A work-item turns one pair, or copies one element past them.
typedef struct {
  Divisor row_items, inner, middle;
  int strides[3];
  int items, size, pairs, table_rows, interleaved, per_element;
} Rotation;

kernel void rotate_pairs(INPUT(input), INPUT(cosines), INPUT(sines), INPUT(positions), OUTPUT(output), Rotation plan, FAULT) {
  if (get_global_id(0) >= plan.items) return;
  BIND_INPUT(T, input);
  BIND_INPUT(T, cosines);
  BIND_INPUT(T, sines);
  BIND_INPUT(POSITION, positions);
  BIND_OUTPUT(T, output);
  int rest = get_global_id(0);
  const int pair = split_off(&rest, plan.row_items);
  input += rest * plan.size;
  output += rest * plan.size;
  if (pair >= plan.pairs) {
    STORE(T, output, plan.pairs + pair, LOAD(T, input, plan.pairs + pair));
    return;
  }
  int row = split_off(&rest, plan.inner) * plan.strides[2];
  row += split_off(&rest, plan.middle) * plan.strides[1];
  row += rest * plan.strides[0];
  if (positions_buffer) {
    const long position = LOAD(POSITION, positions, row);
    if (position < 0 || position >= plan.table_rows) {
      REPORT_FAULT(position, plan.table_rows);
      return;
    }
    row = position;
  }
  const int2 items = plan.interleaved ? (int2)(2 * pair, 2 * pair + 1) : (int2)(pair, plan.pairs + pair);
  const int2 angles = plan.per_element ? 2 * row * plan.pairs + items : (int2)(row * plan.pairs + pair);
  const float a = LOAD(T, input, items.x);
  const float b = LOAD(T, input, items.y);
  const float first = a * LOAD(T, cosines, angles.x) - b * LOAD(T, sines, angles.x);
  const float second = b * LOAD(T, cosines, angles.y) + a * LOAD(T, sines, angles.y);
  STORE(T, output, items.x, first);
  STORE(T, output, items.y, second);
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
