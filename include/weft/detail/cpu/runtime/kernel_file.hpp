#pragma once

#include <array>
#include <cstdio>
#include <string>

namespace weft::inline v1::detail {

/// A short file of the kernel's, whose size is not known until it is read. A missing one is empty.
inline std::string read_kernel_file(const std::string& path) {
  std::FILE* const file = std::fopen(path.c_str(), "r");
  if (file == nullptr) return {};
  std::string content;
  std::array<char, 256> piece{};
  while (std::fgets(piece.data(), piece.size(), file) != nullptr) content += piece.data();
  std::fclose(file);
  return content;
}

}  // namespace weft::inline v1::detail
