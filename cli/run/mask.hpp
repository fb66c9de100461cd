#pragma once

// The output of a segmenter: for each pixel a class, a score for each class, or one score for the foreground.
// Class 0 is the background.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/labels.hpp"
#include "cli/run/canvas.hpp"

namespace weft::cli {

/// An output is a mask if it has the input's proportions, in the input's layout or else in the other one.
inline std::optional<PictureShape> mask_shape(const Shape& output, const PictureShape& input) {
  constexpr int least_side = 4;
  constexpr double most_distortion = 0.05;
  for (const Layout layout : {input.layout, input.layout == Layout::nhwc ? Layout::nchw : Layout::nhwc}) {
    const std::optional<PictureShape> mask = PictureShape::of(output, layout);
    if (mask && std::min(mask->height(), mask->width()) >= least_side &&
        std::abs(mask->aspect() / input.aspect() - 1) <= most_distortion)
      return mask;
  }
  return std::nullopt;
}

class Mask {
 public:
  Mask(const AnyConstView& output, const PictureShape& shape, std::vector<std::string> labels,
       float min_score)
      : shape_(shape), classes_(shape.volume.pixels()) {
    const std::vector<float> values = real_values(output);
    if (shape.channels() > 1) {
      take_best_channels(values);
    } else if (holds_integers(output.info())) {
      take_classes(values);
    } else {
      take_foreground(values, min_score);
      if (labels.size() == 1) labels.insert(labels.begin(), "background");
    }
    std::map<std::size_t, std::size_t> counts;
    for (const std::size_t class_index : classes_) ++counts[class_index];
    for (const auto& [class_index, pixels] : counts)
      parts_.push_back({class_index, label_of(labels, class_index), pixels});
    std::stable_sort(parts_.begin(), parts_.end(),
                     [](const Part& a, const Part& b) { return a.pixels > b.pixels; });
  }

  std::string format() const {
    TextTable table(
        {{"Pixels", flush_right}, {"Class", flush_right}, {parts_[0].label.empty() ? "" : "Label"}});
    for (const Part& part : parts_) {
      table.add_row({percentage(static_cast<double>(part.pixels), static_cast<double>(classes_.size())),
                     text(part.class_index), part.label});
    }
    return table.str();
  }

  /// Tints each class but the background, and names the largest in a corner.
  void draw(Canvas& canvas) const {
    constexpr float opacity = 0.5F;
    constexpr std::size_t most_named = 8;
    std::vector<Part> shown = parts_;
    std::erase_if(shown, [](const Part& part) { return part.class_index == 0; });
    std::map<std::size_t, std::size_t> rows;
    for (const Part& part : shown) rows.emplace(part.class_index, rows.size());
    const Area seen = canvas.seen();
    const auto nearest = [](detail::Index pixel, int pixels, int samples) {
      return (2 * pixel + 1) * samples / pixels / 2;
    };
    canvas.for_each_pixel(seen, [&](int x, int y) {
      const std::size_t class_index =
          classes_[nearest(y - seen.top, seen.height(), shape_.height()) * shape_.width() +
                   nearest(x - seen.left, seen.width(), shape_.width())];
      if (class_index != 0) canvas.tint(x, y, color_of(rows[class_index]), opacity);
    });
    int top = 0;
    for (std::size_t row = 0; row < std::min(shown.size(), most_named); ++row)
      top = canvas.caption(0, top, class_name(shown[row].label, shown[row].class_index), color_of(row));
  }

 private:
  struct Part {
    std::size_t class_index;
    std::string label;
    std::size_t pixels;
  };

  void take_best_channels(const std::vector<float>& scores) {
    for (detail::Index pixel = 0; std::size_t & found : classes_) {
      int best = 0;
      for (int channel = 1; channel < shape_.channels(); ++channel) {
        if (scores[shape_.offset(pixel, channel)] > scores[shape_.offset(pixel, best)]) best = channel;
      }
      found = best;
      ++pixel;
    }
  }

  void take_classes(const std::vector<float>& values) {
    std::transform(values.begin(), values.end(), classes_.begin(), [](float value) {
      detail::require(value >= 0 && value <= INT16_MAX, "the mask holds ", value, ", expected a class");
      return static_cast<std::size_t>(value);
    });
  }

  /// Scores that stray outside 0 to 1 are logits.
  void take_foreground(const std::vector<float>& scores, float min_score) {
    constexpr float slack = 0.01F;
    const bool are_logits = std::any_of(scores.begin(), scores.end(),
                                        [](float score) { return score < -slack || score > 1 + slack; });
    const float least = are_logits ? std::log(min_score / (1 - min_score)) : min_score;
    std::transform(scores.begin(), scores.end(), classes_.begin(),
                   [&](float score) { return score >= least ? 1 : 0; });
  }

  PictureShape shape_;
  std::vector<std::size_t> classes_;
  /// The largest first.
  std::vector<Part> parts_;
};

}  // namespace weft::cli
