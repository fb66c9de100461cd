#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <span>
#include <string_view>

#include "weft/core/error.hpp"
#include "weft/cpu/isa/detect.hpp"

namespace weft::inline v1 {

/// An instruction set for which weft has kernels. Each includes those before it on its architecture.
enum class Isa : std::uint8_t {
  sse2,
  avx2,         ///< With FMA and F16C.
  avx512,       ///< F, BW, DQ and VL.
  avx512_vnni,  ///< With the 8-bit and 16-bit dot products.
  neon,
  neon_dot,   ///< With the 8-bit dot product.
  neon_fp16,  ///< With products of halves too, which are summed in float (FEAT_FHM).
  neon_i8mm,  ///< With the 8-bit matrix product too.
};

constexpr std::string_view to_string(Isa isa) {
  constexpr std::array names{"sse2", "avx2",     "avx512",    "avx512_vnni",
                             "neon", "neon_dot", "neon_fp16", "neon_i8mm"};
  return names[static_cast<std::size_t>(isa)];
}

namespace detail {

/// The instruction sets of the architecture that this program is built for, slowest first.
#if WEFT_X86
inline constexpr std::array isa_ladder{Isa::sse2, Isa::avx2, Isa::avx512, Isa::avx512_vnni};
#else
inline constexpr std::array isa_ladder{Isa::neon, Isa::neon_dot, Isa::neon_fp16, Isa::neon_i8mm};
#endif

/// The position on the ladder of the instruction set with this name, which `source` gave.
inline int isa_level(std::string_view name, std::string_view source) {
  const auto* found =
      std::find_if(isa_ladder.begin(), isa_ladder.end(), [&](Isa isa) { return to_string(isa) == name; });
  require(found != isa_ladder.end(), "Cpu: ", source, " is \"", name, "\", expected one of ", isa_ladder);
  return static_cast<int>(found - isa_ladder.begin());
}

}  // namespace detail

/// The instruction sets that this machine runs, slowest first, up to the one that the environment
/// variable `WEFT_ISA` names.
inline std::span<const Isa> available_isas() {
  static const int detected = detail::detect_isa_level();
  const char* cap = std::getenv("WEFT_ISA");
  const int level =
      cap == nullptr || *cap == '\0' ? detected : std::min(detected, detail::isa_level(cap, "WEFT_ISA"));
  return {detail::isa_ladder.data(), static_cast<std::size_t>(level) + 1};
}

}  // namespace weft::inline v1
