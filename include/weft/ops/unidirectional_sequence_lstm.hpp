#pragma once

#include "weft/ops/recurrent/functor.hpp"

namespace weft::inline v1 {

struct UnidirectionalSequenceLstmParams {
  /// Integer types take only tanh.
  LstmActivation activation = LstmActivation::tanh;
  /// Holds the real cell state to [-clip, clip]. 0 means no clip.
  float cell_clip = 0;
  /// The same for the result of the projection.
  float projection_clip = 0;
  /// Whether the input and the output are [T, B, *], and not [B, T, *].
  bool time_major = false;
  /// For integer types.
  LstmScales scales{};
};

template <>
struct detail::Definition<UnidirectionalSequenceLstmParams>
    : lstm::RecurrentDefinition<UnidirectionalSequenceLstmParams, "UnidirectionalSequenceLstm"> {
  using Types = FloatTypes::With<std::int8_t, std::int16_t>;

  static LstmOptions options(const UnidirectionalSequenceLstmParams& params) {
    return {.form = params.time_major ? LstmForm::time_major : LstmForm::batch_major,
            .activation = params.activation,
            .cell_clip = params.cell_clip,
            .projection_clip = params.projection_clip,
            .scales = params.scales};
  }
};

/// T steps of `Lstm`, or of `QLstm` for an integer type, from [B, T, I] to [B, T, P].
template <detail::TypeOf<UnidirectionalSequenceLstmParams> T, class Context = Cpu>
using UnidirectionalSequenceLstm = detail::LstmFunctor<UnidirectionalSequenceLstmParams, T, Context>;

}  // namespace weft::inline v1
