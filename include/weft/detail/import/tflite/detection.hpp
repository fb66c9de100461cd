#pragma once

// TFLite_Detection_PostProcess, the end of an SSD detector. Its inputs are the encoded boxes [B, N, 4 or
// more], the scores [B, N, classes], which may start with one for the background, and the anchors [N, 4]. Its
// outputs are the boxes, classes and scores of the detections, and their number.

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "weft/detail/import/tflite/composing.hpp"
#include "weft/detail/import/tflite/custom_options.hpp"
#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

class DetectionConverter {
 public:
  explicit DetectionConverter(const Node& node)
      : node_(node),
        options_(node),
        classes_(options_.integer("num_classes")),
        most_(options_.integer("max_detections")),
        labels_(options_.integer("max_classes_per_detection")) {
    node.check(classes_ > 0 && most_ > 0 && labels_ > 0 && Index{most_} * labels_ <= range_of<int>.max,
               "it finds ", most_, " boxes with ", labels_, " of ", classes_,
               " classes, expected positive numbers");
  }

  void convert() const {
    const Value boxes = decoded_boxes();
    const Detections found =
        options_.flag("use_regular_nms") ? suppress_each_class(boxes) : suppress_once(boxes);
    const Value filled = is_filled(found.boxes);
    const Value zero = scalar_value(node_, 0);
    const auto or_zero = [&](Value keep, Value value) { return add(SelectParams{}, {keep, value, zero}); };
    node_.set_outputs({or_zero(with_new_axis(node_, filled, -1), pick(boxes, found.boxes)),
                       or_zero(filled, as_plain(node_, found.classes, DataType::float32)),
                       or_zero(filled, found.scores), as_plain(node_, found.count, DataType::float32)});
  }

 private:
  /// Each is [B, places] but the count, which is [B]. A place that is not filled has the box -1.
  struct Detections {
    Value boxes;
    Value classes;
    Value scores;
    Value count;
  };

  static constexpr double lowest_score = -std::numeric_limits<double>::infinity();

  Value add(Operation operation, std::vector<Value> inputs) const {
    return node_.add(std::move(operation), std::move(inputs));
  }

  Value integer(int value) const { return scalar_value(node_, value, DataType::int32); }
  Value flattened(Value lists) const {
    return add(ReshapeParams{{ReshapeParams::keep, ReshapeParams::infer}}, {lists});
  }
  Value is_filled(Value indices) const {
    return compared(node_, indices, ComparisonKind::greater_equal, integer(0));
  }

  /// Takes from each of a batch of lists by its own indices, where -1 takes the first entry.
  Value pick(Value lists, Value indices, int batch_dims = 1) const {
    return add(GatherParams{.axis = batch_dims, .batch_dims = batch_dims},
               {lists, add(MaximumParams{}, {indices, integer(0)})});
  }

  /// Extends the last axis.
  Value padded(Value lists, int count, double value) const {
    if (count == 0) return lists;
    Ints after(node_.graph().info(lists).shape.rank());
    after.back() = count;
    return add(PadParams{.pads = {.after = after}, .value = value}, {lists});
  }

  /// A box is coded as the shift of its anchor's centre and the logarithm of its stretch, each times a scale.
  /// The result is (top, left, bottom, right).
  Value decoded_boxes() const {
    node_.check(node_.shape(0, 3).back() >= 4 && node_.shape(2, 2) == Shape{node_.shape(0)[1], 4},
                "the boxes are ", node_.info(0), " and the anchors ", node_.info(2),
                ", expected four numbers of each for a box");
    const auto code = [&](int first, const char* along_height, const char* along_width) {
      const Value stored = add(SliceParams{{0, 0, first}, {-1, -1, 2}}, {node_.input(0)});
      const auto scales = Tensor<float>::from({2}, {options_.real(along_height), options_.real(along_width)});
      return add(DivParams{}, {as_real(node_, stored), node_.graph().constant(scales, node_.name())});
    };
    const std::vector<Value> anchors =
        node_.add_layer(SplitterParams{.axis = 1, .parts = 2}, {as_real(node_, node_.input(2))});
    const Value anchor_sizes = anchors[1];
    const Value shifts = add(MulParams{}, {code(0, "y_scale", "x_scale"), anchor_sizes});
    const Value centres = add(AddParams{}, {shifts, anchors[0]});
    const Value halves = add(MulParams{}, {add(ExpParams{}, {code(2, "h_scale", "w_scale")}),
                                           add(MulParams{}, {anchor_sizes, scalar_value(node_, 0.5)})});
    return add(ConcatParams{-1}, {add(SubParams{}, {centres, halves}), add(AddParams{}, {centres, halves})});
  }

  /// The scores as they are stored, without the background's.
  Value class_scores() const {
    const Index background = node_.shape(1, 3).back() - classes_;
    node_.check(background == 0 || background == 1, "the scores are ", node_.info(1), ", expected ", classes_,
                " classes and at most a background");
    if (background == 0) return node_.input(1);
    return add(SliceParams{{0, 0, 1}, {-1, -1, classes_}}, {node_.input(1)});
  }

  /// The indices [B, lists, `most`] and the counts [B, lists] of the survivors, from scores [B, lists, N].
  std::vector<Value> suppress(Value boxes, Value scores, int most) const {
    return node_.add_layer(NonMaxSuppressionParams{.max_boxes = most,
                                                   .iou_threshold = options_.real("nms_iou_threshold"),
                                                   .score_threshold = options_.real("nms_score_threshold")},
                           {boxes, scores});
  }

  /// The fast mode: boxes compete by their best score. Only those that survive have their classes ranked.
  Detections suppress_once(Value boxes) const {
    const Value scores = class_scores();
    const Value best = as_real(node_, add(ReduceParams{ReduceKind::max, {2}}, {scores}));
    const std::vector<Value> kept = suppress(boxes, with_new_axis(node_, best, 1), most_);
    const Value survivors = flattened(kept[0]);
    const int ranked = std::min(labels_, classes_);
    const std::vector<Value> top =
        node_.add_layer(TopKParams{ranked}, {as_real(node_, pick(scores, survivors))});
    const auto spread = [&](Value lists) { return flattened(padded(lists, labels_ - ranked, -1)); };
    return {.boxes = spread(add(TileParams{{1, 1, ranked}}, {with_new_axis(node_, survivors, -1)})),
            .classes = spread(top[1]),
            .scores = spread(top[0]),
            .count = add(ReshapeParams{{ReshapeParams::keep}}, {kept[1]})};
  }

  /// The regular mode: boxes compete within each class, and the best survivors of all classes are taken.
  Detections suppress_each_class(Value boxes) const {
    constexpr int usual_per_class = 100;
    const int per_class = std::min(options_.integer("detections_per_class", usual_per_class), most_);
    node_.check(per_class > 0, "detections_per_class is ", per_class, ", expected at least 1");
    const Value scores = as_real(node_, add(TransposeParams{{0, 2, 1}}, {class_scores()}));
    const std::vector<Value> kept = suppress(boxes, scores, per_class);
    const Value kept_scores = add(
        SelectParams{}, {is_filled(kept[0]), pick(scores, kept[0], 2), scalar_value(node_, lowest_score)});
    const int ranked = static_cast<int>(std::min<Index>(most_, Index{classes_} * per_class));
    const std::vector<Value> top = node_.add_layer(TopKParams{ranked}, {flattened(kept_scores)});
    const auto spread = [&](Value lists) { return padded(lists, most_ * labels_ - ranked, -1); };
    return {
        .boxes = spread(pick(flattened(kept[0]), top[1])),
        .classes = spread(add(DivParams{}, {top[1], integer(per_class)})),
        .scores = spread(top[0]),
        .count = add(MinimumParams{}, {add(ReduceParams{ReduceKind::sum, {1}}, {kept[1]}), integer(most_)})};
  }

  const Node& node_;
  CustomOptions options_;
  int classes_;
  int most_;
  /// The classes that each detection reports.
  int labels_;
};

inline constexpr auto detection_builtins = std::to_array<Builtin>({
    {"custom 'TFLite_Detection_PostProcess'", [](const Node& node) { DetectionConverter(node).convert(); }},
});

}  // namespace weft::inline v1::detail::tflite
