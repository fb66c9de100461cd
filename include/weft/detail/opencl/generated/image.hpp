// Generated from kernels_cl/image.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource image{"image", R"OPENCL(
// ImageToTensor, for an output of type T. See detail::ImageSampling for the places, the weights and these structs.

#define WHOLE (1 << PLACE_BITS)

typedef struct { int planes, first_bytes, chroma_bytes, order[3]; } PixelLayout;
typedef struct { int black, luma, red_v, green_u, green_v, blue_u; } YuvCoefficients;
typedef struct { int channel, border; float mean, scale; } ColorCoding;

typedef struct {
  PixelLayout pixel;
  YuvCoefficients yuv;
  int frame_width, frame_height, columns, rows, pixel_stride, channel_stride;
  ColorCoding colors[3];
  Rounding rounding;
  int pitches[3];
} Sampling;

typedef struct { const global uchar *first, *second, *third; } Frame;
typedef struct { int is_inside, first, second, weight; } Tap;

INLINE bool is_within_reach(Sampling plan, const global float* axis) {
  return fabs(axis[0] * plan.columns) <= REACH && fabs(axis[1] * plan.rows) <= REACH && fabs(axis[2]) <= REACH;
}

INLINE int to_places(float pixels) { return convert_int_rte(pixels * WHOLE); }

INLINE Tap tap_of(const global float* axis, int column, int row, int extent) {
  const int place = to_places(axis[0] * (column + 0.5f)) + to_places(axis[1] * (row + 0.5f)) + to_places(axis[2]);
  const int from = clamp(place - WHOLE / 2, 0, (extent - 1) * WHOLE);
  const int first = from >> PLACE_BITS;
  const Tap tap = {place >= 0 && place < extent * WHOLE, first, min(first + 1, extent - 1), from & (WHOLE - 1)};
  return tap;
}

// A pixel's three bytes, the first of them lowest.
INLINE int bytes_at(Sampling plan, Frame frame, int x, int y) {
  const global uchar* first = frame.first + y * plan.pitches[0] + x * plan.pixel.first_bytes;
  if (plan.pixel.planes == 1) return first[0] | first[1] << 8 | first[2] << 16;
  const global uchar* second = frame.second + (y >> 1) * plan.pitches[1] + (x >> 1) * plan.pixel.chroma_bytes;
  const global uchar* third = plan.pixel.planes == 2 ? second + 1 : frame.third + (y >> 1) * plan.pitches[2] + (x >> 1);
  return *first | *second << 8 | *third << 16;
}

// Red, green, blue and 0.
INLINE int4 rgb_at(Sampling plan, Frame frame, int x, int y) {
  const int4 shifts = 8 * (int4)(plan.pixel.order[0], plan.pixel.order[1], plan.pixel.order[2], 3);
  const int4 parts = ((int4)bytes_at(plan, frame, x, y) >> shifts) & 255;
  if (plan.pixel.planes == 1) return parts;
  const YuvCoefficients yuv = plan.yuv;
  const int grey = max(parts.x - yuv.black, 0) * yuv.luma + (1 << (YUV_BITS - 1));
  const int u = parts.y - 128, v = parts.z - 128;
  const int4 tints = (int4)(yuv.red_v * v, yuv.green_u * u + yuv.green_v * v, yuv.blue_u * u, -grey);
  return clamp((grey + tints) >> YUV_BITS, (int4)0, (int4)255);
}

INLINE int4 blend(int4 a, int4 b, Tap tap) { return a * WHOLE + (b - a) * tap.weight; }

INLINE int4 along_row(Sampling plan, Frame frame, Tap x, int row) {
  return blend(rgb_at(plan, frame, x.first, row), rgb_at(plan, frame, x.second, row), x);
}

INLINE void store_color(Sampling plan, ColorCoding color, global T* pixel, int value) {
  const float steps = (convert_float_rte(value) - color.mean) * color.scale;
#if IS_FLOAT(T)
  STORE(T, pixel, color.channel * plan.channel_stride, steps);
#else
  STORE(T, pixel, color.channel * plan.channel_stride, round_steps(plan.rounding, steps));
#endif
}

// A work-item makes one pixel of the output.
kernel void image_to_tensor(INPUT(first), INPUT(second), INPUT(third), INPUT(map), OUTPUT(output), Sampling plan, FAULT) {
  const int column = get_global_id(0), row = get_global_id(1);
  if (column >= plan.columns || row >= plan.rows) return;
  BIND_INPUT(uchar, first);
  BIND_INPUT(uchar, second);
  BIND_INPUT(uchar, third);
  BIND_INPUT(float, map);
  BIND_OUTPUT(T, output);
  for (int axis = 0; axis < 2; ++axis) {
    if (is_within_reach(plan, map + 3 * axis)) continue;
    if (column == 0 && row == 0) REPORT_FAULT(axis, REACH);
    return;
  }
  const Frame frame = {first, second, third};
  const Tap x = tap_of(map, column, row, plan.frame_width);
  const Tap y = tap_of(map + 3, column, row, plan.frame_height);
  int4 value = (int4)(plan.colors[0].border, plan.colors[1].border, plan.colors[2].border, 0);
  if (x.is_inside && y.is_inside) value = blend(along_row(plan, frame, x, y.first), along_row(plan, frame, x, y.second), y);
  output += (row * plan.columns + column) * plan.pixel_stride;
  store_color(plan, plan.colors[0], output, value.x);
  store_color(plan, plan.colors[1], output, value.y);
  store_color(plan, plan.colors[2], output, value.z);
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
