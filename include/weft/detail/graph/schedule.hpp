#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "weft/detail/graph/spaces.hpp"
#include "weft/graph/graph.hpp"

namespace weft::inline v1::detail {

/// The position of the host among a schedule's memory spaces.
inline constexpr int host_space = 0;

/// A value of the graph in one memory space.
struct ScheduledTensor {
  /// Temporaries and outputs are in the arena. The others have memory of their own, which no step may reuse.
  enum class Role : std::uint8_t { temporary, output, input, constant, variable };

  Value value{};
  Role role = Role::temporary;
  int space = host_space;
  /// A constant's copy in the space.
  std::shared_ptr<void> memory{};

  bool in_arena() const { return role == Role::temporary || role == Role::output; }
};

/// One kernel on its tensors. All kinds but the first copy one tensor, and the memory plan skips those that
/// it can by giving both tensors one address.
struct Step {
  enum class Kind : std::uint8_t {
    operation,
    reshape,
    transfer,  ///< To another space, or into a variable.
    output,    ///< Into the tensor that a user sees.
    snapshot,  ///< Keeps a value that is to be assigned from changing with the variables.
  };

  Kind kind = Kind::operation;
  /// The layer that it runs, or whose value it copies.
  LayerId layer = -1;
  std::vector<int> inputs{};
  std::vector<int> outputs{};
  std::unique_ptr<const LayerKernel> kernel{};

  bool is_layer() const { return kind == Kind::operation || kind == Kind::reshape; }
};

/// A compiled network apart from its shapes: steps in order, on tensors that are known by their positions.
struct Schedule {
  /// Optimised, and without its constants' data.
  Graph graph{};
  Backends backends{};
  CompileOptions options{};
  /// For each operation layer, by id, the position of its backend.
  std::vector<int> backend_of{};
  std::vector<MemorySpace> spaces{};
  std::vector<ScheduledTensor> tensors{};
  std::vector<Step> steps{};
  /// The tensors of the ports.
  std::vector<int> inputs{};
  std::vector<int> outputs{};
  std::vector<int> variables{};

  const MemorySpace& space_of(int tensor) const { return spaces[tensors[tensor].space]; }
};

/// The infos of some tensors, out of those of all.
inline std::vector<TensorInfo> select(Infos all, const std::vector<int>& tensors) {
  std::vector<TensorInfo> chosen;
  for (const int tensor : tensors) chosen.push_back(all[tensor]);
  return chosen;
}

}  // namespace weft::inline v1::detail
