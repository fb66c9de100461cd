// Generated from kernels_cl/blocks.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource blocks{"blocks", R"OPENCL(
// Products of rows of type T with block weights. See families/gemm/nibble_panels.hpp.
// A device's own division may be off by a few ulp, and steps must round as they do on the host.
INLINE float exact_quotient(float dividend, float divisor) {
  const float estimate = dividend / divisor;
  return fma(fma(-estimate, divisor, dividend), 1.0f / divisor, estimate);
}

#define UNROLL _Pragma("unroll")

typedef struct { int inputs, block_size, count; Divisor per_block; } Chunks;

// The first input of a chunk, and how many it has.
INLINE int2 chunk_at(Chunks chunks, int chunk) {
  const int within = split_off(&chunk, chunks.per_block) * 32;
  const int first = chunk * chunks.block_size + within;
  return (int2)(first, min(min(32, chunks.block_size - within), chunks.inputs - first));
}

// Rounds each chunk to the steps of a byte, and leaves it in floats.
kernel void round_chunks(INPUT(input), OUTPUT(output), Chunks chunks, Divisor per_row, int items) {
  if (get_global_id(0) >= items) return;
  BIND_INPUT(f32, input);
  BIND_OUTPUT(f32, output);
  int row = get_global_id(0);
  const int2 chunk = chunk_at(chunks, split_off(&row, per_row));
  const int first = row * chunks.inputs + chunk.x;
  int bits = 0;
  for (int at = 0; at < chunk.y; ++at) bits = max(bits, as_int(fabs(input[first + at])));
  const float largest = as_float(bits);
  const float inverse = largest < 1e-35f ? 0 : exact_quotient(127, largest);
  for (int at = 0; at < chunk.y; ++at) output[first + at] = rint(input[first + at] * inverse) * (largest / 127);
}

// Offsets count bytes. `zeros_offset` is 0 if there are none.
typedef struct {
  Chunks chunks;
  int rows, columns, steps, planes, has_half_scales, scales_offset, zeros_offset, record_bytes;
  Divisor panels;
  Clamp activation;
} Product;

INLINE float4 load_inputs(const global T* row, int at, int count) {
  if (at + 4 <= count) return LOAD4(T, row, at);
  float4 values = 0;
  if (at + 0 < count) values.x = LOAD(T, row, at + 0);
  if (at + 1 < count) values.y = LOAD(T, row, at + 1);
  if (at + 2 < count) values.z = LOAD(T, row, at + 2);
  return values;
}

// A work-group takes ROWS rows and one panel of WIDTH columns. A work-item has four of the columns, and a slice of
// the chunks.
kernel void multiply(INPUT(input), INPUT(weights), INPUT(biases), OUTPUT(output), Product plan, local float4* shared) {
  BIND_INPUT(T, input);
  BIND_INPUT(uchar, weights);
  BIND_INPUT(f32, biases);
  BIND_OUTPUT(T, output);
  const int quads = WIDTH / 4;
  const int quad = get_local_id(0) % quads;
  const int slice = get_local_id(0) / quads;
  const int slices = get_local_size(0) / quads;
  int band = get_group_id(0);
  const int panel = split_off(&band, plan.panels);
  const int first_row = band * ROWS;
  float4 totals[ROWS];
  UNROLL for (int row = 0; row < ROWS; ++row) totals[row] = 0;

  for (int index = slice; index < plan.chunks.count * plan.planes; index += slices) {
    const int2 chunk = chunk_at(plan.chunks, index >> (plan.planes - 1));
    const global uchar* record = weights + ((size_t)panel * plan.chunks.count * plan.planes + index) * plan.record_bytes;
    const global uchar* scales = record + plan.scales_offset;
    const float4 scale = plan.has_half_scales ? unpack_halves(((const global uint2*)scales)[quad]) : ((const global float4*)scales)[quad];
    const int4 zero = plan.zeros_offset != 0 ? convert_int4(((const global uchar4*)(record + plan.zeros_offset))[quad]) : 8;
    const float4 lowest = WHOLE_NUMBERS + small_to_float4(zero);
    for (int step = 0; step < plan.steps; ++step) {
      const int4 words = ((const global int4*)record)[step * quads + quad];
      UNROLL for (int part = 0; part < 2; ++part) {
        float4 reals[4];
        UNROLL for (int at = 0; at < 4; ++at)
          reals[at] = (as_float4((words >> (8 * at + 4 * part) & 15) | as_int(WHOLE_NUMBERS)) - lowest) * scale;
        UNROLL for (int row = 0; row < ROWS; ++row) {
          const global T* first = input + min(first_row + row, plan.rows - 1) * plan.chunks.inputs + chunk.x;
          const float4 values = load_inputs(first, 8 * step + 4 * part, chunk.y);
          totals[row] = ADD_PRODUCT((float4)values.x, reals[0], totals[row]);
          totals[row] = ADD_PRODUCT((float4)values.y, reals[1], totals[row]);
          totals[row] = ADD_PRODUCT((float4)values.z, reals[2], totals[row]);
          totals[row] = ADD_PRODUCT((float4)values.w, reals[3], totals[row]);
        }
      }
    }
  }

  const int column = panel * WIDTH + 4 * quad;
  UNROLL for (int row = 0; row < ROWS; ++row) shared[row * get_local_size(0) + get_local_id(0)] = totals[row];
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int row = slice; row < min(ROWS, plan.rows - first_row); row += slices) {
    float4 total = LOAD4_ALIGNED(f32, biases, column);
    for (int other = 0; other < slices; ++other) total += shared[row * get_local_size(0) + other * quads + quad];
    total = activate4(plan.activation, total);
    if (column + 0 < plan.columns)
      STORE(T, output, (first_row + row) * plan.columns + column + 0, total.x);
    if (column + 1 < plan.columns)
      STORE(T, output, (first_row + row) * plan.columns + column + 1, total.y);
    if (column + 2 < plan.columns)
      STORE(T, output, (first_row + row) * plan.columns + column + 2, total.z);
    if (column + 3 < plan.columns)
      STORE(T, output, (first_row + row) * plan.columns + column + 3, total.w);
  }
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
