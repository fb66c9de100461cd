#include "weft/detail/cpu/targets/parts/unmasked_bytes.inc"

/// The rows of the register tile that is 1, 2, ... vectors wide. Each row also holds a group of inputs.
inline constexpr std::array tile_rows{8, 8, 6, 5};

// The products are assembly because g++ 12 copies and spills the accumulators of the intrinsics.
// An instruction takes a 16-bit lane only from the first 16 registers. clang knows their constraint, "x",
// only for 128-bit vectors, so a group of four such inputs is the lower half of one.

struct FloatDot {
  using Input = float;
  using Weight = float;
  using Sum = Floats;
  static constexpr int depth = 1;
  static constexpr int group = 4;

  WEFT_INLINE static Floats load_weights(const float* weights) { return load(weights); }
  WEFT_INLINE static float32x4_t load_input(const float* input) { return vld1q_dup_f32(input); }
  WEFT_INLINE static float32x4_t load_group(const float* input) { return vld1q_f32(input); }

  template <int Step = 0>
  WEFT_INLINE static Floats add(Floats sum, float32x4_t input, Floats weights) {
    float32x4_t result = sum;
    __asm__ volatile("fmla %0.4s, %1.4s, %2.s[%c3]"
                     : "+w"(result)
                     : "w"(float32x4_t(weights)), "w"(input), "i"(Step));
    return result;
  }
};

struct WordDot {
  using Input = std::int16_t;
  using Weight = std::int16_t;
  using Sum = Ints;
  static constexpr int depth = 1;
  static constexpr int group = 4;

  WEFT_INLINE static int16x4_t load_weights(const Weight* weights) { return vld1_s16(weights); }
  WEFT_INLINE static int16x8_t load_input(const Input* input) { return vld1q_dup_s16(input); }
  WEFT_INLINE static int16x8_t load_group(const Input* input) {
    return vcombine_s16(vld1_s16(input), vdup_n_s16(0));
  }

  template <int Step = 0>
  WEFT_INLINE static Ints add(Ints sum, int16x8_t input, int16x4_t weights) {
    int32x4_t result = sum;
    __asm__ volatile("smlal %0.4s, %1.4h, %2.h[%c3]" : "+w"(result) : "w"(weights), "x"(input), "i"(Step));
    return result;
  }
};

/// An instruction by its encoding, operand 3, on the vector registers 0 to 2. Assemblers refuse the mnemonics
/// of extensions that the user's flags lack, and target regions on Arm leak in g++ 12.
#define WEFT_ENCODED                                                                               \
  ".ifndef .Lweft_v0\n"                                                                            \
  ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31\n" \
  ".set .Lweft_v\\n, \\n\n"                                                                        \
  ".endr\n"                                                                                        \
  ".endif\n"                                                                                       \
  ".inst %c3 | .Lweft_%0 | (.Lweft_%1 << 5) | (.Lweft_%2 << 16)"

template <std::uint32_t Encoding>
WEFT_INLINE Ints encoded(int32x4_t sum, int8x16_t first, int8x16_t second) {
  __asm__(WEFT_ENCODED : "+w"(sum) : "w"(first), "w"(second), "i"(Encoding));
  return sum;
}

/// The product of two halves is exact in float, so this gives the sums of `FloatDot`
/// from half the memory, and no activation has to be widened first.
struct HalfDot {
  static constexpr Features needs = feature::neon_fhm;
  using Input = half;
  using Weight = half;
  using Sum = Floats;
  static constexpr int depth = 1;
  static constexpr int group = 4;

  WEFT_INLINE static uint16x4_t load_weights(const half* weights) {
    return load_unaligned<uint16x4_t>(weights);
  }
  WEFT_INLINE static uint16x8_t load_input(const half* input) { return vdupq_n_u16(input->bits()); }
  WEFT_INLINE static uint16x8_t load_group(const half* input) {
    return vcombine_u16(load_unaligned<uint16x4_t>(input), vdup_n_u16(0));
  }

  template <int Step = 0>
  WEFT_INLINE static Floats add(Floats sum, uint16x8_t input, uint16x4_t weights) {
    constexpr std::uint32_t fmlal_by_lane = 0x4f800000 | Step << 20;
    float32x4_t result = sum;
    __asm__ volatile(WEFT_ENCODED : "+w"(result) : "w"(weights), "x"(input), "i"(fmlal_by_lane));
    return result;
  }
};

#undef WEFT_ENCODED

struct SignedDot {
  static constexpr Features needs = feature::neon_dot;
  using Input = std::int8_t;
  using Weight = std::int8_t;
  using Sum = Ints;
  static constexpr int depth = 4;
  static constexpr int group = 4;

  WEFT_INLINE static int8x16_t load_weights(const Weight* weights) { return vld1q_s8(weights); }
  WEFT_INLINE static int8x16_t load_group(const Input* input) { return vld1q_s8(input); }
  WEFT_INLINE static int8x16_t load_input(const Input* input) {
    return vreinterpretq_s8_s32(vdupq_n_s32(load_unaligned<std::int32_t>(input)));
  }

  template <int Step = 0>
  WEFT_INLINE static Ints add(Ints sum, int8x16_t input, int8x16_t weights) {
    constexpr std::uint32_t sdot_by_lane = 0x4f80e000 | (Step & 1) << 21 | (Step >> 1) << 11;
    return encoded<sdot_by_lane>(sum, weights, input);
  }

  WEFT_INLINE static Ints add_lanes(Ints sum, Ints inputs, Ints weights) {
    constexpr std::uint32_t sdot = 0x4e809400;
    return encoded<sdot>(sum, vreinterpretq_s8_s32(inputs), vreinterpretq_s8_s32(weights));
  }

  WEFT_INLINE static Ints interleave(const std::uint8_t* const (&rows)[3]) {
    constexpr std::array<std::uint8_t, 16> order{0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15};
    uint32x4_t words = vdupq_n_u32(load_unaligned<std::uint32_t>(rows[0]));
    words = vsetq_lane_u32(load_unaligned<std::uint32_t>(rows[1]), words, 1);
    words = vsetq_lane_u32(load_unaligned<std::uint32_t>(rows[2]), words, 2);
    return vreinterpretq_s32_u8(vqtbl1q_u8(vreinterpretq_u8_u32(words), vld1q_u8(order.data())));
  }
};

/// It works on two rows at once, whose sums are held as two 2x2 blocks.
struct PairedDot {
  static constexpr Features needs = feature::neon_i8mm;
  using Input = std::int8_t;
  using Weight = std::int8_t;
  using Sum = Ints;
  static constexpr int depth = 8;

  WEFT_INLINE static int8x16_t load_pair(const Input* upper, const Input* lower) {
    return vcombine_s8(vld1_s8(upper), vld1_s8(lower));
  }

  /// Turns two rows into two blocks, or back.
  WEFT_INLINE static void regroup(Ints& first, Ints& second) {
    const int64x2_t a = vreinterpretq_s64_s32(first);
    const int64x2_t b = vreinterpretq_s64_s32(second);
    first = vreinterpretq_s32_s64(vzip1q_s64(a, b));
    second = vreinterpretq_s32_s64(vzip2q_s64(a, b));
  }

  WEFT_INLINE static void add(Ints& left, Ints& right, int8x16_t pair, const Weight* weights) {
    constexpr std::uint32_t smmla = 0x4e80a400;
    left = encoded<smmla>(left, pair, vld1q_s8(weights));
    right = encoded<smmla>(right, pair, vld1q_s8(weights + 2 * depth));
  }
};

struct NibbleDot {
  WEFT_INLINE static Ints add(Ints sum, Ints nibbles, Ints inputs) {
    const int8x16_t left = vreinterpretq_s8_s32(nibbles);
    const int8x16_t right = vreinterpretq_s8_s32(inputs);
    const int16x8_t pairs =
        vpaddq_s16(vmull_s8(vget_low_s8(left), vget_low_s8(right)), vmull_high_s8(left, right));
    return vreinterpretq_s32_s16(vaddq_s16(vreinterpretq_s16_s32(sum), pairs));
  }

  WEFT_INLINE static Ints widen(Ints sum) { return vpaddlq_s16(vreinterpretq_s16_s32(sum)); }
};

struct SignedNibbleDot {
  static constexpr Features needs = feature::neon_dot;

  WEFT_INLINE static Ints add(Ints sum, Ints nibbles, Ints inputs) {
    return SignedDot::add_lanes(sum, nibbles, inputs);
  }
  WEFT_INLINE static Ints widen(Ints sum) { return sum; }
};

using NibbleDots = TypeList<SignedNibbleDot, NibbleDot>;
using ByteDots = TypeList<PairedDot, SignedDot, WordDot>;
using WordDots = TypeList<WordDot>;
using HalfDots = TypeList<HalfDot, FloatDot>;
using LaneDots = TypeList<SignedDot, WordDot>;

WEFT_INLINE Ints pack_bytes(const Ints (&values)[4], Ints zero_points, Ints lowest) {
  const int16x8_t offsets = vreinterpretq_s16_s32(zero_points);
  const int16x8_t low = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(values[0]), values[1]), offsets);
  const int16x8_t high = vqaddq_s16(vqmovn_high_s32(vqmovn_s32(values[2]), values[3]), offsets);
  return vreinterpretq_s32_u8(
      vmaxq_u8(vqmovun_high_s16(vqmovun_s16(low), high), vreinterpretq_u8_s32(lowest)));
}
