// Compiles the file that WEFT_KERNELS names once for each instruction set. See vectors.hpp.
// NOLINTBEGIN(readability-duplicate-include)

namespace weft::inline v1::detail::baseline {
#include WEFT_KERNELS
}

#if WEFT_X86
WEFT_AVX2_BEGIN
namespace weft::inline v1::detail::avx2 {
#include WEFT_KERNELS
}
WEFT_TARGET_END

WEFT_AVX512_BEGIN
namespace weft::inline v1::detail::avx512 {
#include WEFT_KERNELS
}
WEFT_TARGET_END
#endif

// NOLINTEND(readability-duplicate-include)
#undef WEFT_KERNELS
