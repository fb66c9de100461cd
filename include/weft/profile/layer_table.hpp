#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "weft/detail/core/linkage.hpp"

namespace weft::inline v1 {

/// What one layer of a network cost in one run.
struct LayerProfile {
  std::string name{};
  std::string op{};       ///< "Conv2d"
  std::string shapes{};   ///< "[1, 224, 224, 3] -> [1, 112, 112, 32]"
  std::string backend{};  ///< "cpu"
  std::string variant{};  ///< The kernel that ran, where the operator has several.
  double milliseconds = 0;
  std::uint64_t macs = 0;   ///< Multiply-accumulates, of two operations each; 0 for a layer bound by memory.
  std::uint64_t bytes = 0;  ///< Read and written.
};

/// A table of the layers, in order, with each one's share of the time and its GFLOP/s or GB/s.
WEFT_BODY std::string format_layers(std::span<const LayerProfile> layers);

}  // namespace weft::inline v1

#if WEFT_HEADER_ONLY
#include "weft/detail/profile/layer_table.ipp"
#endif
