// Finds a face in a camera's NV12 frame, and prints its 468 landmarks as x and y in the frame's pixels. The
// models are MediaPipe's short-range face detector and its face landmark model.
//
//     ffmpeg -i photo.jpg -vf scale=1280:720 -pix_fmt nv12 -f rawvideo frame.nv12
//     face_landmarks DETECTOR LANDMARKS frame.nv12 1280 720

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iterator>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "weft/graph.hpp"
#include "weft/graph/backends/cpu.hpp"
#include "weft/tflite.hpp"

namespace {

/// A camera would give the address and the row pitch of each plane, and the pitch would go to `with_strides`.
using Frame = std::array<weft::TensorView<const std::uint8_t>, 2>;

/// A model that looks at a part of a frame. Its input is `(byte - mean) / deviation`.
class Viewer {
 public:
  Viewer(const weft::Cpu& cpu, const char* model, int side, float mean, float deviation)
      : execution_(weft::compile(weft::load_tflite(model), {weft::backend(cpu)})),
        to_tensor_(cpu, {.format = weft::PixelFormat::nv12,
                         .size = {side, side},
                         .mean = {mean, mean, mean},
                         .deviation = {deviation, deviation, deviation}}) {}

  /// Runs the model, and returns the map from the pixels of its input to those of the frame.
  weft::AffineMap look(const Frame& frame, const weft::ImageRegion& region) {
    const weft::AffineMap to_frame =
        to_tensor_(frame, to_tensor_.fit(region, weft::ImageFit::letterbox), execution_.input<float>(0));
    execution_.run();
    return to_frame;
  }

  weft::TensorView<const float> output(int index) const { return execution_.output<float>(index); }

 private:
  weft::Execution execution_;
  weft::ImageToTensor<float> to_tensor_;
};

/// The detector's anchors lie on a grid of 16 by 16, two to a cell, and then on one of 8 by 8, six to a cell.
weft::ImagePoint anchor_of(int index, int side) {
  constexpr int fine_anchors = 16 * 16 * 2;
  const int cells = index < fine_anchors ? 16 : 8;
  const int cell = index < fine_anchors ? index / 2 : (index - fine_anchors) / 6;
  const int row = cell / cells;
  const float pitch = static_cast<float>(side) / static_cast<float>(cells);
  return {(static_cast<float>(cell % cells) + 0.5F) * pitch, (static_cast<float>(row) + 0.5F) * pitch};
}

/// A square around the likeliest face, with a margin, and turned so that the eyes are level in it.
std::optional<weft::ImageRegion> find_face(const weft::Cpu& cpu, const char* model, const Frame& frame) {
  constexpr int side = 128;
  constexpr float margin = 1.5F;
  Viewer detector(cpu, model, side, 127.5F, 127.5F);
  const weft::Shape& size = frame[0].shape();
  const weft::AffineMap to_frame = detector.look(
      frame, weft::ImageRegion::of({0, 0, static_cast<float>(size[1]), static_cast<float>(size[0])}));

  const weft::TensorView<const float> logits = detector.output(1);
  const float* const best = std::max_element(logits.data(), logits.data() + logits.size());
  if (*best < 0) return std::nullopt;
  // A row has the centre, the size and then six points, of which the first two are the eyes.
  const int index = static_cast<int>(best - logits.data());
  const float* const row = &detector.output(0)(0, index, 0);
  const weft::ImagePoint anchor = anchor_of(index, side);
  const auto point = [&](int at) { return to_frame({anchor.x + row[at], anchor.y + row[at + 1]}); };
  const float extent = margin * std::max(row[2], row[3]) * to_frame.xx;
  return weft::ImageRegion{point(0), extent, extent,
                           std::atan2(point(6).y - point(4).y, point(6).x - point(4).x)};
}

std::vector<weft::ImagePoint> find_landmarks(const weft::Cpu& cpu, const char* model, const Frame& frame,
                                             const weft::ImageRegion& face) {
  Viewer landmarker(cpu, model, 192, 0, 255);
  const weft::AffineMap to_frame = landmarker.look(frame, face);
  const weft::TensorView<const float> xyz = landmarker.output(0);
  std::vector<weft::ImagePoint> points;
  for (std::size_t at = 0; at + 2 < xyz.size(); at += 3)
    points.push_back(to_frame({xyz.data()[at], xyz.data()[at + 1]}));
  return points;
}

}  // namespace

int main(int count, char** arguments) try {
  const int width = count == 6 ? std::atoi(arguments[4]) : 0;
  const int height = count == 6 ? std::atoi(arguments[5]) : 0;
  if (width <= 0 || height <= 0) {
    std::fputs("usage: face_landmarks DETECTOR LANDMARKS FRAME.nv12 WIDTH HEIGHT\n", stderr);
    return 2;
  }
  std::ifstream stream(arguments[3], std::ios::binary);
  if (!stream) throw std::runtime_error(std::string("cannot read ") + arguments[3]);
  const std::string file(std::istreambuf_iterator<char>(stream), {});
  const weft::Shape luma{height, width};
  const weft::Shape chroma{height - height / 2, width - width / 2, 2};
  if (std::ssize(file) != luma.size() + chroma.size())
    throw std::runtime_error("the file is not one NV12 frame of that width and height");
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(file.data());
  const Frame frame{{{bytes, luma}, {bytes + luma.size(), chroma}}};

  const weft::Cpu cpu;
  const std::optional<weft::ImageRegion> face = find_face(cpu, arguments[1], frame);
  if (!face) throw std::runtime_error("there is no face in the frame");
  for (const weft::ImagePoint point : find_landmarks(cpu, arguments[2], frame, *face))
    std::printf("%.1f %.1f\n", point.x, point.y);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
