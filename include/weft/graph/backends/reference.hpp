#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "weft/graph/registry.hpp"

namespace weft::inline v1 {

/// The plain loops of the registered operators.
inline std::shared_ptr<const Backend> backend(const Reference& context, Registry<Reference> registry) {
  return std::make_shared<detail::RegistryBackend<Reference>>(context, std::move(registry), "plain loops");
}

/// The plain loops of every operator. It fuses no layers, so that it stays a check on the others.
template <std::same_as<Reference> Context>
std::shared_ptr<const Backend> backend(const Context& context) {
  return backend(context, Registry<Context>().add_all());
}

}  // namespace weft::inline v1
