// Requantises a dense array.

template <class T>
void rescale(const Rescaling& rescaling, const std::byte* from, std::byte* to, Index size) {
  const Ints zero_point = broadcast(rescaling.zero_point);
  const Floats scale = broadcast(rescaling.scale);
  const VectorRounding rounding(rescaling.rounding);
  for_each_vector(size, [&](Index offset, auto count) {
    const Ints centered = load(reinterpret_cast<const T*>(from) + offset, count) - zero_point;
    store(reinterpret_cast<T*>(to) + offset, rounding(to_floats(centered) * scale), count);
  });
}
