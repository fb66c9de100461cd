#pragma once

#include <map>
#include <set>
#include <string>

#include "weft/detail/import/common/graph_builder.hpp"

namespace weft::inline v1::detail {

/// The variables that a model reads and writes by name, in any order and any number of times in a run. Each
/// is followed as a plain value, so the graph reads its variable once at the start of a run and assigns it
/// once at the end.
class Resources {
 public:
  /// The latest value of each, by name.
  std::map<std::string, Value> values;

  /// Makes a variable that starts as a constant.
  void create(GraphBuilder& builder, const std::string& name, Value initial,
              std::set<std::string>& port_names) {
    values[name] = variables_[name] = builder.graph().variable(claim_name(port_names, name), initial);
  }

  /// Stores the last values for the next run.
  void finish(GraphBuilder& builder) const {
    for (const auto& [name, variable] : variables_) {
      const Value last = values.at(name);
      if (last != variable)
        builder.graph().assign(variable,
                               builder.relabel(last, builder.graph().info(variable).quantization, name));
    }
  }

 private:
  std::map<std::string, Value> variables_;
};

}  // namespace weft::inline v1::detail
