#pragma once

// The plain structs have the layout of those in kernels_cl/attention.cl.j2, which describes the work.

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "weft/detail/opencl/generated/attention.hpp"
#include "weft/detail/opencl/reduce/tree.hpp"
#include "weft/ops/attention.hpp"

namespace weft::inline v1::detail {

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
    const Index rows = layout_.query_heads() * layout_.queries;
    const Index value_quads = std::min(count_quads(layout_.value_size), most_held_quads);
    const Index slices = divide_up(count_quads(layout_.value_size), value_quads);
    const Index parts =
        std::clamp<Index>(layout_.keys / fewest_keys, 1, divide_up(wanted_items, rows * slices));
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
        .rows = Divisor(rows),
        .slices = Divisor(slices),
        .parts = device_int(parts),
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
    const Index query_quads = count_quads(layout_.size);
    const Defines defines{{"T", inputs[0].type},
                          {"SIZE", layout_.size},
                          {"VALUE_SIZE", layout_.value_size},
                          {"QUERY_QUADS", query_quads <= most_held_quads ? query_quads : 0},
                          {"VALUE_QUADS", value_quads}};
    attend_.select(generated::attention, "attend", defines);
    attend_.cover({rows * slices * parts}, {group_items});
    if (parts == 1) return;
    partials_.reserve(attend_.gpu(), {DataType::float32, {value_quads + 1, rows * slices * parts, 4}});
    merge_.select(generated::attention, "merge_parts", defines);
    merge_.cover({rows * slices * value_quads});
  }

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
  static constexpr Index group_items = 64;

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

  AttentionParams params_;
  Launch attend_;
  Launch merge_;
  DeviceFault fault_;
  DeviceScratch partials_;
  AttentionLayout layout_;
  Plan plan_{};
};

template <class T>
struct Implementation<AttentionParams, T, OpenCL> {
  using Kernel = DeviceAttention;
};

}  // namespace weft::inline v1::detail
