#pragma once

// Each pixel of the tensor blends the four pixels of the frame that surround the place of its centre. Places
// are in fixed point and the blend is exact, so every backend picks the same pixels and gives the same
// values.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "weft/detail/families/image/frame.hpp"
#include "weft/detail/operator/quantized_arithmetic.hpp"

namespace weft::inline v1::detail {

/// One row of the map from the tensor to the frame: it gives the frame's x, or its y.
struct FrameAxis {
  /// A pixel is this many places wide, and the weights of two neighbours add up to it.
  static constexpr int place_bits = 10;
  static constexpr std::int32_t whole = 1 << place_bits;
  /// The most pixels that a frame's side or a term of a place may have, so that three terms fit an int32.
  static constexpr std::int32_t reach = 1 << 19;

  float per_column = 0;
  float per_row = 0;
  float origin = 0;

  static std::array<FrameAxis, 2> both_of(const AnyConstView& matrix) {
    const float* const x = data_as<float>(matrix);
    const float* const y = x + matrix.strides()[0];
    return {{{x[0], x[1], x[2]}, {y[0], y[1], y[2]}}};
  }

  bool is_within_reach(std::int32_t columns, std::int32_t rows) const {
    const auto fits = [](float term) { return is_finite(term) && std::abs(term) <= reach; };
    return fits(per_column * static_cast<float>(columns)) && fits(per_row * static_cast<float>(rows)) &&
           fits(origin);
  }

  /// Each term is rounded by itself, so that no compiler can fuse a product with a sum.
  std::int32_t column_term(Index column) const { return to_places(per_column * center_of(column)); }
  std::int32_t row_term(Index row) const { return to_places(per_row * center_of(row)) + to_places(origin); }

 private:
  static float center_of(Index pixel) { return static_cast<float>(pixel) + 0.5F; }
  static std::int32_t to_places(float pixels) {
    return static_cast<std::int32_t>(std::lrint(pixels * whole));
  }
};

/// The two pixels on either side of a place, and the weight of the second. Within half a pixel of the frame's
/// edge, only the outermost pixel counts.
struct FrameTap {
  FrameTap(std::int32_t place, std::int32_t extent)
      : is_inside(place >= 0 && place < extent * FrameAxis::whole) {
    const std::int32_t from = std::clamp(place - FrameAxis::whole / 2, 0, (extent - 1) * FrameAxis::whole);
    first = from / FrameAxis::whole;
    second = std::min(first + 1, extent - 1);
    weight = from % FrameAxis::whole;
  }

  std::int32_t blend(std::int32_t a, std::int32_t b) const { return a * FrameAxis::whole + (b - a) * weight; }

  bool is_inside;
  std::int32_t first = 0;
  std::int32_t second = 0;
  std::int32_t weight = 0;
};

/// What becomes of red, green or blue. A blend counts in units of `1 / unit` of a byte, and gives
/// `(float(blend) - mean) * scale` steps of the output.
struct ColorCoding {
  static constexpr std::int32_t unit = FrameAxis::whole * FrameAxis::whole;

  /// The tensor's channel.
  std::int32_t channel = 0;
  /// The blend outside the frame.
  std::int32_t border = 0;
  float mean = 0;
  float scale = 0;
};

/// All that a kernel knows before it sees the map and the pixels. kernels_cl/image.cl.j2 has the same layout.
struct ImageSampling {
  PixelLayout pixel;
  YuvCoefficients yuv;
  std::int32_t frame_width = 0;
  std::int32_t frame_height = 0;
  std::int32_t columns = 0;
  std::int32_t rows = 0;
  /// The elements of the output from one pixel to the next, and from one channel to the next.
  std::int32_t pixel_stride = 0;
  std::int32_t channel_stride = 0;
  std::array<ColorCoding, 3> colors;

  void require_reach(const std::array<FrameAxis, 2>& axes) const {
    require(axes[0].is_within_reach(columns, rows) && axes[1].is_within_reach(columns, rows),
            "ImageToTensor: ", out_of_reach, FrameAxis::reach);
  }

  static constexpr const char* out_of_reach =
      "the map is not finite or leads too far from the frame, expected pixels up to ";
};

/// The plain conversion of one pixel to red, green and blue.
inline std::array<int, 3> rgb_at(const ImageSampling& sampling, const HostFrame& frame, Index x, Index y) {
  const auto part = [&](int index) {
    const int byte = sampling.pixel.order[index];
    const int plane = std::min(byte, sampling.pixel.planes - 1);
    return int{frame[plane].sample(x, y)[byte - plane]};
  };
  if (sampling.pixel.is_yuv()) return sampling.yuv.rgb(part(0), part(1), part(2));
  return {part(0), part(1), part(2)};
}

}  // namespace weft::inline v1::detail
