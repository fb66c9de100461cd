#pragma once

#include <memory>
#include <string>
#include <utility>

#include "weft/graph/registry.hpp"

namespace weft::inline v1::detail {

/// The backend of one of the library's contexts.
template <class Context>
class RegistryBackend final : public Backend {
 public:
  RegistryBackend(Context context, Registry<Context> registry, std::string description,
                  std::shared_ptr<const Device> device = nullptr)
      : context_(std::move(context)),
        registry_(std::move(registry)),
        description_(std::move(description)),
        device_(std::move(device)) {}

  std::string_view name() const override { return Context::name; }
  std::string description() const override { return description_; }
  std::shared_ptr<const Device> device() const override { return device_; }

  std::shared_ptr<Allocator> allocator() const override {
    if constexpr (HostContext<Context>) return context_.allocator();
    return heap_allocator();
  }

  Support supports(const LayerSignature& layer) const override {
    if (find(layer) != nullptr) return {};
    return Support::refused(text(layer.operation.name(), " on ", layer.type(), " is not registered"));
  }

  std::unique_ptr<LayerKernel> make_kernel(const LayerSignature& layer, Weights weights,
                                           const CompileOptions& /*options*/) const override {
    const Support support = supports(layer);
    require<Unsupported>(support.supported, name(), ": ", support.reason);
    return AnyKernel<Context>::make(context_, layer.operation, layer.type(), weights, find(layer));
  }

 private:
  /// Null if there is none.
  KernelFactory<Context> find(const LayerSignature& layer) const {
    const OperatorTag tag = Validator(layer.operation).rules().tag;
    const DataType type = layer.type();
    for (const auto& entry : registry_.entries_) {
      if (entry.tag == tag && entry.type == type) return entry.factory;
    }
    return nullptr;
  }

  Context context_;
  Registry<Context> registry_;
  std::string description_;
  std::shared_ptr<const Device> device_;
};

}  // namespace weft::inline v1::detail
