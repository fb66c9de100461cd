template <class From, class To>
void widen(std::byte* target, const std::byte* source, Index size) {
  for_each_vector(size, [=](Index offset, auto count) {
    store(reinterpret_cast<To*>(target) + offset, load(reinterpret_cast<const From*>(source) + offset, count),
          count);
  });
}

/// Moves bytes between the int8 and the uint8 range.
template <class Byte>
void flip_top_bits(std::byte* target, const std::byte* source, Index size) {
  constexpr Index vector_bytes = sizeof(Ints);
  const Ints top_bits = broadcast(static_cast<std::int32_t>(0x80808080));
  if (size < vector_bytes) {
    return for_each_vector(size, [&](Index offset, auto count) {
      store_low_bytes(reinterpret_cast<Byte*>(target) + offset,
                      load(reinterpret_cast<const Byte*>(source) + offset, count) ^ top_bits, count);
    });
  }
  for (Index offset = 0; offset < size; offset += vector_bytes) {
    const Index at = std::min(offset, size - vector_bytes);  // the last vector overlaps the one before
    store(reinterpret_cast<std::int32_t*>(target + at),
          load(reinterpret_cast<const std::int32_t*>(source + at)) ^ top_bits);
  }
}

template <class To>
StageStretch stage_as([[maybe_unused]] DataType from) {
  if constexpr (std::same_as<To, float>) {
    return widen<half, To>;
  } else if constexpr (std::same_as<To, std::int16_t>) {
    return from == DataType::int8 ? widen<std::int8_t, To> : widen<std::uint8_t, To>;
  } else if constexpr (sizeof(To) == 1) {
    return flip_top_bits<std::make_unsigned_t<To>>;
  } else {
    return nullptr;
  }
}
