#pragma once

// A pixel of any format is three bytes, which give red, green and blue either as they are or through a
// matrix.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>

#include "weft/core/tensor_view.hpp"
#include "weft/ops/image/formats.hpp"

namespace weft::inline v1::detail {

/// Where a format keeps a pixel's bytes. Each plane but the first has half the rows and half the columns.
struct PixelLayout {
  int planes = 1;
  /// The bytes of one sample of the first plane, and of any other.
  int first_bytes = 1;
  int chroma_bytes = 0;
  /// Where R, G and B, or Y, U and V, are among a pixel's three bytes when those are read plane by plane.
  std::array<std::int32_t, 3> order{0, 1, 2};

  static constexpr PixelLayout of(PixelFormat format) {
    using enum PixelFormat;
    if (format == i420) return {.planes = 3, .chroma_bytes = 1};
    if (format == nv12) return {.planes = 2, .chroma_bytes = 2};
    if (format == nv21) return {.planes = 2, .chroma_bytes = 2, .order = {0, 2, 1}};
    const int bytes = format == rgba || format == bgra ? 4 : 3;
    if (format == bgr || format == bgra) return {.first_bytes = bytes, .order = {2, 1, 0}};
    return {.first_bytes = bytes};
  }

  bool is_yuv() const { return planes > 1; }
  int sample_bytes(int plane) const { return plane == 0 ? first_bytes : chroma_bytes; }
  /// The rows or columns of a plane, for a frame that has so many.
  static Index samples(int plane, Index pixels) { return plane == 0 ? pixels : (pixels + 1) / 2; }
};

/// A `YuvMatrix` in fixed point, so that every backend gets the same bytes.
struct YuvCoefficients {
  static constexpr int fraction_bits = 16;
  static constexpr std::int32_t neutral = 128;

  std::int32_t black = 0;
  std::int32_t luma = 0;
  std::int32_t red_v = 0;
  std::int32_t green_u = 0;
  std::int32_t green_v = 0;
  std::int32_t blue_u = 0;

  /// A standard gives the shares of red and blue in Y, and the rest follows.
  static YuvCoefficients of(YuvMatrix matrix) {
    const bool is_bt601 = matrix == YuvMatrix::bt601 || matrix == YuvMatrix::bt601_full_range;
    const bool is_limited = matrix == YuvMatrix::bt601 || matrix == YuvMatrix::bt709;
    const double red = is_bt601 ? 0.299 : 0.2126;
    const double blue = is_bt601 ? 0.114 : 0.0722;
    const double green = 1 - red - blue;
    const double chroma = 2 * (is_limited ? 255. / 224 : 1);
    const auto fixed = [](double value) {
      return static_cast<std::int32_t>(std::lround(std::ldexp(value, fraction_bits)));
    };
    return {.black = is_limited ? 16 : 0,
            .luma = fixed(is_limited ? 255. / 219 : 1),
            .red_v = fixed(chroma * (1 - red)),
            .green_u = fixed(-chroma * (1 - blue) * blue / green),
            .green_v = fixed(-chroma * (1 - red) * red / green),
            .blue_u = fixed(chroma * (1 - blue))};
  }

  std::array<int, 3> rgb(int y, int u, int v) const {
    const int grey = std::max(y - black, 0) * luma + (1 << (fraction_bits - 1));
    const auto byte = [&](int tint) { return std::clamp((grey + tint) >> fraction_bits, 0, UINT8_MAX); };
    return {byte(red_v * (v - neutral)), byte(green_u * (u - neutral) + green_v * (v - neutral)),
            byte(blue_u * (u - neutral))};
  }
};

/// A validated plane in host memory.
struct HostPlane {
  const std::uint8_t* data = nullptr;
  /// The bytes from one row to the next, and from one sample to the next.
  std::int32_t pitch = 0;
  std::int32_t step = 0;
  /// The bytes of a row, without its padding.
  std::int32_t row_bytes = 0;
  /// A pixel's row and column, shifted right by this, are those of its sample.
  int shift = 0;

  const std::uint8_t* sample(Index x, Index y) const {
    return data + (y >> shift) * pitch + (x >> shift) * step;
  }
};

/// The planes that a format lacks are empty.
using HostFrame = std::array<HostPlane, 3>;

inline HostFrame host_frame(const PixelLayout& layout, Index width, std::span<const AnyConstView> planes) {
  HostFrame frame;
  for (int index = 0; index < layout.planes; ++index) {
    const AnyConstView& plane = planes[index];
    const int step = layout.sample_bytes(index);
    const Index row_bytes = PixelLayout::samples(index, width) * step;
    const Index pitch = plane.shape()[0] > 1 ? plane.strides()[0] : row_bytes;
    require<ResourceError>(pitch <= INT32_MAX / plane.shape()[0], "ImageToTensor: plane ", index, " has ",
                           plane.shape()[0], " rows of ", pitch, " bytes, too many for 32-bit indices");
    frame[index] = {.data = data_as<std::uint8_t>(plane),
                    .pitch = static_cast<std::int32_t>(pitch),
                    .step = step,
                    .row_bytes = static_cast<std::int32_t>(row_bytes),
                    .shift = index == 0 ? 0 : 1};
  }
  return frame;
}

}  // namespace weft::inline v1::detail
