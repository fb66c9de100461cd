#pragma once

// The inner loop of a map is a row function: it sees equally long dense arrays, and nothing of shapes,
// broadcasting or threads. There are three ways to write one: `batch_row` and `lane_row` here, and
// `vector_row` (map_row.inc), which is compiled for each instruction set.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <limits>
#include <utility>

#include <xsimd/xsimd.hpp>

#include "weft/cpu/isa/vectors.hpp"
#include "weft/ops/common/map_plan.hpp"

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
};

constexpr MapRoutine on_reals(RowFunction row) {
  return {.row = row, .real_inputs = true, .real_output = true};
}
constexpr MapRoutine on_reals_activated(RowFunction row) {
  return {.row = row, .real_inputs = true, .real_output = true, .activates = true};
}
constexpr MapRoutine from_reals(RowFunction row) { return {.row = row, .real_inputs = true}; }
constexpr MapRoutine on_stored(RowFunction row) { return {.row = row}; }

/// Applies a function of one or two `xsimd::batch<Lane>`. The last few elements go through a buffer that
/// is padded with copies of the first of them.
template <class Lane, int Arity, class Function>
WEFT_FLATTEN void batch_row(MapRow row, Function function) {
  using Batch = xsimd::batch<Lane>;
  constexpr Index width = Batch::size;
  auto* const output = static_cast<Lane*>(row.output);
  const auto apply = [&](const auto& load) -> Batch {
    if constexpr (Arity == 1) {
      return function(load(row.input<Lane>(0)));
    } else {
      return function(load(row.input<Lane>(0)), load(row.input<Lane>(1)));
    }
  };
  Index done = 0;
  WEFT_PRAGMA(GCC unroll 2)
  for (; done + width <= row.count; done += width) {
    apply([&](const Lane* input) {
      return Batch::load_unaligned(input + done);
    }).store_unaligned(output + done);
  }
  if (done == row.count) return;
  const std::size_t bytes = (row.count - done) * sizeof(Lane);
  std::array<Lane, width> buffer;
  apply([&](const Lane* input) {
    buffer.fill(input[done]);
    copy_short<sizeof(buffer) / 2>(buffer.data(), input + done, bytes);
    return Batch::load_unaligned(buffer.data());
  }).store_unaligned(buffer.data());
  copy_short<sizeof(buffer) / 2>(output + done, buffer.data(), bytes);
}

}  // namespace weft::inline v1::detail

#define WEFT_KERNELS "weft/cpu/kernels/map_row.inc"
#include "weft/cpu/isa/each.inc"

namespace weft::inline v1::detail {

/// The row function of a function of scalars: for operands of different widths, and for what the
/// vector interface has no word for.
template <class Out, class... In, class Function>
constexpr RowFunction lane_row(Function /*function*/) {
  return baseline::scalar_row<Function, Out, In...>;
}

/// The same, compiled for each instruction set.
template <class Out, class... In, class Function>
RowFunction lane_row(Isa isa, Function /*function*/) {
  return WEFT_FOR_ISA(isa, scalar_row<Function, Out, In...>);
}

}  // namespace weft::inline v1::detail
