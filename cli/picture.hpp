#pragma once

// Pictures in memory. stb reads, resizes, writes and letters them.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "weft/core/tensor.hpp"

namespace weft::cli {

/// [height, width, channels].
using Picture = Tensor<std::uint8_t>;

/// Whole pixels, from `left` and `top` up to but not including `right` and `bottom`.
struct Area {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  int width() const { return right - left; }
  int height() const { return bottom - top; }
  bool holds(int x, int y) const { return x >= left && x < right && y >= top && y < bottom; }
};

inline Area area_of(const Picture& picture) {
  return {0, 0, static_cast<int>(picture.shape()[1]), static_cast<int>(picture.shape()[0])};
}

bool is_image(std::string_view bytes);

/// Decodes a JPEG or PNG file, and turns it upright.
Picture decode_picture(std::string_view bytes, const std::string& name, int channels);

/// The `area_of` what that gives, from the file's header alone. It is empty if the header is damaged.
Area area_in_file(std::string_view bytes);

/// A part of a picture at another size, by a triangle filter that widens as the picture shrinks.
Picture resized(const Picture& picture, const Area& part, int height, int width);

std::string encode_png(const Picture& picture);

/// The height of a line of `letter_strokes`.
inline constexpr int line_height = 10;

/// The rectangles that spell a line of text. A letter that is not ASCII becomes a question mark.
std::vector<Area> letter_strokes(std::string line);

}  // namespace weft::cli
