#pragma once

#include <cstdint>

#include "weft/detail/cpu/runtime/features.hpp"

#if WEFT_X86
#include <xmmintrin.h>
#endif

namespace weft::inline v1::detail {

/// While it lives, this thread takes denormal floats as 0. A state that decays in silence passes through
/// them, and many processors are then a hundred times slower. The thread's own mode comes back at the end.
class FlushDenormals {
 public:
  FlushDenormals() {
    if (changes_mode()) set_mode(saved_ | flush_bits);
  }

  ~FlushDenormals() {
    if (changes_mode()) set_mode(saved_);
  }

  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
#if WEFT_X86
  using Mode = unsigned;
  static constexpr Mode flush_bits = 0x8040;  // FTZ and DAZ of MXCSR

  static Mode mode() { return _mm_getcsr(); }
  static void set_mode(Mode mode) { _mm_setcsr(mode); }
#elif WEFT_NEON
  using Mode = std::uint64_t;
  static constexpr Mode flush_bits = 1 << 24;  // FZ of FPCR

  static Mode mode() {
    Mode mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }

  static void set_mode(Mode mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#else
  using Mode = unsigned;
  static constexpr Mode flush_bits = 0;  // standard C++ has no such mode
  static Mode mode() { return 0; }
  static void set_mode(Mode /*mode*/) {}
#endif

  bool changes_mode() const { return (saved_ & flush_bits) != flush_bits; }

  Mode saved_ = mode();
};

}  // namespace weft::inline v1::detail
