#pragma once

// The table of a run's outputs, whatever they mean.

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <vector>

#include "cli/console.hpp"
#include "cli/labels.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/graph/execution.hpp"

namespace weft::cli {

inline std::string format_value(std::int64_t value) { return text(value); }

inline std::string format_value(double value) {
  constexpr int digits = 5;
  std::array<char, 32> letters{};
  char* const first = letters.data();
  return {first, std::to_chars(first, first + letters.size(), value, std::chars_format::general, digits).ptr};
}

/// The least value, the greatest and the mean, and then the values themselves if they are few.
template <class Value>
std::vector<std::string> describe_values(const std::vector<Value>& values) {
  constexpr std::size_t few = 6;
  if (values.empty()) return {};
  std::string list;
  for (std::size_t index = 0; values.size() <= few && index < values.size(); ++index)
    list += format_value(values[index]) + ' ';
  const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
  if (std::any_of(values.begin(), values.end(), [](Value value) { return std::isnan(value); }))
    return {"nan", "nan", "nan", list};
  return {format_value(*least), format_value(*greatest), format_value(mean), list};
}

inline std::string format_outputs(Execution& execution) {
  std::vector<std::vector<std::string>> rows;
  for (const Port& port : execution.outputs()) {
    const AnyConstView output = execution.output(rows.size());
    std::vector<std::string> row = holds_integers(output.info())
                                       ? describe_values(detail::centered_values<std::int64_t>(output))
                                       : describe_values(real_values(output));
    row.insert(row.begin(), {text(rows.size()), port.name, text(port.info)});
    rows.push_back(std::move(row));
  }
  const bool lists_values =
      std::any_of(rows.begin(), rows.end(), [](const auto& row) { return !row.back().empty(); });
  TextTable table({{"Output", flush_right},
                   {"Name"},
                   {"Tensor"},
                   {"Least", flush_right},
                   {"Greatest", flush_right},
                   {"Mean", flush_right},
                   {lists_values ? "Values" : ""}});
  for (const auto& row : rows) table.add_row(row);
  return table.str();
}

}  // namespace weft::cli
