#pragma once

#include <cstddef>
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "weft/detail/graph/runtime/control_runners.hpp"
#include "weft/detail/import/common/resources.hpp"

namespace weft::inline v1::detail {

/// The inputs of an If or a While, and their counterparts in its subgraphs. Constants are copied into a
/// subgraph and not passed, so that it can pack them.
class ControlInputs {
 public:
  explicit ControlInputs(GraphBuilder& outer) : outer_(outer) {}

  /// Returns the value's position among those that are passed. Unless it keeps its shape, that may change
  /// from one call to the next.
  int pass(Value value, bool keeps_shape = false) {
    keeps_shape_.push_back(keeps_shape);
    passed_.push_back(value);
    return static_cast<int>(passed_.size()) - 1;
  }

  const std::vector<Value>& passed() const { return passed_; }

  Value add_port(GraphBuilder& inner, int position) const {
    const TensorInfo& info = outer_.graph().info(passed_[position]);
    std::vector<int> axes(keeps_shape_[position] ? 0 : info.shape.rank());
    std::iota(axes.begin(), axes.end(), 0);
    return inner.graph().input("", info, std::move(axes));
  }

  /// Adds an input to a subgraph for each value that is passed.
  std::vector<Value> add_ports(GraphBuilder& inner) const {
    std::vector<Value> ports;
    for (int position = 0; position < std::ssize(passed_); ++position)
      ports.push_back(add_port(inner, position));
    return ports;
  }

 private:
  GraphBuilder& outer_;
  std::vector<Value> passed_;
  std::vector<bool> keeps_shape_;
};

/// Gives a subgraph its outputs. Each must have the type of the layer's output, which the first subgraph may
/// set.
inline std::shared_ptr<const Graph> finish_subgraph(GraphBuilder&& inner, const std::vector<Value>& results,
                                                    std::vector<TensorInfo>& outputs) {
  for (std::size_t position = 0; position < results.size(); ++position) {
    const TensorInfo info = inner.graph().info(results[position]);
    if (position == outputs.size()) outputs.push_back(info);
    require<GraphValidationError>(info.type == outputs[position].type, "output ", position,
                                  " of a subgraph is ", info, ", expected ", outputs[position].type);
    inner.graph().output("", results[position]);
  }
  return std::make_shared<const Graph>(std::move(inner).finish());
}

template <class Params>
std::vector<Value> add_control(GraphBuilder& outer, const Params& params, const std::vector<Value>& inputs,
                               const std::string& name) {
  if (params.outputs.empty()) return {};
  std::vector<OutputType> types;
  for (const TensorInfo& output : params.outputs) types.push_back({output.type, output.quantization});
  return outer.add(params, inputs, name, std::move(types));
}

}  // namespace weft::inline v1::detail
