/// Scales values by the reset gate.
inline void reset_gru_row(const GruRow& row, const float* values, float* scaled) {
  for_each_vector(row.units, [&](Index unit, auto count) {
    const Floats gate = sigmoid(load(row.input_sums + unit, count) + load(row.gate_sums + unit, count));
    store(scaled + unit, gate * load(values + unit, count), count);
  });
}

/// Mixes the state with the candidate, of which `recalled` is the state's own share.
inline void advance_gru_row(const GruRow& row, const float* recalled, float* state) {
  const float* const input_to_update = row.input_sums + row.units;
  const float* const input_to_candidate = input_to_update + row.units;
  const float* const state_to_update = row.gate_sums + row.units;
  for_each_vector(row.units, [&](Index unit, auto count) {
    const Floats kept = sigmoid(load(input_to_update + unit, count) + load(state_to_update + unit, count));
    const Floats candidate = tanh(load(input_to_candidate + unit, count) + load(recalled + unit, count));
    store(state + unit, fma(kept, load(state + unit, count) - candidate, candidate), count);
  });
}
