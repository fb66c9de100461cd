#pragma once

#include "weft/detail/graph/lowering.hpp"
#include "weft/detail/graph/memory/plan.hpp"
#include "weft/detail/graph/packing.hpp"
#include "weft/detail/graph/passes/optimize.hpp"
#include "weft/graph/compile.hpp"

namespace weft::inline v1 {

namespace detail {

/// Compiles a graph and, in turn, those of its control layers, under one budget.
class Compilation {
 public:
  Compilation(const Backends& backends, const CompileOptions& options)
      : backends_(backends), options_(options), refusals_(backends) {}

  const Refusals& refusals() const { return refusals_; }

  std::shared_ptr<const Schedule> compile(Graph graph, int depth = 0) {
    require<ResourceError>(depth <= limits().nesting, "subgraphs are nested past the limit of ",
                           limits().nesting);
    graph.validate();
    const auto schedule = std::make_shared<Schedule>(Schedule{.backends = backends_, .options = options_});
    if (options_.optimize) schedule->acceptance.emplace(graph);
    const bool dropped_demands = optimize(graph, backends_, options_, budget_);
    if (dropped_demands) schedule->acceptance->doubt_all_shapes();
    GraphAccess::forget_observers(graph);
    schedule->input_ports = {graph, LayerKind::input, "input"};
    schedule->output_ports = {graph, LayerKind::output, "output"};
    schedule->variable_ports = {graph, LayerKind::variable, "variable"};
    schedule->graph = std::move(graph);
    Lowering::run(*schedule);
    for (const Stage& stage : schedule->stages) {
      schedule->example_plans.push_back(plan_example(*schedule, stage));
      check_arena_limit(schedule->example_plans.back().arena_bytes() + variable_bytes(*schedule));
    }
    pack_constants(*schedule, budget_, refusals_);
    replan_with_kernels(*schedule);
    compile_subgraphs(*schedule, depth + 1);
    return schedule;
  }

 private:
  static std::uint64_t variable_bytes(const Schedule& schedule) {
    std::uint64_t bytes = 0;
    for (const int variable : schedule.variables) bytes += schedule.slots[variable].info.bytes();
    return bytes;
  }

  MemoryPlan plan_example(const Schedule& schedule, const Stage& stage) const {
    return plan_memory(stage, example_shapes(stage), schedule.spaces.size(), options_.optimize,
                       schedule.may_merge());
  }

  /// The arena is checked before any weight is packed, but only kernels can say whether they interleave
  /// channels or merge.
  void replan_with_kernels(Schedule& schedule) const {
    const auto interleaves = [](const Step& step) {
      return step.kernel && step.kernel->skips_placed_inputs();
    };
    for (std::size_t index = 0; index < schedule.stages.size(); ++index) {
      const Stage& stage = schedule.stages[index];
      if (schedule.may_merge() || std::any_of(stage.steps.begin(), stage.steps.end(), interleaves))
        schedule.example_plans[index] = plan_example(schedule, stage);
    }
  }

  void compile_subgraphs(Schedule& schedule, int depth) {
    for (Stage& stage : schedule.stages) {
      for (Step& step : stage.steps) {
        if (step.kind != Step::Kind::control) continue;
        const auto& graphs = control_of(*step.layer)->graphs;
        require<GraphValidationError>(!graphs.empty(), "the graph of a network cannot be compiled again");
        for (const auto& graph : graphs) step.subgraphs.push_back(compile(*graph, depth));
        forget_subgraphs(GraphAccess::layer(schedule.graph, stage.tensors[step.outputs[0]].value.layer));
      }
    }
  }

  const Backends& backends_;
  const CompileOptions& options_;
  WeightBudget budget_;
  Refusals refusals_;
};

}  // namespace detail

WEFT_BODY Network compile(Graph graph, Backends backends, CompileOptions options) {
  const Span span(SpanLayer::runtime, SpanPhase::compilation, "compile");
  detail::require(!backends.empty() && std::count(backends.begin(), backends.end(), nullptr) == 0,
                  "compile: the list of backends is empty or holds a null, expected at least one backend");
  while (true) {
    detail::Compilation compilation(backends, options);
    if (!compilation.refusals().are_possible()) return Network(compilation.compile(std::move(graph)));
    std::shared_ptr<const detail::Schedule> schedule = compilation.compile(graph);
    if (!compilation.refusals().any()) return Network(std::move(schedule));
    backends = compilation.refusals().wiser_backends();
  }
}

}  // namespace weft::inline v1
