#include "prebuild.hpp"
#include "weft/cpu/batch_matmul.hpp"
#include "weft/cpu/conv2d.hpp"
#include "weft/cpu/conv3d.hpp"
#include "weft/cpu/dynamic_conv2d.hpp"
#include "weft/cpu/dynamic_fully_connected.hpp"
#include "weft/cpu/fully_connected.hpp"
#include "weft/cpu/transpose_conv2d.hpp"
#include "weft/detail/cpu/gemm/residual_conv2d.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, GemmOperators>;
template struct PrebuiltKernels<Cpu, DynamicOperators>;
template struct PrebuiltKernels<Cpu, TypeList<ResidualConv2dParams>>;
}
