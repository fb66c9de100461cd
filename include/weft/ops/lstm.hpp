#pragma once

#include "weft/ops/recurrent/functor.hpp"

namespace weft::inline v1 {

struct LstmParams {
  LstmActivation activation = LstmActivation::tanh;
  /// Holds the cell state to [-clip, clip]. 0 means no clip.
  float cell_clip = 0;
  /// The same for the result of the projection.
  float projection_clip = 0;
};

template <>
struct detail::Definition<LstmParams> : lstm::RecurrentDefinition<LstmParams, "Lstm"> {
  using Types = FloatTypes;

  static LstmOptions options(const LstmParams& params) {
    return {.activation = params.activation,
            .cell_clip = params.cell_clip,
            .projection_clip = params.projection_clip};
  }
};

/// One step of a float LSTM, from [B, I] to [B, P]. The matrices are float, half or 8-bit.
template <detail::TypeOf<LstmParams> T, class Context = Cpu>
using Lstm = detail::LstmFunctor<LstmParams, T, Context>;

}  // namespace weft::inline v1
