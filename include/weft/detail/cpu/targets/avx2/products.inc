#include "weft/detail/cpu/targets/parts/broadcast_products.inc"
#include "weft/detail/cpu/targets/parts/unmasked_bytes.inc"

/// The rows of the register tile that is 1, 2, ... vectors wide.
inline constexpr std::array tile_rows{8, 6};

struct WideningDot;

/// The 8-bit instruction of AVX2 saturates, so bytes are widened to words. A tile leaves one register for the
/// products. This is assembly because compilers would otherwise form many of those ahead, and spill the sums.
struct WordDot : IntegerDot<std::int16_t, std::int16_t> {
  using Compact = WideningDot;

  WEFT_INLINE static Ints add(Ints sum, Ints input, Ints weights) {
    Ints pairs;
    __asm__("vpmaddwd {%3, %2, %1|%1, %2, %3}\n\tvpaddd {%1, %0, %0|%0, %0, %1}"
            : "+x"(sum), "=&x"(pairs)
            : "x"(input), "x"(weights));
    return sum;
  }
};

/// The same on weights that are bytes in memory, which halves their traffic and slows a tall tile by 4%.
struct WideningDot : WordDot {
  using Weight = std::int8_t;

  WEFT_INLINE static Ints load_weights(const Weight* weights) {
    return Ints(_mm256_cvtepi8_epi16(_mm_loadu_si128(reinterpret_cast<const __m128i*>(weights))));
  }
};

// These are assembly because the target region lacks AVX-VNNI. The prefix asks for that encoding.

struct VnniWordDot : IntegerDot<std::int16_t, std::int16_t> {
  static constexpr Features needs = feature::avx_vnni;

  WEFT_INLINE static Ints add(Ints sum, Ints input, Ints weights) {
    __asm__("%{vex%} vpdpwssd {%2, %1, %0|%0, %1, %2}" : "+x"(sum) : "x"(input), "x"(weights));
    return sum;
  }
};

struct VnniByteDot : IntegerDot<std::uint8_t, std::int8_t> {
  static constexpr Features needs = feature::avx_vnni;

  WEFT_INLINE static Ints add(Ints sum, Ints input, Ints weights) {
    __asm__("%{vex%} vpdpbusd {%2, %1, %0|%0, %1, %2}" : "+x"(sum) : "x"(input), "x"(weights));
    return sum;
  }

  WEFT_INLINE static Ints add_lanes(Ints sum, Ints inputs, Ints weights) { return add(sum, inputs, weights); }

  /// Each row is loaded into both halves, from which a shuffle picks the half's own bytes. The first two rows
  /// share one, and an index with its top bit set picks a zero.
  WEFT_INLINE static Ints interleave(const std::uint8_t* const (&rows)[3]) {
    const auto row = [&](int index) { return load_unaligned<std::int64_t>(rows[index]); };
    const Ints own_byte{0, 1, 2, 3, 4, 5, 6, 7};
    const __m256i pair = _mm256_blend_epi32(_mm256_set1_epi64x(row(0)), _mm256_set1_epi64x(row(1)), 0xcc);
    return Ints(_mm256_shuffle_epi8(pair, __m256i(own_byte * 0x0101 + 0x00800800)) |
                _mm256_shuffle_epi8(_mm256_set1_epi64x(row(2)), __m256i(own_byte * 0x010000 + 0x8080)));
  }
};

/// The 8-bit instruction cannot saturate on nibbles.
struct NibbleDot {
  WEFT_INLINE static Ints add(Ints sum, Ints nibbles, Ints inputs) {
    Ints pairs;
    __asm__("vpmaddubsw {%3, %2, %1|%1, %2, %3}\n\tvpaddw {%1, %0, %0|%0, %0, %1}"
            : "+x"(sum), "=&x"(pairs)
            : "x"(nibbles), "x"(inputs));
    return sum;
  }

  WEFT_INLINE static Ints widen(Ints sum) {
    return Ints(_mm256_madd_epi16(__m256i(sum), _mm256_set1_epi16(1)));
  }
};

struct VnniNibbleDot : VnniByteDot {
  WEFT_INLINE static Ints widen(Ints sum) { return sum; }
};

using NibbleDots = TypeList<VnniNibbleDot, NibbleDot>;
using ByteDots = TypeList<VnniByteDot, WordDot>;
using WordDots = TypeList<VnniWordDot, WordDot>;
using HalfDots = TypeList<FloatDot>;
using LaneDots = TypeList<VnniByteDot, WordDot>;

WEFT_INLINE Ints pack_bytes(const Ints (&values)[4], Ints zero_points, Ints lowest) {
  const __m256i low =
      _mm256_adds_epi16(_mm256_packs_epi32(__m256i(values[0]), __m256i(values[1])), __m256i(zero_points));
  const __m256i high =
      _mm256_adds_epi16(_mm256_packs_epi32(__m256i(values[2]), __m256i(values[3])), __m256i(zero_points));
  const __m256i interleaved = _mm256_max_epu8(_mm256_packus_epi16(low, high), __m256i(lowest));
  return Ints(_mm256_permutevar8x32_epi32(interleaved, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}
