// Generated from kernels_cl/depthwise.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource depthwise{"depthwise", R"OPENCL(
// How a convolution sums its products for four neighbouring channels.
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
  int slots;  // of the table of biases, which for integers the scales follow
  Clamp activation;
  Rounding rounding;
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

INLINE Result4 finish(const Constants* constants, const global Sum* biases, Sum4 sums, int slot) {
  sums += *(const global Sum4*)(biases + slot);
#if IS_FLOAT(T)
  return activate4(constants->activation, sums);
#elif defined(STORES_SUMS)
  return sums;
#else
  const float4 scales = LOAD4_ALIGNED(f32, (const global float*)(biases + constants->slots), slot);
  return round_steps4(constants->rounding, convert_float4(sums) * scales);
#endif
}

// A result as it would read after a trip through memory.
INLINE Result4 as_stored(Result4 result) {
#if IS_FLOAT(T) && SIZE_OF(T) == 2
  return unpack_halves(pack_halves(result));
#else
  return result;
#endif
}

// The host's detail::ConvolutionAxis. Positions are unsigned, so that one comparison finds padding on both sides.
typedef struct {
  uint input, output, stride, dilation, before;
  Divisor kernel_size;
  Divisor positions;  // how many the work-items count along this axis
} Axis;

// Where a convolution's results go: through a residual Add, then through the links of an epilogue, to memory.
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

// The host's detail::SinkConstants.
typedef struct {
  int channels, output_pitch;
  int residual_channels;  // 0 without a residual. Channels past them add nothing
  int residual_zero_point;
  int halves_residual;  // whether it is twice as high and wide as the output, in a program with MAY_HALVE
  Divisor width;
  int left_weight, right_weight;
  float added_scale;
  Clamp added_activation;
  Rounding added_rounding;
} SinkConstants;

// EPILOGUE is defined in a program that has one, as its COSTLY_LINKS.
#ifdef EPILOGUE
// What the expressions in codegen/families/map.py read and call.
typedef struct { int left, right; float scale; } QuantizedSum;
typedef struct { float alpha, beta, bias; Clamp range; } MapParams;

INLINE long4 widen(float4 whole) { return convert_long4(convert_int4(whole)); }

// A device may divide with an error of 2.5 ulp, which would put floor(6 / 3) at 1. One more step mends it.
INLINE float4 exact_quotient(float4 a, float4 b) {
  const float4 rough = a / b;
  const float4 correction = fma(-rough, b, a) / b;
  return isfinite(correction) ? rough + correction : rough;
}

// The remainder that has the sign of b.
INLINE float4 floor_remainder(float4 a, float4 b) {
  const float4 rest = fmod(a, b);
  return rest == 0.0f ? copysign(rest, b) : (rest < 0.0f) != (b < 0.0f) ? rest + b : rest;
}

// x * gate, for a gate that is 0 long before x is minus infinity.
INLINE float4 gated(float4 x, float4 gate) { return (x < -FLT_MAX ? (float4)0.0f : x) * gate; }

INLINE float4 sigmoid(float4 x) {
  const float4 small = exp(-fabs(x));
  return (x < 0.0f ? small : (float4)1.0f) / (1.0f + small);
}

// Some devices' tanh stops an ulp short of 1.
INLINE float4 saturating_tanh(float4 x) { return fabs(x) > 9.1f ? sign(x) : tanh(x); }

// One huge lane sends all four through PoCL's long reduction, which is wrong for small angles. So the others are
// computed without it.
INLINE float4 lanewise_sin(float4 x) {
  const int4 moderate = fabs(x) < 16384.0f;
  const float4 result = sin(moderate ? x : (float4)0.0f);
  if (all(moderate)) return result;
  return moderate ? result : sin(x);
}

INLINE float4 lanewise_cos(float4 x) {
  const int4 moderate = fabs(x) < 16384.0f;
  const float4 result = cos(moderate ? x : (float4)0.0f);
  if (all(moderate)) return result;
  return moderate ? result : cos(x);
}

INLINE float4 lanewise_tan(float4 x) {
  const int4 moderate = fabs(x) < 16384.0f;
  const float4 result = tan(moderate ? x : (float4)0.0f);
  if (all(moderate)) return result;
  return moderate ? result : tan(x);
}


// One copy of the links serves all the results of a work-item.
#define COSTLY_LINKS EPILOGUE
#define LINK_LINKAGE static __attribute__((noinline))
// A chain of maps, as data. Each link computes what its layer would, from stored values to a stored value,
// but the values stay in registers, where a float holds any of them exactly.
//
// COSTLY_LINKS has a bit for each function past the arithmetic ones that the program needs.

// The host's detail::DeviceLink, which describes the members.
enum { FROM_A, FROM_B, FROM_C, FROM_PREVIOUS, FROM_SCALAR };
enum { TO_FLOAT, TO_HALF, TO_STEPS, TO_SIGNED_ENTRY, TO_UNSIGNED_ENTRY };
typedef struct { int source; float zero_point, scale; } LinkInput;
typedef struct {
  LinkInput inputs[2];
  float scalar;
  int function;
  MapParams params;
  QuantizedSum sum;
  int result;
  Clamp activation;
  float multiplier;
  Rounding rounding;
  int starts_layer, keeps_previous;
  uchar table[256];
} Link;

INLINE float4 link_function(const global Link* link, float4 a, float4 b) {
  const MapParams params = link->params;
  const QuantizedSum sum = link->sum;
  const float4 c = b;
  switch (link->function) {
    case 0: return fabs(a);  // Abs
    case 1: return fabs(a);  // Activation.abs
    case 2: return activate4(params.range, a);  // Activation.bounded_relu
    case 3: return gated(a, clamp(a + 3.0f, 0.0f, 6.0f) * (1.0f / 6.0f));  // Activation.hard_swish
    case 4: return a < 0.0f ? params.alpha * a : a;  // Activation.leaky_relu
    case 5: return fma((float4)params.alpha, a, (float4)params.bias);  // Activation.linear
    case 6: return a < 0.0f ? (float4)0.0f : a;  // Activation.relu
    case 7: return sqrt(a);  // Activation.sqrt
    case 8: return a * a;  // Activation.square
    case 9: return a + b;  // Add
    case 10: return fma(a, b, c);  // BatchNormalization
    case 11: return a / b;  // Div
    case 12: return floor(a);  // Floor
    case 13: return floor(exact_quotient(a, b));  // FloorDiv
    case 14: return (a < b) | isnan(b) ? b : a;  // Maximum
    case 15: return (b < a) | isnan(b) ? b : a;  // Minimum
    case 16: return a * b;  // Mul
    case 17: return -a;  // Neg
    case 18: return a < 0.0f ? a * b : a;  // Prelu
    case 19: return rint(a);  // Round
    case 20: return rsqrt(a);  // Rsqrt
    case 21: return fabs(a) > 0.0f ? copysign((float4)1.0f, a) : a;  // Sign
    case 22: return sqrt(a);  // Sqrt
    case 23: return (a - b) * (a - b);  // SquaredDifference
    case 24: return a - b;  // Sub
    case 25: return a;  // identity
    case 26: return convert_float4(small_to_int4(a) * sum.left + small_to_int4(b) * sum.right) * sum.scale;  // sum_of_8_bits
    case 27: return convert_float4(widen(a) * (long)sum.left + widen(b) * (long)sum.right) * sum.scale;  // sum_of_16_bits
    case 28: return trunc(a);  // truncate
    case 29: return a - params.alpha * floor((a - params.bias) * params.beta);  // wrap
    case 30: return convert_float4(-(a == b));  // Comparison.equal
    case 31: return convert_float4(-(a != b));  // Comparison.not_equal
    case 32: return convert_float4(-(a > b));  // Comparison.greater
    case 33: return convert_float4(-(a >= b));  // Comparison.greater_equal
    case 34: return convert_float4(-(a < b));  // Comparison.less
    case 35: return convert_float4(-(a <= b));  // Comparison.less_equal
    case 36: return (COSTLY_LINKS) & 1 ? (a < 0.0f ? params.alpha * expm1(a) : a) : a;  // Activation.elu
    case 37: return (COSTLY_LINKS) & 2 ? (gated(a, sigmoid(M_2_SQRTPI_F * M_SQRT2_F * (a + 0.044715f * a * a * a)))) : a;  // Activation.gelu_tanh
    case 38: return (COSTLY_LINKS) & 4 ? (sigmoid(a)) : a;  // Activation.sigmoid
    case 39: return (COSTLY_LINKS) & 8 ? (gated(a, sigmoid(a))) : a;  // Activation.silu
    case 40: return (COSTLY_LINKS) & 16 ? (fmax(a, 0.0f) + log1p(exp(-fabs(a)))) : a;  // Activation.softplus
    case 41: return (COSTLY_LINKS) & 32 ? (params.alpha * saturating_tanh(params.beta * a)) : a;  // Activation.tanh
    case 42: return (COSTLY_LINKS) & 64 ? (exp(a)) : a;  // Exp
    case 43: return (COSTLY_LINKS) & 128 ? (log(a)) : a;  // Log
    case 44: return (COSTLY_LINKS) & 256 ? (gated(a, 0.5f * erfc(-M_SQRT1_2_F * a))) : a;  // Activation.gelu
    case 45: return (COSTLY_LINKS) & 512 ? (lanewise_cos(a)) : a;  // Cos
    case 46: return (COSTLY_LINKS) & 1024 ? (erf(a)) : a;  // Erf
    case 47: return (COSTLY_LINKS) & 2048 ? (pow(a, b)) : a;  // Pow
    case 48: return (COSTLY_LINKS) & 4096 ? (lanewise_sin(a)) : a;  // Sin
  }
  return a;
}

INLINE float4 apply_link(const global Link* link, float4 left, float4 right) {
  if (link->result >= TO_SIGNED_ENTRY) {
    const int4 at = small_to_int4(left) & UCHAR_MAX;
    const uchar4 entries = (uchar4)(link->table[at.x], link->table[at.y], link->table[at.z], link->table[at.w]);
    return link->result == TO_SIGNED_ENTRY ? convert_float4(as_char4(entries)) : convert_float4(entries);
  }
  const float4 result = link_function(link, (left - link->inputs[0].zero_point) * link->inputs[0].scale,
                                      (right - link->inputs[1].zero_point) * link->inputs[1].scale);
  if (link->result == TO_STEPS) return small_to_float4(round_steps4(link->rounding, result * link->multiplier));
  const float4 active = activate4(link->activation, result);
  return link->result == TO_HALF ? unpack_halves(pack_halves(active)) : active;
}

// Returns the last link's result, and then the value that a link has asked to keep.
LINK_LINKAGE float8 apply_links(const global Link* link, int length, float4 a, float4 b, float4 c) {
  float4 previous = a, kept = a;
  for (int index = 0; index < length; ++index, ++link) {
    if (link->starts_layer) a = previous;
    if (link->keeps_previous) kept = previous;
    float4 operands[2];
    _Pragma("unroll") for (int side = 0; side < 2; ++side) {
      const int source = link->inputs[side].source;
      operands[side] = previous;
      if (source == FROM_A) operands[side] = a;
      if (source == FROM_B) operands[side] = b;
      if (source == FROM_C) operands[side] = c;
      if (source == FROM_SCALAR) operands[side] = link->scalar;
    }
    previous = apply_link(link, operands[0], operands[1]);
  }
  return (float8)(previous, kept);
}

// The host's detail::EpilogueArguments. An operand's pixels come in periods, such as the images of a batch.
typedef struct { Divisor period; int period_stride, pixel_stride, channel_stride, mask; } Operand;
typedef struct { int length, operand_count, keeps; Operand operands[2]; } Epilogue;

#define EPILOGUE_PARAMETERS , INPUT(links), INPUT(b), INPUT(c), OUTPUT(kept), Epilogue epilogue
#define EPILOGUE_MEMBERS , &epilogue, links, b, c, kept
#define BIND_EPILOGUE \
  BIND_BESIDE(weights, const Link, links); BIND_BESIDE(output, const T, b); BIND_BESIDE(output, const T, c); BIND_BESIDE(output, T, kept);
#else
#define EPILOGUE_PARAMETERS
#define EPILOGUE_MEMBERS
#define BIND_EPILOGUE
#endif

// With `whole`, four channels can always be read and written as one aligned vector.
typedef struct {
  const Constants* constants;
  const SinkConstants* form;
  const global Sum* biases;
  const global T* residual;
  global OUT* output;
  bool whole;
#ifdef EPILOGUE
  const Epilogue* epilogue;
  const global Link* links;
  const global T* b;
  const global T* c;
  global T* kept;
#endif
} Sink;

#define SINK_PARAMETERS \
  INPUT(biases), INPUT(residual), OUTPUT(output), Constants constants, SinkConstants form EPILOGUE_PARAMETERS
#define BIND_SINK(whole)                   \
  BIND_BESIDE(weights, const Sum, biases); \
  BIND_BESIDE(output, const T, residual);  \
  BIND_OUTPUT(OUT, output);                \
  BIND_EPILOGUE                            \
  const Sink sink = {&constants, &form, biases, residual, output, whole EPILOGUE_MEMBERS}

INLINE Result4 load_residual(const Sink* sink, int pixel, int channel, int count) {
  return load_centered(sink->residual + pixel * sink->form->residual_channels + channel, count, sink->whole,
                       sink->constants->flip, sink->form->residual_zero_point);
}

// A NaN wins, as it does in a pooling.
INLINE Result4 larger(Result4 a, Result4 b) { return a > b || a != a ? a : b; }

INLINE Result4 residual_at(const Sink* sink, int pixel, int channel, int count) {
  if (count <= 0) return 0;
#ifdef MAY_HALVE
  if (sink->form->halves_residual) {
    const int x = split_off(&pixel, sink->form->width), line = 2 * sink->form->width.value, first = 2 * (pixel * line + x);
    return larger(larger(load_residual(sink, first, channel, count), load_residual(sink, first + 1, channel, count)),
                  larger(load_residual(sink, first + line, channel, count), load_residual(sink, first + line + 1, channel, count)));
  }
#endif
  return load_residual(sink, pixel, channel, count);
}

// Rounds twice, as a convolution and an Add would.
INLINE Result4 add_residual(const Sink* sink, Result4 left, int pixel, int channel, int width) {
  const SinkConstants* form = sink->form;
  const Result4 right = residual_at(sink, pixel, channel, min(width, form->residual_channels - channel));
#if IS_FLOAT(T)
  return activate4(form->added_activation, as_stored(left) + right);
#else
  const int4 sum = form->left_weight * (left - sink->constants->rounding.zero_point) + form->right_weight * right;
  return round_steps4(form->added_rounding, convert_float4(sum) * form->added_scale);
#endif
}

#ifdef EPILOGUE
INLINE float4 load_operand(const global T* from, const Operand* operand, int pixel, int channel, int width) {
  const int within = split_off(&pixel, operand->period);
  from += pixel * operand->period_stride + within * operand->pixel_stride + channel * operand->channel_stride;
#if IS_FLOAT(T)
  return load_some(from, operand->channel_stride, width);
#else
  return small_to_float4(load_some(from, operand->channel_stride, width) & operand->mask);
#endif
}

INLINE Result4 to_result(float4 stored) {
#if IS_FLOAT(T)
  return stored;
#else
  return small_to_int4(stored);
#endif
}
#endif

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

#define MOST_RESULTS 8
#define EACH_RESULT UNROLL for (int index = 0; index < MOST_RESULTS; ++index) if (index < count)

// Finishes the sums of `count` pixels, of which those that are -1 do not exist. They are for up to four of the
// `width` channels from `channel` on, whose biases are at `slot`. All loads come before the first store, so
// that they overlap.
INLINE void deliver(const Sink* sink, const Sum4* sums, const int* pixels, int count, int slot, int channel, int width) {
  Result4 results[MOST_RESULTS];
  EACH_RESULT results[index] = finish(sink->constants, sink->biases, sums[index], slot);
  if (sink->form->residual_channels > 0) {
    EACH_RESULT results[index] = add_residual(sink, results[index], max(pixels[index], 0), channel, width);
  }
#ifdef EPILOGUE
  const Epilogue* epilogue = sink->epilogue;
  float4 b[MOST_RESULTS];
  EACH_RESULT {
    b[index] = epilogue->operand_count > 0 ? load_operand(sink->b, epilogue->operands, max(pixels[index], 0), channel, width) : (float4)0;
  }
  EACH_RESULT if (pixels[index] >= 0) {
    const float4 c = epilogue->operand_count > 1 ? load_operand(sink->c, epilogue->operands + 1, pixels[index], channel, width) : (float4)0;
    const float8 values = apply_links(sink->links, epilogue->length, convert_float4(as_stored(results[index])), b[index], c);
    results[index] = to_result(values.lo);
    if (epilogue->keeps) store_some(sink->kept + pixels[index] * sink->form->channels + channel, 1, width, to_result(values.hi));
  }
#endif
  EACH_RESULT if (pixels[index] >= 0) store_result(sink, results[index], pixels[index] * sink->form->output_pitch + channel, width);
}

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
  BIND_BESIDE(output, const T, input);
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

  Sum4 sums[ROWS * COLUMNS];
  EACH_PIXEL sums[row * COLUMNS + column] = 0;
#if KERNEL
  UNROLL for (int down = 0; down < (ROWS - 1) * STRIDE + KERNEL; ++down) {
    UNROLL for (int across = 0; across < (COLUMNS - 1) * STRIDE + KERNEL; ++across) {
      const bool inside = top + down < g.height.input && left + across < g.width.input;
      const global T* pixel = input + ((top + down) * g.width.input + left + across) * g.inputs;
      const Word4 values = inside ? load_inputs(pixel, channel, &g, &constants) : (Word4)0;
      EACH_PIXEL {
        const uint tap_y = down - row * STRIDE, tap_x = across - column * STRIDE;
        if (tap_y >= KERNEL || tap_x >= KERNEL) continue;
        sums[row * COLUMNS + column] = add_products(sums[row * COLUMNS + column], values, LOAD4_ALIGNED(W, weights, (tap_y * KERNEL + tap_x) * pitch));
      }
    }
  }
#else
  for (uint tap_y = 0; tap_y < g.height.kernel_size.value; ++tap_y) {
    for (uint tap_x = 0; tap_x < g.width.kernel_size.value; ++tap_x, weights += pitch) {
      const uint from_y = top + tap_y * g.height.dilation, from_x = left + tap_x * g.width.dilation;
      if (from_y >= g.height.input || from_x >= g.width.input) continue;
      const Word4 values = load_inputs(input + (from_y * g.width.input + from_x) * g.inputs, channel, &g, &constants);
      sums[0] = add_products(sums[0], values, LOAD4_ALIGNED(W, weights, 0));
    }
  }
#endif

  int pixels[ROWS * COLUMNS];
  EACH_PIXEL {
    const bool exists = y + row < g.height.output && x + column < g.width.output;
    pixels[row * COLUMNS + column] = exists ? (image * g.height.output + y + row) * g.width.output + x + column : -1;
  }
  deliver(&sink, sums, pixels, ROWS * COLUMNS, channel, channel, g.outputs - channel);
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
