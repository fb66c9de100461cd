#include <algorithm>
#include <limits>

#include "graph/support.hpp"
#include "support/backends.hpp"
#include "weft/graph/backends/opencl.hpp"
#include "weft/graph/shape_of.hpp"

namespace weft::test::transformer_test {
namespace {

constexpr int keep = ReshapeParams::keep;
constexpr int infer = ReshapeParams::infer;
constexpr float lowest = std::numeric_limits<float>::lowest();

using Shapes = std::vector<Shape>;

/// Spells operators out as exporters do.
struct Exporter : Builder {
  Value add(Operation operation, std::same_as<Value> auto... inputs) {
    return graph.add(operation, inputs...);
  }
  Value number(float value) { return graph.constant(Tensor<float>::from({}, {value})); }
  Value reshape(Value x, std::vector<int> shape) { return add(ReshapeParams{std::move(shape)}, x); }
  Value transpose(Value x, std::vector<int> order) { return add(TransposeParams{std::move(order)}, x); }
  Value mean(Value x, std::vector<int> axes) { return add(MeanParams{std::move(axes), true}, x); }
  Value square(Value x) { return add(ActivationParams{ActivationKind::square}, x); }
  Value times(Value a, Value b) { return add(MulParams{}, a, b); }
  Value plus(Value a, Value b) { return add(AddParams{}, a, b); }
  Value minus(Value a, Value b) { return add(SubParams{}, a, b); }
  Value product(Value a, Value b) { return add(BatchMatMulParams{}, a, b); }
  Value inverse_root(Value variance) { return add(RsqrtParams{}, plus(variance, number(1e-3F))); }

  Value dense(Value x, int outputs) {
    return weighted(FullyConnectedParams{.keep_dims = true}, x, {outputs, shape(x).back()}, outputs);
  }

  /// From [batch, steps, heads * size] to [batch, heads, steps, size].
  Value split_heads(Value x, int heads) {
    return transpose(reshape(x, {keep, keep, heads, infer}), {0, 2, 1, 3});
  }
  Value merge_heads(Value x) { return reshape(transpose(x, {0, 2, 1, 3}), {keep, keep, infer}); }
  Value scores(Value query, Value key) { return product(query, transpose(key, {0, 1, 3, 2})); }
  Value weigh(Value logits, Value value) { return product(add(SoftmaxParams{}, logits), value); }

  /// The outputs for seeded inputs of these shapes, or nothing if the network refuses them.
  static std::optional<std::vector<AnyTensor>> run(const Network& network, const Shapes& shapes) {
    Random random(1);
    Execution execution(network);
    std::vector<AnyTensor> tensors;
    try {
      for (std::size_t index = 0; const Port& port : network.inputs())
        execution.bind_input(port.name,
                             tensors.emplace_back(random.tensor({port.info.type, shapes[index++]})));
      execution.run();
    } catch (const InvalidArgument&) {
      return std::nullopt;
    }
    std::vector<AnyTensor> outputs;
    for (const Port& port : network.outputs()) outputs.emplace_back(execution.output(port.name));
    return outputs;
  }

  /// The steps of the optimised network. It must agree with the plain one at the example shapes, at the
  /// others, and in what it refuses.
  Names optimized(Value result, const std::vector<Shapes>& others = {},
                  const std::vector<Shapes>& refused = {}, const BackendPointer& backend = cpu_backend()) {
    output(result);
    const Network network = compile(graph, {backend});
    const Network plain = compile(graph, {reference_backend()}, {.optimize = false});
    check_agreement(network, plain);
    for (const Shapes& shapes : others) {
      INFO("resized to " << to_string(shapes[0]));
      check_agreement(run(network, shapes).value(), run(plain, shapes).value());
    }
    for (const Shapes& shapes : refused) {
      CHECK(!run(plain, shapes));
      CHECK(!run(network, shapes));
    }
    Names steps = steps_of(network);
    std::erase(steps, "Copy");
    return steps;
  }
};

bool has(const Names& steps, const std::string& name) {
  return std::count(steps.begin(), steps.end(), name) > 0;
}

TEST_CASE("a layer normalisation is found however it is spelled") {
  Exporter net;
  const Value x = net.input({2, 6, 6});
  const int axis = GENERATE(-1, 2, 1);
  const Shape along = axis == 1 ? Shape{6, 1} : Shape{6};
  const Value scale = net.constant(along);
  const Value bias = net.constant(along);
  const Value mean = net.mean(x, {axis});
  const Value centered = net.minus(x, mean);
  const Value squares = net.mean(net.add(SquaredDifferenceParams{}, x, mean), {axis});
  Value result;
  SECTION("by PyTorch") {
    const Value variance = net.mean(net.add(PowParams{}, centered, net.number(2)), {axis});
    const Value root = net.add(SqrtParams{}, net.plus(variance, net.number(1e-3F)));
    result = net.plus(net.times(net.add(DivParams{}, centered, root), scale), bias);
  }
  SECTION("by TensorFlow") {
    const Value factor = net.times(net.inverse_root(squares), scale);
    result = net.plus(net.times(x, factor), net.minus(bias, net.times(mean, factor)));
  }
  SECTION("by Keras") {
    const Value variance = net.minus(squares, net.square(net.mean(centered, {axis})));
    result = net.times(centered, net.times(net.inverse_root(variance), scale));
  }
  const Shape broadcasts = axis == 1 ? Shape{2, 1, 3} : Shape{2, 3, 1};
  CHECK(net.optimized(result, {{{3, 6, 6}}, {broadcasts}}, {{{2, 5, 5}}}) == Names{"LayerNormalization"});
}

TEST_CASE("other normalisations are told from their near misses") {
  Exporter net;
  const Value x = net.input({2, 5, 5});
  const auto over_spread = [&](Value dividend, Value spread_of, const std::vector<int>& axes) {
    return net.times(dividend, net.inverse_root(net.mean(net.times(spread_of, spread_of), axes)));
  };
  const auto is_fused = [&](Value result) {
    const Names steps = net.optimized(result);
    return has(steps, "LayerNormalization") || has(steps, "RmsNormalization");
  };
  const Value centered = net.minus(x, net.mean(x, {-1}));
  SECTION("RMS") {
    CHECK(net.optimized(net.times(net.constant({5}), over_spread(x, x, {-1}))) == Names{"RmsNormalization"});
  }
  SECTION("trailing axes") { CHECK(net.optimized(over_spread(x, x, {2, 1})) == Names{"RmsNormalization"}); }
  SECTION("a scale along another axis stays") {
    CHECK(net.optimized(net.times(over_spread(centered, centered, {-1}), net.constant({5, 1}))) ==
          Names{"LayerNormalization", "Mul"});
  }
  SECTION("a mean along another axis stays") {
    CHECK(net.optimized(over_spread(centered, centered, {1})) == Names{"Mean", "Sub", "RmsNormalization"});
  }
  SECTION("leading axes") { CHECK(!is_fused(over_spread(x, x, {0, 1}))); }
  SECTION("a dividend that is not centered") { CHECK(!is_fused(over_spread(x, centered, {-1}))); }
  SECTION("a spread that is not centered") { CHECK(!is_fused(over_spread(centered, x, {-1}))); }
}

TEST_CASE("attention reads its heads where the projections left them") {
  Exporter net;
  const Value x = net.graph.input("x", {DataType::float32, {1, 1, 8}}, {0, 1});
  const Value mask = net.graph.input("mask", {DataType::float32, {1, 1, 1, 1}}, {0, 1, 2, 3});
  const bool is_spelled_out = GENERATE(false, true);
  const auto project = [&](int outputs, bool has_bias) {
    if (!is_spelled_out) return net.split_heads(net.dense(x, outputs), 3);
    const Value product = net.product(x, net.constant({8, outputs}));
    return net.split_heads(has_bias ? net.plus(net.constant({outputs}), product) : product, 3);
  };
  const Value query = project(12, true);
  const Value key = project(12, false);
  const Value value = project(6, true);
  const Value logits = net.plus(mask, net.add(DivParams{}, net.scores(query, key), net.number(2)));
  const Value result = net.dense(net.merge_heads(net.weigh(logits, value)), 4);
  const std::vector<Shapes> others{{{2, 5, 8}, {2, 1, 1, 5}},
                                   {{2, 20, 8}, {1, 3, 20, 20}},
                                   {{3, 4, 8}, {4}},
                                   {{2, 0, 8}, {1}},
                                   // The mask makes more of the scores, so that the layers run one by one.
                                   {{1, 4, 8}, {2, 1, 1, 4}},
                                   {{1, 1, 8}, {1, 1, 3, 1}}};
  const std::vector<Shapes> refused{{{2, 5, 8}, {2, 1, 1, 4}}};
  const Names steps{"FullyConnected", "Attention", "FullyConnected"};
  SECTION("on Cpu") { CHECK(net.optimized(result, others, refused) == steps); }
#if WEFT_TEST_OPENCL
  SECTION("on OpenCL") { CHECK(net.optimized(result, others, refused, backend(gpu())) == steps); }
#endif
  SECTION("in half precision") {
    net.output(result);
    const Network network = compile(net.graph, {cpu_backend()}, {.fp16 = true});
    const Network plain = compile(net.graph, {cpu_backend()}, {.optimize = false});
    CHECK(has(steps_of(network), "Attention"));
    for (const Shapes& shapes : {others[0], others[4]})
      check_agreement(net.run(network, shapes).value(), net.run(plain, shapes).value(), 1e-2);
  }
}

TEST_CASE("attention is found behind reshapes that are sized when a run is planned") {
  Exporter net;
  const Value query = net.input({2, 3, 4, 5});
  const Value key = net.input({2, 3, 6, 5});
  const auto fold = [&](Value x) { return net.reshape(x, {infer, static_cast<int>(net.shape(x)[2]), 5}); };
  const auto as_given = [](ReshapeParams& params, const Sizes& sizes) { params.shape = sizes.integers(0); };
  const Value scores = net.product(fold(query), net.transpose(fold(key), {0, 2, 1}));
  const Value rows = net.graph.add(with_sizes(ReshapeParams{}, 1, as_given), scores,
                                   shape_of(net.graph, net.input({6, 4, 6})));
  const Value weights = net.graph.add(with_sizes(ReshapeParams{}, 1, as_given),
                                      net.add(SoftmaxParams{}, rows), shape_of(net.graph, scores));
  // With rows of 12, the softmax is no longer that of an attention.
  CHECK(net.optimized(net.product(weights, fold(key)),
                      {{{1, 2, 4, 5}, {1, 2, 6, 5}, {8, 6}}, {{1, 2, 4, 5}, {1, 2, 6, 5}, {4, 12}}},
                      {{{1, 2, 4, 5}, {1, 2, 6, 5}, {7, 6}}}) == Names{"Attention"});
}

TEST_CASE("attention is found in its other spellings") {
  Exporter net;
  const Value query = net.input({2, 4, 3, 5});
  const auto operand = [&] { return net.input({2, 4, 3, 5}); };
  SECTION("cut out of one tensor") {
    const Value all = net.transpose(net.reshape(query, {2, 2, 3, 2, 5}), {2, 0, 3, 1, 4});
    const auto part = [&](int index) {
      return net.add(StridedSliceParams{.begin = {index}, .end = {index + 1}, .shrink_axis_mask = 1}, all);
    };
    const Value scaled = net.plus(net.times(part(0), net.number(0.3F)), net.number(0));
    CHECK(net.optimized(net.merge_heads(net.weigh(net.scores(scaled, part(1)), part(2)))) ==
          Names{"Attention"});
  }
  SECTION("with key heads that are repeated") {
    const auto repeated = [&] {
      const Value heads = net.reshape(net.input({2, 2, 7, 5}), {2, 2, 1, 7, 5});
      return net.reshape(net.add(TileParams{{1, 1, 2, 1, 1}}, heads), {2, 4, 7, 5});
    };
    const Value logits = net.scores(query, repeated());
    CHECK(net.optimized(net.weigh(logits, repeated())) == Names{"Attention"});
  }
  SECTION("with a mask that selects") {
    const Value mask = net.graph.constant(
        Tensor<bool>::from({3, 3}, {true, true, true, false, false, false, true, false, true}));
    const Value scores = net.scores(query, operand());
    const Value logits = GENERATE(false, true) ? net.add(SelectParams{}, mask, net.number(lowest), scores)
                                               : net.add(SelectParams{}, mask, scores, net.number(lowest));
    CHECK(net.optimized(net.weigh(logits, operand())) == Names{"Attention"});
  }
  SECTION("with zeros for a query that sees no key") {
    constexpr float never = -std::numeric_limits<float>::infinity();
    const Value mask =
        net.graph.constant(Tensor<float>::from({3, 3}, {0, 0, never, never, never, never, 0, 0, 0}));
    const Value weights = net.add(SoftmaxParams{}, net.plus(net.scores(query, operand()), mask));
    const Value is_nan = net.add(ComparisonParams{ComparisonKind::not_equal}, weights, weights);
    const float filler = GENERATE(0.0F, 1.0F);
    const Value guarded = net.add(SelectParams{}, is_nan, net.number(filler), weights);
    CHECK(has(net.optimized(net.product(guarded, operand())), "Attention") == (filler == 0));
  }
  SECTION("with keys that are scaled by a computed factor") {
    const Value keys = net.times(net.transpose(operand(), {0, 1, 3, 2}), net.input({1}));
    const Names steps = net.optimized(net.weigh(net.product(query, keys), operand()));
    CHECK((has(steps, "Attention") && !has(steps, "Softmax")));
  }
}

TEST_CASE("what only looks like attention is left alone") {
  Exporter net;
  const Value x = net.input({1, 2, 4, 4});
  const Value scores = net.scores(x, net.input({1, 2, 4, 4}));
  Value weights;
  SECTION("a softmax over the queries") { weights = net.add(SoftmaxParams{.axis = 2}, scores); }
  SECTION("a scale after the mask") { weights = net.add(SoftmaxParams{.beta = 2}, net.plus(scores, x)); }
  SECTION("weights that are read again") { net.output(weights = net.add(SoftmaxParams{}, scores)); }
  CHECK(!has(net.optimized(net.product(weights, x)), "Attention"));
}

TEST_CASE("a rotary embedding is found in either spelling") {
  Exporter net;
  const Value x = net.input({2, 3, 4, 6});
  const auto cut = [&](int begin, int size) {
    return net.add(SliceParams{{0, 0, 0, begin}, {-1, -1, -1, size}}, x);
  };
  const Value a = cut(0, 3);
  const Value b = cut(3, -1);
  const auto turned = [&](Value first, Value second) {
    const Value cosines = net.input({1, 1, 4, 6});
    const Value rotated = net.add(ConcatParams{-1}, net.add(NegParams{}, first), second);
    return net.plus(net.times(x, cosines), net.times(rotated, net.input({1, 1, 4, 6})));
  };
  SECTION("as a sum") {
    // In the second case the halves differ in length, and in the third the tables go with the heads.
    const std::vector<Shapes> others{
        {{1, 2, 5, 6}, {5, 6}, {5, 6}}, {{1, 2, 5, 8}, {5, 8}, {5, 8}}, {{2, 2, 5, 6}, {2, 5, 6}, {2, 5, 6}}};
    CHECK(net.optimized(turned(b, a), others, {{{1, 2, 5, 6}, {4, 6}, {4, 6}}}) == Names{"RotaryEmbedding"});
  }
  SECTION("as two halves") {
    const Value cosines = net.constant({4, 3});
    const Value sines = net.constant({4, 3});
    const Value first = net.minus(net.times(a, cosines), net.times(sines, b));
    const Value second = net.plus(net.times(a, sines), net.times(b, cosines));
    CHECK(net.optimized(net.add(ConcatParams{3}, first, second)) == Names{"RotaryEmbedding"});
  }
  SECTION("but not with the halves in their order") {
    CHECK(!has(net.optimized(turned(a, b)), "RotaryEmbedding"));
  }
}

TEST_CASE("a cache in a variable is appended to in place") {
  Exporter net;
  Graph& graph = net.graph;
  const Value step = graph.input<float>("step", {1, 1, 4});
  const Value start = graph.input<std::int32_t>("start", {3});
  const Value length = graph.input<std::int32_t>("length", {1});
  const Value cache = graph.variable("cache", {DataType::float32, {1, 1000, 4}});
  const Value longer = graph.add(UpdateSliceParams{}, cache, step, start);
  graph.assign(cache, longer);
  graph.output("result", graph.add(AttentionParams{.heads = 2}, step, longer, longer, length));
  const bool reads_old_value = GENERATE(false, true);
  graph.output("difference", net.mean(reads_old_value ? net.minus(longer, cache) : longer, {1}));

  const Network network = compile(graph, {cpu_backend()});
  CHECK((network.arena_bytes() < graph.info(cache).bytes()) == !reads_old_value);
  Execution ours(network);
  Execution plain(compile(graph, {reference_backend()}, {.optimize = false}));
  for (std::int32_t position = 0; position < 3; ++position) {
    const AnyTensor values = net.random.tensor(graph.info(step));
    const auto corner = Tensor<std::int32_t>::from({3}, {0, position, 0});
    const auto count = Tensor<std::int32_t>::from({1}, {position + 1});
    const auto run = [&](Execution& execution) {
      execution.bind_input("step", values);
      execution.bind_input("start", corner);
      execution.bind_input("length", count);
      execution.run();
      return std::vector{AnyTensor(execution.output("result")), AnyTensor(execution.output("difference"))};
    };
    check_agreement(run(ours), run(plain));
  }
}

}  // namespace
}  // namespace weft::test::transformer_test
