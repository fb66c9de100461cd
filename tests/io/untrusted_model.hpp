#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

#include "weft/graph.hpp"

namespace weft::test {

/// A damaged dimension can make a sound model of any size. Tighter limits keep such a one from taking
/// minutes.
class TightLimits {
 public:
  explicit TightLimits(std::int64_t tensor_elements) {
    limits().tensor_elements = tensor_elements;
    limits().arena_bytes = limits().weight_bytes = std::uint64_t{1} << 30;
    limits().loop_turns = 1000;
  }

  TightLimits(const TightLimits&) = delete;
  TightLimits& operator=(const TightLimits&) = delete;
  ~TightLimits() { limits() = before_; }

 private:
  Limits before_ = limits();
};

inline void run_on_zeros(Graph graph, const std::shared_ptr<const Backend>& backend) {
  Execution execution(compile(std::move(graph), {backend}));
  for (std::size_t position = 0; position < execution.inputs().size(); ++position) {
    const AnyView input = execution.input(position);
    std::fill_n(detail::data_as(input), input.info().bytes(), std::byte{});
  }
  execution.run();
}

}  // namespace weft::test
