#pragma once

// Convolutions. A filter is [outputs, inputs / group, ...], and a transposed one [inputs, outputs / group,
// ...].

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "weft/detail/import/onnx/layout.hpp"
#include "weft/detail/import/onnx/weights.hpp"
#include "weft/detail/import/onnx/windows.hpp"

namespace weft::inline v1::detail::onnx {

inline Windows filter_windows(const Node& node, const Term& x, const Term& filter) {
  require_rank(filter, std::max(x.rank(), 2), x.rank());
  const std::vector<int> kernel = dimensions(splice(filter.shape(), 0, 2, {}));
  const std::vector<int> declared = node.integers("kernel_shape", kernel);
  require(declared == kernel || !filter.has_fixed_shape(), "kernel_shape is ", declared,
          ", expected the weights' ", kernel);
  return {node, x, declared};
}

inline int group_count(const Node& node) {
  const int groups = node.integer("group", 1);
  require(groups > 0, "group is ", groups, ", expected at least 1");
  return groups;
}

/// Pads with real zeros as SAME_LOWER asks, where that depends on a free dimension.
inline Term pad_lower(const Term& x, const Windows& windows) {
  return x.apply(with_sizes(PadParams{}, 0, [windows](PadParams& params, const Sizes& sizes) {
    const Windows settled = windows.over(sizes.inputs[0].shape);
    params.pads = {{0, 0}, {0, 0}};
    for (int axis = 0; axis < settled.count(); ++axis) {
      params.pads.before.push_back(static_cast<int>(settled[axis].before));
      params.pads.after.push_back(static_cast<int>(settled[axis].after));
    }
  }));
}

inline bool is_depthwise(const Node& node, const Term& filter) {
  const int groups = group_count(node);
  return groups > 1 && filter.has_fixed_shape() && filter.shape()[1] == 1 && filter.shape()[0] % groups == 0;
}

/// With `quantizes`, a Conv2d quantises its input as DynamicQuantizeLinear does.
inline Term convolve(const Node& node, const Term& x, const Term& filter, const Term& bias,
                     const Windows& windows, const OutputType& type = {}, bool quantizes = false) {
  const int groups = group_count(node);
  const Term padded = windows.auto_pad() == Windows::AutoPad::same_lower ? pad_lower(x, windows) : x;
  return on_pixels(padded, [&](const Term& pixels) {
    const auto add = [&](Operation operation, const std::vector<int>& order) {
      return pixels.apply(std::move(operation), {arranged_filter(node, filter, order), bias}, type);
    };
    if (windows.count() == 3) return add(windows.params(Conv3dParams{.groups = groups}), {2, 3, 4, 1, 0});
    if (is_depthwise(node, filter)) {
      const auto multiplier = static_cast<int>(filter.shape()[0] / groups);
      return add(windows.params(DepthwiseConv2dParams{.depth_multiplier = multiplier}), {1, 2, 3, 0});
    }
    const Conv2dParams params = windows.params(Conv2dParams{.groups = groups});
    return add(quantizes ? Operation(DynamicConv2dParams{params, true}) : params, {0, 2, 3, 1});
  });
}

inline Terms convert_conv(const Node& node) {
  return convolve(node, node[0], compact_weights(node[1], 0), node.optional(2),
                  filter_windows(node, node[0], node[1]));
}

/// The pads of a transposed convolution as explicit amounts that are cut off its output. A negative one
/// extends it.
inline Windows output_cuts(const Node& node, const Term& x, const Term& filter) {
  const Windows declared = filter_windows(node, x, filter);
  const int count = declared.count();
  const std::vector<int> extra = node.integers("output_padding", std::vector(count, 0));
  const std::vector<int> wanted = node.integers("output_shape");
  require(std::ssize(extra) == count && (wanted.empty() || std::ssize(wanted) >= count),
          "output_padding or output_shape lacks an entry for some axis");
  require<Unsupported>(wanted.empty() || x.has_fixed_shape(),
                       "it has an output_shape behind a free dimension");
  const Attribute* const auto_pad = node.attribute("auto_pad");
  const bool is_same = auto_pad != nullptr && auto_pad->word.starts_with("SAME");
  Windows cuts = declared.over(x.shape());
  for (int index = 0; index < count; ++index) {
    WindowAxis& axis = cuts[index];
    require(extra[index] >= 0, "output_padding is ", extra, ", expected none below 0");
    if (is_same || !wanted.empty()) {
      const Index length = x.shape()[2 + index];
      const Index target = wanted.empty() ? length * axis.stride : wanted[wanted.size() - count + index];
      const Index total = axis.reach(length) + extra[index] - target;
      const Index larger_half = divide_up(std::max<Index>(total, 0), Index{2});
      axis.before =
          is_same && auto_pad->word == "SAME_UPPER" ? std::max<Index>(total, 0) - larger_half : larger_half;
      axis.after = total - axis.before;
    }
    axis.after -= extra[index];
    within_limits({std::abs(axis.before) + std::abs(axis.after)});
  }
  return cuts;
}

/// Puts zeros after each element along an axis, until the elements are a stride apart.
inline Term spread(const Term& x, int axis, Index stride) {
  if (stride == 1) return x;
  Margins gaps{.after = std::vector(x.rank() + 1, 0)};
  gaps.after[axis + 1] = static_cast<int>(stride - 1);
  return merge_axes(unsqueeze(x, std::vector{axis + 1}).apply(PadParams{gaps}), axis, axis + 2);
}

/// Any transposed convolution is an ordinary one of its spread input, with the filter mirrored.
inline Term convolve_spread(const Node& node, Term x, const Term& filter, Windows windows) {
  std::vector<Index> pads(2 * static_cast<std::size_t>(x.rank()));
  for (int index = 0; index < windows.count(); ++index) {
    WindowAxis& axis = windows[index];
    x = spread(x, 2 + index, axis.stride);
    pads[2 + index] = axis.span() - 1 - axis.before;
    pads[x.rank() + 2 + index] = axis.span() - axis.stride - axis.after;
    axis = {.kernel = axis.kernel, .dilation = axis.dilation};
  }
  const PadLists margins(node.site().list(pads), node.site().list({}), x.rank());
  const Term by_group = flip(split_axis(merge_axes(filter, 2, filter.rank()), 0, group_count(node)), 3);
  const Term mirrored = reshape(merge_axes(transpose(by_group, {0, 2, 1, 3}), 0, 2), filter.rank(), filter,
                                [](std::span<const Shape> shapes) {
                                  return splice(shapes[1], 0, 2, {shapes[0][0], shapes[0][1]});
                                });
  return convolve(node, margins.crop(margins.extend(x, PadMode::constant, x.like(0))), mirrored,
                  node.optional(2), windows);
}

inline Terms convert_conv_transpose(const Node& node) {
  const Term x = node[0];
  const Windows cuts = output_cuts(node, x, node[1]);
  if (cuts.count() == 3 || cuts.is_dilated() || group_count(node) > 1)
    return convolve_spread(node, x, node[1], cuts);
  auto params = cuts.params<TransposeConv2dParams>();
  for (std::size_t axis = 0; axis < params.output_padding.size(); ++axis) {
    params.output_padding[axis] = std::max(-params.pads.after[axis], 0);
    params.pads.after[axis] += params.output_padding[axis];
  }
  const Term filter = arranged_filter(node, compact_weights(node[1], 1), {1, 2, 3, 0});
  return on_pixels(x, [&](const Term& pixels) { return pixels.apply(params, {filter, node.optional(2)}); });
}

inline constexpr std::string_view conv_attributes = "auto_pad dilations group kernel_shape pads strides";

inline constexpr auto convolution_converters = std::to_array<Converter>({
    {"Conv", convert_conv, conv_attributes},
    {"ConvTranspose", convert_conv_transpose,
     "auto_pad dilations group kernel_shape output_padding output_shape pads strides"},
});

}  // namespace weft::inline v1::detail::onnx
