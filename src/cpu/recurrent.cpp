#include "prebuild.hpp"
#include "weft/cpu/lstm.hpp"
#include "weft/cpu/qlstm.hpp"
#include "weft/cpu/quantized_lstm.hpp"
#include "weft/cpu/unidirectional_sequence_lstm.hpp"

namespace weft::inline v1::detail {
template struct PrebuiltKernels<Cpu, RecurrentOperators>;
}
