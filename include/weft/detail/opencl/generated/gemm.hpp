// Generated from kernels_cl/gemm.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource gemm{"gemm", R"OPENCL(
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

// A convolution as a matrix product that is never laid out in memory. A row of the left matrix is what one
// output pixel reads, and a column of the right one is an output channel. The product advances in steps:
// a step is one chunk, of four words, of the channels under one tap. The weights are packed as
// [step][word][column]. Groups, the phases of a transposed convolution and batches of matrices are planes.
//
// MODE says which shapes the program serves. The first two need whole, aligned chunks and results.
#define POINTWISE 0
#define IMAGE 1
#define GENERAL 2
#define TRANSPOSED 3

// PROLOGUE says whether a group computes its own rows of a pointwise convolution's input, into local memory.
#define NONE 0
#define FILTERS 1  // by a depthwise convolution
#define POOLS 2    // as the means of images
#define EXPANDS (PROLOGUE == FILTERS && SPLIT)  // the depthwise convolution's own input may be computed too

#define CHUNK_CHANNELS (ARITHMETIC == BYTES ? 16 : ARITHMETIC == HALVES ? 8 : 4)

// The host's detail::GemmArguments.
typedef struct {
  int rows, columns, steps;
  int channels;  // under one tap
  int input_pitch, weight_pitch;
  int whole_chunks, whole_quads, whole_words, whole_results;
  Divisor chunks;
  Axis depth, height, width;
  Divisor column_blocks, row_blocks;
  struct { Divisor extent; int input_stride, weight_stride; } planes[4];
  int pixel_plane_stride, channel_plane_stride, slot_plane_stride;
  // Unless `patch_width` is 0, the rows of a block are a patch of an image, which is that many pixels wide.
  int patch_width;
  Divisor patches_across, patches_down;
} Geometry;

// The outputs of a transposed convolution whose position leaves one remainder under the stride all use the
// same taps, so they are a plain convolution with a smaller kernel.
typedef struct {
  uint remainder, first_tap, first_input, taps;
} Phase;

INLINE Phase phase_of(const Axis* axis, uint remainder) {
  const uint first_tap = (remainder + axis->before) % axis->stride;
  const Phase phase = {remainder, first_tap, (remainder + axis->before) / axis->stride,
                       (axis->kernel_size.value + axis->stride - 1 - first_tap) / axis->stride};
  return phase;
}

// The part of the product that one work-group computes.
typedef struct {
  const Geometry* geometry;
  const Constants* constants;
  const global T* input;
  const global W* weights;
  int first_row, first_column, steps;
  int first_pixel, first_channel, first_slot;
  Phase y, x;
  int image, top, left;       // of a patch
  const local Word4* staged;  // the rows, after a prologue
} Block;

#define STAGED_PITCH(block) ((block)->steps + 1)
#define PATCH_SHIFT(g) popcount((g)->patch_width - 1)

INLINE Block locate_block(const Geometry* g, const Constants* constants, const global T* input,
                          const global W* weights, int block_rows, int block_columns) {
  Block block = {g, constants, input, weights};
  int plane = get_group_id(0);
  block.first_column = split_off(&plane, g->column_blocks) * block_columns;
  block.image = split_off(&plane, g->row_blocks);
  block.first_row = block.image * block_rows;
  if (EXPANDS && g->patch_width > 0) {
    block.left = split_off(&block.image, g->patches_across) * g->patch_width;
    block.top = split_off(&block.image, g->patches_down) * (block_rows >> PATCH_SHIFT(g));
  }
#if MODE == TRANSPOSED
  block.x = phase_of(&g->width, split_off(&plane, g->planes[0].extent));
  block.y = phase_of(&g->height, plane);
  block.steps = block.y.taps * block.x.taps * g->chunks.value;
#else
  block.steps = g->steps;
  if (plane == 0) return block;
  block.first_pixel = plane * g->pixel_plane_stride;
  block.first_channel = plane * g->channel_plane_stride;
  block.first_slot = plane * g->slot_plane_stride;
  UNROLL for (int axis = 0; axis < 4; ++axis) {
    const int index = split_off(&plane, g->planes[axis].extent);
    block.input += index * g->planes[axis].input_stride;
    block.weights += index * g->planes[axis].weight_stride;
  }
#endif
  return block;
}

// A place in the input, or the way from one place to another. What a row reads in a step is their sum.
typedef struct {
  uint z, y, x, offset;
} Place;

INLINE uint offset_of(const Geometry* g, uint z, uint y, uint x) {
  return ((z * g->height.input + y) * g->width.input + x) * g->input_pitch;
}

// A row past the end repeats the last one.
INLINE Place place_of_row(const Block* block, int row) {
  const Geometry* g = block->geometry;
  int rest = min(block->first_row + row, g->rows - 1);
  Place place = {0};
#if PROLOGUE
  place.offset = (rest - block->first_row) * STAGED_PITCH(block);
#elif MODE == POINTWISE
  place.offset = rest * g->input_pitch;
#else
  place.x = split_off(&rest, g->width.positions);
  place.y = split_off(&rest, g->height.positions);
#if MODE == TRANSPOSED
  place.x += block->x.first_input;
  place.y += block->y.first_input;
#else
  place.x = place.x * g->width.stride - g->width.before;
  place.y = place.y * g->height.stride - g->height.before;
#endif
#if MODE == GENERAL
  place.z = split_off(&rest, g->depth.positions) * g->depth.stride - g->depth.before;
#endif
  place.offset = offset_of(g, rest * g->depth.input + place.z, place.y, place.x);
#endif
  return place;
}

typedef struct {
  Place way;
  int channels_left;
  int weight_offset;
} Step;

INLINE Step step_at(const Block* block, int index) {
  const Geometry* g = block->geometry;
  Step step = { {0} };
  int chunk = index;
#if MODE != POINTWISE
  int tap = index;
  chunk = split_off(&tap, g->chunks);
#if MODE == TRANSPOSED
  const uint down = tap / max(block->x.taps, 1u), across = tap - down * block->x.taps;
  step.way.y = -down;
  step.way.x = -across;
  tap = (block->y.first_tap + down * g->height.stride) * g->width.kernel_size.value + block->x.first_tap + across * g->width.stride;
  index = tap * g->chunks.value + chunk;
#else
  step.way.x = split_off(&tap, g->width.kernel_size) * g->width.dilation;
  step.way.y = (MODE == IMAGE ? tap : split_off(&tap, g->height.kernel_size)) * g->height.dilation;
  step.way.z = MODE == IMAGE ? 0 : tap * g->depth.dilation;
#endif
#endif
  step.way.offset = offset_of(g, step.way.z, step.way.y, step.way.x) + chunk * CHUNK_CHANNELS;
  step.channels_left = g->channels - chunk * CHUNK_CHANNELS;
  step.weight_offset = index * 4 * g->weight_pitch;
  return step;
}

#if ARITHMETIC == BYTES || ARITHMETIC == HALVES
#define WORD_CHANNELS (CHUNK_CHANNELS / 4)
#define EVERY_BYTE(byte) (int)(((byte) & 0xff) * 0x01010101u)

INLINE int load_word(const global T* from, int count, bool whole, int padding) {
  if (count <= 0) return padding;
  if (whole) return *(const global int*)from;
#if ARITHMETIC == BYTES
  char4 lanes = as_char4(padding);
  if (count > 0) lanes.x = from[0];
  if (count > 1) lanes.y = from[1];
  if (count > 2) lanes.z = from[2];
  if (count > 3) lanes.w = from[3];
#else
  const short2 lanes = (short2)(((const global short*)from)[0], count > 1 ? ((const global short*)from)[1] : (short)0);
#endif
  return as_int(lanes);
}
#endif

INLINE bool is_inside(const Geometry* g, Place row, Step step) {
  return MODE == POINTWISE || (row.x + step.way.x < g->width.input && row.y + step.way.y < g->height.input &&
                               (MODE != GENERAL || row.z + step.way.z < g->depth.input));
}

INLINE const global T* chunk_at(const Block* block, Place row, Step step) {
  return block->input + (uint)(row.offset + step.way.offset);
}

// Padding reads as the zero point, and so do the channels past the last.
INLINE Word4 load_chunk(const Block* block, Place row, Step step) {
  if (PROLOGUE) return block->staged[row.offset + step.way.offset / CHUNK_CHANNELS];
  const Geometry* g = block->geometry;
  const Constants* c = block->constants;
  const bool inside = is_inside(g, row, step);
  const bool whole = MODE < GENERAL || g->whole_chunks;
  const global T* from = chunk_at(block, row, step);
#if ARITHMETIC == REAL || ARITHMETIC == INTEGER
  return inside ? load_centered(from, step.channels_left, whole, c->flip, c->input_zero_point) : (Word4)0;
#else
  const int flip = ARITHMETIC == BYTES ? EVERY_BYTE(c->flip) : 0;
  const int padding = ARITHMETIC == BYTES ? EVERY_BYTE(c->input_zero_point) ^ flip : 0;
  int4 words = padding;
  if (inside && whole) {
    words = *(const global int4*)from;
  } else if (inside) {
    words.x = load_word(from + 0 * WORD_CHANNELS, step.channels_left - 0 * WORD_CHANNELS, g->whole_words, padding);
    words.y = load_word(from + 1 * WORD_CHANNELS, step.channels_left - 1 * WORD_CHANNELS, g->whole_words, padding);
    words.z = load_word(from + 2 * WORD_CHANNELS, step.channels_left - 2 * WORD_CHANNELS, g->whole_words, padding);
    words.w = load_word(from + 3 * WORD_CHANNELS, step.channels_left - 3 * WORD_CHANNELS, g->whole_words, padding);
  }
  return words ^ flip;
#endif
}

// One word of four columns. Columns past the end repeat the last four.
INLINE const global W* weights_at(const Block* block, Step step, int word, int column) {
  const int pitch = block->geometry->weight_pitch;
  return block->weights + (step.weight_offset + word * pitch + min(block->first_column + column, pitch - 4));
}

INLINE Word4 load_weights(const Block* block, Step step, int word, int column) {
  return LOAD4_ALIGNED(W, weights_at(block, step, word, column), 0);
}

// The output's pixel that a row gives, or -1 if there is none.
INLINE int pixel_of_row(const Block* block, int row) {
  const Geometry* g = block->geometry;
  if (EXPANDS && g->patch_width > 0) {
    const uint y = block->top + (row >> PATCH_SHIFT(g)), x = block->left + (row & (g->patch_width - 1));
    return y < g->height.output && x < g->width.output ? (block->image * g->height.output + y) * g->width.output + x : -1;
  }
  int pixel = block->first_row + row;
  if (pixel >= g->rows) return -1;
#if MODE == TRANSPOSED
  const uint x = split_off(&pixel, g->width.positions) * g->width.stride + block->x.remainder;
  const uint y = split_off(&pixel, g->height.positions) * g->height.stride + block->y.remainder;
  if (x >= g->width.output || y >= g->height.output) return -1;
  pixel = (pixel * g->height.output + y) * g->width.output + x;
#endif
  return block->first_pixel + pixel;
}

// A work-item sums ROWS rows of QUADS times four columns, and a work-group has GROUP items. METHOD says how
// the operands reach them:
#define DIRECT 0        // from global memory, through the cache
#define TILED 1         // through local memory
#define TENSOR_CORES 2  // from global memory into NVIDIA's mma instruction
#define PIPELINED 3     // into that instruction through local memory, which fills in the background

#define EACH_ROW UNROLL for (int row = 0; row < ROWS; ++row)
#define EACH_QUAD UNROLL for (int quad = 0; quad < QUADS; ++quad)

#if ARITHMETIC == BYTES
// DOT names the instruction for four products of signed bytes.
#define PORTABLE 0
#define KHRONOS 1
#define ARM 2
#define DP4A 3

// A device may list an extension that its compiler does not declare.
#if (DOT == ARM && !defined(cl_arm_integer_dot_product_int8)) || \
    (DOT == KHRONOS && !defined(__opencl_c_integer_dot_product_input_4x8bit_packed))
#undef DOT
#define DOT PORTABLE
#endif

#if DOT == ARM
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#endif

INLINE int dot_bytes(int a, int b, int sum) {
#if DOT == DP4A
  __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
#elif DOT == KHRONOS
  return sum + dot_4x8packed_ss_int(as_uint(a), as_uint(b));
#elif DOT == ARM
  return sum + arm_dot(as_char4(a), as_char4(b));
#else
  const int4 products = convert_int4(as_char4(a)) * convert_int4(as_char4(b));
  return sum + products.x + products.y + products.z + products.w;
#endif
}
#endif

// With IN_HALF, operands that are stored as halves are also multiplied as halves. Compilers cancel their
// conversions to float and back.
#define HALF_PRODUCTS 1
#define HALF_SUMS 2
#ifdef IN_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#if IN_HALF == HALF_SUMS
typedef half4 Running4;
#else
typedef Sum4 Running4;
#endif

// What a work-item has summed. WEIGHT_OFFSET is set for bytes whose weights have a zero point: that needs
// the sum of each row's inputs, and the host has put the other terms into the bias.
typedef struct {
  Running4 sums[ROWS][QUADS];
  int inputs[ROWS];
} Tile;

INLINE void clear(Tile* tile) {
  EACH_ROW {
    tile->inputs[row] = 0;
    EACH_QUAD tile->sums[row][quad] = 0;
  }
}

#if METHOD < TENSOR_CORES
INLINE void multiply(Tile* tile, int row, Word input, const Word4* weights) {
#if ARITHMETIC == BYTES
  EACH_QUAD {
    tile->sums[row][quad].x = dot_bytes(input, weights[quad].x, tile->sums[row][quad].x);
    tile->sums[row][quad].y = dot_bytes(input, weights[quad].y, tile->sums[row][quad].y);
    tile->sums[row][quad].z = dot_bytes(input, weights[quad].z, tile->sums[row][quad].z);
    tile->sums[row][quad].w = dot_bytes(input, weights[quad].w, tile->sums[row][quad].w);
  }
  if (WEIGHT_OFFSET) tile->inputs[row] = dot_bytes(input, EVERY_BYTE(1), tile->inputs[row]);
#elif IN_HALF == HALF_PRODUCTS
  EACH_QUAD tile->sums[row][quad] += convert_float4((half)input * convert_half4(weights[quad]));
#elif IN_HALF == HALF_SUMS
  EACH_QUAD tile->sums[row][quad] = mad((half4)(half)input, convert_half4(weights[quad]), tile->sums[row][quad]);
#else
  EACH_QUAD tile->sums[row][quad] = add_products(tile->sums[row][quad], input, weights[quad]);
#endif
}
#endif

INLINE Sum4 total(const Tile* tile, const Block* block, int row, int quad) {
  const Sum4 sums = JOIN(convert_, JOIN(SUM, 4))(tile->sums[row][quad]);
  if (!WEIGHT_OFFSET) return sums;
  return sums - (Sum)(block->constants->weight_zero_point * tile->inputs[row]);
}

// A team is the work-items that cover the block once: 2^column_shift across and 2^row_shift down, counted in
// warps for the tensor cores. With SPLIT, a group holds several teams, which share out the steps.
typedef struct {
  int column_shift, row_shift;
} Team;

#if METHOD == TILED
// The group is ACROSS items wide. It copies DEPTH steps of both operands into one stage of local memory
// while it multiplies those in the other.
#define STAGES 2
#define DOWN (GROUP / ACROSS)
#define BLOCK_ROWS (ROWS * DOWN)
#define BLOCK_QUADS (QUADS * ACROSS)
#define ROW_LOADS ((BLOCK_ROWS * DEPTH + GROUP - 1) / GROUP)
#define WEIGHT_LOADS ((BLOCK_QUADS * 4 * DEPTH + GROUP - 1) / GROUP)

typedef struct {
  Word4 inputs[4 * DEPTH][BLOCK_ROWS / 4 + 1];  // transposed; the padding spreads the writes over the banks
  Word4 weights[4 * DEPTH][BLOCK_QUADS];
} Stage;

// An item's share of a stage, on its way through registers.
typedef struct {
  Word4 inputs[ROW_LOADS];
  Word4 weights[WEIGHT_LOADS];
} Share;

INLINE int block_rows(Team team) { return BLOCK_ROWS; }
INLINE int block_columns(Team team) { return 4 * BLOCK_QUADS; }
INLINE int row_of(Team team, uint item, int row) { return 4 * (item / ACROSS + row / 4 * DOWN) + row % 4; }
INLINE int column_of(Team team, uint item, int quad) { return 4 * (item % ACROSS + quad * ACROSS); }

#define EACH_SHARE(loads, count) \
  UNROLL for (uint load = 0; load < (loads); ++load) if ((count) % GROUP == 0 || item + load * GROUP < (count))

INLINE void fetch(Share* share, const Block* block, const Place* rows, uint item, int first) {
  const int index = first + item % DEPTH;
  const Step step = step_at(block, index);
  EACH_SHARE(ROW_LOADS, BLOCK_ROWS * DEPTH) {
    share->inputs[load] = index < block->steps ? load_chunk(block, rows[load], step) : (Word4)0;
  }
  EACH_SHARE(WEIGHT_LOADS, BLOCK_QUADS * 4 * DEPTH) {
    const uint word = (item + load * GROUP) / BLOCK_QUADS;
    share->weights[load] = first + word / 4 < block->steps
        ? load_weights(block, step_at(block, first + word / 4), word % 4, item % BLOCK_QUADS * 4) : (Word4)0;
  }
}

INLINE void deposit(const Share* share, uint item, local Stage* stage) {
  EACH_SHARE(ROW_LOADS, BLOCK_ROWS * DEPTH) {
    ((local Word*)stage->inputs[item % DEPTH * 4 + 0])[(item + load * GROUP) / DEPTH] = share->inputs[load].x;
    ((local Word*)stage->inputs[item % DEPTH * 4 + 1])[(item + load * GROUP) / DEPTH] = share->inputs[load].y;
    ((local Word*)stage->inputs[item % DEPTH * 4 + 2])[(item + load * GROUP) / DEPTH] = share->inputs[load].z;
    ((local Word*)stage->inputs[item % DEPTH * 4 + 3])[(item + load * GROUP) / DEPTH] = share->inputs[load].w;
  }
  EACH_SHARE(WEIGHT_LOADS, BLOCK_QUADS * 4 * DEPTH) {
    stage->weights[(item + load * GROUP) / BLOCK_QUADS][item % BLOCK_QUADS] = share->weights[load];
  }
}

INLINE void accumulate(Tile* tile, const Block* block, Team team, uint item, local Stage* stages) {
  Place rows[ROW_LOADS];
  UNROLL for (int load = 0; load < ROW_LOADS; ++load) rows[load] = place_of_row(block, (item + load * GROUP) / DEPTH);
  Share share;
  fetch(&share, block, rows, item, 0);
  for (int first = 0, turn = 0; first < block->steps; first += DEPTH, turn ^= 1) {
    local Stage* stage = stages + turn;
    deposit(&share, item, stage);
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch(&share, block, rows, item, first + DEPTH);
    UNROLL for (int word = 0; word < 4 * DEPTH; ++word) {
      Word4 weights[QUADS];
      EACH_QUAD weights[quad] = stage->weights[word][item % ACROSS + quad * ACROSS];
      UNROLL for (int four = 0; four < ROWS / 4; ++four) {
        const Word4 inputs = stage->inputs[word][item / ACROSS + four * DOWN];
        multiply(tile, 4 * four + 0, inputs.x, weights);
        multiply(tile, 4 * four + 1, inputs.y, weights);
        multiply(tile, 4 * four + 2, inputs.z, weights);
        multiply(tile, 4 * four + 3, inputs.w, weights);
      }
    }
  }
}
#elif METHOD >= TENSOR_CORES
// A warp multiplies 16 rows by 8 columns over 8 words in one instruction. Lane 4g + t supplies two words of
// rows g and g + 8 and of column g, and receives columns 2t and 2t + 1 of those rows. The order of words and
// columns is free, so each lane loads whole vectors: step t of every four, and a quad of columns, which go
// to four instructions. Of eight quads it loads quad g / 2 + 4 (g % 2), and so ends up with quads t and t + 4,
// which makes the results that a warp stores at once neighbours.
#if ARITHMETIC == HALVES
#define MMA_INSTRUCTION "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#define MMA_SUM "+f"
#else
#define MMA_INSTRUCTION "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32"
#define MMA_SUM "+r"
#endif

INLINE Sum4 mma(Sum4 sums, int2 upper, int2 lower, int first_weights, int second_weights) {
  Sum a = sums.x, b = sums.y, c = sums.z, d = sums.w;

  __asm__ volatile(MMA_INSTRUCTION " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : MMA_SUM(a), MMA_SUM(b), MMA_SUM(c), MMA_SUM(d)
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(first_weights), "r"(second_weights));
  return (Sum4)(a, b, c, d);
}

INLINE int team_shift(Team team) { return team.column_shift + team.row_shift + 5; }
INLINE int block_rows(Team team) { return 8 * ROWS << team.row_shift; }
INLINE int block_columns(Team team) { return 16 * QUADS << team.column_shift; }
INLINE int warp_column(Team team, int member) { return 16 * QUADS * ((member >> 5) & ((1 << team.column_shift) - 1)); }
INLINE int row_of(Team team, int member, int row) {
  return 8 * (ROWS * (member >> 5 >> team.column_shift) + row) + (member >> 2 & 7);
}
INLINE int column_of(Team team, int member, int quad) {
  return warp_column(team, member) + 16 * quad + 4 * (member & 3);
}
INLINE int loaded_column(Team team, int member) { return warp_column(team, member) + (member >> 1 & 12) + (member & 4) * 4; }

INLINE void multiply(Tile* tile, int row, int2 upper, int2 lower, const int4* first, const int4* second) {
  UNROLL for (int quad = 0; quad < QUADS; quad += 2) {
    Sum4* top = tile->sums[row] + quad;
    Sum4* bottom = tile->sums[row + 1] + quad;
    Sum4 sums;
    sums = mma((Sum4)(top[0].x, top[1].x, bottom[0].x, bottom[1].x), upper, lower, first[quad / 2].x, second[quad / 2].x);
    top[0].x = sums.x, top[1].x = sums.y, bottom[0].x = sums.z, bottom[1].x = sums.w;
    sums = mma((Sum4)(top[0].y, top[1].y, bottom[0].y, bottom[1].y), upper, lower, first[quad / 2].y, second[quad / 2].y);
    top[0].y = sums.x, top[1].y = sums.y, bottom[0].y = sums.z, bottom[1].y = sums.w;
    sums = mma((Sum4)(top[0].z, top[1].z, bottom[0].z, bottom[1].z), upper, lower, first[quad / 2].z, second[quad / 2].z);
    top[0].z = sums.x, top[1].z = sums.y, bottom[0].z = sums.z, bottom[1].z = sums.w;
    sums = mma((Sum4)(top[0].w, top[1].w, bottom[0].w, bottom[1].w), upper, lower, first[quad / 2].w, second[quad / 2].w);
    top[0].w = sums.x, top[1].w = sums.y, bottom[0].w = sums.z, bottom[1].w = sums.w;
  }
#if WEIGHT_OFFSET
  const int4 inputs = mma((int4)((int2)tile->inputs[row], (int2)tile->inputs[row + 1]), upper, lower, EVERY_BYTE(1), EVERY_BYTE(1));
  tile->inputs[row] = inputs.x, tile->inputs[row + 1] = inputs.z;
#endif
}

#if METHOD == PIPELINED
// A group is ACROSS warps wide, and has DEPTH stages of four steps each. While it multiplies one stage, the copies
// into all the others are under way, and pass through no register.
#define STAGES DEPTH
#define BLOCK_ROWS (8 * ROWS * (GROUP / 32 / ACROSS))
#define BLOCK_QUADS (4 * QUADS * ACROSS)
#define ROW_LOADS (4 * BLOCK_ROWS / GROUP)
#define WEIGHT_LOADS (16 * BLOCK_QUADS / GROUP)

typedef struct {
  int4 inputs[BLOCK_ROWS][4];
  int4 weights[16][BLOCK_QUADS];
} Stage;

// Eight lanes reach local memory at a time. These shuffle each line, so that their vectors lie in different banks.
INLINE local int4* input_in(local Stage* stage, uint row, uint step) { return stage->inputs[row] + (step ^ (row >> 1 & 3)); }
INLINE local int4* weights_in(local Stage* stage, uint word, uint quad) { return stage->weights[word] + (quad ^ (word & 3)); }

// Starts a copy of a vector, or of zeros. Taps read the same pixels again, so only those are worth the nearest cache.
#define START_COPY(cache, to, from, live) \
  __asm__ volatile("cp.async." cache ".shared.global [%0], [%1], 16, %2;" :: "r"((uint)(size_t)(to)), "l"(from), "r"((live) ? 16 : 0) : "memory")
#if MODE == POINTWISE
#define INPUT_CACHE "cg"
#else
#define INPUT_CACHE "ca"
#endif

INLINE void fetch_input(local int4* to, const Block* block, Place row, Step step, bool live) {
  const bool inside = is_inside(block->geometry, row, step);
  const bool whole = MODE < GENERAL || block->geometry->whole_chunks;
  const bool as_stored = ARITHMETIC == HALVES || (block->constants->flip == 0 && (inside || block->constants->input_zero_point == 0));
  if (whole && as_stored) {
    START_COPY(INPUT_CACHE, to, live && inside ? chunk_at(block, row, step) : block->input, live && inside);
  } else {
    *to = live ? load_chunk(block, row, step) : (int4)0;
  }
}

INLINE void fetch(local Stage* stage, const Block* block, const Place* rows, uint item, int first) {
  if (first < block->steps) {
    const int index = first + item % 4;
    const Step step = step_at(block, index);
    UNROLL for (uint load = 0; load < ROW_LOADS; ++load) {
      fetch_input(input_in(stage, (item + load * GROUP) / 4, item % 4), block, rows[load], step, index < block->steps);
    }
    UNROLL for (uint load = 0; load < WEIGHT_LOADS; ++load) {
      const uint word = (item + load * GROUP) / BLOCK_QUADS, quad = item % BLOCK_QUADS;
      const int own = first + word / 4;
      const global W* from = weights_at(block, step_at(block, min(own, block->steps - 1)), word % 4, 4 * quad);
      START_COPY("cg", weights_in(stage, word, quad), from, own < block->steps);
    }
  }
  __asm__ volatile("cp.async.commit_group;");
}

// Of 16 rows and two steps, the words that the lane supplies.
INLINE int4 load_fragments(const local int4* from) {
  int a, b, c, d;

  __asm__ volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
      : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "r"((uint)(size_t)from) : "memory");
  return (int4)(a, c, b, d);
}

INLINE void accumulate(Tile* tile, const Block* block, Team team, uint item, local Stage* stages) {
  Place rows[ROW_LOADS];
  UNROLL for (int load = 0; load < ROW_LOADS; ++load) rows[load] = place_of_row(block, (item + load * GROUP) / 4);
  UNROLL for (int stage = 0; stage < STAGES - 1; ++stage) fetch(stages + stage, block, rows, item, 4 * stage);
  const uint first_row = 8 * ROWS * (item / 32 / ACROSS) + item % 16, first_quad = loaded_column(team, item) / 4;
  for (int first = 0, turn = 0, idle = STAGES - 1; first < block->steps; first += 4, idle = turn, turn = (turn + 1) % STAGES) {
    __asm__ volatile("cp.async.wait_group %0;" :: "n"(STAGES - 2) : "memory");
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch(stages + idle, block, rows, item, first + 4 * (STAGES - 1));
    UNROLL for (uint step = 0; step < 4; step += 2) {
      int4 weights[2][QUADS / 2];
      UNROLL for (uint next = 0; next < 2; ++next) UNROLL for (uint pair = 0; pair < QUADS / 2; ++pair) {
        weights[next][pair] = *weights_in(stages + turn, 4 * (step + next) + item % 4, first_quad + 8 * pair);
      }
      UNROLL for (uint row = 0; row < ROWS; row += 2) {
        const int4 words = load_fragments(input_in(stages + turn, first_row + 8 * row, step + item / 16 % 2));
        multiply(tile, row, words.lo, words.hi, weights[0], weights[1]);
      }
    }
  }
}
#else
INLINE void accumulate(Tile* tile, const Block* block, Team team, int member, int slice, int slices) {
  Place rows[ROWS];
  EACH_ROW rows[row] = place_of_row(block, row_of(team, member, row));
  const int column = loaded_column(team, member);
#pragma unroll DEPTH
  for (int first = 4 * slice; first < block->steps; first += 4 * slices) {
    const bool live = first + (member & 3) < block->steps;
    const Step step = step_at(block, first + (member & 3));
    int4 chunks[ROWS], weights[4][QUADS / 2];
    EACH_ROW chunks[row] = live ? load_chunk(block, rows[row], step) : (int4)0;
    UNROLL for (int word = 0; word < 4; ++word) {
      UNROLL for (int pair = 0; pair < QUADS / 2; ++pair) {
        weights[word][pair] = live ? load_weights(block, step, word, column + 32 * pair) : (int4)0;
      }
    }
    UNROLL for (int row = 0; row < ROWS; row += 2) multiply(tile, row, chunks[row].lo, chunks[row + 1].lo, weights[0], weights[1]);
    UNROLL for (int row = 0; row < ROWS; row += 2) multiply(tile, row, chunks[row].hi, chunks[row + 1].hi, weights[2], weights[3]);
  }
}
#endif
#else
INLINE int team_shift(Team team) { return team.column_shift + team.row_shift; }
INLINE int block_rows(Team team) { return ROWS << team.row_shift; }
INLINE int block_columns(Team team) { return 4 * QUADS << team.column_shift; }
INLINE int row_of(Team team, int member, int row) { return (member >> team.column_shift) + (row << team.row_shift); }
INLINE int column_of(Team team, int member, int quad) {
  return 4 * ((member & ((1 << team.column_shift) - 1)) + (quad << team.column_shift));
}

INLINE void accumulate(Tile* tile, const Block* block, Team team, int member, int slice, int slices) {
  Place rows[ROWS];
  EACH_ROW rows[row] = place_of_row(block, row_of(team, member, row));
#pragma unroll DEPTH
  for (int index = slice; index < block->steps; index += slices) {
    const Step step = step_at(block, index);
    Word4 chunks[ROWS], weights[4][QUADS];
    EACH_ROW chunks[row] = load_chunk(block, rows[row], step);
    UNROLL for (int word = 0; word < 4; ++word) {
      EACH_QUAD weights[word][quad] = load_weights(block, step, word, column_of(team, member, quad));
    }
    EACH_ROW multiply(tile, row, chunks[row].x, weights[0]);
    EACH_ROW multiply(tile, row, chunks[row].y, weights[1]);
    EACH_ROW multiply(tile, row, chunks[row].z, weights[2]);
    EACH_ROW multiply(tile, row, chunks[row].w, weights[3]);
  }
}
#endif

INLINE void write_results(const Sink* sink, const Block* block, const Sum4* sums, const int* pixels, int count, int column) {
  column += block->first_column;
  const int width = block->geometry->columns - column;
  if (width > 0) deliver(sink, sums, pixels, count, block->first_slot + column, block->first_channel + column, width);
}

#if PROLOGUE
// With a prologue, the input of a pointwise convolution is never stored: each group first computes its own rows
// into the local memory `staged`. `spare` serves the prologue, and then the partial sums.

// Stores four channels as a chunk holds them.
INLINE void stage(local Word4* chunks, int quad, Result4 result, int flip) {
#if ARITHMETIC == HALVES
  ((local uint2*)chunks)[quad] = pack_halves(result);
#elif ARITHMETIC == BYTES
  ((local int*)chunks)[quad] = as_int(convert_char4(result)) ^ EVERY_BYTE(flip);
#else
  chunks[quad] = as_stored(result);
#endif
}

// Stages a quad of a row. Only `count` of its channels exist, and the others must read as the zero point.
INLINE void stage_row(const Block* block, local Word4* staged, int row, int quad, Result4 result, int count) {
  const Constants* c = block->constants;
  const Result4 padding = c->input_zero_point - c->flip;
  stage(staged + row * STAGED_PITCH(block), quad, first_lanes(count) ? result : padding, c->flip);
}

#if PROLOGUE == FILTERS
// The rows are those of a DEPTHWISE by DEPTHWISE depthwise convolution, whose weights have the type DEPTHWISE_W.

// The host's detail::FilteringArguments. `quads` counts those of whole chunks.
typedef struct { Constants constants; Axis height, width; Divisor quads; } Filtering;

// The pixels of the depthwise convolution's input that lie in local memory. It is empty if they lie in global memory.
typedef struct { int top, left, height, width; const local Word4* values; } Halo;

#if EXPANDS
// A block that is a patch also computes the depthwise convolution's input, by a pointwise convolution whose
// weights are packed like the block's own. Neighbouring patches both compute the pixels that they share.

// The host's detail::ExpansionArguments. The reaches are those of a whole patch.
typedef struct { Constants constants; int inputs, reach_down, reach_across; Divisor quads; } Expansion;

#define EXPANSION_PARAMETERS , INPUT(expanding), INPUT(expanded_biases), Expansion expansion
#define EXPAND(block, halo)                                                                      \
  BIND_BESIDE(weights, const W, expanding); \
  BIND_BESIDE(weights, const Sum, expanded_biases); \
  expand_patch(block, &filtering, &expansion, expanding, expanded_biases, halo, spare);          \
  barrier(CLK_LOCAL_MEM_FENCE)

// A work-item takes a quad of outputs of this many pixels.
#define EXPANDED_PIXELS 4
#define EACH_EXPANDED UNROLL for (int pixel = 0; pixel < EXPANDED_PIXELS; ++pixel)

// Adds the products of the four input channels from `channel` on. `totals` are as a tile's `inputs`.
INLINE void expand_quad(Sum4* sums, int* totals, const global T* const* pixels, const global W* weights, int pitch,
                        int channel, int flip) {
#if ARITHMETIC == BYTES
  const int4 words = LOAD4_ALIGNED(W, weights, channel / 4 * pitch);
  EACH_EXPANDED {
    const int input = *(const global int*)(pixels[pixel] + channel) ^ EVERY_BYTE(flip);
    sums[pixel].x = dot_bytes(input, words.x, sums[pixel].x);
    sums[pixel].y = dot_bytes(input, words.y, sums[pixel].y);
    sums[pixel].z = dot_bytes(input, words.z, sums[pixel].z);
    sums[pixel].w = dot_bytes(input, words.w, sums[pixel].w);
    if (WEIGHT_OFFSET) totals[pixel] = dot_bytes(input, EVERY_BYTE(1), totals[pixel]);
  }
#else
  float4 factors[4];
#if ARITHMETIC == HALVES
  UNROLL for (int word = 0; word < 2; ++word) {
    const uint4 words = as_uint4(LOAD4_ALIGNED(W, weights, (channel / 2 + word) * pitch));
    const float8 pairs = (float8)(unpack_halves(words.lo), unpack_halves(words.hi));
    factors[2 * word] = pairs.even, factors[2 * word + 1] = pairs.odd;
  }
#else
  UNROLL for (int word = 0; word < 4; ++word) factors[word] = LOAD4_ALIGNED(W, weights, (channel + word) * pitch);
#endif
  EACH_EXPANDED {
    const float4 inputs = LOAD4_ALIGNED(T, pixels[pixel], channel);
    sums[pixel] = add_products(sums[pixel], inputs.x, factors[0]);
    sums[pixel] = add_products(sums[pixel], inputs.y, factors[1]);
    sums[pixel] = add_products(sums[pixel], inputs.z, factors[2]);
    sums[pixel] = add_products(sums[pixel], inputs.w, factors[3]);
  }
#endif
}

// The first pixel along an axis that the windows from the output `first` on read, and how many they read.
INLINE int2 reach_of(const Axis* axis, int first, int reach) {
  const int start = first * (int)axis->stride - (int)axis->before;
  const int from = max(start, 0);
  return (int2)(from, max(min(start + reach, (int)axis->input) - from, 0));
}

// It has no pixels, and does nothing, in a block that is no patch.
INLINE void expand_patch(const Block* block, const Filtering* f, const Expansion* e, const global W* weights,
                         const global Sum* biases, Halo* halo, local Word4* values) {
  const Constants* c = &e->constants;
  const int2 down = reach_of(&f->height, block->top, e->reach_down), across = reach_of(&f->width, block->left, e->reach_across);
  *halo = (Halo){down.x, across.x, down.y, across.y, values};
  const int count = halo->height * halo->width;
  const int items = (count + EXPANDED_PIXELS - 1) / EXPANDED_PIXELS * e->quads.value;
  for (int item = get_local_id(0); item < items; item += GROUP) {
    int first = item;
    const int quad = split_off(&first, e->quads);
    first *= EXPANDED_PIXELS;
    const global T* pixels[EXPANDED_PIXELS];
    Sum4 sums[EXPANDED_PIXELS];
    int totals[EXPANDED_PIXELS];
    int y = first / halo->width, x = first - y * halo->width;
    EACH_EXPANDED {
      const int line = block->image * f->height.input + halo->top + min(y, halo->height - 1);
      pixels[pixel] = block->input + (line * f->width.input + halo->left + x) * e->inputs;
      if (++x == halo->width) x = 0, ++y;
      sums[pixel] = 0;
      // The biases expect whole chunks, in which the channels past the last read as the zero point.
      totals[pixel] = c->input_zero_point * (-e->inputs & (CHUNK_CHANNELS - 1));
    }
#pragma unroll 4
    for (int channel = 0; channel < e->inputs; channel += 4) expand_quad(sums, totals, pixels, weights + 4 * quad, c->slots, channel, c->flip);
    EACH_EXPANDED {
      if (WEIGHT_OFFSET) sums[pixel] -= (Sum)(c->weight_zero_point * totals[pixel]);
      const Result4 result = finish(c, biases, sums[pixel], 4 * quad);
      if (first + pixel < count) stage(values, (first + pixel) * e->quads.value + quad, result, c->flip);
    }
  }
}
#else
#define EXPANSION_PARAMETERS
#define EXPAND(block, halo)
#endif

#define PROLOGUE_PARAMETERS \
  , local Word4* staged, local Word4* spare, INPUT(taps), INPUT(tap_biases), Filtering filtering EXPANSION_PARAMETERS
#define RUN_PROLOGUE(block, rows) \
  BIND_BESIDE(weights, const DEPTHWISE_W, taps); \
  BIND_BESIDE(weights, const Sum, tap_biases); \
  Halo halo = {0};                \
  EXPAND(block, &halo);           \
  filter_rows(block, rows, &filtering, taps, tap_biases, &halo, staged)

// Four channels of a halo, less their zero point.
INLINE VALUE4(T) load_staged(const local Word4* chunks, int quad, int zero_point) {
#if ARITHMETIC == HALVES
  return unpack_halves(((const local uint2*)chunks)[quad]);
#elif ARITHMETIC == BYTES
  return convert_int4(((const local char4*)chunks)[quad]) - zero_point;
#else
  return chunks[quad];
#endif
}

// Sums the window whose first pixel is at `top` and `left`. LOAD_TAP reads the pixel at `y` and `x`.
#define SUM_TAPS(LOAD_TAP)                                                                                       \
  UNROLL for (int tap = 0; tap < DEPTHWISE * DEPTHWISE; ++tap) {                                                 \
    const uint y = top + tap / DEPTHWISE * f->height.dilation, x = left + tap % DEPTHWISE * f->width.dilation;   \
    const VALUE4(T) values = y < f->height.input && x < f->width.input ? LOAD_TAP : (VALUE4(T))0;                \
    sums = add_products(sums, values, LOAD4_ALIGNED(DEPTHWISE_W, taps, tap * f->constants.slots + 4 * quad));    \
  }

INLINE void filter_rows(const Block* block, int rows, const Filtering* f, const global DEPTHWISE_W* taps,
                        const global Sum* biases, const Halo* halo, local Word4* staged) {
  const Constants* c = &f->constants;
  const int channels = block->geometry->channels;
  const bool whole = MODE < GENERAL || block->geometry->whole_quads;
#pragma unroll 2
  for (int item = get_local_id(0); item < rows * (int)f->quads.value; item += GROUP) {
    int row = item;
    const int staged_quad = split_off(&row, f->quads), quad = min(staged_quad, (channels - 1) / 4);
    int image = pixel_of_row(block, row);
    // A row past the edge of a patch gets no window, and so reads nothing.
    const bool exists = image >= 0;
    image = max(image, 0);
    const uint left = split_off(&image, f->width.positions) * f->width.stride - f->width.before;
    const uint top = split_off(&image, f->height.positions) * f->height.stride - f->height.before;
    Sum4 sums = 0;
    if (!EXPANDS || block->geometry->patch_width == 0) {
      const global T* from = block->input + image * f->height.input * f->width.input * channels + 4 * quad;
      SUM_TAPS(load_centered(from + (y * f->width.input + x) * channels, channels - 4 * quad, whole, c->flip, c->input_zero_point))
    } else if (exists) {
      SUM_TAPS(load_staged(halo->values, ((y - halo->top) * halo->width + x - halo->left) * (channels / 4) + quad, c->input_zero_point))
    }
    stage_row(block, staged, row, staged_quad, finish(c, biases, sums, 4 * quad), channels - 4 * staged_quad);
  }
}
#else
// A row is the mean of an image's pixels, rounded as the layer that takes it would. A cell is a quad of a row.
// Where cells are few, several work-items share the pixels of each.

// The host's detail::PoolingArguments. `quads` counts those of whole chunks, and the zero point is flipped.
typedef struct { int pixels, zero_point; float scale; RealCoding coding; Divisor quads; } Pooling;

#define PROLOGUE_PARAMETERS , local Word4* staged, local Word4* spare, Pooling pooling
#define RUN_PROLOGUE(block, rows) pool_rows(block, rows, &pooling, staged, (local Sum4*)spare)

INLINE void pool_rows(const Block* block, int rows, const Pooling* p, local Word4* staged, local Sum4* parts) {
  const int channels = block->geometry->channels;
  const bool whole = MODE < GENERAL || block->geometry->whole_quads;
  const int cells = rows * p->quads.value, sharers = max(GROUP / max(cells, 1), 1);
  for (int item = get_local_id(0); item < cells * sharers; item += GROUP) {
    int row = item % cells;
    const int channel = 4 * min(split_off(&row, p->quads), (channels - 1) / 4);
    const global T* from = block->input + (block->first_row + row) * p->pixels * channels + channel;
    Sum4 sums = 0;
#pragma unroll 8
    for (int pixel = item / cells; pixel < p->pixels; pixel += sharers) {
      sums += load_centered(from + pixel * channels, channels - channel, whole, block->constants->flip, p->zero_point);
    }
    parts[item] = sums;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int cell = get_local_id(0); cell < cells; cell += GROUP) {
    Sum4 sums = 0;
    for (int item = cell; item < cells * sharers; item += cells) sums += parts[item];
    int row = cell;
    const int quad = split_off(&row, p->quads);
    stage_row(block, staged, row, quad, encode(p->coding, convert_float4(sums) * p->scale), channels - 4 * quad);
  }
}
#endif
#else
#define PROLOGUE_PARAMETERS
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void gemm(INPUT(input), INPUT(weights), SINK_PARAMETERS, Geometry geometry, Team team PROLOGUE_PARAMETERS) {
  BIND_BESIDE(output, const T, input);
  BIND_INPUT(W, weights);
  BIND_SINK(MODE < GENERAL || geometry.whole_results);
  Block block = locate_block(&geometry, &constants, input, weights, block_rows(team), block_columns(team));
#if PROLOGUE
  RUN_PROLOGUE(&block, min(block_rows(team), geometry.rows - block.first_row));
  barrier(CLK_LOCAL_MEM_FENCE);
  block.staged = staged;
#endif
  const int item = get_local_id(0);
  Tile tile;
  clear(&tile);

#if SPLIT
#if PROLOGUE
  local Sum4* partial = (local Sum4*)spare;
#else
  local Sum4 partial[ROWS * QUADS * GROUP];
#endif
  const int team_size = 1 << team_shift(team);
  accumulate(&tile, &block, team, item & (team_size - 1), item >> team_shift(team), GROUP >> team_shift(team));
  EACH_ROW EACH_QUAD partial[(row * QUADS + quad) * GROUP + item] = total(&tile, &block, row, quad);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int index = item; index < ROWS * QUADS * team_size; index += GROUP) {
    const int cell = index >> team_shift(team), member = index & (team_size - 1);
    Sum4 sum = 0;
    for (int other = member; other < GROUP; other += team_size) sum += partial[cell * GROUP + other];
    const int pixel = pixel_of_row(&block, row_of(team, member, cell / QUADS));
    write_results(&sink, &block, &sum, &pixel, 1, column_of(team, member, cell % QUADS));
  }
#else
#if METHOD == TILED || METHOD == PIPELINED
  local Stage stages[STAGES];
  accumulate(&tile, &block, team, item, stages);
#else
  accumulate(&tile, &block, team, item, 0, 1);
#endif
  int pixels[ROWS];
  EACH_ROW pixels[row] = pixel_of_row(&block, row_of(team, item, row));
  EACH_QUAD {
    Sum4 sums[ROWS];
    EACH_ROW sums[row] = total(&tile, &block, row, quad);
    write_results(&sink, &block, sums, pixels, ROWS, column_of(team, item, quad));
  }
#endif
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
