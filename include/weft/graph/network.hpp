#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/graph/backend.hpp"
#include "weft/graph/graph.hpp"
#include "weft/ops.hpp"
#include "weft/profile/layer_table.hpp"

namespace weft::inline v1 {

/// Receives each output of each layer of the optimised graph, in host memory that lasts for the call.
using DebugCallback = std::function<void(const Layer& layer, int slot, const AnyConstView& value)>;

namespace detail {
class Executor;

struct Schedule;
}  // namespace detail

/// A compiled graph: immutable, with its weights packed. It is a shared handle, safe on any thread, and each
/// `Execution` of it keeps it alive. Shapes and sizes are those that it was compiled with.
class Network {
 public:
  std::vector<Port> inputs() const { return graph().ports(LayerKind::input); }
  std::vector<Port> outputs() const { return graph().ports(LayerKind::output); }
  std::vector<Port> variables() const { return graph().ports(LayerKind::variable); }

  /// The graph as optimised, to be inspected: its constants have no data.
  const Graph& graph() const;
  const Backends& backends() const;

  /// The backend of a layer of `graph()`. Null for one that has no kernel.
  const Backend* backend_of(LayerId id) const;

  /// The number of layers whose kernel is not on the first backend.
  int layers_on_fallback() const;

  /// Whether some shape is known only during a run. If not, `Execution::outputs` gives the outputs' shapes
  /// ahead of it, so that you can bind memory to them.
  bool sizes_depend_on_data() const;

  /// What a run does, in order, without times: the layers, and the copies between them.
  std::vector<LayerProfile> layers() const;

  /// The size of an execution's arenas, which hold its outputs and the tensors between layers.
  std::size_t arena_bytes() const;
  /// The largest sum of those tensors alive at once, each in whole cache lines.
  std::size_t live_bytes() const;

 private:
  friend detail::Executor;
  friend Network compile(Graph graph, Backends backends, CompileOptions options);

  explicit Network(std::shared_ptr<const detail::Schedule> schedule) : schedule_(std::move(schedule)) {}

  std::shared_ptr<const detail::Schedule> schedule_;
};

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/graph/runtime/network.ipp"
#endif
