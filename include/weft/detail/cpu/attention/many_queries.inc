// The attention for many queries. Each lane is one query, so that a softmax needs no sum across lanes, and
// both products take the keys and the values an element at a time, as they lie. Only the queries, the output
// and a mask that differs between queries are transposed.

/// Up to `strip_width` rows of a task. Its matrices have a column for each, and as many more as fill a
/// vector.
class QueryStrip {
 public:
  void start(const AttentionTask& task, Index index) {
    task_ = &task;
    const Index first = task.rows.first + index * strip_width;
    rows_ = {first, std::min(first + strip_width, task.rows.last)};
    width_ = round_up<Index>(rows_.size(), lanes);
    queries_ = task.scratch.queries.in(task.memory) + index * strip_width * task.scratch.size;
    sums_ = task.scratch.sums.in(task.memory) + index * strip_width * task.scratch.value_size;
    scores_ = task.scratch.scores.in(task.memory);
    transpose_rows(task.query, {0, task.layout.size}, task.scale, queries_);
    std::fill_n(sums_, width_ * round_up<Index>(task.layout.value_size, lanes), 0.0F);
    for (Index column = 0; column < width_; column += lanes) {
      store(largest_ + column, lowest_floats());
      store(totals_ + column, broadcast(0.0F));
    }
  }

  void attend(const KeyBlock& block) {
    const AttentionLayout& layout = task_->layout;
    const IndexRange seen = task_->keys_of(rows_);
    const IndexRange keys{block.range.first, std::min(block.range.last, seen.last)};
    if (keys.last <= std::max(keys.first, seen.first)) return;
    multiply_strip({.left = block.keys.data,
                    .left_row = block.keys.stride,
                    .right = queries_,
                    .right_step = width_,
                    .target = scores_,
                    .target_row = width_,
                    .rows = keys.size(),
                    .depth = layout.size,
                    .columns = width_});
    float* const masks = task_->scratch.masks.in(task_->memory);
    if (layout.has_mask) fetch_masks(keys, masks);
    adjust_scores(*task_, scores_, masks, keys.size() * width_);
    hide_unseen(keys);
    for (Index column = 0; column < width_; column += lanes) weigh(block, column, keys.size());
    multiply_strip({.left = block.values.data,
                    .left_row = 1,
                    .left_step = block.values.stride,
                    .right = scores_,
                    .right_step = width_,
                    .target = sums_,
                    .target_row = width_,
                    .rows = layout.value_size,
                    .depth = keys.size(),
                    .columns = width_,
                    .adds = true});
  }

  void finish() const {
    for (Index column = 0; column < width_; column += lanes) {
      const Floats scale = inverse_of_total(load(totals_ + column));
      const int count = lanes_left(rows_.size(), column);
      std::byte* targets[lanes];
      for (int lane = 0; lane < count; ++lane) targets[lane] = task_->output_row(rows_.first + column + lane);
      for (Index at = 0; at < task_->layout.value_size; at += lanes) {
        Ints square[lanes];
        WEFT_UNROLL
        for (int item = 0; item < lanes; ++item)
          square[item] = as_ints(load(sums_ + (at + item) * width_ + column) * scale);
        transpose_square(square);
        for (int lane = 0; lane < count; ++lane)
          store_output(*task_, targets[lane], at, as_floats(square[lane]));
      }
    }
  }

 private:
  /// Columns past the last row repeat it.
  Index row_at(Index column) const { return std::min(rows_.first + column, rows_.last - 1); }

  /// Makes a column of the target from a part of each row of a tensor, times a factor.
  void transpose_rows(const StoredRows& tensor, IndexRange part, float factor, float* target) const {
    for (Index column = 0; column < width_; column += lanes) {
      const std::byte* sources[lanes];
      for (int lane = 0; lane < lanes; ++lane) sources[lane] = task_->row_of(tensor, row_at(column + lane));
      for (Index at = part.first; at < part.last; at += lanes) {
        Ints square[lanes];
        for (int lane = 0; lane < lanes; ++lane)
          square[lane] = as_ints(load_stored(tensor, sources[lane], at, lanes_left(part.last, at)));
        transpose_square(square);
        float* const corner = target + (at - part.first) * width_ + column;
        WEFT_UNROLL
        for (int item = 0; item < lanes; ++item)
          store(corner + item * width_, as_floats(square[item]) * broadcast(factor));
      }
    }
  }

  void fetch_masks(IndexRange keys, float* masks) const {
    const StoredRows& mask = task_->mask;
    const bool is_shared = mask.rows.step_stride == 0 && mask.rows.head_strides[2] == 0;
    if (!is_shared) return transpose_rows(mask, keys, 1, masks);
    float shared[block_keys];
    widen_row(mask, task_->row_of(mask, rows_.first), keys, 1, shared);
    const Index width = width_;
    for (Index key = 0; key < keys.size(); ++key) {
      for (Index column = 0; column < width; column += lanes)
        store(masks + key * width + column, broadcast(shared[key]));
    }
  }

  /// Only the blocks at the ends of a causal attention's reach have keys that some of the rows do not see.
  void hide_unseen(IndexRange keys) const {
    if (task_->keys_of(rows_.last - 1).first <= keys.first && task_->keys_of(rows_.first).last >= keys.last)
      return;
    for (Index column = 0; column < width_; column += lanes) {
      float firsts[lanes];
      float lasts[lanes];
      for (int lane = 0; lane < lanes; ++lane) {
        const IndexRange seen = task_->keys_of(row_at(column + lane));
        firsts[lane] = static_cast<float>(seen.first - keys.first);
        lasts[lane] = static_cast<float>(seen.last - keys.first);
      }
      for (Index key = 0; key < keys.size(); ++key) {
        float* const scores = scores_ + key * width_ + column;
        store(scores,
              hide_outside(load(scores), broadcast(static_cast<float>(key)), load(firsts), load(lasts)));
      }
    }
  }

  /// Turns the scores of a vector of queries into weights, and shrinks what those have summed so far.
  void weigh(const KeyBlock& block, Index column, Index keys) {
    constexpr int chains = 4;  // hide the latency of a maximum
    const Index width = width_;
    float* const scores = scores_ + column;
    const Floats before = load(largest_ + column);
    Floats partial[chains] = {before, before, before, before};
    Index key = 0;
    for (; key + chains <= keys; key += chains) {
      WEFT_UNROLL
      for (int chain = 0; chain < chains; ++chain)
        partial[chain] = max(load(scores + (key + chain) * width), partial[chain]);
    }
    for (; key < keys; ++key) partial[0] = max(load(scores + key * width), partial[0]);
    const Floats largest = max(max(partial[0], partial[1]), max(partial[2], partial[3]));

    Floats total = broadcast(0.0F);
    // Meanwhile this block's values and the next block's keys arrive, a part of each row for each vector.
    const KeyBlock::Rows values = block.values;
    const KeyBlock::Rows coming = block.keys;
    for (key = 0; key < keys; ++key) {
      WEFT_PREFETCH(values.data + key * values.stride + column);
      WEFT_PREFETCH(coming.data + (block_keys + key) * coming.stride + column);
      const Floats weight = exp_nonpositive(load(scores + key * width) - largest);
      store(scores + key * width, weight);
      total = total + weight;
    }
    const Floats shrink = exp_nonpositive(before - largest);
    const Floats earlier = load(totals_ + column);
    store(totals_ + column, fma(earlier, shrink, total));
    store(largest_ + column, largest);
    if (!any(earlier * shrink < earlier)) return;
    float* const sums = sums_ + column;
    for (Index item = 0, size = task_->layout.value_size; item < size; ++item)
      store(sums + item * width, load(sums + item * width) * shrink);
  }

  const AttentionTask* task_;
  IndexRange rows_;
  Index width_;
  /// [size, width], [value size, width] and [keys, width].
  float* queries_;
  float* sums_;
  float* scores_;
  float largest_[strip_width];
  float totals_[strip_width];
};

inline void attend_many(const AttentionTask& task) {
  QueryStrip strips[task_strips];
  const auto count = divide_up<Index>(task.rows.size(), strip_width);
  for (Index index = 0; index < count; ++index) strips[index].start(task, index);
  for_each_block(task, false, [&](const KeyBlock& block) {
    for (Index index = 0; index < count; ++index) strips[index].attend(block);
  });
  for (Index index = 0; index < count; ++index) strips[index].finish();
}
