#pragma once

#include <algorithm>
#include <string_view>
#include <utility>

#include "weft/detail/cpu/gemm/strided_product.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/cpu/runtime/worker_scratch.hpp"
#include "weft/ops/batch_matmul.hpp"

#define WEFT_KERNELS "weft/detail/cpu/gemm/float_matmul.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// `BatchMatMul` of floats, as one job for all the matrices. A task is some rows of one product and a strip
/// of its columns. It reads the left matrix as it lies, and the right one too unless a copy of the strip is
/// needed or pays.
class FloatMatMulKernel {
  using Op = Definition<BatchMatMulParams>;

 public:
  FloatMatMulKernel(const Cpu& cpu, const BatchMatMulParams& params, Weights /*weights*/)
      : cpu_(cpu),
        params_(params),
        lanes_(WEFT_FOR_TARGET(features_of(cpu), lanes)),
        strip_width_(WEFT_FOR_TARGET(features_of(cpu), strip_width)),
        multiply_(WEFT_FOR_TARGET(features_of(cpu), multiply_strided)),
        stage_(params.transpose_right ? WEFT_FOR_TARGET(features_of(cpu), transpose_strip)
                                      : WEFT_FOR_TARGET(features_of(cpu), copy_strip)) {}

  void plan(Infos inputs, Infos outputs) {
    const Shape& shape = outputs[0].shape;
    matrices_ = shape.size(0, shape.rank() - 2);
    rows_ = shape[shape.rank() - 2];
    depth_ = Op::matrix(inputs[0].shape, params_.transpose_left)[1];
    columns_ = shape.back();
    const bool shares_right = inputs[1].shape.size(0, inputs[1].shape.rank() - 2) == 1;
    if (shares_right && !params_.transpose_left) rows_ *= std::exchange(matrices_, 1);

    strips_ = divide_up(columns_, strip_width_);
    const Index wanted_tasks = workers_of(cpu_) == 1 ? 1 : tasks_per_worker * workers_of(cpu_);
    const Index wanted_bands =
        std::max(divide_up(wanted_tasks, matrices_ * strips_), divide_up(rows_, most_band_rows));
    band_rows_ = round_up(divide_up(rows_, wanted_bands), whole_tiles);
    bands_ = divide_up(rows_, band_rows_);
    BufferLayout layout;
    strip_ = WorkerScratch<float>(layout, cpu_, round_up(depth_, lanes_) * strip_width_);
    scratch_bytes_ = layout.bytes();
  }

  std::size_t scratch_bytes() const { return scratch_bytes_; }
  std::string_view variant() const { return "strided float"; }

  void run(const Call<Cpu>& call) const {
    const Index task_macs =
        std::clamp<Index>(rows_, 4, band_rows_) * (depth_ + 1) * std::min(columns_, strip_width_);
    parallel_for(cpu_, matrices_ * bands_ * strips_, worthwhile_macs / task_macs,
                 [&](Index first, Index last, int worker) {
                   const float* staged = nullptr;
                   for (Index task = first; task < last; ++task)
                     run_task(call, task, strip_.in(call.scratch, worker), staged);
                 });
  }

 private:
  /// A multiple of every height of a register tile.
  static constexpr Index whole_tiles = 24;
  /// A band of the left matrix stays in the cache while it meets each strip.
  static constexpr Index most_band_rows = 240;
  static constexpr Index tasks_per_worker = 2;
  static constexpr Index worthwhile_macs = 1 << 16;

  /// `staged` is where the strip that `buffer` holds came from.
  void run_task(const Call<Cpu>& call, Index task, float* buffer, const float*& staged) const {
    const Index column = task % strips_ * strip_width_;
    const Index row = task / strips_ % bands_ * band_rows_;
    const Index matrix = task / strips_ / bands_;
    const auto operand = [&](int side, Index elements) {
      const AnyConstView& input = call.inputs[side];
      return data_as<float>(input) +
             broadcast_matrix(input.shape(), call.outputs[0].shape(), matrix) * elements;
    };
    const Index left_row = params_.transpose_left ? 1 : depth_;
    StridedProduct product{
        .left = operand(0, rows_ * depth_) + row * left_row,
        .left_row = left_row,
        .left_step = params_.transpose_left ? rows_ : 1,
        .right = operand(1, depth_ * columns_) + column * (params_.transpose_right ? depth_ : 1),
        .right_step = params_.transpose_right ? depth_ : columns_,
        .target = data_as<float>(call.outputs[0]) + (matrix * rows_ + row) * columns_ + column,
        .target_row = columns_,
        .rows = std::min(band_rows_, rows_ - row),
        .depth = depth_,
        .columns = std::min(strip_width_, columns_ - column)};
    if (rows_ == 1 && params_.transpose_right)
      return WEFT_FOR_TARGET(features_of(cpu_), multiply_row_by_columns)(product);
    // Rows that lie far apart evict each other, which matters once several tiles read them.
    const bool is_scattered = strips_ > 1 && product.rows > whole_tiles / 2;
    if (params_.transpose_right || product.columns % lanes_ != 0 || is_scattered) {
      if (std::exchange(staged, product.right) != product.right)
        stage_(product.right, product.right_step, depth_, product.columns, buffer);
      product.right = buffer;
      product.right_step = strip_width_;
    }
    multiply_(product);
  }

  Cpu cpu_;
  BatchMatMulParams params_;
  Index lanes_;
  Index strip_width_;
  void (*multiply_)(const StridedProduct&);
  void (*stage_)(const float*, Index, Index, Index, float*);

  Index matrices_ = 0;
  Index rows_ = 0;
  Index depth_ = 0;
  Index columns_ = 0;
  Index strips_ = 0;
  Index bands_ = 0;
  Index band_rows_ = 0;
  WorkerScratch<float> strip_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
