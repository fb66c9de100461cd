#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

#include "weft/detail/graph/spaces.hpp"

namespace weft::inline v1::detail {

/// Finds, among many locations, one that overlaps another, in logarithmic time.
class LocationIndex {
 public:
  void clear() { ranges_.clear(); }

  void add(const Location& location, std::size_t owner) {
    const Range range = range_of(location, owner);
    if (range.first < range.end) ranges_.push_back(range);
  }

  /// Comes between the last `add` and the first `find`. Each range then reaches as far as any that starts
  /// before it.
  void sort() {
    std::sort(ranges_.begin(), ranges_.end(),
              [](const Range& left, const Range& right) { return left.first < right.first; });
    for (std::size_t index = 1; index < ranges_.size(); ++index) {
      const Range& earlier = ranges_[index - 1];
      if (earlier.end > ranges_[index].end)
        ranges_[index] = {ranges_[index].first, earlier.end, earlier.owner};
    }
  }

  /// The owner of such a location.
  std::optional<std::size_t> find(const Location& location) const {
    const Range wanted = range_of(location, 0);
    const auto after = std::partition_point(ranges_.begin(), ranges_.end(),
                                            [&](const Range& range) { return range.first < wanted.end; });
    if (wanted.first == wanted.end || after == ranges_.begin() || after[-1].end <= wanted.first)
      return std::nullopt;
    return after[-1].owner;
  }

 private:
  /// A device's buffer and an offset into it, or on the host 0 and an address.
  using Point = std::pair<std::uintptr_t, std::uintptr_t>;

  struct Range {
    Point first;
    Point end;
    std::size_t owner;
  };

  static Range range_of(const Location& location, std::size_t owner) {
    const auto memory = reinterpret_cast<std::uintptr_t>(location.handle.memory);
    const Point first = location.device != nullptr ? Point{memory, location.handle.offset}
                                                   : Point{0, memory + location.handle.offset};
    return {first, {first.first, first.second + location.handle.info.bytes()}, owner};
  }

  std::vector<Range> ranges_;
};

}  // namespace weft::inline v1::detail
