WEFT_INLINE Ints load_lanes(const std::byte* source, Index stride) {
  return Ints(_mm256_inserti128_si256(_mm256_castsi128_si256(load_unaligned<__m128i>(source)),
                                      load_unaligned<__m128i>(source + stride), 1));
}
#include "weft/detail/cpu/targets/parts/shuffled_zips.inc"
