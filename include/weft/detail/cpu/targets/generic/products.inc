#include "weft/detail/cpu/targets/parts/broadcast_products.inc"
#include "weft/detail/cpu/targets/parts/unmasked_bytes.inc"

/// The rows of the register tile that is 1, 2, ... vectors wide.
inline constexpr std::array tile_rows{4, 4};

/// Each lane holds two words, which are multiplied apart.
struct WordDot : IntegerDot<std::int16_t, std::int16_t> {
  static Ints add(Ints sum, Ints input, Ints weights) {
    return sum + (input >> 16) * (weights >> 16) + (input << 16 >> 16) * (weights << 16 >> 16);
  }
};

struct NibbleDot {
  static Ints add(Ints sum, Ints nibbles, Ints inputs) {
    for (int shift = 0; shift < 32; shift += 8) sum += (nibbles << shift >> 24) * (inputs << shift >> 24);
    return sum;
  }

  static Ints widen(Ints sum) { return sum; }
};

using NibbleDots = TypeList<NibbleDot>;
using ByteDots = TypeList<WordDot>;
using WordDots = TypeList<WordDot>;
using HalfDots = TypeList<FloatDot>;
using LaneDots = TypeList<WordDot>;

inline Ints pack_bytes(const Ints (&values)[4], Ints zero_points, Ints lowest) {
  const Ints zero_point = zero_points >> 16;
  const Ints low = (lowest & broadcast(0xff)) - zero_point;
  std::array<std::uint8_t, sizeof(Ints)> bytes;
  for (int vector = 0; vector < 4; ++vector)
    store(&bytes[vector * lanes], max(values[vector], low) + zero_point);
  return std::bit_cast<Ints>(bytes);
}
