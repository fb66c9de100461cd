#pragma once

// The CPU backend without its kernels: include <weft/cpu/NAME.hpp> for each operator that you register.

#include <memory>
#include <utility>

#include "weft/cpu/context.hpp"
#include "weft/graph/registry.hpp"

namespace weft::inline v1 {

/// The CPU kernels of the registered operators.
WEFT_BODY std::shared_ptr<const Backend> backend(const Cpu& cpu, Registry<Cpu> registry);

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/backends/cpu.ipp"
#endif
