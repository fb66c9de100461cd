#pragma once

#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include "weft/detail/operator/definition.hpp"

namespace weft::inline v1::detail {

class Relay;
struct Merger;

template <class Context>
using InputOf = typename Context::template View<const void>;

template <class Context>
using OutputOf = typename Context::template View<void>;

/// The tensors of one run of a kernel: dense, and exactly as last planned.
template <class Context>
struct Call {
  std::span<const InputOf<Context>> inputs;
  std::span<const OutputOf<Context>> outputs;
  /// `scratch_bytes()` of host memory on a cache line. Its content does not last from run to run.
  std::byte* scratch = nullptr;
  /// If not null, it may be told which elements of the output are finished.
  Relay* relay = nullptr;
};

/// Names, as `Kernel`, the class that runs an operator on a backend for activations of type `T`. A backend
/// specialises it for an operator or a family; several types may share one class. That class is copyable
/// and has:
///
///     Kernel(const Context&, const Params&, Weights);    // packs; a `DataType` may follow, for T
///     void plan(Infos inputs, Infos outputs);            // validated; some output is not empty
///     void run(const Call<Context>&);
///     std::size_t scratch_bytes() const;                 // optional: of the current plan
///     std::string_view variant() const;                  // optional: for profiles
///
/// It may also have the members of `LayerKernel` by which channels are concatenated in place or layers
/// merged, and `pieces_within` with `run_pieces(call, pieces, worker)`.
///
/// An implementation whose types share a class, and differ in the routines that they hand it, gives
/// `static Kernel make(const Context&, const Params&, Weights)` in place of that constructor. One whose
/// operator takes block weights names another such implementation for those, `OnBlocks`.
///
/// Copies share the packed weights and are planned anew. Planning again for the same or smaller shapes
/// allocates nothing, and `run` never does.
template <class Params, class T, class Context>
struct Implementation;

/// Lives on the calling thread while a kernel runs. A backend that sets a mode of the processor specialises
/// it.
template <class Context>
struct RunMode {
  explicit RunMode(const Context& /*context*/) {}
};

/// A backend whose tensors are in host memory.
template <class Context>
concept HostContext = std::same_as<OutputOf<Context>, AnyView>;

/// A backend that can have a kernel for the operator.
template <class Context, class Params>
concept ContextFor = HostContext<Context> || !Definition<Params>::host_only;

/// A kernel class that can follow another in a `Relay`.
template <class Kernel>
concept HasPieces = requires(const Kernel& kernel) {
  kernel.pieces_within(IndexRange{});
};

/// A kernel class that has the members of `LayerKernel` for mergers, and `set_output_pitch`.
template <class Kernel>
concept Merges = requires(const Kernel& kernel, const Merger& merger) {
  kernel.can_merge(merger);
};

/// Constructs a kernel class, with the activations' type if it asks for it.
template <class Kernel, class Context, class Params>
Kernel construct_kernel(const Context& context, const Params& params, Weights weights,
                        [[maybe_unused]] DataType type) {
  if constexpr (std::constructible_from<Kernel, const Context&, const Params&, Weights, DataType>) {
    return Kernel(context, params, weights, type);
  } else {
    return Kernel(context, params, weights);
  }
}

}  // namespace weft::inline v1::detail
