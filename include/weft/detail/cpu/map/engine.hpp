#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

#include "weft/detail/cpu/map/blocks.hpp"
#include "weft/detail/cpu/map/row.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The types that `load_row` and `store_row` convert.
using VectorTypes = RealTypes::With<std::uint16_t>;

inline RowFunction real_loader(Features features, DataType type) {
  return visit_type<VectorTypes::With<std::int32_t>>(
      type == DataType::boolean ? DataType::uint8 : type,
      [&]<class T>(T) { return WEFT_FOR_TARGET(features, load_row<T>); });
}

inline RowFunction real_storer(Features features, DataType type) {
  return visit_type<VectorTypes>(type, [&]<class T>(T) { return WEFT_FOR_TARGET(features, store_row<T>); });
}

/// The fused activation of an int64 result.
inline void clamp_int64_row(const MapRow& row) {
  const auto clamp = [bounds = row.plan->output.bounds](Index result) {
    return std::min(std::max(result, bounds.min), bounds.max);
  };
  baseline::for_each_scalar<Index, Index>(row, clamp, std::make_index_sequence<1>{});
}

/// Runs a row function over whole tensors. Whatever else a map needs happens around it, on tiles that stay
/// in the first-level cache:
///
///     expand a broadcast input -> load as floats -> row function -> fused activation -> store
///
/// So a function is compiled once, and not for each type and kind of broadcast. A map that needs none of
/// those stages is one call of its row function.
class MapEngine {
 public:
  static constexpr std::size_t tile_bytes = 4096;

  struct alignas(cache_line) Tile {
    std::byte bytes[tile_bytes + MapBlocks::overrun_bytes];
  };

  explicit MapEngine(Cpu cpu) : cpu_(std::move(cpu)) {}

  Features features() const { return features_of(cpu_); }
  std::string_view variant() const { return direct_ ? "direct" : "tiled"; }

  void plan(const MapPlan& plan, const MapRoutine& routine) {
    plan_ = plan;
    row_ = routine.row;
    store_ = routine.real_output && plan.output.type != DataType::float32
                 ? real_storer(features(), plan.output.type)
                 : nullptr;
    activate_ = routine.activates ? nullptr : choose_activation();
    direct_ = store_ == nullptr && activate_ == nullptr;
    std::size_t widest =
        std::max(size_of(plan.output.type), routine.real_inputs || routine.real_output ? sizeof(float) : 1);
    for (int input = 0; input < plan.arity; ++input) {
      const DataType type = plan.inputs[input].type;
      loads_[input] =
          routine.real_inputs && type != DataType::float32 ? real_loader(features(), type) : nullptr;
      direct_ = direct_ && loads_[input] == nullptr && !plan.broadcast.repeats(input);
      widest = std::max(widest, size_of(type));
    }
    tile_ = static_cast<Index>(tile_bytes / widest);
    blocks_ = MapBlocks(features(), plan.broadcast, tile_);
    for (int input = 0; input < plan.arity; ++input) expands_[input] = blocks_.needs_expanding(input);
  }

  void run(const MapSources& inputs, void* output, const void* context = nullptr) const {
    const MapRow whole{inputs, output, plan_.broadcast.size, &plan_, context};
    if (direct_ && blocks_.count() == 1) return row_(whole);
    parallel_for(cpu_, blocks_.count(), blocks_per_task,
                 [&](Index first, Index last, int /*worker*/) { run_blocks(whole, first, last); });
  }

  /// Runs on the tensors of a call.
  void run(const Call<Cpu>& call, const void* context = nullptr) const {
    run(sources_of(call), call.outputs[0].data(), context);
  }

  IndexRange pieces_within(IndexRange elements) const { return blocks_.within(elements); }

  void run_pieces(const Call<Cpu>& call, IndexRange pieces, const void* context) const {
    run_blocks({sources_of(call), call.outputs[0].data(), plan_.broadcast.size, &plan_, context},
               pieces.first, pieces.last);
  }

  /// Runs on at most one tile of elements that need no expanding, whatever shapes were planned.
  void run_tile(const MapSources& inputs, void* output, Index count, const void* context) const {
    MapRow row{inputs, output, count, &plan_, context};
    if (direct_) return row_(row);
    std::array<Tile, max_map_inputs> reals;
    for (int input = 0; input < plan_.arity; ++input)
      row.inputs[input] = load(input, inputs[input], count, reals[input]);
    Tile results;
    compute(row, results);
  }

 private:
  static constexpr Index blocks_per_task = 16;

  /// One input's part of the latest block. A block that starts at the same place reuses it, so a scalar or
  /// a bias is expanded and converted only once.
  struct Staged {
    Tile expanded;
    Tile reals;
    const void* data = nullptr;
    Index offset = -1;
    Index size = 0;
  };

  static MapSources sources_of(const Call<Cpu>& call) {
    MapSources inputs{};
    for (std::size_t input = 0; input < call.inputs.size(); ++input)
      inputs[input] = call.inputs[input].data();
    return inputs;
  }

  void run_blocks(const MapRow& whole, Index first, Index last) const {
    direct_ ? run_direct(whole, first * tile_, std::min(last * tile_, whole.count))
            : run_tiled(whole, first, last);
  }

  RowFunction choose_activation() const {
    const MapOutput& output = plan_.output;
    if (output.activation != Clamp{}) return WEFT_FOR_TARGET(features(), clamp_row<float>);
    if (!output.is_bounded()) return nullptr;
    return output.type == DataType::int64 ? clamp_int64_row
                                          : WEFT_FOR_TARGET(features(), clamp_row<std::int32_t>);
  }

  const std::byte* input_at(const MapRow& whole, int input, Index offset) const {
    return whole.input<std::byte>(input) + offset * size_of(plan_.inputs[input].type);
  }

  std::byte* output_at(const MapRow& whole, Index offset) const {
    return static_cast<std::byte*>(whole.output) + offset * size_of(plan_.output.type);
  }

  void run_direct(const MapRow& whole, Index first, Index last) const {
    MapRow part{{}, output_at(whole, first), last - first, &plan_, whole.context};
    for (int input = 0; input < plan_.arity; ++input) part.inputs[input] = input_at(whole, input, first);
    row_(part);
  }

  const void* stage(const MapRow& whole, const MapBlocks::Block& block, int input, Staged& staged) const {
    if (staged.offset == block.inputs[input] && staged.size >= block.size) return staged.data;
    const std::byte* data = input_at(whole, input, block.inputs[input]);
    if (expands_[input]) {
      blocks_.expand(block, input, plan_.inputs[input].type, data, staged.expanded.bytes);
      data = staged.expanded.bytes;
    }
    staged.offset = block.inputs[input];
    staged.size = block.size;
    return staged.data = load(input, data, block.size, staged.reals);
  }

  /// Returns an input's elements in the form that the row function takes.
  const void* load(int input, const void* elements, Index count, Tile& reals) const {
    if (loads_[input] == nullptr) return elements;
    loads_[input]({{elements}, reals.bytes, count, &plan_, &plan_.inputs[input]});
    return reals.bytes;
  }

  /// The row function and the stages after it.
  void compute(MapRow& row, Tile& results) const {
    void* const output = row.output;
    if (store_ != nullptr) row.output = results.bytes;
    row_(row);
    row.inputs[0] = row.output;
    if (activate_ != nullptr) activate_(row);
    row.output = output;
    if (store_ != nullptr) store_(row);
  }

  WEFT_NOINLINE void run_tiled(const MapRow& whole, Index first, Index last) const {
    std::array<Staged, max_map_inputs> staged;
    Tile results;
    for (Index index = first; index < last; ++index) {
      const MapBlocks::Block block = blocks_[index];
      MapRow part{{}, output_at(whole, block.output), block.size, &plan_, whole.context};
      for (int input = 0; input < plan_.arity; ++input)
        part.inputs[input] = stage(whole, block, input, staged[input]);
      compute(part, results);
    }
  }

  Cpu cpu_;
  MapPlan plan_;
  MapBlocks blocks_;
  /// In elements.
  Index tile_ = 0;
  bool direct_ = false;
  /// The stages. Those that this plan does not need are false or null.
  std::array<bool, max_map_inputs> expands_{};
  std::array<RowFunction, max_map_inputs> loads_{};
  RowFunction row_ = nullptr;
  RowFunction activate_ = nullptr;
  RowFunction store_ = nullptr;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
