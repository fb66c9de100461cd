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
          .lanes = vector_columns<Dot>,
          .depth = Dot::depth,
          .widest = NarrowDot<Dot> ? 2 : widest_panel,
          .pack = Format::pack,
          .stage_from = stage_as<Input>,
          .finished = finished,
          .sums = sums};
}

template <class Dot>
using DotWeights = IntegerWeights<typename Dot::Weight, Dot::depth>;

template <class Dot>
inline constexpr GemmKernels narrow_kernels = describe<Dot, DotWeights<Dot>>(
    "gemm 8-bit narrow", {multiply_panel<Dot, ByteEpilogue, 1>, multiply_panel<Dot, ByteEpilogue, 2>},
    {multiply_panel<Dot, SumEpilogue, 1>});

template <class Dot>
inline constexpr GemmKernels compact_kernels_on =
    describe<Dot, DotWeights<Dot>>("gemm 8-bit", two_widths<Dot, ByteEpilogue>, two_widths<Dot, SumEpilogue>);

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
    GemmKernels kernels = describe<Dot, DotWeights<Dot>>("gemm 8-bit", all_widths<Dot, ByteEpilogue>,
                                                         two_widths<Dot, SumEpilogue>);
    if constexpr (requires { typename Dot::Narrow; }) kernels.narrow = &narrow_kernels<typename Dot::Narrow>;
    if constexpr (requires { typename Dot::Compact; })
      kernels.compact = &compact_kernels_on<typename Dot::Compact>;
    return kernels;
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

/// Those for activations of type `T` that are quantised as they run.
template <class T>
struct DynamicMicroKernels {
  static const GemmKernels& best(Features features);
};

template <class Dot>
constexpr GemmKernels describe_dynamic() {
  GemmKernels kernels = describe<Dot, DotWeights<Dot>>("gemm dynamic 8-bit", all_widths<Dot, DynamicEpilogue>,
                                                       {multiply_panel<Dot, SumEpilogue, 1>});
  kernels.dynamic = true;
  return kernels;
}

template <class Dot>
inline constexpr GemmKernels dynamic_kernels_on = describe_dynamic<Dot>();

template <class T>
const GemmKernels& DynamicMicroKernels<T>::best(Features features) {
  return *visit_best_dot(std::conditional_t<std::same_as<T, float>, ByteDots, void>{}, features,
                         []<class Dot>(Dot) {
                           if constexpr (requires { typename Dot::Compact; }) {
                             return &dynamic_kernels_on<typename Dot::Compact>;
                           } else {
                             return &dynamic_kernels_on<Dot>;
                           }
                         });
}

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
extern template struct DynamicMicroKernels<float>;
#endif
