#pragma once

#include <cstdint>

namespace weft::inline v1 {

/// How a frame's bytes lie in its planes. Chroma has one sample for each 2x2 pixels, rounded up.
enum class PixelFormat : std::uint8_t {
  rgb,   ///< One plane, [height, width, 3].
  bgr,   ///< One plane, [height, width, 3].
  rgba,  ///< One plane, [height, width, 4]. Alpha is ignored.
  bgra,  ///< One plane, [height, width, 4]. Alpha is ignored.
  nv12,  ///< Y as [height, width], and U with V as [height / 2, width / 2, 2].
  nv21,  ///< Y as [height, width], and V with U as [height / 2, width / 2, 2].
  i420,  ///< Y as [height, width], and then U and V, each as [height / 2, width / 2].
};

/// The standard by which Y, U and V give red, green and blue. In the first two, Y runs from 16 to 235.
enum class YuvMatrix : std::uint8_t { bt601, bt709, bt601_full_range, bt709_full_range };

}  // namespace weft::inline v1
