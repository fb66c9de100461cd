#include "weft/cpu/attention.hpp"

#include "prebuild.hpp"
#include "weft/cpu/rotary_embedding.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, AttentionOperators>;
}
