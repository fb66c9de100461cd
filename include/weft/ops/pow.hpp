#pragma once

#include <cmath>
#include <cstdint>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {
namespace detail {

/// By repeated squaring, modulo 2^64.
constexpr Index integer_power(Index a, Index b) {
  if (b < 0 && a != 1 && a != -1) return 0;
  std::uint64_t power = 1;
  std::uint64_t base = wrapping(a);
  for (std::uint64_t bits = magnitude(b); bits != 0; bits /= 2, base *= base) {
    if (bits % 2 != 0) power *= base;
  }
  return static_cast<Index>(power);
}

}  // namespace detail

struct PowParams {};

template <>
struct detail::Definition<PowParams> : BinaryMapDefinition<PowParams, "Pow"> {
  static double element(const PowParams& /*params*/, double a, double b) { return std::pow(a, b); }

  static Index element(const PowParams& /*params*/, Index a, Index b) { return integer_power(a, b); }
};

/// `a` to the power `b`, with the special cases of `std::pow`. The inputs broadcast against each other.
/// A negative power of a plain integer is rounded toward zero.
template <detail::TypeOf<PowParams> T, class Context = Cpu>
using Pow = detail::BinaryFunctor<PowParams, T, Context>;

}  // namespace weft::inline v1
