#pragma once

// Where the heads of an attention lie. Kernels see only this, so they read any arrangement of heads as it is.

#include <algorithm>
#include <array>
#include <string_view>

#include "weft/detail/operator/checker.hpp"

namespace weft::inline v1::detail {

/// Names a query head, or counts them: by its batch, by the key head that it reads, and by its place in the
/// group that shares that key head.
using HeadIndex = std::array<Index, 3>;

/// Where a tensor has its row for each step of each head. A stride is 0 where the tensor repeats.
struct HeadRows {
  Index origin = 0;
  HeadIndex head_strides{};
  Index step_stride = 0;

  Index offset(const HeadIndex& head, Index step) const {
    return origin + head[0] * head_strides[0] + head[1] * head_strides[1] + head[2] * head_strides[2] +
           step * step_stride;
  }
};

struct AttentionLayout {
  enum Slot : int { query_slot, key_slot, value_slot, mask_slot };

  HeadIndex heads{1, 1, 1};
  Index queries = 0;
  Index keys = 0;
  /// The length of a row of the queries and the keys, and of one of the values and the output.
  Index size = 0;
  Index value_size = 0;
  HeadRows query{};
  HeadRows key{};
  HeadRows value{};
  HeadRows output{};
  Shape output_shape{};

  /// The mask has a row for each query. Its elements are 1 apart, or 0 if one stands for all keys.
  bool has_mask = false;
  HeadRows mask{};
  Index mask_stride = 1;
  /// Whether a boolean mask is true for the keys to leave out.
  bool mask_hides = false;

  /// The lengths are the last input. Their stride is 0 if one stands for the whole batch.
  bool has_lengths = false;
  Index length_stride = 0;

  Index group() const { return heads[2]; }
  Index key_heads() const { return heads[0] * heads[1]; }
  Index query_heads() const { return key_heads() * group(); }

  /// The query head at a row-major position.
  HeadIndex head_at(Index position) const {
    return {position / group() / heads[1], position / group() % heads[1], position % group()};
  }
};

/// A dense tensor of heads: [batch, steps, heads * size] or [batch, heads, steps, size].
struct HeadTensor {
  Index batch = 0;
  Index heads = 0;
  Index steps = 0;
  Index size = 0;
  bool steps_first = false;

  /// `heads` is needed for rank 3, and otherwise checked unless it is 0.
  static HeadTensor of(const Checker& require, const Shape& shape, Index heads, std::string_view role) {
    require(shape.rank() == 3 || shape.rank() == 4, role, " has the shape ", shape, ", expected rank 3 or 4");
    if (shape.rank() == 4) {
      require(heads == 0 || heads == shape[1], role, " has the shape ", shape, ", expected ", heads,
              " heads");
      return {shape[0], shape[1], shape[2], shape[3], false};
    }
    require(heads > 0, role, " has rank 3 and the number of heads is not set, expected at least 1");
    require(shape[2] % heads == 0, role, " has the shape ", shape, ", expected rows that split into ", heads,
            " heads");
    return {shape[0], heads, shape[1], shape[2] / heads, true};
  }

  Shape shape() const {
    return steps_first ? Shape{batch, steps, heads * size} : Shape{batch, heads, steps, size};
  }

  /// For an attention whose key heads each have `group` of this tensor's heads.
  HeadRows rows(Index group) const {
    const Index head_stride = steps_first ? size : steps * size;
    return {.head_strides = {batch == 1 ? 0 : heads * steps * size, group * head_stride,
                             group == 1 ? 0 : head_stride},
            .step_stride = steps_first ? heads * size : size};
  }
};

}  // namespace weft::inline v1::detail
