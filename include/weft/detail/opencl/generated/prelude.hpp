// Generated from kernels_cl/prelude.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource prelude{"prelude", R"OPENCL(
// Quantised results are the same bytes on every backend, so only an explicit fma() fuses.
#pragma OPENCL FP_CONTRACT OFF

#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define INLINE static inline __attribute__((always_inline))

// A step of a long sum, whose rounding need not be exact.
#ifdef SLOW_FMA
#define ADD_PRODUCT mad
#else
#define ADD_PRODUCT fma
#endif

// A tensor is passed as a buffer and a byte offset. BIND_INPUT(T, x) then declares the pointer x.
#define INPUT(name) const global uchar* name##_buffer, ulong name##_offset
#define OUTPUT(name) global uchar* name##_buffer, ulong name##_offset
#define BIND_INPUT(T, name) const global T* name = (const global T*)(name##_buffer + name##_offset)
#define BIND_OUTPUT(T, name) global T* name = (global T*)(name##_buffer + name##_offset)

// Binds a tensor that the host passes as a detail::Borrower. Its buffer may be null if it is the lender's.
#ifdef BORROWS_BUFFERS
#define BUFFER_OF(name, lender) (name##_buffer ? name##_buffer : lender##_buffer)
#else
#define BUFFER_OF(name, lender) name##_buffer
#endif
#define BIND_BESIDE(lender, T, name) global T* name = (global T*)(BUFFER_OF(name, lender) + name##_offset)

// An element of type T is computed with as a VALUE(T): float, int or long. Indices count elements.
// LOAD4 and STORE4 take any index; the _ALIGNED forms need an address that is a multiple of four elements.
// Stores round halves to nearest even, and do not saturate integers.
#define VALUE(T) JOIN(value_, T)
#define VALUE4(T) JOIN(value4_, T)
#define IS_FLOAT(T) JOIN(IS_FLOAT_, T)
#define SIZE_OF(T) JOIN(SIZE_OF_, T)
#define LOAD(T, from, index) JOIN(load_, T)((from) + (index))
#define LOAD4(T, from, index) JOIN(load4_, T)((from) + (index))
#define LOAD4_ALIGNED(T, from, index) JOIN(load4_aligned_, T)((from) + (index))
#define STORE(T, to, index, value) JOIN(store_, T)((to) + (index), value)
#define STORE4(T, to, index, value) JOIN(store4_, T)((to) + (index), value)
#define STORE4_ALIGNED(T, to, index, value) JOIN(store4_aligned_, T)((to) + (index), value)

// NVIDIA's compiler splits vload4 into four loads, so there it pays to look at the address.
#ifdef cl_nv_pragma_unroll
#define IS_KNOWN_ALIGNED(pointer, bytes) ((size_t)(pointer) % (bytes) == 0)
#else
#define IS_KNOWN_ALIGNED(pointer, bytes) false
#endif

typedef float f32;
typedef float value_f32;
typedef float4 value4_f32;
#define IS_FLOAT_f32 1
#define SIZE_OF_f32 4
INLINE float load_f32(const global f32* from) { return *from; }
INLINE float4 load4_aligned_f32(const global f32* from) { return convert_float4(*(const global float4*)from); }
INLINE void store_f32(global f32* to, float value) { *to = (f32)value; }
INLINE void store4_aligned_f32(global f32* to, float4 value) { *(global float4*)to = convert_float4(value); }
INLINE float4 load4_f32(const global f32* from) {
  if (IS_KNOWN_ALIGNED(from, 16)) return load4_aligned_f32(from);
  return convert_float4(vload4(0, from));
}
INLINE void store4_f32(global f32* to, float4 value) {
  if (IS_KNOWN_ALIGNED(to, 16)) store4_aligned_f32(to, value);
  else vstore4(convert_float4(value), 0, to);
}

typedef half f16;
typedef float value_f16;
typedef float4 value4_f16;
#define IS_FLOAT_f16 1
#define SIZE_OF_f16 2
INLINE float load_f16(const global f16* from) { return vload_half(0, from); }
// NVIDIA's compiler moves the halves of vloada_half4 one by one, so four of them travel as two words.
INLINE float4 unpack_halves(uint2 words) {
  const ushort4 halves = as_ushort4(words);
  return vloada_half4(0, (const half*)&halves);
}
INLINE uint2 pack_halves(float4 values) {
  ushort4 halves;
  vstorea_half4_rte(values, 0, (half*)&halves);
  return as_uint2(halves);
}
INLINE float4 load4_aligned_f16(const global f16* from) { return unpack_halves(*(const global uint2*)from); }
INLINE void store_f16(global f16* to, float value) { vstore_half_rte(value, 0, to); }
INLINE void store4_aligned_f16(global f16* to, float4 value) { *(global uint2*)to = pack_halves(value); }
INLINE float4 load4_f16(const global f16* from) {
  if (IS_KNOWN_ALIGNED(from, 8)) return load4_aligned_f16(from);
  return vload_half4(0, from);
}
INLINE void store4_f16(global f16* to, float4 value) {
  if (IS_KNOWN_ALIGNED(to, 8)) store4_aligned_f16(to, value);
  else vstore_half4_rte(value, 0, to);
}

typedef char i8;
typedef int value_i8;
typedef int4 value4_i8;
#define IS_FLOAT_i8 0
#define SIZE_OF_i8 1
INLINE int load_i8(const global i8* from) { return *from; }
INLINE int4 load4_aligned_i8(const global i8* from) { return convert_int4(*(const global char4*)from); }
INLINE void store_i8(global i8* to, int value) { *to = (i8)value; }
INLINE void store4_aligned_i8(global i8* to, int4 value) { *(global char4*)to = convert_char4(value); }
INLINE int4 load4_i8(const global i8* from) {
  if (IS_KNOWN_ALIGNED(from, 4)) return load4_aligned_i8(from);
  return convert_int4(vload4(0, from));
}
INLINE void store4_i8(global i8* to, int4 value) {
  if (IS_KNOWN_ALIGNED(to, 4)) store4_aligned_i8(to, value);
  else vstore4(convert_char4(value), 0, to);
}

typedef uchar u8;
typedef int value_u8;
typedef int4 value4_u8;
#define IS_FLOAT_u8 0
#define SIZE_OF_u8 1
INLINE int load_u8(const global u8* from) { return *from; }
INLINE int4 load4_aligned_u8(const global u8* from) { return convert_int4(*(const global uchar4*)from); }
INLINE void store_u8(global u8* to, int value) { *to = (u8)value; }
INLINE void store4_aligned_u8(global u8* to, int4 value) { *(global uchar4*)to = convert_uchar4(value); }
INLINE int4 load4_u8(const global u8* from) {
  if (IS_KNOWN_ALIGNED(from, 4)) return load4_aligned_u8(from);
  return convert_int4(vload4(0, from));
}
INLINE void store4_u8(global u8* to, int4 value) {
  if (IS_KNOWN_ALIGNED(to, 4)) store4_aligned_u8(to, value);
  else vstore4(convert_uchar4(value), 0, to);
}

typedef short i16;
typedef int value_i16;
typedef int4 value4_i16;
#define IS_FLOAT_i16 0
#define SIZE_OF_i16 2
INLINE int load_i16(const global i16* from) { return *from; }
INLINE int4 load4_aligned_i16(const global i16* from) { return convert_int4(*(const global short4*)from); }
INLINE void store_i16(global i16* to, int value) { *to = (i16)value; }
INLINE void store4_aligned_i16(global i16* to, int4 value) { *(global short4*)to = convert_short4(value); }
INLINE int4 load4_i16(const global i16* from) {
  if (IS_KNOWN_ALIGNED(from, 8)) return load4_aligned_i16(from);
  return convert_int4(vload4(0, from));
}
INLINE void store4_i16(global i16* to, int4 value) {
  if (IS_KNOWN_ALIGNED(to, 8)) store4_aligned_i16(to, value);
  else vstore4(convert_short4(value), 0, to);
}

typedef ushort u16;
typedef int value_u16;
typedef int4 value4_u16;
#define IS_FLOAT_u16 0
#define SIZE_OF_u16 2
INLINE int load_u16(const global u16* from) { return *from; }
INLINE int4 load4_aligned_u16(const global u16* from) { return convert_int4(*(const global ushort4*)from); }
INLINE void store_u16(global u16* to, int value) { *to = (u16)value; }
INLINE void store4_aligned_u16(global u16* to, int4 value) { *(global ushort4*)to = convert_ushort4(value); }
INLINE int4 load4_u16(const global u16* from) {
  if (IS_KNOWN_ALIGNED(from, 8)) return load4_aligned_u16(from);
  return convert_int4(vload4(0, from));
}
INLINE void store4_u16(global u16* to, int4 value) {
  if (IS_KNOWN_ALIGNED(to, 8)) store4_aligned_u16(to, value);
  else vstore4(convert_ushort4(value), 0, to);
}

typedef int i32;
typedef int value_i32;
typedef int4 value4_i32;
#define IS_FLOAT_i32 0
#define SIZE_OF_i32 4
INLINE int load_i32(const global i32* from) { return *from; }
INLINE int4 load4_aligned_i32(const global i32* from) { return convert_int4(*(const global int4*)from); }
INLINE void store_i32(global i32* to, int value) { *to = (i32)value; }
INLINE void store4_aligned_i32(global i32* to, int4 value) { *(global int4*)to = convert_int4(value); }
INLINE int4 load4_i32(const global i32* from) {
  if (IS_KNOWN_ALIGNED(from, 16)) return load4_aligned_i32(from);
  return convert_int4(vload4(0, from));
}
INLINE void store4_i32(global i32* to, int4 value) {
  if (IS_KNOWN_ALIGNED(to, 16)) store4_aligned_i32(to, value);
  else vstore4(convert_int4(value), 0, to);
}

typedef long i64;
typedef long value_i64;
typedef long4 value4_i64;
#define IS_FLOAT_i64 0
#define SIZE_OF_i64 8
INLINE long load_i64(const global i64* from) { return *from; }
INLINE long4 load4_aligned_i64(const global i64* from) { return convert_long4(*(const global long4*)from); }
INLINE void store_i64(global i64* to, long value) { *to = (i64)value; }
INLINE void store4_aligned_i64(global i64* to, long4 value) { *(global long4*)to = convert_long4(value); }
INLINE long4 load4_i64(const global i64* from) {
  if (IS_KNOWN_ALIGNED(from, 32)) return load4_aligned_i64(from);
  return convert_long4(vload4(0, from));
}
INLINE void store4_i64(global i64* to, long4 value) {
  if (IS_KNOWN_ALIGNED(to, 32)) store4_aligned_i64(to, value);
  else vstore4(convert_long4(value), 0, to);
}

typedef uchar b8;
typedef int value_b8;
typedef int4 value4_b8;
#define IS_FLOAT_b8 0
#define SIZE_OF_b8 1
INLINE int load_b8(const global b8* from) { return *from; }
INLINE int4 load4_aligned_b8(const global b8* from) { return convert_int4(*(const global uchar4*)from); }
INLINE void store_b8(global b8* to, int value) { *to = (b8)value; }
INLINE void store4_aligned_b8(global b8* to, int4 value) { *(global uchar4*)to = convert_uchar4(value); }
INLINE int4 load4_b8(const global b8* from) {
  if (IS_KNOWN_ALIGNED(from, 4)) return load4_aligned_b8(from);
  return convert_int4(vload4(0, from));
}
INLINE void store4_b8(global b8* to, int4 value) {
  if (IS_KNOWN_ALIGNED(to, 4)) store4_aligned_b8(to, value);
  else vstore4(convert_uchar4(value), 0, to);
}

// The host's weft::Clamp and detail::Rounding, with the same layout and the same results.
typedef struct { float min, max; } Clamp;
typedef struct { float min, max; int zero_point; } Rounding;

// Around this float, a step of the bits is 1. So a sum converts numbers below 2^22 and rounds them to nearest
// even, at four times the rate of a GPU's own conversions.
#define WHOLE_NUMBERS 0x1.8p23f
INLINE float4 small_to_float4(int4 value) { return as_float4(value + as_int(WHOLE_NUMBERS)) - WHOLE_NUMBERS; }

INLINE int small_to_int(float value) { return as_int(value + WHOLE_NUMBERS) - as_int(WHOLE_NUMBERS); }

INLINE float activate(Clamp range, float value) {
  const float raised = value < range.min ? (float)range.min : value;
  return raised > range.max ? (float)range.max : raised;
}

INLINE int round_steps(Rounding rounding, float steps) {
  const float number = isnan(steps) ? (float)0.0f : steps;
  return small_to_int(clamp(number, rounding.min, rounding.max)) + rounding.zero_point;
}

INLINE int4 small_to_int4(float4 value) { return as_int4(value + WHOLE_NUMBERS) - as_int(WHOLE_NUMBERS); }

INLINE float4 activate4(Clamp range, float4 value) {
  const float4 raised = value < range.min ? (float4)range.min : value;
  return raised > range.max ? (float4)range.max : raised;
}

INLINE int4 round_steps4(Rounding rounding, float4 steps) {
  const float4 number = isnan(steps) ? (float4)0.0f : steps;
  return small_to_int4(clamp(number, rounding.min, rounding.max)) + rounding.zero_point;
}

// The host's detail::Divisor. The dividend is not negative.
typedef struct { uint value, shift, magic; } Divisor;

INLINE int divide(int dividend, Divisor divisor) {
  return (mul_hi((uint)dividend, divisor.magic) + dividend) >> divisor.shift;
}

// Takes the innermost coordinate off a flat position: returns the remainder and leaves the quotient.
INLINE int split_off(int* position, Divisor extent) {
  const int whole = *position;
  *position = divide(whole, extent);
  return whole - *position * (int)extent.value;
}

// FAULT is the parameter for a detail::DeviceFault. The host raises the first report at its next wait.
typedef struct { int code, limit; long found; } FaultReport;
#define FAULT global FaultReport* fault_report, int fault_code
#define REPORT_FAULT(found, limit) report_fault(fault_report, fault_code, found, limit)

INLINE void report_fault(global FaultReport* report, int code, long found, int limit) {
  if (atomic_cmpxchg(&report->code, 0, code) != 0) return;
  report->found = found;
  report->limit = limit;
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
