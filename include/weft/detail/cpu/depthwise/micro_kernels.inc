// A target's choice among its depthwise kernels.

template <class Columns>
DepthwiseRoutine sliding_routine(const DepthwiseShape& shape, std::string_view name) {
  return {shape.stride == 1 ? depthwise_sliding<Columns, 1> : depthwise_sliding<Columns, 2>, lanes, name,
          true};
}

template <class Dot, int Parts>
DepthwiseRoutine dot_routine(const DepthwiseShape& shape) {
  DepthwiseRoutine routine = sliding_routine<DotColumns<Dot, Parts>>(shape, "depthwise 3x3 dot");
  routine.dot_input = data_type_of<typename Dot::Input>;
  routine.weight_parts = Parts;
  return routine;
}

template <class T>
DepthwiseRoutine any_window_routine([[maybe_unused]] Features features) {
  using Dots = std::conditional_t<std::is_integral_v<T>, WordDots, TypeList<FloatDot>>;
  return visit_best_dot(Dots{}, features, []<class Dot>(Dot) {
    return DepthwiseRoutine{depthwise_any_window<T, Dot>, lanes, "depthwise"};
  });
}

template <class T, class Dot>
DepthwiseRoutine depthwise_routine_on(Features features, const DepthwiseShape& shape) {
  const int size = shape.channels >= lanes ? shape.sliding_size : 0;
  if constexpr (sizeof(T) == 1 && requires { Dot::interleave; }) {
    if (size == 3 && shape.weight_parts == 1) return dot_routine<Dot, 1>(shape);
    if (size == 3 && shape.weight_parts == 2) return dot_routine<Dot, 2>(shape);
  }
  if constexpr (sizeof(T) != 2) {
    if (size == 5) return sliding_routine<FloatColumns<T, 5>>(shape, "depthwise 5x5");
  }
  if constexpr (!std::same_as<T, std::int16_t>) {
    if (size == 3) return sliding_routine<FloatColumns<T, 3>>(shape, "depthwise 3x3");
  }
  return any_window_routine<T>(features);
}

template <class T>
DepthwiseRoutine depthwise_routine(Features features, const DepthwiseShape& shape) {
  return visit_best_dot(LaneDots{}, features,
                        [&]<class Dot>(Dot) { return depthwise_routine_on<T, Dot>(features, shape); });
}

#if !WEFT_HEADER_ONLY
extern template DepthwiseRoutine depthwise_routine<float>(Features, const DepthwiseShape&);
extern template DepthwiseRoutine depthwise_routine<half>(Features, const DepthwiseShape&);
extern template DepthwiseRoutine depthwise_routine<std::int8_t>(Features, const DepthwiseShape&);
extern template DepthwiseRoutine depthwise_routine<std::uint8_t>(Features, const DepthwiseShape&);
extern template DepthwiseRoutine depthwise_routine<std::int16_t>(Features, const DepthwiseShape&);
#endif
