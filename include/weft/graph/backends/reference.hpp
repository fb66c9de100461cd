#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "weft/graph/registry.hpp"

namespace weft::inline v1 {

/// The plain loops of the registered operators.
WEFT_BODY std::shared_ptr<const Backend> backend(const Reference& context, Registry<Reference> registry);

/// The plain loops of every operator. It fuses no layers, so that it stays a check on the others.
template <std::same_as<Reference> Context>
std::shared_ptr<const Backend> backend(const Context& context) {
  return backend(context, Registry<Context>().add_all());
}

#if !WEFT_HEADER_ONLY
extern template std::shared_ptr<const Backend> backend(const Reference&);
#endif

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/backends/reference.ipp"
#endif
