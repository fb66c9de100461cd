#pragma once

#include <concepts>
#include <memory>
#include <utility>

#include "weft/cpu.hpp"
#include "weft/cpu/fused.hpp"
#include "weft/detail/families/map/mixed_chain.hpp"
#include "weft/graph/backends/cpu_context.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/chain.hpp"
#endif

namespace weft::inline v1 {

/// The CPU kernels of every operator and type. Header-only they take minutes to compile, so call this in
/// one source file.
template <std::same_as<Cpu> Context>
std::shared_ptr<const Backend> backend(const Context& cpu) {
  // Chains take in the kernel of every map, so a smaller registry does without them.
  return backend(cpu, Registry<Context>().add_all().add_fusions().template add<detail::MixedChainParams>());
}

#if !WEFT_HEADER_ONLY
extern template std::shared_ptr<const Backend> backend(const Cpu&);
#endif

}  // namespace weft::inline v1
