// Generated from kernels_cl/resize.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource resize{"resize", R"OPENCL(
// Resizes channels-last images of type T. See detail::ResizeAxis for the coordinates and the weights.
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

typedef struct { Divisor outputs; int last; float step; } ResizeAxis;

typedef struct {
  RealCoding coding;
  ResizeAxis rows, columns;
  Divisor quads;
  int channels, items, bilinear, aligned;
  float center;
} Resizing;

typedef struct { int first, second; float weight; } Tap;

INLINE Tap tap_of(int* position, ResizeAxis axis, Resizing plan) {
  const float place = split_off(position, axis.outputs) + plan.center;
  float source = place * axis.step;
  if (plan.bilinear) source = clamp(fma(place, axis.step, -plan.center), 0.0f, (float)axis.last);
  else if (plan.aligned) source = round(source);
  const int first = min(convert_int_sat(source), axis.last);
  const Tap tap = {first, min(first + 1, axis.last), source - first};
  return tap;
}

#if SIZE_OF(T) == 1
typedef int4 Blend;

INLINE Blend blend(Blend a, Blend b, Tap tap) {
  const int weight = convert_int_rte(tap.weight * WHOLE_WEIGHT);
  return a * (WHOLE_WEIGHT - weight) + b * weight;
}

INLINE Blend centered(Resizing plan, int4 stored) { return stored - (int)plan.coding.input_zero_point; }
#else
typedef float4 Blend;

INLINE Blend blend(Blend a, Blend b, Tap tap) { return a * (1 - tap.weight) + b * tap.weight; }
INLINE Blend centered(Resizing plan, VALUE4(T) stored) { return convert_float4(stored) - plan.coding.input_zero_point; }
#endif

INLINE Blend sample_row(Resizing plan, const global T* image, int row, Tap column, int count) {
  const global T* pixels = image + row * (plan.columns.last + 1) * plan.channels;
  const Blend first = centered(plan, load_some(pixels + column.first * plan.channels, 1, count));
  if (!plan.bilinear) return first;
  return blend(first, centered(plan, load_some(pixels + column.second * plan.channels, 1, count)), column);
}

// A work-item makes four channels of one output pixel.
kernel void resize(INPUT(input), OUTPUT(output), Resizing plan) {
  if (get_global_id(0) >= plan.items) return;
  BIND_INPUT(T, input);
  BIND_OUTPUT(T, output);
  int position = get_global_id(0);
  const int channel = 4 * split_off(&position, plan.quads);
  const int count = plan.channels - channel;
  output += position * plan.channels + channel;
  const Tap column = tap_of(&position, plan.columns, plan);
  const Tap row = tap_of(&position, plan.rows, plan);
  input += position * (plan.rows.last + 1) * (plan.columns.last + 1) * plan.channels + channel;
  Blend value = sample_row(plan, input, row.first, column, count);
  if (plan.bilinear) value = blend(value, sample_row(plan, input, row.second, column, count), row);
  store_some(output, 1, count, encode(plan.coding, convert_float4(value) * plan.coding.output_scale));
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
