// Generated from kernels_cl/normalize.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource normalize{"normalize", R"OPENCL(
// Softmax and the normalisations, over elements of type T.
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

enum { SOFTMAX, LOG_SOFTMAX, L2, RMS, INSTANCE, LAYER };

// The constants are pairs of gamma and beta, one for each of `channels`. Those go with the lines of an instance
// normalisation, and otherwise with the steps along a line. An input that `repeats` has one step in each line.
typedef struct { RealCoding coding; Lines lines; Divisor channels; int kind; float beta, epsilon; int repeats; } Normalizer;

INLINE bool centers(Normalizer plan) { return plan.kind >= INSTANCE; }
INLINE int input_start(Normalizer plan, int line) { return plan.repeats ? line : line_start(plan.lines, line); }

// Of part of a line. For a softmax, `center` is the extreme and `sum` adds up powers. For the others it adds
// up squared distances from `center`, which is the mean, or 0 for L2 and RMS.
typedef struct { float center, sum, count; } Moments;

INLINE float sum_of(float4 values, int count) {
  values = first_lanes(count) ? values : (float4)0;
  return (values.x + values.y) + (values.z + values.w);
}

// A softmax sees values with the sign of beta. A normalisation that centers sees distances from the line's
// first value, so that a large mean costs no accuracy.
INLINE float4 line_values(Normalizer plan, const global T* line, int step) {
  const int stride = plan.repeats ? 0 : plan.lines.inner.value;
  const float4 values = decode(plan.coding, load_some(line + step * stride, stride, plan.lines.length - step));
  if (centers(plan)) return values - decode(plan.coding, LOAD(T, line, 0));
  return plan.beta < 0 ? -values : values;
}

INLINE Moments normalize_gather(Normalizer plan, Share share, const global T* input) {
  const bool powers = plan.kind <= LOG_SOFTMAX;
  input += input_start(plan, share.line);
  Moments moments = {powers ? -FLT_MAX : 0, 0, 0};
  if (powers || centers(plan)) {
    FOR_EACH_UNIT(step, plan.lines, share) {
      const float4 values = line_values(plan, input, step);
      const int count = min(plan.lines.length - (int)step, 4);
      moments.count += count;
      if (powers) moments.center = fmax(moments.center, fmax(fmax(values.x, values.y), fmax(values.z, values.w)));
      else moments.center += sum_of(values, count);
    }
  }
  if (!powers) moments.center /= fmax(moments.count, 1.0f);
  FOR_EACH_UNIT(step, plan.lines, share) {
    const float4 distances = line_values(plan, input, step) - moments.center;
    moments.sum += sum_of(powers ? exp(distances * fabs(plan.beta)) : distances * distances, plan.lines.length - step);
  }
  return moments;
}

INLINE Moments normalize_combine(Normalizer plan, Moments a, Moments b) {
  Moments both = {a.center, a.sum + b.sum, a.count + b.count};
  if (b.count == 0) return both;
  if (centers(plan)) {
    const float gap = b.center - a.center;
    const float weight = b.count / both.count;
    both.center = a.center + gap * weight;
    both.sum += gap * gap * weight * a.count;
  } else {
    const float gain = fabs(plan.beta);
    both.center = fmax(a.center, b.center);
    both.sum = a.sum * exp((a.center - both.center) * gain) + b.sum * exp((b.center - both.center) * gain);
  }
  return both;
}

// Applies the gammas and betas of four steps.
INLINE float4 rescale_steps(Normalizer plan, const global float* pairs, int step, float4 values) {
  const int4 at = min(step + (int4)(0, 1, 2, 3), (int4)(plan.channels.value - 1));
  const float8 both = (float8)(vload2(at.x, pairs), vload2(at.y, pairs), vload2(at.z, pairs), vload2(at.w, pairs));
  return values * both.even + both.odd;
}

INLINE void normalize_finish(Normalizer plan, Share share, Moments total, const global T* input,
                           const global uchar* constants, global uchar* output) {
  const int start = line_start(plan.lines, share.line);
  const int stride = plan.lines.inner.value;
  const bool has_step_pairs = plan.kind == RMS || plan.kind == LAYER;
  input += input_start(plan, share.line);
  float scale = fabs(plan.beta);
  float shift = 0;
  if (plan.kind == LOG_SOFTMAX) shift = -log(total.sum);
  if (plan.kind == L2) scale = rsqrt(total.sum < plan.epsilon ? plan.epsilon : total.sum);
  if (plan.kind >= RMS) scale = rsqrt(total.sum / plan.lines.length + plan.epsilon);
  if (plan.kind == INSTANCE) {
    const float2 pair = vload2(split_off(&share.line, plan.channels), (const global float*)constants);
    scale *= pair.x;
    shift = pair.y;
  }
  FOR_EACH_UNIT(step, plan.lines, share) {
    float4 values = (line_values(plan, input, step) - total.center) * scale + shift;
    if (plan.kind == SOFTMAX) values = exp(values) / total.sum;
    if (has_step_pairs) values = rescale_steps(plan, (const global float*)constants, step, values);
    store_some((global T*)output + start + step * stride, stride, plan.lines.length - step,
               encode(plan.coding, values * plan.coding.output_scale));
  }
}

#define NORMALIZE_PARAMETERS \
  INPUT(input), OUTPUT(output), INPUT(constants), OUTPUT(partials), Normalizer plan, Tree tree

INLINE Moments normalize_merged(Normalizer plan, Tree tree, const global Moments* partials, int line, int slot) {
  Moments total = partials[slot * tree.lines.value + line];
  while ((slot += tree.kept) < tree.held) total = normalize_combine(plan, total, partials[slot * tree.lines.value + line]);
  return total;
}

kernel void normalize_scan(NORMALIZE_PARAMETERS) {
  if (get_global_id(0) >= tree.lines.value * tree.parts.value) return;
  BIND_OUTPUT(Moments, partials);
  const Share share = share_of(get_global_id(0), tree);
  const Moments total = normalize_gather(plan, share, (const global T*)(input_buffer + input_offset));
  if (share.parts > 1) partials[share.part * tree.lines.value + share.line] = total;
  else normalize_finish(plan, share, total, (const global T*)(input_buffer + input_offset),
      constants_buffer + constants_offset, output_buffer + output_offset);
}

// Works in place: only this work-item reads the partial result that it overwrites.
kernel void normalize_merge(NORMALIZE_PARAMETERS) {
  if (get_global_id(0) >= tree.lines.value * tree.kept) return;
  BIND_OUTPUT(Moments, partials);
  int slot = get_global_id(0);
  const int line = split_off(&slot, tree.lines);
  partials[get_global_id(0)] = normalize_merged(plan, tree, partials, line, slot);
}

kernel void normalize_conclude(NORMALIZE_PARAMETERS) {
  if (get_global_id(0) >= tree.lines.value * tree.parts.value) return;
  BIND_OUTPUT(Moments, partials);
  const Share share = share_of(get_global_id(0), tree);
  const Moments total = normalize_merged(plan, tree, partials, share.line, 0);
  normalize_finish(plan, share, total, (const global T*)(input_buffer + input_offset),
      constants_buffer + constants_offset, output_buffer + output_offset);
}

// A group takes as many lines as it has room for. Work-items past the last line repeat it, and write nothing.
kernel void normalize_in_group(NORMALIZE_PARAMETERS, local Moments* shared) {
  const int parts = min(tree.parts.value, (uint)get_local_size(0)), line = get_global_id(0) >> popcount(parts - 1);
  const Share share = {min(line, (int)tree.lines.value - 1), get_local_id(0) & (parts - 1), parts};
  shared += get_local_id(0) - share.part;
  shared[share.part] = normalize_gather(plan, share, (const global T*)(input_buffer + input_offset));
  for (int kept = parts / 2; kept > 0; kept /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (share.part < kept) shared[share.part] = normalize_combine(plan, shared[share.part], shared[share.part + kept]);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  const Moments total = shared[0];
  if (line == share.line) normalize_finish(plan, share, total, (const global T*)(input_buffer + input_offset),
      constants_buffer + constants_offset, output_buffer + output_offset);
}

// A window over one axis has a second of length 1.
typedef struct { Divisor length, inner; } ResponseAxis;
typedef struct { RealCoding coding; ResponseAxis axes[2]; int before, after, size; float bias, alpha, beta; } Response;

// The first and the last step, from an element, that stay in its line.
INLINE int2 window_reach(Response plan, ResponseAxis axis, int element) {
  int rest = divide(element, axis.inner);
  const int place = split_off(&rest, axis.length);
  return (int2)(-min(plan.before, place), min(plan.after, (int)axis.length.value - 1 - place));
}

INLINE float response_value(Response plan, const global T* input, const global float* differences, int element) {
  return differences ? differences[element] : decode(plan.coding, LOAD(T, input, element)).x;
}

// The mean of an element's window, and the sum of its squares.
INLINE float2 window_moments(Response plan, const global T* input, const global float* differences, int element) {
  const int2 rows = window_reach(plan, plan.axes[0], element);
  const int2 columns = window_reach(plan, plan.axes[1], element);
  float2 sums = 0;
  for (int y = rows.x; y <= rows.y; ++y) {
    for (int x = columns.x; x <= columns.y; ++x) {
      const int other = element + y * (int)plan.axes[0].inner.value + x * (int)plan.axes[1].inner.value;
      const float value = response_value(plan, input, differences, other);
      sums += (float2)(value, value * value);
    }
  }
  return (float2)(sums.x / ((rows.y - rows.x + 1) * (columns.y - columns.x + 1)), sums.y);
}

kernel void subtract_local_mean(INPUT(input), OUTPUT(differences), Response plan) {
  if (get_global_id(0) >= plan.size) return;
  BIND_INPUT(T, input);
  BIND_OUTPUT(float, differences);
  const int element = get_global_id(0);
  differences[element] = response_value(plan, input, 0, element) - window_moments(plan, input, 0, element).x;
}

// Reads `differences` in place of the input, unless that tensor is absent.
kernel void local_response(INPUT(input), INPUT(differences), OUTPUT(output), Response plan) {
  if (get_global_id(0) >= plan.size) return;
  BIND_INPUT(T, input);
  BIND_INPUT(float, differences);
  BIND_OUTPUT(T, output);
  const int element = get_global_id(0);
  const float base = plan.bias + plan.alpha * window_moments(plan, input, differences, element).y;
  const float value = response_value(plan, input, differences, element) * pow(base, -plan.beta);
  STORE(T, output, element, encode(plan.coding, value * plan.coding.output_scale).x);
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
