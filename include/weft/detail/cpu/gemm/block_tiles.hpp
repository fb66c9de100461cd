#pragma once

// The micro-kernels of products with block weights. See families/gemm/nibble_panels.hpp for the weights.
//
// The inputs are staged in groups of as many rows as the tallest tile has, as [group][chunk][row], so that a
// tile finds all that it reads at fixed offsets from one pointer.

#include <string_view>

#include "weft/detail/core/buffer.hpp"
#include "weft/detail/cpu/targets/products.hpp"
#include "weft/detail/families/gemm/nibble_panels.hpp"
#include "weft/ops/common/clamp.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// One row's part of a chunk, as floats or as bytes, and padded with zeros.
template <class Input>
struct StagedChunk {
  Input values[Chunks::longest];
  /// Of a step of the values.
  float scale;
  /// Minus the sum of the values, for the weights' zero points.
  float deficit;
};

/// Some rows by one panel.
struct BlockJob {
  const NibblePanels& format;
  const std::byte* panel;
  /// The staged rows, from the start of a group.
  const std::byte* inputs;
  Index rows;
  const float* biases;
  Clamp activation;
  /// Floats or halves, with rows that are `format.columns` apart.
  std::byte* output;
  DataType type;
  /// How many of the panel's are stored.
  int columns;
};

struct BlockKernels {
  std::string_view name;
  int width;
  int group_rows;
  Index chunk_bytes;
  /// Stages a row of floats or halves, given the place of its first chunk.
  void (*stage)(const Chunks&, const std::byte* row, DataType, std::byte* staged);
  void (*multiply)(const BlockJob&);
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/gemm/block_tiles.inc"
#include "weft/detail/cpu/targets/each.inc"
