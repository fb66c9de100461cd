#pragma once

// Bilinear resizing is separable: input rows are blended to the output's width, and each output row is then
// a blend of two such rows, with no regard to pixels. The work goes in strips narrow enough to keep both rows
// in the first-level cache.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "weft/detail/cpu/reduce/reals.hpp"
#include "weft/detail/cpu/targets/products.hpp"
#include "weft/ops/resize.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// A `ResizeTap` with its weight in both forms.
struct BlendTap {
  std::int32_t first = 0;
  std::int32_t second = 0;
  float weight = 0;
  std::int32_t integer_weight = 0;
};

struct BilinearPlan {
  Volume input;
  std::vector<BlendTap> rows;
  std::vector<BlendTap> columns;
  std::int32_t input_zero_point = 0;
  float scale = 1;
  Rounding rounding;
};

/// Some elements of each of some output rows, which are counted through all images.
struct ResizeStrip {
  static constexpr Index most_elements = 2048;

  const void* input = nullptr;
  void* output = nullptr;
  Index first_row = 0;
  Index last_row = 0;
  Index first_element = 0;
  Index elements = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/resize/kernel.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Resizes channels-last images.
class ResizeKernel {
 public:
  using Bilinear = void (*)(const BilinearPlan&, const ResizeStrip&);

  ResizeKernel(const Cpu& cpu, const ResizeParams& params, DataType type, Bilinear bilinear)
      : cpu_(cpu), params_(params), bilinear_(bilinear), converter_(features_of(cpu), type) {}

  void plan(Infos inputs, Infos outputs) {
    plan_.input = Volume::of(inputs[0].shape);
    map_axis(plan_.input.height(), params_.size[0], plan_.rows);
    map_axis(plan_.input.width(), params_.size[1], plan_.columns);
    plan_.input_zero_point = inputs[0].quantization.zero_point;
    plan_.scale = resize_multiplier(params_.kind, inputs[0], outputs[0]);
    converter_.coding = RealCoding::of(inputs[0], outputs[0]);
    converter_.coding.input_scale = 1;
    converter_.coding.output_scale = plan_.scale;
    plan_.rounding = converter_.coding.rounding;
    requantizes_ = inputs[0].quantization != outputs[0].quantization;
  }

  void run(const Call<Cpu>& call) const {
    const Index elements = std::ssize(plan_.columns) * plan_.input.channels;
    parallel_for(cpu_, plan_.input.batch * std::ssize(plan_.rows), grain / elements,
                 [&](Index first, Index last, int /*worker*/) {
                   ResizeStrip strip{call.inputs[0].data(), call.outputs[0].data(), first, last, 0, elements};
                   if (params_.kind == ResizeKind::nearest) return resize_nearest(strip);
                   for (; strip.first_element < elements; strip.first_element += strip.elements) {
                     strip.elements = std::min(ResizeStrip::most_elements, elements - strip.first_element);
                     bilinear_(plan_, strip);
                   }
                 });
  }

 private:
  static constexpr Index grain = 1 << 14;

  void map_axis(Index input, Index output, std::vector<BlendTap>& taps) const {
    const ResizeAxis axis(params_, input, output);
    taps.resize(output);
    for (Index position = 0; BlendTap & entry : taps) {
      const ResizeTap tap =
          params_.kind == ResizeKind::nearest ? ResizeTap{axis.nearest(position)} : axis.blend(position);
      entry = {static_cast<std::int32_t>(tap.first), static_cast<std::int32_t>(tap.second), tap.weight,
               ResizeAxis::integer_weight(tap.weight)};
      ++position;
    }
  }

  /// The strip is of whole rows. One that repeats the row above is copied from there.
  void resize_nearest(const ResizeStrip& strip) const {
    const Index height = std::ssize(plan_.rows);
    const Index pixel_bytes = plan_.input.channels * converter_.element_bytes();
    const Index row_bytes = strip.elements * converter_.element_bytes();
    for (Index row = strip.first_row, previous = -1; row < strip.last_row; ++row) {
      const Index source = row / height * plan_.input.height() + plan_.rows[row % height].first;
      std::byte* target = static_cast<std::byte*>(strip.output) + row * row_bytes;
      if (source == std::exchange(previous, source)) {
        std::memcpy(target, target - row_bytes, row_bytes);
        continue;
      }
      pick_pixels(static_cast<const std::byte*>(strip.input) + source * plan_.input.width() * pixel_bytes,
                  pixel_bytes, target);
      if (requantizes_) requantize(target, strip.elements);
    }
  }

  void pick_pixels(const std::byte* row, Index pixel_bytes, std::byte* target) const {
    constexpr Index short_step = 16;
    for (const BlendTap& tap : plan_.columns) {
      if (pixel_bytes <= 2 * short_step) {
        copy_short<short_step>(target, row + tap.first * pixel_bytes, pixel_bytes);
      } else {
        std::memcpy(target, row + tap.first * pixel_bytes, pixel_bytes);
      }
      target += pixel_bytes;
    }
  }

  void requantize(std::byte* row, Index elements) const {
    std::array<float, ResizeStrip::most_elements> centered;
    for (Index first = 0; first < elements; first += ResizeStrip::most_elements) {
      const Index size = std::min(ResizeStrip::most_elements, elements - first);
      converter_.widen(row, first, size, centered.data());
      converter_.narrow(centered.data(), row, first, size);
    }
  }

  Cpu cpu_;
  ResizeParams params_;
  Bilinear bilinear_;
  RealConverter converter_;
  BilinearPlan plan_;
  bool requantizes_ = false;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
