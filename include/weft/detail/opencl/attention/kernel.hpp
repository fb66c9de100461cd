#pragma once

// The plain structs have the layout of those in kernels_cl/attention.cl.j2, which describes the work.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <utility>

#include "weft/detail/opencl/generated/attention.hpp"
#include "weft/detail/opencl/reduce/tree.hpp"
#include "weft/detail/opencl/runtime/tuner.hpp"
#include "weft/ops/attention.hpp"

namespace weft::inline v1::detail {

/// Whether a work-item takes a query, or a work-group takes a tile of them through local memory.
enum class AttentionVariant : std::uint8_t { by_queries, in_tiles };

inline std::string to_string(AttentionVariant variant) {
  return variant == AttentionVariant::in_tiles ? "attention in tiles" : "attention by queries";
}

class DeviceAttention {
  using Op = Definition<AttentionParams>;

 public:
  DeviceAttention(const OpenCL& gpu, AttentionParams params, Weights /*weights*/)
      : params_(std::move(params)),
        attend_(gpu),
        merge_(gpu),
        fault_(gpu, {bad_length_found, bad_length_limit}) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    layout_ = Op::layout(params_, inputs);
    type_ = inputs[0].type;
    const bool is_boolean = layout_.has_mask && inputs[AttentionLayout::mask_slot].type == DataType::boolean;
    plan_ = {
        .query = Rows(layout_.query),
        .key = Rows(layout_.key),
        .value = Rows(layout_.value),
        .mask = Rows(layout_.mask),
        .output = Rows(layout_.output),
        .queries = Divisor(layout_.queries),
        .group = Divisor(layout_.group()),
        .key_heads = Divisor(layout_.heads[1]),
        .rows = Divisor(rows()),
        .slices = Divisor(slices()),
        .parts = 1,
        .keys = device_int(layout_.keys),
        .mask_stride = device_int(layout_.mask_stride),
        .mask_kind = is_boolean ? (layout_.mask_hides ? MaskKind::hides : MaskKind::shows) : MaskKind::adds,
        .length_stride = device_int(layout_.length_stride),
        .causal = params_.causal,
        .has_position = params_.first_position.has_value(),
        .first_position = params_.first_position.value_or(0),
        .window = params_.window,
        .scale = Op::scale(params_, layout_),
        .soft_cap = params_.soft_cap,
        .masked_score = params_.masked_score};
    choose_variant(attend_.gpu(), *this);
  }

  static std::span<const AttentionVariant> variants() {
    static constexpr std::array all{AttentionVariant::by_queries, AttentionVariant::in_tiles};
    return all;
  }

  /// Tiles are the faster unless they would be mostly empty.
  double estimate(AttentionVariant variant) const {
    constexpr Index most_heads = 65535;  // groups along a second axis
    if (variant == AttentionVariant::by_queries) return 1;
    const OpenCL& gpu = attend_.gpu();
    const bool fits = std::max(query_quads(), count_quads(layout_.value_size)) <= most_held_quads &&
                      query_quads() > 0 && layout_.query_heads() <= most_heads &&
                      tile_bytes() < gpu.device().local_memory_bytes &&
                      group_size(gpu, tile_items) == tile_items;
    if (!fits) return unsuitable;
    return gpu.device().has_fast_local_memory && layout_.queries >= tile_queries / 4 ? 0 : 2;
  }

  void use(AttentionVariant variant) {
    const bool tiled = variant == AttentionVariant::in_tiles;
    const Index tiles = divide_up(layout_.queries, tile_queries);
    const Index parts = tiled ? count_parts(tiles * layout_.query_heads() * tile_items, fewest_keys_in_tiles,
                                            4 * wanted_items)
                              : count_parts(rows() * slices(), fewest_keys, wanted_items);
    plan_.parts = device_int(parts);
    variant_ = to_string(variant);
    const Defines defines{{"T", type_},
                          {"TILED", Index{tiled}},
                          {"SIZE", layout_.size},
                          {"VALUE_SIZE", layout_.value_size},
                          {"QUERY_QUADS", query_quads() <= most_held_quads ? query_quads() : 0},
                          {"VALUE_QUADS", value_quads()}};
    attend_.select(generated::attention, "attend", defines);
    require<DeviceError>(!tiled || attend_.max_group_size() >= tile_items,
                         "OpenCL: a tile of Attention does not fit");
    if (tiled) attend_.cover_groups({tiles, layout_.query_heads(), parts}, {tile_items});
    if (!tiled) attend_.cover({rows() * slices() * parts}, {group_items});
    if (parts == 1) return;
    partials_.reserve(attend_.gpu(), {DataType::float32, {value_quads() + 1, rows() * slices() * parts, 4}});
    merge_.select(generated::attention, "merge_parts", defines);
    merge_.cover({rows() * slices() * value_quads()});
  }

  std::string_view variant() const { return variant_; }

  void run(const Call<OpenCL>& call) {
    const InputOf<OpenCL> absent;
    attend_(call.inputs[AttentionLayout::query_slot], call.inputs[AttentionLayout::key_slot],
            call.inputs[AttentionLayout::value_slot],
            layout_.has_mask ? call.inputs[AttentionLayout::mask_slot] : absent,
            layout_.has_lengths ? call.inputs.back() : absent, call.outputs[0], partials_.tensor(), plan_,
            fault_);
    if (plan_.parts > 1) merge_(partials_.tensor(), call.outputs[0], plan_);
  }

 private:
  /// The most quads of a query, and of sums, that a work-item keeps in registers.
  static constexpr Index most_held_quads = 32;
  /// The keys are split into parts until there are this many work-items, or the parts are this short.
  static constexpr Index wanted_items = 1 << 15;
  static constexpr Index fewest_keys = 32;
  static constexpr Index fewest_keys_in_tiles = 128;
  static constexpr Index group_items = 64;
  // As in kernels_cl/parts/attention_tiled.cl.j2.
  static constexpr Index tile_queries = 64;
  static constexpr Index tile_keys = 32;
  static constexpr Index tile_lanes = 8;
  static constexpr int tile_items = tile_queries / 4 * tile_lanes;

  enum class MaskKind : std::int32_t { adds, shows, hides };

  struct Rows {
    Rows() = default;
    explicit Rows(const HeadRows& rows)
        : origin(device_int(rows.origin)),
          batch(device_int(rows.head_strides[0])),
          key_head(device_int(rows.head_strides[1])),
          member(device_int(rows.head_strides[2])),
          step(device_int(rows.step_stride)) {}

    std::int32_t origin, batch, key_head, member, step;
  };

  struct Plan {
    Rows query, key, value, mask, output;
    Divisor queries, group, key_heads, rows, slices;
    std::int32_t parts, keys, mask_stride;
    MaskKind mask_kind;
    std::int32_t length_stride, causal, has_position, first_position, window;
    float scale, soft_cap, masked_score;
  };

  Index rows() const { return layout_.query_heads() * layout_.queries; }
  Index query_quads() const { return count_quads(layout_.size); }
  Index value_quads() const { return std::min(count_quads(layout_.value_size), most_held_quads); }
  Index slices() const { return divide_up(count_quads(layout_.value_size), value_quads()); }

  Index count_parts(Index items, Index shortest, Index wanted) const {
    return std::clamp<Index>(layout_.keys / shortest, 1, divide_up(wanted, items));
  }

  /// The size of the kernel's `Tiles`.
  std::uint64_t tile_bytes() const {
    return vector_bytes *
           ((tile_queries + tile_keys) * (query_quads() | 1) +
            tile_keys * round_up(value_quads(), tile_lanes) + tile_queries * (tile_lanes + 1) + tile_items);
  }

  AttentionParams params_;
  Launch attend_;
  Launch merge_;
  DeviceFault fault_;
  DeviceScratch partials_;
  AttentionLayout layout_;
  DataType type_ = DataType::none;
  Plan plan_{};
  std::string variant_;
};

template <class T>
struct Implementation<AttentionParams, T, OpenCL> {
  using Kernel = DeviceAttention;
};

}  // namespace weft::inline v1::detail
