#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

#include "weft/detail/core/buffer.hpp"
#include "weft/detail/cpu/copy/transpose.hpp"
#include "weft/detail/cpu/gemm/panel_job.hpp"
#include "weft/detail/families/gemm/convolution.hpp"
#include "weft/detail/operator/packing_scope.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The part of a filter that becomes one matrix: some of its outputs, and some of its taps, in stretches.
struct MatrixSource {
  Filter filter;
  Index first_output = 0;
  Index outputs = 0;
  /// In the order in which patches hold them.
  std::span<const Index> taps = single_stretch;
  Index taps_per_stretch = 1;
};

/// The right-hand matrix of the implicit GEMM, in the panels that a set of micro-kernels reads. Copies share
/// the panels.
class PackedMatrix {
 public:
  static constexpr Index most_columns = std::tuple_size_v<PanelKernels> * max_lanes;

  struct Panel {
    Index first_column = 0;
    int vectors = 0;
    int columns = 0;
  };

  /// With one more vector of columns, for the panel of the zero point.
  static Index bytes_for(const GemmKernels& kernels, const MatrixSource& source) {
    const Index stretches = std::ssize(source.taps) / source.taps_per_stretch;
    const Index depth = stretches * round_up(source.taps_per_stretch * source.filter.inputs, kernels.depth);
    const Index columns = round_up(source.outputs, kernels.lanes) + kernels.lanes;
    return columns * depth * static_cast<Index>(size_of(kernels.weight));
  }

  /// Sets the size, for results that `panel_kernels` will store. Allocates only to grow.
  void reshape(const GemmKernels& kernels, const PanelKernels& panel_kernels, const MatrixSource& source,
               const std::shared_ptr<Allocator>& allocator) {
    kernels_ = &kernels;
    panel_kernels_ = &panel_kernels;
    columns_ = source.outputs;
    stretches_ = std::ssize(source.taps) / source.taps_per_stretch;
    stretch_length_ = source.taps_per_stretch * source.filter.inputs;
    split_into_panels();
    if (!weights_) weights_ = std::make_shared<Buffer>();
    weights_->reserve(static_cast<std::size_t>(bytes_for(kernels, source)), allocator);
    column_sums_.resize(columns_);
  }

  /// Fills the matrix, whose size is already that of the source.
  void pack(const MatrixSource& source, const AnyConstView& weights) {
    kernels_->pack(*this, source, weights);
  }

  const GemmKernels& kernels() const { return *kernels_; }
  PanelKernel kernel(const Panel& panel) const { return (*panel_kernels_)[panel.vectors - 1]; }
  std::span<const Panel> panels() const { return panels_; }
  /// How many of the first panels are full and of the widest kind.
  Index whole_panels() const { return whole_panels_; }
  Index columns() const { return columns_; }
  Index padded_columns() const { return round_up(columns_, kernels_->lanes); }
  Index stretches() const { return stretches_; }
  Index stretch_length() const { return stretch_length_; }
  Index steps() const { return divide_up(stretch_length_, kernels_->depth); }
  Index macs_per_patch() const { return stretches_ * stretch_length_ * padded_columns(); }
  Index bytes() const { return padded_columns() * column_bytes(); }

  /// Writable, for whoever computes the weights in place of packing them.
  std::span<std::byte> weights(const Panel& panel) const {
    return {weights_->data() + panel.first_column * column_bytes(),
            static_cast<std::size_t>(panel.vectors * kernels_->lanes * column_bytes())};
  }

  /// The sum of a column's quantised weights, each less the zero point.
  Index column_sum(Index column) const { return column_sums_[column]; }
  bool keeps_zero_point() const { return kept_zero_point_ != 0; }
  Panel zero_point_panel() const { return {padded_columns(), 1, 1}; }

  // For the weight formats.
  void set_column_sum(Index column, Index sum) { column_sums_[column] = sum; }
  void keep_zero_point(int zero_point) { kept_zero_point_ = zero_point; }

  /// `weight(offset, column)` gives the packed value of the source's element at that offset, and
  /// `place(column)` its place in a step. Where a column's inputs are contiguous, a block of each column is
  /// converted side by side, and the steps of those blocks are then transposed with vectors.
  template <class To, int Depth, class Weight, class Place = std::identity>
  void pack_panel(const MatrixSource& source, const Panel& panel, const Weight& weight,
                  const Place& place = {}) {
    constexpr Index block = 16;
    constexpr Index cell = Depth * sizeof(To);
    const Filter filter = source.filter;
    const Index columns = panel.columns;
    const Index width = panel.vectors * kernels_->lanes;
    const Index step_weights = width * Depth;
    const Index stretch_weights = steps() * step_weights;
    const Plane plane{{block / Depth, cell, width * cell}, {width, block * sizeof(To), cell}, cell};
    const TransposeLoop transpose = baseline::tiled_transpose<Unsigned<cell>>();
    const bool takes_blocks = filter.input_stride == 1 && transpose.takes(plane);
    std::array<std::array<To, block>, most_columns> blocks;
    if (takes_blocks && columns < width) std::fill_n(blocks.begin(), width, std::array<To, block>{});

    To* stretch = reinterpret_cast<To*>(weights(panel).data());
    if (stretch_weights != stretch_length_ * columns)
      std::fill_n(stretch, stretches_ * stretch_weights, To{});
    for (Index index = 0; index < stretches_ * source.taps_per_stretch; ++index) {
      const Index first = index % source.taps_per_stretch * filter.inputs;  // in the stretch
      const Index origin = filter.offset(source.first_output + panel.first_column, source.taps[index], 0);
      for (Index input = 0; input < filter.inputs;) {
        const Index offset = origin + input * filter.input_stride;
        const Index within = (first + input) % Depth;
        To* step = stretch + index / source.taps_per_stretch * stretch_weights +
                   (first + input) / Depth * step_weights;
        if (takes_blocks && within == 0 && input + block <= filter.inputs) {
          for (Index column = 0; column < columns; ++column) {
            std::array<To, block> values;
            for (Index item = 0; item < block; ++item)
              values[item] = static_cast<To>(weight(offset + column * filter.output_stride + item, column));
            blocks[place(column)] = values;
          }
          transpose.run(plane, reinterpret_cast<const std::byte*>(blocks.data()),
                        reinterpret_cast<std::byte*>(step));
          input += block;
        } else {
          Index column = 0;
          if constexpr (Depth == 1 && std::is_same_v<Place, std::identity>) {
            // Where the columns are contiguous, as in the right operand of a product, blocks of them are
            // vectorised.
            for (; filter.output_stride == 1 && column + block <= columns; column += block) {
              std::array<To, block> values;
              for (Index item = 0; item < block; ++item)
                values[item] = static_cast<To>(weight(offset + column + item, column + item));
              std::memcpy(step + column, values.data(), sizeof(values));
            }
          }
          for (; column < columns; ++column)
            step[place(column) * Depth + within] =
                static_cast<To>(weight(offset + column * filter.output_stride, column));
          ++input;
        }
      }
    }
    if (PackingScope* const scope = PackingScope::current(); scope != nullptr && filter.input_stride == 1)
      scope->note_progress(std::ssize(weights(panel)));
  }

 private:
  Index column_bytes() const {
    return stretches_ * steps() * kernels_->depth * static_cast<Index>(size_of(kernels_->weight));
  }

  /// As few panels as may be, of even widths: 6 vectors are 3 + 3, not 4 + 2.
  void split_into_panels() {
    const int lanes = kernels_->lanes;
    panels_.clear();
    panels_.reserve(divide_up(columns_, lanes));
    for (Index first = 0; first < columns_;) {
      const Index left = divide_up(columns_ - first, lanes);
      auto vectors = static_cast<int>(divide_up(left, divide_up(left, kernels_->widest)));
      if ((*panel_kernels_)[vectors - 1] == nullptr)
        vectors = left >= kernels_->widest ? kernels_->widest : 1;
      panels_.push_back(
          {first, vectors, static_cast<int>(std::min<Index>(vectors * lanes, columns_ - first))});
      first += vectors * lanes;
    }
    const auto is_whole = [&](const Panel& panel) { return panel.columns == kernels_->widest * lanes; };
    whole_panels_ = std::partition_point(panels_.begin(), panels_.end(), is_whole) - panels_.begin();
  }

  const GemmKernels* kernels_ = nullptr;
  const PanelKernels* panel_kernels_ = nullptr;
  Index columns_ = 0;
  Index whole_panels_ = 0;
  Index stretches_ = 0;
  Index stretch_length_ = 0;
  int kept_zero_point_ = 0;
  std::vector<Panel> panels_;
  std::vector<Index> column_sums_;
  std::shared_ptr<Buffer> weights_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
