#include "weft/detail/cpu/targets/parts/broadcast_products.inc"

/// The rows of the register tile that is 1, 2, ... vectors wide. Each row takes a general register.
inline constexpr std::array tile_rows{8, 8, 8, 6};

// These are assembly because g++ 12 copies and spills the accumulator of the intrinsics.

struct WordDot : IntegerDot<std::int16_t, std::int16_t> {
  WEFT_INLINE static Ints add(Ints sum, Ints input, Ints weights) {
    const __m512i pairs = _mm512_madd_epi16(__m512i(input), __m512i(weights));
    __asm__("vpaddd %0, %1, %0" : "+v"(sum) : "v"(pairs));
    return sum;
  }
};

struct VnniWordDot : IntegerDot<std::int16_t, std::int16_t> {
  static constexpr Features needs = feature::avx512_vnni;

  WEFT_INLINE static Ints add(Ints sum, Ints input, Ints weights) {
    __asm__("vpdpwssd {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(input), "v"(weights));
    return sum;
  }
};

struct NarrowByteDot;

struct VnniByteDot : IntegerDot<std::uint8_t, std::int8_t> {
  static constexpr Features needs = feature::avx512_vnni;
  using Narrow = NarrowByteDot;

  WEFT_INLINE static Ints add(Ints sum, Ints input, Ints weights) {
    __asm__("vpdpbusd {%2, %1, %0|%0, %1, %2}" : "+v"(sum) : "v"(input), "v"(weights));
    return sum;
  }

  WEFT_INLINE static Ints add_lanes(Ints sum, Ints inputs, Ints weights) { return add(sum, inputs, weights); }

  /// Each row is loaded into all four quarters, from which a masked shuffle picks the quarter's own bytes.
  WEFT_INLINE static Ints interleave(const std::uint8_t* const (&rows)[3]) {
    const Ints own_byte = Ints{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15} * 0x01010101;
    const auto row = [&](int index) {
      return _mm_loadu_si128(reinterpret_cast<const __m128i*>(rows[index]));
    };
    __m512i bytes = _mm512_shuffle_epi8(_mm512_broadcast_i32x4(row(0)), __m512i(own_byte));
    bytes = _mm512_mask_shuffle_epi8(bytes, 0x2222222222222222, _mm512_broadcast_i32x4(row(1)),
                                     __m512i(own_byte));
    return Ints(_mm512_mask_shuffle_epi8(bytes, 0x4444444444444444, _mm512_broadcast_i32x4(row(2)),
                                         __m512i(own_byte)));
  }
};

struct NarrowByteDot : VnniByteDot {
  using Wide = VnniByteDot;
  static constexpr int columns = lanes / 2;
  static constexpr int depth = 8;

  WEFT_INLINE static Ints load_input(const Input* input) {
    return Ints(_mm512_set1_epi64(load_unaligned<std::int64_t>(input)));
  }

  WEFT_INLINE static Ints join(Ints low, Ints high) {
    const Ints even{0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return Ints(_mm512_permutex2var_epi32(__m512i(low), __m512i(even), __m512i(high))) +
           Ints(_mm512_permutex2var_epi32(__m512i(low), __m512i(even + 1), __m512i(high)));
  }
};

struct NibbleDot {
  WEFT_INLINE static Ints add(Ints sum, Ints nibbles, Ints inputs) {
    const __m512i pairs = _mm512_maddubs_epi16(__m512i(nibbles), __m512i(inputs));
    __asm__("vpaddw %0, %1, %0" : "+v"(sum) : "v"(pairs));
    return sum;
  }

  WEFT_INLINE static Ints widen(Ints sum) {
    return Ints(_mm512_madd_epi16(__m512i(sum), _mm512_set1_epi16(1)));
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
  const __m512i low =
      _mm512_adds_epi16(_mm512_packs_epi32(__m512i(values[0]), __m512i(values[1])), __m512i(zero_points));
  const __m512i high =
      _mm512_adds_epi16(_mm512_packs_epi32(__m512i(values[2]), __m512i(values[3])), __m512i(zero_points));
  const __m512i interleaved = _mm512_max_epu8(_mm512_packus_epi16(low, high), __m512i(lowest));
  const Ints order{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
  return Ints(_mm512_permutexvar_epi32(__m512i(order), interleaved));
}

template <int Most, int Skipped = 0>
WEFT_INLINE void store_first_bytes(void* target, Ints bytes, int count) {
  if constexpr (Most > 32) {
    _mm512_mask_storeu_epi8(target, _bzhi_u64(~0ULL, count), __m512i(bytes));
  } else if constexpr (Most > 16) {
    _mm256_mask_storeu_epi8(target, _bzhi_u32(~0U, count),
                            _mm512_extracti64x4_epi64(__m512i(bytes), Skipped / 32));
  } else {
    _mm_mask_storeu_epi8(target, first_lanes(count), _mm512_extracti32x4_epi32(__m512i(bytes), Skipped / 16));
  }
}

WEFT_INLINE void store_low_bytes(std::uint8_t* target, Ints values, int count) {
  _mm_mask_storeu_epi8(target, first_lanes(count), _mm512_cvtepi32_epi8(__m512i(values)));
}

WEFT_INLINE void store_low_bytes(std::uint8_t* target, Ints values, Full /*count*/) {
  store_low_bytes(target, values, lanes);
}
