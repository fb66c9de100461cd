#include "weft/graph/backends/reference.hpp"

#include "backends/backends.hpp"

std::shared_ptr<const weft::Backend> prebuilt::reference_backend() {
  return weft::backend(weft::Reference{});
}
