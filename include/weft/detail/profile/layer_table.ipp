#pragma once

#include "weft/detail/core/text.hpp"
#include "weft/detail/profile/columns.hpp"
#include "weft/profile/layer_table.hpp"

namespace weft::inline v1 {

namespace detail {

inline std::string layer_rate(const LayerProfile& layer) {
  const double nanoseconds = layer.milliseconds * nanoseconds_per_millisecond;
  if (nanoseconds <= 0) return "-";
  if (layer.macs > 0) return fixed(2 * static_cast<double>(layer.macs) / nanoseconds, 1) + " GFLOP/s";
  if (layer.bytes > 0) return fixed(static_cast<double>(layer.bytes) / nanoseconds, 1) + " GB/s   ";
  return "-";
}

}  // namespace detail

WEFT_BODY std::string format_layers(std::span<const LayerProfile> layers) {
  constexpr auto right = detail::TextTable::Align::right;
  constexpr double percent = 100;
  detail::TextTable table({{"#", right},
                           {"Operator"},
                           {"Shapes"},
                           {"Backend"},
                           {"Kernel"},
                           {"ms", right},
                           {"Share", right},
                           {"Rate", right},
                           {"Name"}});
  LayerProfile total{.op = "Total"};
  for (const LayerProfile& layer : layers) {
    total.milliseconds += layer.milliseconds;
    total.macs += layer.macs;
    total.bytes += layer.bytes;
  }
  const auto add_row = [&](const std::string& number, const LayerProfile& layer) {
    const double share = total.milliseconds > 0 ? percent * layer.milliseconds / total.milliseconds : 0;
    table.add_row({number, layer.op, layer.shapes, layer.backend, layer.variant,
                   detail::fixed(layer.milliseconds, 3), detail::fixed(share, 1) + "%",
                   detail::layer_rate(layer), detail::short_layer_name(layer.name)});
  };
  for (std::size_t index = 0; index < layers.size(); ++index) add_row(detail::text(index), layers[index]);
  add_row("", total);
  return table.str();
}

}  // namespace weft::inline v1
