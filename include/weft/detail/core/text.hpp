#pragma once

#include <array>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>

#include "weft/detail/core/compiler.hpp"

namespace weft::inline v1::detail {

/// Appends a string, a number, a value that has a `to_string`, or a list of those. Numbers ignore the
/// locale, and floats take the shortest form that reads back exactly.
template <class Part>
WEFT_COLD void append_text(std::string& text, const Part& part) {
  if constexpr (std::is_convertible_v<const Part&, std::string_view> || std::is_same_v<Part, char>) {
    text += part;
  } else if constexpr (std::is_same_v<Part, bool>) {
    text += part ? "true" : "false";
  } else if constexpr (std::is_integral_v<Part> && sizeof(Part) < sizeof(std::int64_t)) {
    append_text(text, std::int64_t{part});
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

/// Refers to anything that `append_text` takes, so that the code which joins parts is compiled once.
class TextPart {
 public:
  template <class Part>
  WEFT_INLINE TextPart(const Part& part) : part_(&part), append_(append<Part>) {}
  WEFT_INLINE TextPart(const char* part) : part_(part), append_(append_characters) {}

  void append_to(std::string& text) const { append_(text, part_); }

 private:
  template <class Part>
  static void append(std::string& text, const void* part) {
    append_text(text, *static_cast<const Part*>(part));
  }

  static void append_characters(std::string& text, const void* part) {
    text += static_cast<const char*>(part);
  }

  const void* part_;
  void (*append_)(std::string&, const void*);
};

WEFT_COLD inline std::string join_text(std::initializer_list<TextPart> parts) {
  std::string joined;
  for (const TextPart& part : parts) part.append_to(joined);
  return joined;
}

/// Joins its arguments into one string: `text("rank ", 4)`.
template <class... Parts>
WEFT_INLINE std::string text(const Parts&... parts) {
  return join_text({TextPart(parts)...});
}

}  // namespace weft::inline v1::detail
