#include "prebuild.hpp"
#include "weft/cpu/cum_sum.hpp"
#include "weft/cpu/gru.hpp"
#include "weft/cpu/mfcc.hpp"
#include "weft/cpu/non_max_suppression.hpp"
#include "weft/cpu/non_zero.hpp"
#include "weft/cpu/rfft2d.hpp"
#include "weft/cpu/scatter_nd.hpp"
#include "weft/cpu/spectrogram.hpp"
#include "weft/cpu/top_k.hpp"
#include "weft/cpu/update_slice.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, HostOperators>;
}
