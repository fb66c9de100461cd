#pragma once

// The CPU backend without its kernels: include <weft/cpu/NAME.hpp> for each operator that you register.

#include <memory>
#include <utility>

#include "weft/cpu/context.hpp"
#include "weft/graph/registry.hpp"

namespace weft::inline v1 {

/// The CPU kernels of the registered operators.
inline std::shared_ptr<const Backend> backend(const Cpu& cpu, Registry<Cpu> registry) {
  return std::make_shared<detail::RegistryBackend<Cpu>>(
      cpu, std::move(registry),
      detail::text(cpu.isa(), ", ", cpu.threads(), cpu.threads() == 1 ? " thread" : " threads"));
}

}  // namespace weft::inline v1
