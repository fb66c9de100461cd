#include "weft/cpu/resize.hpp"
#include "prebuild.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, ResizeOperators>;
}
