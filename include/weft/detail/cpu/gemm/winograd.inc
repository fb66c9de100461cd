// The transforms of Winograd's F(2x2, 3x3), each a one-dimensional one applied down and then across.

WEFT_INLINE void transform_inputs(Floats& a, Floats& b, Floats& c, Floats& d) {
  const Floats second = b;
  a = a - c;
  b = second + c;
  c = c - second;
  d = second - d;
}

/// Leaves the two results in `a` and `b`.
WEFT_INLINE void transform_products(Floats& a, Floats& b, Floats c, Floats d) {
  a = a + b + c;
  b = b - c - d;
}

/// Three taps, in all but `c`, become four.
WEFT_INLINE void transform_taps(Floats a, Floats& b, Floats& c, Floats d) {
  const Floats ends = a + d;
  c = (ends - b) * broadcast(0.5F);
  b = (ends + b) * broadcast(0.5F);
}

/// Turns 9 arrays of `size` weights, one for each tap, into 16.
template <class T>
void winograd_filter(const T* taps, T* points, Index size) {
  for (Index offset = 0; offset < size; offset += lanes) {
    Floats tile[4][4];
    WEFT_UNROLL
    for (int y = 0; y < 3; ++y) {
      Floats(&line)[4] = tile[y + y / 2];
      WEFT_UNROLL
      for (int x = 0; x < 3; ++x) line[x + x / 2] = load(taps + (3 * y + x) * size + offset);
      transform_taps(line[0], line[1], line[2], line[3]);
    }
    WEFT_UNROLL
    for (int x = 0; x < 4; ++x) transform_taps(tile[0][x], tile[1][x], tile[2][x], tile[3][x]);
    WEFT_UNROLL
    for (int index = 0; index < 16; ++index)
      store(points + index * size + offset, tile[index / 4][index % 4]);
  }
}

/// Turns a 4x4 tile of pixels into one row of each of the 16 matrices.
template <class T>
void winograd_input(const std::array<const T*, 16>& pixels, Index channels, T* row, Index matrix_stride) {
  for (Index vector = 0; vector * lanes < channels; ++vector) {
    const Index channel = first_channel(vector, lanes, channels);
    Floats tile[4][4];
    WEFT_UNROLL
    for (int index = 0; index < 16; ++index) tile[index / 4][index % 4] = load(pixels[index] + channel);
    WEFT_UNROLL
    for (int x = 0; x < 4; ++x) transform_inputs(tile[0][x], tile[1][x], tile[2][x], tile[3][x]);
    WEFT_UNROLL
    for (auto& line : tile) transform_inputs(line[0], line[1], line[2], line[3]);
    WEFT_UNROLL
    for (int index = 0; index < 16; ++index)
      store(row + index * matrix_stride + channel, tile[index / 4][index % 4]);
  }
}

/// Turns one row of each of the 16 products into 2x2 pixels. Returns whether all were finite.
template <class T>
bool winograd_output(const T* row, Index matrix_stride, std::span<const T> biases, Clamp activation,
                     const std::array<T*, 4>& pixels) {
  const Ints exponent = broadcast(0x7f800000);
  const Index channels = std::ssize(biases);
  Ints largest = broadcast(0);
  for (Index vector = 0; vector * lanes < channels; ++vector) {
    const Index channel = first_channel(vector, lanes, channels);
    Floats tile[4][4];
    WEFT_UNROLL
    for (int index = 0; index < 16; ++index)
      tile[index / 4][index % 4] = load(row + index * matrix_stride + channel);
    WEFT_UNROLL
    for (int x = 0; x < 4; ++x) transform_products(tile[0][x], tile[1][x], tile[2][x], tile[3][x]);
    WEFT_UNROLL
    for (int y = 0; y < 2; ++y) {
      transform_products(tile[y][0], tile[y][1], tile[y][2], tile[y][3]);
      largest = max(largest, as_ints(tile[y][0] + tile[y][1]) & exponent);
      WEFT_UNROLL
      for (int x = 0; x < 2; ++x) {
        store(pixels[2 * y + x] + channel, clamp(tile[y][x] + load(biases.data() + channel),
                                                 broadcast(activation.min), broadcast(activation.max)));
      }
    }
  }
  return max_of(largest) != first_lane(exponent);
}
