// Stores of bytes, for instruction sets that cannot mask them.

template <int Most, int Skipped = 0>
WEFT_INLINE void store_first_bytes(void* target, Ints bytes, int count) {
  if (count == Most) {
    std::memcpy(target, reinterpret_cast<const std::byte*>(&bytes) + Skipped, Most);
  } else {
    const Ints spilled = bytes;
    copy_short<2 * lanes>(target, reinterpret_cast<const std::byte*>(&spilled) + Skipped, count);
  }
}

template <class Count>
WEFT_INLINE void store_low_bytes(std::uint8_t* target, Ints values, Count count) {
  store(target, values & broadcast(0xff), count);
}
