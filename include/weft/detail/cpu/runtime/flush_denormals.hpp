#pragma once

#include <cstdint>

#include "weft/detail/cpu/runtime/features.hpp"

namespace weft::inline v1::detail {

/// While it lives, this thread takes denormal floats as 0. Silence and faded signals pass through them, and
/// many processors are then a hundred times slower. The thread's own mode comes back at the end.
class FlushDenormals {
 public:
  explicit FlushDenormals(bool wanted = true) : saved_(wanted ? mode() : flush_bits) {
    if (changes_mode()) set_mode(saved_ | flush_bits);
  }

  ~FlushDenormals() {
    if (changes_mode()) set_mode(saved_);
  }

  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

  /// Whether this thread flushes them now.
  static bool is_on() { return (mode() & flush_bits) == flush_bits; }

 private:
#if WEFT_X86
  using Mode = unsigned;
  static constexpr Mode flush_bits = 0x8040;  // FTZ and DAZ of MXCSR

  static Mode mode() { return __builtin_ia32_stmxcsr(); }
  static void set_mode(Mode mode) { __builtin_ia32_ldmxcsr(mode); }
#elif WEFT_NEON
  using Mode = std::uint64_t;
  static constexpr Mode flush_bits = 1 << 24;  // FZ of FPCR

  static Mode mode() {
    Mode mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }

  static void set_mode(Mode mode) { asm volatile("msr fpcr, %0" : : "r"(mode) : "memory"); }
#elif WEFT_NEON32
  using Mode = std::uint32_t;
  static constexpr Mode flush_bits = 1 << 24;  // FZ of FPSCR, which only the scalar unit heeds

  static Mode mode() {
    Mode mode = 0;
    asm volatile("vmrs %0, fpscr" : "=r"(mode));
    return mode;
  }

  static void set_mode(Mode mode) { asm volatile("vmsr fpscr, %0" : : "r"(mode) : "memory"); }
#else
  using Mode = unsigned;
  static constexpr Mode flush_bits = 0;  // standard C++ has no such mode
  static Mode mode() { return 0; }
  static void set_mode(Mode /*mode*/) {}
#endif

  bool changes_mode() const { return (saved_ & flush_bits) != flush_bits; }

  Mode saved_;
};

}  // namespace weft::inline v1::detail
