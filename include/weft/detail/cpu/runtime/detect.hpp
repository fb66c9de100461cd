#pragma once

// Asks the processor and the operating system what can run.

#include <cstdint>

#include "weft/detail/cpu/runtime/features.hpp"

#if WEFT_X86
#include <cpuid.h>
#endif
#if defined(__linux__)
#include <sys/auxv.h>
#include <unistd.h>
#elif defined(__APPLE__)
#include <sys/sysctl.h>
#endif

namespace weft::inline v1::detail {

constexpr bool has_all(std::uint64_t bits, std::uint64_t wanted) { return (bits & wanted) == wanted; }

constexpr Features feature_if(bool present, Features features) { return present ? features : feature::none; }

#if defined(__APPLE__)
/// The kernel's value of 32 or 64 bits with this name, or 0 if it has none.
inline std::int64_t system_value(const char* name) {
  std::int64_t value = 0;
  std::size_t size = sizeof value;
  return sysctlbyname(name, &value, &size, nullptr, 0) == 0 ? value : 0;
}
#endif

#if WEFT_X86

inline Features detect_features() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);
  if (!has_all(ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) return feature::sse2;

  // The registers that the operating system saves on a switch of threads.
  constexpr unsigned ymm_state = 0x06;
  constexpr unsigned zmm_state = 0xe6;
  unsigned saved = 0;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));
#if defined(__APPLE__)
  if (system_value("hw.optional.avx512f") != 0)
    saved |= zmm_state;  // it starts to save them at their first use
#endif

  if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) == 0) return feature::sse2;
  const bool avx2 = has_all(saved, ymm_state) && has_all(ebx, bit_AVX2 | bit_BMI2);
  const bool avx512 = avx2 && has_all(saved, zmm_state) &&
                      has_all(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL);
  const bool avx512_vnni = avx512 && has_all(ecx, bit_AVX512VNNI);

  constexpr unsigned avx_vnni_bit = 1 << 4;
  const bool has_second_leaf = eax >= 1 && __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) != 0;
  const bool avx_vnni = avx2 && has_second_leaf && has_all(eax, avx_vnni_bit);
  return feature::sse2 | feature_if(avx2, feature::avx2) | feature_if(avx_vnni, feature::avx_vnni) |
         feature_if(avx512, feature::avx512) | feature_if(avx512_vnni, feature::avx512_vnni);
}

#elif WEFT_NEON && defined(__linux__)

inline Features detect_features() {
  constexpr std::uint64_t dot_product = 1 << 20;     // HWCAP_ASIMDDP
  constexpr std::uint64_t half_product = 1 << 23;    // HWCAP_ASIMDFHM
  constexpr std::uint64_t matrix_product = 1 << 13;  // HWCAP2_I8MM
  return feature::neon | feature_if(has_all(getauxval(AT_HWCAP), dot_product), feature::neon_dot) |
         feature_if(has_all(getauxval(AT_HWCAP), half_product), feature::neon_fhm) |
         feature_if(has_all(getauxval(AT_HWCAP2), matrix_product), feature::neon_i8mm);
}

#elif WEFT_NEON && defined(__APPLE__)

inline Features detect_features() {
  return feature::neon | feature_if(system_value("hw.optional.arm.FEAT_DotProd") != 0, feature::neon_dot) |
         feature_if(system_value("hw.optional.arm.FEAT_FHM") != 0, feature::neon_fhm) |
         feature_if(system_value("hw.optional.arm.FEAT_I8MM") != 0, feature::neon_i8mm);
}

#else

/// With no way to ask, the compiler's flags say.
inline Features detect_features() {
  Features features =
      feature_if(WEFT_NEON || WEFT_NEON32, feature::neon) | feature_if(WEFT_WASM, feature::wasm_simd);
#if defined(__ARM_FEATURE_DOTPROD)
  features = features | feature::neon_dot;
#endif
#if defined(__ARM_FEATURE_FP16_FML)
  features = features | feature::neon_fhm;
#endif
#if defined(__ARM_FEATURE_MATMUL_INT8)
  features = features | feature::neon_i8mm;
#endif
  return features;
}

#endif

inline CacheSizes detect_caches() {
  CacheSizes caches;
#if defined(__APPLE__)
  if (const std::int64_t bytes = system_value("hw.l1dcachesize"); bytes > 0) caches.level1 = bytes;
  if (const std::int64_t bytes = system_value("hw.l2cachesize"); bytes > 0) caches.level2 = bytes;
#elif defined(_SC_LEVEL2_CACHE_SIZE)
  if (const long bytes = sysconf(_SC_LEVEL1_DCACHE_SIZE); bytes > 0) caches.level1 = bytes;
  if (const long bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0) caches.level2 = bytes;
#endif
  return caches;
}

}  // namespace weft::inline v1::detail
