#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <memory>
#include <span>
#include <tuple>
#include <vector>

#include "weft/core/buffer.hpp"
#include "weft/cpu/kernels/gemm/panel_job.hpp"
#include "weft/cpu/kernels/transpose.hpp"
#include "weft/ops/common/convolution.hpp"

namespace weft::inline v1::detail {

/// The part of a filter that becomes one matrix: some of its outputs, and some of its taps, in runs.
struct MatrixSource {
  Filter filter;
  Index first_output = 0;
  Index outputs = 0;
  /// In the order in which patches hold them.
  std::span<const Index> taps = single_run;
  Index taps_per_run = 1;
};

/// The right-hand matrix of the implicit GEMM, in the panels that a set of micro-kernels reads.
///
/// Quantised weights lose their zero point where the packed type is wide enough. In 8 bits they keep it,
/// and one more panel, which holds just that zero point, gives what to take off each patch's sums.
class PackedMatrix {
 public:
  static constexpr Index most_columns = std::tuple_size_v<PanelKernels> * max_lanes;

  struct Panel {
    Index first_column = 0;
    int vectors = 0;
    int columns = 0;
  };

  /// Sets the size, for results that `panel_kernels` will store. Allocates only to grow.
  void reshape(const GemmKernels& kernels, const PanelKernels& panel_kernels, const MatrixSource& source,
               const std::shared_ptr<Allocator>& allocator) {
    kernels_ = &kernels;
    panel_kernels_ = &panel_kernels;
    columns_ = source.outputs;
    runs_ = std::ssize(source.taps) / source.taps_per_run;
    run_length_ = source.taps_per_run * source.filter.inputs;
    split_into_panels();
    weights_.reserve(static_cast<std::size_t>((padded_columns() + kernels.lanes) * column_bytes()),
                     allocator);
    column_sums_.resize(columns_);
  }

  /// Fills the matrix, whose size is already that of the source.
  void pack(const MatrixSource& source, const AnyConstView& weights) {
    (this->*kernels_->pack)(source, weights);
  }

  /// `pack` for kernels that multiply `Depth` `Input`s at a time by `Weight`s.
  template <class Input, class Weight, int Depth>
  void pack_as(const MatrixSource& source, const AnyConstView& weights) {
    using Bytes = TypeList<std::int8_t, std::uint8_t>;
    if constexpr (std::same_as<Weight, float>) {
      visit_type<Bytes::With<float, half>>(weights.type(), [&]<class From>(From) {
        pack_floats(source, data_as<From>(weights), weights.quantization());
      });
    } else if constexpr (std::same_as<Weight, half>) {
      for (const Panel& panel : panels_)
        pack_panel<half, Depth>(
            source, panel,
            [values = data_as<half>(weights)](Index offset, Index /*column*/) { return values[offset]; });
    } else if constexpr (std::integral<Input>) {
      visit_type<Bytes>(weights.type(), [&]<class From>(From) {
        pack_quantized<Weight, Depth>(source, data_as<From>(weights), weights.quantization().zero_point);
      });
    } else if constexpr (sizeof(Weight) == 1) {
      pack_integers<Weight, Depth>(source, data_as<std::int8_t>(weights), 0);
    } else {
      pack_upper_halves(source, data_as<std::int8_t>(weights));
    }
  }

  const GemmKernels& kernels() const { return *kernels_; }
  PanelKernel kernel(const Panel& panel) const { return (*panel_kernels_)[panel.vectors - 1]; }
  std::span<const Panel> panels() const { return panels_; }
  /// How many of the first panels are full and of the widest kind.
  Index whole_panels() const { return whole_panels_; }
  Index columns() const { return columns_; }
  Index padded_columns() const { return round_up(columns_, kernels_->lanes); }
  Index run_length() const { return run_length_; }
  Index steps() const { return divide_up(run_length_, kernels_->depth); }
  Index macs_per_patch() const { return runs_ * run_length_ * padded_columns(); }
  Index bytes() const { return padded_columns() * column_bytes(); }

  /// Writable, for whoever computes the weights in place of packing them.
  std::span<std::byte> weights(const Panel& panel) const {
    return {weights_.data() + panel.first_column * column_bytes(),
            static_cast<std::size_t>(panel.vectors * kernels_->lanes * column_bytes())};
  }

  /// The sum of a column's quantised weights, each less the zero point.
  Index column_sum(Index column) const { return column_sums_[column]; }
  bool keeps_zero_point() const { return kept_zero_point_ != 0; }
  Panel zero_point_panel() const { return {padded_columns(), 1, 1}; }

 private:
  Index column_bytes() const {
    return runs_ * steps() * kernels_->depth * static_cast<Index>(size_of(kernels_->weight));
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
    const Index run_weights = steps() * step_weights;
    const Plane plane{{block / Depth, cell, width * cell}, {width, block * sizeof(To), cell}, cell};
    const TransposeLoop transpose = baseline::tiled_transpose<Unsigned<cell>>();
    const bool takes_blocks = filter.input_stride == 1 && transpose.takes(plane);
    std::array<std::array<To, block>, most_columns> blocks;
    if (takes_blocks && columns < width) std::fill_n(blocks.begin(), width, std::array<To, block>{});

    To* run = reinterpret_cast<To*>(weights(panel).data());
    if (run_weights != run_length_ * columns) std::fill_n(run, runs_ * run_weights, To{});
    for (Index index = 0; index < runs_ * source.taps_per_run; ++index) {
      const Index first = index % source.taps_per_run * filter.inputs;  // in the run
      const Index origin = filter.offset(source.first_output + panel.first_column, source.taps[index], 0);
      for (Index input = 0; input < filter.inputs;) {
        const Index offset = origin + input * filter.input_stride;
        const Index within = (first + input) % Depth;
        To* step = run + index / source.taps_per_run * run_weights + (first + input) / Depth * step_weights;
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
          for (Index column = 0; column < columns; ++column)
            step[place(column) * Depth + within] =
                static_cast<To>(weight(offset + column * filter.output_stride, column));
          ++input;
        }
      }
    }
  }

  template <class From>
  void pack_floats(const MatrixSource& source, const From* values, const Quantization& quantization) {
    for (const Panel& panel : panels_) {
      pack_panel<float, 1>(source, panel, [&, values](Index offset, [[maybe_unused]] Index column) -> float {
        if constexpr (std::is_integral_v<From>) {
          return static_cast<float>(values[offset] - quantization.zero_point) *
                 quantization.scale_at(source.first_output + panel.first_column + column);
        } else {
          return values[offset];
        }
      });
    }
  }

  template <class To, int Depth, class From>
  void pack_integers(const MatrixSource& source, const From* values, int shift) {
    for (const Panel& panel : panels_)
      pack_panel<To, Depth>(source, panel,
                            [=](Index offset, Index /*column*/) { return values[offset] - shift; });
  }

  template <class To, int Depth, class From>
  void pack_quantized(const MatrixSource& source, const From* values, int zero_point) {
    const int shift = sizeof(To) > 1 ? zero_point : std::is_signed_v<From> ? 0 : 128;
    kept_zero_point_ = zero_point - shift;
    pack_integers<To, Depth>(source, values, shift);
    sum_columns(source, values, zero_point);
    if (kept_zero_point_ == 0) return;
    pack_panel<To, Depth>(source, zero_point_panel(), [&](Index, Index) { return kept_zero_point_; });
  }

  /// The layout of `ZippedDot`.
  template <class From>
  void pack_upper_halves(const MatrixSource& source, const From* values) {
    const Index lanes = kernels_->lanes;
    const auto upper_half = [=](Index offset, Index /*column*/) {
      return std::bit_cast<std::int32_t>(static_cast<float>(values[offset])) >> 16;
    };
    for (const Panel& panel : panels_) {
      std::array<Index, most_columns> places{};
      for (Index column = 0; column < panel.columns; ++column) {
        const Index vector = column / lanes;
        places[column] = panel.vectors == 1 ? column : (vector / 2 * lanes + column % lanes) * 2 + vector % 2;
      }
      pack_panel<std::int16_t, 1>(source, panel, upper_half, [&](Index column) { return places[column]; });
    }
  }

  template <class From>
  void sum_columns(const MatrixSource& source, const From* values, int zero_point) {
    const Filter& filter = source.filter;
    for (Index column = 0; column < columns_; ++column) {
      Index sum = -zero_point * runs_ * run_length_;
      for (const Index tap : source.taps)
        sum += sum_bytes(values + filter.offset(source.first_output + column, tap, 0), filter.inputs,
                         filter.input_stride);
      column_sums_[column] = sum;
    }
  }

  /// Blocks of a fixed size are what compilers vectorise at -O2.
  template <class From>
  static Index sum_bytes(const From* values, Index count, Index stride) {
    constexpr Index block = 32;
    Index sum = 0;
    Index done = 0;
    for (; stride == 1 && done + block <= count; done += block) {
      std::int16_t part = 0;
      for (Index item = 0; item < block; ++item) part = static_cast<std::int16_t>(part + values[done + item]);
      sum += part;
    }
    for (; done < count; ++done) sum += values[done * stride];
    return sum;
  }

  const GemmKernels* kernels_ = nullptr;
  const PanelKernels* panel_kernels_ = nullptr;
  Index columns_ = 0;
  Index whole_panels_ = 0;
  Index runs_ = 0;
  Index run_length_ = 0;
  int kept_zero_point_ = 0;
  std::vector<Panel> panels_;
  std::vector<Index> column_sums_;
  Buffer weights_;
};

}  // namespace weft::inline v1::detail
