// Generated from kernels_cl/attention.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource attention{"attention", R"OPENCL(
// Attention with a running softmax, over elements of type T, for heads of SIZE and VALUE_SIZE elements.
//
// A work-item takes one query, a slice of VALUE_QUADS quads of its output, and one part of the keys. Its
// neighbours take the next queries, so they all read the same key at once. It holds the query's QUERY_QUADS quads
// in registers, unless that is 0. Where there are several parts, a second launch merges their results.
// Runs of up to four elements of type T. A short load repeats its last element.
INLINE VALUE4(T) load_some(const global T* from, int stride, int count) {
  if (stride == 1 && count >= 4) return LOAD4(T, from, 0);
  const int4 at = min((int4)(0, 1, 2, 3), (int4)(count - 1)) * stride;  // Oclgrind misreads a scalar bound
  return (VALUE4(T))(LOAD(T, from, 0), LOAD(T, from, at.y), LOAD(T, from, at.z), LOAD(T, from, at.w));
}

INLINE void store_some(global T* to, int stride, int count, VALUE4(T) values) {
  if (stride == 1 && count >= 4) {
    STORE4(T, to, 0, values);
    return;
  }
  STORE(T, to, 0, values.x);
  if (count > 1) STORE(T, to, stride, values.y);
  if (count > 2) STORE(T, to, 2 * stride, values.z);
  if (count > 3) STORE(T, to, 3 * stride, values.w);
}

INLINE int4 first_lanes(int count) { return (int4)(0, 1, 2, 3) < count; }

// The host's detail::RealCoding.
typedef struct {
  float input_zero_point, input_scale, output_scale;
  Clamp activation;
  Rounding rounding;
} RealCoding;

INLINE float4 decode(RealCoding coding, VALUE4(T) stored) {
  return (convert_float4(stored) - coding.input_zero_point) * coding.input_scale;
}

// From steps of the output's scale.
INLINE VALUE4(T) encode(RealCoding coding, float4 steps) {
#if IS_FLOAT(T)
  return activate4(coding.activation, steps);
#elif SIZE_OF(T) == 8
  return convert_long4(round_steps4(coding.rounding, steps));
#else
  return round_steps4(coding.rounding, steps);
#endif
}

enum { ADDS, SHOWS, HIDES };

typedef struct { int origin, batch, key_head, member, step; } Rows;

typedef struct {
  Rows query, key, value, mask, output;
  Divisor queries, group, key_heads, rows, slices;
  int parts, keys, mask_stride, mask_kind, length_stride, causal, has_position, first_position, window;
  float scale, soft_cap, masked_score;
} Attention;

typedef struct { int batch, key_head, member, step, slice, part; } Item;

INLINE Item item_at(Attention plan, int index) {
  Item item;
  int row = split_off(&index, plan.rows);
  item.slice = split_off(&index, plan.slices);
  item.part = index;
  item.step = split_off(&row, plan.queries);
  item.member = split_off(&row, plan.group);
  item.key_head = split_off(&row, plan.key_heads);
  item.batch = row;
  return item;
}

INLINE int row_start(Rows rows, Item item, int step) {
  return rows.origin + item.batch * rows.batch + item.key_head * rows.key_head + item.member * rows.member + step * rows.step;
}

// A quad of a row, with zeros past its end.
INLINE float4 load_quad(const global T* row, int size, int at) {
  if (at + 4 <= size) return LOAD4(T, row, at);
  if (at >= size) return 0;
  return first_lanes(size - at) ? load_some(row + at, 1, size - at) : (float4)0;
}

INLINE void store_quad(Attention plan, global T* output, Item item, int quad, float4 sums, float total) {
  const int at = 4 * (item.slice * VALUE_QUADS + quad);
  if (at >= VALUE_SIZE) return;
  store_some(output + row_start(plan.output, item, item.step) + at, 1, VALUE_SIZE - at, total == 0 ? (float4)0 : sums / total);
}

// The first key that an item sees, and the one after its last. See `visible_keys` on the host.
INLINE int2 keys_of(Attention plan, Item item, int length) {
  const long share = ((long)length + plan.parts - 1) / plan.parts;
  long first = item.part * share;
  long last = min(first + share, (long)length);
  if (plan.causal) {
    const long position = plan.has_position ? plan.first_position : max(length - (int)plan.queries.value, 0);
    last = min(last, position + item.step + 1);
    if (plan.window > 0) first = max(first, position + item.step + 1 - plan.window);
  }
  return first < last ? (int2)((int)first, (int)last) : (int2)0;
}

INLINE float masked(Attention plan, float score, const global uchar* mask, int at) {
  if (plan.mask_kind == ADDS) return score + LOAD(T, (const global T*)mask, at);
  return (mask[at] != 0) == (plan.mask_kind == HIDES) ? plan.masked_score : score;
}

// The partial results are [VALUE_QUADS + 1][work-items] quads. The last holds the largest score and the total.
kernel void attend(INPUT(query), INPUT(key), INPUT(value), INPUT(mask), INPUT(lengths), OUTPUT(output),
                   OUTPUT(partials), Attention plan, FAULT) {
  const int items = plan.rows.value * plan.slices.value * plan.parts;
  if (get_global_id(0) >= items) return;
  BIND_INPUT(T, query);
  BIND_INPUT(T, key);
  BIND_INPUT(T, value);
  BIND_INPUT(int, lengths);
  BIND_OUTPUT(T, output);
  BIND_OUTPUT(float4, partials);
  const Item item = item_at(plan, get_global_id(0));
  int length = lengths_buffer ? lengths[item.batch * plan.length_stride] : plan.keys;
  if (length < 0 || length > plan.keys) {
    REPORT_FAULT(length, plan.keys);
    length = 0;
  }

  query += row_start(plan.query, item, item.step);
#if QUERY_QUADS
  float4 held[QUERY_QUADS];
#pragma unroll
  for (int quad = 0; quad < QUERY_QUADS; ++quad) held[quad] = load_quad(query, SIZE, 4 * quad);
#endif
  float4 sums[VALUE_QUADS];
#pragma unroll
  for (int quad = 0; quad < VALUE_QUADS; ++quad) sums[quad] = 0;
  float largest = -FLT_MAX;
  float total = 0;

  const int2 keys = keys_of(plan, item, length);
  for (int step = keys.x; step < keys.y; ++step) {
    const global T* key_row = key + row_start(plan.key, item, step);
    float4 products = 0;
#if QUERY_QUADS
#pragma unroll
    for (int quad = 0; quad < QUERY_QUADS; ++quad) products = ADD_PRODUCT(held[quad], load_quad(key_row, SIZE, 4 * quad), products);
#else
    for (int at = 0; at < SIZE; at += 4) products = ADD_PRODUCT(load_quad(query, SIZE, at), load_quad(key_row, SIZE, at), products);
#endif
    float score = ((products.x + products.y) + (products.z + products.w)) * plan.scale;
    if (plan.soft_cap > 0) score = plan.soft_cap * tanh(score / plan.soft_cap);
    if (mask_buffer)
      score = masked(plan, score, mask_buffer + mask_offset, row_start(plan.mask, item, item.step) + step * plan.mask_stride);
    if (score > largest) {
      const float shrink = exp(largest - score);
      largest = score;
      total *= shrink;
#pragma unroll
      for (int quad = 0; quad < VALUE_QUADS; ++quad) sums[quad] *= shrink;
    }
    const float weight = exp(score - largest);
    total += weight;
    const global T* value_row = value + row_start(plan.value, item, step);
    const int first_quad = 4 * VALUE_QUADS < VALUE_SIZE ? item.slice * VALUE_QUADS : 0;
#pragma unroll
    for (int quad = 0; quad < VALUE_QUADS; ++quad)
      sums[quad] = ADD_PRODUCT((float4)weight, load_quad(value_row, VALUE_SIZE, 4 * (first_quad + quad)), sums[quad]);
  }

#pragma unroll
  for (int quad = 0; quad < VALUE_QUADS; ++quad) {
    if (plan.parts == 1) store_quad(plan, output, item, quad, sums[quad], total);
    else partials[quad * items + get_global_id(0)] = sums[quad];
  }
  if (plan.parts > 1) partials[VALUE_QUADS * items + get_global_id(0)] = (float4)(largest, total, 0, 0);
}

// A work-item takes one quad of the output.
kernel void merge_parts(INPUT(partials), OUTPUT(output), Attention plan) {
  const int part_items = plan.rows.value * plan.slices.value;
  if (get_global_id(0) >= part_items * VALUE_QUADS) return;
  BIND_INPUT(float4, partials);
  BIND_OUTPUT(T, output);
  const int items = part_items * plan.parts;
  const int quad = (int)get_global_id(0) / part_items;
  const int first = (int)get_global_id(0) % part_items;
  const global float4* tallies = partials + VALUE_QUADS * items;
  float largest = -FLT_MAX;
  for (int at = first; at < items; at += part_items) largest = fmax(largest, tallies[at].x);
  float4 sums = 0;
  float total = 0;
  for (int at = first; at < items; at += part_items) {
    const float shrink = exp(tallies[at].x - largest);
    total += tallies[at].y * shrink;
    sums += partials[quad * items + at] * shrink;
  }
  store_quad(plan, output, item_at(plan, first), quad, sums, total);
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
