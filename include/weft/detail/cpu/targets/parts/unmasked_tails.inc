// Partial loads and stores through a buffer, for instruction sets that cannot mask every width.

template <class T>
WEFT_INLINE auto load(const T* source, int count) {
  std::array<T, lanes> buffer{};
  copy_short<sizeof(buffer) / 2>(buffer.data(), source, count * sizeof(T));
  return load(buffer.data());
}

template <class T, class Vector>
WEFT_INLINE void store(T* target, Vector values, int count) {
  std::array<T, lanes> buffer;
  store(buffer.data(), values);
  copy_short<sizeof(buffer) / 2>(target, buffer.data(), count * sizeof(T));
}
