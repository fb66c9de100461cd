#pragma once

// A device's backend says which operators it has, but only its driver knows whether their kernels build and
// fit. So while a later backend could take a layer, `compile` plans it once on trial. If any trial fails, the
// graph is compiled again with backends that refuse those layers.

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "weft/graph/backend.hpp"

namespace weft::inline v1::detail {

/// The reason for each refused layer, by its `refusal_key`.
using Reasons = std::map<std::string, std::string>;

inline std::string refusal_key(const LayerSignature& layer) {
  return text(layer.operation.name(), layer.inputs, layer.weights, layer.outputs);
}

class RefusingBackend final : public Backend {
 public:
  RefusingBackend(std::shared_ptr<const Backend> inner, Reasons reasons)
      : inner_(std::move(inner)), reasons_(std::move(reasons)) {}

  std::string_view name() const override { return inner_->name(); }
  std::string description() const override { return inner_->description(); }
  std::shared_ptr<const Device> device() const override { return inner_->device(); }
  std::shared_ptr<Allocator> allocator() const override { return inner_->allocator(); }

  Support supports(const LayerSignature& layer) const override {
    const auto found = reasons_.find(refusal_key(layer));
    return found != reasons_.end() ? Support::refused(found->second) : inner_->supports(layer);
  }

  std::unique_ptr<LayerKernel> make_kernel(const LayerSignature& layer, std::span<const AnyConstView> weights,
                                           const CompileOptions& options) const override {
    return inner_->make_kernel(layer, weights, options);
  }

 private:
  std::shared_ptr<const Backend> inner_;
  Reasons reasons_;
};

/// The failed trials of one attempt to compile.
class Refusals {
 public:
  explicit Refusals(const Backends& backends) : backends_(backends) {}

  /// Whether any trial can take place. They need exceptions.
  bool are_possible() const {
    return WEFT_EXCEPTIONS && std::any_of(backends_.begin(), backends_.end() - 1,
                                          [](const auto& backend) { return backend->device() != nullptr; });
  }

  bool has_alternative(const Backend& chosen, const LayerSignature& layer) const {
    const auto place = std::find_if(backends_.begin(), backends_.end(),
                                    [&](const auto& backend) { return backend.get() == &chosen; });
    return chosen.device() != nullptr && place != backends_.end() &&
           std::any_of(place + 1, backends_.end(),
                       [&](const auto& later) { return later->supports(layer).supported; });
  }

  /// Calls `trial`, and notes an error that it raises as the backend's refusal of the layer.
  void attempt([[maybe_unused]] const Backend& backend, [[maybe_unused]] const LayerSignature& layer,
               FunctionRef<void()> trial) {
#if WEFT_EXCEPTIONS
    try {
      trial();
    } catch (const Error& error) {
      if (!backend.supports(layer)) throw;  // another attempt would end here again
      reasons_[&backend][refusal_key(layer)] = error.what();
    }
#else
    trial();
#endif
  }

  bool any() const { return !reasons_.empty(); }

  Backends wiser_backends() const {
    Backends wiser = backends_;
    for (std::shared_ptr<const Backend>& backend : wiser) {
      if (reasons_.contains(backend.get()))
        backend = std::make_shared<RefusingBackend>(backend, reasons_.at(backend.get()));
    }
    return wiser;
  }

 private:
  const Backends& backends_;
  std::map<const Backend*, Reasons> reasons_;
};

}  // namespace weft::inline v1::detail
