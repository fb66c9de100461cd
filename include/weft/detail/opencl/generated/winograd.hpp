// Generated from kernels_cl/winograd.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource winograd{"winograd", R"OPENCL(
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

// Winograd's F(2x2, 3x3). A tile of 4x4 inputs and the 3x3 weights are each transformed to 16 values; the gemm
// kernel multiplies those, in 16 planes; and the 16 products are transformed to 2x2 outputs. That takes 16
// multiplications in place of 36. Transformed values are floats, and channels come in whole fours.

// The host's detail::WinogradGeometry. `items` is also the size of a plane, in vectors.
typedef struct {
  int items, whole;
  Divisor quads;
  Axis height, width;
} Geometry;

#define EACH(index, count) UNROLL for (int index = 0; index < (count); ++index)

// Each transform is applied in place to the rows of a 4x4 tile, with `step` 1, and to its columns, with 4.
INLINE void transform_weights(float4* v, int step) {
  const float4 outer = v[0] + v[2 * step], middle = v[step];
  v[3 * step] = v[2 * step];
  v[step] = 0.5f * (outer + middle);
  v[2 * step] = 0.5f * (outer - middle);
}

INLINE void transform_inputs(float4* v, int step) {
  const float4 second = v[step], third = v[2 * step];
  v[0] -= third;
  v[step] = second + third;
  v[2 * step] = third - second;
  v[3 * step] = second - v[3 * step];
}

INLINE void transform_products(float4* v, int step) {
  v[0] += v[step] + v[2 * step];
  v[step] -= v[2 * step] + v[3 * step];
}

typedef struct {
  int image, channel;
  uint y, x;
} Tile;

INLINE Tile locate_tile(const Geometry* g) {
  int rest = get_global_id(0);
  Tile tile;
  tile.channel = 4 * split_off(&rest, g->quads);
  tile.x = 2 * split_off(&rest, g->width.positions);
  tile.y = 2 * split_off(&rest, g->height.positions);
  tile.image = rest;
  return tile;
}

kernel void winograd_weights(INPUT(weights), OUTPUT(planes), int items) {
  BIND_INPUT(W, weights);
  BIND_OUTPUT(float4, planes);
  const int item = get_global_id(0);
  if (item >= items) return;
  float4 v[16];
  EACH(y, 3) EACH(x, 3) v[4 * y + x] = LOAD4_ALIGNED(W, weights, 4 * ((3 * y + x) * items + item));
  EACH(y, 3) transform_weights(v + 4 * y, 1);
  EACH(x, 4) transform_weights(v + x, 4);
  EACH(plane, 16) planes[plane * items + item] = v[plane];
}

kernel void winograd_inputs(INPUT(input), OUTPUT(planes), Geometry g) {
  BIND_INPUT(T, input);
  BIND_OUTPUT(float4, planes);
  if (get_global_id(0) >= g.items) return;
  const Tile tile = locate_tile(&g);
  float4 v[16];
  EACH(down, 4) EACH(across, 4) {
    const uint y = tile.y + down - g.height.before, x = tile.x + across - g.width.before;
    const global T* from = input + ((tile.image * g.height.input + y) * g.width.input + x) * 4 * g.quads.value + tile.channel;
    v[4 * down + across] = y < g.height.input && x < g.width.input ? load_centered(from, 4, g.whole, 0, 0) : (float4)0;
  }
  EACH(y, 4) transform_inputs(v + 4 * y, 1);
  EACH(x, 4) transform_inputs(v + x, 4);
  EACH(plane, 16) planes[plane * g.items + get_global_id(0)] = v[plane];
}

kernel void winograd_outputs(INPUT(input), INPUT(planes), SINK_PARAMETERS, Geometry g) {
  BIND_INPUT(float4, planes);
  BIND_SINK(g.whole);
  if (get_global_id(0) >= g.items) return;
  const Tile tile = locate_tile(&g);
  float4 v[16];
  EACH(plane, 16) v[plane] = planes[plane * g.items + get_global_id(0)];
  EACH(y, 4) transform_products(v + 4 * y, 1);
  EACH(x, 2) transform_products(v + x, 4);
  EACH(down, 2) EACH(across, 2) {
    const uint y = tile.y + down, x = tile.x + across;
    if (y >= g.height.output || x >= g.width.output) continue;
    const int offset = ((tile.image * g.height.output + y) * g.width.output + x) * 4 * g.quads.value + tile.channel;
    float4 result = finish(&sink, v[4 * down + across], tile.channel);
    if (constants.adds_residual) result = add_residual(&sink, result, offset, 4);
    store_result(&sink, result, offset, 4);
  }
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
