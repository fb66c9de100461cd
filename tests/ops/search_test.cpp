#include <cstdint>
#include <limits>

#include "ops/cases.hpp"
#include "weft/cpu/non_max_suppression.hpp"
#include "weft/cpu/non_zero.hpp"
#include "weft/cpu/top_k.hpp"

namespace weft::test::search_test {
namespace {

using Floats = Tensor<float>;
using Ints = Tensor<std::int32_t>;
using Longs = Tensor<std::int64_t>;

TEST_CASE("TopK puts NaN first and the earlier of equal elements before the later") {
  const Problem problem{.inputs = {row({1.F, 3.F, -0.F, not_a_number, 3.F, 0.F, -infinity})}};
  check_expected(TopKParams{.k = 4}, problem, {row({not_a_number, 3.F, 3.F, 1.F}), row({3, 1, 4, 0})}, exact);
  check_expected(TopKParams{.k = 4, .smallest = true}, problem,
                 {row({not_a_number, -infinity, 0.F, 0.F}), row<std::int64_t>({3, 6, 2, 5})}, exact);
  check_expected(TopKParams{.k = 0}, problem, {Floats({0}), Ints({0})}, exact);
}

TEST_CASE("TopK tells apart integers that a double cannot") {
  using Limits = std::numeric_limits<std::int64_t>;
  check_expected(TopKParams{.k = 2}, {.inputs = {row({Limits::max() - 1, Limits::min(), Limits::max()})}},
                 {row({Limits::max(), Limits::max() - 1}), row({2, 0})}, exact);
}

TEST_CASE("TopK agrees with the reference") {
  for (int seed = 0; seed < 8; ++seed) {
    for (const DataType type : types_of(TopKParams{})) {
      Random random(seed);
      const int length = random.edge_size();
      const bool last = random.chance();
      const Shape shape = last ? Shape{seed == 0 ? 200 : 3, length} : Shape{2, length, 3};
      const TopKParams params{.k = random.pick({1, std::min(length, 5), length / 2, length}),
                              .axis = last ? -1 : 1,
                              .smallest = random.chance()};
      const TensorInfo input = random.info(type, shape);
      const TensorInfo indices{random.pick({DataType::int32, DataType::int64}), {}};
      check_against_reference(params,
                              {.name = detail::text(type, ", seed ", seed),
                               .inputs = {random.tensor(input)},
                               .outputs = {input, indices}},
                              exact);
    }
  }
}

TEST_CASE("NonMaxSuppression keeps a box that only a dropped one overlaps") {
  const Floats boxes = Floats::from({1, 5, 4}, {0, 0, 1, 4, 1, 5, 0, 1, 0, 2, 1, 6, 3, 3, 3, 3, 3, 3, 3, 3});
  const Floats scores =
      Floats::from({1, 2, 5}, {0.9F, 0.8F, 0.7F, 0.25F, 0.25F, 0.5F, 0.6F, 0.5F, not_a_number, 0.2F});
  const NonMaxSuppressionParams params{.max_boxes = 4, .score_threshold = 0.25F};
  check_expected(params, {.inputs = {boxes, scores}},
                 {Ints::from({1, 2, 4}, {0, 2, 3, 4, 1, -1, -1, -1}), Ints::from({1, 2}, {4, 1})});
  check_expected(params, {.inputs = {Floats({1, 0, 4}), Floats({1, 1, 0})}},
                 {Ints::from({1, 1, 4}, {-1, -1, -1, -1}), Ints({1, 1})});
}

TEST_CASE("NonMaxSuppression agrees with the reference") {
  for (int seed = 0; seed < 16; ++seed) {
    Random random(seed);
    const int boxes = seed == 0 ? 800 : random.edge_size();
    const NonMaxSuppressionParams params{.max_boxes = random.pick({0, 1, 6, 20}),
                                         .iou_threshold = random.pick({0.F, 0.05F, 0.5F, 1.F}),
                                         .score_threshold = random.pick({-infinity, 0.3F})};
    const TensorInfo integers{DataType::int32, {}};
    check_against_reference(params, {.name = detail::text("seed ", seed),
                                     .inputs = {random.tensor({DataType::float32, {2, boxes, 4}}),
                                                with_special_values(random, {2, 3, boxes}, 3)},
                                     .outputs = {integers, integers}});
  }
}

TEST_CASE("NonZero lists coordinates in row-major order, and zeros after them") {
  check_expected(NonZeroParams{}, {.inputs = {Floats::from({2, 2}, {-0.F, not_a_number, 1e-40F, 0})}},
                 {Longs::from({4, 2}, {0, 1, 1, 0, 0, 0, 0, 0}), row({2})});
  check_expected(NonZeroParams{}, {.inputs = {Ints::from({}, {5})}}, {Longs({1, 0}), row({1})});
  check_expected(NonZeroParams{}, {.inputs = {Ints({3, 0})}}, {Longs({0, 2}), row({0})});
}

TEST_CASE("NonZero agrees with the reference") {
  Random random(1);
  for (const DataType type : all_types) {
    for (const Shape& shape : {Shape{9}, Shape{3, 1, 4, 5}}) {
      AnyTensor input(TensorInfo{type, shape});
      for (Index at = 0; at < shape.size(); ++at) {
        const AnyView element(detail::data_as(input.view()) + at * size_of(type), {type, {}});
        if (random.chance()) detail::copy_view(random.tensor({type, {}}), element);
      }
      check_against_reference(NonZeroParams{},
                              {.inputs = {input}, .outputs = {{DataType::int64, {}}, {DataType::int32, {}}}});
    }
  }
}

TEST_CASE("The functors of searches take two outputs") {
  const Cpu cpu;
  const Floats scores = Floats::from({1, 1, 3}, {1, 3, 2});
  TopK<float, Cpu, std::int64_t> top(cpu, {.k = 2});
  Floats values(top.output_shape(scores.shape()));
  Longs places(values.shape());
  top.prepare(scores.info(), values.info(), places.info());
  top(scores, values, places);
  CHECK(difference(places, Longs::from({1, 1, 2}, {1, 2})).empty());

  const Floats boxes = Floats::from({1, 3, 4}, {0, 0, 1, 1, 5, 5, 6, 6, 0, 0, 1, 1});
  NonMaxSuppression<float> suppress(cpu, {.max_boxes = 3});
  Ints kept(suppress.output_shape(boxes.shape(), scores.shape()));
  Ints counts(suppress.output_shape(boxes.shape(), scores.shape(), 1));
  suppress(boxes, scores, kept, counts);
  CHECK(difference(kept, Ints::from({1, 1, 3}, {1, 2, -1})).empty());
  CHECK(counts(0, 0) == 2);
}

TEST_CASE("Searches refuse what they cannot do") {
  const TensorInfo integers{DataType::int32, {}};
  const TensorInfo floats{DataType::float32, {}};
  check_refused(TopKParams{.k = 4}, {.inputs = {Floats({3})}, .outputs = {floats, integers}}, "k is 4");
  check_refused(TopKParams{}, {.inputs = {Floats({3})}, .outputs = {floats, floats}}, "index tensor");
  const Problem mismatched{.inputs = {Floats({1, 3, 4}), Floats({1, 3, 2})}, .outputs = {integers, integers}};
  check_refused(NonMaxSuppressionParams{}, mismatched, "box tensor");
  check_refused(NonMaxSuppressionParams{.iou_threshold = 2}, mismatched, "iou_threshold");
}

}  // namespace
}  // namespace weft::test::search_test
