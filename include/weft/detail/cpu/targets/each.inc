// Compiles the file that WEFT_KERNELS names once for each target. See vectors.hpp. In place of that macro,
// WEFT_TARGET_FILE names a file that each target has in its own folder, such as `products.inc`.

// clang-format off
#if defined(WEFT_TARGET_FILE)
#define WEFT_QUOTED(path) #path
#define WEFT_EXPANDED(path) WEFT_QUOTED(path)
#define WEFT_FILE_FOR(target) WEFT_EXPANDED(weft/detail/cpu/targets/target/WEFT_TARGET_FILE)
#else
#define WEFT_FILE_FOR(target) WEFT_KERNELS
#endif
// clang-format on

// NOLINTBEGIN(readability-duplicate-include)
#if WEFT_GENERIC
namespace weft::inline v1::detail::inline WEFT_FLAGS::generic {
#include WEFT_FILE_FOR(generic)
}
#endif

#if WEFT_NEON
namespace weft::inline v1::detail::inline WEFT_FLAGS::neon {
#include WEFT_FILE_FOR(neon)
}
#endif

#if WEFT_NEON32
namespace weft::inline v1::detail::inline WEFT_FLAGS::neon32 {
#include WEFT_FILE_FOR(neon32)
}
#endif

#if WEFT_WASM
namespace weft::inline v1::detail::inline WEFT_FLAGS::wasm {
#include WEFT_FILE_FOR(wasm)
}
#endif

#if WEFT_X86
namespace weft::inline v1::detail::inline WEFT_FLAGS::sse2 {
#include WEFT_FILE_FOR(sse2)
}

WEFT_AVX2_BEGIN
namespace weft::inline v1::detail::inline WEFT_FLAGS::avx2 {
#include WEFT_FILE_FOR(avx2)
}
WEFT_TARGET_END

WEFT_AVX512_BEGIN
namespace weft::inline v1::detail::inline WEFT_FLAGS::avx512 {
#include WEFT_FILE_FOR(avx512)
}
WEFT_TARGET_END
#endif
// NOLINTEND(readability-duplicate-include)

#undef WEFT_FILE_FOR
#undef WEFT_KERNELS
#undef WEFT_TARGET_FILE
