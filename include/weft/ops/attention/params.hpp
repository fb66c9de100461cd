#pragma once

#include <limits>
#include <memory>
#include <optional>

namespace weft::inline v1 {

namespace detail {
struct AttentionLayout;
}

struct AttentionParams {
  /// The heads of the query. Only tensors of rank 3 need this.
  int heads = 0;
  /// The heads of the key and the value. For those of rank 3, the default is as many as the query has.
  int key_heads = 0;
  /// Whether each query sees only the keys up to its own position.
  bool causal = false;
  /// The factor on the scores. The default is one over the square root of a head's size.
  std::optional<float> scale{};
  /// With `causal`, the position of the first query among the keys. By default the last query is at the last
  /// key, or the first at the first if there are more queries than keys.
  std::optional<int> first_position{};
  /// With `causal`, if not 0: how many keys a query sees, the one at its own position included.
  int window = 0;
  /// If not 0, a score becomes `soft_cap * tanh(score / soft_cap)` before it meets the mask.
  float soft_cap = 0;
  /// The score of a key that a boolean mask leaves out.
  float masked_score = -std::numeric_limits<float>::infinity();
  /// For the optimiser, which finds the heads behind reshapes and transposes.
  std::shared_ptr<const detail::AttentionLayout> layout{};
};

}  // namespace weft::inline v1
