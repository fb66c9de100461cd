#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "weft/detail/cpu/gemm/band_plan.hpp"
#include "weft/detail/cpu/gemm/gemm.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/operator/relay.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Runs one convolution as an implicit GEMM, a band of output pixels at a time.
///
/// Where the micro-kernels can read the input as it is, they do. Otherwise the rows under a band are first
/// staged: converted and padded into scratch, so that every patch has its runs at the same offsets and no
/// kernel tests for a border. That copies each input about once, not once per tap as im2col would.
/// Groups share a band, and each reads its own channels of it.
class BandedGemm {
 public:
  /// Told which elements of the output a band has just written, when those are contiguous.
  using BandDone = FunctionRef<void(IndexRange)>;

  BandedGemm() = default;
  explicit BandedGemm(std::shared_ptr<const GemmWeights> weights) { add_group(std::move(weights)); }

  /// All groups' matrices have the same size.
  void add_group(std::shared_ptr<const GemmWeights> weights) { groups_.emplace_back(std::move(weights)); }

  /// Whether a window's row of taps is one stretch. The matrix must have been packed to match.
  static bool merges_taps(Index column_dilation, Index groups) { return column_dilation == 1 && groups == 1; }

  /// Those of the first group.
  const GemmWeights& weights() const { return groups_[0].weights(); }
  const PackedMatrix& matrix() const { return groups_[0].matrix(); }

  void set_types(const TensorInfo& input, const TensorInfo& output, const Clamp& activation) {
    stager_ = Stager(matrix().kernels(), input);
    for (Gemm& group : groups_) group.plan(input, stager_.zero_point(), output, activation);
    input_bytes_ = static_cast<Index>(size_of(input.type));
    output_bytes_ = static_cast<Index>(size_of(output.type));
  }

  /// Follows `set_types`. With `whole_pixels`, threads never share the channels of a pixel.
  void set_geometry(const GemmGeometry& geometry, const CacheSizes& caches, int threads,
                    bool whole_pixels = false) {
    const Index groups = std::ssize(groups_);
    problem_ = {.geometry = geometry,
                .element_bytes = stager_.element_bytes(),
                .output_element_bytes = output_bytes_,
                .weight_bytes = groups * matrix().bytes(),
                .panels = groups * std::ssize(matrix().panels()),
                .macs_per_pixel = groups * matrix().macs_per_patch(),
                .worthwhile_macs = worthwhile_macs * matrix().kernels().depth,
                .threads = threads,
                .whole_pixels = whole_pixels};
    const bool padded = !stays_inside(0) || !stays_inside(1) || !stays_inside(2);
    staged_ = padded || stager_.converts() || matrix().stretch_length() % matrix().kernels().depth != 0;
    gathers_ = staged_ && problem_.gathers_columns();
    across_ = gathers_ ? problem_.staged_across() : geometry.window[2];
    bands_ = plan_bands(problem_, caches);
    bands_down_ = divide_up(geometry.count[1], bands_.rows);
    bands_across_ = divide_up(geometry.count[2], bands_.columns);

    // A stretch may be read a few bytes past its end, against weights of zero.
    staging_bytes_ = round_up<Index>(bands_.staging_bytes + max_lanes, cache_line);
    const Index most_patches = std::min(geometry.count[1] * geometry.count[2], BandPlan::most_pixels);
    worker_scratch_ =
        staging_bytes_ + round_up<Index>(most_patches * groups_[0].scratch_per_patch(), cache_line);
    locate_stretches();
  }

  /// The scratch of one thread. It never grows as the shapes shrink.
  Index worker_scratch() const { return worker_scratch_; }

  /// Dynamic kernels need scales: one for all, one for each image, or one for each of `dense_rows`. `done`
  /// and `relay` are for a dense output.
  void run(const Cpu& cpu, const std::byte* input, std::byte* output, std::byte* scratch,
           const BandDone* done = nullptr, const Gemm::Extras& extras = {}, Relay* relay = nullptr) const {
    const Operands operands{input, output, extras};
    const Index bands = geometry().input.batch * geometry().count[0] * bands_down_ * bands_across_;
    const Index parts = bands_.splits_panels ? problem_.panels : 1;
    if (bands * parts == 1 && done == nullptr)  // a small layer should not pay for sharing out its work
      return run_band({0, 0, {0, bands_.rows}, {0, bands_.columns}}, all_panels(), operands, scratch);
    const Index task_macs = bands_.rows * bands_.columns * problem_.macs_per_pixel / parts;
    parallel_for(cpu, bands * parts, problem_.worthwhile_macs / std::max<Index>(task_macs, 1),
                 [&](Index first, Index last, int worker) {
                   Relay::Leg leg(bands_.splits_panels ? nullptr : relay, worker);
                   while (first < last) {
                     const Index part = first % parts;
                     const Index taken = std::min(parts - part, last - first);
                     const Band band = band_at(first / parts);
                     run_band(band, bands_.splits_panels ? IndexRange{part, part + taken} : all_panels(),
                              operands, scratch + worker * worker_scratch_);
                     if (done != nullptr) (*done)(elements_of(band));
                     leg.finish(elements_of(band));
                     first += taken;
                   }
                 });
  }

  /// For `dense_rows`: multiplies at most the planned number of rows on the calling thread.
  void run_rows(Index rows, const std::byte* input, std::byte* output, std::byte* scratch,
                const std::byte* addends = nullptr) const {
    for (Index first = 0; first < rows; first += bands_.columns) {
      run_band({.columns = {first, std::min(first + bands_.columns, rows)}}, all_panels(),
               {input, output, {.addends = addends}}, scratch);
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

  struct Operands {
    const std::byte* input;
    std::byte* output;
    Gemm::Extras extras{};
  };

  /// An image of the input, and the staged value of its padding.
  struct Image {
    const std::byte* data;
    int zero;
  };

  const GemmGeometry& geometry() const { return problem_.geometry; }
  /// They are counted through all the groups.
  IndexRange all_panels() const { return {0, problem_.panels}; }

  bool stays_inside(int axis) const {
    const WindowAxis& window = geometry().window[axis];
    return window.before <= 0 &&
           window.source(geometry().count[axis] - 1, window.kernel - 1) < geometry().input.extents[axis];
  }

  /// Whether a band's staged rows are just those of its taps, as they are under one row of the output.
  bool gathers_rows() const { return staged_ && bands_.rows == 1; }

  void locate_stretches() {
    const auto& [depth, down, across] = geometry().window;
    row_bytes_ =
        (staged_ ? across_.reach(bands_.columns) : geometry().input.width()) * problem_.pixel_bytes();
    const Index row_step = row_bytes_ * (gathers_rows() ? 1 : down.dilation);
    const Index plane_step = row_bytes_ * (staged_ ? problem_.staged_rows(bands_.rows)
                                                   : geometry().input.height() * depth.dilation);
    const Index runs_across = matrix().stretches() / std::max<Index>(depth.kernel * down.kernel, 1);
    stretches_.clear();
    for (Index plane = 0; plane < depth.kernel; ++plane) {
      for (Index row = 0; row < down.kernel; ++row) {
        for (Index column = 0; column < runs_across; ++column)
          stretches_.push_back(plane * plane_step + row * row_step +
                               column * across_.dilation * problem_.pixel_bytes());
      }
    }
  }

  Band band_at(Index index) const {
    const Index column = index % bands_across_ * bands_.columns;
    const Index row = index / bands_across_ % bands_down_ * bands_.rows;
    const Index slice = index / bands_across_ / bands_down_;
    return {slice / geometry().count[0],
            slice % geometry().count[0],
            {row, std::min(row + bands_.rows, geometry().count[1])},
            {column, std::min(column + bands_.columns, geometry().count[2])}};
  }

  Index output_offset(const Band& band) const {
    const auto [image, plane, row, column] = geometry().output_strides;
    return band.image * image + band.plane * plane + band.rows.first * row + band.columns.first * column;
  }

  IndexRange elements_of(const Band& band) const {
    const Index first = output_offset(band);
    return {first, first + band.rows.size() * band.columns.size() * geometry().output_strides[3]};
  }

  const std::byte* input_at(const Image& image, const Volume::Position& position) const {
    return image.data + geometry().input.pixel(position) * geometry().input.channels * input_bytes_;
  }

  /// Stages `count` neighbouring pixels of an input row, in or out of the image, and returns their end.
  std::byte* stage_pixels(std::byte* target, const Image& image, const Volume::Position& start,
                          Index count) const {
    const Volume& volume = geometry().input;
    const auto [plane, row, first] = start;
    const bool inside = plane >= 0 && plane < volume.depth() && row >= 0 && row < volume.height();
    const Index before = inside ? std::clamp<Index>(-first, 0, count) : count;
    const Index present = std::clamp<Index>(volume.width() - (first + before), 0, count - before);
    target = stager_.pad(target, before * volume.channels, image.zero);
    if (present > 0)
      target = stager_.copy(target, input_at(image, {plane, row, first + before}), present * volume.channels);
    return stager_.pad(target, (count - before - present) * volume.channels, image.zero);
  }

  /// A plain copy is one piece. Gathered columns are a piece for each tap of each output.
  void stage_row(std::byte* target, const Image& image, const Band& band, Index plane, Index row) const {
    const WindowAxis& across = geometry().window[2];
    const Index columns = across_.reach(band.columns.size());
    const Index piece = gathers_ ? 1 : columns;
    Index output = band.columns.first;
    Index tap = 0;
    for (Index done = 0; done < columns; done += piece) {
      target = stage_pixels(target, image, {plane, row, across.source(output, tap)}, piece);
      if (++tap < across.kernel) continue;
      tap = 0;
      ++output;
    }
  }

  const std::byte* band_input(const Band& band, const Image& image, std::byte* scratch) const {
    const auto& [depth, down, across] = geometry().window;
    const Index top = down.source(band.rows.first, 0);
    if (!staged_)
      return input_at(image, {depth.source(band.plane, 0), top, across.source(band.columns.first, 0)});
    const Index rows = gathers_rows() ? down.kernel : down.reach(band.rows.size());
    const Index row_step = gathers_rows() ? down.dilation : 1;
    for (Index plane = 0; plane < depth.kernel; ++plane) {
      for (Index row = 0; row < rows; ++row) {
        stage_row(scratch + (plane * problem_.staged_rows(bands_.rows) + row) * row_bytes_, image, band,
                  depth.source(band.plane, plane), top + row * row_step);
      }
    }
    return scratch;
  }

  void run_band(const Band& band, IndexRange panels, const Operands& operands, std::byte* scratch) const {
    const Volume& volume = geometry().input;
    Gemm::Extras extras = operands.extras;
    Image image{operands.input + band.image * volume.pixels() * volume.channels * input_bytes_,
                stager_.zero_point()};
    if (InputScales& scales = extras.input_scales; scales.next != nullptr) {
      scales.next += scales.image_step * band.image + scales.step * band.columns.first;
      image.zero = scales.next->zero_point;
    }
    const Index width = band.columns.size();
    const Index input_step = across_.stride * problem_.pixel_bytes();
    const Index output_step = geometry().output_strides[3] * output_bytes_;
    Patches patches{{band_input(band, image, scratch), input_step, width,
                     geometry().window[1].stride * row_bytes_ - width * input_step},
                    band.rows.size() * width,
                    stretches_};
    PixelWalk<std::byte> output{
        operands.output + (geometry().output_origin + output_offset(band)) * output_bytes_, output_step,
        width, geometry().output_strides[2] * output_bytes_ - width * output_step};

    // Tiles are fastest where they need not look for the end of a row.
    if (patches.walk.gap == 0 && output.gap == 0) patches.walk.width = output.width = patches.count;

    const Index group_panels = std::ssize(matrix().panels());
    for (const Gemm& group : groups_) {
      const IndexRange own{std::max<Index>(panels.first, 0), std::min(panels.last, group_panels)};
      if (extras.addends != nullptr)
        extras.addends = operands.extras.addends + (output.origin - operands.output);
      if (own.size() > 0) group.run(patches, output, own, scratch + staging_bytes_, extras);
      if (panels.last <= group_panels) return;
      panels = {panels.first - group_panels, panels.last - group_panels};
      patches.walk.origin += matrix().stretch_length() * problem_.element_bytes;
      output.origin += matrix().columns() * output_bytes_;
    }
  }

  std::vector<Gemm> groups_;
  Stager stager_;
  BandProblem problem_;
  BandPlan bands_;
  Index input_bytes_ = 0;
  Index output_bytes_ = 0;
  bool staged_ = false;
  bool gathers_ = false;
  /// How the window slides along the rows that the micro-kernels read.
  WindowAxis across_;
  Index bands_down_ = 0;
  Index bands_across_ = 0;
  Index row_bytes_ = 0;
  Index staging_bytes_ = 0;
  Index worker_scratch_ = 0;
  std::vector<Index> stretches_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
