// See recurrent_gates.hpp. `FloatGates` and `IntegerGates` give the same words to `advance_lstm`.

class FloatGates {
 public:
  WEFT_INLINE explicit FloatGates(const lstm::GatePlan<float>& plan) : plan_(plan) {}

  WEFT_INLINE Floats sum(const lstm::GateRow<float>& row, lstm::Gate gate, Index at, Floats cell) const {
    const Floats sum =
        load(row.input_sums + at) + load(plan_.input_offsets + at) + load(row.recurrent_sums + at);
    return plan_.cell.peeps(gate) ? fma(load(plan_.peephole + at), cell, sum) : sum;
  }

  void normalize(lstm::Gate gate, float* sums) const {
    const Index units = plan_.cell.units;
    const Index first = plan_.cell.offset(gate);
    Floats total = broadcast(0.0F);
    for_each_vector(units, [&](Index unit, auto count) { total = total + load(sums + unit, count); });
    const Floats mean = broadcast(sum_of(total) / static_cast<float>(units));
    for (Index unit = 0; unit < units; unit += lanes) store(sums + unit, load(sums + unit) - mean);
    Floats squares = broadcast(0.0F);
    for_each_vector(units, [&](Index unit, auto count) {
      const Floats deviation = load(sums + unit, count);
      squares = fma(deviation, deviation, squares);
    });
    const Floats factor =
        broadcast(1 / std::sqrt(sum_of(squares) / static_cast<float>(units) + lstm_epsilon));
    for (Index unit = 0; unit < units; unit += lanes)
      store(sums + unit, fma(load(sums + unit) * factor, load(plan_.norm + first + unit),
                             load(plan_.bias + first + unit)));
  }

  WEFT_INLINE static Floats open(Floats sum) { return sigmoid(sum); }
  WEFT_INLINE static Floats complement(Floats gate) { return broadcast(1.0F) - gate; }

  WEFT_INLINE Floats next_cell(Floats forget, Floats cell, Floats admit, Floats candidate) const {
    return held(fma(forget, cell, admit * activate(candidate)), clip_range(plan_.options.cell_clip));
  }

  WEFT_INLINE Floats hidden(Floats emit, Floats cell) const { return emit * activate(cell); }

  /// The cell as the state holds it.
  WEFT_INLINE Floats stored(Floats cell) const {
    if (!plan_.half_cell) return cell;
    std::array<half, lanes> narrow;
    store(narrow.data(), cell);
    return load(narrow.data());
  }

  WEFT_INLINE Floats projected(const float* sums, Index at) const {
    return held(load(sums + at) + load(plan_.projection_offsets + at),
                clip_range(plan_.options.projection_clip));
  }

 private:
  WEFT_INLINE static Floats held(Floats values, const Clamp& range) {
    return clamp(values, broadcast(range.min), broadcast(range.max));
  }

  WEFT_INLINE Floats activate(Floats values) const {
    if (plan_.options.activation == LstmActivation::tanh) return tanh(values);
    if (plan_.options.activation == LstmActivation::sigmoid) return sigmoid(values);
    return held(values, linear_range(plan_.options.activation));
  }

  const lstm::GatePlan<float>& plan_;
};

/// The expressions of ops/recurrent/fixed_point.hpp, on vectors.
template <class Sum>
class IntegerGates {
 public:
  WEFT_INLINE explicit IntegerGates(const lstm::GatePlan<Sum>& plan)
      : plan_(plan), constants_(plan.integer) {}

  WEFT_INLINE Ints sum(const lstm::GateRow<Sum>& row, lstm::Gate gate, Index at, Ints cell) const {
    const lstm::GateScales& scales = constants_.gates[gate];
    const Ints input = product(scales.input, row.input_sums + at, plan_.input_offsets + at);
    const Ints recurrent = product(scales.recurrent, row.recurrent_sums + at, plan_.recurrent_offsets + at);
    const Ints sum = saturate(held(input, constants_.input_min, constants_.input_max) + recurrent);
    return plan_.cell.peeps(gate) ? saturate(sum + scaled(scales.peephole, load(plan_.peephole + at) * cell))
                                  : sum;
  }

  /// `standard * weight + bias` needs more than 32 bits, so its bits below the unit are summed apart.
  void normalize(lstm::Gate gate, std::int32_t* sums) const {
    using lstm::norm_bits;
    const Index first = plan_.cell.offset(gate);
    const lstm::GateScales& scales = constants_.gates[gate];
    const lstm::Moments moments({sums, static_cast<std::size_t>(plan_.cell.units)}, scales.least_variance);
    const Ints fraction_mask = broadcast((1 << norm_bits) - 1);
    for (Index unit = 0; unit < plan_.cell.units; unit += lanes) {
      const Ints standard =
          scaled(moments.inverse_deviation, (load(sums + unit) << norm_bits) - broadcast(moments.mean));
      const Ints weight = load(plan_.norm + first + unit);
      const Ints bias = load(plan_.bias + first + unit);
      const Ints low = (standard & fraction_mask) * weight + (bias & fraction_mask);
      const Ints whole = (standard >> norm_bits) * weight + (bias >> norm_bits) + (low >> norm_bits);
      const Ints carry =
          ((low & fraction_mask) + broadcast(1 << (norm_bits - 1)) + sign_of(whole)) >> norm_bits;
      store(sums + unit, saturate(scaled(scales.norm, whole + carry)));
    }
  }

  WEFT_INLINE Ints open(Ints sum) const { return on_curve(*plan_.sigmoid, sum); }
  WEFT_INLINE static Ints complement(Ints gate) { return broadcast(lstm::q0_one) - gate; }

  WEFT_INLINE Ints next_cell(Ints forget, Ints cell, Ints admit, Ints candidate) const {
    const Ints added =
        round_shift(admit * on_curve(*plan_.gate_tanh, candidate), lstm::q0_bits + constants_.cell_bits);
    return held(round_shift(forget * cell, lstm::q0_bits) + added, constants_.cell.min, constants_.cell.max);
  }

  WEFT_INLINE Ints hidden(Ints emit, Ints cell) const {
    return placed(constants_.hidden,
                  scaled(constants_.hidden.scale, emit * on_curve(*plan_.cell_tanh, cell)));
  }

  WEFT_INLINE static Ints stored(Ints cell) { return cell; }

  WEFT_INLINE Ints projected(const Sum* sums, Index at) const {
    return placed(constants_.projection,
                  product(constants_.projection.scale, sums + at, plan_.projection_offsets + at));
  }

 private:
  /// -1 in the negative lanes, and 0 in the others.
  WEFT_INLINE static Ints sign_of(Ints values) { return values >> 31; }

  WEFT_INLINE static Ints held(Ints values, std::int32_t low, std::int32_t high) {
    return min(max(values, broadcast(low)), broadcast(high));
  }

  WEFT_INLINE static Ints saturate(Ints values) { return held(values, INT16_MIN, INT16_MAX); }

  WEFT_INLINE static Ints placed(const lstm::Requantizer& target, Ints values) {
    return held(values + broadcast(target.zero_point), target.min, target.max);
  }

  WEFT_INLINE static Ints round_shift(Ints values, int bits) {
    return bits == 0 ? values : shift_right(values + broadcast(1 << (bits - 1)) + sign_of(values), bits);
  }

  WEFT_INLINE static Ints scaled(const lstm::FixedScale& scale, Ints values) {
    Ints operand = held(values, -scale.limit(), scale.limit());
    if (scale.left != 0) operand = operand * broadcast(1 << scale.left);
    return round_shift(multiply_fraction(operand, scale.multiplier), scale.right);
  }

  WEFT_INLINE static Ints product(const lstm::FixedScale& scale, const Sum* sums, const Sum* offsets) {
    if constexpr (sizeof(Sum) == sizeof(std::int32_t)) {
      return scaled(scale, load(sums) + load(offsets));
    } else {
      std::array<std::int32_t, lanes> narrow;
      for (int lane = 0; lane < lanes; ++lane) narrow[lane] = scale.wide(sums[lane] + offsets[lane]);
      return load(narrow.data());
    }
  }

  WEFT_INLINE static Ints on_curve(const lstm::Curve& curve, Ints values) {
    const Ints sign = sign_of(values);
    const Ints upper = gather(curve.table().data(), (values ^ sign) - sign);
    return (upper ^ sign) + (sign & broadcast(curve.mirror() + 1));
  }

  const lstm::GatePlan<Sum>& plan_;
  const lstm::IntegerCell& constants_;
};

template <class Sum>
using LstmGates = std::conditional_t<std::is_integral_v<Sum>, IntegerGates<Sum>, FloatGates>;

/// Updates one row's cell and writes its hidden values, in a single pass.
template <class Sum>
void advance_lstm(const lstm::GatePlan<Sum>& plan, const lstm::GateRow<Sum>& row) {
  const LstmGates<Sum> gates(plan);
  const lstm::Cell cell = plan.cell;
  for (Index unit = 0; unit < cell.units; unit += lanes) {
    const auto old = load(row.cell + unit);
    const auto at = [&](lstm::Gate gate) { return cell.offset(gate) + unit; };
    const auto forget = gates.open(gates.sum(row, lstm::forget_gate, at(lstm::forget_gate), old));
    const auto admit = cell.coupled ? gates.complement(forget)
                                    : gates.open(gates.sum(row, lstm::input_gate, at(lstm::input_gate), old));
    const auto next =
        gates.next_cell(forget, old, admit, gates.sum(row, lstm::cell_gate, at(lstm::cell_gate), old));
    store(row.hidden + unit,
          gates.hidden(gates.open(gates.sum(row, lstm::output_gate, at(lstm::output_gate), next)), next));
    store(row.cell + unit, gates.stored(next));
  }
}

/// The same with layer normalisation, for which a gate needs all of its sums before it can open.
template <class Sum>
void advance_normalized_lstm(const lstm::GatePlan<Sum>& plan, const lstm::GateRow<Sum>& row) {
  const LstmGates<Sum> gates(plan);
  const lstm::Cell cell = plan.cell;
  const Index padded_units = round_up(cell.units, lanes);
  const auto staged = [&](lstm::Gate gate) { return row.staged + gate * padded_units; };
  for (const lstm::Gate gate : cell.gates()) {
    // The output gate sees the new cell.
    for (Index unit = 0; gate == lstm::output_gate && unit < cell.units; unit += lanes) {
      const auto forget = gates.open(load(staged(lstm::forget_gate) + unit));
      const auto admit =
          cell.coupled ? gates.complement(forget) : gates.open(load(staged(lstm::input_gate) + unit));
      store(row.cell + unit,
            gates.next_cell(forget, load(row.cell + unit), admit, load(staged(lstm::cell_gate) + unit)));
    }
    for (Index unit = 0; unit < cell.units; unit += lanes)
      store(staged(gate) + unit, gates.sum(row, gate, cell.offset(gate) + unit, load(row.cell + unit)));
    gates.normalize(gate, staged(gate));
  }
  for (Index unit = 0; unit < cell.units; unit += lanes) {
    const auto next = load(row.cell + unit);
    store(row.hidden + unit, gates.hidden(gates.open(load(staged(lstm::output_gate) + unit)), next));
    store(row.cell + unit, gates.stored(next));
  }
}

/// Takes one row of the projection's sums to the values of the output.
template <class Sum>
void finish_lstm_projection(const lstm::GatePlan<Sum>& plan, const Sum* sums, lstm::Lane<Sum>* outputs) {
  const LstmGates<Sum> gates(plan);
  for (Index at = 0; at < plan.cell.outputs; at += lanes) store(outputs + at, gates.projected(sums, at));
}

/// Converts exactly `size` elements.
template <class From, class To>
void convert_lstm_row(const From* source, To* target, Index size) {
  for_each_vector(size, [&](Index at, auto count) { store(target + at, load(source + at, count), count); });
}
