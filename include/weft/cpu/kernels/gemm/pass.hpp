#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "weft/cpu/context.hpp"
#include "weft/cpu/kernels/gemm/gemm.hpp"

namespace weft::inline v1::detail {

/// An ordinary channels-last convolution from a slice of the input's channels, to outputs that may have
/// gaps between them.
struct PassGeometry {
  Volume input;
  IndexRange channels{};
  /// `before` may be negative, and `after` is not used.
  Window window{};
  /// The outputs along depth, height and width.
  Volume::Position count{1, 1, 1};
  /// In elements: the first output, and the strides of image, depth, row and column.
  Index output_origin = 0;
  std::array<Index, 4> output_strides{};

  /// A matrix product, as one row of pixels.
  static PassGeometry dense_rows(Index rows, Index inputs, Index outputs) {
    return {.input = {1, {1, 1, rows}, inputs},
            .channels = {0, inputs},
            .count = {1, 1, rows},
            .output_strides = {0, 0, 0, outputs}};
  }
};

/// Runs one convolution as an implicit GEMM, a band of output pixels at a time.
///
/// Where the micro-kernels can read the input as it is, they do. Otherwise the rows under a band are first
/// staged: converted and padded into scratch, so that every patch has its runs at the same offsets and no
/// kernel tests for a border. That copies each input about once, not once per tap as im2col would.
class GemmPass {
 public:
  /// Told which elements of the output a band has just written, when those are contiguous.
  using BandDone = FunctionRef<void(IndexRange)>;

  GemmPass() = default;
  explicit GemmPass(std::shared_ptr<const GemmWeights> weights) : gemm_(std::move(weights)) {}

  /// Whether a window's row of taps is one run. The matrix must have been packed to match.
  static bool merges_taps(Index column_dilation) { return column_dilation == 1; }

  const GemmWeights& weights() const { return gemm_.weights(); }
  const PackedMatrix& matrix() const { return gemm_.matrix(); }

  void set_types(const TensorInfo& input, const TensorInfo& output, const Clamp& activation) {
    stager_ = Stager(matrix().kernels(), input);
    gemm_.plan(input, stager_.zero_point(), output, activation);
    input_bytes_ = static_cast<Index>(size_of(input.type));
    output_bytes_ = static_cast<Index>(size_of(output.type));
  }

  /// Follows `set_types`. With `whole_pixels`, threads never share the channels of a pixel.
  void set_geometry(const PassGeometry& geometry, int threads, bool whole_pixels = false) {
    geometry_ = geometry;
    const bool padded = !stays_inside(0) || !stays_inside(1) || !stays_inside(2);
    staged_ = padded || stager_.converts() || geometry.channels.size() != geometry.input.channels ||
              matrix().run_length() % matrix().kernels().depth != 0;
    choose_bands(threads, whole_pixels);
    locate_runs();
  }

  /// The scratch of one thread. It never grows as the shapes shrink.
  Index worker_scratch() const { return worker_scratch_; }

  void run(const Cpu& cpu, const std::byte* input, std::byte* output, std::byte* scratch,
           const BandDone* done = nullptr) const {
    const Index bands = geometry_.input.batch * geometry_.count[0] * bands_down_ * bands_across_;
    const Index panels = gemm_.all_panels().size();
    const Index parts = splits_panels_ ? panels : 1;
    if (bands * parts == 1 && done == nullptr)  // a small layer should not pay for sharing out its work
      return run_band({0, 0, {0, band_rows_}, {0, band_columns_}}, gemm_.all_panels(), input, output,
                      scratch);
    const Index task_macs = band_rows_ * band_columns_ * matrix().macs_per_patch() / parts;
    parallel_for(cpu, bands * parts, worthwhile_macs() / std::max<Index>(task_macs, 1),
                 [&](Index first, Index last, int worker) {
                   while (first < last) {
                     const Index part = first % parts;
                     const Index taken = std::min(parts - part, last - first);
                     const Band band = band_at(first / parts);
                     run_band(band, splits_panels_ ? IndexRange{part, part + taken} : gemm_.all_panels(),
                              input, output, scratch + worker * worker_scratch_);
                     if (done != nullptr) (*done)(elements_of(band));
                     first += taken;
                   }
                 });
  }

  /// For `dense_rows`: multiplies at most the planned number of rows on the calling thread.
  void run_rows(Index rows, const std::byte* input, std::byte* output, std::byte* scratch) const {
    for (Index first = 0; first < rows; first += band_columns_) {
      run_band({.columns = {first, std::min(first + band_columns_, rows)}}, gemm_.all_panels(), input, output,
               scratch);
    }
  }

 private:
  /// Whole rows of one plane of the output, or a part of one row.
  struct Band {
    Index image = 0;
    Index plane = 0;
    IndexRange rows{0, 1};
    IndexRange columns;
  };

  static constexpr Index band_pixels = 384;
  static constexpr Index least_band_columns = 48;
  static constexpr Index band_bytes = 256 << 10;  // so that a band's input stays in the second-level cache
  static constexpr Index tile_multiple = 24;      // of the heights of the register tiles

  /// The work for which it pays to call on another thread.
  Index worthwhile_macs() const { return Index{128 << 10} * matrix().kernels().depth; }

  bool stays_inside(int axis) const {
    const WindowAxis& window = geometry_.window[axis];
    return window.before <= 0 &&
           window.source(geometry_.count[axis] - 1, window.kernel - 1) < geometry_.input.extents[axis];
  }

  /// The input positions under `outputs` neighbouring outputs. One output row takes only its taps' rows.
  Index staged_columns(Index outputs) const {
    return (outputs - 1) * geometry_.window[2].stride + geometry_.window[2].span();
  }
  Index staged_rows(Index outputs) const {
    return (outputs - 1) * geometry_.window[1].stride + geometry_.window[1].kernel;
  }
  Index pixel_bytes() const { return geometry_.channels.size() * stager_.element_bytes(); }

  Index staged_bytes(Index rows, Index columns) const {
    return within_limits({geometry_.window[0].kernel, staged_rows(rows), staged_columns(columns),
                          geometry_.channels.size()})
               .size() *
           stager_.element_bytes();
  }

  void choose_bands(int threads, bool whole_pixels) {
    const auto [planes, height, width] = geometry_.count;
    const Index slices = geometry_.input.batch * planes;
    const Index pixels = slices * height * width;
    const Index panels = gemm_.all_panels().size();
    const bool shared = threads > 1 && pixels * matrix().macs_per_patch() >= 2 * worthwhile_macs();
    // Each thread should read all of the smaller operand, and a share of the larger.
    splits_panels_ = shared && !whole_pixels && matrix().bytes() > pixels * pixel_bytes() &&
                     (panels % threads == 0 || panels >= 4 * threads || pixels < 6 * threads);
    const Index sharers = shared && !splits_panels_ && slices % threads != 0 ? threads : 1;

    const Index budget = std::max(band_bytes, staged_bytes(1, std::min(width, least_band_columns)));
    Index most_columns =
        std::min(band_pixels, largest_within(budget, staged_bytes(1, 1), staged_bytes(1, 2)));
    if (width > most_columns && most_columns > tile_multiple) most_columns -= most_columns % tile_multiple;
    band_rows_ = 1;
    band_columns_ = width;
    if (width > most_columns || height == 1) {
      band_columns_ = std::min({round_up(even_share(width, most_columns, height == 1 ? sharers : 1),
                                         height == 1 && width > 2 * least_band_columns ? tile_multiple : 1),
                                most_columns, width});
    } else if (geometry_.window[1].dilation == 1) {
      band_rows_ = even_share(height,
                              std::min(band_pixels / width, largest_within(budget, staged_bytes(1, width),
                                                                           staged_bytes(2, width))),
                              sharers);
    }
    bands_down_ = divide_up(height, band_rows_);
    bands_across_ = divide_up(width, band_columns_);

    // A run may be read a few bytes past its end, against weights of zero.
    staging_bytes_ = round_up<Index>(
        std::min(budget, staged_bytes(std::min(height, band_pixels), std::min(width, band_pixels))) +
            max_lanes,
        cache_line);
    worker_scratch_ =
        staging_bytes_ +
        round_up<Index>(std::min(height * width, band_pixels) * gemm_.scratch_per_patch(), cache_line);
  }

  /// The largest count whose cost is within the budget, where costs grow evenly from those of 1 and 2.
  static Index largest_within(Index budget, Index one, Index two) {
    return 1 + (budget - one) / std::max<Index>(two - one, 1);
  }

  /// The size of equal pieces of at most `most`, whose number is a multiple of `sharers`.
  static Index even_share(Index total, Index most, Index sharers) {
    return divide_up(total, round_up(divide_up(total, most), sharers));
  }

  void locate_runs() {
    const auto& [depth, down, across] = geometry_.window;
    row_bytes_ = (staged_ ? staged_columns(band_columns_) : geometry_.input.width()) * pixel_bytes();
    const Index row_step = row_bytes_ * (staged_ ? 1 : down.dilation);
    const Index plane_step =
        row_bytes_ * (staged_ ? staged_rows(band_rows_) : geometry_.input.height() * depth.dilation);
    const Index runs_across =
        merges_taps(across.dilation) ? std::min<Index>(across.kernel, 1) : across.kernel;
    runs_.clear();
    for (Index plane = 0; plane < depth.kernel; ++plane) {
      for (Index row = 0; row < down.kernel; ++row) {
        for (Index column = 0; column < runs_across; ++column)
          runs_.push_back(plane * plane_step + row * row_step + column * across.dilation * pixel_bytes());
      }
    }
  }

  Band band_at(Index index) const {
    const Index column = index % bands_across_ * band_columns_;
    const Index row = index / bands_across_ % bands_down_ * band_rows_;
    const Index slice = index / bands_across_ / bands_down_;
    return {slice / geometry_.count[0],
            slice % geometry_.count[0],
            {row, std::min(row + band_rows_, geometry_.count[1])},
            {column, std::min(column + band_columns_, geometry_.count[2])}};
  }

  Index output_offset(const Band& band) const {
    const auto [image, plane, row, column] = geometry_.output_strides;
    return band.image * image + band.plane * plane + band.rows.first * row + band.columns.first * column;
  }

  IndexRange elements_of(const Band& band) const {
    const Index first = output_offset(band);
    return {first, first + band.rows.size() * band.columns.size() * geometry_.output_strides[3]};
  }

  const std::byte* input_at(const std::byte* input, Index image, const Volume::Position& position) const {
    return input + geometry_.input.offset(Layout::nhwc, image, geometry_.input.pixel(position),
                                          geometry_.channels.first) *
                       input_bytes_;
  }

  void stage_row(std::byte* target, const std::byte* input, const Band& band, Index plane, Index row) const {
    const Volume& volume = geometry_.input;
    const Index channels = geometry_.channels.size();
    const Index first = geometry_.window[2].source(band.columns.first, 0);
    const Index count = staged_columns(band.columns.size());
    const bool inside = plane >= 0 && plane < volume.depth() && row >= 0 && row < volume.height();
    const Index before = inside ? std::clamp<Index>(-first, 0, count) : count;
    const Index present = std::clamp<Index>(volume.width() - (first + before), 0, count - before);
    target = stager_.pad(target, before * channels);
    const Index run = channels == volume.channels ? present : 1;
    for (Index done = 0; done < present; done += run) {
      target = stager_.copy(target, input_at(input, band.image, {plane, row, first + before + done}),
                            run * channels);
    }
    stager_.pad(target, (count - before - present) * channels);
  }

  const std::byte* band_input(const Band& band, const std::byte* input, std::byte* scratch) const {
    const auto& [depth, down, across] = geometry_.window;
    if (!staged_)
      return input_at(input, band.image,
                      {depth.source(band.plane, 0), down.source(band.rows.first, 0),
                       across.source(band.columns.first, 0)});
    for (Index plane = 0; plane < depth.kernel; ++plane) {
      for (Index row = 0; row < staged_rows(band.rows.size()); ++row) {
        stage_row(scratch + (plane * staged_rows(band_rows_) + row) * row_bytes_, input, band,
                  depth.source(band.plane, plane), down.source(band.rows.first, row));
      }
    }
    return scratch;
  }

  void run_band(const Band& band, IndexRange panels, const std::byte* input, std::byte* output,
                std::byte* scratch) const {
    const Index width = band.columns.size();
    const Index input_step = geometry_.window[2].stride * pixel_bytes();
    const Index output_step = geometry_.output_strides[3] * output_bytes_;
    const Patches patches{{band_input(band, input, scratch), input_step, width,
                           geometry_.window[1].stride * row_bytes_ - width * input_step},
                          band.rows.size() * width,
                          runs_};
    gemm_.run(patches,
              {output + (geometry_.output_origin + output_offset(band)) * output_bytes_, output_step, width,
               geometry_.output_strides[2] * output_bytes_ - width * output_step},
              panels, scratch + staging_bytes_);
  }

  Gemm gemm_;
  Stager stager_;
  PassGeometry geometry_;
  Index input_bytes_ = 0;
  Index output_bytes_ = 0;
  bool staged_ = false;
  bool splits_panels_ = false;
  Index band_rows_ = 1;
  Index band_columns_ = 1;
  Index bands_down_ = 0;
  Index bands_across_ = 0;
  Index row_bytes_ = 0;
  Index staging_bytes_ = 0;
  Index worker_scratch_ = 0;
  std::vector<Index> runs_;
};

}  // namespace weft::inline v1::detail
