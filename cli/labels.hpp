#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "weft/core/file.hpp"
#include "weft/core/tensor.hpp"
#include "weft/detail/profile/columns.hpp"
#include "weft/detail/profile/scanning.hpp"

namespace weft::cli {

/// One name a line, for each of a model's classes. Blank lines count only where the total needs them.
inline std::vector<std::string> load_labels(const std::string& path, std::size_t classes) {
  const std::string file = detail::read_file(detail::utf8_path(path), limits().file_bytes);
  detail::require<FileError>(file.find('\0') == std::string::npos, path,
                             " is UTF-16 or not text; save the labels as UTF-8");
  std::string_view rest = file;
  detail::tracing::consume_prefix(rest, detail::tracing::byte_order_mark);
  std::vector<std::string> labels;
  while (!rest.empty()) labels.emplace_back(detail::tracing::trimmed(detail::tracing::take_line(rest)));
  const auto named = labels.size() - std::count(labels.begin(), labels.end(), "");
  if (labels.size() != classes) std::erase(labels, "");
  detail::require<FileError>(
      labels.size() == classes, path, " has ", named, " labels, but the model's first output has ", classes,
      " scores; expected one line for each, with no heading",
      named + 1 == classes ? " (is a first line for the background class missing?)" : "");
  return labels;
}

/// The real numbers that a dense tensor stands for.
inline std::vector<float> real_values(const AnyConstView& tensor) {
  std::vector<float> values(tensor.size());
  const Quantization& quantization = tensor.quantization();
  detail::visit_type(tensor.type(), [&]<class T>(T /*type*/) {
    const T* const stored = tensor.as<T>().data();
    std::transform(stored, stored + values.size(), values.begin(), [&](T value) {
      return quantization.scale_at() *
             (static_cast<float>(value) - static_cast<float>(quantization.zero_point));
    });
  });
  return values;
}

inline std::string format_top_classes(const AnyConstView& output, const std::vector<std::string>& labels) {
  constexpr std::size_t shown = 5;
  constexpr auto right = detail::TextTable::Align::right;
  const std::vector<float> scores = real_values(output);
  std::vector<std::size_t> order(scores.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t one, std::size_t other) {
    return !std::isnan(scores[one]) && (std::isnan(scores[other]) || scores[one] > scores[other]);
  });
  order.resize(std::min(order.size(), shown));
  detail::TextTable table({{"Score", right}, {"Class", right}, {"Label"}});
  for (const std::size_t index : order)
    table.add_row({detail::fixed(scores[index], 4), detail::text(index), labels[index]});
  return table.str();
}

}  // namespace weft::cli
