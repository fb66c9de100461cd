#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>

#include "weft/detail/opencl/depthwise/kernel.hpp"

namespace weft::inline v1::detail {

/// How much of a MobileNet block runs inside its last convolution, and in which variant of the GEMM.
struct BlockVariant {
  enum class Fusion : std::uint8_t { none, depthwise, whole };

  Fusion fusion = Fusion::none;
  GemmVariant gemm{};

  /// Of a block that expands.
  int launches() const { return 3 - static_cast<int>(fusion); }
};

inline std::string to_string(const BlockVariant& variant) {
  if (variant.fusion == BlockVariant::Fusion::none) return "separate";
  return text(variant.fusion == BlockVariant::Fusion::whole ? "whole " : "fused ", variant.gemm);
}

/// The earlier convolutions of a planned block, as the prologue of its last. `expand` may be null.
class BlockFusion {
 public:
  BlockFusion(const DeviceFilter* expand, const DepthwiseConvolution& depthwise, const GemmLaunch& project,
              const SumFormat& format)
      : expand_(expand),
        taps_(depthwise.filter()),
        conv_(depthwise.convolution()),
        project_(project),
        format_(format) {}

  /// Of a variant that fuses.
  double estimate(const BlockVariant& variant) const {
    const OpenCL& gpu = project_.gpu();
    const GemmVariant& gemm = variant.gemm;
    const bool whole = variant.fusion == BlockVariant::Fusion::whole;
    if (!can_filter() || (whole && !can_expand())) return unsuitable;
    if (!project_.has_room(gemm, whole ? halo_bytes(gemm) : 0, whole)) return unsuitable;
    const GemmSize size = whole ? project_.size_in_patches(gemm) : project_.size();
    if (size.rows > INT32_MAX) return unsuitable;
    return estimate_gemm(gpu, size, gemm) + estimate_filtering(gpu, size, conv_.filter, gemm) +
           (whole ? estimate_expansion(gpu, size, *expand_, halo_pixels(gemm), gemm) : 0);
  }

  GemmPrologue prologue(const BlockVariant& variant) const {
    const Index channels = conv_.output.channels;
    GemmPrologue prologue{.kind = GemmPrologue::Kind::filters,
                          .window = conv_.filter.kernel[1],
                          .tap_type = taps_.format().weights,
                          .taps = {taps_.weights(), taps_.biases()},
                          .filtering = {taps_.constants(),
                                        {conv_, 1},
                                        {conv_, 2},
                                        Divisor(round_up<Index>(channels, format_.chunk_channels()) / 4)}};
    if (variant.fusion != BlockVariant::Fusion::whole) return prologue;
    const auto [down, across] = reaches(variant.gemm);
    prologue.expands = true;
    prologue.expanding = {expand_->weights(), expand_->biases()};
    prologue.expansion = {expand_->constants(), static_cast<int>(expand_->layout().filter.inputs),
                          static_cast<int>(down), static_cast<int>(across), Divisor(channels / 4)};
    prologue.spare_bytes = halo_bytes(variant.gemm);
    return prologue;
  }

 private:
  bool can_filter() const {
    constexpr Index widest = 5;
    const Filter& filter = conv_.filter;
    return filter.kernel[1] == filter.kernel[2] && filter.kernel[1] <= widest &&
           format_.arithmetic != Arithmetic::integer;
  }

  /// One program holds both pointwise convolutions, so it must be able to read the weights of either.
  bool can_expand() const {
    constexpr Index longest_reach = 1 << 10;  // of two windows, which keeps a patch's within 32 bits
    if (expand_ == nullptr) return false;
    const SumFormat& own = expand_->format();
    const Filter& filter = expand_->layout().filter;
    return own.arithmetic == format_.arithmetic && own.weights == format_.weights &&
           (own.weight_zero_point == 0 || format_.weight_zero_point != 0) && filter.inputs % 4 == 0 &&
           filter.outputs % 4 == 0 &&
           std::max(conv_.window[1].reach(2), conv_.window[2].reach(2)) <= longest_reach;
  }

  /// The rows and columns of the input that a patch's windows cover.
  std::array<Index, 2> reaches(const GemmVariant& variant) const {
    const Patch patch(variant);
    return {conv_.window[1].reach(patch.height), conv_.window[2].reach(patch.width)};
  }

  Index halo_pixels(const GemmVariant& variant) const {
    const auto [down, across] = reaches(variant);
    return std::min(down, conv_.input.height()) * std::min(across, conv_.input.width());
  }

  std::size_t halo_bytes(const GemmVariant& variant) const {
    const Index chunks =
        divide_up<Index>(halo_pixels(variant) * conv_.input.channels, format_.chunk_channels());
    return vector_bytes * static_cast<std::size_t>(std::min<Index>(chunks, INT32_MAX / vector_bytes));
  }

  const DeviceFilter* expand_;
  const DeviceFilter& taps_;
  const Convolution& conv_;
  const GemmLaunch& project_;
  const SumFormat& format_;
};

}  // namespace weft::inline v1::detail
