#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "weft/detail/cpu/reduce/fold.hpp"
#include "weft/detail/cpu/runtime/worker_scratch.hpp"
#include "weft/detail/cpu/targets/products.hpp"
#include "weft/detail/cpu/targets/zips.hpp"
#include "weft/detail/families/window/pooling.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Folds `taps` stretches of `width` elements, which lie `tap_step` apart, into one.
struct PoolingPass {
  const void* source = nullptr;
  void* target = nullptr;
  Index taps = 0;
  Index tap_step = 0;
  Index width = 0;
  /// The second pass does so for several groups, which lie `step` apart in the source and side by side in the
  /// target. It may write anywhere in the target's first `room` elements.
  Index groups = 1;
  Index step = 0;
  Index room = 0;
};

/// From folded stored values to the output: `(folded - excess) * scale`, activated or rounded.
struct PoolingFinish {
  float excess = 0;
  float scale = 1;
  Clamp activation{};
  Rounding rounding{};
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/window/row_pooler.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The output columns whose windows lie wholly between the input's sides.
inline IndexRange unclipped_columns(const Pooling& pooling) {
  const WindowAxis& columns = pooling.window[2];
  const Index room = pooling.input.width() + columns.before - columns.kernel;
  return {divide_up(columns.before, columns.stride), room < 0 ? 0 : room / columns.stride + 1};
}

/// Maxima and averages over small windows, a strip of an output row at a time. The input rows under the strip
/// are folded into a buffer, with no regard to pixels, and then each window's columns of that. So a window
/// costs the sum of its sides and not their product, and vectors are full however few the channels.
class RowPooler {
 public:
  template <class T>
  static RowPooler of(const Cpu& cpu, Fold fold, const Clamp& activation) {
    RowPooler pooler(cpu, activation);
    const Features features = features_of(cpu);
    pooler.on_reals_ =
        fold == Fold::max ? real_passes<Fold::max, T>(features) : real_passes<Fold::sum, T>(features);
    if constexpr (sizeof(T) == 1) {
      pooler.on_bytes_ = {WEFT_FOR_TARGET(features, pool_bytes_down<T>),
                          WEFT_FOR_TARGET(features, pool_bytes_across<T>), 1};
    }
    return pooler;
  }

  void plan(const Pooling& pooling, const TensorInfo& input, const TensorInfo& output) {
    pooling_ = pooling;
    suits_ = false;
    scratch_bytes_ = 0;
    if (!has_small_windows()) return;
    const auto& [depth, down, across] = pooling.window;
    const Index channels = pooling.input.channels;
    const Index longest_side = std::max(down.kernel, across.kernel);
    BufferLayout layout;
    buffers_ = {layout, cpu_, strip_elements + (least_strip + 1) * longest_side * channels + max_lanes};
    scratch_bytes_ = layout.bytes();
    suits_ = has_no_empty_window(1) && has_no_empty_window(2);

    if (pooling.input.width() == 1 && pooling.output.width() == 1) lay_column_flat();
    const bool keeps_bytes = pooling.fold == Fold::max && is_8bit(input.type) &&
                             input.quantization == output.quantization && finish_.activation == Clamp{};
    passes_ = keeps_bytes ? on_bytes_ : on_reals_;
    element_bytes_ = static_cast<Index>(size_of(input.type));
    zero_point_ = static_cast<float>(input.quantization.zero_point);
    finish_.scale = FoldArithmetic(pooling.fold, input, output).scale;
    if (!is_float(output.type)) finish_.rounding = Rounding(output, finish_.activation);
    strip_ = std::max(strip_elements / (pooling_.window[2].stride * channels), least_strip);
    inside_ = unclipped_columns(pooling_);
  }

  bool suits() const { return suits_; }
  std::size_t scratch_bytes() const { return scratch_bytes_; }

  void run(const FoldTensors& tensors, std::byte* scratch) const {
    const Volume& output = pooling_.output;
    const Index strips = strips_per_row();
    const Index sides = pooling_.window[1].kernel + pooling_.window[2].kernel;
    const Index strip_bytes = std::min(strip_, output.width()) * output.channels * passes_.held_bytes;
    parallel_for(cpu_, row_count() * strips, grain_bytes / (sides * strip_bytes),
                 [&](Index first, Index last, int worker) {
                   run_strips(tensors, {first, last}, buffers_.in(scratch, worker));
                 });
  }

  /// The rows of the output whose windows lie among these elements of the input.
  IndexRange rows_within(IndexRange elements) const {
    const Index row_elements = pooling_.input.width() * pooling_.input.channels;
    const IndexRange given{divide_up(elements.first, row_elements), elements.last / row_elements};
    const Index first = count_rows([&](IndexRange read) { return read.first < given.first; });
    return {first, count_rows([&](IndexRange read) { return read.last <= given.last; })};
  }

  void run_rows(const FoldTensors& tensors, IndexRange rows, std::byte* scratch, int worker) const {
    run_strips(tensors, {rows.first * strips_per_row(), rows.last * strips_per_row()},
               buffers_.in(scratch, worker));
  }

 private:
  /// About as many of the buffer are used, unless that is too few for `least_strip` outputs.
  static constexpr Index strip_elements = 2048;
  static constexpr Index least_strip = 8;
  static constexpr Index grain_bytes = 128 << 10;

  struct Passes {
    void (*down)(const PoolingPass&) = nullptr;
    void (*across)(const PoolingPass&, const PoolingFinish&) = nullptr;
    /// Of an element of the buffer.
    Index held_bytes = 0;
  };

  RowPooler(Cpu cpu, const Clamp& activation) : cpu_(std::move(cpu)), finish_{.activation = activation} {}

  template <Fold Kind, class T>
  static Passes real_passes(Features features) {
    return {WEFT_FOR_TARGET(features, pool_reals_down<Kind, T>),
            WEFT_FOR_TARGET(features, pool_reals_across<Kind, T>), sizeof(float)};
  }

  /// A float holds the sum of 16 by 16 int16s exactly. Windows with gaps between them would waste the first
  /// pass.
  bool has_small_windows() const {
    const auto is_small = [](const WindowAxis& axis) {
      return axis.kernel <= 16 && axis.stride <= axis.kernel;
    };
    const auto& [depth, down, across] = pooling_.window;
    return pooling_.fold != Fold::norm && depth == WindowAxis{} && is_small(down) && is_small(across);
  }

  bool has_no_empty_window(std::size_t axis) const {
    return pooling_.part(axis, 0).count > 0 &&
           pooling_.part(axis, pooling_.output.extents[axis] - 1).count > 0;
  }

  /// An image of one column lies in memory as one of one row does.
  void lay_column_flat() {
    std::swap(pooling_.input.extents[1], pooling_.input.extents[2]);
    std::swap(pooling_.output.extents[1], pooling_.output.extents[2]);
    std::swap(pooling_.window[1], pooling_.window[2]);
  }

  /// Rows are counted through all images.
  Index row_count() const {
    return pooling_.output.batch * pooling_.output.depth() * pooling_.output.height();
  }
  Index strips_per_row() const { return divide_up(pooling_.output.width(), strip_); }

  /// The rows of the input under one of the output.
  IndexRange rows_under(Index row) const {
    const WindowPart down = pooling_.part(1, row % pooling_.output.height());
    const Index first = row / pooling_.output.height() * pooling_.input.height() + down.first;
    return {first, first + down.count};
  }

  /// For how many of the first rows of the output something holds of the rows under them.
  Index count_rows(FunctionRef<bool(IndexRange)> holds) const {
    IndexRange unknown{0, row_count()};
    while (unknown.size() > 0) {
      const Index middle = unknown.first + unknown.size() / 2;
      unknown = holds(rows_under(middle)) ? IndexRange{middle + 1, unknown.last}
                                          : IndexRange{unknown.first, middle};
    }
    return unknown.first;
  }

  void run_strips(const FoldTensors& tensors, IndexRange strips, float* buffer) const {
    const Index per_row = strips_per_row();
    for (Index index = strips.first; index < strips.last; ++index) {
      const Index left = index % per_row * strip_;
      pool_strip(tensors, index / per_row, {left, std::min(left + strip_, pooling_.output.width())}, buffer);
    }
  }

  void pool_strip(const FoldTensors& tensors, Index row, IndexRange outputs, float* buffer) const {
    const Volume& input = pooling_.input;
    const Index channels = input.channels;
    const WindowPart down = pooling_.part(1, row % pooling_.output.height());
    const Index left = pooling_.part(2, outputs.first).first;
    const WindowPart rightmost = pooling_.part(2, outputs.last - 1);
    const Index corner =
        (row / pooling_.output.height() * input.height() + down.first) * input.width() + left;
    passes_.down({.source = static_cast<const std::byte*>(tensors.input) + corner * channels * element_bytes_,
                  .target = buffer,
                  .taps = down.count,
                  .tap_step = input.width() * channels,
                  .width = (rightmost.first + rightmost.count - left) * channels});

    const Index stride = pooling_.window[2].stride;
    auto* const output_row =
        static_cast<std::byte*>(tensors.output) + row * pooling_.output.width() * channels * element_bytes_;
    for (Index x = outputs.first; x < outputs.last;) {
      const bool is_inside = x >= inside_.first && x < inside_.last;
      const Index pixels = is_inside ? std::min(inside_.last, outputs.last) - x : 1;
      const WindowPart across = pooling_.part(2, x);
      PoolingFinish finish = finish_;
      finish.excess =
          zero_point_ * static_cast<float>(pooling_.fold == Fold::sum ? down.count * across.count : 1);
      finish.scale *= pooling_.weight({.count = 1, .counted = 1}, down, across);
      passes_.across({.source = reinterpret_cast<std::byte*>(buffer) +
                                (across.first - left) * channels * passes_.held_bytes,
                      .target = output_row + x * channels * element_bytes_,
                      .taps = across.count,
                      .tap_step = channels,
                      .width = stride == 1 ? pixels * channels : channels,
                      .groups = stride == 1 ? 1 : pixels,
                      .step = stride * channels,
                      .room = (outputs.last - x) * channels},
                     finish);
      x += pixels;
    }
  }

  Cpu cpu_;
  Passes on_reals_;
  Passes on_bytes_;
  PoolingFinish finish_;

  Pooling pooling_;
  bool suits_ = false;
  Passes passes_;
  Index element_bytes_ = 0;
  float zero_point_ = 0;
  /// The outputs of a strip.
  Index strip_ = 0;
  IndexRange inside_;
  WorkerScratch<float> buffers_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
