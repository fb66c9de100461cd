/// Applies a function of `Arity` vectors loaded from arrays of `In`, and stores an array of `Out`.
template <int Arity, class In = float, class Out = In, class Function>
WEFT_FLATTEN void vector_row(const MapRow& row, Function function) {
  const std::array inputs{row.input<In>(0), row.input<In>(1), row.input<In>(2)};
  auto* const output = static_cast<Out*>(row.output);
  for_each_vector(row.count, [&](Index at, auto count) {
    if constexpr (Arity == 1) {
      store(output + at, function(load(inputs[0] + at, count)), count);
    } else if constexpr (Arity == 2) {
      store(output + at, function(load(inputs[0] + at, count), load(inputs[1] + at, count)), count);
    } else {
      store(output + at,
            function(load(inputs[0] + at, count), load(inputs[1] + at, count), load(inputs[2] + at, count)),
            count);
    }
  });
}

/// Groups of a fixed size, gathered before they are stored, are what compilers vectorise at -O2.
template <class Out, class... In, class Function, std::size_t... Input>
WEFT_FLATTEN void for_each_scalar(MapRow row, Function function, std::index_sequence<Input...> /*inputs*/) {
  constexpr Index group = sizeof(Ints) / std::min({sizeof(Out), sizeof(In)...});
  auto* const output = static_cast<std::byte*>(row.output);
  const auto apply = [&](Index index) {
    return static_cast<Out>(function(load_unaligned<In>(row.input<In>(Input) + index)...));
  };
  Index done = 0;
  for (; done + group <= row.count; done += group) {
    std::array<Out, group> results;
    for (Index lane = 0; lane < group; ++lane) results[lane] = apply(done + lane);
    std::memcpy(output + done * sizeof(Out), results.data(), sizeof(results));
  }
  for (; done < row.count; ++done) {
    const Out result = apply(done);
    std::memcpy(output + done * sizeof(Out), &result, sizeof(Out));
  }
}

/// A function that has state is the row's context.
template <class Function, class Out, class... In>
void scalar_row(const MapRow& row) {
  if constexpr (std::is_empty_v<Function>) {
    for_each_scalar<Out, In...>(row, Function{}, std::index_sequence_for<In...>{});
  } else {
    for_each_scalar<Out, In...>(row, row.context_as<Function>(), std::index_sequence_for<In...>{});
  }
}

/// Stored elements to real values. The context is the array's `MapInput`.
template <class T>
void load_row(const MapRow& row) {
  if constexpr (std::is_integral_v<T>) {
    const Ints zero_point = broadcast(row.context_as<MapInput>().zero_point);
    const Floats scale = broadcast(row.context_as<MapInput>().scale);
    vector_row<1, T, float>(row, [=](auto stored) { return to_floats(stored - zero_point) * scale; });
  } else {
    vector_row<1, T, float>(row, [](auto real) { return real; });
  }
}

/// Tested on the bits, so that it holds under -ffast-math.
WEFT_INLINE Floats zero_for_nan(Floats values) {
  const Ints infinity = broadcast(0x7f800000);
  return as_floats(
      select((as_ints(values) & broadcast(0x7fffffff)) > infinity, broadcast(0), as_ints(values)));
}

/// Real values to stored elements.
template <class T>
void store_row(const MapRow& row) {
  if constexpr (std::is_integral_v<T>) {
    const VectorRounding round(row.plan->output.rounding);
    const Floats multiplier = broadcast(row.plan->output.multiplier);
    vector_row<1, float, T>(row, [=](auto real) { return round(zero_for_nan(real * multiplier)); });
  } else {
    vector_row<1, float, T>(row, [](auto real) { return real; });
  }
}

/// Floats to int32, as `saturate` does.
inline void saturate_row(const MapRow& row) {
  vector_row<1, float, std::int32_t>(row, [](auto real) {
    const Floats number = max(broadcast(-0x1p31F), zero_for_nan(real));
    const auto too_large = as_ints(number) >= as_ints(broadcast(0x1p31F));
    return select(too_large, broadcast(std::numeric_limits<std::int32_t>::max()), truncate_to_ints(number));
  });
}

/// The fused activation of a float or an int32 result.
template <class T>
void clamp_row(const MapRow& row) {
  const MapOutput& output = row.plan->output;
  const auto low = broadcast(std::is_integral_v<T> ? static_cast<T>(output.bounds.min)
                                                   : static_cast<T>(output.activation.min));
  const auto high = broadcast(std::is_integral_v<T> ? static_cast<T>(output.bounds.max)
                                                    : static_cast<T>(output.activation.max));
  vector_row<1, T>(row, [=](auto result) { return min(high, max(low, result)); });
}
