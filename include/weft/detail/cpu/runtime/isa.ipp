#pragma once

#include <cstdlib>

#include "weft/cpu/isa.hpp"
#include "weft/detail/cpu/runtime/detect.hpp"

namespace weft::inline v1 {

namespace detail {

constexpr Features features_of(Isa isa) {
  switch (isa) {
    case Isa::sse2: return feature::sse2;
    case Isa::avx2: return features_of(Isa::sse2) | feature::avx2;
    case Isa::avx_vnni: return features_of(Isa::avx2) | feature::avx_vnni;
    case Isa::avx512: return features_of(Isa::avx2) | feature::avx512;
    case Isa::avx512_vnni: return features_of(Isa::avx512) | feature::avx512_vnni;
    case Isa::neon: return feature::neon;
    case Isa::neon_dot: return features_of(Isa::neon) | feature::neon_dot;
    case Isa::neon_fp16: return features_of(Isa::neon_dot) | feature::neon_fhm;
    case Isa::neon_i8mm: return features_of(Isa::neon_fp16) | feature::neon_i8mm;
    case Isa::wasm_simd: return feature::wasm_simd;
    default: return feature::none;
  }
}

/// What an instruction set allows as a cap: what it needs, and the narrower forms of the same instructions.
constexpr Features allowed_by(Isa cap) {
  return features_of(cap) | feature_if(cap == Isa::avx512_vnni, feature::avx_vnni);
}

/// The instruction sets that this program has kernels for, with the best last.
inline constexpr std::array built_isas {
#if WEFT_GENERIC
  Isa::generic,
#endif
#if WEFT_X86
      Isa::sse2, Isa::avx2, Isa::avx_vnni, Isa::avx512, Isa::avx512_vnni,
#elif WEFT_NEON
  Isa::neon, Isa::neon_dot, Isa::neon_fp16, Isa::neon_i8mm,
#elif WEFT_NEON32
  Isa::neon,
#elif WEFT_WASM
  Isa::wasm_simd,
#endif
};

/// The position in `built_isas` of the one with this name, which `source` gave.
inline std::size_t find_isa(std::string_view name, std::string_view source) {
  for (std::size_t position = 0; position < built_isas.size(); ++position) {
    if (to_string(built_isas[position]) == name) return position;
  }
  fail("Cpu: ", source, " is \"", name, "\", expected one of ", built_isas,
       name == to_string(Isa::generic) ? ", or a program built with WEFT_GENERIC_TARGET" : "");
}

/// The position of the instruction set that `WEFT_ISA` names, or else of the best.
inline std::size_t environment_cap() {
  const char* const name = std::getenv("WEFT_ISA");
  return name == nullptr || *name == '\0' ? built_isas.size() - 1 : find_isa(name, "WEFT_ISA");
}

inline const Processor& this_processor() {
  static const Processor processor{detect_features(), detect_caches()};
  return processor;
}

WEFT_BODY Processor capped_processor(const Isa* cap) {
  Processor processor = this_processor();
  processor.features = processor.features & allowed_by(built_isas[environment_cap()]);
  if (cap != nullptr)
    processor.features = processor.features & allowed_by(built_isas[find_isa(to_string(*cap), "max_isa")]);
  return processor;
}

WEFT_BODY Isa best_isa(Features features) {
  Isa best = built_isas.front();
  for (const Isa isa : built_isas) {
    if (features.has(features_of(isa))) best = isa;
  }
  return best;
}

}  // namespace detail

WEFT_BODY std::span<const Isa> available_isas() {
  using detail::built_isas;
  struct List {
    std::array<Isa, built_isas.size()> isas{};
    std::size_t count = 0;
  };
  // One list for each cap, so that the span outlives a change of the environment.
  static const auto lists = [] {
    std::array<List, built_isas.size()> all;
    for (std::size_t cap = 0; cap < all.size(); ++cap) {
      const detail::Features allowed =
          detail::this_processor().features & detail::allowed_by(built_isas[cap]);
      for (const Isa isa : built_isas) {
        if (allowed.has(detail::features_of(isa))) all[cap].isas[all[cap].count++] = isa;
      }
    }
    return all;
  }();
  const List& list = lists[detail::environment_cap()];
  return {list.isas.data(), list.count};
}

}  // namespace weft::inline v1
