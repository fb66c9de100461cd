// Generated from kernels_cl/reduce.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource reduce{"reduce", R"OPENCL(
// Reductions, pooling and arg-min/max over elements of type T. See families/reduce/fold.hpp for the model.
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

// A line is read in units of four terms. The work-item (line, part) takes the units part, part + parts, ...
typedef struct { int line, part, parts; } Share;
typedef struct { Divisor lines, parts; int parts_fastest, held, kept; } Tree;

INLINE Share share_of(int item, Tree tree) {
  const int fast = split_off(&item, tree.parts_fastest ? tree.parts : tree.lines);
  const Share share = {tree.parts_fastest ? item : fast, tree.parts_fastest ? fast : item, tree.parts.value};
  return share;
}

// The host's detail::Lines. Each line's elements lie `inner` apart.
typedef struct { int length; Divisor inner; } Lines;

INLINE int line_start(Lines lines, int line) {
  const int column = split_off(&line, lines.inner);
  return line * lines.length * (int)lines.inner.value + column;
}

#define FOR_EACH_UNIT(step, lines, share) \
  for (uint step = 4 * share.part; step < lines.length; step += 4 * share.parts)

enum { SUM, NORM, PRODUCT, MIN, MAX };

typedef struct { int fold; float term_scale, scale; RealCoding coding; } Folding;

// Integers are folded exactly. A product of quantised values is a float, whose bits the integer then holds.
#define IS_PLAIN_INTEGER (!IS_FLOAT(T) && SIZE_OF(T) >= 4)
#if IS_FLOAT(T)
typedef float Folded;
typedef float4 Folded4;

INLINE Folded identity(int fold) { return fold == MIN ? INFINITY : fold == MAX ? -INFINITY : fold == PRODUCT; }
INLINE Folded4 terms_of(Folding folding, float4 values) { return folding.fold == NORM ? values * values : values; }
INLINE float4 value_of(int fold, Folded4 folded) { return folded; }

INLINE Folded4 combine4(int fold, Folded4 a, Folded4 b) {
  if (fold == MAX) return a > b || isnan(a) ? a : b;
  if (fold == MIN) return a < b || isnan(a) ? a : b;
  return fold == PRODUCT ? a * b : a + b;
}
#else
typedef long Folded;
typedef long4 Folded4;

INLINE bool holds_float(int fold) { return fold == PRODUCT && !IS_PLAIN_INTEGER; }
INLINE Folded4 bits_of(float4 values) { return convert_long4(as_int4(values)); }

INLINE Folded identity(int fold) {
  return fold == MIN ? LONG_MAX : fold == MAX ? LONG_MIN : holds_float(fold) ? as_int(1.0f) : fold == PRODUCT;
}

INLINE Folded4 terms_of(Folding folding, VALUE4(T) values) {
  const VALUE4(T) centered = values - (VALUE(T))folding.coding.input_zero_point;
  if (holds_float(folding.fold)) return bits_of(convert_float4(centered) * folding.term_scale);
  const long4 terms = convert_long4(centered);
  return folding.fold == NORM ? terms * terms : terms;
}

INLINE float4 value_of(int fold, Folded4 folded) {
  return holds_float(fold) ? as_float4(convert_int4(folded)) : convert_float4(folded);
}

INLINE Folded4 combine4(int fold, Folded4 a, Folded4 b) {
  if (fold == MAX) return max(a, b);
  if (fold == MIN) return min(a, b);
  if (holds_float(fold)) return bits_of(value_of(fold, a) * value_of(fold, b));
  return as_long4(fold == PRODUCT ? as_ulong4(a) * as_ulong4(b) : as_ulong4(a) + as_ulong4(b));
}
#endif

INLINE float4 steps_of(Folding folding, Folded4 folded, float weight) {
  const float4 values = value_of(folding.fold, folded);
  return folding.fold == NORM ? sqrt(values * weight) * folding.scale : values * (folding.scale * weight);
}

// The host's detail::Box, without its outermost count.
typedef struct { Divisor rows, columns; int strides[3]; } Box;

INLINE int box_offset(Box box, int column, int run) {
  const int row = split_off(&run, box.rows);
  return run * box.strides[0] + row * box.strides[1] + column * box.strides[2];
}

// The columns of `reduced` count units, and `run_length` counts the same in terms.
typedef struct { Folding folding; Box kept, reduced; int run_length, units, divisor; float weight; } Reduction;

INLINE Folded reduce_combine(Reduction plan, Folded a, Folded b) { return combine4(plan.folding.fold, a, b).x; }

INLINE Folded reduce_gather(Reduction plan, Share share, const global T* input) {
  const int fold = plan.folding.fold;
  const int kept_column = split_off(&share.line, plan.kept.columns);
  input += box_offset(plan.kept, kept_column, share.line);
  Folded4 folded = identity(fold);
  for (uint unit = share.part; unit < plan.units; unit += share.parts) {
    int run = unit;
    const int column = 4 * split_off(&run, plan.reduced.columns);
    const int count = plan.run_length - column;
    Folded4 terms = terms_of(plan.folding, load_some(input + box_offset(plan.reduced, column, run), plan.reduced.strides[2], count));
    if (count < 2) terms.y = identity(fold);
    if (count < 3) terms.z = identity(fold);
    if (count < 4) terms.w = identity(fold);
    folded = combine4(fold, folded, terms);
  }
  folded = combine4(fold, folded, folded.zwxy);
  return reduce_combine(plan, folded.x, folded.y);
}

INLINE void reduce_finish(Reduction plan, Share share, Folded total, const global T* input,
                          const global uchar* constants, global uchar* output) {
  if (share.part > 0) return;
#if SIZE_OF(T) == 8
  const long result = total / plan.divisor;
#elif IS_PLAIN_INTEGER
  const int result = plan.folding.fold >= MIN ? convert_int_sat(total) : (int)(total / plan.divisor);
#else
  const VALUE(T) result = encode(plan.folding.coding, steps_of(plan.folding, total, plan.weight)).x;
#endif
  STORE(T, (global T*)output, share.line, result);
}

#define REDUCE_PARAMETERS \
  INPUT(input), OUTPUT(output), INPUT(constants), OUTPUT(partials), Reduction plan, Tree tree

INLINE Folded reduce_merged(Reduction plan, Tree tree, const global Folded* partials, int line, int slot) {
  Folded total = partials[slot * tree.lines.value + line];
  while ((slot += tree.kept) < tree.held) total = reduce_combine(plan, total, partials[slot * tree.lines.value + line]);
  return total;
}

kernel void reduce_scan(REDUCE_PARAMETERS) {
  if (get_global_id(0) >= tree.lines.value * tree.parts.value) return;
  BIND_OUTPUT(Folded, partials);
  const Share share = share_of(get_global_id(0), tree);
  const Folded total = reduce_gather(plan, share, (const global T*)(input_buffer + input_offset));
  if (share.parts > 1) partials[share.part * tree.lines.value + share.line] = total;
  else reduce_finish(plan, share, total, (const global T*)(input_buffer + input_offset),
      constants_buffer + constants_offset, output_buffer + output_offset);
}

// Works in place: only this work-item reads the partial result that it overwrites.
kernel void reduce_merge(REDUCE_PARAMETERS) {
  if (get_global_id(0) >= tree.lines.value * tree.kept) return;
  BIND_OUTPUT(Folded, partials);
  int slot = get_global_id(0);
  const int line = split_off(&slot, tree.lines);
  partials[get_global_id(0)] = reduce_merged(plan, tree, partials, line, slot);
}

kernel void reduce_conclude(REDUCE_PARAMETERS) {
  if (get_global_id(0) >= tree.lines.value * tree.parts.value) return;
  BIND_OUTPUT(Folded, partials);
  const Share share = share_of(get_global_id(0), tree);
  const Folded total = reduce_merged(plan, tree, partials, share.line, 0);
  reduce_finish(plan, share, total, (const global T*)(input_buffer + input_offset),
      constants_buffer + constants_offset, output_buffer + output_offset);
}

// A group takes as many lines as it has room for. Work-items past the last line repeat it, and write nothing.
kernel void reduce_in_group(REDUCE_PARAMETERS, local Folded* shared) {
  const int parts = min(tree.parts.value, (uint)get_local_size(0)), line = get_global_id(0) >> popcount(parts - 1);
  const Share share = {min(line, (int)tree.lines.value - 1), get_local_id(0) & (parts - 1), parts};
  shared += get_local_id(0) - share.part;
  shared[share.part] = reduce_gather(plan, share, (const global T*)(input_buffer + input_offset));
  for (int kept = parts / 2; kept > 0; kept /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (share.part < kept) shared[share.part] = reduce_combine(plan, shared[share.part], shared[share.part + kept]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const Folded total = shared[0];
  if (line == share.line) reduce_finish(plan, share, total, (const global T*)(input_buffer + input_offset),
      constants_buffer + constants_offset, output_buffer + output_offset);
}

// `flip` is all ones to seek the minimum. A key holds a rank above the complement of its place, so the
// largest key is the first winner.
typedef struct { Lines lines; int flip, wide; } Search;

#if SIZE_OF(T) == 8
typedef long2 Key;

INLINE uint place_of(Key key) { return ~(uint)key.y; }
INLINE Key search_combine(Search plan, Key a, Key b) { return a.x > b.x || (a.x == b.x && a.y > b.y) ? a : b; }

INLINE Key search_gather(Search plan, Share share, const global T* input) {
  input += line_start(plan.lines, share.line);
  Key key = LONG_MIN;
  FOR_EACH_UNIT(step, plan.lines, share) {
    for (uint place = step; place < min(step + 4, (uint)plan.lines.length); ++place)
      key = search_combine(plan, key, (Key)(input[place * plan.lines.inner.value] ^ plan.flip, (long)~place));
  }
  return key;
}
#else
typedef long Key;

INLINE uint place_of(Key key) { return ~(uint)key; }

INLINE int4 ranks_of(VALUE4(T) values, int flip) {
#if IS_FLOAT(T)
  const int4 magnitude = as_int4(values) & INT_MAX;
  const int4 negate = (as_int4(values) >> 31) ^ flip;
  return isnan(values) ? (int4)INT_MAX : (magnitude ^ negate) - negate;
#else
  return values ^ flip;
#endif
}

INLINE Key search_combine(Search plan, Key a, Key b) { return max(a, b); }

// The repeats of a short load come at later places, and so never win.
INLINE Key search_gather(Search plan, Share share, const global T* input) {
  const int stride = plan.lines.inner.value;
  input += line_start(plan.lines, share.line);
  long4 keys = LONG_MIN;
  FOR_EACH_UNIT(step, plan.lines, share) {
    const int4 ranks = ranks_of(load_some(input + step * stride, stride, plan.lines.length - step), plan.flip);
    keys = max(keys, upsample(ranks, ~((uint4)(0, 1, 2, 3) + step)));
  }
  return max(max(keys.x, keys.y), max(keys.z, keys.w));
}
#endif

INLINE void search_finish(Search plan, Share share, Key key, const global T* input,
                          const global uchar* constants, global uchar* output) {
  if (share.part > 0) return;
  if (plan.wide) ((global long*)output)[share.line] = place_of(key);
  else ((global int*)output)[share.line] = place_of(key);
}

#define SEARCH_PARAMETERS \
  INPUT(input), OUTPUT(output), INPUT(constants), OUTPUT(partials), Search plan, Tree tree

INLINE Key search_merged(Search plan, Tree tree, const global Key* partials, int line, int slot) {
  Key total = partials[slot * tree.lines.value + line];
  while ((slot += tree.kept) < tree.held) total = search_combine(plan, total, partials[slot * tree.lines.value + line]);
  return total;
}

kernel void search_scan(SEARCH_PARAMETERS) {
  if (get_global_id(0) >= tree.lines.value * tree.parts.value) return;
  BIND_OUTPUT(Key, partials);
  const Share share = share_of(get_global_id(0), tree);
  const Key total = search_gather(plan, share, (const global T*)(input_buffer + input_offset));
  if (share.parts > 1) partials[share.part * tree.lines.value + share.line] = total;
  else search_finish(plan, share, total, (const global T*)(input_buffer + input_offset),
      constants_buffer + constants_offset, output_buffer + output_offset);
}

// Works in place: only this work-item reads the partial result that it overwrites.
kernel void search_merge(SEARCH_PARAMETERS) {
  if (get_global_id(0) >= tree.lines.value * tree.kept) return;
  BIND_OUTPUT(Key, partials);
  int slot = get_global_id(0);
  const int line = split_off(&slot, tree.lines);
  partials[get_global_id(0)] = search_merged(plan, tree, partials, line, slot);
}

kernel void search_conclude(SEARCH_PARAMETERS) {
  if (get_global_id(0) >= tree.lines.value * tree.parts.value) return;
  BIND_OUTPUT(Key, partials);
  const Share share = share_of(get_global_id(0), tree);
  const Key total = search_merged(plan, tree, partials, share.line, 0);
  search_finish(plan, share, total, (const global T*)(input_buffer + input_offset),
      constants_buffer + constants_offset, output_buffer + output_offset);
}

// A group takes as many lines as it has room for. Work-items past the last line repeat it, and write nothing.
kernel void search_in_group(SEARCH_PARAMETERS, local Key* shared) {
  const int parts = min(tree.parts.value, (uint)get_local_size(0)), line = get_global_id(0) >> popcount(parts - 1);
  const Share share = {min(line, (int)tree.lines.value - 1), get_local_id(0) & (parts - 1), parts};
  shared += get_local_id(0) - share.part;
  shared[share.part] = search_gather(plan, share, (const global T*)(input_buffer + input_offset));
  for (int kept = parts / 2; kept > 0; kept /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (share.part < kept) shared[share.part] = search_combine(plan, shared[share.part], shared[share.part + kept]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const Key total = shared[0];
  if (line == share.line) search_finish(plan, share, total, (const global T*)(input_buffer + input_offset),
      constants_buffer + constants_offset, output_buffer + output_offset);
}

typedef struct { Divisor outputs; int extent, size, stride, before, after; } PoolAxis;
typedef struct { Folding folding; PoolAxis axes[3]; Divisor quads; int channels, count_include_pad, items; } Pooling;
typedef struct { int first, last, counted; } WindowPart;

INLINE WindowPart window_part(int* position, PoolAxis axis, int count_include_pad) {
  const long start = (long)split_off(position, axis.outputs) * axis.stride - axis.before;
  const long end = min(start + axis.size, (long)axis.extent + axis.after);
  WindowPart part = {clamp(start, 0L, (long)axis.extent), clamp(end, 0L, (long)axis.extent), end - start};
  if (!count_include_pad) part.counted = part.last - part.first;
  return part;
}

// A device's division may be off by a few bits. Two Newton steps round it as the host does.
INLINE float mean_weight(float count) {
  float weight = 1 / count;
  for (int step = 0; step < 2; ++step) weight = fma(fma(-count, weight, 1.0f), weight, weight);
  return weight;
}

// Four channels of one output pixel, or the `count` that remain, and their window in the input.
typedef struct { int offset, image, channel, count; WindowPart planes, rows, columns; } PoolItem;

INLINE PoolItem pool_item(Pooling plan, int position) {
  PoolItem item;
  item.channel = 4 * split_off(&position, plan.quads);
  item.count = plan.channels - item.channel;
  item.offset = position * plan.channels + item.channel;
  item.columns = window_part(&position, plan.axes[2], plan.count_include_pad);
  item.rows = window_part(&position, plan.axes[1], plan.count_include_pad);
  item.planes = window_part(&position, plan.axes[0], plan.count_include_pad);
  item.image = position;
  return item;
}

INLINE void pool_finish(Folding folding, PoolItem item, Folded4 folded, global T* output) {
  float4 steps = 0;
  if (item.planes.first < item.planes.last && item.rows.first < item.rows.last && item.columns.first < item.columns.last)
    steps = steps_of(folding, folded, folding.fold == MAX ? 1 : mean_weight(item.planes.counted * item.rows.counted * item.columns.counted));
  store_some(output + item.offset, 1, item.count, encode(folding.coding, steps));
}

kernel void pool(INPUT(input), OUTPUT(output), Pooling plan) {
  if (get_global_id(0) >= plan.items) return;
  BIND_INPUT(T, input);
  BIND_OUTPUT(T, output);
  const int fold = plan.folding.fold;
  const PoolItem item = pool_item(plan, get_global_id(0));
  Folded4 folded = identity(fold);
  for (int z = item.planes.first; z < item.planes.last; ++z) {
    for (int y = item.rows.first; y < item.rows.last; ++y) {
      const int row = ((item.image * plan.axes[0].extent + z) * plan.axes[1].extent + y) * plan.axes[2].extent;
      for (int x = item.columns.first; x < item.columns.last; ++x)
        folded = combine4(fold, folded, terms_of(plan.folding, load_some(input + (row + x) * plan.channels + item.channel, 1, item.count)));
    }
  }
  pool_finish(plan.folding, item, folded, output);
}

// Large windows take pool_terms, pool_axis for each axis, and pool_totals. See families/window/axis_passes.hpp.
kernel void pool_terms(INPUT(input), OUTPUT(terms), Pooling plan, int count) {
  const int index = get_global_id(0);
  if (get_global_id(0) >= count) return;
  BIND_INPUT(T, input);
  BIND_OUTPUT(Folded, terms);
  terms[index] = terms_of(plan.folding, load_some(input + index, 1, 1)).x;
}

// The positions of a line lie `step` apart.
typedef struct { Divisor step; int count, axis; } PoolLines;

// A work-item folds one line, whose terms the tails overwrite.
kernel void pool_axis(OUTPUT(terms), OUTPUT(totals), Pooling plan, PoolLines lines) {
  if (get_global_id(0) >= lines.count) return;
  BIND_OUTPUT(Folded, terms);
  BIND_OUTPUT(Folded, totals);
  const int fold = plan.folding.fold;
  const int step = lines.step.value;
  const PoolAxis axis = plan.axes[lines.axis];
  int outer = get_global_id(0);
  const int inner = split_off(&outer, lines.step);
  terms += outer * axis.extent * step + inner;
  totals += outer * axis.outputs.value * step + inner;
  Folded head = identity(fold);
  int boundary = 0, head_end = 0;
  for (int output = 0; output < axis.outputs.value; ++output) {
    int position = output;
    const WindowPart part = window_part(&position, axis, 0);
    if (part.first == part.last) {
      totals[output * step] = identity(fold);
      continue;
    }
    if (part.first >= boundary) {
      for (int tail = part.last - 2; tail >= part.first; --tail)
        terms[tail * step] = combine4(fold, terms[tail * step], terms[(tail + 1) * step]).x;
      head = identity(fold);
      boundary = head_end = part.last;
    }
    for (; head_end < part.last; ++head_end) head = combine4(fold, head, terms[head_end * step]).x;
    totals[output * step] = combine4(fold, terms[part.first * step], head).x;
  }
}

kernel void pool_totals(INPUT(totals), OUTPUT(output), Pooling plan) {
  if (get_global_id(0) >= plan.items) return;
  BIND_INPUT(Folded, totals);
  BIND_OUTPUT(T, output);
  const PoolItem item = pool_item(plan, get_global_id(0));
  const int4 at = item.offset + min((int4)(0, 1, 2, 3), (int4)(item.count - 1));
  pool_finish(plan.folding, item, (Folded4)(totals[at.x], totals[at.y], totals[at.z], totals[at.w]), output);
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
