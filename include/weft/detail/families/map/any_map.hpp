#pragma once

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1::detail {

/// A map's parameters and definition with their type erased, so that a backend needs one kernel class for
/// the whole family.
class AnyMap {
 public:
  template <MapParams Params>
  explicit AnyMap(const Params& params)
      : operation_(params),
        plan_([](const void* erased, Infos inputs, const TensorInfo& output) {
          return Definition<Params>::plan(*static_cast<const Params*>(erased), inputs, output);
        }),
        reference_([](const void* erased, const ReferenceCall& call) {
          Definition<Params>::reference(*static_cast<const Params*>(erased), call);
        }) {}

  const void* params() const { return Validator(operation_).params(); }
  MapPlan plan(Infos inputs, const TensorInfo& output) const { return plan_(params(), inputs, output); }

  /// Runs the reference loop, as a `ByteTable` needs.
  void operator()(const ReferenceCall& call) const { reference_(params(), call); }

 private:
  Operation operation_;
  MapPlan (*plan_)(const void*, Infos, const TensorInfo&);
  void (*reference_)(const void*, const ReferenceCall&);
};

}  // namespace weft::inline v1::detail
