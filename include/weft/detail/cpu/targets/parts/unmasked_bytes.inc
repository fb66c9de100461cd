// Stores of bytes, for instruction sets that cannot mask them.

template <int Most>
WEFT_INLINE void store_first_bytes(void* target, Ints bytes, int count) {
  if (count == Most) {
    std::memcpy(target, &bytes, Most);
  } else {
    const Ints spilled = bytes;
    copy_short<2 * lanes>(target, &spilled, count);
  }
}

template <class Count>
WEFT_INLINE void store_low_bytes(std::uint8_t* target, Ints values, Count count) {
  store(target, values & broadcast(0xff), count);
}
