#include "prebuild.hpp"
#include "weft/cpu/batch_to_space_nd.hpp"
#include "weft/cpu/channel_shuffle.hpp"
#include "weft/cpu/concat.hpp"
#include "weft/cpu/constant.hpp"
#include "weft/cpu/depth_to_space.hpp"
#include "weft/cpu/pad.hpp"
#include "weft/cpu/permute.hpp"
#include "weft/cpu/rank.hpp"
#include "weft/cpu/reshape.hpp"
#include "weft/cpu/slice.hpp"
#include "weft/cpu/space_to_batch_nd.hpp"
#include "weft/cpu/space_to_depth.hpp"
#include "weft/cpu/splitter.hpp"
#include "weft/cpu/stack.hpp"
#include "weft/cpu/strided_slice.hpp"
#include "weft/cpu/tile.hpp"
#include "weft/cpu/transpose.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, CopyOperators>;
inline namespace WEFT_FLAGS {
template TransposeLoop choose_transpose<std::uint8_t>(Features, const Plane&);
template TransposeLoop choose_transpose<std::uint16_t>(Features, const Plane&);
template TransposeLoop choose_transpose<std::uint32_t>(Features, const Plane&);
}
}
