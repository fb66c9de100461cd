#pragma once

#include "weft/ops/recurrent/functor.hpp"

namespace weft::inline v1 {

struct QLstmParams {
  /// Holds the real cell state to [-clip, clip]. 0 means no clip.
  float cell_clip = 0;
  /// The same for the result of the projection.
  float projection_clip = 0;
  LstmScales scales{};
};

template <>
struct detail::Definition<QLstmParams> : lstm::RecurrentDefinition<QLstmParams, "QLstm"> {
  using Types = TypeList<std::int8_t, std::int16_t>;

  static LstmOptions options(const QLstmParams& params) {
    return {
        .cell_clip = params.cell_clip, .projection_clip = params.projection_clip, .scales = params.scales};
  }
};

/// One step of an integer LSTM, from [B, I] to [B, P]. The matrices are int8 and the biases int32; the
/// cell state, the peephole and the layer normalisation's weights are int16.
template <detail::TypeOf<QLstmParams> T = std::int8_t, class Context = Cpu>
using QLstm = detail::LstmFunctor<QLstmParams, T, Context>;

}  // namespace weft::inline v1
