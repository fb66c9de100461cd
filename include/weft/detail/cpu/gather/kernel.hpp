#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "weft/detail/cpu/copy/stretches.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/families/gather/gathering.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

template <class Stretch>
void copy_slices(const std::byte* table, std::span<const Index> positions, std::byte* to, Index bytes) {
  for (const Index position : positions) {
    Stretch::copy(to, table + position * bytes, bytes);
    to += bytes;
  }
}

/// Runs Gather and GatherNd. It first turns every pick into a position in the table, which checks all the
/// indices before anything is written.
class GatherKernel {
 public:
  template <Gathers Params>
  GatherKernel(const Cpu& cpu, const Params& params, Weights /*weights*/) : cpu_(cpu), planner_(params) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    model_ = planner_.plan(inputs);
    slice_bytes_ = model_.slice * static_cast<Index>(size_of(inputs[0].type));
    grain_ = divide_up(grain_bytes, slice_bytes_ + bytes_like_a_pick);
    copy_ =
        for_stretch_length(slice_bytes_, []<class Stretch>(Stretch) -> Copy { return copy_slices<Stretch>; });
  }

  std::size_t scratch_bytes() const { return addressable(model_.batches * model_.picks * sizeof(Index)); }

  void run(const Call<Cpu>& call) const {
    Index* positions = BufferLayout::Slot<Index>{}.in(call.scratch);
    visit_type<IndexTypes>(call.inputs[1].type(),
                           [&]<class T>(T) { locate(data_as<T>(call.inputs[1]), positions); });
    const Index picks = model_.picks;
    const Index table_bytes = model_.table.size() * slice_bytes_;
    parallel_for(cpu_, model_.batches * model_.outer * picks, grain_,
                 [&](Index first, Index last, int /*worker*/) {
                   for (Index table = first / picks; first < last; ++table) {
                     const Index pick = first - table * picks;
                     const Index count = std::min(picks - pick, last - first);
                     copy_(data_as(call.inputs[0]) + table * table_bytes,
                           {positions + table / model_.outer * picks + pick, static_cast<std::size_t>(count)},
                           data_as(call.outputs[0]) + first * slice_bytes_, slice_bytes_);
                     first += count;
                   }
                 });
  }

 private:
  using Copy = void (*)(const std::byte* table, std::span<const Index> positions, std::byte* to, Index bytes);

  static constexpr Index grain_bytes = 64 * 1024;
  /// Copying this many bytes takes about as long as finding a slice.
  static constexpr Index bytes_like_a_pick = 16;

  template <class T>
  void locate(const T* indices, Index* positions) const {
    const std::string_view name = planner_.name();
    const Shape table = model_.table;
    const Index count = model_.batches * model_.picks;
    for (Index pick = 0; pick < count; ++pick)
      positions[pick] = checked_position(name, indices + pick * table.rank(), table);
  }

  Cpu cpu_;
  GatherPlanner planner_;
  Gathering model_;
  Index slice_bytes_ = 0;
  Index grain_ = 1;
  Copy copy_ = nullptr;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
