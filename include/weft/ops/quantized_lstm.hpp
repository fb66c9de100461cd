#pragma once

#include "weft/ops/recurrent/functor.hpp"

namespace weft::inline v1 {

struct QuantizedLstmParams {};

template <>
struct detail::Definition<QuantizedLstmParams>
    : lstm::RecurrentDefinition<QuantizedLstmParams, "QuantizedLstm"> {
  using Types = TypeList<std::uint8_t>;

  static LstmOptions options(const QuantizedLstmParams& /*params*/) { return {.narrow_input_sums = false}; }

  static void check_setup(const QuantizedLstmParams& params, DataType type, Infos weights) {
    for (int position = 0; position < weight_count; ++position) {
      const auto among = [&](const lstm::Part& part) {
        return std::find(part.begin(), part.end(), position) != part.end();
      };
      const bool expected =
          among(lstm::input_weights) || among(lstm::recurrent_weights) || among(lstm::gate_bias);
      require(weights[position].present() == expected, lstm::weight_names[position],
              expected ? " is absent" : " is given", ", expected the four gates and nothing else");
    }
    RecurrentDefinition::check_setup(params, type, weights);
  }
};

/// One step of a uint8 LSTM with four gates and no other group, from [B, I] to [B, U]. The matrices are
/// uint8, the biases int32 and the cell state int16.
template <detail::TypeOf<QuantizedLstmParams> T = std::uint8_t, class Context = Cpu>
using QuantizedLstm = detail::LstmFunctor<QuantizedLstmParams, T, Context>;

}  // namespace weft::inline v1
