#pragma once

// A row of the tensor is made in stretches that stay in the first-level cache. Vectors find where the four
// neighbours of each pixel lie, a scalar loop fetches them, which is faster than the processors' gathers, and
// vectors convert and blend them. So the work follows the size of the tensor, whatever that of the frame.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "weft/detail/cpu/reduce/reals.hpp"
#include "weft/ops/image_to_tensor.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Some pixels of one row of the tensor.
struct ImageStretch {
  static constexpr int most_pixels = 128;

  /// Three lists of a word for each pixel: first its offset in a plane, and then the four bytes from there
  /// on. A word of Y, U or V holds a pixel's left and right neighbours both, so each plane has a list. With a
  /// single plane, each of the two neighbours has one.
  using Words = std::array<std::array<std::int32_t, most_pixels>, 3>;

  /// For the row of neighbours above, and for that below.
  alignas(cache_line) std::array<Words, 2> words;
  /// Steps of the output's scale: channel by channel, and then for channels-last, pixel by pixel.
  std::array<std::array<float, most_pixels>, 3> channels;
  std::array<float, 3 * most_pixels> interleaved;

  std::int32_t row = 0;
  std::int32_t first_column = 0;
  std::int32_t pixels = 0;
};

WEFT_COLD inline std::int32_t read_row_end(const HostPlane& plane, std::int32_t offset) {
  std::int32_t word = 0;
  std::memcpy(&word, plane.data + offset, plane.row_bytes - offset % plane.pitch);
  return word;
}

/// Replaces each offset by the word that lies there. One that has fewer than four bytes of its row left comes
/// with its bits inverted. The count is a multiple of four.
inline void fetch_words(const HostPlane& plane, std::int32_t* list, int count) {
  const std::uint8_t* const data = plane.data;
  for (const std::int32_t* const end = list + count; list < end; list += 4) {
    WEFT_UNROLL
    for (int at = 0; at < 4; ++at)
      list[at] =
          list[at] >= 0 ? load_unaligned<std::int32_t>(data + list[at]) : read_row_end(plane, ~list[at]);
  }
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/image/kernel.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

class ImageKernel {
 public:
  ImageKernel(const Cpu& cpu, const ImageToTensorParams& params, Weights /*weights*/)
      : cpu_(cpu),
        params_(params),
        sample_(
            WEFT_FOR_TARGET(features_of(cpu), stretch_samplers)[PixelLayout::of(params.format).planes - 1]),
        converter_(features_of(cpu), DataType::float32) {}

  void plan(Infos inputs, Infos outputs) {
    sampling_ = Definition<ImageToTensorParams>::sampling(params_, inputs[0].shape, outputs[0]);
    converter_ = RealConverter(features_of(cpu_), outputs[0].type);
    converter_.coding = RealCoding::of(outputs[0], outputs[0]);
    converter_.coding.output_scale = 1;
  }

  void run(const Call<Cpu>& call) const {
    const HostFrame frame = host_frame(sampling_.pixel, sampling_.frame_width, call.inputs);
    const std::array<FrameAxis, 2> axes = FrameAxis::both_of(call.inputs.back());
    sampling_.require_reach(axes);
    const std::int32_t columns = sampling_.columns;
    parallel_for(cpu_, sampling_.rows, grain / columns, [&](Index first, Index last, int /*worker*/) {
      ImageStretch stretch{};
      for (stretch.row = static_cast<std::int32_t>(first); stretch.row < last; ++stretch.row) {
        for (stretch.first_column = 0; stretch.first_column < columns;
             stretch.first_column += stretch.pixels) {
          stretch.pixels = std::min(ImageStretch::most_pixels, columns - stretch.first_column);
          prefetch_below(stretch, frame, axes);
          sample_(sampling_, frame, axes, stretch);
          write(stretch, call.outputs[0].data());
        }
      }
    });
  }

 private:
  static constexpr Index grain = 1 << 11;

  /// A frame is seldom in the cache, and the processor cannot foresee which rows a shrinking map skips to.
  /// Under a map that turns, a stretch finds most of its pixels beside those of the stretch above.
  WEFT_INLINE void prefetch_below(const ImageStretch& stretch, const HostFrame& frame,
                                  const std::array<FrameAxis, 2>& axes) const {
    if (axes[1].per_column != 0) return;
    const std::int32_t row = std::min(stretch.row + 1, sampling_.rows - 1);
    const auto x_at = [&](Index column) {
      return FrameTap(axes[0].column_term(column) + axes[0].row_term(row), sampling_.frame_width).first;
    };
    const auto [left, right] =
        std::minmax({x_at(stretch.first_column), x_at(stretch.first_column + stretch.pixels - 1)});
    const FrameTap y(axes[1].row_term(row), sampling_.frame_height);
    for (const HostPlane& plane : std::span(frame).first(sampling_.pixel.planes)) {
      const Index bytes = plane.sample(right, 0) - plane.sample(left, 0);
      for (Index at = 0; at < bytes; at += cache_line) {
        WEFT_PREFETCH(plane.sample(left, y.first) + at);
        WEFT_PREFETCH(plane.sample(left, y.second) + at);
      }
    }
  }

  void write(const ImageStretch& stretch, void* output) const {
    const Index pixel = Index{stretch.row} * sampling_.columns + stretch.first_column;
    if (sampling_.pixel_stride > 1)
      return converter_.narrow(stretch.interleaved.data(), output, 3 * pixel, Index{3} * stretch.pixels);
    for (Index position = pixel; const auto& channel : stretch.channels) {
      converter_.narrow(channel.data(), output, position, stretch.pixels);
      position += sampling_.channel_stride;
    }
  }

  Cpu cpu_;
  ImageToTensorParams params_;
  void (*sample_)(const ImageSampling&, const HostFrame&, const std::array<FrameAxis, 2>&, ImageStretch&);
  RealConverter converter_;
  ImageSampling sampling_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
