#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "weft/graph/network.hpp"
#include "weft/graph/optimize.hpp"
#include "weft/graph/runtime/lowering.hpp"
#include "weft/graph/runtime/packing.hpp"

namespace weft::inline v1 {

/// Validates and optimises a graph, gives each layer the first backend that supports it, plans the memory and
/// packs the weights. The network keeps none of the graph's constants; move the graph in, and each is freed
/// as soon as it has been packed.
inline Network compile(Graph graph, Backends backends, CompileOptions options = {}) {
  const Span span(SpanLayer::runtime, SpanPhase::compilation, "compile");
  detail::require(!backends.empty() && std::count(backends.begin(), backends.end(), nullptr) == 0,
                  "compile: the list of backends is empty or holds a null, expected at least one backend");
  graph.validate();
  detail::optimize(graph, backends, options);
  detail::GraphAccess::forget_observers(graph);
  const auto program = std::make_shared<detail::Program>(detail::Program{
      .graph = std::move(graph), .backends = std::move(backends), .options = std::move(options)});
  detail::Lowering::run(*program);
  auto plan = std::make_shared<const detail::MemoryPlan>(detail::plan_memory(*program, program->graph));
  detail::pack_constants(*program);
  return {program, std::move(plan)};
}

}  // namespace weft::inline v1
