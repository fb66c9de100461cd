#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "weft/core/error.hpp"
#include "weft/detail/cpu/runtime/features.hpp"

namespace weft::inline v1 {

/// A name for a set of extensions for which weft has kernels. As a cap, it allows those extensions and no
/// others.
enum class Isa : std::uint8_t {
  sse2,
  avx2,         ///< With FMA and F16C.
  avx512,       ///< F, BW, DQ and VL.
  avx512_vnni,  ///< With the 8-bit and 16-bit dot products.
  neon,         ///< Also on 32-bit Arm, if the compiler's flags allow it.
  neon_dot,     ///< With the 8-bit dot product.
  neon_fp16,    ///< With products of halves too, which are summed in float (FEAT_FHM).
  neon_i8mm,    ///< With the 8-bit matrix product too.
  generic,      ///< Standard C++. On x86-64 and Arm, only with the macro or the option WEFT_GENERIC_TARGET.
  avx_vnni,     ///< `avx2` with the 8-bit and 16-bit dot products.
  wasm_simd,    ///< WebAssembly's vectors, if the compiler's flags allow them.
};

constexpr std::string_view to_string(Isa isa) {
  constexpr std::array names{"sse2",      "avx2",      "avx512",  "avx512_vnni", "neon",     "neon_dot",
                             "neon_fp16", "neon_i8mm", "generic", "avx_vnni",    "wasm_simd"};
  return names[static_cast<std::size_t>(isa)];
}

/// The instruction sets that this machine runs, with the best last, within the one that the environment
/// variable `WEFT_ISA` names.
WEFT_BODY std::span<const Isa> available_isas();

namespace detail {

/// This machine's processor, with only the features that `WEFT_ISA` and `cap` allow.
WEFT_BODY Processor capped_processor(const Isa* cap);

/// The best instruction set that needs no other features.
WEFT_BODY Isa best_isa(Features features);

}  // namespace detail

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/cpu/runtime/isa.ipp"
#endif
