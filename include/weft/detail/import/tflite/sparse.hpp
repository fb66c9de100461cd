#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/detail/import/tflite/subgraph.hpp"

namespace weft::inline v1::detail::tflite {

struct SparsityFields {
  static constexpr Field<Ints> traversal_order{0};
  static constexpr Field<Ints> blocked_axes{1};
  static constexpr Field<Tables> levels{2};
};

/// A union of the schema takes two slots: which of `IndexWidth` it holds, and a table with the array.
struct SparseLevelFields {
  static constexpr Field<bool> is_compressed{0};
  static constexpr Field<std::int32_t> dense_size{1};
  static constexpr int segments_union = 2;
  static constexpr int indices_union = 4;
};

/// Expands a sparse constant.
///
/// Its elements are the leaves of a tree that has a level for each axis, in the order of traversal, and then
/// one for each axis of a block. A dense level gives each node all of its children. A compressed one lists
/// those of node `n` in `indices[segments[n]]` up to `indices[segments[n + 1]]`.
class Densifier {
 public:
  explicit Densifier(const FileTensor& sparse)
      : stored_(sparse.data), element_size_(size_of(sparse.info.type)) {
    read_levels(sparse.sparsity, sparse.info.shape);
    dense_ = AnyTensor(sparse.info);
    if (dense_.size() > 0) visit(0, 0, 0);
  }

  AnyTensor result() && { return std::move(dense_); }

 private:
  enum class IndexWidth : std::uint8_t { none, int32, uint16, uint8 };

  struct Level {
    Index extent = 0;
    /// The distance in the dense tensor between neighbouring children.
    Index stride = 0;
    bool is_compressed = false;
    std::vector<Index> segments;
    std::vector<Index> indices;
  };

  static void verify(bool condition, const char* what) {
    require_valid(condition, "a sparse tensor has ", what);
  }

  static std::vector<Index> read_indices(const Table& level, int slot) {
    const auto widen = [array = level[Field<Table>{slot + 1}]]<class T>(T) {
      const std::vector<T> values = array[Field<std::vector<T>>{0}];
      return std::vector<Index>(values.begin(), values.end());
    };
    switch (level[Field<IndexWidth>{slot}]) {
      case IndexWidth::int32: return widen(std::int32_t{});
      case IndexWidth::uint16: return widen(std::uint16_t{});
      case IndexWidth::uint8: return widen(std::uint8_t{});
      default: return {};
    }
  }

  void read_levels(const Table& sparsity, const Shape& shape) {
    const Ints order = sparsity[SparsityFields::traversal_order];
    const Ints blocked_axes = sparsity[SparsityFields::blocked_axes];
    const Tables tables = sparsity[SparsityFields::levels];
    const auto rank = static_cast<std::size_t>(shape.rank());
    verify(blocked_axes.size() <= rank && order.size() == rank + blocked_axes.size() &&
               tables.size() == order.size(),
           "the wrong number of levels");
    std::vector<std::size_t> level_of(order.size());
    for (std::size_t dimension = 0; dimension < order.size(); ++dimension) {
      level_of[dimension] =
          std::find(order.begin(), order.end(), static_cast<int>(dimension)) - order.begin();
      verify(level_of[dimension] < order.size(), "a traversal order that leaves out an axis");
    }

    for (const Table& table : tables) {
      levels_.push_back({.extent = table[SparseLevelFields::dense_size],
                         .is_compressed = table[SparseLevelFields::is_compressed],
                         .segments = read_indices(table, SparseLevelFields::segments_union),
                         .indices = read_indices(table, SparseLevelFields::indices_union)});
    }
    const Strides strides = dense_strides(shape);
    for (int axis = 0; axis < shape.rank(); ++axis) {
      levels_[level_of[axis]].extent = shape[axis];
      levels_[level_of[axis]].stride = strides[axis];
    }
    for (std::size_t block = 0; block < blocked_axes.size(); ++block) {
      verify(static_cast<std::size_t>(blocked_axes[block]) < rank, "blocks along an axis that it lacks");
      split_into_blocks(levels_[level_of[blocked_axes[block]]], levels_[level_of[rank + block]]);
    }
  }

  static void split_into_blocks(Level& blocks, Level& within) {
    verify(within.extent > 0 && blocks.extent > 0 && blocks.extent % within.extent == 0,
           "blocks that do not divide its shape");
    within.stride = blocks.stride;
    blocks.stride *= within.extent;
    blocks.extent /= within.extent;
  }

  /// `node` counts the nodes of one depth, so at the leaves it counts stored elements.
  void visit(std::size_t depth, Index node, Index position) {
    if (depth == levels_.size()) {
      verify((node + 1) * element_size_ <= stored_.size(), "too few values");
      std::memcpy(data_as(dense_.view()) + position * element_size_, &stored_[node * element_size_],
                  element_size_);
      return;
    }
    const Level& level = levels_[depth];
    if (!level.is_compressed) {
      for (Index child = 0; child < level.extent; ++child) {
        visit(depth + 1, node * level.extent + child, position + child * level.stride);
      }
      return;
    }
    verify(node + 1 < std::ssize(level.segments), "too few segments");
    const Index first = level.segments[node];
    const Index last = level.segments[node + 1];
    verify(0 <= first && first <= last && last <= std::ssize(level.indices) && last - first <= level.extent,
           "a segment outside its indices");
    for (Index child = first; child < last; ++child) {
      const Index index = level.indices[child];
      verify(index >= 0 && index < level.extent, "an index outside its shape");
      visit(depth + 1, child, position + index * level.stride);
    }
  }

  Bytes stored_;
  std::size_t element_size_;
  std::vector<Level> levels_;
  AnyTensor dense_;
};

}  // namespace weft::inline v1::detail::tflite
