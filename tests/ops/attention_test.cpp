#include "weft/cpu/attention.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>

#include "ops/cases.hpp"
#include "support/allocations.hpp"
#include "support/device_kind.hpp"
#include "weft/cpu/rotary_embedding.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::attention_test {
namespace {

using Floats = Tensor<float>;

constexpr float ln2 = std::numbers::ln2_v<float>;
constexpr float lowest = std::numeric_limits<float>::lowest();

Shape heads_shape(bool steps_first, int batch, int heads, int steps, int size) {
  return steps_first ? Shape{batch, steps, heads * size} : Shape{batch, heads, steps, size};
}

/// With a scale of ln 2, the queries give the three keys the weights 1:2:4 and 4:2:1.
struct Worked {
  Floats query = Floats::from({1, 1, 2, 1}, {1, -1});
  Floats key = Floats::from({1, 1, 3, 1}, {0, 1, 2});
  Floats value = Floats::from({1, 1, 3, 1}, {21, 42, 84});

  void check(AttentionParams params, std::vector<AnyTensor> more, float first, float second) const {
    params.scale = ln2;
    more.insert(more.begin(), {query, key, value});
    check_values(params, more, Floats::from({1, 1, 2, 1}, {first, second}), Tolerance{0, 1e-6});
  }
};

TEST_CASE("Attention follows its definition") {
  const Worked worked;
  worked.check({}, {}, 63, 36);
  worked.check({.causal = true}, {}, 35, 36);
  worked.check({.causal = true, .first_position = 0}, {}, 21, 28);
  worked.check({.causal = true, .first_position = -1}, {}, 0, 21);
  worked.check({.causal = true, .window = 2}, {}, 35, 56);
  worked.check({}, {row<std::int32_t>({2})}, 35, 28);
  worked.check({.causal = true}, {row<std::int32_t>({2})}, 21, 28);
  worked.check({}, {row({true, false, true})}, 71.4F, 33.6F);
  worked.check({}, {row({2 * ln2, ln2, 0.F})}, 49, 28);
  worked.check({.soft_cap = 1e-9F}, {}, 49, 49);
}

TEST_CASE("A query that is masked whole stays finite") {
  const Worked worked;
  worked.check({}, {row({lowest})}, 49, 49);
  worked.check({}, {row({-infinity})}, 0, 0);
  worked.check({}, {row({false})}, 0, 0);
  worked.check({.masked_score = lowest}, {row({false})}, 49, 49);
  worked.check({}, {row<std::int32_t>({0})}, 0, 0);

  // Blocks of keys that are masked whole come before, after and in place of those that count.
  const DeviceKind kind(true);
  Random random(1);
  for (const float hidden : {lowest, -infinity}) {
    for (const int queries : {1, 20}) {
      Floats mask({3, 1, 1, 200});
      std::fill(mask.begin(), mask.end(), hidden);
      mask(0, 0, 0, 199) = mask(0, 0, 0, 198) = mask(1, 0, 0, 3) = 0;
      const AnyTensor keys = random.tensor({DataType::float32, {1, 1, 200, 1}});
      const AnyTensor query = random.tensor({DataType::float32, {3, 1, queries, 1}});
      check_against_reference(AttentionParams{}, {"masked blocks", {query, keys, keys, mask}});
    }
  }
}

/// The sizes of a head come from a short list, since each pair of them is an OpenCL program.
void check_random_attention(Random& random, DataType type, int size, int value_size) {
  const int batch = random.integer(1, 2);
  const int key_heads = random.integer(1, 2);
  const int heads = key_heads * random.pick({1, 1, 3});
  const int queries = random.chance(0.4F) ? random.integer(1, 3) : random.edge_size(70);
  const int keys = random.pick({1, 5, 16, 33, 96, 97, 200});
  const int key_batch = random.chance(0.2F) ? 1 : batch;
  AttentionParams params{.heads = heads, .key_heads = key_heads, .causal = random.chance()};
  if (random.chance(0.3F)) params.scale = random.real(-1, 1);
  if (random.chance(0.2F)) params.soft_cap = 2;
  if (params.causal && random.chance(0.3F)) params.window = random.integer(1, 100);
  if (params.causal && random.chance(0.3F)) params.first_position = random.integer(-2, keys);

  Problem problem{.name = detail::text(type, ", ", queries, " queries, ", keys, " keys, heads of ", size)};
  problem.inputs = {
      random.tensor({type, heads_shape(random.chance(), batch, heads, queries, size)}, -2, 2),
      random.tensor({type, heads_shape(random.chance(), key_batch, key_heads, keys, size)}),
      random.tensor({type, heads_shape(random.chance(), key_batch, key_heads, keys, value_size)})};
  if (random.chance(0.6F)) {
    Shape mask;
    const std::array scores{batch, heads, queries, keys};
    for (int axis = random.integer(0, 3); axis < 4; ++axis)
      mask.push_back(random.chance(0.7F) ? scores[axis] : 1);
    problem.inputs.push_back(random.tensor({random.pick({type, DataType::boolean}), mask}, -3, 3));
  }
  if (random.chance(0.3F)) {
    Tensor<std::int32_t> lengths({random.pick({1, batch})});
    for (std::int32_t& length : lengths) length = random.integer(0, keys);
    problem.inputs.emplace_back(lengths);
  }
  check_against_reference(params, problem);
}

TEST_CASE("Attention agrees with the reference") {
  for (int seed = 0; seed < 60; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    const DeviceKind kind(seed % 2 == 0);
    if (seed % 3 == 0) check_random_attention(random, DataType::float32, 16, 16);
    if (seed % 3 == 1) check_random_attention(random, DataType::float32, 5, 19);
    if (seed % 3 == 2) check_random_attention(random, DataType::float16, 17, 4);
  }
}

TEST_CASE("Attention takes wide heads, and more queries than one task holds") {
  const DeviceKind kind(GENERATE(false, true));
  Random random(2);
  const auto tensor = [&](int steps, int size) {
    return random.tensor({DataType::float32, {1, 1, steps, size}});
  };
  for (const int queries : {1, 9})
    check_against_reference(AttentionParams{},
                            {"wide", {tensor(queries, 130), tensor(7, 130), tensor(7, 133)}});
  for (const AttentionParams& params : {AttentionParams{}, {.causal = true}, {.causal = true, .window = 50}})
    check_against_reference(params, {"long", {tensor(290, 16), tensor(300, 16), tensor(300, 16)}});
}

TEST_CASE("Attention holds on large scores, passes NaN on, and takes empty tensors") {
  const DeviceKind kind(true);
  Random random(3);
  for (const int queries : {2, 20}) {
    Floats rising({1, 1, 200, 1});
    for (int key = 0; key < 200; ++key) rising(0, 0, key, 0) = 512.0F * static_cast<float>(key);
    const AnyTensor query = random.tensor({DataType::float32, {1, 1, queries, 1}}, -9, 9);
    const AnyTensor value = random.tensor(rising.info());
    check_against_reference(AttentionParams{}, {"large", {query, rising, value}});
    rising(0, 0, 100, 0) = not_a_number;
    check_against_reference(AttentionParams{}, {"NaN", {query, rising, value}});
    const Floats no_keys({1, 1, 0, 1});
    check_values(AttentionParams{}, {query, no_keys, no_keys}, Floats(query.shape()));
    check_values(AttentionParams{}, {no_keys, query, query}, no_keys);
  }
}

TEST_CASE("The scratch of an attention does not grow with its steps") {
  Attention<float> attention{Cpu()};
  const TensorInfo few{DataType::float32, {1, 1, 2, 64}};
  const TensorInfo many{DataType::float32, {1, 1, 4096, 64}};
  attention.prepare(few, few, few, few);
  CHECK(count_allocations([&] { attention.prepare(many, many, many, many); }) == 0);
}

/// Feeds 5 steps in three calls, and compares each with the steps of one causal attention over them all.
template <class Context>
void check_cache(const Context& context, const auto& put, const auto& get) {
  const AttentionParams params{.heads = 2, .key_heads = 1, .causal = true};
  Random random(4);
  const AnyTensor query = random.tensor({DataType::float32, {2, 5, 32}});
  const AnyTensor key = random.tensor({DataType::float32, {2, 5, 16}});
  const AnyTensor value = random.tensor({DataType::float32, {2, 5, 16}});
  const AnyTensor whole = run_reference(params, {.inputs = {query, key, value}})[0];
  const auto steps_of = [](const AnyTensor& tensor, int first, int count) {
    const TensorView<const float> all = tensor.as<float>();
    const Shape shape{2, count, all.shape()[2]};
    return Floats(TensorView<const float>(&all(0, first, 0), shape).with_strides(all.strides()));
  };
  Attention<float, Context> attention(context, params);
  auto cache = attention.make_cache(2, 6, 16);
  const auto feed = [&](int first, int count) {
    auto output = put(Floats({2, count, 32}));
    attention(put(steps_of(query, first, count)), put(steps_of(key, first, count)),
              put(steps_of(value, first, count)), cache, output);
    CHECK(difference(get(output), steps_of(whole, first, count), {1e-5, 1e-5}).empty());
  };
  feed(0, 3);
  feed(3, 1);
  const auto saved = cache;
  feed(4, 1);
  CHECK_THROWS_WITH(feed(0, 2), mentions("holds 5 steps and is given 2 more, expected at most 6"));
  CHECK(cache.length() == 5);
  cache.truncate(2);
  feed(2, 3);
  cache = saved;
  feed(4, 1);
  CHECK_THROWS_WITH(cache.truncate(6), mentions("expected 0 to 5"));
}

TEST_CASE("A cache gives what one attention over all the steps does") {
  check_cache(Cpu(), std::identity{}, std::identity{});
#if WEFT_TEST_OPENCL
  check_cache(
      gpu(), [](const Floats& tensor) { return gpu().upload(tensor); },
      [](const DeviceTensor<float>& tensor) { return gpu().download(tensor); });
#endif
}

TEST_CASE("Appending to a cache allocates nothing") {
  Attention<float> attention(Cpu(), {.heads = 1});
  auto cache = attention.make_cache(1, 8, 4);
  const Floats step({1, 1, 4});
  const Tensor<bool> mask({8});
  Floats output(step.shape());
  attention(step, step, step, mask, cache, output);
  CHECK(count_allocations([&] { attention(step, step, step, mask, cache, output); }) == 0);
}

TEST_CASE("Attention refuses wrong parameters and shapes") {
  const Floats x({2, 4, 3, 8});
  const Floats rows({2, 3, 8});
  const auto refused = [](const AttentionParams& params, std::vector<AnyTensor> inputs, const char* message) {
    check_refused(params, {.inputs = std::move(inputs)}, message);
  };
  refused({}, {x, x}, "expected a query, a key and a value");
  refused({}, {rows, rows, rows}, "the number of heads is not set");
  refused({.heads = 3}, {rows, rows, rows}, "split into 3 heads");
  refused({.heads = 2}, {x, x, x}, "expected 2 heads");
  refused({}, {x, Floats({2, 3, 3, 8}), Floats({2, 3, 3, 8})}, "a multiple of the key's 3");
  refused({}, {x, Floats({2, 4, 3, 7}), x}, "heads of the size 7");
  refused({}, {x, x, Floats({2, 4, 2, 8})}, "the batch and the steps of the key");
  refused({}, {x, x, x, Floats({2, 3})}, "broadcasts to [2, 4, 3, 3]");
  refused({}, {x, x, x, Tensor<half>({3})}, "the mask has the type float16");
  refused({}, {x, x, x, row({0.F}), row({0.F})}, "found 5 inputs");
  refused({}, {x, x, x, row<std::int32_t>({1, 1, 1})}, "expected [1] or [2]");
  refused({}, {x, x, x, row<std::int32_t>({4})}, "a length is 4, expected 0 to 3");
  refused({.window = 2}, {x, x, x}, "only with causal");
  refused({.scale = infinity}, {x, x, x}, "scale is inf");
}

TEST_CASE("RotaryEmbedding follows its definition") {
  const Floats x = Floats::from({1, 1, 1, 5}, {1, 2, 3, 4, 5});
  const Floats cosines = Floats::from({1, 2}, {0, 2});
  const Floats sines = Floats::from({1, 2}, {1, 3});
  const auto gives = [](std::initializer_list<float> values) { return Floats::from({1, 1, 1, 5}, values); };
  check_values(RotaryEmbeddingParams{}, {x, cosines, sines}, gives({-3, -8, 1, 14, 5}));
  check_values(RotaryEmbeddingParams{.interleaved = true}, {x, cosines, sines}, gives({-2, 1, -6, 17, 5}));
  check_values(RotaryEmbeddingParams{.per_element = true}, {x, cosines, sines}, gives({-2, 7, 3, 4, 5}));
  check_values(RotaryEmbeddingParams{},
               {x, Floats::from({2, 1}, {0, 2}), Floats::from({2, 1}, {1, 3}), row<std::int64_t>({1})},
               gives({-4, 7, 3, 4, 5}));
}

TEST_CASE("RotaryEmbedding agrees with the reference") {
  for (int seed = 0; seed < 40; ++seed) {
    INFO("seed " << seed);
    Random random(seed);
    const DataType type = seed % 2 == 0 ? DataType::float32 : DataType::float16;
    const RotaryEmbeddingParams params{random.integer(1, 3), random.chance(), random.chance(0.3F)};
    const int steps = random.pick({1, 3, 70});
    const int pairs = random.edge_size(33);
    const int width = params.per_element ? 2 * pairs : pairs;
    const int size = 2 * pairs + random.pick({0, 0, 3});
    const bool has_positions = random.chance();
    const Shape table = has_positions ? Shape{7, width}
                                      : random.pick<Shape>({{steps, width},
                                                            {2, steps, width},
                                                            {1, params.heads, 1, width},
                                                            {2, params.heads, steps, width}});
    Problem problem{"rotary",
                    {random.tensor({type, heads_shape(random.chance(), 2, params.heads, steps, size)}),
                     random.tensor({type, table}), random.tensor({type, table})}};
    if (has_positions) {
      const DataType index = type == DataType::float32 ? DataType::int64 : DataType::int32;
      AnyTensor positions(TensorInfo{index, random.pick<Shape>({{steps}, {2, steps}})});
      for (Index at = 0; at < positions.shape().size(); ++at)
        detail::store_integer(positions, at, random.integer(0, 6));
      problem.inputs.push_back(positions);
    }
    check_against_reference(params, problem);
  }
}

TEST_CASE("RotaryEmbedding runs in place, and refuses wrong tables and positions") {
  Floats x = Floats::from({1, 1, 1, 2}, {1, 2});
  const Floats cosines = Floats::from({2, 1}, {1, 0});
  const Floats sines = Floats::from({2, 1}, {0, 1});
  RotaryEmbedding<float> rotate{Cpu()};
  rotate(x, cosines, sines, row<std::int32_t>({1}), x);
  CHECK(difference(x, Floats::from(x.shape(), {-2, 1})).empty());
  CHECK_THROWS_WITH(rotate(x, cosines, sines, row<std::int32_t>({2}), x), mentions("a position is 2"));
  CHECK_THROWS_WITH(rotate(x, cosines, sines, x), mentions("the angles are given for [2]"));
  CHECK_THROWS_WITH(rotate(x, Floats({1, 2}), Floats({1, 2}), x), mentions("the tables rotate 4 elements"));
#if WEFT_TEST_OPENCL
  const auto on_device = gpu().upload(x);
  RotaryEmbedding<float, OpenCL> device_rotate(gpu());
  device_rotate(on_device, gpu().upload(cosines), gpu().upload(sines),
                gpu().upload(Tensor<std::int64_t>::from({1}, {-1})), on_device);
  CHECK_THROWS_WITH(gpu().wait(), mentions("a position is -1"));
#endif
}

}  // namespace
}  // namespace weft::test::attention_test
