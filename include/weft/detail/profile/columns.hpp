#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <limits>
#include <string>
#include <string_view>
#include <vector>

namespace weft::inline v1::detail {

inline constexpr double nanoseconds_per_millisecond = 1e6;

/// A number with a fixed count of decimals, whatever the locale.
inline std::string fixed(double value, int decimals) {
  std::array<char, 2 * std::size_t{std::numeric_limits<double>::max_exponent10}> digits{};
  char* const first = digits.data();
  return {first, std::to_chars(first, first + digits.size(), value, std::chars_format::fixed, decimals).ptr};
}

/// The text with each control character replaced by a space, so that it stays on its line.
inline std::string one_line(std::string_view text) {
  std::string line(text);
  for (char& letter : line) {
    if (static_cast<unsigned char>(letter) < ' ') letter = ' ';
  }
  return line;
}

/// A plain-text table whose columns are as wide as their widest cell.
class TextTable {
 public:
  enum class Align : bool { left, right };
  struct Column {
    std::string heading;
    Align align = Align::left;
  };

  explicit TextTable(std::vector<Column> columns) : columns_(std::move(columns)), rows_(1) {
    for (const Column& column : columns_) rows_.front().push_back(column.heading);
  }

  void add_row(std::vector<std::string> cells) {
    cells.resize(columns_.size());
    for (std::string& cell : cells) cell = one_line(cell);
    rows_.push_back(std::move(cells));
  }

  [[nodiscard]] std::string str() const {
    std::vector<std::string> lines(rows_.size());
    for (std::size_t column = 0; column < columns_.size(); ++column) append_column(lines, column);
    std::string table;
    for (const std::string& line : lines) table += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
    return table;
  }

 private:
  /// Counts UTF-8 characters: every byte but the continuation bytes, 10xxxxxx.
  static std::size_t width_of(std::string_view cell) {
    constexpr int top_bits = 0xC0;
    constexpr int continuation = 0x80;
    return static_cast<std::size_t>(
        std::count_if(cell.begin(), cell.end(), [](char byte) { return (byte & top_bits) != continuation; }));
  }

  void append_column(std::vector<std::string>& lines, std::size_t column) const {
    std::size_t width = 0;
    for (const auto& row : rows_) width = std::max(width, width_of(row[column]));
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      const std::string& cell = rows_[row][column];
      const std::string padding(width - width_of(cell), ' ');
      lines[row] += (columns_[column].align == Align::left ? cell + padding : padding + cell) + "  ";
    }
  }

  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

/// TensorFlow's converter names a layer after all that it fused, with semicolons between. The first will do.
inline std::string short_layer_name(const std::string& name) { return name.substr(0, name.find(';', 1)); }

}  // namespace weft::inline v1::detail
