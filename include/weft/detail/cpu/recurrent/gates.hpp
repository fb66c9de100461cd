#pragma once

// The part of an LSTM's step that follows the matrix products. `Sum` is the type of those products:
// float, int32, or int64 for int16 data. Every array here can be read a whole vector past its end, and
// the lanes past the last unit hold values that no one uses.

#include <cstdint>
#include <type_traits>

#include "weft/detail/cpu/map/math.hpp"
#include "weft/detail/cpu/targets/vectors.hpp"
#include "weft/detail/families/recurrent/integer_cell.hpp"

namespace weft::inline v1::detail::lstm::inline WEFT_FLAGS {

/// What a vector's lane holds.
template <class Sum>
using Lane = std::conditional_t<std::is_integral_v<Sum>, std::int32_t, float>;

/// The constants of the gates. Arrays are stacked as `Cell::offset` says.
template <class Sum>
struct GatePlan {
  Cell cell;
  const Lane<Sum>* bias = nullptr;
  const Lane<Sum>* peephole = nullptr;
  const Lane<Sum>* norm = nullptr;
  /// What each product lacks: its bias, and for integers the share of its operand's zero point.
  const Sum* input_offsets = nullptr;
  const Sum* recurrent_offsets = nullptr;
  const Sum* projection_offsets = nullptr;

  /// For floats.
  LstmOptions options{};
  bool half_cell = false;

  /// For integers.
  IntegerCell integer{};
  const Curve* sigmoid = nullptr;
  const Curve* gate_tanh = nullptr;
  const Curve* cell_tanh = nullptr;
};

/// One item of the batch at one step. The last three can be written up to a whole vector.
template <class Sum>
struct GateRow {
  const Sum* input_sums;
  const Sum* recurrent_sums;
  Lane<Sum>* cell;
  /// Receives `output gate * activation(cell)`.
  Lane<Sum>* hidden;
  /// Room for the stacked gates, with layer normalisation.
  Lane<Sum>* staged;
};

}  // namespace weft::inline v1::detail::lstm::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/recurrent/gates.inc"
#include "weft/detail/cpu/targets/each.inc"
