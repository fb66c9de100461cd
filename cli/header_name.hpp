#pragma once

#include <cctype>
#include <string>
#include <string_view>

namespace weft::cli {

/// A header has its operator's name in snake case, in which "matmul" is one word.
inline std::string header_of(std::string_view name) {
  std::string header;
  for (char previous = 'A'; const char letter : name) {
    if (std::isupper(letter) && !std::isupper(previous) && !header.ends_with("_mat")) header += '_';
    header += static_cast<char>(std::tolower(letter));
    previous = letter;
  }
  return header + ".hpp";
}

}  // namespace weft::cli
