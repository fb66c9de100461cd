#pragma once

// The inner loop of a map is a row function: it sees equally long dense arrays, and nothing of shapes,
// broadcasting or threads.

#include <array>
#include <cstddef>

#include "weft/detail/families/map/plan.hpp"

namespace weft::inline v1::detail {

using MapSources = std::array<const void*, max_map_inputs>;

/// The output may be one of the inputs.
struct MapRow {
  MapSources inputs{};
  void* output = nullptr;
  Index count = 0;
  const MapPlan* plan = nullptr;
  /// The operator's parameters, or whatever else its row function was promised.
  const void* context = nullptr;

  template <class T>
  const T* input(std::size_t index) const {
    return static_cast<const T*>(inputs[index]);
  }

  template <class Context>
  const Context& context_as() const {
    return *static_cast<const Context*>(context);
  }
};

using RowFunction = void (*)(const MapRow&);

/// A row function, and which of its arrays hold real values as floats, whatever the tensors' types.
/// The others hold elements as they are stored.
struct MapRoutine {
  RowFunction row = nullptr;
  bool real_inputs = false;
  bool real_output = false;
  /// Whether the function applies the fused activation itself, which saves a pass.
  bool activates = false;
  /// If set, it takes the elements as they are stored whenever all the tensors share their quantisation.
  RowFunction at_one_scale = nullptr;
};

constexpr MapRoutine on_reals(RowFunction row) {
  return {.row = row, .real_inputs = true, .real_output = true};
}
constexpr MapRoutine on_reals_activated(RowFunction row) {
  return {.row = row, .real_inputs = true, .real_output = true, .activates = true};
}
constexpr MapRoutine from_reals(RowFunction row) { return {.row = row, .real_inputs = true}; }
constexpr MapRoutine on_stored(RowFunction row) { return {.row = row}; }

/// A map's function on `Cpu`. An operator specialises this with one of two members. The simple one is
///
///     static auto batch(const Params&, auto x...);
///
/// on xsimd batches of float, and of int32 or bytes if the operator takes plain integers or booleans. That
/// runs at the width of the user's compile flags. A function on which models spend time gives instead
///
///     static MapRoutine routine(Features, const Params&, DataType);
///
/// whose row function is chosen for the instruction set at run time. Its context is the parameters.
/// Arithmetic on int64 needs neither.
template <class Params>
struct CpuFunction;

}  // namespace weft::inline v1::detail
