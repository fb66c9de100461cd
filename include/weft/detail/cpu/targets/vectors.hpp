#pragma once

// A small vector interface, defined once for each target in a namespace of its own: `sse2`, `neon` and
// `neon32` on xsimd, `avx2` and `avx512` inside target regions, `wasm` on the compiler's vector types, and
// `generic` in standard C++. A kernel is written once on it, in an `.inc` file that `each.inc` compiles into
// every such namespace, and `WEFT_FOR_TARGET` picks one at run time:
//
//     #define WEFT_KERNELS "weft/detail/cpu/map/scale.inc"
//     #include "weft/detail/cpu/targets/each.inc"
//     ...
//     const auto kernel = WEFT_FOR_TARGET(features_of(cpu), scale<float>);
//
// The interface:
//
//     Floats, Ints        `lanes` floats or int32s, with the usual operators between vectors
//     broadcast(x)        from a float or an int32
//     load(p, count)      Floats from float and half; Ints from integers of up to 32 bits
//     load_floats(p, count)                  any of those types, as Floats
//     store(p, v, count)  the reverse of `load`; integers saturate
//     for_each_vector(size, body)            calls `body(offset, count)`
//     fma, sqrt, abs, min, max, clamp, select(a < b, x, y), any(a < b), sum_of, max_of, min_of
//     quotient(a, b)      correctly rounded, where `a / b` on NEON is an estimate
//     to_floats, round_to_ints, truncate_to_ints, as_floats, as_ints
//     shift_right(v, bits)                   of Ints, by a count known only at run time
//     multiply_fraction(v, f)                `v * f / 2^31` with halves upward, for an int32 f >= 0
//     gather(table, indices)                 Ints from a table of int16 with one spare entry
//     VectorRounding      `Rounding` for vectors
//
// `count` is left out, `Full{}`, or an int from 0 to `lanes`; lanes past it load as 0 and are never touched.
// `min` and `max` may drop a NaN and `clamp` keeps it. `fma` is not fused on SSE2 or in WebAssembly.
//
// Rules for `.inc` files, each from a compiler's fault: include nothing; pass no vector by value to code
// from outside the file; give lambdas `auto` parameters for vectors; define no friend functions and no
// vector at namespace scope; mark loops over arrays of vectors with WEFT_UNROLL.

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "weft/core/half.hpp"
#include "weft/detail/core/compiler.hpp"
#include "weft/detail/core/short_copy.hpp"
#include "weft/detail/cpu/targets/targets.hpp"
#include "weft/detail/operator/quantized_arithmetic.hpp"

#if WEFT_X86
#include <immintrin.h>
#elif WEFT_NEON || WEFT_NEON32
#include <arm_neon.h>
#elif WEFT_WASM
#include <wasm_simd128.h>
#endif
#if WEFT_X86 || WEFT_NEON || WEFT_NEON32
#include <xsimd/xsimd.hpp>
#endif

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The most `lanes` of any instruction set.
inline constexpr int max_lanes = 16;

/// In place of a count of lanes: all of them, known when compiling.
struct Full {};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_TARGET_FILE vectors.inc
#include "weft/detail/cpu/targets/each.inc"

#define WEFT_KERNELS "weft/detail/cpu/targets/common.inc"
#include "weft/detail/cpu/targets/each.inc"
