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

/// One name a line, from class 0 on.
inline std::vector<std::string> read_labels(const std::string& path) {
  const std::string file = detail::read_file(detail::utf8_path(path), limits().file_bytes);
  detail::require<FileError>(file.find('\0') == std::string::npos, path,
                             " is UTF-16 or not text; save the labels as UTF-8");
  std::string_view rest = file;
  detail::tracing::consume_prefix(rest, detail::tracing::byte_order_mark);
  std::vector<std::string> labels;
  while (!rest.empty()) labels.emplace_back(detail::tracing::trimmed(detail::tracing::take_line(rest)));
  detail::require<FileError>(!labels.empty(), path, " is empty, expected a label on each line");
  return labels;
}

/// The same for a known number of classes. Blank lines count only where the total needs them.
inline std::vector<std::string> load_labels(const std::string& path, std::size_t classes) {
  std::vector<std::string> labels = read_labels(path);
  const auto named = labels.size() - std::count(labels.begin(), labels.end(), "");
  if (labels.size() != classes) std::erase(labels, "");
  detail::require<FileError>(
      labels.size() == classes, path, " has ", named, " labels, but the model's first output has ", classes,
      " scores; expected one line for each, with no heading",
      named + 1 == classes ? " (is a first line for the background class missing?)" : "");
  return labels;
}

/// Empty if there are no labels.
inline std::string label_of(const std::vector<std::string>& labels, std::size_t class_index) {
  if (labels.empty()) return "";
  detail::require(class_index < labels.size(), "the model found the class ", class_index,
                  ", but the labels end at class ", labels.size() - 1);
  return labels[class_index];
}

inline std::string class_name(const std::string& label, std::size_t class_index) {
  return label.empty() ? detail::text("class ", class_index) : label;
}

/// Whether a tensor's elements are integers that stand for themselves.
inline bool holds_integers(const TensorInfo& info) {
  return !detail::is_float(info.type) && !info.quantization.is_quantized();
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

/// The positions of so many of the greatest values, from the greatest down. NaN comes last.
inline std::vector<std::size_t> places_of_greatest(const std::vector<float>& values, std::size_t count) {
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t one, std::size_t other) {
    return !std::isnan(values[one]) && (std::isnan(values[other]) || values[one] > values[other]);
  });
  order.resize(std::min(order.size(), count));
  return order;
}

inline std::string format_top_classes(const AnyConstView& output, const std::vector<std::string>& labels) {
  constexpr std::size_t shown = 5;
  constexpr auto right = detail::TextTable::Align::right;
  const std::vector<float> scores = real_values(output);
  const int decimals = holds_integers(output.info()) ? 0 : 4;
  using Columns = std::vector<detail::TextTable::Column>;
  detail::TextTable table(labels.empty() ? Columns{{"Top value", right}, {"Index", right}}
                                         : Columns{{"Score", right}, {"Class", right}, {"Label"}});
  for (const std::size_t index : places_of_greatest(scores, shown))
    table.add_row({detail::fixed(scores[index], decimals), detail::text(index), label_of(labels, index)});
  return table.str();
}

}  // namespace weft::cli
