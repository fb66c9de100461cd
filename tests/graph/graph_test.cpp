#include "graph/support.hpp"

namespace weft::test::graph_test {
namespace {

/// x, then Neg, then Abs, then y.
struct Chain {
  Graph graph;
  Value x = graph.input<float>("x", {2, 3});
  Value neg = graph.add({"neg"}, NegParams{}, x);
  Value abs = graph.add({"abs"}, AbsParams{}, neg);
  LayerId y = graph.output("y", abs);

  Names order() const {
    Names names;
    for (const LayerId id : graph.topological_order()) names.emplace_back(graph.layer(id).type_name());
    return names;
  }
};

TEST_CASE("a layer's outputs are inferred as it is added") {
  Graph graph;
  const Quantization scaled{0.5F, 3};
  const Value x = graph.input<std::int8_t>("x", {1, 8, 8, 4}, scaled);
  const Value weights = graph.constant(Tensor<std::int8_t>({6, 3, 3, 4}, {0.1F}));
  CHECK(graph.info(graph.add({.quantization = {2, 1}}, Conv2dParams{}, x, weights)) ==
        TensorInfo{DataType::int8, {1, 6, 6, 6}, {2, 1}});
  CHECK(graph.info(graph.add(DequantizeParams{}, x)) == TensorInfo{DataType::float32, {1, 8, 8, 4}});
  const std::vector<Value> parts = graph.add_layer(SplitterParams{.axis = 3, .sizes = {1, 3}}, {x});
  CHECK(graph.info(parts.at(1)) == TensorInfo{DataType::int8, {1, 8, 8, 3}, scaled});
}

TEST_CASE_METHOD(Chain, "layers are inserted, replaced and erased") {
  Names events;
  const int ticket = graph.subscribe([&](const GraphEvent& event) {
    events.push_back(
        detail::text(event.kind == GraphEvent::Kind::added ? '+' : '-', event.layer.type_name()));
  });
  graph.insert_after(x, ExpParams{});
  graph.insert_before({y, 0}, ReshapeParams{{6}});
  graph.replace(abs.layer, SinParams{}, {neg});
  CHECK(order() == Names{"Input", "Exp", "Neg", "Sin", "Reshape", "Output"});
  CHECK(graph.layer(abs.layer).name == "abs");

  graph.replace_uses(neg, graph.layer(neg.layer).inputs[0]);
  graph.erase(neg.layer);
  graph.unsubscribe(ticket);
  graph.constant(Tensor<float>({1}));
  graph.resize_input("x", {6, 1});
  graph.validate();
  CHECK(events == Names{"+Exp", "+Reshape", "-Abs", "+Sin", "-Neg"});
  CHECK(graph.info(abs).shape == Shape{6, 1});
  CHECK(graph.ports(LayerKind::output).at(0).info.shape == Shape{6});
  CHECK_FALSE(graph.contains(neg.layer));
}

TEST_CASE_METHOD(Chain, "a layer may be connected after it is added") {
  const Value sum = graph.add(AddParams{}, x);
  const Value root = graph.add(SqrtParams{}, sum);
  CHECK_FALSE(graph.info(root).present());
  graph.connect({sum.layer, 1}, abs);
  graph.validate();
  CHECK(graph.info(root) == graph.info(x));
}

TEST_CASE_METHOD(Chain, "validation names the layer and the slot") {
  std::string expected;
  SECTION("a cycle") {
    graph.connect({neg.layer, 0}, abs);
    expected = R"(layer "abs" (Abs): input slot 0 closes a cycle through layer "neg")";
  }
  SECTION("an unconnected input") {
    graph.erase(neg.layer);
    expected = R"(layer "abs" (Abs): input slot 0 is not connected)";
  }
  SECTION("a shape") {
    graph.connect({graph.add({"sum"}, AddParams{}, x, x).layer, 1}, graph.input<float>("z", {4}));
    expected = R"(broadcasts with [2, 3]; input slot 0 is float32[2, 3]; input slot 1 is float32[4])";
  }
  SECTION("a type") {
    graph.connect({graph.add({"sum"}, AddParams{}, x, x).layer, 1}, graph.input<std::int32_t>("z", {3}));
    expected = R"(layer "sum" (Add): Add: an input has the type int32, expected float32)";
  }
  SECTION("a quantisation") {
    const LayerId store = graph.assign(graph.variable("state", {DataType::int8, {2}, {0.5F}}),
                                       graph.input<std::int8_t>("same", {2}, {0.5F}));
    graph.connect({store, 0}, graph.input<std::int8_t>("other", {2}, {0.25F}));
    expected = "input slot 0 is int8[2] with scale 0.25";
  }
  SECTION("an assignment to something else") {
    graph.assign(x, abs);
    expected = R"(input slot 1 is layer "x" (Input), expected a variable)";
  }
  CHECK_THROWS_AS(graph.validate(), GraphValidationError);
  CHECK_THROWS_WITH(graph.validate(), mentions(expected));
}

TEST_CASE_METHOD(Chain, "a refused edit leaves the graph as it was") {
  const Names before = order();
  CHECK_THROWS_WITH(graph.add({"flat"}, ReshapeParams{{5}}, x), mentions(R"(layer "flat" (Reshape))"));
  CHECK_THROWS_WITH(graph.add(AbsParams{}, x, x), mentions("found 2 inputs"));
  CHECK_THROWS_WITH(graph.add(AbsParams{}, Value{99}), mentions("no layer 99"));
  CHECK_THROWS_WITH(graph.add(AbsParams{}, Value{x.layer, 1}), mentions("no output slot 1"));
  CHECK_THROWS_WITH(graph.connect({abs.layer, 1}, x), mentions("no input slot 1"));
  CHECK_THROWS_WITH(graph.input<float>("x", {1}), mentions("has that name"));
  CHECK_THROWS_WITH(graph.replace(x.layer, AbsParams{}, {x}), mentions("is not an operation"));
  CHECK_THROWS_AS(graph.replace(abs.layer, ReshapeParams{{5}}, {neg}), GraphValidationError);
  CHECK_THROWS_AS(graph.erase(99), GraphValidationError);

  const Limits usual = std::exchange(limits(), {.layers = before.size()});
  CHECK_THROWS_AS(graph.add(AbsParams{}, x), ResourceError);
  limits() = usual;
  CHECK(order() == before);
  CHECK_NOTHROW(graph.validate());
}

TEST_CASE("a constant shares memory that has an owner, and copies any other") {
  Graph graph;
  const auto owner = std::make_shared<Floats>(6);
  const TensorView<const float> view(owner->data(), {2, 2});
  const auto address = [&](Value constant) { return graph.layer(constant.layer).view().data(); };
  CHECK(address(graph.constant(view, owner)) == owner->data());
  CHECK(address(graph.constant(view)) != owner->data());
  CHECK(address(graph.constant(view.with_strides({3, 1}), owner)) != owner->data());
  CHECK(owner.use_count() == 2);
  Tensor<float> tensor({4});
  const float* const elements = tensor.data();
  const Value moved = graph.constant(std::move(tensor));
  CHECK(address(moved) == elements);
}

}  // namespace
}  // namespace weft::test::graph_test
