// Generated from kernels_cl/depthwise.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource depthwise{"depthwise", R"OPENCL(
// How a convolution sums its products, and what it then does with four neighbouring channels.
//
// T is the type of the activations; uint8 runs as i8, with its top bit flipped. W is the type of the packed
// weights. Products are taken a word at a time, and ARITHMETIC says what a word holds:
#define REAL 0     // one float
#define INTEGER 1  // one integer, less its zero point
#define BYTES 2    // four stored bytes
#define HALVES 3   // two halves, for the tensor cores

#if ARITHMETIC == REAL
#define WORD float
#else
#define WORD int
#endif
#if IS_FLOAT(T)
#define SUM float
#elif SIZE_OF(T) == 1
#define SUM int
#else
#define SUM long
#endif
typedef WORD Word;
typedef JOIN(WORD, 4) Word4;
typedef SUM Sum;
typedef JOIN(SUM, 4) Sum4;
typedef VALUE4(T) Result4;

// With STORES_SUMS, the output of 8-bit products is their exact sums.
#ifdef STORES_SUMS
#define OUT i32
#else
#define OUT T
#endif

#define UNROLL _Pragma("unroll")

// The host's detail::SumConstants.
typedef struct {
  int flip;  // -128 for uint8. Zero points of inputs and weights are those of the flipped values
  int input_zero_point;
  int weight_zero_point;
  Clamp activation;
  Rounding rounding;
  int adds_residual;
  int residual_zero_point;
  int left_weight, right_weight;
  float added_scale;
  Clamp added_activation;
  Rounding added_rounding;
} Constants;

// Four elements less their zero point. Those from `count` on are 0, and are not read.
INLINE VALUE4(T) load_centered(const global T* from, int count, bool whole, int flip, int zero_point) {
#if IS_FLOAT(T)
  VALUE4(T) values = 0;
#else
  VALUE4(T) values = zero_point ^ flip;
#endif
  if (whole) {
    values = LOAD4_ALIGNED(T, from, 0);
  } else {
    if (count > 0) values.x = LOAD(T, from, 0);
    if (count > 1) values.y = LOAD(T, from, 1);
    if (count > 2) values.z = LOAD(T, from, 2);
    if (count > 3) values.w = LOAD(T, from, 3);
  }
#if IS_FLOAT(T)
  return values;
#else
  return (values ^ flip) - zero_point;
#endif
}

INLINE Sum4 add_products(Sum4 sums, VALUE4(T) inputs, VALUE4(T) weights) {
#if IS_FLOAT(T)
  return ADD_PRODUCT(inputs, weights, sums);
#else
  return sums + JOIN(convert_, JOIN(SUM, 4))(inputs * weights);
#endif
}

// Where results go. With `whole`, four channels can always be read and written as one aligned vector.
typedef struct {
  const Constants* constants;
  const global Sum* biases;
  const global float* scales;
  const global T* residual;
  global OUT* output;
  bool whole;
} Sink;

#define SINK_PARAMETERS INPUT(biases), INPUT(scales), INPUT(residual), OUTPUT(output), Constants constants
#define BIND_SINK(whole)    \
  BIND_INPUT(Sum, biases);  \
  BIND_INPUT(f32, scales);  \
  BIND_INPUT(T, residual);  \
  BIND_OUTPUT(OUT, output); \
  const Sink sink = {&constants, biases, scales, residual, output, whole}

INLINE Result4 finish(const Sink* sink, Sum4 sums, int channel) {
  sums += *(const global Sum4*)(sink->biases + channel);
#if IS_FLOAT(T)
  return activate4(sink->constants->activation, sums);
#elif defined(STORES_SUMS)
  return sums;
#else
  return round_steps4(sink->constants->rounding, convert_float4(sums) * LOAD4_ALIGNED(f32, sink->scales, channel));
#endif
}

// A result as it would read after a trip through memory.
INLINE Result4 as_stored(Result4 result) {
#if IS_FLOAT(T) && SIZE_OF(T) == 2
  ushort4 stored;
  vstorea_half4_rte(result, 0, (half*)&stored);
  return vloada_half4(0, (const half*)&stored);
#else
  return result;
#endif
}

// Rounds twice, as a convolution and an Add would.
INLINE Result4 add_residual(const Sink* sink, Result4 left, int offset, int count) {
  const Constants* c = sink->constants;
  const Result4 right = load_centered(sink->residual + offset, count, sink->whole, c->flip, c->residual_zero_point);
#if IS_FLOAT(T)
  return activate4(c->added_activation, as_stored(left) + right);
#else
  const int4 sum = c->left_weight * (left - c->rounding.zero_point) + c->right_weight * right;
  return round_steps4(c->added_rounding, convert_float4(sum) * c->added_scale);
#endif
}

INLINE void store_result(const Sink* sink, Result4 result, int offset, int count) {
  if (sink->whole) {
    STORE4_ALIGNED(OUT, sink->output, offset, result);
    return;
  }
  if (count > 0) STORE(OUT, sink->output, offset + 0, result.x);
  if (count > 1) STORE(OUT, sink->output, offset + 1, result.y);
  if (count > 2) STORE(OUT, sink->output, offset + 2, result.z);
  if (count > 3) STORE(OUT, sink->output, offset + 3, result.w);
}

// The host's detail::ConvolutionAxis. Positions are unsigned, so that one comparison finds padding on both sides.
typedef struct {
  uint input, output, stride, dilation, before;
  Divisor kernel_size;
  Divisor positions;  // how many the work-items count along this axis
} Axis;

// A work-item computes four channels of ROWS by COLUMNS output pixels. With KERNEL and STRIDE, the window is
// a square known when the program is built, and each input is loaded once for all the outputs that read it.
// With KERNEL 0 it computes one pixel under any window. The weights are packed as [tap][channel].

// The host's detail::DepthwiseGeometry.
typedef struct {
  int items, inputs, outputs, whole;
  Divisor quads, multiplier;
  Axis height, width;
} Geometry;

#define EACH_PIXEL \
  UNROLL for (int row = 0; row < ROWS; ++row) UNROLL for (int column = 0; column < COLUMNS; ++column)

// What four output channels read of one pixel.
INLINE Word4 load_inputs(const global T* pixel, int channel, const Geometry* g, const Constants* c) {
  if (KERNEL || g->multiplier.value == 1) {
    return load_centered(pixel + channel, g->outputs - channel, KERNEL || g->whole, c->flip, c->input_zero_point);
  }
  Word4 values;
  values.x = load_centered(pixel + divide(min(channel + 0, g->outputs - 1), g->multiplier), 1, false, c->flip, c->input_zero_point).x;
  values.y = load_centered(pixel + divide(min(channel + 1, g->outputs - 1), g->multiplier), 1, false, c->flip, c->input_zero_point).x;
  values.z = load_centered(pixel + divide(min(channel + 2, g->outputs - 1), g->multiplier), 1, false, c->flip, c->input_zero_point).x;
  values.w = load_centered(pixel + divide(min(channel + 3, g->outputs - 1), g->multiplier), 1, false, c->flip, c->input_zero_point).x;
  return values;
}

kernel void depthwise(INPUT(input), INPUT(weights), SINK_PARAMETERS, Geometry g) {
  BIND_INPUT(T, input);
  BIND_INPUT(W, weights);
  BIND_SINK(KERNEL || g.whole);
  if (get_global_id(0) >= g.items) return;
  int image = get_global_id(0);
  const int channel = 4 * split_off(&image, g.quads);
  const uint x = COLUMNS * split_off(&image, g.width.positions);
  const uint y = ROWS * split_off(&image, g.height.positions);
  const uint top = y * g.height.stride - g.height.before, left = x * g.width.stride - g.width.before;
  const int pitch = 4 * g.quads.value;
  input += image * g.height.input * g.width.input * g.inputs;
  weights += channel;

  Sum4 sums[ROWS][COLUMNS];
  EACH_PIXEL sums[row][column] = 0;
#if KERNEL
  UNROLL for (int down = 0; down < (ROWS - 1) * STRIDE + KERNEL; ++down) {
    UNROLL for (int across = 0; across < (COLUMNS - 1) * STRIDE + KERNEL; ++across) {
      const bool inside = top + down < g.height.input && left + across < g.width.input;
      const global T* pixel = input + ((top + down) * g.width.input + left + across) * g.inputs;
      const Word4 values = inside ? load_inputs(pixel, channel, &g, &constants) : (Word4)0;
      EACH_PIXEL {
        const uint tap_y = down - row * STRIDE, tap_x = across - column * STRIDE;
        if (tap_y >= KERNEL || tap_x >= KERNEL) continue;
        sums[row][column] = add_products(sums[row][column], values, LOAD4_ALIGNED(W, weights, (tap_y * KERNEL + tap_x) * pitch));
      }
    }
  }
#else
  for (uint tap_y = 0; tap_y < g.height.kernel_size.value; ++tap_y) {
    for (uint tap_x = 0; tap_x < g.width.kernel_size.value; ++tap_x, weights += pitch) {
      const uint from_y = top + tap_y * g.height.dilation, from_x = left + tap_x * g.width.dilation;
      if (from_y >= g.height.input || from_x >= g.width.input) continue;
      const Word4 values = load_inputs(input + (from_y * g.width.input + from_x) * g.inputs, channel, &g, &constants);
      sums[0][0] = add_products(sums[0][0], values, LOAD4_ALIGNED(W, weights, 0));
    }
  }
#endif

  Result4 results[ROWS][COLUMNS];
  EACH_PIXEL results[row][column] = finish(&sink, sums[row][column], channel);
  EACH_PIXEL {
    if (y + row >= g.height.output || x + column >= g.width.output) continue;
    const int pixel = (image * g.height.output + y + row) * g.width.output + x + column;
    store_result(&sink, results[row][column], pixel * g.outputs + channel, g.outputs - channel);
  }
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
