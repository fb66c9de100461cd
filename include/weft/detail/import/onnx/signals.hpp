#pragma once

// The operators that analyse a signal, or make noise.

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "weft/detail/import/onnx/node.hpp"
#include "weft/graph/custom.hpp"

namespace weft::inline v1::detail::onnx {

/// The factor from one part of a sample, real or imaginary, to one part of a bin. Quarter turns are exact.
inline float fourier_factor(Index sample, Index from_part, Index bin, Index to_part, Index length) {
  // The angle counts quarters of a sample's turn, and an imaginary part is a quarter turn ahead.
  const Index angle = (4 * (sample * bin % length) + (4 + to_part - from_part) * length) % (4 * length);
  const double turns = static_cast<double>(angle) / static_cast<double>(4 * length);
  return angle % (2 * length) == length ? 0 : static_cast<float>(std::cos(2 * std::numbers::pi * turns));
}

/// Gathers the frames, and multiplies them by the matrix of the transform, whose length need not be a power
/// of two.
inline Terms convert_stft(const Node& node) {
  const Term signal = node[0].rank() == 2 ? unsqueeze(node[0], std::vector{2}) : node[0];
  require_rank(signal, 3, 3);
  const Term length = node.has(3) ? node[3] : node.has(2) ? extent(node[2], 0) : extent(signal, 1);
  const Term samples = planned(DataType::int64, 2, signal, {node[1], length}, [](const Sizes& sizes) {
    const Index step = sizes.integer(0);
    const Index frame = sizes.integer(1);
    const Index all = sizes.inputs[0].shape[1];
    require(step > 0 && frame > 0 && frame <= all, "STFT: frames of ", frame, " samples, ", step,
            " apart, do not suit a signal of ", all);
    return tabulate<Index>({(all - frame) / step + 1, frame},
                           [&](const Coordinates& at) { return at[0] * step + at[1]; });
  });
  const Term matrix = planned(
      DataType::float32, 2, signal, length, [one_sided = node.flag("onesided", true)](const Sizes& sizes) {
        const Index frame = sizes.integer(0);
        const Index parts = sizes.inputs[0].shape[2];
        require(frame > 0 && (parts == 1 || parts == 2), "STFT: the signal has the shape ",
                sizes.inputs[0].shape, ", expected real or complex samples");
        return tabulate<float>(
            {frame * parts, 2 * (one_sided ? frame / 2 + 1 : frame)}, [&](const Coordinates& at) {
              return fourier_factor(at[0] / parts, at[0] % parts, at[1] / 2, at[1] % 2, frame);
            });
      });
  const Term frames = gather(signal, samples, 1);
  const Term spectra = merge_axes(node.has(2) ? frames * along_axis(node[2], 2, 4) : frames, 2, 4)
                           .apply(BatchMatMulParams{}, matrix);
  return reshape(spectra, 4, {}, [](std::span<const Shape> shapes) {
    return splice(shapes[0], 2, 3, {shapes[0][2] / 2, 2});
  });
}

/// Floats in the shape of the input, of which `draw` makes each from uniform ones in [0, 1). They follow from
/// the seed and from a variable that counts the runs. So each run has new ones, and each execution the same
/// series.
inline Term noise(const Node& node, float (*draw)(FunctionRef<float()> uniform)) {
  const int generator = node.scope().import().generators++;
  const auto seed = std::bit_cast<std::uint32_t>(node.real("seed", -0.5F - static_cast<float>(generator)));
  Graph& graph = node.site().builder.graph();
  const Term runs(node.site(), graph.variable(text("random_", generator), {DataType::int32}));
  graph.assign(runs.value(), (runs + 1).value());
  const auto fill = [seed, draw](std::span<const AnyConstView> inputs, const AnyView& output) {
    std::seed_seq seeds{seed, *data_as<std::uint32_t>(inputs[1])};
    std::mt19937 bits(seeds);
    const auto uniform = [&] { return static_cast<float>(bits() >> 8) * 0x1p-24F; };
    std::generate_n(data_as<float>(output), output.size(), [&] { return draw(uniform); });
  };
  return node[0].apply(CustomParams{std::string(node.file().op.type), fill}, runs, {DataType::float32});
}

inline Terms convert_random_uniform_like(const Node& node) {
  const float low = node.real("low", 0);
  const Term unit = noise(node, [](FunctionRef<float()> uniform) { return uniform(); });
  return cast(unit * (node.real("high", 1) - low) + low, node.element_type("dtype", node[0].type()));
}

/// By the transform of Box and Muller, since each standard library has its own `normal_distribution`.
inline Terms convert_random_normal_like(const Node& node) {
  const Term unit = noise(node, [](FunctionRef<float()> uniform) {
    const float radius = std::sqrt(-2 * std::log(1 - uniform()));
    return radius * std::cos(2 * std::numbers::pi_v<float> * uniform());
  });
  return cast(unit * node.real("scale", 1) + node.real("mean", 0),
              node.element_type("dtype", node[0].type()));
}

inline constexpr auto signal_converters = std::to_array<Converter>({
    {"RandomNormalLike", convert_random_normal_like, "dtype mean scale seed", Domain::stored},
    {"RandomUniformLike", convert_random_uniform_like, "dtype high low seed", Domain::stored},
    {"STFT", convert_stft, "onesided", Domain::wide},
});

}  // namespace weft::inline v1::detail::onnx
