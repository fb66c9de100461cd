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
// With TILED, a work-group does the work of many such items through local memory.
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
  return (int2)((int)clamp(first, 0L, (long)length), (int)clamp(last, 0L, (long)length));
}

INLINE float masked(Attention plan, float score, const global uchar* mask, int at) {
  if (plan.mask_kind == ADDS) return score + LOAD(T, (const global T*)mask, at);
  return (mask[at] != 0) == (plan.mask_kind == HIDES) ? plan.masked_score : score;
}

INLINE float score_of(Attention plan, float product, const global uchar* mask, Item item, int step) {
  float score = product * plan.scale;
  if (plan.soft_cap > 0) score = plan.soft_cap * tanh(score / plan.soft_cap);
  return mask ? masked(plan, score, mask, row_start(plan.mask, item, item.step) + step * plan.mask_stride) : score;
}

INLINE int length_of(Attention plan, const global int* lengths, int batch, FAULT) {
  const int length = lengths ? lengths[batch * plan.length_stride] : plan.keys;
  if (length >= 0 && length <= plan.keys) return length;
  REPORT_FAULT(length, plan.keys);
  return 0;
}

// The partial results are [VALUE_QUADS + 1][items] quads. The last holds the largest score and the total.
#define ATTENTION_PARAMETERS \
  INPUT(query), INPUT(key), INPUT(value), INPUT(mask), INPUT(lengths), OUTPUT(output), OUTPUT(partials), Attention plan, FAULT
#define BIND_ATTENTION           \
  BIND_INPUT(T, query);          \
  BIND_INPUT(T, key);            \
  BIND_INPUT(T, value);          \
  BIND_INPUT(uchar, mask);       \
  BIND_INPUT(int, lengths);      \
  BIND_OUTPUT(T, output);        \
  BIND_OUTPUT(float4, partials); \
  const int items = plan.rows.value * plan.slices.value * plan.parts

#if TILED
// A group takes TILE_QUERIES queries of one head, and goes through its part of the keys a tile at a time. Eight
// neighbouring work-items, the lanes, share four queries: each lane scores four keys of the tile, and sums every
// eighth quad of the output. An item thus makes sixteen products for each two numbers that it reads.
#define LANES 8
#define TILE_KEYS (4 * LANES)
#define TILE_QUERIES 64
#define DOWN (TILE_QUERIES / 4)
#define GROUP (DOWN * LANES)
#define OWN_QUADS ((VALUE_QUADS + LANES - 1) / LANES)

#define EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); ++index)

// The odd lengths of the lines put the vectors that the lanes read in different banks.
typedef struct {
  float4 queries[TILE_QUERIES][QUERY_QUADS | 1];
  float4 keys[TILE_KEYS][QUERY_QUADS | 1];
  float4 values[TILE_KEYS][OWN_QUADS * LANES];
  float4 weights[TILE_QUERIES][LANES + 1];
  float4 tallies[DOWN][LANES];  // each lane's largest scores, and in the end its totals
} Tiles;

// Copies `count` rows from `first` on into lines of local memory, with zeros for those from `last` on.
#define LOAD_TILE(tile, count, quads, source, size, first, last)                                       \
  EACH(turn, ((count) * (quads) + GROUP - 1) / GROUP) {                                                \
    const int line = (member + turn * GROUP) / (quads), quad = (member + turn * GROUP) % (quads);      \
    const global T* from = source + row_start(plan.source, head, min((first) + line, (last) - 1));     \
    if (line < (count)) tile[line][quad] = (first) + line < (last) ? load_quad(from, size, 4 * quad) : (float4)0; \
  }

INLINE Item at_step(Item head, int step) {
  head.step = step;
  return head;
}

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void attend(ATTENTION_PARAMETERS) {
  BIND_ATTENTION;
  local Tiles tiles;
  const uint member = get_local_id(0), lane = member % LANES, down = member / LANES;
  const int queries = plan.queries.value, first_query = get_group_id(0) * TILE_QUERIES;
  // The second and third axes count heads and parts, so they give the item of the head's first query.
  const int first_item = get_group_id(2) * plan.rows.value + get_group_id(1) * queries;
  const Item head = item_at(plan, first_item);
  const int length = length_of(plan, lengths, head.batch, fault_report, fault_code);
  const int first_key = keys_of(plan, at_step(head, first_query), length).x;
  const int last_key = keys_of(plan, at_step(head, min(first_query + TILE_QUERIES, queries) - 1), length).y;

  Item own[4];
  int2 seen[4];
  float largest[4], totals[4];
  float4 sums[4][OWN_QUADS];
  EACH(row, 4) {
    own[row] = at_step(head, min(first_query + (int)down + row * DOWN, queries - 1));
    seen[row] = keys_of(plan, own[row], length);
    largest[row] = -FLT_MAX, totals[row] = 0;
    EACH(quad, OWN_QUADS) sums[row][quad] = 0;
  }
  LOAD_TILE(tiles.queries, TILE_QUERIES, QUERY_QUADS, query, SIZE, first_query, queries)

  for (int first = first_key; first < last_key; first += TILE_KEYS) {
    LOAD_TILE(tiles.keys, TILE_KEYS, QUERY_QUADS, key, SIZE, first, last_key)
    LOAD_TILE(tiles.values, TILE_KEYS, OWN_QUADS * LANES, value, VALUE_SIZE, first, last_key)
    barrier(CLK_LOCAL_MEM_FENCE);

    float scores[4][4] = {0};
#pragma unroll 4
    for (int quad = 0; quad < QUERY_QUADS; ++quad) {
      float4 keys[4];
      EACH(column, 4) keys[column] = tiles.keys[lane + column * LANES][quad];
      EACH(row, 4) {
        const float4 asked = tiles.queries[down + row * DOWN][quad];
        EACH(column, 4) scores[row][column] = ADD_PRODUCT(asked.x, keys[column].x, scores[row][column]);
        EACH(column, 4) scores[row][column] = ADD_PRODUCT(asked.y, keys[column].y, scores[row][column]);
        EACH(column, 4) scores[row][column] = ADD_PRODUCT(asked.z, keys[column].z, scores[row][column]);
        EACH(column, 4) scores[row][column] = ADD_PRODUCT(asked.w, keys[column].w, scores[row][column]);
      }
    }
    float peaks[4];
    EACH(row, 4) {
      peaks[row] = largest[row];
      EACH(column, 4) {
        const int step = first + lane + column * LANES;
        const bool is_seen = step >= seen[row].x && step < seen[row].y;
        scores[row][column] = is_seen ? score_of(plan, scores[row][column], mask, own[row], step) : -INFINITY;
        peaks[row] = fmax(peaks[row], scores[row][column]);
      }
    }
    tiles.tallies[down][lane] = (float4)(peaks[0], peaks[1], peaks[2], peaks[3]);
    barrier(CLK_LOCAL_MEM_FENCE);

    float4 peak = tiles.tallies[down][0];
    EACH(other, LANES - 1) peak = fmax(peak, tiles.tallies[down][other + 1]);
    peaks[0] = peak.x, peaks[1] = peak.y, peaks[2] = peak.z, peaks[3] = peak.w;
    EACH(row, 4) {
      const float shrink = exp(largest[row] - peaks[row]);
      const float4 weights = exp((float4)(scores[row][0], scores[row][1], scores[row][2], scores[row][3]) - peaks[row]);
      tiles.weights[down + row * DOWN][lane] = weights;
      largest[row] = peaks[row];
      totals[row] = totals[row] * shrink + ((weights.x + weights.y) + (weights.z + weights.w));
      EACH(quad, OWN_QUADS) sums[row][quad] *= shrink;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll 2
    for (int other = 0; other < LANES; ++other) {
      float4 weights[4];
      EACH(row, 4) weights[row] = tiles.weights[down + row * DOWN][other];
      EACH(quad, OWN_QUADS) {
        const float4 x = tiles.values[other + 0 * LANES][lane + quad * LANES];
        EACH(row, 4) sums[row][quad] = ADD_PRODUCT((float4)weights[row].x, x, sums[row][quad]);
        const float4 y = tiles.values[other + 1 * LANES][lane + quad * LANES];
        EACH(row, 4) sums[row][quad] = ADD_PRODUCT((float4)weights[row].y, y, sums[row][quad]);
        const float4 z = tiles.values[other + 2 * LANES][lane + quad * LANES];
        EACH(row, 4) sums[row][quad] = ADD_PRODUCT((float4)weights[row].z, z, sums[row][quad]);
        const float4 w = tiles.values[other + 3 * LANES][lane + quad * LANES];
        EACH(row, 4) sums[row][quad] = ADD_PRODUCT((float4)weights[row].w, w, sums[row][quad]);
      }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  tiles.tallies[down][lane] = (float4)(totals[0], totals[1], totals[2], totals[3]);
  barrier(CLK_LOCAL_MEM_FENCE);
  float4 total = 0;
  EACH(other, LANES) total += tiles.tallies[down][other];
  totals[0] = total.x, totals[1] = total.y, totals[2] = total.z, totals[3] = total.w;
  EACH(row, 4) {
    if (first_query + down + row * DOWN >= queries) continue;
    const int item = first_item + own[row].step;
    EACH(turn, OWN_QUADS) {
      const int quad = lane + turn * LANES;
      if (quad >= VALUE_QUADS) continue;
      if (plan.parts == 1) store_quad(plan, output, own[row], quad, sums[row][turn], totals[row]);
      else partials[quad * items + item] = sums[row][turn];
    }
    if (plan.parts > 1 && lane == 0) partials[VALUE_QUADS * items + item] = (float4)(largest[row], totals[row], 0, 0);
  }
}
#else
kernel void attend(ATTENTION_PARAMETERS) {
  BIND_ATTENTION;
  if (get_global_id(0) >= items) return;
  const Item item = item_at(plan, get_global_id(0));
  const int length = length_of(plan, lengths, item.batch, fault_report, fault_code);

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
    const float score = score_of(plan, (products.x + products.y) + (products.z + products.w), mask, item, step);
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
#endif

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
