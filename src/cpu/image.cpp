#include "prebuild.hpp"
#include "weft/cpu/image_to_tensor.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, ImageOperators>;
}
