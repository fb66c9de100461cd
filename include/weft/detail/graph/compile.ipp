#pragma once

#include "weft/detail/graph/lowering.hpp"
#include "weft/detail/graph/memory/plan.hpp"
#include "weft/detail/graph/packing.hpp"
#include "weft/detail/graph/passes/optimize.hpp"
#include "weft/graph/compile.hpp"

namespace weft::inline v1 {

WEFT_BODY Network compile(Graph graph, Backends backends, CompileOptions options) {
  const Span span(SpanLayer::runtime, SpanPhase::compilation, "compile");
  detail::require(!backends.empty() && std::count(backends.begin(), backends.end(), nullptr) == 0,
                  "compile: the list of backends is empty or holds a null, expected at least one backend");
  graph.validate();
  detail::optimize(graph, backends, options);
  detail::GraphAccess::forget_observers(graph);
  const auto schedule = std::make_shared<detail::Schedule>(detail::Schedule{
      .graph = std::move(graph), .backends = std::move(backends), .options = std::move(options)});
  detail::Lowering::run(*schedule);
  auto plan = std::make_shared<const detail::MemoryPlan>(detail::plan_memory(*schedule, schedule->graph));
  detail::pack_constants(*schedule);
  return {schedule, std::move(plan)};
}

}  // namespace weft::inline v1
