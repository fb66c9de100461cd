// The window family is here too, since pooling runs the kernels of reductions.

#include "weft/cpu/reduce.hpp"
#include "prebuild.hpp"
#include "weft/cpu/arg_min_max.hpp"
#include "weft/cpu/mean.hpp"
#include "weft/cpu/pooling2d.hpp"
#include "weft/cpu/pooling3d.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, ReduceOperators>;
template struct PrebuiltKernels<Cpu, WindowOperators>;
}
