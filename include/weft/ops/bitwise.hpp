#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

/// A right shift repeats the sign. A shift by a negative amount, or by the type's width or more, moves every
/// bit out.
enum class BitwiseKind : std::uint8_t { bit_and, bit_or, bit_xor, shift_left, shift_right };

constexpr std::string_view to_string(BitwiseKind kind) {
  constexpr std::array names{"bit_and", "bit_or", "bit_xor", "shift_left", "shift_right"};
  return names[static_cast<std::size_t>(kind)];
}

struct BitwiseParams {
  BitwiseKind kind = BitwiseKind::bit_and;

  bool operator==(const BitwiseParams&) const = default;
};

template <>
struct detail::Definition<BitwiseParams>
    : BinaryMapDefinition<BitwiseParams, "Bitwise", TypeList<std::int32_t, std::int64_t>> {
  static void check_setup(const BitwiseParams& params, DataType /*type*/, Infos /*weights*/) {
    require(params.kind <= BitwiseKind::shift_right, "kind is ", static_cast<int>(params.kind),
            ", expected a BitwiseKind");
  }

  static Index element(const BitwiseParams& params, Index a, Index b) {
    constexpr Index last_bit = 63;
    const bool shifts_all_out = b < 0 || b > last_bit;
    switch (params.kind) {
      case BitwiseKind::bit_and: return a & b;
      case BitwiseKind::bit_or: return a | b;
      case BitwiseKind::bit_xor: return a ^ b;
      case BitwiseKind::shift_left: return shifts_all_out ? 0 : static_cast<Index>(wrapping(a) << b);
      default: return a >> (shifts_all_out ? last_bit : b);
    }
  }
};

/// Combines the bits of `a` and `b`, or shifts `a` by `b`. The inputs broadcast against each other.
template <detail::TypeOf<BitwiseParams> T, class Context = Cpu>
using Bitwise = detail::BinaryFunctor<BitwiseParams, T, Context>;

}  // namespace weft::inline v1
