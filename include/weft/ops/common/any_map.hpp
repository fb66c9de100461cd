#pragma once

#include <memory>

#include "weft/ops/common/map.hpp"

namespace weft::inline v1::detail {

/// A map's parameters and definition with their type erased, so that a backend needs one kernel class for
/// the whole family.
class AnyMap {
 public:
  template <MapParams Params>
  explicit AnyMap(const Params& params)
      : params_(std::make_shared<const Params>(params)),
        plan_([](const void* erased, Infos inputs, const TensorInfo& output) {
          return Definition<Params>::plan(*static_cast<const Params*>(erased), inputs, output);
        }),
        reference_([](const void* erased, const ReferenceCall& call) {
          Definition<Params>::reference(*static_cast<const Params*>(erased), call);
        }) {}

  const void* params() const { return params_.get(); }
  MapPlan plan(Infos inputs, const TensorInfo& output) const { return plan_(params(), inputs, output); }

  /// Runs the reference loop, as a `ByteTable` needs.
  void operator()(const ReferenceCall& call) const { reference_(params(), call); }

 private:
  std::shared_ptr<const void> params_;
  MapPlan (*plan_)(const void*, Infos, const TensorInfo&);
  void (*reference_)(const void*, const ReferenceCall&);
};

}  // namespace weft::inline v1::detail
