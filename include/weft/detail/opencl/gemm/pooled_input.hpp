#pragma once

#include <optional>

#include "weft/detail/opencl/gemm/prologue.hpp"
#include "weft/ops/mean.hpp"
#include "weft/ops/pooling2d.hpp"

namespace weft::inline v1::detail {

/// The prologue that does a feeder's work, if that takes the mean of each image's pixels, and gives one row
/// of `channels` for each. Every group repeats the work, so the images must be small.
inline std::optional<GemmPrologue> pooling_prologue(const Merger::Feeder& feeder, const TensorInfo& result,
                                                    Index channels, const SumFormat& format) {
  constexpr Index most_elements = 1 << 16;
  const TensorInfo& input = feeder.input;
  if (input.shape.size() == 0 || input.shape.size() > most_elements || input.type != result.type)
    return std::nullopt;
  std::optional<Reduction> reduction;
  Clamp activation;
  if (const auto* const mean = feeder.operation.get_if<MeanParams>())
    reduction = Definition<MeanParams>::reduction(*mean, input.shape);
  if (const auto* const params = feeder.operation.get_if<Pooling2dParams>();
      params && params->layout == Layout::nhwc) {
    const Pooling pooling = Definition<Pooling2dParams>::pooling(*params, input);
    if (pooling.is_global()) reduction = pooling.as_reduction();
    activation = params->activation;
  }
  if (!reduction || reduction->fold != Fold::sum || !reduction->average) return std::nullopt;
  const Box& pixels = reduction->reduced;
  if (pixels.counts[2] != pixels.size() || pixels.strides[2] != channels || pixels.size() == 1)
    return std::nullopt;

  const Index quads = round_up<Index>(channels, format.chunk_channels()) / 4;
  return GemmPrologue{
      .kind = GemmPrologue::Kind::pools,
      .pooling = {.pixels = static_cast<int>(pixels.size()),
                  .zero_point = input.quantization.zero_point + sign_flip(input.type),
                  .scale = FoldArithmetic(Fold::sum, input, result).scale * reduction->weight(),
                  .coding = RealCoding::of(input, result, activation),
                  .quads = Divisor(quads)},
      .spare_bytes = static_cast<std::size_t>(vector_bytes * quads * (result.shape.size() / channels))};
}

}  // namespace weft::inline v1::detail
