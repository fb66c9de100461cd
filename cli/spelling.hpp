#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace weft::cli {

/// The fewest letters to add, drop or change, or neighbours to swap, that turn one word into the other.
inline std::size_t edit_distance(std::string_view one, std::string_view other) {
  std::vector<std::vector<std::size_t>> edits(one.size() + 1, std::vector<std::size_t>(other.size() + 1));
  for (std::size_t i = 0; i <= one.size(); ++i) {
    for (std::size_t j = 0; j <= other.size(); ++j) {
      std::size_t& least = edits[i][j] = i + j;
      if (i == 0 || j == 0) continue;
      const std::size_t change = one[i - 1] == other[j - 1] ? 0 : 1;
      least = std::min({edits[i - 1][j] + 1, edits[i][j - 1] + 1, edits[i - 1][j - 1] + change});
      if (i > 1 && j > 1 && one[i - 1] == other[j - 2] && one[i - 2] == other[j - 1])
        least = std::min(least, edits[i - 2][j - 2] + 1);
    }
  }
  return edits.back().back();
}

/// The name that a mistyped word is likeliest to mean, or nothing if none is near. A name's beginning, or a
/// name with more after it, is as near as one slip.
inline std::string nearest_name(std::string_view word, const std::vector<std::string>& names) {
  constexpr std::size_t letters_for_each_slip = 3;
  std::string nearest;
  std::size_t least = word.size() / letters_for_each_slip + 1;
  for (const std::string& name : names) {
    const bool overlaps = name.starts_with(word) || word.starts_with(name);
    const std::size_t distance = std::min(edit_distance(word, name), overlaps ? 1 : least);
    if (distance >= least) continue;
    least = distance;
    nearest = name;
  }
  return nearest;
}

}  // namespace weft::cli
