#pragma once

#include <algorithm>

#include "weft/detail/operator/validator.hpp"

namespace weft::inline v1::detail {

WEFT_BODY Shape Validator::output_shape(const Operands& operands, int index) const {
  const auto inputs = std::ssize(operands.inputs);
  const bool any_count = rules_.input_count == variadic;
  require_(any_count ? inputs > 0 : inputs == rules_.input_count, "found ", inputs, " inputs, expected ",
           any_count ? "at least " : "", any_count ? 1 : rules_.input_count);
  for (const TensorInfo& input : operands.inputs) within_limits(input.shape);
  return within_limits(rules_.output_shape(params_, operands, index));
}

WEFT_BODY void Validator::check_setup(DataType type, Infos weights) const {
  require_(std::find(rules_.types.begin(), rules_.types.end(), type) != rules_.types.end(),
           "the element type is ", type, ", expected one of ", rules_.types);
  require_(std::ssize(weights) == rules_.weight_count, "found ", weights.size(), " weight tensors, expected ",
           rules_.weight_count);
  for (const TensorInfo& weight : weights) {
    check_info(weight, rules_.name, "a weight tensor");
    if (!rules_.takes_blocks || &weight != weights.data()) require_.no_blocks(weight, "a weight tensor");
  }
  rules_.check_setup(params_, type, weights);
}

WEFT_BODY void Validator::check_call(const Operands& operands, Infos outputs) const {
  require_(std::ssize(outputs) == output_count(), "found ", outputs.size(), " outputs, expected ",
           output_count());
  for (const TensorInfo& input : operands.inputs) check_tensor(input, "an input");
  for (int index = 0; const TensorInfo& output : outputs) {
    check_tensor(output, "the output");
    require_.shape(output, "the output", output_shape(operands, index++));
  }
  rules_.check_types(params_, operands, outputs);
}

WEFT_BODY void Validator::check_tensor(const TensorInfo& tensor, std::string_view role) const {
  require_(tensor.present(), role, " is absent, expected a tensor");
  check_info(tensor, rules_.name, role);
  require_.no_blocks(tensor, role);
}

}  // namespace weft::inline v1::detail
