#pragma once

// Loops and branches as graphs of their own.

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/import/common/nested_graph.hpp"
#include "weft/detail/import/onnx/movement.hpp"
#include "weft/detail/import/onnx/scope.hpp"

namespace weft::inline v1::detail::onnx {

/// What a subgraph reads of the graph around it. Constants are copied into it, and the rest are passed.
class Captures {
 public:
  Captures(ControlInputs& inputs, Terms outer) : outer_(std::move(outer)) {
    for (const Term& term : outer_) {
      const bool is_passed = term && !term.site().builder.can_lend(term.value());
      positions_.push_back(is_passed ? inputs.pass(term.value(), term.has_fixed_shape()) : -1);
    }
  }

  Terms inside(const Site& site, const std::vector<Value>& ports) const {
    Terms inner;
    for (const Term& term : outer_) {
      const int position = positions_[inner.size()];
      if (position >= 0)
        inner.emplace_back(site, ports[position]);
      else
        inner.emplace_back(site, term ? site.builder.copy_from(term.site().builder, term.value()) : Value{});
    }
    return inner;
  }

 private:
  Terms outer_;
  std::vector<int> positions_;
};

inline GraphBuilder nested_builder(Import& import, std::size_t ports) {
  import.layers.add_graph(ports);
  return GraphBuilder(import.budget, GraphBuilder::Ports::as_declared);
}

/// A loop in ONNX's form.
struct Loop {
  /// The most turns, and whether to take the first. Either may be left out.
  Term limit{};
  Term condition{};
  Terms carried{};
  Terms captured{};

  /// It is given the turn's number, the condition and the carried values, and then the captured ones. It
  /// returns the condition, the carried values, and then any that are stacked over the turns.
  using Body = FunctionRef<Terms(const Terms& state, const Terms& captured)>;

  /// Returns the last carried values, and then the stacks.
  Terms add(Import& import, const Site& site, Body body) const {
    const Terms start = Terms{site.scalar(0, DataType::int64),
                              condition ? reshape(condition, {}) : site.scalar(1, DataType::boolean)}
                            .then(carried);
    require(start[1].type() == DataType::boolean, "the condition is ", start[1].info(),
            ", expected a boolean");
    ControlInputs inputs(site.builder);
    WhileParams params{{.start = start_while}};
    const auto carry = [&](const Term& first) {
      params.carried.push_back(inputs.pass(first.value()));
      params.outputs.push_back(first.info());
      return params.carried.back();
    };
    for (const Term& first : start) carry(first);
    const int limit_position =
        inputs.pass((limit ? reshape(limit, {}) : site.scalar(infinity, DataType::int64)).value());
    const Captures captures(inputs, captured);

    GraphBuilder builder = nested_builder(import, inputs.passed().size());
    const Site inner{builder, site.name};
    const std::vector<Value> ports = inputs.add_ports(builder);
    Terms state = Terms::of(inner, ports);
    state.resize(start.size());
    for (const Term& value : state.from(2)) builder.assume_rank(value.value());
    const Terms results = body(state, captures.inside(inner, ports));
    require(results.size() > carried.size(), "the body has ", results.size(), " outputs, expected more than ",
            carried.size());

    Terms next = Terms{state[0] + 1, reshape(results[0], {})}.then(results.from(1));
    next.resize(start.size());
    // A stack grows as a flat list, beside the shape of one turn's part.
    const Terms stacked = results.from(1 + carried.size());
    for (const Term& part : stacked) {
      const Term list(
          inner, inputs.add_port(builder, carry(site.constant(AnyTensor(TensorInfo{part.type(), {0}})))));
      inputs.add_port(builder, carry(site.constant(shape_tensor(part.shape(), DataType::int64))));
      next.insert(next.end(), {concat({list, merge_axes(part, 0, part.rank())}, 0), shape_list(part)});
    }
    params.graphs = {test(import, inputs, limit_position, site.name),
                     finish_subgraph(std::move(builder), next.values(), params.outputs)};

    const Terms last = Terms::of(site, add_control(site.builder, params, inputs.passed(), site.name));
    Terms outputs = last.from(2);
    outputs.resize(carried.size());
    for (std::size_t at = start.size(); at < last.size(); at += 2)
      outputs.push_back(unflattened(last[at], last[0], last[at + 1]));
    return outputs;
  }

 private:
  static std::shared_ptr<const Graph> test(Import& import, const ControlInputs& inputs, int limit_position,
                                           const std::string& name) {
    GraphBuilder builder = nested_builder(import, inputs.passed().size());
    const Site site{builder, name};
    const Terms ports = Terms::of(site, inputs.add_ports(builder));
    const Value goes_on = both(ports[0] < ports[limit_position], ports[1]).value();
    std::vector<TensorInfo> flag{{DataType::boolean}};
    return finish_subgraph(std::move(builder), {goes_on}, flag);
  }

  static Term unflattened(const Term& list, const Term& turns, const Term& part_shape) {
    const Index rank = 1 + part_shape.shape().size();
    require_room(rank);
    const auto set = [](ReshapeParams& params, const Sizes& sizes) {
      params.shape = sizes.integers(1);
      params.shape.insert(params.shape.begin(), sizes.integer(0));
    };
    return list.apply(from_values(reshape_to_rank(rank), 2, set), {turns, part_shape});
  }
};

}  // namespace weft::inline v1::detail::onnx
