#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "cli/image.hpp"

namespace weft::cli {

/// Red, green and blue.
using Color = std::array<std::uint8_t, 3>;

/// Colours that stand apart from each other and from most photographs, and that black letters show on. A
/// report gives them out in order, one to each row.
inline const Color& color_of(std::size_t row) {
  static constexpr std::array<Color, 8> colors{{{0, 230, 80},
                                                {255, 60, 255},
                                                {0, 225, 255},
                                                {255, 235, 0},
                                                {255, 70, 60},
                                                {90, 130, 255},
                                                {255, 150, 0},
                                                {255, 255, 255}}};
  return colors[row % colors.size()];
}

/// An input's picture, to draw a model's results on. What was cropped away, and the model never saw, is
/// dimmed.
class Canvas {
 public:
  Canvas(Picture rgb, const PictureShape& input)
      : picture_(std::move(rgb)), whole_(area_of(picture_)), seen_(seen_part(picture_, input)) {
    constexpr float dimming = 0.6F;
    for_each_pixel(whole_, [&](int x, int y) {
      if (!seen_.holds(x, y)) tint(x, y, black, dimming);
    });
  }

  const Picture& picture() const { return picture_; }
  const Area& seen() const { return seen_; }

  /// Calls `visit(x, y)` for the pixels of an area that lie within the picture.
  void for_each_pixel(const Area& area, FunctionRef<void(int, int)> visit) const {
    for (int y = std::max(area.top, 0); y < std::min(area.bottom, whole_.bottom); ++y) {
      for (int x = std::max(area.left, 0); x < std::min(area.right, whole_.right); ++x) visit(x, y);
    }
  }

  void tint(int x, int y, const Color& color, float opacity) {
    for (std::uint8_t* channel = &picture_(y, x, 0); const std::uint8_t part : color) {
      *channel =
          static_cast<std::uint8_t>(std::lround(*channel + opacity * static_cast<float>(part - *channel)));
      ++channel;
    }
  }

  void outline(const Area& box, const Color& color) {
    const int thickness = 2 * scale();
    fill({box.left, box.top, box.right, box.top + thickness}, color);
    fill({box.left, box.bottom - thickness, box.right, box.bottom}, color);
    fill({box.left, box.top, box.left + thickness, box.bottom}, color);
    fill({box.right - thickness, box.top, box.right, box.bottom}, color);
  }

  /// Writes a line on a patch of colour with this top left corner, and returns where a next line would start.
  int caption(int left, int top, const std::string& line, const Color& color) {
    constexpr int margin = 2;
    const std::vector<Area> strokes = letter_strokes(line);
    int width = 0;
    for (const Area& stroke : strokes) width = std::max(width, stroke.right);
    const auto x = [&](int units) { return left + (units + margin) * scale(); };
    const auto y = [&](int units) { return top + (units + margin) * scale(); };
    left = std::max(left - std::max(x(width + margin) - whole_.right, 0), 0);
    fill({left, top, x(width + margin), y(line_height)}, color);
    for (const Area& stroke : strokes)
      fill({x(stroke.left), y(stroke.top), x(stroke.right), y(stroke.bottom)}, black);
    return y(line_height);
  }

 private:
  static constexpr Color black{0, 0, 0};

  /// Lines and letters grow with the picture, so that they stay legible when it is shown whole.
  int scale() const {
    constexpr int pixels_for_each_step = 400;
    return 1 + std::max(whole_.right, whole_.bottom) / pixels_for_each_step;
  }

  void fill(const Area& area, const Color& color) {
    for_each_pixel(area, [&](int x, int y) { tint(x, y, color, 1); });
  }

  Picture picture_;
  Area whole_;
  Area seen_;
};

}  // namespace weft::cli
