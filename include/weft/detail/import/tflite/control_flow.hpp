#pragma once

// The builtins that call subgraphs.

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/import/common/nested_graph.hpp"
#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

/// Calls subgraphs with an operator's arguments. Variables are passed as further values, and come back as
/// further results.
class Caller {
 public:
  /// A subgraph whose outputs are yet to be chosen.
  struct Callee {
    Target target;
    std::vector<Value> ports{};
    std::vector<Argument> results{};
  };

  /// `changes` says which arguments a loop gives new values.
  Caller(const Node& node, int first_slot, const std::vector<bool>& changes = {})
      : node_(node), inputs_(node.builder()) {
    for (int slot = first_slot; slot < node.input_count(); ++slot) {
      const Argument& argument = arguments_.emplace_back(node.argument(slot));
      const bool is_passed =
          argument.value && ((!changes.empty() && changes[slot]) || !node.builder().can_lend(argument.value));
      positions_.push_back(is_passed ? inputs_.pass(argument.value) : -1);
    }
    for (const auto& [name, value] : variables()) variable_positions_[name] = inputs_.pass(value);
  }

  const std::vector<Value>& passed() const { return inputs_.passed(); }
  /// The position of an argument among the values that are passed, or -1.
  int position(int argument) const { return positions_[argument]; }
  int position(const std::string& variable) const { return variable_positions_.at(variable); }
  std::map<std::string, Value>& variables() const { return node_.translation().target().resources.values; }

  Callee call(Index subgraph) const {
    node_.translation().import().layers.add_graph(passed().size());
    Callee callee{Target(node_.translation().import())};
    callee.target.is_nested = true;
    callee.ports = inputs_.add_ports(callee.target.builder);
    std::vector<Argument> arguments = arguments_;
    for (std::size_t index = 0; Argument & argument : arguments) {
      const int position = positions_[index++];
      if (argument.value)
        argument.value = position >= 0 ? callee.ports[position]
                                       : callee.target.builder.copy_from(node_.builder(), argument.value);
    }
    for (const auto& [name, position] : variable_positions_)
      callee.target.resources.values[name] = callee.ports[position];
    callee.results = node_.translation().callee(callee.target, subgraph).call(arguments);
    node_.check<Unsupported>(callee.target.resources.values.size() == variable_positions_.size(),
                             "a subgraph gives a variable its first value, expected that outside");
    return callee;
  }

  std::set<std::string> assigned_variables(const Callee& callee) const {
    std::set<std::string> names;
    for (const auto& [name, value] : callee.target.resources.values) {
      if (value != callee.ports[position(name)]) names.insert(name);
    }
    return names;
  }

  Value result(const Callee& callee, std::size_t index) const {
    node_.check<Unsupported>(static_cast<bool>(callee.results[index].value),
                             "a subgraph chooses among handles, expected values");
    return callee.results[index].value;
  }

 private:
  const Node& node_;
  ControlInputs inputs_;
  std::vector<Argument> arguments_;
  std::vector<int> positions_;
  std::map<std::string, int> variable_positions_;
};

inline constexpr Field<std::int32_t> first_subgraph{0};
inline constexpr Field<std::int32_t> second_subgraph{1};
inline constexpr Field<std::int32_t> decomposition_subgraph{1};

inline void check_result_count(const Node& node, std::size_t results, int expected) {
  node.check(static_cast<int>(results) == expected, "a subgraph has ", results, " outputs, expected ",
             expected);
}

inline void convert_if(const Node& node) {
  node.check(node.info(0).type == DataType::boolean, "the condition is ", node.info(0),
             ", expected a boolean");
  const Caller caller(node, 1);
  std::array branches{caller.call(node.option(first_subgraph)), caller.call(node.option(second_subgraph))};
  std::set<std::string> assigned = caller.assigned_variables(branches[0]);
  assigned.merge(caller.assigned_variables(branches[1]));

  IfParams params{{.start = start_if}};
  for (Caller::Callee& branch : branches) {
    check_result_count(node, branch.results.size(), node.output_count());
    std::vector<Value> results;
    for (int slot = 0; slot < node.output_count(); ++slot) results.push_back(caller.result(branch, slot));
    for (const std::string& name : assigned) results.push_back(branch.target.resources.values.at(name));
    params.graphs.push_back(finish_subgraph(std::move(branch.target.builder), results, params.outputs));
  }
  std::vector<Value> inputs = caller.passed();
  inputs.insert(inputs.begin(), node.input(0));
  const std::vector<Value> outputs = add_control(node.builder(), params, inputs, node.name());
  auto next = outputs.begin();
  for (int slot = 0; slot < node.output_count(); ++slot) node.set_argument(slot, {*next++});
  for (const std::string& name : assigned) caller.variables()[name] = *next++;
}

/// For each argument of a loop, whether its body gives back anything but that very tensor.
inline std::vector<bool> changing_arguments(const Node& node) {
  const Subgraph body(node.translation().import().model, node.option(second_subgraph));
  node.check(node.input_count() == node.output_count() && std::ssize(body.inputs()) == node.input_count(),
             "it has ", node.input_count(), " inputs, expected as many outputs, and as many in its body");
  check_result_count(node, body.outputs().size(), node.output_count());
  std::vector<bool> changes;
  for (int slot = 0; slot < node.input_count(); ++slot)
    changes.push_back(body.outputs()[slot] != body.inputs()[slot]);
  return changes;
}

inline void convert_while(const Node& node) {
  const std::vector<bool> changes = changing_arguments(node);
  const Caller caller(node, 0, changes);
  Caller::Callee condition = caller.call(node.option(first_subgraph));
  Caller::Callee body = caller.call(node.option(second_subgraph));
  check_result_count(node, condition.results.size(), 1);
  node.check<Unsupported>(caller.assigned_variables(condition).empty(), "its condition assigns a variable");
  const std::set<std::string> assigned = caller.assigned_variables(body);

  WhileParams params{{.start = start_while}};
  std::vector<Value> results;
  const auto carry = [&](int position, Value next) {
    params.carried.push_back(position);
    params.outputs.push_back(node.graph().info(caller.passed()[position]));
    results.push_back(next);
  };
  const auto is_carried = [&](int slot) { return changes[slot] && caller.position(slot) >= 0; };
  for (int slot = 0; slot < node.input_count(); ++slot) {
    node.check<Unsupported>(body.results[slot].handle == node.argument(slot).handle,
                            "its body changes a handle");
    if (is_carried(slot)) carry(caller.position(slot), caller.result(body, slot));
  }
  for (const std::string& name : assigned)
    carry(caller.position(name), body.target.resources.values.at(name));
  std::vector<TensorInfo> flag{{DataType::boolean}};
  params.graphs = {finish_subgraph(std::move(condition.target.builder), {caller.result(condition, 0)}, flag),
                   finish_subgraph(std::move(body.target.builder), results, params.outputs)};

  const std::vector<Value> outputs = add_control(node.builder(), params, caller.passed(), node.name());
  auto next = outputs.begin();
  for (int slot = 0; slot < node.output_count(); ++slot)
    node.set_argument(slot, is_carried(slot) ? Argument{*next++} : node.argument(slot));
  for (const std::string& name : assigned) caller.variables()[name] = *next++;
}

/// The subgraph that spells the operator out takes its place.
inline void convert_composite(const Node& node) {
  std::vector<Argument> arguments;
  for (int slot = 0; slot < node.input_count(); ++slot) arguments.push_back(node.argument(slot));
  const Index subgraph = node.file_operator().later_options[decomposition_subgraph];
  const std::vector<Argument> results =
      node.translation().callee(node.translation().target(), subgraph).call(arguments);
  check_result_count(node, results.size(), node.output_count());
  for (int slot = 0; slot < node.output_count(); ++slot) node.set_argument(slot, results[slot]);
}

/// The subgraphs that an operator calls.
inline Ints subgraphs_of(const FileOperator& op) {
  if (op.name == "IF" || op.name == "WHILE") return {op.options[first_subgraph], op.options[second_subgraph]};
  if (op.name == "CALL_ONCE") return {op.options[first_subgraph]};
  return op.name == "STABLEHLO_COMPOSITE" ? Ints{op.later_options[decomposition_subgraph]} : Ints{};
}

inline constexpr auto control_builtins = std::to_array<Builtin>({
    {"IF", convert_if},
    {"STABLEHLO_COMPOSITE", convert_composite},
    {"WHILE", convert_while},
});

}  // namespace weft::inline v1::detail::tflite
