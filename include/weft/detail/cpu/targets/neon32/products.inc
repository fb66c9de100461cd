#include "weft/detail/cpu/targets/parts/unmasked_bytes.inc"

/// The rows of the register tile that is 1, 2, ... vectors wide. Each row also holds a group of inputs.
inline constexpr std::array tile_rows{6, 4};

struct FloatDot {
  using Input = float;
  using Weight = float;
  using Sum = Floats;
  static constexpr int depth = 1;
  static constexpr int group = 2;

  WEFT_INLINE static Floats load_weights(const float* weights) { return load(weights); }
  WEFT_INLINE static float32x2_t load_input(const float* input) { return vld1_dup_f32(input); }
  WEFT_INLINE static float32x2_t load_group(const float* input) { return vld1_f32(input); }

  template <int Step = 0>
  WEFT_INLINE static Floats add(Floats sum, float32x2_t input, Floats weights) {
    return vmlaq_lane_f32(float32x4_t(sum), float32x4_t(weights), input, Step);
  }
};

struct WordDot {
  using Input = std::int16_t;
  using Weight = std::int16_t;
  using Sum = Ints;
  static constexpr int depth = 1;
  static constexpr int group = 4;

  WEFT_INLINE static int16x4_t load_weights(const Weight* weights) { return vld1_s16(weights); }
  WEFT_INLINE static int16x4_t load_input(const Input* input) { return vld1_dup_s16(input); }
  WEFT_INLINE static int16x4_t load_group(const Input* input) { return vld1_s16(input); }

  template <int Step = 0>
  WEFT_INLINE static Ints add(Ints sum, int16x4_t input, int16x4_t weights) {
    return vmlal_lane_s16(int32x4_t(sum), weights, input, Step);
  }
};

struct NibbleDot {
  WEFT_INLINE static Ints add(Ints sum, Ints nibbles, Ints inputs) {
    const int8x16_t left = vreinterpretq_s8_s32(nibbles);
    const int8x16_t right = vreinterpretq_s8_s32(inputs);
    const int16x8_t low = vmull_s8(vget_low_s8(left), vget_low_s8(right));
    const int16x8_t high = vmull_s8(vget_high_s8(left), vget_high_s8(right));
    const int16x8_t pairs = vcombine_s16(vpadd_s16(vget_low_s16(low), vget_high_s16(low)),
                                         vpadd_s16(vget_low_s16(high), vget_high_s16(high)));
    return vreinterpretq_s32_s16(vaddq_s16(vreinterpretq_s16_s32(sum), pairs));
  }

  WEFT_INLINE static Ints widen(Ints sum) { return vpaddlq_s16(vreinterpretq_s16_s32(sum)); }
};

using NibbleDots = TypeList<NibbleDot>;
using ByteDots = TypeList<WordDot>;
using WordDots = TypeList<WordDot>;
using HalfDots = TypeList<FloatDot>;
using LaneDots = TypeList<WordDot>;

WEFT_INLINE Ints pack_bytes(const Ints (&values)[4], Ints zero_points, Ints lowest) {
  const int16x8_t offsets = vreinterpretq_s16_s32(zero_points);
  const int16x8_t low = vqaddq_s16(vcombine_s16(vqmovn_s32(values[0]), vqmovn_s32(values[1])), offsets);
  const int16x8_t high = vqaddq_s16(vcombine_s16(vqmovn_s32(values[2]), vqmovn_s32(values[3])), offsets);
  return vreinterpretq_s32_u8(
      vmaxq_u8(vcombine_u8(vqmovun_s16(low), vqmovun_s16(high)), vreinterpretq_u8_s32(lowest)));
}
