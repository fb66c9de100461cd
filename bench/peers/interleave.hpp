#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace weft::bench {

/// The median seconds of each, as they take turns. Each is timed on its second call of a turn.
inline std::vector<double> interleave(const std::vector<std::function<void()>>& contenders) {
  constexpr int rounds = 21;
  std::vector<std::vector<double>> times(contenders.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      contenders[index]();
      const auto start = std::chrono::steady_clock::now();
      contenders[index]();
      times[index].push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
  }
  std::vector<double> medians;
  for (std::vector<double>& series : times) {
    std::sort(series.begin(), series.end());
    medians.push_back(series[rounds / 2]);
  }
  return medians;
}

}  // namespace weft::bench
