#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

#include "weft/detail/families/gemm/chunks.hpp"
#include "weft/detail/operator/elements.hpp"

namespace weft::inline v1::detail {

/// The packed form of block weights, on every backend. A panel is `width` columns (outputs), and is read from
/// its start to its end. It has a record for each chunk:
///
///     words   [steps][width]   Eight weights from 0 to 15. Byte `b` holds input `b`, and above it input `4 +
///     b` scales  [width]          As halves, if that loses nothing zeros   [width]          The zero points,
///     unless they are all 8
///
/// A weight of 8 bits is 16 times one nibble plus another, so such a chunk has two records, or planes.
struct NibblePanels {
  static constexpr int usual_zero = 8;

  Chunks chunks;
  Index columns;
  Index width;
  Index planes;
  bool has_zeros;
  bool has_half_scales;

  NibblePanels(const TensorInfo& weights, Index panel_width)
      : chunks(weights),
        columns(weights.shape[0]),
        width(panel_width),
        planes(weights.quantization.blocks->bits / 4),
        has_zeros(planes > 1 || !weights.quantization.blocks->zero_points.empty()),
        has_half_scales(fit_halves(weights.quantization.blocks->scales, planes > 1 ? 16 : 1)) {}

  Index count() const { return divide_up(columns, width); }
  /// Within a record.
  Index scales_offset() const { return chunks.steps() * width * Index{sizeof(std::uint32_t)}; }
  Index zeros_offset() const { return scales_offset() + width * (has_half_scales ? 2 : 4); }
  Index record_bytes() const { return zeros_offset() + (has_zeros ? width : 0); }
  Index panel_bytes() const { return chunks.count() * planes * record_bytes(); }
  Index bytes() const { return count() * panel_bytes(); }

  WEFT_NOINLINE void pack(const AnyConstView& weights, std::byte* target) const {
    const BlockScales& blocks = *weights.quantization().blocks;
    const int bias = 1 << (blocks.bits - 1);
    std::fill_n(target, bytes(), std::byte{0});
    unsigned all_bits = 0;
    for (Index column = 0; column < columns; ++column) {
      const std::int8_t* const row = data_as<std::int8_t>(weights) + column * chunks.inputs;
      std::byte* record = target + column / width * panel_bytes();
      for (Index index = 0, count = chunks.count(); index < count; ++index) {
        const IndexRange inputs = chunks[index];
        const Index block = column * chunks.blocks() + index / chunks.per_block;
        Levels chunk{.zero = static_cast<std::uint8_t>(
                         bias + (blocks.zero_points.empty() ? 0 : blocks.zero_points[block]))};
        all_bits |= chunk.zero;
        for (Index input = 0; input < inputs.size(); ++input)
          all_bits |= chunk.weights[input] = static_cast<std::uint8_t>(row[inputs.first + input] + bias);
        for (Index plane = 0; plane < planes; ++plane, record += record_bytes())
          pack_plane(chunk, plane, blocks.scales[block], column % width, record);
      }
    }
    require(all_bits >> blocks.bits == 0,
            "FullyConnected: a weight or a zero point does not fit 4 bits, expected -8 to 7");
  }

 private:
  /// One column's part of a chunk, counted from the lowest level.
  struct Levels {
    std::array<std::uint8_t, Chunks::longest> weights{};
    std::uint8_t zero = 0;
  };

  static bool fit_halves(const std::vector<float>& scales, float largest_factor) {
    const auto is_half = [](float value) { return static_cast<float>(half(value)) == value; };
    return std::all_of(scales.begin(), scales.end(),
                       [&](float scale) { return is_half(scale) && is_half(scale * largest_factor); });
  }

  void pack_plane(const Levels& chunk, Index plane, float scale, Index lane, std::byte* record) const {
    constexpr std::uint32_t low_nibbles = 0x0f0f0f0f;
    const Index shift = 4 * plane;
    const auto put = [&](Index offset, auto value) {
      std::memcpy(record + offset + lane * sizeof(value), &value, sizeof(value));
    };
    const auto quarters = std::bit_cast<std::array<std::uint32_t, Chunks::longest / 4>>(chunk.weights);
    for (Index step = 0; step < chunks.steps(); ++step) {
      put(step * width * Index{sizeof(std::uint32_t)},
          (quarters[2 * step] >> shift & low_nibbles) | (quarters[2 * step + 1] >> shift & low_nibbles) << 4);
    }
    scale *= static_cast<float>(1 << shift);
    has_half_scales ? put(scales_offset(), half(scale).bits()) : put(scales_offset(), scale);
    if (has_zeros) put(zeros_offset(), static_cast<std::uint8_t>(chunk.zero >> shift & 0xf));
  }
};

/// The biases of a product, with zeros up to whole panels.
inline std::vector<float> padded_biases(const NibblePanels& panels, const AnyConstView& bias) {
  std::vector<float> biases = bias.info().present() ? real_values(bias) : std::vector<float>();
  biases.resize(panels.count() * panels.width);
  return biases;
}

}  // namespace weft::inline v1::detail
