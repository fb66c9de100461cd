#pragma once

// A linker keeps one copy of each inline function. If two files were compiled with different `-march`, it
// might give the cautious one a kernel that the bold one compiled. So the CPU's kernels are in an inline
// namespace, WEFT_FLAGS, whose name spells the extensions that the compiler may use in any code.

#include "weft/detail/core/linkage.hpp"

#if defined(__AVX512FP16__)
#define WEFT_VECTOR_FLAGS avx512fp16
#elif defined(__AVX512VBMI__)
#define WEFT_VECTOR_FLAGS avx512vbmi
#elif defined(__AVX512VNNI__)
#define WEFT_VECTOR_FLAGS avx512vnni
#elif defined(__AVX512BW__)
#define WEFT_VECTOR_FLAGS avx512bw
#elif defined(__AVX512F__)
#define WEFT_VECTOR_FLAGS avx512f
#elif defined(__AVXVNNI__)
#define WEFT_VECTOR_FLAGS avxvnni
#elif defined(__AVX2__)
#define WEFT_VECTOR_FLAGS avx2
#elif defined(__AVX__)
#define WEFT_VECTOR_FLAGS avx
#elif defined(__SSE4_2__)
#define WEFT_VECTOR_FLAGS sse42
#elif defined(__SSE4_1__)
#define WEFT_VECTOR_FLAGS sse41
#elif defined(__SSSE3__)
#define WEFT_VECTOR_FLAGS ssse3
#elif defined(__SSE3__)
#define WEFT_VECTOR_FLAGS sse3
#elif defined(__ARM_FEATURE_SVE2)
#define WEFT_VECTOR_FLAGS sve2
#elif defined(__ARM_FEATURE_SVE)
#define WEFT_VECTOR_FLAGS sve
#elif defined(__ARM_FEATURE_MATMUL_INT8)
#define WEFT_VECTOR_FLAGS i8mm
#elif defined(__ARM_FEATURE_DOTPROD)
#define WEFT_VECTOR_FLAGS dot
#elif defined(__ARM_FEATURE_QRDMX)
#define WEFT_VECTOR_FLAGS rdm
#elif (defined(__arm__) && defined(__ARM_NEON)) || defined(__wasm_simd128__)
#define WEFT_VECTOR_FLAGS simd
#else
#define WEFT_VECTOR_FLAGS base
#endif

#if defined(__FMA__) || defined(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC)
#define WEFT_FLOAT_FLAGS _f
#else
#define WEFT_FLOAT_FLAGS
#endif

#if defined(__BMI2__) || defined(__ARM_FEATURE_ATOMICS)
#define WEFT_SCALAR_FLAGS _s
#else
#define WEFT_SCALAR_FLAGS
#endif

#define WEFT_JOIN_FLAGS(vector, floating, scalar) for_##vector##floating##scalar
#define WEFT_NAME_FLAGS(vector, floating, scalar) WEFT_JOIN_FLAGS(vector, floating, scalar)
#define WEFT_FLAGS WEFT_NAME_FLAGS(WEFT_VECTOR_FLAGS, WEFT_FLOAT_FLAGS, WEFT_SCALAR_FLAGS)

namespace weft::inline v1::detail {

#if WEFT_HEADER_ONLY
inline namespace WEFT_FLAGS {
/// As a template's argument, it gives each set of flags an instance of its own.
struct KernelFlags {};
}  // namespace WEFT_FLAGS
#else
/// The library's kernels serve every file, whatever its flags.
struct KernelFlags {};
#endif

}  // namespace weft::inline v1::detail
