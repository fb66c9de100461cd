#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "weft/ops/common/definition.hpp"

namespace weft::inline v1 {
namespace detail {

/// A `Definition` as data, so that the code around kernels is compiled once and not once per operator.
/// There is one for each operator, and its address identifies the operator.
struct Rules {
  std::string_view name;
  std::span<const DataType> types;
  int input_count;
  int weight_count;
  bool in_place;
  int (*output_count)(const void* params);
  void (*check_setup)(const void* params, DataType type, Infos weights);
  Shape (*output_shape)(const void* params, const Operands& operands, int index);
  DataType (*output_type)(const void* params, const Operands& operands, int index);
  void (*check_types)(const void* params, const Operands& operands, Infos outputs);
  Index (*macs)(const void* params, const Operands& operands, Infos outputs);
};

template <class Params>
struct RulesOf {
  using Op = Definition<Params>;

  static const Params& typed(const void* params) { return *static_cast<const Params*>(params); }

  static Shape output_shape(const void* params, const Operands& operands, [[maybe_unused]] int index) {
    if constexpr (requires { Op::output_shape(typed(params), operands, index); }) {
      return Op::output_shape(typed(params), operands, index);
    } else {
      return Op::output_shape(typed(params), operands);
    }
  }

  static constexpr auto types = data_types(typename Op::Types{});
  static constexpr Rules rules{
      .name = Op::name,
      .types = types,
      .input_count = Op::input_count,
      .weight_count = Op::weight_count,
      .in_place = Op::in_place,
      .output_count = [](const void* params) -> int { return Op::output_count(typed(params)); },
      .check_setup = [](const void* params, DataType type,
                        Infos weights) { Op::check_setup(typed(params), type, weights); },
      .output_shape = output_shape,
      .output_type = [](const void* params, const Operands& operands,
                        int index) { return Op::output_type(typed(params), operands, index); },
      .check_types = [](const void* params, const Operands& operands,
                        Infos outputs) { Op::check_types(typed(params), operands, outputs); },
      .macs = [](const void* params, const Operands& operands, Infos outputs) -> Index {
        return Op::macs(typed(params), operands, outputs);
      },
  };
};

class Validator;

}  // namespace detail

/// Any operator's parameters, as an immutable value: `Operation op = Conv2dParams{...}`.
class Operation {
 public:
  template <detail::Defined Params>
  Operation(Params params)
      : rules_(&detail::RulesOf<Params>::rules), params_(std::make_shared<const Params>(std::move(params))) {}

  /// The operator's name, such as "Conv2d".
  std::string_view name() const { return rules_->name; }

  /// The parameters, or null if this is another operator.
  template <detail::Defined Params>
  const Params* get_if() const {
    return rules_ == &detail::RulesOf<Params>::rules ? static_cast<const Params*>(params_.get()) : nullptr;
  }

 private:
  friend detail::Validator;

  const detail::Rules* rules_;
  std::shared_ptr<const void> params_;
};

namespace detail {

/// Applies an operation's rules to tensors. Functors and the graph validate through it alike.
class Validator {
 public:
  explicit Validator(const Operation& operation)
      : rules_(*operation.rules_), params_(operation.params_.get()), require_{rules_.name} {}

  const Rules& rules() const { return rules_; }
  int output_count() const { return rules_.output_count(params_); }
  Index macs(const Operands& operands, Infos outputs) const {
    return rules_.macs(params_, operands, outputs);
  }

  DataType output_type(const Operands& operands, int index = 0) const {
    return rules_.output_type(params_, operands, index);
  }

  Shape output_shape(const Operands& operands, int index = 0) const {
    const auto inputs = std::ssize(operands.inputs);
    const bool any_count = rules_.input_count == variadic;
    require_(any_count ? inputs > 0 : inputs == rules_.input_count, "found ", inputs, " inputs, expected ",
             any_count ? "at least " : "", any_count ? 1 : rules_.input_count);
    for (const TensorInfo& input : operands.inputs) within_limits(input.shape);
    return within_limits(rules_.output_shape(params_, operands, index));
  }

  /// Checks what is known when the operator is made.
  void check_setup(DataType type, Infos weights) const {
    require_(std::find(rules_.types.begin(), rules_.types.end(), type) != rules_.types.end(),
             "the element type is ", type, ", expected one of ", rules_.types);
    require_(std::ssize(weights) == rules_.weight_count, "found ", weights.size(),
             " weight tensors, expected ", rules_.weight_count);
    for (const TensorInfo& weight : weights) check_info(weight, rules_.name, "a weight tensor");
    rules_.check_setup(params_, type, weights);
  }

  /// Checks the tensors of a call.
  void check_call(const Operands& operands, Infos outputs) const {
    require_(std::ssize(outputs) == output_count(), "found ", outputs.size(), " outputs, expected ",
             output_count());
    for (const TensorInfo& input : operands.inputs) check_tensor(input, "an input");
    for (int index = 0; const TensorInfo& output : outputs) {
      check_tensor(output, "the output");
      require_.shape(output, "the output", output_shape(operands, index++));
    }
    rules_.check_types(params_, operands, outputs);
  }

 private:
  void check_tensor(const TensorInfo& tensor, std::string_view role) const {
    require_(tensor.present(), role, " is absent, expected a tensor");
    check_info(tensor, rules_.name, role);
  }

  const Rules& rules_;
  const void* params_;
  Checker require_;
};

}  // namespace detail
}  // namespace weft::inline v1
