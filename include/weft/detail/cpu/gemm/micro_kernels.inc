// A target's micro-kernels for each type of activation.

/// The narrowest and the widest kernel: enough for any matrix, at half the code.
template <class Dot, class Epilogue>
inline constexpr PanelKernels two_widths{
    multiply_panel<Dot, Epilogue, 1>,
    widest_panel == 2 ? multiply_panel<Dot, Epilogue, widest_panel> : nullptr, nullptr,
    widest_panel == 4 ? multiply_panel<Dot, Epilogue, widest_panel> : nullptr};

template <class Dot, class Epilogue>
inline constexpr PanelKernels all_widths{multiply_panel<Dot, Epilogue, 1>, multiply_panel<Dot, Epilogue, 2>,
                                         multiply_panel<Dot, Epilogue, std::min(3, widest_panel)>,
                                         multiply_panel<Dot, Epilogue, widest_panel>};

template <class Dot, class Format>
constexpr GemmKernels describe(std::string_view name, const PanelKernels& finished,
                               const PanelKernels& sums = {}) {
  using Input = typename Dot::Input;
  using Weight = typename Dot::Weight;
  return {.name = name,
          .input = data_type_of<Input>,
          .weight = data_type_of<Weight>,
          .lanes = lanes,
          .depth = Dot::depth,
          .widest = widest_panel,
          .pack = Format::pack,
          .stage_from = stage_as<Input>,
          .finished = finished,
          .sums = sums};
}

template <class Dot>
using DotWeights = IntegerWeights<typename Dot::Weight, Dot::depth>;

template <class T, class Dot>
constexpr GemmKernels describe_kernels() {
  if constexpr (std::same_as<T, float>) {
    return describe<Dot, FloatWeights>("gemm float", all_widths<Dot, FloatEpilogue<T>>);
  } else if constexpr (std::same_as<typename Dot::Input, half>) {
    return describe<Dot, StoredWeights<half>>("gemm native half", two_widths<Dot, FloatEpilogue<T>>);
  } else if constexpr (std::same_as<T, half>) {
    return describe<Dot, FloatWeights>("gemm half", two_widths<Dot, FloatEpilogue<T>>);
  } else if constexpr (sizeof(T) == 2) {
    return describe<Dot, DotWeights<Dot>>("gemm 16-bit", {}, two_widths<Dot, SumEpilogue>);
  } else {
    return describe<Dot, DotWeights<Dot>>("gemm 8-bit", all_widths<Dot, ByteEpilogue>,
                                          two_widths<Dot, SumEpilogue>);
  }
}

template <class T, class Dot>
inline constexpr GemmKernels kernels_on = describe_kernels<T, Dot>();

/// `T` is float, half, int16, or uint8 for either 8-bit type.
template <class T>
struct MicroKernels {
  /// Those on the best dot that the features allow.
  static const GemmKernels& best(Features features);
};

/// Those for symmetric int8 weights under float or half activations.
template <class T>
struct HybridMicroKernels {
  static const GemmKernels& choose(bool zipped);
};

template <class T>
const GemmKernels& MicroKernels<T>::best(Features features) {
  using FloatingDots = std::conditional_t<std::same_as<T, half>, HalfDots, TypeList<FloatDot>>;
  using IntegerDots = std::conditional_t<sizeof(T) == 1, ByteDots, WordDots>;
  using Dots = std::conditional_t<std::integral<T>, IntegerDots, FloatingDots>;
  return *visit_best_dot(Dots{}, features, []<class Dot>(Dot) { return &kernels_on<T, Dot>; });
}

template <class T>
const GemmKernels& HybridMicroKernels<T>::choose(bool zipped) {
  using Epilogue = FloatEpilogue<T, true>;
  static constexpr std::array kernels{
      describe<HybridDot, StoredWeights<std::int8_t>>("gemm hybrid", two_widths<HybridDot, Epilogue>),
      describe<ZippedDot, ZippedWeights>("gemm hybrid", two_widths<ZippedDot, Epilogue>)};
  return kernels[zipped ? 1 : 0];
}

#if !WEFT_HEADER_ONLY
extern template struct MicroKernels<float>;
extern template struct MicroKernels<half>;
extern template struct MicroKernels<std::int16_t>;
extern template struct MicroKernels<std::uint8_t>;
extern template struct HybridMicroKernels<float>;
extern template struct HybridMicroKernels<half>;
#endif
