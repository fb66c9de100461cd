#pragma once

#include "weft/detail/graph/registry_backend.hpp"
#include "weft/graph/backends/reference.hpp"

namespace weft::inline v1 {

WEFT_BODY std::shared_ptr<const Backend> backend(const Reference& context, Registry<Reference> registry) {
  return std::make_shared<detail::RegistryBackend<Reference>>(context, std::move(registry), "plain loops");
}

}  // namespace weft::inline v1
