#pragma once

#include <algorithm>

#include "weft/core/tensor_info.hpp"
#include "weft/detail/core/integer_math.hpp"

namespace weft::inline v1::detail {

/// How products with block weights cut a row: each block into chunks of at most 32 inputs. A chunk is summed
/// by itself and then scaled, and inputs that are quantised as they run have a scale for each.
struct Chunks {
  static constexpr Index longest = 32;
  /// The inputs whose weights fill a 32-bit word.
  static constexpr Index step = 8;

  Index inputs = 0;
  Index block_size = 0;
  Index per_block = 0;

  explicit Chunks(const TensorInfo& weights)
      : inputs(weights.shape.back()),
        block_size(std::min(weights.quantization.blocks->block_size, inputs)),
        per_block(divide_up(block_size, longest)) {}

  Index blocks() const { return divide_up(inputs, block_size); }
  Index count() const { return inputs / block_size * per_block + divide_up(inputs % block_size, longest); }
  /// Of each chunk. One that is shorter is padded.
  Index steps() const { return divide_up(std::min(block_size, longest), step); }

  IndexRange operator[](Index chunk) const {
    const Index block = chunk / per_block * block_size;
    const Index first = block + chunk % per_block * longest;
    return {first, std::min({first + longest, block + block_size, inputs})};
  }
};

/// A chunk of inputs that are quantised as they run spans the steps from minus this to this.
inline constexpr float chunk_levels = 127;
/// One whose largest magnitude is less counts as zeros, since the inverse of its scale could overflow.
inline constexpr float least_chunk_magnitude = 1e-35F;

}  // namespace weft::inline v1::detail
