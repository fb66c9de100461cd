#include "weft/cpu/gather.hpp"
#include "prebuild.hpp"
#include "weft/cpu/gather_nd.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, GatherOperators>;
}
