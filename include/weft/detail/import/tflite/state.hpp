#pragma once

// The builtins of resource variables.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "weft/detail/import/tflite/node.hpp"

namespace weft::inline v1::detail::tflite {

inline std::string handle_of(const Node& node) {
  const Argument handle = node.argument(0);
  node.check(!handle.value, "input 0 is a value, expected a variable's handle");
  return handle.handle;
}

inline void convert_var_handle(const Node& node) {
  constexpr Field<std::string_view> container{0};
  constexpr Field<std::string_view> shared_name{1};
  const std::string_view prefix = node.option(container);
  node.set_argument(0, {.handle = text(prefix, prefix.empty() ? "" : "/", node.option(shared_name))});
}

inline void convert_read_variable(const Node& node) {
  const std::map<std::string, Value>& values = node.translation().target().resources.values;
  const auto found = values.find(handle_of(node));
  node.check<Unsupported>(found != values.end(), "the variable \"", handle_of(node),
                          "\" is read before it is given a value");
  node.set_argument(0, {found->second});
}

inline void convert_assign_variable(const Node& node) {
  const Value value = node.argument(1).value;
  node.check(static_cast<bool>(value), "input 1 is a handle, expected a value");
  node.translation().target().resources.values[handle_of(node)] = value;
}

/// The subgraph gives variables their first values. It is converted in place, and never runs: each value that
/// it assigns becomes the constant as which a variable of the graph starts.
inline void convert_call_once(const Node& node) {
  constexpr Field<std::int32_t> initializer{0};
  Target& target = node.translation().target();
  node.check<Unsupported>(!target.is_nested, "it is inside a branch or a loop, expected it outside");
  if (!target.initializers.insert(node.option(initializer)).second) return;
  std::map<std::string, Value> earlier = std::exchange(target.resources.values, {});
  node.translation().callee(target, node.option(initializer)).call({});
  for (const auto& [name, value] : std::exchange(target.resources.values, std::move(earlier))) {
    const Value initial = node.builder().as_constant(value);
    node.check<Unsupported>(initial && !target.resources.values.contains(name), "the variable \"", name,
                            "\" is initialised twice, or not with a constant");
    target.resources.create(node.builder(), name, initial, target.variable_names);
  }
}

inline constexpr auto state_builtins = std::to_array<Builtin>({
    {"ASSIGN_VARIABLE", convert_assign_variable},
    {"CALL_ONCE", convert_call_once},
    {"READ_VARIABLE", convert_read_variable},
    {"VAR_HANDLE", convert_var_handle},
});

}  // namespace weft::inline v1::detail::tflite
