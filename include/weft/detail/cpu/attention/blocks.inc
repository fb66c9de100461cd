// What both micro-kernels of the attention do with blocks of keys and of scores. See task.hpp.

WEFT_INLINE Floats lowest_floats() { return broadcast(std::numeric_limits<float>::lowest()); }
WEFT_INLINE Floats minus_infinity() { return broadcast(-std::numeric_limits<float>::infinity()); }
WEFT_INLINE int lanes_left(Index size, Index at) {
  return static_cast<int>(std::min<Index>(size - at, lanes));
}

/// One over a total of weights, or 0 for a query that has seen no key.
WEFT_INLINE Floats inverse_of_total(Floats total) {
  const Floats zero = broadcast(0.0F);
  return select(total == zero, zero, quotient(broadcast(1.0F), total));
}

WEFT_NOINLINE inline Floats load_converted(const StoredRows& tensor, const std::byte* row, Index at,
                                           int count) {
  if (tensor.repeats) return broadcast(first_lane(load_converted({.type = tensor.type}, row, 0, 1)));
  if (tensor.type == DataType::float32) return load(reinterpret_cast<const float*>(row) + at, count);
  if (tensor.type == DataType::float16) return load(reinterpret_cast<const half*>(row) + at, count);
  return load_floats(reinterpret_cast<const std::uint8_t*>(row) + at, count);
}

/// Up to a vector of a row's elements, from `at` on.
WEFT_INLINE Floats load_stored(const StoredRows& tensor, const std::byte* row, Index at, int count) {
  if (count < lanes || tensor.repeats || tensor.type == DataType::boolean)
    return load_converted(tensor, row, at, count);
  if (tensor.type == DataType::float32) return load(reinterpret_cast<const float*>(row) + at);
  return load(reinterpret_cast<const half*>(row) + at);
}

WEFT_INLINE void store_output(const AttentionTask& task, std::byte* row, Index at, Floats values) {
  const int count = lanes_left(task.layout.value_size, at);
  if (task.query.type == DataType::float32)
    return store_first(reinterpret_cast<float*>(row) + at, values, count);
  store(reinterpret_cast<half*>(row) + at, values, count);
}

/// Writes some of a row's elements as floats, times a factor, in whole vectors.
inline void widen_row(const StoredRows& tensor, const std::byte* row, IndexRange part, float factor,
                      float* target) {
  for (Index at = part.first; at < part.last; at += lanes, target += lanes)
    store(target, load_stored(tensor, row, at, lanes_left(part.last, at)) * broadcast(factor));
}

/// Calls `body(block)` on the keys that the task's rows see. Blocks start at the same keys for all tasks, so
/// that results do not depend on the threads. With `whole_vectors`, rows may be read up to a vector's end.
template <class Body>
WEFT_INLINE void for_each_block(const AttentionTask& task, bool whole_vectors, const Body& body) {
  const IndexRange seen = task.keys_of(task.rows);
  for (Index first = seen.first / block_keys * block_keys; first < seen.last; first += block_keys) {
    const IndexRange range{first, std::min(first + block_keys, seen.last)};
    const auto as_floats = [&](const StoredRows& tensor, Index size, float* staged) -> KeyBlock::Rows {
      if (tensor.type == DataType::float32 && (!whole_vectors || size % lanes == 0))
        return {reinterpret_cast<const float*>(tensor.at(task.head, first)), tensor.rows.step_stride};
      const Index stride = round_up<Index>(size, lanes);
      for (Index key = first; key < range.last; ++key)
        widen_row(tensor, tensor.at(task.head, key), {0, size}, 1, staged + (key - first) * stride);
      return {staged, stride};
    };
    body(KeyBlock{range, as_floats(task.key, task.layout.size, task.scratch.keys.in(task.memory)),
                  as_floats(task.value, task.layout.value_size, task.scratch.values.in(task.memory))});
  }
}

/// Applies the soft cap and the mask to scores in whole vectors. The masks are laid out as the scores are.
inline void adjust_scores(const AttentionTask& task, float* scores, const float* masks, Index count) {
  const auto change = [&](const auto& changed) {
    for (Index at = 0; at < count; at += lanes) store(scores + at, changed(load(scores + at), at));
  };
  if (task.params.soft_cap > 0) {
    const Floats cap = broadcast(task.params.soft_cap);
    change([=](auto score, Index /*at*/) { return cap * tanh(quotient(score, cap)); });
  }
  if (task.mask.type == DataType::boolean) {
    const Floats hidden = broadcast(task.layout.mask_hides ? 1.0F : 0.0F);
    const Floats masked_score = broadcast(task.params.masked_score);
    change([=](auto score, Index at) { return select(load(masks + at) == hidden, masked_score, score); });
  } else if (task.layout.has_mask) {
    change([=](auto score, Index at) { return score + load(masks + at); });
  }
}

/// Minus infinity in the lanes whose key is not from `first` up to `last`.
WEFT_INLINE Floats hide_outside(Floats scores, Floats keys, Floats first, Floats last) {
  return select(keys < first, minus_infinity(), select(keys < last, scores, minus_infinity()));
}
