#include "prebuild.hpp"
#include "weft/cpu/instance_normalization.hpp"
#include "weft/cpu/l2_normalization.hpp"
#include "weft/cpu/layer_normalization.hpp"
#include "weft/cpu/log_softmax.hpp"
#include "weft/cpu/normalization.hpp"
#include "weft/cpu/rms_normalization.hpp"
#include "weft/cpu/softmax.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, NormalizeOperators>;
}
