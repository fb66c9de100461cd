#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "weft/detail/opencl/copy/move_table.hpp"
#include "weft/detail/opencl/generated/strided_copy.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"

namespace weft::inline v1::detail {

/// Runs a list of moves on a device. Launches cost more than small copies do, so the list goes to the device
/// as a table, and one launch runs all the moves among as many tensors as the kernel takes. A list that is
/// one large transposition gets a tiled kernel.
class DeviceMover {
 public:
  explicit DeviceMover(const OpenCL& gpu) : launch_(gpu) {}

  void plan(const MoveList& list, Infos inputs, Infos outputs) {
    moves_.clear();
    moves_.reserve(list.capacity());
    batches_.clear();
    if (!plan_transposition(list.moves(), inputs, outputs[0])) {
      select("move_words");
      for (const Move& move : list.moves()) add(move, list.fill(), inputs, outputs[move.output]);
    }
    const TensorInfo bytes{DataType::uint8, {moves_.size() * sizeof(DeviceMove)}};
    table_.reserve(launch_.gpu(), {DataType::uint8, {moves_.capacity() * sizeof(DeviceMove)}});
    launch_.gpu().upload(AnyConstView(moves_.data(), bytes), table_.tensor().alias(bytes));
  }

  void run(const Call<OpenCL>& call) {
    if (batches_.empty()) return launch_(table_.tensor(), tiling_, call.inputs[0], call.outputs[0]);
    for (const Batch& batch : batches_) {
      std::array<const AnyDeviceTensor*, slots> tensors{};
      std::transform(batch.tensors.begin(), batch.tensors.end(), tensors.begin(), [&](const Slot& slot) {
        return slot.index < 0 ? &absent_ : &(slot.is_output ? call.outputs : call.inputs)[slot.index];
      });
      const int aligned = int{std::all_of(tensors.begin(), tensors.end(),
                                          [](const auto* tensor) { return tensor->is_aligned(); })};
      launch_.cover_groups({batch.groups}, {serial() ? 1 : group_items});
      std::apply(
          [&](const auto*... tensor) {
            launch_(table_.tensor(), batch.first_move, batch.move_count, aligned, *tensor...);
          },
          tensors);
    }
  }

  std::string_view variant() const { return variant_; }

 private:
  /// The tensors that `move_words` takes.
  static constexpr int slots = 8;
  static constexpr Index group_items = 128;
  static constexpr Index group_tile = 32;
  static constexpr Index item_tile = 4;

  struct Slot {
    int index = -1;
    bool is_output = false;

    bool operator==(const Slot&) const = default;
  };

  /// The moves of one launch.
  struct Batch {
    std::int32_t first_move = 0;
    std::int32_t move_count = 0;
    std::int32_t groups = 0;
    std::array<Slot, slots> tensors{};

    /// Where the tensor is or can go, or else `slots`.
    int place(const Slot& tensor) {
      int index = 0;
      while (index < slots && tensors[index] != tensor && tensors[index].index >= 0) ++index;
      if (index < slots) tensors[index] = tensor;
      return index;
    }

    /// Returns whether there was room.
    bool add(const Move& move, DeviceMove& entry, Index words_per_group) {
      entry.target = place({move.output, true});
      if (move.input != Move::fill) entry.source = place({move.input, false});
      if (entry.target == slots || entry.source == slots) return false;
      entry.first_group = groups;
      groups += static_cast<std::int32_t>(divide_up<Index>(entry.count, words_per_group));
      ++move_count;
      return true;
    }
  };

  /// Whether a work-group is one work-item, which suits a CPU's cores.
  bool serial() const { return !launch_.gpu().device().is_gpu; }
  Index words_per_group() const { return (serial() ? 32 : 4) * group_items; }

  void select(std::string_view kernel) {
    launch_.select(generated::strided_copy, kernel,
                   {{"MAX_RANK", StridedCopy::max_rank},
                    {"SERIAL", Index{serial()}},
                    {"WORDS_PER_GROUP", words_per_group()},
                    {"GROUP_TILE", group_tile},
                    {"TYPE_i8", static_cast<Index>(DataType::int8)},
                    {"TYPE_u8", static_cast<Index>(DataType::uint8)},
                    {"TYPE_i16", static_cast<Index>(DataType::int16)}});
    variant_ = kernel;
  }

  static bool rescales(const Move& move, Infos inputs, const TensorInfo& output) {
    return move.input != Move::fill && inputs[move.input].quantization != output.quantization;
  }

  void add(const Move& move, const ElementBytes& fill, Infos inputs, const TensorInfo& output) {
    const std::size_t element = size_of(output.type);
    const bool converts = rescales(move, inputs, output);
    const WordCopy words = converts ? WordCopy{move.copy, element} : WordCopy::of(move, element);
    DeviceMove entry = DeviceMove::of(words.copy, words.word_bytes);
    fill.repeat(output.type, entry.pattern);
    if (converts) {
      entry.rescaled_type = static_cast<std::int32_t>(output.type);
      entry.rescaling = Rescaling::between(inputs[move.input], output);
    }
    if (batches_.empty() || !batches_.back().add(move, entry, words_per_group())) {
      batches_.push_back({.first_move = static_cast<std::int32_t>(moves_.size())});
      batches_.back().add(move, entry, words_per_group());
    }
    moves_.push_back(entry);
  }

  /// Returns false for any list but one move, between the first tensors, that transposes matrices.
  bool plan_transposition(std::span<const Move> moves, Infos inputs, const TensorInfo& output) {
    const Move& move = moves.front();
    const StridedCopy& copy = move.copy;
    if (moves.size() > 1 || move.input != 0 || move.output != 0 || copy.rank < 2 ||
        rescales(move, inputs, output))
      return false;
    const auto* columns = &copy.axes[copy.rank - 1];
    const auto* rows =
        std::find_if(copy.axes.data(), columns, [](const auto& axis) { return axis.from_stride == 1; });
    const Index narrow = std::min(rows->extent, columns->extent);
    if (rows == columns || columns->to_stride != 1 || narrow < item_tile) return false;

    StridedCopy matrices{.from_offset = copy.from_offset, .to_offset = copy.to_offset};
    for (const auto* axis = copy.axes.data(); axis != columns; ++axis) {
      if (axis != rows) matrices.push_back(*axis);
    }
    moves_.push_back(DeviceMove::of(matrices, size_of(output.type)));

    const bool in_groups = launch_.gpu().device().has_fast_local_memory && narrow >= group_tile / 2;
    const Index side = in_groups ? group_tile : item_tile;
    tiling_ = {.column_tiles = Divisor(divide_up(columns->extent, side)),
               .row_tiles = Divisor(divide_up(rows->extent, side)),
               .rows = static_cast<std::int32_t>(rows->extent),
               .columns = static_cast<std::int32_t>(columns->extent),
               .from_stride = static_cast<std::int32_t>(columns->from_stride),
               .to_stride = static_cast<std::int32_t>(rows->to_stride)};
    const Index tiles = matrices.size() * tiling_.column_tiles.value * tiling_.row_tiles.value;
    select((in_groups ? group_kernels : item_kernels)[moves_[0].shift]);
    if (in_groups) {
      launch_.cover_groups({tiles}, {group_items});
    } else {
      launch_.cover({tiles});
    }
    return true;
  }

  static constexpr std::array group_kernels{"transpose_in_groups_1", "transpose_in_groups_2",
                                            "transpose_in_groups_4", "transpose_in_groups_8"};
  static constexpr std::array item_kernels{"transpose_in_items_1", "transpose_in_items_2",
                                           "transpose_in_items_4", "transpose_in_items_8"};

  Launch launch_;
  std::string_view variant_;
  std::vector<DeviceMove> moves_;
  DeviceScratch table_;
  /// None for a transposition.
  std::vector<Batch> batches_;
  DeviceTiling tiling_;
  AnyDeviceTensor absent_;
};

}  // namespace weft::inline v1::detail
