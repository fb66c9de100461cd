#pragma once

// Asks the processor and the operating system which instruction sets can run.

#include <cstdint>

#if defined(__x86_64__)
#define WEFT_X86 1
#include <cpuid.h>
#elif defined(__aarch64__)
#define WEFT_X86 0
#if defined(__linux__)
#include <sys/auxv.h>
#endif
#else
#error "weft's CPU backend needs x86-64 or AArch64, and g++ or clang"
#endif

namespace weft::inline v1::detail {

constexpr bool has_all(std::uint64_t bits, std::uint64_t wanted) { return (bits & wanted) == wanted; }

#if WEFT_X86

/// The position of the machine's best instruction set in `isa_ladder`.
inline int detect_isa_level() {
  unsigned eax = 0;
  unsigned ebx = 0;
  unsigned ecx = 0;
  unsigned edx = 0;
  __get_cpuid(1, &eax, &ebx, &ecx, &edx);
  if (!has_all(ecx, bit_OSXSAVE | bit_AVX | bit_FMA | bit_F16C)) return 0;

  // The registers that the operating system saves on a switch of threads.
  constexpr unsigned ymm_state = 0x06;
  constexpr unsigned zmm_state = 0xe6;
  unsigned saved = 0;
  __asm__ volatile("xgetbv" : "=a"(saved), "=d"(edx) : "c"(0));

  if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx) == 0) return 0;
  if (!has_all(saved, ymm_state) || !has_all(ebx, bit_AVX2 | bit_BMI2)) return 0;
  if (!has_all(saved, zmm_state) || !has_all(ebx, bit_AVX512F | bit_AVX512BW | bit_AVX512DQ | bit_AVX512VL))
    return 1;
  return has_all(ecx, bit_AVX512VNNI) ? 3 : 2;
}

/// Tells the core that this thread is spinning.
inline void spin_pause() { __builtin_ia32_pause(); }

#else

inline int detect_isa_level() {
#if defined(__linux__)
  constexpr std::uint64_t dot_product = 1 << 20;     // HWCAP_ASIMDDP
  constexpr std::uint64_t half_product = 1 << 23;    // HWCAP_ASIMDFHM
  constexpr std::uint64_t matrix_product = 1 << 13;  // HWCAP2_I8MM
  if (!has_all(getauxval(AT_HWCAP), dot_product)) return 0;
  if (!has_all(getauxval(AT_HWCAP), half_product)) return 1;
  return has_all(getauxval(AT_HWCAP2), matrix_product) ? 3 : 2;
#elif defined(__ARM_FEATURE_MATMUL_INT8) && defined(__ARM_FEATURE_FP16_FML)
  return 3;
#elif defined(__ARM_FEATURE_DOTPROD) && defined(__ARM_FEATURE_FP16_FML)
  return 2;
#elif defined(__ARM_FEATURE_DOTPROD)
  return 1;
#else
  return 0;
#endif
}

inline void spin_pause() { __asm__ volatile("yield"); }

#endif

}  // namespace weft::inline v1::detail
