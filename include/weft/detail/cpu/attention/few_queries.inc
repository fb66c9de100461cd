// The attention for too few queries to fill a vector, as when text is generated. The lanes then run along a
// head, and the time goes into reading the keys and the values once.

inline constexpr int few_queries = lanes / 2;

/// The dot products of a query with `lanes` keys, of which those past `count` repeat the last.
WEFT_INLINE Floats dot_with_keys(const float* query, Index size, const float* keys, Index stride, int count) {
  Floats sums[lanes];
  WEFT_UNROLL
  for (Floats& sum : sums) sum = broadcast(0.0F);
  for (Index at = 0; at < size; at += lanes) {
    const Floats part = load(query + at);
    WEFT_UNROLL
    for (int key = 0; key < lanes; ++key)
      sums[key] = fma(part, load(keys + std::min(key, count - 1) * stride + at), sums[key]);
  }
  // Each round zips two vectors into one, in which the lanes that belong to a key are half as many.
  WEFT_UNROLL
  for (int kept = lanes / 2; kept > 0; kept /= 2) {
    WEFT_UNROLL
    for (int key = 0; key < kept; ++key) {
      const Ints a = as_ints(sums[key]);
      const Ints b = as_ints(sums[key + kept]);
      sums[key] = as_floats(zip<std::uint32_t, sizeof(Ints), 0>(a, b)) +
                  as_floats(zip<std::uint32_t, sizeof(Ints), 1>(a, b));
    }
  }
  return sums[0];
}

/// One row of a task.
struct LoneQuery {
  Index row;
  float* query;
  float* scores;
  float* sums;
  float largest;
  float total;

  void score(const AttentionTask& task, const KeyBlock& block) const {
    const Index count = block.range.size();
    for (Index key = 0; key < count; key += lanes) {
      const float* const keys = block.keys.data + key * block.keys.stride;
      store(scores + key,
            dot_with_keys(query, task.layout.size, keys, block.keys.stride, lanes_left(count, key)));
    }
    float* const masks = task.scratch.masks.in(task.memory);
    if (task.layout.has_mask) widen_row(task.mask, task.row_of(task.mask, row), block.range, 1, masks);
    adjust_scores(task, scores, masks, count);
  }

  /// Turns the scores into weights, and shrinks what has been summed so far.
  void weigh(const AttentionTask& task, IndexRange keys) {
    const IndexRange seen = task.keys_of(row);
    const Floats first = broadcast(static_cast<float>(seen.first - keys.first));
    const Floats last = broadcast(static_cast<float>(std::min(seen.last, keys.last) - keys.first));
    Floats most = broadcast(largest);
    for (int key = 0; key < keys.size(); key += lanes) {
      const Floats visible =
          hide_outside(load(scores + key), to_floats(lane_numbers() + broadcast(key)), first, last);
      store(scores + key, visible);
      most = max(visible, most);
    }
    most = broadcast(max_of(most));
    Floats added = broadcast(0.0F);
    for (Index key = 0; key < keys.size(); key += lanes) {
      const Floats weights = exp_nonpositive(load(scores + key) - most);
      store(scores + key, weights);
      added = added + weights;
    }
    const Floats shrink = exp_nonpositive(broadcast(largest) - most);
    for (Index at = 0; at < task.layout.value_size; at += lanes) store(sums + at, load(sums + at) * shrink);
    total = total * first_lane(shrink) + sum_of(added);
    largest = first_lane(most);
  }
};

inline void attend_few(const AttentionTask& task) {
  const AttentionScratch& scratch = task.scratch;
  LoneQuery storage[few_queries];
  const std::span<LoneQuery> queries(storage, task.rows.size());
  for (Index index = 0; LoneQuery & query : queries) {
    query = {.row = task.rows.first + index,
             .query = scratch.queries.in(task.memory) + index * scratch.size,
             .scores = scratch.scores.in(task.memory) + index * block_keys,
             .sums = scratch.sums.in(task.memory) + index * scratch.value_size,
             .largest = std::numeric_limits<float>::lowest(),
             .total = 0};
    widen_row(task.query, task.row_of(task.query, query.row), {0, task.layout.size}, task.scale, query.query);
    std::fill_n(query.sums, scratch.value_size, 0.0F);
    ++index;
  }
  for_each_block(task, true, [&](const KeyBlock& block) {
    for (LoneQuery& query : queries) {
      query.score(task, block);
      query.weigh(task, block.range);
    }
    multiply_strided({.left = queries[0].scores,
                      .left_row = block_keys,
                      .right = block.values.data,
                      .right_step = block.values.stride,
                      .target = queries[0].sums,
                      .target_row = scratch.value_size,
                      .rows = task.rows.size(),
                      .depth = block.range.size(),
                      .columns = round_up<Index>(task.layout.value_size, lanes),
                      .adds = true});
  });
  for (const LoneQuery& query : queries) {
    const Floats scale = inverse_of_total(broadcast(query.total));
    for (Index at = 0; at < task.layout.value_size; at += lanes)
      store_output(task, task.output_row(query.row), at, load(query.sums + at) * scale);
  }
}
