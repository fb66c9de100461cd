#pragma once

#include "weft/ops/common/operation.hpp"

namespace weft::inline v1::detail {

/// Applies an operation's rules to tensors. Functors and the graph validate through it alike.
class Validator {
 public:
  explicit Validator(const Operation& operation)
      : rules_(*operation.rules_), params_(operation.params_.get()), require_{rules_.name} {}

  /// Null unless the parameters follow from sizes.
  static const std::shared_ptr<const Sizing>& sizing(const Operation& operation) { return operation.sizing_; }
  static std::shared_ptr<const Sizing>& sizing(Operation& operation) { return operation.sizing_; }

  /// Applies the definition's `move_axes` to an operation, and leaves its copies as they were.
  static MovedOutputs move_axes(Operation& operation, const AxisMap& map) {
    const Rules& rules = *operation.rules_;
    operation.params_ = Operation(rules, operation.params_.get()).params_;
    return rules.move_axes(const_cast<void*>(operation.params_.get()), map);
  }

  const Rules& rules() const { return rules_; }
  const void* params() const { return params_; }
  int output_count() const { return rules_.output_count(params_); }
  Index macs(const Operands& operands, Infos outputs) const {
    return rules_.macs(params_, operands, outputs);
  }

  DataType output_type(const Operands& operands, int index = 0) const {
    return rules_.output_type(params_, operands, index);
  }

  Shape output_shape(const Operands& operands, int index = 0) const;

  /// Checks what is known when the operator is made.
  void check_setup(DataType type, Infos weights) const;

  /// Checks the tensors of a call.
  void check_call(const Operands& operands, Infos outputs) const;

 private:
  void check_tensor(const TensorInfo& tensor, std::string_view role) const;

  const Rules& rules_;
  const void* params_;
  Checker require_;
};

}  // namespace weft::inline v1::detail

#if WEFT_HEADER_ONLY
#include "weft/detail/operator/validator.ipp"
#endif
