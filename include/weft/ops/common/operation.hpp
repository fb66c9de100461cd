#pragma once

#include <memory>
#include <string_view>

#include "weft/detail/operator/rules.hpp"

namespace weft::inline v1 {

namespace detail {
class Validator;
struct Sizing;
}

/// Any operator's parameters, as an immutable value: `Operation op = Conv2dParams{...}`.
class Operation {
 public:
  template <detail::Defined Params>
  Operation(const Params& params) : Operation(detail::rules_of<Params>(), &params) {}

  /// The operator's name, such as "Conv2d".
  std::string_view name() const { return rules_->name; }

  /// The parameters, or null if this is another operator.
  template <detail::Defined Params>
  const Params* get_if() const {
    return rules_->tag == detail::tag_of<Params> ? static_cast<const Params*>(params_.get()) : nullptr;
  }

 private:
  friend detail::Validator;

  WEFT_NOINLINE Operation(const detail::Rules& rules, const void* params)
      : rules_(&rules), params_(rules.copy(params), rules.destroy) {}

  const detail::Rules* rules_;
  std::shared_ptr<const void> params_;
  /// In a graph, the parameters may follow from sizes. See `with_sizes`.
  std::shared_ptr<const detail::Sizing> sizing_;
};

}  // namespace weft::inline v1
