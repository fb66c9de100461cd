#pragma once

// If and Loop.

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/import/onnx/loop.hpp"
#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

using Names = std::set<std::string_view>;

/// Adds the names that a subgraph reads and does not define.
inline void add_free_names(const FileGraph& graph, Names& names) {
  Names read;
  Names defined{""};
  for (const FilePort& port : graph.inputs) defined.insert(port.name);
  for (const FileTensor& tensor : graph.initializers) defined.insert(tensor.name);
  for (const FileNode& node : graph.nodes) {
    Names wanted(node.inputs.begin(), node.inputs.end());
    for (const Attribute& attribute : node.attributes) {
      if (attribute.graph) add_free_names(*attribute.graph, wanted);
    }
    for (const std::string_view name : wanted) {
      if (!defined.contains(name)) names.insert(name);
    }
    defined.insert(node.outputs.begin(), node.outputs.end());
  }
  for (const FilePort& port : graph.outputs) {
    if (!defined.contains(port.name)) names.insert(port.name);
  }
}

inline Terms values_of(const Node& node, const Names& names) {
  Terms values;
  for (const std::string_view name : names) values.emplace_back(node.site(), node.scope().read(name));
  return values;
}

inline void define_all(Scope& scope, const Names& names, const Terms& values) {
  for (std::size_t index = 0; const std::string_view name : names)
    scope.define(name, {values[index++].value()});
}

/// One side of an If. A side that cannot be built for the ranks and the fixed shapes that reach it may never
/// be taken, so its fault is raised only by a run that takes it.
struct Branch {
  GraphBuilder builder;
  std::vector<Binding> results{};
  std::optional<std::string> fault{};

  TensorInfo info(std::size_t output) { return builder.graph().info(results[output].value); }
};

inline Branch convert_branch(const Node& node, const FileGraph& graph, const Names& names,
                             const Captures& captures, const ControlInputs& inputs) {
  require(graph.inputs.empty() && std::ssize(graph.outputs) == node.output_count(), "a branch has ",
          graph.outputs.size(), " outputs, expected ", node.output_count(), " and no input");
  Branch branch{nested_builder(node.scope().import(), inputs.passed().size())};
  const Site site{branch.builder, node.site().name};
  Scope scope(node.scope(), branch.builder);
  Names own;
  add_free_names(graph, own);
  const Terms values = captures.inside(site, inputs.add_ports(branch.builder));
  for (std::size_t index = 0; const std::string_view name : names) {
    if (own.contains(name)) scope.define(name, {values[index].value()});
    ++index;
  }
  try {
    branch.results = scope.convert(graph);
  } catch (const InvalidArgument& error) {
    branch.fault = error.what();
  }
  return branch;
}

/// A graph that fails with a message whenever it runs.
inline std::shared_ptr<const Graph> failing_graph(const Node& node, const ControlInputs& inputs,
                                                  const std::string& fault,
                                                  std::vector<TensorInfo>& outputs) {
  GraphBuilder builder = nested_builder(node.scope().import(), inputs.passed().size());
  inputs.add_ports(builder);
  const Site site{builder, node.site().name};
  const auto raise = [fault](std::span<const AnyConstView> /*inputs*/, const AnyView& /*output*/) {
    fail<GraphValidationError>(fault);
  };
  // Reading a variable keeps the layer from being computed ahead of a run.
  const Term never(site, builder.graph().variable("fault", {DataType::int32}));
  std::vector<Value> results;
  for (const TensorInfo& output : outputs)
    results.push_back(never.apply(CustomParams{"Fault", raise}, {}, {output.type}).value());
  return finish_subgraph(std::move(builder), results, outputs);
}

inline Terms convert_if(const Node& node) {
  const Term condition = node[0];
  require(condition.type() == DataType::boolean, "the condition is ", condition.info(),
          ", expected a boolean");
  const std::array graphs{&node.subgraph("then_branch"), &node.subgraph("else_branch")};
  if (const std::optional<double> known = condition.scalar()) {
    node.bind(Scope(node.scope(), node.site().builder).convert(*graphs[*known != 0 ? 0 : 1]));
    return {};
  }

  Names names;
  for (const FileGraph* graph : graphs) add_free_names(*graph, names);
  ControlInputs inputs(node.site().builder);
  const Captures captures(inputs, values_of(node, names));
  std::array branches{convert_branch(node, *graphs[0], names, captures, inputs),
                      convert_branch(node, *graphs[1], names, captures, inputs)};
  if (branches[0].fault && branches[1].fault) fail(*branches[0].fault);

  // The examples of the outputs come from the side that the examples of the inputs take, if that is known.
  const LayerFacts& facts = condition.layer().facts;
  const bool examples_take_else =
      facts.is_planned() && centered_values<int>((*facts.values)[condition.value().slot]) == std::vector{0};
  Branch& model = branches[branches[0].fault || (examples_take_else && !branches[1].fault) ? 1 : 0];
  IfParams params{{.start = start_if}};
  std::vector<Binding> outputs(node.output_count());
  for (std::size_t slot = 0; slot < outputs.size(); ++slot) {
    params.outputs.push_back({model.info(slot).type, model.info(slot).shape});
    const auto is_open = [&](Branch& branch) {
      return !branch.fault && (branch.results[slot].has_open_rank ||
                               branch.info(slot).shape.rank() != model.info(slot).shape.rank());
    };
    outputs[slot].has_open_rank = is_open(branches[0]) || is_open(branches[1]);
  }
  for (Branch& branch : branches) {
    std::vector<Value> results;
    for (const Binding& result : branch.results) results.push_back(result.value);
    params.graphs.push_back(branch.fault
                                ? failing_graph(node, inputs, *branch.fault, params.outputs)
                                : finish_subgraph(std::move(branch.builder), results, params.outputs));
  }
  std::vector<Value> passed = inputs.passed();
  passed.insert(passed.begin(), condition.value());
  for (std::size_t slot = 0;
       const Value value : add_control(node.site().builder, params, passed, node.site().name))
    outputs[slot++].value = value;
  node.bind(outputs);
  return {};
}

inline Terms convert_loop(const Node& node) {
  const FileGraph& body = node.subgraph("body");
  require(node.input_count() >= 2 && std::ssize(body.inputs) == node.input_count(), "it has ",
          node.input_count(), " inputs, expected at least 2, and as many in its body");
  Names names;
  add_free_names(body, names);
  Loop loop{.limit = node.optional(0), .condition = node.optional(1), .captured = values_of(node, names)};
  for (int slot = 2; slot < node.input_count(); ++slot) loop.carried.push_back(node[slot]);
  std::vector<Binding> outputs;
  const Terms results =
      loop.add(node.scope().import(), node.site(), [&](const Terms& state, const Terms& captured) {
        Scope scope(node.scope(), state[0].site().builder);
        define_all(scope, names, captured);
        for (std::size_t index = 0; const FilePort& port : body.inputs)
          scope.define(port.name, {state[index++].value()});
        Terms next;
        for (const Binding& result : scope.convert(body)) {
          const std::size_t position = next.size();
          const Term& value = next.emplace_back(relabel({state[0].site(), result.value}));
          const bool changes_rank = position + 1 < state.size() && value.rank() != state[position + 1].rank();
          if (position > 0) outputs.push_back({.has_open_rank = result.has_open_rank || changes_rank});
        }
        return next;
      });
  for (std::size_t slot = 0; slot < outputs.size(); ++slot) outputs[slot].value = results[slot].value();
  node.bind(outputs);
  return {};
}

inline constexpr auto control_converters = std::to_array<Converter>({
    {"If", convert_if, "else_branch then_branch", Domain::stored},
    {"Loop", convert_loop, "body", Domain::stored},
});

}  // namespace weft::inline v1::detail::onnx
