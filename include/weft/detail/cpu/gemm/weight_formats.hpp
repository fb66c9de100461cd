#pragma once

// The ways in which a `PackedMatrix` holds weights. Each format is a type whose `pack` fills one.

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "weft/detail/cpu/gemm/packed_matrix.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

using ByteTypes = TypeList<std::int8_t, std::uint8_t>;

/// Real values as floats, from weights of any type.
struct FloatWeights {
  static void pack(PackedMatrix& matrix, const MatrixSource& source, const AnyConstView& weights) {
    const Quantization& quantization = weights.quantization();
    visit_type<ByteTypes::With<float, half>>(weights.type(), [&]<class From>(From) {
      for (const PackedMatrix::Panel& panel : matrix.panels()) {
        matrix.pack_panel<float, 1>(
            source, panel,
            [&, values = data_as<From>(weights)](Index offset, [[maybe_unused]] Index column) -> float {
              if constexpr (std::is_integral_v<From>) {
                return static_cast<float>(values[offset] - quantization.zero_point) *
                       quantization.scale_at(source.first_output + panel.first_column + column);
              } else {
                return values[offset];
              }
            });
      }
    });
  }
};

/// The stored elements as they are: halves for a dot that multiplies them, or symmetric int8 under floats.
template <class Weight>
struct StoredWeights {
  static void pack(PackedMatrix& matrix, const MatrixSource& source, const AnyConstView& weights) {
    for (const PackedMatrix::Panel& panel : matrix.panels()) {
      matrix.pack_panel<Weight, 1>(
          source, panel,
          [values = data_as<Weight>(weights)](Index offset, Index /*column*/) { return values[offset]; });
    }
  }
};

/// Symmetric int8 as the upper halves of floats, which hold them exactly. Neighbouring vectors of a panel are
/// zipped into one, so that a shift or a mask recovers each.
struct ZippedWeights {
  static void pack(PackedMatrix& matrix, const MatrixSource& source, const AnyConstView& weights) {
    const Index lanes = matrix.kernels().lanes;
    const auto upper_half = [values = data_as<std::int8_t>(weights)](Index offset, Index /*column*/) {
      return std::bit_cast<std::int32_t>(static_cast<float>(values[offset])) >> 16;
    };
    for (const PackedMatrix::Panel& panel : matrix.panels()) {
      std::array<Index, PackedMatrix::most_columns> places{};
      for (Index column = 0; column < panel.columns; ++column) {
        const Index vector = column / lanes;
        places[column] = panel.vectors == 1 ? column : (vector / 2 * lanes + column % lanes) * 2 + vector % 2;
      }
      matrix.pack_panel<std::int16_t, 1>(source, panel, upper_half,
                                         [&](Index column) { return places[column]; });
    }
  }
};

/// Quantised bytes for a dot that takes `Depth` of them at a time as `Weight`s. They lose their zero point
/// where that type is wide enough. In 8 bits they keep it, and one more panel, which holds just that zero
/// point, gives what to take off each patch's sums.
template <class Weight, int Depth>
struct IntegerWeights {
  static void pack(PackedMatrix& matrix, const MatrixSource& source, const AnyConstView& weights) {
    const int zero_point = weights.quantization().zero_point;
    const int to_signed = weights.type() == DataType::uint8 ? 128 : 0;
    const int shift = sizeof(Weight) > 1 ? zero_point : to_signed;
    visit_type<ByteTypes>(weights.type(), [&]<class From>(From) {
      const From* const values = data_as<From>(weights);
      for (const PackedMatrix::Panel& panel : matrix.panels()) {
        matrix.pack_panel<Weight, Depth>(
            source, panel, [=](Index offset, Index /*column*/) { return values[offset] - shift; });
        sum_columns(matrix, source, panel, values, zero_point);
      }
    });
    if constexpr (sizeof(Weight) == 1) {
      const int kept = zero_point - shift;
      matrix.keep_zero_point(kept);
      if (kept != 0)
        matrix.pack_panel<Weight, Depth>(source, matrix.zero_point_panel(),
                                         [=](Index, Index) { return kept; });
    }
  }

 private:
  template <class From>
  static void sum_columns(PackedMatrix& matrix, const MatrixSource& source, const PackedMatrix::Panel& panel,
                          const From* values, int zero_point) {
    const Filter& filter = source.filter;
    for (Index column = panel.first_column; column < panel.first_column + panel.columns; ++column) {
      Index sum = -zero_point * std::ssize(source.taps) * filter.inputs;
      for (const Index tap : source.taps)
        sum += sum_bytes(values + filter.offset(source.first_output + column, tap, 0), filter.inputs,
                         filter.input_stride);
      matrix.set_column_sum(column, sum);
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
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
