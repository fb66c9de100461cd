#pragma once

#include <array>
#include <charconv>
#include <string>
#include <string_view>
#include <type_traits>

namespace weft::inline v1::detail {

/// Appends a string, a number, a value that has a `to_string`, or a list of those. Numbers ignore the
/// locale, and floats take the shortest form that reads back exactly.
template <class Part>
void append_text(std::string& text, const Part& part) {
  if constexpr (std::is_convertible_v<const Part&, std::string_view> || std::is_same_v<Part, char>) {
    text += part;
  } else if constexpr (std::is_same_v<Part, bool>) {
    text += part ? "true" : "false";
  } else if constexpr (std::is_arithmetic_v<Part>) {
    std::array<char, 32> digits{};
    text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
  } else if constexpr (requires { to_string(part); }) {
    text += to_string(part);
  } else {
    text += '[';
    const char* separator = "";
    for (const auto& item : part) {
      text += separator;
      append_text(text, item);
      separator = ", ";
    }
    text += ']';
  }
}

/// Joins its arguments into one string: `text("rank ", 4)`.
template <class... Parts>
std::string text(const Parts&... parts) {
  std::string joined;
  (append_text(joined, parts), ...);
  return joined;
}

}  // namespace weft::inline v1::detail
