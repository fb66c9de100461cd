#include <cstdint>
#include <limits>

#include "ops/cases.hpp"
#include "weft/cpu/cum_sum.hpp"
#include "weft/cpu/scatter_nd.hpp"
#include "weft/cpu/update_slice.hpp"

namespace weft::test::scatter_test {
namespace {

using Floats = Tensor<float>;
using Ints = Tensor<std::int32_t>;

AnyTensor random_indices(Random& random, const Shape& shape, int low, int high) {
  AnyTensor indices(TensorInfo{random.pick({DataType::int32, DataType::int64}), shape});
  for (Index at = 0; at < shape.size(); ++at) detail::store_integer(indices, at, random.integer(low, high));
  return indices;
}

TEST_CASE("ScatterNd folds the slices that share a place, and leaves the fold's start elsewhere") {
  const std::vector<AnyTensor> inputs{row({3, int_max, 9, 5}), Ints::from({4, 1}, {2, 2, -1, 0})};
  const auto check = [&](ReduceKind kind, std::initializer_list<std::int32_t> expected) {
    check_values(ScatterNdParams{.shape = {3}, .kind = kind, .skip_negative = true}, inputs, row(expected));
  };
  check(ReduceKind::sum, {5, 0, int_min + 2});
  check(ReduceKind::prod, {5, 1, int_max - 2});
  check(ReduceKind::min, {5, int_max, 3});
  check(ReduceKind::max, {5, int_min, int_max});
  check_values(ScatterNdParams{.shape = {2}}, {Floats({0, 1}), Ints({0, 1})}, Floats({2, 1}));
}

TEST_CASE("ScatterNd agrees with the reference") {
  for (int seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const DataType type = types_of(ScatterNdParams{})[seed % 3];
    const ScatterNdParams params{
        .shape = std::vector<int>(random.integer(0, 2), 4),
        .kind = random.pick({ReduceKind::sum, ReduceKind::prod, ReduceKind::min, ReduceKind::max}),
        .skip_negative = true};
    check_against_reference(params, {detail::text("seed ", seed),
                                     {random.tensor({type, {2, 7, random.edge_size(40)}}),
                                      random_indices(random, {2, 7, params.shape.size()}, -1, 3)}});
  }
}

TEST_CASE("ScatterNd checks every index before it writes") {
  ScatterNd<float> scatter(Cpu(), {.shape = {2}});
  Floats output = Floats::from({2}, {7, 8});
  for (const int index : {-1, 2}) {
    const Ints indices = Ints::from({2, 1}, {0, index});
    CHECK_THROWS_WITH(scatter(Floats({2}), indices, output), mentions(detail::text("an index is ", index)));
    check_refused(scatter.params(), {.inputs = {Floats({2}), indices}}, "an index is");
  }
  CHECK(output(0) == 7);
  check_refused(ScatterNdParams{.shape = {2, 3}}, {.inputs = {Floats({1, 4}), Ints({1, 1})}},
                "shape is [2, 3]");
  check_refused(ScatterNdParams{.shape = {2}}, {.inputs = {Floats({3}), Ints({2, 1})}}, "the updates");
  check_refused(ScatterNdParams{.kind = ReduceKind::mean}, {.inputs = {Floats({3}), Ints({3, 0})}}, "kind");
}

TEST_CASE("UpdateSlice clamps its start, and runs in place") {
  Floats cache = Floats::from({2, 3}, {0, 1, 2, 3, 4, 5});
  const Floats patch = Floats::from({1, 2}, {8, 9});
  const Ints start = Ints::from({2}, {-4, int_max});
  const Floats expected = Floats::from({2, 3}, {0, 8, 9, 3, 4, 5});
  check_values(UpdateSliceParams{}, {cache, patch, start}, expected);
  UpdateSlice<float> update{Cpu()};
  update(cache, patch, start, cache);
  CHECK(difference(cache, expected).empty());
  update(Floats({2, 3}), cache, start, cache);
  CHECK(difference(cache, expected).empty());
  check_refused(UpdateSliceParams{}, {.inputs = {patch, cache, start}}, "fits into");
}

TEST_CASE("UpdateSlice agrees with the reference") {
  for (int seed = 0; seed < 36; ++seed) {
    Random random(seed);
    const DataType type = all_types[seed % all_types.size()];
    Shape whole;
    Shape part;
    for (int axis = 0; axis < seed % 4; ++axis) {
      whole.push_back(random.integer(1, 6));
      part.push_back(random.integer(seed % 5 == 0 ? 0 : 1, static_cast<int>(whole.back())));
    }
    check_against_reference(UpdateSliceParams{},
                            {detail::text("seed ", seed),
                             {random.tensor({type, whole}), random.tensor({type, part}),
                              random_indices(random, {whole.rank()}, -1, 5)}},
                            exact);
  }
}

TEST_CASE("CumSum sums in either direction, with or without each element") {
  const AnyTensor terms = row({1, 2, int_max});
  check_values(CumSumParams{}, {terms}, row({1, 3, int_min + 2}));
  check_values(CumSumParams{.exclusive = true}, {terms}, row({0, 1, 3}));
  check_values(CumSumParams{.exclusive = true, .reverse = true}, {terms}, row({int_min + 1, int_max, 0}));
}

TEST_CASE("CumSum agrees with the reference") {
  for (int seed = 0; seed < 24; ++seed) {
    Random random(seed);
    const DataType type = types_of(CumSumParams{})[seed % 3];
    const Shape shape = seed == 1 ? Shape{40, 25, 20} : Shape{3, random.integer(1, 9), random.edge_size(40)};
    check_against_reference(CumSumParams{seed % 4 - 2, random.chance(), random.chance()},
                            {detail::text("seed ", seed), {random.tensor({type, shape})}}, exact);
  }
}

}  // namespace
}  // namespace weft::test::scatter_test
