#pragma once

#include "weft/detail/graph/registry_backend.hpp"
#include "weft/graph/backends/cpu_context.hpp"

namespace weft::inline v1 {

WEFT_BODY std::shared_ptr<const Backend> backend(const Cpu& cpu, Registry<Cpu> registry) {
  return std::make_shared<detail::RegistryBackend<Cpu>>(
      cpu, std::move(registry),
      detail::text(cpu.isa(), ", ", cpu.threads(), cpu.threads() == 1 ? " thread" : " threads"));
}

}  // namespace weft::inline v1
