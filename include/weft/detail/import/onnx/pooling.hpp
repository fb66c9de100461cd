#pragma once

// Pooling. What weft's kernels lack, such as dilations, is a reduction of the windows' patches.

#include <algorithm>
#include <array>

#include "weft/detail/import/onnx/indexing.hpp"
#include "weft/detail/import/onnx/windows.hpp"

namespace weft::inline v1::detail::onnx {

inline bool suits_kernels(const Windows& windows) {
  return !windows.is_dilated() && windows.auto_pad() != Windows::AutoPad::same_lower;
}

inline Term pool(const Term& x, const Windows& windows, PoolingKind kind, bool counts_pads) {
  const auto with = [&]<class Params>(Params params) {
    params.kind = kind;
    params.ceil_mode = windows.keeps_partial();
    params.count_include_pad = counts_pads;
    return Operation(windows.params(params));
  };
  return on_pixels(x, [&](const Term& pixels) {
    return pixels.apply(windows.count() == 3 ? with(Pooling3dParams{}) : with(Pooling2dParams{}));
  });
}

inline Term sum_patches(const Term& x, const Windows& windows) {
  return reduce(ReduceKind::sum, windows.patches(x, x.like(0)), {2}, false);
}

inline Terms convert_average_pool(const Node& node) {
  const Term x = node[0];
  const Windows windows(node, x, node.integers("kernel_shape"));
  const bool counts_pads = node.flag("count_include_pad");
  if (suits_kernels(windows)) return pool(x, windows, PoolingKind::average, counts_pads);
  // With dilations, ONNX's own reference also counts what a last, partial window has past the pads.
  if (counts_pads && windows.is_dilated())
    return windows.unflatten(sum_patches(x, windows) / static_cast<double>(windows.taps()), x);
  const Term counted = windows.table(x, [counts_pads](const Windows::Tap& tap, const Shape& /*pixels*/) {
    return Index{counts_pads ? tap.is_in_padded_input : tap.is_in_input};
  });
  return windows.unflatten(sum_patches(x, windows) / cast(reduce(ReduceKind::sum, counted, {0}), x.type()),
                           x);
}

/// The position in the whole input of each window's largest element.
inline Term largest_positions(const Node& node, const Term& x, const Windows& windows, const Term& patches) {
  const Term places = windows.table(x, [by_columns = node.flag("storage_order")](const Windows::Tap& tap,
                                                                                 const Shape& pixels) {
    Index place = 0;
    for (int step = 0; step < pixels.rank(); ++step) {
      const int axis = by_columns ? pixels.rank() - 1 - step : step;
      place = place * pixels[axis] + std::clamp<Index>(tap.at[axis], 0, std::max<Index>(pixels[axis] - 1, 0));
    }
    return place;
  });
  const Term planes = planned(DataType::int64, 3, x, {}, [](const Sizes& sizes) {
    const Shape& shape = sizes.inputs[0].shape;
    return tabulate<Index>({shape[0], shape[1], 1},
                           [&](const Coordinates& at) { return offset_of(shape, at); });
  });
  const Term taps = patches.apply(ArgMinMaxParams{.axis = 2}, {}, {DataType::int64});
  return gather(flat(places), taps * extent(places, 1) + positions(places, 1)) + planes;
}

inline Terms convert_max_pool(const Node& node) {
  const Windows windows(node, node.labelled(0), node.integers("kernel_shape"));
  if (suits_kernels(windows) && !node.wants(1)) return pool(node.moved(0), windows, PoolingKind::max, false);
  const Term x = node[0];
  const Term patches = windows.patches(x, x.like(-infinity));
  return {windows.unflatten(reduce(ReduceKind::max, patches, {2}, false), x),
          node.wants(1) ? windows.unflatten(largest_positions(node, x, windows, patches), x) : Term{}};
}

/// The norm of order `p`, where `sum` adds the powers.
inline Term lp_norm(const Node& node, Step sum) {
  const int order = node.integer("p", 2);
  require(order > 0, "p is ", order, ", expected at least 1");
  const Term x = node[0];
  return order == 2 ? square_root(sum(x * x)) : power(sum(power(absolute(x), order)), 1.0 / order);
}

inline Terms convert_lp_pool(const Node& node) {
  const Windows windows(node, node[0], node.integers("kernel_shape"));
  return lp_norm(node, [&](const Term& powers) {
    if (!suits_kernels(windows) || windows.keeps_partial())
      return windows.unflatten(sum_patches(powers, windows), powers);
    return pool(powers, windows, PoolingKind::average, true) * static_cast<double>(windows.taps());
  });
}

inline Term pool_globally(ReduceKind kind, const Term& x) {
  if (x.rank() == 2) return x;
  return channels_last(
      x, [&](const Term& pixels) { return reduce(kind, pixels, axes_between(1, x.rank() - 1)); });
}

template <ReduceKind Kind>
Terms convert_global_pool(const Node& node) {
  return pool_globally(Kind, node[0]);
}

inline Terms convert_global_lp_pool(const Node& node) {
  return lp_norm(node, [](const Term& powers) { return pool_globally(ReduceKind::sum, powers); });
}

inline constexpr auto pooling_converters = std::to_array<Converter>({
    {"AveragePool", convert_average_pool,
     "auto_pad ceil_mode count_include_pad dilations kernel_shape pads strides"},
    {"GlobalAveragePool", convert_global_pool<ReduceKind::mean>},
    {"GlobalLpPool", convert_global_lp_pool, "p", Domain::wide},
    {"GlobalMaxPool", convert_global_pool<ReduceKind::max>},
    {"LpPool", convert_lp_pool, "auto_pad ceil_mode dilations kernel_shape p pads strides", Domain::wide},
    {"MaxPool", convert_max_pool, "auto_pad ceil_mode dilations kernel_shape pads storage_order strides",
     Domain::stored},
});

}  // namespace weft::inline v1::detail::onnx
