// The shuffles of zips.hpp, for vectors of 16 bytes that xsimd cannot zip in every width.

WEFT_INLINE Ints load_lanes(const std::byte* source, Index /*stride*/) {
  return load_unaligned<Ints>(source);
}
#include "weft/detail/cpu/targets/parts/shuffled_zips.inc"
