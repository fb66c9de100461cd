// Generated from kernels_cl/map.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource map{"map", R"OPENCL(
// The unary and broadcast maps. A work-item makes four neighbouring elements of the output.
//
// The function and the element types are arguments, not build options: all work-items branch alike, which
// costs little beside the memory traffic, and a few programs serve every operator and type.
//
// TABLE        the table of functions in this program
// ONLY_FLOATS  1 if every tensor is float32, which leaves out the other types' code
// STREAMED     the type of every tensor, if they are dense and of one size that 16 divides; otherwise 0. A work-item
//              then makes four elements in each quarter, since narrow types need that many to fill the bus

#define MAX_RANK 6
#define MAX_INPUTS 3
#define TABLE_arithmetic 1
#define TABLE_exponential 2
#define TABLE_costly 3
#define TABLE_rare 4
#define TABLE_integer 5
#define TABLE_chain 6
#define TABLE_custom 7
#define TABLE_bytes 8
#define HAS_TABLE(name) (JOIN(TABLE_, TABLE) == TABLE_##name)

// The host's weft::DataType.
enum { TYPE_f32 = 1, TYPE_f16 = 2, TYPE_i8 = 3, TYPE_u8 = 4, TYPE_i16 = 5, TYPE_u16 = 6, TYPE_i32 = 7, TYPE_i64 = 8, TYPE_b8 = 9 };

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


// These have the layout of the host's structs in opencl/map/launch.hpp.
typedef struct { int type, zero_point; float scale; } MapInput;
typedef struct { long min, max; int type; Clamp activation; float multiplier; Rounding rounding; } MapOutput;
typedef struct { Divisor extent; int strides[MAX_INPUTS]; } MapAxis;
typedef struct { int size, arity, inner_rank; MapAxis inner[MAX_RANK - 1], outer; } MapShape;
typedef struct { MapShape shape; MapInput inputs[MAX_INPUTS]; MapOutput output; QuantizedSum sum; } MapPlan;

// From one position to the next an offset grows by at most 1, so its ends show whether a run is contiguous.
#define LOAD_AT(T, bytes, at) ((at).w == (at).x + 3 ? LOAD4(T, (const global T*)(bytes), (at).x) : (VALUE4(T))( \
    LOAD(T, (const global T*)(bytes), (at).x), LOAD(T, (const global T*)(bytes), (at).y), \
    LOAD(T, (const global T*)(bytes), (at).z), LOAD(T, (const global T*)(bytes), (at).w)))

#define STORE_AT(T, bytes, at, values) do { \
    global T* const to = (global T*)(bytes); \
    const VALUE4(T) stored = (values); \
    if ((at).w == (at).x + 3) { STORE4(T, to, (at).x, stored); break; } \
    STORE(T, to, (at).x, stored.x); \
    if ((at).y > (at).x) STORE(T, to, (at).y, stored.y); \
    if ((at).z > (at).y) STORE(T, to, (at).z, stored.z); \
  } while (0)

// Lanes past the end repeat the last position.
INLINE int4 own_positions(int size) {
  return convert_int4(min((uint)get_global_id(0) * 4 + (uint4)(0, 1, 2, 3), (uint4)(size - 1)));
}

INLINE int4 split_off4(int4* positions, Divisor extent) {
  const int4 whole = *positions;
  *positions = (int4)(divide(whole.x, extent), divide(whole.y, extent), divide(whole.z, extent), divide(whole.w, extent));
  return whole - *positions * (int)extent.value;
}

// A work-item's elements come in runs of four. It loads them all before it stores any.
#if STREAMED
#define RUNS 4
#define RUN_POSITIONS(run, size) ((int)get_global_id(0) * 4 + (run) * ((size) / RUNS) + (int4)(0, 1, 2, 3))
#else
#define RUNS 1
#define RUN_POSITIONS(run, size) own_positions(size)
#endif
#define FOR_EACH_RUN _Pragma("unroll") for (int run = 0; run < RUNS; ++run)

#if HAS_TABLE(bytes)

kernel void look_up(INPUT(x), INPUT(table), OUTPUT(y), int size) {
  if (get_global_id(0) * 4 * RUNS >= size) return;
  BIND_INPUT(u8, table);
  int4 values[RUNS];
  FOR_EACH_RUN {
    const int4 at = RUN_POSITIONS(run, size);
    const int4 index = LOAD_AT(u8, x_buffer + x_offset, at);
    values[run] = (int4)(table[index.x], table[index.y], table[index.z], table[index.w]);
  }
  FOR_EACH_RUN STORE_AT(u8, y_buffer + y_offset, RUN_POSITIONS(run, size), values[run]);
}

#else
#if HAS_TABLE(integer)

typedef long4 Values;

INLINE long4 load_values(const global uchar* bytes, MapInput input, int4 at) {
  switch (input.type) {
    case TYPE_i8: return convert_long4(LOAD_AT(i8, bytes, at));
    case TYPE_i16: return convert_long4(LOAD_AT(i16, bytes, at));
    case TYPE_u16: return convert_long4(LOAD_AT(u16, bytes, at));
    case TYPE_i32: return convert_long4(LOAD_AT(i32, bytes, at));
    case TYPE_i64: return LOAD_AT(i64, bytes, at);
    default: return convert_long4(LOAD_AT(u8, bytes, at));
  }
}

INLINE void store_values(global uchar* bytes, MapOutput output, int4 at, long4 values) {
  const int4 wrapped = as_int4(convert_uint4(values));
  switch (output.type) {
    case TYPE_i16: case TYPE_u16: STORE_AT(u16, bytes, at, wrapped & USHRT_MAX); break;
    case TYPE_i32: STORE_AT(i32, bytes, at, min(max(wrapped, (int4)((int)output.min)), (int4)((int)output.max))); break;
    case TYPE_i64: STORE_AT(i64, bytes, at, min(max(values, (long4)output.min), (long4)output.max)); break;
    default: STORE_AT(u8, bytes, at, wrapped & UCHAR_MAX);
  }
}

INLINE long truncated_quotient(long a, long b) {
  if (b == -1) return -(ulong)a;
  return b == 0 ? 0 : a / b;
}

INLINE long floor_quotient(long a, long b) {
  const long quotient = truncated_quotient(a, b);
  return quotient - (b != 0 && (ulong)quotient * b != a && (a < 0) != (b < 0));
}

INLINE ulong integer_power(long a, long b) {
  if (b < 0 && a != 1 && a != -1) return 0;
  ulong power = 1;
  for (ulong base = a, bits = abs(b); bits != 0; bits /= 2, base *= base) power *= bits % 2 ? base : 1;
  return power;
}

static long apply_once(int function, long pattern, long a, long b, long c) {
  switch (function) {
    case 0: return abs(a);  // Abs
    case 1: return (ulong)a + b;  // Add
    case 2: return a & b;  // Bitwise.bit_and
    case 3: return a | b;  // Bitwise.bit_or
    case 4: return a ^ b;  // Bitwise.bit_xor
    case 5: return (ulong)b > 63 ? 0 : (ulong)a << b;  // Bitwise.shift_left
    case 6: return a >> min((ulong)b, 63UL);  // Bitwise.shift_right
    case 7: return floor_quotient(a, b);  // Div
    case 8: return truncated_quotient(a, b);  // Div.truncate
    case 9: return pattern;  // Fill
    case 10: return floor_quotient(a, b);  // FloorDiv
    case 11: return a && b;  // LogicalAnd
    case 12: return !a;  // LogicalNot
    case 13: return a || b;  // LogicalOr
    case 14: return max(a, b);  // Maximum
    case 15: return min(a, b);  // Minimum
    case 16: return (ulong)a * b;  // Mul
    case 17: return -(ulong)a;  // Neg
    case 18: return integer_power(a, b);  // Pow
    case 19: return b == 0 ? 0 : a - (ulong)floor_quotient(a, b) * b;  // Remainder
    case 20: return b == 0 ? 0 : a - (ulong)truncated_quotient(a, b) * b;  // Remainder.truncate
    case 21: return a ? b : c;  // Select
    case 22: return clamp(a, -1L, 1L);  // Sign
    case 23: return ((ulong)a - b) * ((ulong)a - b);  // SquaredDifference
    case 24: return (ulong)a - b;  // Sub
    case 25: return a;  // identity
    case 26: return a != 0;  // is_not_zero
    case 27: return convert_int_sat(a);  // saturate
    case 28: return a == b;  // Comparison.equal
    case 29: return a != b;  // Comparison.not_equal
    case 30: return a > b;  // Comparison.greater
    case 31: return a >= b;  // Comparison.greater_equal
    case 32: return a < b;  // Comparison.less
    case 33: return a <= b;  // Comparison.less_equal
  }
  return 0;
}

#define APPLY_TO(lane) apply_once(function, pattern, a.lane, b.lane, c.lane)
#define APPLY (long4)(APPLY_TO(x), APPLY_TO(y), APPLY_TO(z), APPLY_TO(w))

#else

typedef float4 Values;

INLINE float4 load_values(const global uchar* bytes, MapInput input, int4 at) {
  if (STREAMED) input.type = STREAMED;
  if (ONLY_FLOATS || input.type == TYPE_f32) return LOAD_AT(f32, bytes, at);
  int4 stored;
  switch (input.type) {
    case TYPE_f16: return LOAD_AT(f16, bytes, at);
    case TYPE_i64: return convert_float4(LOAD_AT(i64, bytes, at));
    case TYPE_i32: return convert_float4(LOAD_AT(i32, bytes, at) - input.zero_point) * input.scale;
    case TYPE_i8: stored = LOAD_AT(i8, bytes, at); break;
    case TYPE_i16: stored = LOAD_AT(i16, bytes, at); break;
    case TYPE_u16: stored = LOAD_AT(u16, bytes, at); break;
    default: stored = LOAD_AT(u8, bytes, at);
  }
  return small_to_float4(stored - input.zero_point) * input.scale;
}

INLINE void store_values(global uchar* bytes, MapOutput output, int4 at, float4 values) {
  if (STREAMED) output.type = STREAMED;
  if (ONLY_FLOATS || output.type == TYPE_f32) {
    STORE_AT(f32, bytes, at, activate4(output.activation, values));
    return;
  }
  const int4 rounded = round_steps4(output.rounding, values * output.multiplier);
  const float4 numbers = isnan(values) ? (float4)0.0f : values;
  switch (output.type) {
    case TYPE_f16: STORE_AT(f16, bytes, at, activate4(output.activation, values)); break;
    case TYPE_i8: case TYPE_u8: STORE_AT(u8, bytes, at, rounded & UCHAR_MAX); break;
    case TYPE_i16: case TYPE_u16: STORE_AT(u16, bytes, at, rounded & USHRT_MAX); break;
    case TYPE_i32: STORE_AT(i32, bytes, at, convert_int4_sat(numbers)); break;
    case TYPE_i64: STORE_AT(i64, bytes, at, convert_long4_sat(numbers)); break;
    default: STORE_AT(b8, bytes, at, isnotequal(values, (float4)0.0f) & 1);  // Oclgrind misreads -(values != 0)
  }
}

INLINE float4 apply(int function, MapParams params, QuantizedSum sum, float4 a, float4 b, float4 c) {
#if HAS_TABLE(custom)
  return (float4)(custom(a.x, b.x), custom(a.y, b.y), custom(a.z, b.z), custom(a.w, b.w));
#elif HAS_TABLE(arithmetic)
  switch (function) {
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
  }
#elif HAS_TABLE(exponential)
  switch (function) {
    case 0: return a < 0.0f ? params.alpha * expm1(a) : a;  // Activation.elu
    case 1: return gated(a, sigmoid(M_2_SQRTPI_F * M_SQRT2_F * (a + 0.044715f * a * a * a)));  // Activation.gelu_tanh
    case 2: return sigmoid(a);  // Activation.sigmoid
    case 3: return gated(a, sigmoid(a));  // Activation.silu
    case 4: return fmax(a, 0.0f) + log1p(exp(-fabs(a)));  // Activation.softplus
    case 5: return params.alpha * saturating_tanh(params.beta * a);  // Activation.tanh
    case 6: return exp(a);  // Exp
    case 7: return log(a);  // Log
  }
#elif HAS_TABLE(costly)
  switch (function) {
    case 0: return gated(a, 0.5f * erfc(-M_SQRT1_2_F * a));  // Activation.gelu
    case 1: return lanewise_cos(a);  // Cos
    case 2: return erf(a);  // Erf
    case 3: return pow(a, b);  // Pow
    case 4: return lanewise_sin(a);  // Sin
  }
#elif HAS_TABLE(rare)
  switch (function) {
    case 0: return lanewise_tan(a);  // MathFunction.tan
    case 1: return floor_remainder(a, b);  // Remainder
    case 2: return fmod(a, b);  // Remainder.truncate
    case 3: return ceil(a);  // MathFunction.ceil
    case 4: return asin(a);  // MathFunction.asin
    case 5: return acos(a);  // MathFunction.acos
    case 6: return atan(a);  // MathFunction.atan
    case 7: return sinh(a);  // MathFunction.sinh
    case 8: return cosh(a);  // MathFunction.cosh
    case 9: return asinh(a);  // MathFunction.asinh
    case 10: return acosh(a);  // MathFunction.acosh
    case 11: return atanh(a);  // MathFunction.atanh
    case 12: return log1p(a);  // MathFunction.log1p
    case 13: return expm1(a);  // MathFunction.expm1
  }
#endif
  return a;
}

#if HAS_TABLE(chain)
#define COSTLY_LINKS ~0
#define LINK_LINKAGE INLINE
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

#define APPLY apply_links((const global Link*)(links_buffer + links_offset), length, a, b, c).lo
#else
#define APPLY apply(function, params, plan.sum, a, b, c)
#endif

#endif

#if STREAMED && HAS_TABLE(arithmetic)
// A GPU fetches bytes faster than it can take them through floats and back. So their sum, the commonest map of
// two quantised tensors, stays in integers until it is scaled, and moves sixteen bytes at a time.
#define SUMS_BYTES(function) \
  ((STREAMED == TYPE_i8 || STREAMED == TYPE_u8) && function == 26)

INLINE int4 centered_bytes(uint word, MapInput input) {
  return (STREAMED == TYPE_i8 ? convert_int4(as_char4(word)) : convert_int4(as_uchar4(word))) - input.zero_point;
}

INLINE uint sum_of_words(MapPlan plan, uint a, uint b) {
  const int4 sum = centered_bytes(a, plan.inputs[0]) * plan.sum.left + centered_bytes(b, plan.inputs[1]) * plan.sum.right;
  const int4 rounded = round_steps4(plan.output.rounding, convert_float4(sum) * plan.sum.scale * plan.output.multiplier);
  return as_uint(convert_uchar4(rounded & UCHAR_MAX));
}
#endif

#if HAS_TABLE(chain)
#define CHAIN_PARAMETERS , INPUT(links), int length
#else
#define CHAIN_PARAMETERS
#endif

kernel void map(INPUT(a), INPUT(b), INPUT(c), OUTPUT(y), MapPlan plan, int function, MapParams params, long pattern CHAIN_PARAMETERS) {
  if (get_global_id(0) * 4 * RUNS >= plan.shape.size) return;
#ifdef SUMS_BYTES
  BIND_INPUT(uint4, a);
  BIND_INPUT(uint4, b);
  BIND_OUTPUT(uint4, y);
  if (SUMS_BYTES(function) && ((size_t)a | (size_t)b | (size_t)y) % sizeof(uint4) == 0) {
    const uint4 left = a[get_global_id(0)], right = b[get_global_id(0)];
    y[get_global_id(0)] = (uint4)(sum_of_words(plan, left.x, right.x), sum_of_words(plan, left.y, right.y), sum_of_words(plan, left.z, right.z), sum_of_words(plan, left.w, right.w));
    return;
  }
#endif
#if STREAMED
  Values loaded[MAX_INPUTS][RUNS] = {0};
  if (plan.shape.arity > 0) {
    FOR_EACH_RUN loaded[0][run] = load_values(a_buffer + a_offset, plan.inputs[0], RUN_POSITIONS(run, plan.shape.size));
  }
  if (plan.shape.arity > 1) {
    FOR_EACH_RUN loaded[1][run] = load_values(b_buffer + b_offset, plan.inputs[1], RUN_POSITIONS(run, plan.shape.size));
  }
  if (plan.shape.arity > 2) {
    FOR_EACH_RUN loaded[2][run] = load_values(c_buffer + c_offset, plan.inputs[2], RUN_POSITIONS(run, plan.shape.size));
  }
  FOR_EACH_RUN {
    const Values a = loaded[0][run], b = loaded[1][run], c = loaded[2][run];
    store_values(y_buffer + y_offset, plan.output, RUN_POSITIONS(run, plan.shape.size), APPLY);
  }
#else
  const int4 at = own_positions(plan.shape.size);
  int4 rest = at, a_at = 0, b_at = 0, c_at = 0;
  if (plan.shape.inner_rank > 0) {
    const MapAxis axis = plan.shape.inner[0];
    const int4 index = split_off4(&rest, axis.extent);
    a_at += index * axis.strides[0], b_at += index * axis.strides[1], c_at += index * axis.strides[2];
  }
  if (plan.shape.inner_rank > 1) {
    const MapAxis axis = plan.shape.inner[1];
    const int4 index = split_off4(&rest, axis.extent);
    a_at += index * axis.strides[0], b_at += index * axis.strides[1], c_at += index * axis.strides[2];
  }
  if (plan.shape.inner_rank > 2) {
    const MapAxis axis = plan.shape.inner[2];
    const int4 index = split_off4(&rest, axis.extent);
    a_at += index * axis.strides[0], b_at += index * axis.strides[1], c_at += index * axis.strides[2];
  }
  if (plan.shape.inner_rank > 3) {
    const MapAxis axis = plan.shape.inner[3];
    const int4 index = split_off4(&rest, axis.extent);
    a_at += index * axis.strides[0], b_at += index * axis.strides[1], c_at += index * axis.strides[2];
  }
  if (plan.shape.inner_rank > 4) {
    const MapAxis axis = plan.shape.inner[4];
    const int4 index = split_off4(&rest, axis.extent);
    a_at += index * axis.strides[0], b_at += index * axis.strides[1], c_at += index * axis.strides[2];
  }
  Values a = 0, b = 0, c = 0;
  if (plan.shape.arity > 0) {
    a_at += rest * plan.shape.outer.strides[0];
    a = load_values(a_buffer + a_offset, plan.inputs[0], a_at);
  }
  if (plan.shape.arity > 1) {
    b_at += rest * plan.shape.outer.strides[1];
    b = load_values(b_buffer + b_offset, plan.inputs[1], b_at);
  }
  if (plan.shape.arity > 2) {
    c_at += rest * plan.shape.outer.strides[2];
    c = load_values(c_buffer + c_offset, plan.inputs[2], c_at);
  }
  store_values(y_buffer + y_offset, plan.output, at, APPLY);
#endif
}

#endif
)OPENCL"};

inline constexpr std::string_view map_arithmetic[]{
    "Abs",
    "Activation.abs",
    "Activation.bounded_relu",
    "Activation.hard_swish",
    "Activation.leaky_relu",
    "Activation.linear",
    "Activation.relu",
    "Activation.sqrt",
    "Activation.square",
    "Add",
    "BatchNormalization",
    "Div",
    "Floor",
    "FloorDiv",
    "Maximum",
    "Minimum",
    "Mul",
    "Neg",
    "Prelu",
    "Round",
    "Rsqrt",
    "Sign",
    "Sqrt",
    "SquaredDifference",
    "Sub",
    "identity",
    "sum_of_8_bits",
    "sum_of_16_bits",
    "truncate",
    "wrap",
    "Comparison.equal",
    "Comparison.not_equal",
    "Comparison.greater",
    "Comparison.greater_equal",
    "Comparison.less",
    "Comparison.less_equal",
};

inline constexpr std::string_view map_exponential[]{
    "Activation.elu",
    "Activation.gelu_tanh",
    "Activation.sigmoid",
    "Activation.silu",
    "Activation.softplus",
    "Activation.tanh",
    "Exp",
    "Log",
};

inline constexpr std::string_view map_costly[]{
    "Activation.gelu",
    "Cos",
    "Erf",
    "Pow",
    "Sin",
};

inline constexpr std::string_view map_rare[]{
    "MathFunction.tan",
    "Remainder",
    "Remainder.truncate",
    "MathFunction.ceil",
    "MathFunction.asin",
    "MathFunction.acos",
    "MathFunction.atan",
    "MathFunction.sinh",
    "MathFunction.cosh",
    "MathFunction.asinh",
    "MathFunction.acosh",
    "MathFunction.atanh",
    "MathFunction.log1p",
    "MathFunction.expm1",
};

inline constexpr std::string_view map_integer[]{
    "Abs",
    "Add",
    "Bitwise.bit_and",
    "Bitwise.bit_or",
    "Bitwise.bit_xor",
    "Bitwise.shift_left",
    "Bitwise.shift_right",
    "Div",
    "Div.truncate",
    "Fill",
    "FloorDiv",
    "LogicalAnd",
    "LogicalNot",
    "LogicalOr",
    "Maximum",
    "Minimum",
    "Mul",
    "Neg",
    "Pow",
    "Remainder",
    "Remainder.truncate",
    "Select",
    "Sign",
    "SquaredDifference",
    "Sub",
    "identity",
    "is_not_zero",
    "saturate",
    "Comparison.equal",
    "Comparison.not_equal",
    "Comparison.greater",
    "Comparison.greater_equal",
    "Comparison.less",
    "Comparison.less_equal",
};

}  // namespace weft::inline v1::detail::generated
