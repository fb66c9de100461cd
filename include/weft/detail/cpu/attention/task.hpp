#pragma once

// What the attention's micro-kernels are given. They walk through the keys a block at a time, and keep for
// each query the largest score so far, the total of `exp(score - largest)`, and the values summed with those
// weights. When a larger score turns up, the total and the sums shrink to match.

#include <cstddef>

#include "weft/detail/core/buffer.hpp"
#include "weft/detail/cpu/targets/vectors.hpp"
#include "weft/detail/families/attention/definition.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// A multiple of every height of a register tile. A block's scores stay in the first level of cache.
inline constexpr Index block_keys = 96;

/// The most strips of queries in a task. They all meet a block of keys while that is in the cache.
inline constexpr Index task_strips = 4;

/// The rows of a tensor of floats, halves or bools.
struct StoredRows {
  const std::byte* data = nullptr;
  DataType type = DataType::none;
  HeadRows rows{};
  /// Whether a row's first element stands for all of them.
  bool repeats = false;

  const std::byte* at(const HeadIndex& head, Index step) const {
    return data + rows.offset(head, step) * static_cast<Index>(size_of(type));
  }
};

/// The places of a thread's arrays of floats in its scratch. Heads are padded to whole vectors.
struct AttentionScratch {
  Index size = 0;
  Index value_size = 0;
  BufferLayout::Slot<float> queries{};
  BufferLayout::Slot<float> sums{};
  BufferLayout::Slot<float> scores{};
  BufferLayout::Slot<float> masks{};
  /// For a block that cannot be read where it lies.
  BufferLayout::Slot<float> keys{};
  BufferLayout::Slot<float> values{};
  std::size_t bytes = 0;

  static AttentionScratch of(const AttentionLayout& layout, Index strip_width) {
    const Index size = round_up<Index>(layout.size, max_lanes);
    const Index value_size = round_up<Index>(layout.value_size, max_lanes);
    BufferLayout memory;
    return {.size = size,
            .value_size = value_size,
            .queries = memory.add<float>(task_strips * strip_width * size),
            .sums = memory.add<float>(task_strips * strip_width * value_size),
            .scores = memory.add<float>(block_keys * strip_width),
            .masks = memory.add<float>(block_keys * strip_width),
            .keys = memory.add<float>(block_keys * size),
            .values = memory.add<float>(block_keys * value_size),
            .bytes = memory.bytes()};
  }
};

/// Some of the queries that read one key head. They are numbered as rows: by step, and within a step by their
/// place in the group.
struct AttentionTask {
  const AttentionParams& params;
  const AttentionLayout& layout;
  const AttentionScratch& scratch;
  float scale = 1;
  StoredRows query{};
  StoredRows key{};
  StoredRows value{};
  StoredRows mask{};
  std::byte* output = nullptr;

  /// The first head of the group.
  HeadIndex head{};
  IndexRange rows{};
  /// How many keys exist.
  Index length = 0;
  std::byte* memory = nullptr;

  /// Most attentions have no groups, and a division would cost more than the rest of an address.
  Index step_of(Index row) const { return layout.group() == 1 ? row : row / layout.group(); }
  HeadIndex head_of(Index row) const { return {head[0], head[1], row - step_of(row) * layout.group()}; }

  const std::byte* row_of(const StoredRows& tensor, Index row) const {
    return tensor.at(head_of(row), step_of(row));
  }

  std::byte* output_row(Index row) const {
    return output +
           layout.output.offset(head_of(row), step_of(row)) * static_cast<Index>(size_of(query.type));
  }

  IndexRange keys_of(Index row) const { return visible_keys(params, step_of(row), layout.queries, length); }

  /// The keys that any of some rows sees.
  IndexRange keys_of(IndexRange some) const {
    return {keys_of(some.first).first, keys_of(some.last - 1).last};
  }
};

/// Some keys and their values, as rows of floats.
struct KeyBlock {
  struct Rows {
    const float* data;
    Index stride;
  };

  IndexRange range;
  Rows keys;
  Rows values;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
