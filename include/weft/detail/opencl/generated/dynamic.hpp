// Generated from kernels_cl/dynamic.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource dynamic{"dynamic", R"OPENCL(
// Quantises activations as they run, and rescales the sums of their products. See families/gemm/dynamic.hpp.
// A device's own division may be off by a few ulp, and steps must round as they do on the host.
INLINE float exact_quotient(float dividend, float divisor) {
  const float estimate = dividend / divisor;
  return fma(fma(-estimate, divisor, dividend), 1.0f / divisor, estimate);
}

typedef struct { float scale, inverse; int zero_point; } DynamicQuantization;

INLINE DynamicQuantization quantization_of(const global float* ranges, int stretch) {
  const float low = ranges[2 * stretch];
  const float width = ranges[2 * stretch + 1] - low;
  DynamicQuantization by = {isfinite(width) ? 0 : NAN, 0, 0};
  if (!isfinite(width) || width < 1e-35f) return by;
  by.scale = width / 255;
  by.inverse = exact_quotient(255, width);
  by.zero_point = small_to_int(-low * by.inverse);
  return by;
}

// A work-group writes the bounds of one piece of a stretch. The upper one is infinite if a value is not finite.
kernel void find_ranges(INPUT(input), OUTPUT(ranges), int length, Divisor pieces, int piece, local float2* shared) {
  BIND_INPUT(f32, input);
  BIND_OUTPUT(f32, ranges);
  const int item = get_local_id(0);
  int stretch = get_group_id(0);
  const int first = split_off(&stretch, pieces) * piece;
  const int count = min(piece, length - first);
  float2 bounds = 0;
  for (int at = item; at < count; at += get_local_size(0)) {
    const float value = input[stretch * length + first + at];
    bounds = (float2)(fmin(bounds.x, value), isfinite(value) ? fmax(bounds.y, value) : INFINITY);
  }
  shared[item] = bounds;
  for (int held = get_local_size(0), kept; held > 1; held = kept) {
    kept = (held + 1) / 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item + kept >= held) continue;
    bounds = (float2)(fmin(bounds.x, shared[item + kept].x), fmax(bounds.y, shared[item + kept].y));
    shared[item] = bounds;
  }
  if (item == 0) vstore2(bounds, get_group_id(0), ranges);
}

// The bytes are padded with each image's own zero point, which the product does not know.
typedef struct {
  int items, height, width, top, left;
  Divisor channels, padded_width, padded_height, stretch_length;
} Padding;

kernel void quantize(INPUT(input), INPUT(ranges), OUTPUT(output), Padding plan) {
  if (get_global_id(0) >= plan.items) return;
  BIND_INPUT(f32, input);
  BIND_INPUT(f32, ranges);
  BIND_OUTPUT(i8, output);
  int image = get_global_id(0);
  const DynamicQuantization by = quantization_of(ranges, divide(image, plan.stretch_length));
  const int channel = split_off(&image, plan.channels);
  const uint x = split_off(&image, plan.padded_width) - plan.left;
  const uint y = split_off(&image, plan.padded_height) - plan.top;
  const bool is_read = x < plan.width && y < plan.height && by.inverse != 0;
  const float value = is_read ? input[((image * plan.height + y) * plan.width + x) * plan.channels.value + channel] : 0;
  output[get_global_id(0)] = clamp(small_to_int(value * by.inverse) + by.zero_point, 0, 255) - 128;
}

// Works in place. `columns` has the sum of each output's weights, the bits of their scale, and those of its bias.
typedef struct { int items; Divisor outputs, stretch_length; Clamp activation; } Rescaling;

kernel void rescale(INPUT(ranges), INPUT(columns), OUTPUT(output), Rescaling plan) {
  if (get_global_id(0) >= plan.items) return;
  BIND_INPUT(f32, ranges);
  BIND_INPUT(i32, columns);
  BIND_OUTPUT(i32, output);
  int at = get_global_id(0);
  const DynamicQuantization by = quantization_of(ranges, divide(at, plan.stretch_length));
  const int3 column = vload3(split_off(&at, plan.outputs), columns);
  const int sum = output[get_global_id(0)] - (by.zero_point - 128) * column.x;
  const float real = fma(sum * by.scale, as_float(column.y), as_float(column.z));
  output[get_global_id(0)] = as_int(activate(plan.activation, real));
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
