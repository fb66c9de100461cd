#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "weft/detail/families/search/box.hpp"
#include "weft/detail/families/search/functor.hpp"
#include "weft/detail/operator/quantized_arithmetic.hpp"

namespace weft::inline v1 {

struct NonMaxSuppressionParams {
  /// The most boxes that one class of one image keeps.
  int max_boxes = 100;
  /// A box is dropped if its intersection over union with a kept box is above this.
  float iou_threshold = 0.5F;
  /// A box is dropped if its score is below this, or NaN.
  float score_threshold = -std::numeric_limits<float>::infinity();
};

template <>
struct detail::Definition<NonMaxSuppressionParams> : HostDefinition<"NonMaxSuppression"> {
  using Types = TypeList<float>;
  static constexpr int input_count = 2;

  static int output_count(const NonMaxSuppressionParams& /*params*/) { return 2; }

  static void check_setup(const NonMaxSuppressionParams& params, DataType /*type*/, Infos /*weights*/) {
    require(params.max_boxes >= 0, "max_boxes is ", params.max_boxes, ", expected at least 0");
    require(params.iou_threshold >= 0 && params.iou_threshold <= 1, "iou_threshold is ", params.iou_threshold,
            ", expected 0 to 1");
    require(!is_nan(params.score_threshold), "score_threshold is NaN, expected a number");
  }

  static Shape output_shape(const NonMaxSuppressionParams& params, const Operands& operands, int index) {
    require.rank(operands.inputs[1], "the score tensor", 3);
    const Shape& scores = operands.inputs[1].shape;
    require.shape(operands.inputs[0], "the box tensor", {scores[0], scores[2], BoundingBox::coordinates});
    return index == 0 ? Shape{scores[0], scores[1], params.max_boxes} : Shape{scores[0], scores[1]};
  }

  static DataType output_type(const NonMaxSuppressionParams& /*params*/, const Operands& /*operands*/,
                              int /*index*/) {
    return DataType::int32;
  }

  static void check_types(const NonMaxSuppressionParams& /*params*/, const Operands& operands,
                          Infos outputs) {
    require.type(operands.inputs[1], "the score tensor", DataType::float32);
    for (const TensorInfo& output : outputs) check_plain(output, "an output", DataType::int32);
  }

  static void reference(const NonMaxSuppressionParams& params, const ReferenceCall& call) {
    const Index classes = call.inputs[1].shape()[1];
    const Index boxes = call.inputs[1].shape()[2];
    for (Index list = 0; list < call.outputs[1].shape().size(); ++list) {
      std::vector<std::int32_t> kept = survivors(
          params, data_as<float>(call.inputs[0]) + list / classes * boxes * BoundingBox::coordinates,
          data_as<float>(call.inputs[1]) + list * boxes, boxes);
      data_as<std::int32_t>(call.outputs[1])[list] = static_cast<std::int32_t>(kept.size());
      kept.resize(params.max_boxes, -1);
      std::copy(kept.begin(), kept.end(), data_as<std::int32_t>(call.outputs[0]) + list * params.max_boxes);
    }
  }

 private:
  static std::vector<std::int32_t> survivors(const NonMaxSuppressionParams& params, const float* corners,
                                             const float* scores, Index boxes) {
    const auto box = [&](Index index) {
      return BoundingBox::between(corners + index * BoundingBox::coordinates);
    };
    std::vector<std::int32_t> left;
    for (std::int32_t index = 0; index < boxes; ++index) {
      if (!is_nan(scores[index]) && scores[index] >= params.score_threshold) left.push_back(index);
    }
    std::vector<std::int32_t> kept;
    while (!left.empty() && std::ssize(kept) < params.max_boxes) {
      const std::int32_t best = *std::max_element(left.begin(), left.end(),
                                                  [&](Index a, Index b) { return scores[a] < scores[b]; });
      kept.push_back(best);
      std::erase_if(left, [&](Index other) {
        return other == best || box(best).overlap(box(other)) > params.iou_threshold;
      });
    }
    return kept;
  }
};

/// Keeps, for each class of each image, the best boxes that no better one overlaps:
/// `suppress(boxes, scores, indices, counts)`. The boxes [B, N, 4] are two opposite corners each, such as
/// (top, left, bottom, right), and the scores are [B, classes, N]. The indices [B, classes, `max_boxes`] name
/// the kept boxes, best first, and are -1 past the counts [B, classes]. Of equal scores the earlier wins.
template <detail::TypeOf<NonMaxSuppressionParams> T, class Context = Cpu>
using NonMaxSuppression =
    detail::SearchFunctor<NonMaxSuppressionParams, Context, std::int32_t, std::int32_t, T, T>;

}  // namespace weft::inline v1
