#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace weft::inline v1::detail::tracing {

inline constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";

inline bool consume_prefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

inline bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r";
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

/// Removes the first line, which ends in LF, CRLF, CR or nothing, and returns it without that end.
inline std::string_view take_line(std::string_view& text) {
  const auto end =
      std::find_if(text.begin(), text.end(), [](char byte) { return byte == '\r' || byte == '\n'; });
  const std::string_view line(text.begin(), end);
  text.remove_prefix(line.size());
  consume_prefix(text, "\r");
  consume_prefix(text, "\n");
  return line;
}

/// The value of text that is a whole number, not negative, and nothing else.
inline std::optional<std::int64_t> parse_count(std::string_view digits) {
  std::int64_t value = 0;
  const char* const last = digits.data() + digits.size();
  const auto [stop, error] = std::from_chars(digits.data(), last, value);
  if (error != std::errc{} || stop != last || value < 0) return std::nullopt;
  return value;
}

/// Removes the last separator and what follows it, and returns the latter.
inline std::string_view cut_last(std::string_view& text, std::string_view separators) {
  const std::size_t position = text.find_last_of(separators);
  if (position == std::string_view::npos) return {};
  const std::string_view tail = text.substr(position + 1);
  text = trimmed(text.substr(0, position));
  return tail;
}

}  // namespace weft::inline v1::detail::tracing
