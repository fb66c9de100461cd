// ImageToTensor as a library that bench/compare_images.py loads, so that it takes turns with OpenCV in one
// process, on the same memory.

#include <cstdint>
#include <optional>
#include <vector>

#include "weft/cpu/image_to_tensor.hpp"

namespace {

std::optional<weft::ImageToTensor<float>> to_tensor;
std::vector<weft::TensorView<const std::uint8_t>> planes;

}  // namespace

/// Takes a frame whose planes follow one another, as OpenCV's do. The output will run from -1 to 1.
extern "C" void open_frame(int format, const std::uint8_t* bytes, int height, int width, int side) {
  const weft::ImageToTensorParams params{.format = static_cast<weft::PixelFormat>(format),
                                         .size = {side, side},
                                         .mean = {127.5F, 127.5F, 127.5F},
                                         .deviation = {127.5F, 127.5F, 127.5F}};
  to_tensor.emplace(weft::Cpu(), params);
  const auto layout = weft::detail::PixelLayout::of(params.format);
  planes.clear();
  for (int plane = 0; plane < layout.planes; ++plane) {
    planes.emplace_back(bytes, weft::Shape{layout.samples(plane, height), layout.samples(plane, width),
                                           layout.sample_bytes(plane)});
    bytes += planes.back().size();
  }
}

extern "C" void make_tensor(const float* map, float* output) {
  (*to_tensor)(planes, {map[0], map[1], map[2], map[3], map[4], map[5]}, {output, to_tensor->output_shape()});
}
