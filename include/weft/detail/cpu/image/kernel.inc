// ImageToTensor on a stretch of a row. See kernel.hpp, and families/image/sampling.hpp for the arithmetic.

/// A `FrameTap` in each lane.
struct FrameTaps {
  Ints first;
  Ints second;
  Ints weight;
  /// All ones outside the frame, where the tap is the first pixel.
  Ints outside;

  WEFT_INLINE FrameTaps(Ints place, std::int32_t extent) {
    const Ints last = broadcast(extent - 1);
    outside = (place | (broadcast(extent * FrameAxis::whole - 1) - place)) >> 31;
    const Ints from =
        min(max(place - broadcast(FrameAxis::whole / 2), broadcast(0)), last << FrameAxis::place_bits) &
        ~outside;
    first = from >> FrameAxis::place_bits;
    second = min(first + broadcast(1), last);
    weight = from & broadcast(FrameAxis::whole - 1);
  }

  WEFT_INLINE Ints blend(Ints a, Ints b) const { return (a << FrameAxis::place_bits) + (b - a) * weight; }
};

/// The places of a stretch's pixels along one axis of the frame.
struct StretchPlaces {
  Floats step;
  Ints row_term;
  Ints columns;
  Ints last_column;

  WEFT_INLINE StretchPlaces(const FrameAxis& axis, const ImageStretch& stretch)
      : step(broadcast(axis.per_column * FrameAxis::whole)),
        row_term(broadcast(axis.row_term(stretch.row))),
        columns(lane_numbers() + broadcast(stretch.first_column)),
        last_column(broadcast(stretch.first_column + stretch.pixels - 1)) {}

  /// The lanes past the stretch's end repeat its last pixel.
  WEFT_INLINE Ints operator()(std::int32_t at) const {
    const Floats centers = to_floats(min(columns + broadcast(at), last_column)) + broadcast(0.5F);
    return round_to_ints(centers * step) + row_term;
  }
};

/// The offsets of samples, as `fetch_words` takes them.
WEFT_INLINE Ints offsets_of(const HostPlane& plane, Ints columns, Ints rows) {
  const Ints within_row = columns * broadcast(plane.step);
  const Ints near_end = (broadcast(plane.row_bytes - 4) - within_row) >> 31;
  return (rows * broadcast(plane.pitch) + within_row) ^ near_end;
}

template <int Planes>
WEFT_INLINE void store_offsets(const HostFrame& frame, const FrameTaps& x, Ints rows,
                               ImageStretch::Words& words, int at) {
  store(&words[0][at], offsets_of(frame[0], x.first, rows));
  if constexpr (Planes == 1) store(&words[1][at], offsets_of(frame[0], x.second, rows));
  if constexpr (Planes > 1) store(&words[1][at], offsets_of(frame[1], x.first >> 1, rows >> 1));
  if constexpr (Planes > 2) store(&words[2][at], offsets_of(frame[2], x.first >> 1, rows >> 1));
}

/// The three bytes of the left neighbours and of the right ones, the first of them lowest. At the end of a
/// row the right one has no weight, and may be anything.
template <int Planes>
WEFT_INLINE void load_neighbours(const ImageStretch::Words& words, int at, const FrameTaps& x,
                                 Ints (&bytes)[2]) {
  bytes[0] = load(&words[0][at]);
  bytes[1] = load(&words[1][at]);
  if constexpr (Planes > 1) {
    const Ints luma = bytes[0];
    Ints chroma = bytes[1];
    if constexpr (Planes == 3) {  // this interleaves two samples of each, as one plane would hold them
      const auto spread = [](auto two) { return (two & broadcast(0xff)) | (two & broadcast(0xff00)) << 8; };
      chroma = spread(chroma) | spread(load(&words[2][at])) << 8;
    }
    const auto shares_chroma = (x.first & broadcast(1)) == broadcast(0);
    bytes[0] = (luma & broadcast(0xff)) | chroma << 8;
    bytes[1] = (luma >> 8 & broadcast(0xff)) | select(shares_chroma, chroma, chroma >> 16) << 8;
  }
}

/// `rgb_at`, from the bytes of a vector of pixels.
template <bool IsYuv>
WEFT_INLINE void convert_pixels(const ImageSampling& sampling, Ints bytes, Ints (&rgb)[3]) {
  const Ints white = broadcast(UINT8_MAX);
  WEFT_UNROLL
  for (int part = 0; part < 3; ++part) rgb[part] = shift_right(bytes, 8 * sampling.pixel.order[part]) & white;
  if constexpr (IsYuv) {
    constexpr int bits = YuvCoefficients::fraction_bits;
    const YuvCoefficients& yuv = sampling.yuv;
    const Ints grey =
        max(rgb[0] - broadcast(yuv.black), broadcast(0)) * broadcast(yuv.luma) + broadcast(1 << (bits - 1));
    const Ints u = rgb[1] - broadcast(YuvCoefficients::neutral);
    const Ints v = rgb[2] - broadcast(YuvCoefficients::neutral);
    const Ints tints[] = {v * broadcast(yuv.red_v), u * broadcast(yuv.green_u) + v * broadcast(yuv.green_v),
                          u * broadcast(yuv.blue_u)};
    WEFT_UNROLL
    for (int color = 0; color < 3; ++color)
      rgb[color] = min(max((grey + tints[color]) >> bits, broadcast(0)), white);
  }
}

template <int Planes>
WEFT_INLINE void blend_along_row(const ImageSampling& sampling, const ImageStretch::Words& words, int at,
                                 const FrameTaps& x, Ints (&rgb)[3]) {
  Ints bytes[2];
  Ints second[3];
  load_neighbours<Planes>(words, at, x, bytes);
  convert_pixels<(Planes > 1)>(sampling, bytes[0], rgb);
  convert_pixels<(Planes > 1)>(sampling, bytes[1], second);
  WEFT_UNROLL
  for (int color = 0; color < 3; ++color) rgb[color] = x.blend(rgb[color], second[color]);
}

/// With a fixed count, compilers turn this into each target's own shuffles.
inline void interleave_colors(ImageStretch& stretch) {
  for (int at = 0; at < ImageStretch::most_pixels; ++at) {
    stretch.interleaved[3 * at] = stretch.channels[0][at];
    stretch.interleaved[3 * at + 1] = stretch.channels[1][at];
    stretch.interleaved[3 * at + 2] = stretch.channels[2][at];
  }
}

template <int Planes>
void sample_stretch(const ImageSampling& sampling, const HostFrame& frame,
                    const std::array<FrameAxis, 2>& axes, ImageStretch& stretch) {
  const StretchPlaces across(axes[0], stretch);
  const StretchPlaces down(axes[1], stretch);
  const int pixels = round_up(stretch.pixels, lanes);
  for (int at = 0; at < pixels; at += lanes) {
    const FrameTaps x(across(at), sampling.frame_width);
    const FrameTaps y(down(at), sampling.frame_height);
    store_offsets<Planes>(frame, x, y.first, stretch.words[0], at);
    store_offsets<Planes>(frame, x, y.second, stretch.words[1], at);
  }
  for (ImageStretch::Words& words : stretch.words) {
    for (int list = 0; list < std::max(Planes, 2); ++list)
      fetch_words(frame[std::min(list, Planes - 1)], words[list].data(), pixels);
  }
  for (int at = 0; at < pixels; at += lanes) {
    const FrameTaps x(across(at), sampling.frame_width);
    const FrameTaps y(down(at), sampling.frame_height);
    Ints top[3];
    Ints bottom[3];
    blend_along_row<Planes>(sampling, stretch.words[0], at, x, top);
    blend_along_row<Planes>(sampling, stretch.words[1], at, x, bottom);
    const auto is_outside = (x.outside | y.outside) < broadcast(0);
    WEFT_UNROLL
    for (int color = 0; color < 3; ++color) {
      const ColorCoding& coding = sampling.colors[color];
      const Ints blend = select(is_outside, broadcast(coding.border), y.blend(top[color], bottom[color]));
      store(&stretch.channels[coding.channel][at],
            (to_floats(blend) - broadcast(coding.mean)) * broadcast(coding.scale));
    }
  }
  if (sampling.pixel_stride > 1) interleave_colors(stretch);
}

/// For frames of one, two and three planes.
inline constexpr decltype(&sample_stretch<1>) stretch_samplers[]{sample_stretch<1>, sample_stretch<2>,
                                                                 sample_stretch<3>};
