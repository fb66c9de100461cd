#pragma once

// The operators that find elements.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <vector>

#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

template <ArgMinMaxKind Kind>
Terms convert_arg(const Node& node) {
  const Term x = node[0];
  const int axis = x.axis(node.integer("axis", 0));
  const auto first_of = [&](const Term& values) {
    return values.apply(ArgMinMaxParams{Kind, axis}, {}, {DataType::int64});
  };
  const Term index =
      node.flag("select_last_index") ? extent(x, axis) - 1 - first_of(flip(x, axis)) : first_of(x);
  return node.flag("keepdims", true) ? unsqueeze(index, std::vector{axis}) : index;
}

inline Terms convert_top_k(const Node& node) {
  const TopKParams start{.axis = node.integer("axis", -1), .smallest = !node.flag("largest", true)};
  const auto set = [](TopKParams& params, const Sizes& sizes) { params.k = sizes.integer(0); };
  return node.site().add(from_values(start, 1, set), {node[0], node.list(1, "k")}, {{}, {DataType::int64}});
}

inline Terms convert_non_zero(const Node& node) { return transpose(nonzero_rows(node[0]), {1, 0}); }

inline Terms convert_non_max_suppression(const Node& node) {
  require_rank(node[1], 3, 3);
  Term boxes = node[0];
  if (node.flag("center_point_box")) {
    const Term centres = slice(boxes, {.axis = -1, .end = 2});
    const Term reach = slice(boxes, {.axis = -1, .begin = 2}) / 2;
    boxes = concat({centres - reach, centres + reach}, -1);
  }
  const auto set = [](NonMaxSuppressionParams& params, const Sizes& sizes) {
    const auto given = [&](int index) { return sizes.values[index].size() > 0; };
    params.max_boxes =
        given(0) ? static_cast<int>(std::clamp<Index>(sizes.integer(0), 0, sizes.inputs[1].shape[2])) : 0;
    params.iou_threshold = given(1) ? load_element<float>(sizes.values[1], 0) : 0;
    // A score must be above the threshold. The next float after 0 is one that the processor may take as 0.
    if (!given(2)) return;
    const auto threshold = load_element<float>(sizes.values[2], 0);
    params.score_threshold =
        threshold == 0 ? std::numeric_limits<float>::min() : std::nextafter(threshold, Clamp{}.max);
  };
  const Term kept = boxes.apply(with_sizes(NonMaxSuppressionParams{}, 3, set),
                                {node[1], node.list(2), node.list(3), node.list(4)});
  const Term places = nonzero_rows(kept >= 0);
  const Term chosen = cast(kept.apply(GatherNdParams{}, places), DataType::int64);
  return concat({slice(places, {.axis = 1, .end = 2}), unsqueeze(chosen, std::vector{1})}, 1);
}

inline constexpr auto search_converters = std::to_array<Converter>({
    {"ArgMax", convert_arg<ArgMinMaxKind::max>, "axis keepdims select_last_index"},
    {"ArgMin", convert_arg<ArgMinMaxKind::min>, "axis keepdims select_last_index"},
    {"NonMaxSuppression", convert_non_max_suppression, "center_point_box", Domain::stored},
    {"NonZero", convert_non_zero, "", Domain::stored},
    {"TopK", convert_top_k, "axis k largest sorted"},
});

}  // namespace weft::inline v1::detail::onnx
