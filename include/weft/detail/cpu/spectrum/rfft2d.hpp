#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "weft/detail/cpu/runtime/worker_scratch.hpp"
#include "weft/detail/cpu/spectrum/fft.hpp"
#include "weft/ops/rfft2d.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Transforms the rows, and then the columns of the result.
class Rfft2dKernel {
 public:
  Rfft2dKernel(const Cpu& cpu, const Rfft2dParams& params, Weights /*weights*/)
      : cpu_(cpu),
        height_(params.lengths[0]),
        bins_(spectrum_bins(params.lengths[1])),
        tables_(std::make_shared<const Tables>(params)) {}

  void plan(Infos inputs, Infos outputs) {
    const Shape& input = inputs[0].shape;
    planes_ = input.size(0, input.rank() - 2);
    rows_ = input[input.rank() - 2];
    columns_ = input.back();
    layout_ = {};
    points_ = {layout_, cpu_, std::max(tables_->rows.points(), height_)};
    halfway_ = layout_.add<double>(height_ > 1 ? outputs[0].shape.size() : 0);
  }

  std::size_t scratch_bytes() const { return layout_.bytes(); }

  void run(const Call<Cpu>& call) const {
    if (height_ == 1) return transform_rows(call, data_as<float>(call.outputs[0]));
    transform_rows(call, halfway_.in(call.scratch));
    transform_columns(call, halfway_.in(call.scratch));
  }

 private:
  struct Tables {
    explicit Tables(const Rfft2dParams& params)
        : rows(params.lengths[1]), columns(params.lengths[0]), ones(params.lengths[1], 1) {}

    RealFft rows;
    ComplexFft columns;
    std::vector<double> ones;
  };

  /// Stores one lane as pairs of parts that lie `stride` apart.
  template <class T>
  static void store_lane(std::span<const FftPoint> points, Index lane, T* parts, Index stride) {
    for (Index at = 0; const FftPoint& point : points) {
      parts[at] = static_cast<T>(point.real[lane]);
      parts[at + 1] = static_cast<T>(point.imaginary[lane]);
      at += stride;
    }
  }

  /// Null for a row that only padding fills.
  const float* input_row(const Call<Cpu>& call, Index row) const {
    if (row % height_ >= rows_) return nullptr;
    return data_as<float>(call.inputs[0]) + (row / height_ * rows_ + row % height_) * columns_;
  }

  template <class T>
  void transform_rows(const Call<Cpu>& call, T* spectra) const {
    const std::span<const double> ones = tables_->ones;
    for_each_fft_group(cpu_, planes_ * height_, bins_, [&](IndexRange rows, int worker) {
      FftPoint* const points = points_.in(call.scratch, worker);
      RealSignals signals{.weights = ones.first(std::min<std::size_t>(columns_, ones.size()))};
      for (Index lane = 0; lane < rows.size(); ++lane)
        signals.starts[lane] = input_row(call, rows.first + lane);
      tables_->rows(signals, points);
      for (Index lane = 0; lane < rows.size(); ++lane)
        store_lane({points, points + bins_}, lane, spectra + (rows.first + lane) * bins_ * 2, 2);
    });
  }

  void transform_columns(const Call<Cpu>& call, const double* spectra) const {
    const Index pitch = bins_ * 2;
    const auto top_of = [&](Index column) { return column / bins_ * height_ * pitch + column % bins_ * 2; };
    for_each_fft_group(cpu_, planes_ * bins_, height_, [&](IndexRange columns, int worker) {
      FftPoint* const points = points_.in(call.scratch, worker);
      std::fill_n(points, height_, FftPoint{});
      for (Index lane = 0; lane < columns.size(); ++lane) {
        const double* const column = spectra + top_of(columns.first + lane);
        for (Index row = 0; row < height_; ++row) {
          FftPoint& point = points[tables_->columns.slot(row)];
          point.real[lane] = column[row * pitch];
          point.imaginary[lane] = column[row * pitch + 1];
        }
      }
      tables_->columns(points);
      for (Index lane = 0; lane < columns.size(); ++lane)
        store_lane({points, points + height_}, lane,
                   data_as<float>(call.outputs[0]) + top_of(columns.first + lane), pitch);
    });
  }

  Cpu cpu_;
  Index height_;
  Index bins_;
  std::shared_ptr<const Tables> tables_;
  Index planes_ = 0;
  Index rows_ = 0;
  Index columns_ = 0;
  BufferLayout layout_;
  WorkerScratch<FftPoint> points_;
  BufferLayout::Slot<double> halfway_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
