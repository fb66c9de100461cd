#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "weft/detail/graph/acceptance_check.hpp"
#include "weft/detail/graph/memory/plan.hpp"
#include "weft/detail/graph/port_index.hpp"
#include "weft/detail/graph/stage.hpp"
#include "weft/graph/backend.hpp"
#include "weft/graph/graph.hpp"

namespace weft::inline v1::detail {

/// A tensor that is known to more than one stage, or to the user.
struct Slot {
  TensorInfo info{};
  int space = host_space;
  /// A variable's first value, if that is not zeros.
  std::shared_ptr<const void> initial{};
};

/// A compiled network apart from its shapes. Its steps point into it, so it never moves.
struct Schedule {
  /// Optimised, and without its constants' data.
  Graph graph{};
  Backends backends{};
  CompileOptions options{};
  std::optional<AcceptanceCheck> acceptance{};
  /// For each layer that has a kernel, by id, the position of its backend.
  std::vector<int> backend_of{};
  std::vector<MemorySpace> spaces{};
  std::vector<Stage> stages{};
  /// For each stage, at the example shapes.
  std::vector<MemoryPlan> example_plans{};
  std::vector<Slot> slots{};
  /// The slots of the ports.
  std::vector<int> inputs{};
  std::vector<int> outputs{};
  std::vector<int> variables{};
  PortIndex input_ports{};
  PortIndex output_ports{};
  PortIndex variable_ports{};

  const MemorySpace& space_of(int slot) const { return spaces[slots[slot].space]; }
  /// Only kernels on a device do their neighbours' work.
  bool may_merge() const { return options.optimize && spaces.size() > 1; }
};

}  // namespace weft::inline v1::detail
