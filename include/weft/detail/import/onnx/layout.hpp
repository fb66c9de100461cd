#pragma once

// The operators that rearrange, join, cut and pad tensors.

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "weft/detail/import/onnx/node.hpp"

namespace weft::inline v1::detail::onnx {

inline Terms convert_transpose(const Node& node) {
  return node.moved(0).apply(TransposeParams{node.integers("perm")});
}
inline Terms convert_concat(const Node& node) { return concat(node.inputs(), node.integer("axis")); }

inline Terms convert_tile(const Node& node) {
  const auto set = [](TileParams& params, const Sizes& sizes) { params.multiples = sizes.integers(0); };
  return node[0].apply(from_values(TileParams{}, 1, set), node[1]);
}

inline Terms convert_split(const Node& node) {
  const Term x = node.moved(0);
  const int axis = x.axis(node.integer("axis", 0));
  const int parts = node.output_count();
  const Term lengths = node.list(1, "split");
  require(node.integer("num_outputs", parts) == parts, "num_outputs is not the number of outputs, ", parts);
  const SplitterParams evenly{.axis = axis, .parts = parts};
  if (lengths.shape().size() > 0) {
    const auto set = [axis, parts](SplitterParams& params, const Sizes& sizes) {
      params = {.axis = axis, .sizes = sizes.integers(0, parts)};
    };
    return node.site().add(from_values(evenly, 1, set), {x, lengths});
  }
  if (node.attribute("num_outputs") == nullptr) return node.site().add(evenly, x);
  // The last part is shorter if the axis does not divide.
  const auto set = [axis, parts](SplitterParams& params, const Sizes& sizes) {
    const int longest = static_cast<int>(divide_up(sizes.inputs[0].shape[axis], Index{parts}));
    params = {.axis = axis, .sizes = std::vector(parts, longest)};
    params.sizes.back() = -1;
  };
  return node.site().add(with_sizes(evenly, 0, set), x);
}

inline Terms convert_slice(const Node& node) {
  const Term x = node.moved(0);
  const auto set = [rank = x.rank()](StridedSliceParams& params, const Sizes& sizes) {
    const std::vector<int> starts = sizes.integers(0);
    const std::size_t count = starts.size();
    const std::vector<int> ends = sizes.integers(1, count);
    const std::vector<int> axes =
        sizes.values[2].size() > 0 ? sizes.integers(2, count) : axes_between(0, static_cast<int>(count));
    const std::vector<int> steps =
        sizes.values[3].size() > 0 ? sizes.integers(3, count) : std::vector(count, 1);
    std::vector<Cut> cuts;
    for (std::size_t entry = 0; entry < count; ++entry)
      cuts.push_back({axes[entry], starts[entry], ends[entry], steps[entry]});
    params = slice_params(rank, cuts);
  };
  return x.apply(from_values(StridedSliceParams{}, 4, set),
                 {node.list(1, "starts"), node.list(2, "ends"), node.list(3, "axes"), node.list(4)});
}

/// The amounts of a Pad at each end of each axis. Its sizes start with the pads and their axes.
inline Margins pad_amounts(const Sizes& sizes, int rank) {
  const std::vector<int> axes = sizes.values[1].size() > 0 ? sizes.integers(1) : axes_between(0, rank);
  const std::vector<int> pads = sizes.integers(0, 2 * axes.size());
  Margins margins{std::vector(rank, 0), std::vector(rank, 0)};
  for (std::size_t entry = 0; entry < axes.size(); ++entry) {
    const int axis = Checker{"Pad"}.axis(axes[entry], rank);
    margins.before[axis] = std::max(pads[entry], -to_the_end);
    margins.after[axis] = std::max(pads[entry + axes.size()], -to_the_end);
  }
  return margins;
}

/// The two lists that `pad_amounts` reads.
class PadLists {
 public:
  PadLists(const Term& pads, const Term& axes, int rank) : lists_{pads, axes}, rank_(rank) {
    if (pads.is_constant() && axes.is_constant())
      known_ = pad_amounts({.values = std::array{pads.layer().view(), axes.layer().view()}}, rank);
  }

  /// Takes away what the negative amounts say.
  Term crop(const Term& x) const {
    const auto is_negative = [](int amount) { return amount < 0; };
    if (known_ && std::none_of(known_->before.begin(), known_->before.end(), is_negative) &&
        std::none_of(known_->after.begin(), known_->after.end(), is_negative))
      return x;
    const auto set = [rank = rank_](StridedSliceParams& params, const Sizes& sizes) {
      const Margins amounts = pad_amounts(sizes, rank);
      std::vector<Cut> cuts;
      for (int axis = 0; axis < rank; ++axis)
        cuts.push_back({axis, std::max(-amounts.before[axis], 0),
                        amounts.after[axis] < 0 ? amounts.after[axis] : to_the_end});
      params = slice_params(rank, cuts);
    };
    return x.apply(from_values(StridedSliceParams{}, 2, set), lists_);
  }

  /// Adds what the positive amounts say.
  Term extend(const Term& x, PadMode mode, const Term& value) const {
    const auto set = [rank = rank_](PadParams& params, const Sizes& sizes) {
      params.pads = pad_amounts(sizes, rank);
      for (int& amount : params.pads.before) amount = std::max(amount, 0);
      for (int& amount : params.pads.after) amount = std::max(amount, 0);
      if (sizes.values[2].size() > 0) params.value = load_element<double>(sizes.values[2], 0);
    };
    return x.apply(from_values(PadParams{.mode = mode}, 3, set), lists_.then(value));
  }

  /// The same with copies of the nearest element, or with the elements of the other end.
  Term repeat(Term x, bool wraps) const {
    for (int axis = 0; axis < rank_; ++axis) {
      if (known_ && known_->before[axis] <= 0 && known_->after[axis] <= 0) continue;
      const auto sources = [axis, wraps](const Sizes& sizes) {
        const Margins amounts = pad_amounts(sizes, sizes.inputs[0].shape.rank());
        const Index length = sizes.inputs[0].shape[axis];
        const Index before = std::max(amounts.before[axis], 0);
        const Index padded = before + length + std::max(amounts.after[axis], 0);
        require(length > 0 || padded == 0, "axis ", axis, " has the length 0, expected something to repeat");
        return tabulate<Index>({padded}, [&](const Coordinates& at) {
          return wraps ? ((at[0] - before) % length + length) % length
                       : std::clamp<Index>(at[0] - before, 0, length - 1);
        });
      };
      x = gather(x, planned(DataType::int64, 1, x, lists_, sources), axis);
    }
    return x;
  }

 private:
  Terms lists_;
  int rank_;
  std::optional<Margins> known_;
};

inline Terms convert_pad(const Node& node) {
  enum Mode { constant, reflect, edge, wrap };
  const Mode mode = node.choice<Mode>("mode", {"constant", "reflect", "edge", "wrap"});
  const Term x = node[0];
  const PadLists pads(node.list(1, "pads"), node.list(3), x.rank());
  if (mode == constant)
    return pads.crop(
        pads.extend(x, PadMode::constant, node.has(2) ? node[2] : x.like(node.real("value", 0))));
  return mode == reflect ? pads.extend(pads.crop(x), PadMode::reflect, x.like(0))
                         : pads.repeat(pads.crop(x), mode == wrap);
}

/// weft counts a block's cells before the channels. The other order is a shuffle away.
inline bool counts_channels_first(const Node& node) { return node.choice("mode", {"DCR", "CRD"}) == 1; }

inline int block_size(const Node& node) {
  constexpr int largest = 1 << 15;
  const int size = node.integer("blocksize");
  require(size > 0 && size <= largest, "blocksize is ", size, ", expected 1 to ", largest);
  return size;
}

inline Terms convert_depth_to_space(const Node& node) {
  const int size = block_size(node);
  const auto set = [size](ChannelShuffleParams& params, const Sizes& sizes) {
    params.groups = std::max(static_cast<int>(sizes.inputs[0].shape.back() / size / size), 1);
  };
  return channels_last(node.moved(0), [&](const Term& x) {
    return (counts_channels_first(node) ? x.apply(with_sizes(ChannelShuffleParams{}, 0, set)) : x)
        .apply(DepthToSpaceParams{size});
  });
}

inline Terms convert_space_to_depth(const Node& node) {
  const int size = block_size(node);
  return channels_last(node.moved(0), [&](const Term& x) {
    const Term deep = x.apply(SpaceToDepthParams{size});
    return counts_channels_first(node) ? deep.apply(ChannelShuffleParams{.groups = size * size}) : deep;
  });
}

inline constexpr auto layout_converters = std::to_array<Converter>({
    {"Concat", convert_concat, "axis", Domain::stored},
    {"DepthToSpace", convert_depth_to_space, "blocksize mode", Domain::stored},
    {"Pad", convert_pad, "mode pads value", Domain::stored},
    {"Slice", convert_slice, "axes ends starts", Domain::stored},
    {"SpaceToDepth", convert_space_to_depth, "blocksize mode", Domain::stored},
    {"Split", convert_split, "axis num_outputs split", Domain::stored},
    {"Tile", convert_tile, "", Domain::stored},
    {"Transpose", convert_transpose, "perm", Domain::stored},
});

}  // namespace weft::inline v1::detail::onnx
