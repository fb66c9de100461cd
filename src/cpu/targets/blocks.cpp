// Compiled once for each target, which WEFT_TARGET names.

#include "weft/detail/cpu/gemm/block_tiles.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {
namespace WEFT_TARGET {
template struct BlockMicroKernels<float>;
template struct BlockMicroKernels<std::int8_t>;
}
}
