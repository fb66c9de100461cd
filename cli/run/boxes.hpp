#pragma once

// The outputs of a detector that ends in TFLite's Detection_PostProcess: boxes [1, N, 4] as top, left, bottom
// and right in fractions of the input, classes and scores [1, N], and their number [1].

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/console.hpp"
#include "cli/labels.hpp"
#include "cli/run/canvas.hpp"
#include "weft/graph/execution.hpp"

namespace weft::cli {

/// The positions of those outputs, whose order differs from one converter to another.
struct DetectorOutputs {
  std::size_t boxes = 0;
  std::size_t count = 0;
  /// The classes and the scores, which only their values tell apart.
  std::vector<std::size_t> lists;

  static std::optional<DetectorOutputs> find(const std::vector<Port>& ports) {
    const auto is_boxes = [](const Port& port) { return port.info.shape.rank() == 3; };
    const auto boxes = std::find_if(ports.begin(), ports.end(), is_boxes);
    if (ports.size() != 4 || boxes == ports.end()) return std::nullopt;
    const detail::Index most = boxes->info.shape[1];
    const auto shaped = [&](const Shape& shape) {
      std::vector<std::size_t> positions;
      for (std::size_t position = 0; position < ports.size(); ++position) {
        if (ports[position].info.shape == shape) positions.push_back(position);
      }
      return positions;
    };
    if (shaped({1, most, 4}).empty() || shaped({1}).empty() || shaped({1, most}).size() != 2)
      return std::nullopt;
    return DetectorOutputs{shaped({1, most, 4})[0], shaped({1})[0], shaped({1, most})};
  }
};

struct Detection {
  float score;
  std::size_t class_index;
  std::string label;
  ImageBox box;
};

inline std::vector<Detection> read_detections(const Execution& execution, const DetectorOutputs& outputs,
                                              const std::vector<std::string>& labels, float min_score) {
  const auto is_class = [](float value) {
    return value >= 0 && value <= INT16_MAX && value == std::floor(value);
  };
  const std::vector<float> corners = real_values(execution.output(outputs.boxes));
  const float count = real_values(execution.output(outputs.count))[0];
  std::vector<float> classes = real_values(execution.output(outputs.lists[0]));
  std::vector<float> scores = real_values(execution.output(outputs.lists[1]));
  if (!std::all_of(classes.begin(), classes.end(), is_class)) std::swap(classes, scores);
  std::vector<Detection> found;
  for (std::size_t at = 0; at < scores.size() && static_cast<float>(at) < count; ++at) {
    if (!(scores[at] >= min_score) || !is_class(classes[at])) continue;
    const auto class_index = static_cast<std::size_t>(classes[at]);
    const float* const box = &corners[4 * at];
    found.push_back(
        {scores[at], class_index, label_of(labels, class_index), {box[1], box[0], box[3], box[2]}});
  }
  return found;
}

inline std::string format_detections(const std::vector<Detection>& found, float min_score) {
  if (found.empty()) return text("No box scores ", min_score, " or more. --min-score sets that.\n");
  TextTable table({{"Score", flush_right},
                   {"Class", flush_right},
                   {"Left", flush_right},
                   {"Top", flush_right},
                   {"Right", flush_right},
                   {"Bottom", flush_right},
                   {found[0].label.empty() ? "" : "Label"}});
  for (const auto& [score, class_index, label, box] : found) {
    table.add_row({fixed(score, 4), text(class_index), fixed(box.left, 3), fixed(box.top, 3),
                   fixed(box.right, 3), fixed(box.bottom, 3), label});
  }
  return table.str();
}

/// The best box is drawn last, over the others.
inline void draw_detections(Canvas& canvas, const std::vector<Detection>& found) {
  const Area seen = canvas.seen();
  const auto pixel = [](float fraction, int first, int extent) {
    constexpr float farthest = 4;
    detail::require(std::abs(fraction) < farthest, "--draw found a box with a side at ", fraction,
                    ", expected a fraction of the input");
    return first + static_cast<int>(std::lround(std::clamp(fraction, 0.F, 1.F) * static_cast<float>(extent)));
  };
  for (std::size_t row = found.size(); row-- > 0;) {
    const auto& [score, class_index, label, box] = found[row];
    const Area area{pixel(box.left, seen.left, seen.width()), pixel(box.top, seen.top, seen.height()),
                    pixel(box.right, seen.left, seen.width()), pixel(box.bottom, seen.top, seen.height())};
    canvas.outline(area, color_of(row));
    canvas.caption(area.left, area.top, text(class_name(label, class_index), ' ', fixed(score, 2)),
                   color_of(row));
  }
}

}  // namespace weft::cli
