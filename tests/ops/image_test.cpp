#include <cstdint>
#include <numbers>

#include "ops/cases.hpp"
#include "support/allocations.hpp"
#include "support/guarded.hpp"
#include "weft/cpu/image_to_tensor.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::image_test {
namespace {

using Bytes = Tensor<std::uint8_t>;
using Params = ImageToTensorParams;
using detail::PixelLayout;
using enum PixelFormat;

constexpr std::array formats{rgb, bgr, rgba, bgra, nv12, nv21, i420};

/// The operator's last input, from the map that takes the output to the frame.
AnyTensor matrix_of(const AffineMap& to_frame) {
  return AnyTensor(TensorView<const float>(to_frame.coefficients().data(), {2, 3}));
}

std::vector<AnyTensor> random_planes(Random& random, PixelFormat format, int height, int width,
                                     int padding = 0) {
  const PixelLayout layout = PixelLayout::of(format);
  std::vector<AnyTensor> planes;
  for (int plane = 0; plane < layout.planes; ++plane) {
    const Index row_bytes = PixelLayout::samples(plane, width) * layout.sample_bytes(plane);
    planes.push_back(
        random.tensor({DataType::uint8, {PixelLayout::samples(plane, height), row_bytes + padding}}));
  }
  return planes;
}

void check_near(const ImagePoint& found, const ImagePoint& expected) {
  CHECK(std::hypot(found.x - expected.x, found.y - expected.y) < 1e-3F);
}

TEST_CASE("ImageToTensor agrees with the reference") {
  for (int seed = 0; seed < 175; ++seed) {
    Random random(seed);
    const int height = random.integer(1, 20);
    const int width = random.edge_size(40);
    const int padding = random.pick({0, 0, 5});
    const Params params{.format = formats[seed % formats.size()],
                        .size = {random.integer(1, 7), random.edge_size(seed % 4 == 0 ? 300 : 33)},
                        .mean = {random.real(100, 140), 127.5F, 110},
                        .deviation = {random.real(50, 70), 64, 127.5F},
                        .layout = random.pick({Layout::nhwc, Layout::nchw}),
                        .to_bgr = random.chance(),
                        .border = {10, 120, 250},
                        .yuv = static_cast<YuvMatrix>(random.integer(0, 3)),
                        .frame_width = padding > 0 ? width : 0};
    ImageRegion region = ImageRegion::of({0, 0, static_cast<float>(width), static_cast<float>(height)});
    region.width *= random.pick({1.F, 0.3F, 1.4F});
    region.angle = random.pick({0.F, std::numbers::pi_v<float> / 2, random.real(-3, 3)});
    Problem problem{.name = detail::text("seed ", seed),
                    .inputs = random_planes(random, params.format, height, width, padding),
                    .outputs = {random.info(real_types[seed % real_types.size()], {})}};
    const ImageFit how = random.pick({ImageFit::stretch, ImageFit::crop, ImageFit::letterbox});
    problem.inputs.push_back(matrix_of(AffineMap::fit(region, params.size, how).inverse()));
    check_against_reference(params, problem, exact);
  }
}

TEST_CASE("ImageToTensor reads red beside blue from each format") {
  // Each colour is two pixels wide, since they share their chroma. YUV has the values of BT.601's colour
  // bars.
  const auto check = [](PixelFormat format, std::vector<AnyTensor> planes, int red) {
    planes.push_back(matrix_of({.xx = 2}));
    check_values(Params{.format = format, .size = {1, 2}}, planes,
                 Bytes::from({1, 1, 2, 3}, {static_cast<std::uint8_t>(red), 0, 0, 0, 0, 255}));
  };
  const Bytes luma = Bytes::from({1, 4}, {81, 81, 41, 41});
  check(rgb, {Bytes::from({1, 4, 3}, {255, 0, 0, 255, 0, 0, 0, 0, 255, 0, 0, 255})}, 255);
  check(bgr, {Bytes::from({1, 4, 3}, {0, 0, 255, 0, 0, 255, 255, 0, 0, 255, 0, 0})}, 255);
  check(rgba, {Bytes::from({1, 4, 4}, {255, 0, 0, 9, 255, 0, 0, 9, 0, 0, 255, 9, 0, 0, 255, 9})}, 255);
  check(bgra, {Bytes::from({1, 4, 4}, {0, 0, 255, 9, 0, 0, 255, 9, 255, 0, 0, 9, 255, 0, 0, 9})}, 255);
  check(nv12, {luma, Bytes::from({1, 2, 2}, {90, 240, 240, 110})}, 254);
  check(nv21, {luma, Bytes::from({1, 2, 2}, {240, 90, 110, 240})}, 254);
  check(i420, {luma, Bytes::from({1, 2}, {90, 240}), Bytes::from({1, 2}, {240, 110})}, 254);
}

TEST_CASE("ImageToTensor undoes each standard's encoding of a colour") {
  const std::array<double, 3> color{200, 120, 40};
  const auto check = [&](YuvMatrix matrix, double red, double blue, bool is_limited) {
    const double y = red * color[0] + (1 - red - blue) * color[1] + blue * color[2];
    const auto byte = [](double value) { return static_cast<std::uint8_t>(std::lround(value)); };
    const auto chroma = [&](double difference) {
      return byte(128 + difference * (is_limited ? 224. / 255 : 1) / 2);
    };
    const Bytes luma = Bytes::from({1, 1}, {byte(is_limited ? 16 + y * 219 / 255 : y)});
    const Bytes both =
        Bytes::from({1, 2}, {chroma((color[2] - y) / (1 - blue)), chroma((color[0] - y) / (1 - red))});
    check_values(Params{.format = nv12, .yuv = matrix}, {luma, both, matrix_of({})},
                 Bytes::from({1, 1, 1, 3}, {200, 120, 40}), Tolerance{.absolute = 1});
  };
  check(YuvMatrix::bt601, 0.299, 0.114, true);
  check(YuvMatrix::bt709, 0.2126, 0.0722, true);
  check(YuvMatrix::bt601_full_range, 0.299, 0.114, false);
  check(YuvMatrix::bt709_full_range, 0.2126, 0.0722, false);
}

TEST_CASE("ImageToTensor blends, fills the border, and normalises") {
  const Bytes frame = Bytes::from({1, 2, 3}, {0, 10, 100, 80, 10, 20});
  const Params params{.size = {1, 6},
                      .mean = {0, 10, 0},
                      .deviation = {2, 1, 4},
                      .layout = Layout::nchw,
                      .to_bgr = true,
                      .border = {8, 9, 6}};
  check_values(
      params, {frame, matrix_of({.xx = 0.5F, .x0 = -0.5F})},
      Tensor<float>::from({1, 3, 1, 6}, {3, 50, 40, 20, 10, 3, -1, 0, 0, 0, 0, -1, 2, 0, 5, 15, 20, 2}));
  check_values(Params{.deviation = {255, 255, 255}}, {frame, matrix_of({})},
               Tensor<std::int8_t>::from({1, 1, 1, 3}, {-128, -118, -28}, {1.F / 255, -128}));
}

TEST_CASE("An affine map fits a region, and its inverse leads back") {
  const ImageRegion whole = ImageRegion::of({0, 0, 1920, 1080});
  check_near(AffineMap::fit(whole, {100, 200}, ImageFit::stretch)({1920, 1080}), {200, 100});
  check_near(AffineMap::fit(whole, {224, 224}, ImageFit::crop)({420, 0}), {0, 0});
  check_near(AffineMap::fit(whole, {224, 224}, ImageFit::letterbox)({0, 0}), {0, 49});

  // After a quarter turn clockwise, the region's top left corner is at the top right.
  const AffineMap turned =
      AffineMap::fit({{50, 60}, 20, 10, std::numbers::pi_v<float> / 2}, {10, 20}, ImageFit::crop);
  check_near(turned({55, 50}), {0, 0});
  const ImageBox box = turned.inverse().bounds({0, 0, 20, 10});
  check_near({box.left, box.top}, {45, 50});
  check_near({box.right, box.bottom}, {55, 70});
  const AffineMap sheared{2, 1, 3, -1, 4, 5};
  check_near(sheared.then(turned)({7, 9}), turned(sheared({7, 9})));
  check_near(sheared.inverse()(sheared({7, 9})), {7, 9});
  CHECK_THROWS_WITH((AffineMap{1, 2, 0, 2, 4, 0}.inverse()), mentions("has no inverse"));
  CHECK_THROWS_WITH(AffineMap::fit({}, {8, 8}, ImageFit::crop), mentions("the region is 0 by 0"));
}

TEST_CASE("The functor takes padded rows and a new map with each call, and allocates nothing") {
  Random random(1);
  const Params params{.format = nv12, .size = {9, 21}, .mean = {128, 128, 128}};
  const std::vector<AnyTensor> dense = random_planes(random, nv12, 14, 18);
  std::vector<GuardedMemory> memory;
  std::vector<TensorView<const std::uint8_t>> padded;
  for (const AnyTensor& plane : dense) {
    constexpr Index pitch = 32;
    std::byte* const start =
        memory.emplace_back((plane.shape()[0] - 1) * pitch + 18, GuardedMemory::Side::after).data();
    const AnyView view = AnyView(start, plane.info()).with_strides({pitch, 1});
    detail::copy_view(plane, view);
    padded.emplace_back(view.as<std::uint8_t>());
  }
  for (const Cpu& cpu : cpus()) {
    ImageToTensor<float> original(cpu, params);
    Tensor<float> found(original.output_shape());
    original(padded, {}, found);
    ImageToTensor<float> op = original;
    op.prepare({padded[0], padded[1]}, found);
    for (const float angle : {0.F, 1.F}) {
      const AffineMap to_tensor = op.fit({{9, 7}, 18, 14, angle}, ImageFit::letterbox);
      AffineMap to_frame;
      CHECK(count_allocations([&] { to_frame = op({padded[0], padded[1]}, to_tensor, found); }) == 0);
      check_near(to_frame({10.5F, 4.5F}), {9, 7});
      const Problem problem{.inputs = {dense[0], dense[1], matrix_of(to_frame)}, .outputs = {found.info()}};
      CHECK(difference(found, run_reference(params, problem)[0]).empty());
    }
  }
}

TEST_CASE("ImageToTensor takes chroma whose samples are two bytes apart") {
  const Bytes luma = Bytes::from({1, 4}, {81, 81, 41, 41});
  const Bytes both = Bytes::from({1, 4}, {90, 240, 240, 110});
  const auto every_other = [&](int first) {
    return TensorView<const std::uint8_t>(both.data() + first, {1, 2, 1}).with_strides({4, 2, 1});
  };
  Bytes found({1, 1, 2, 3});
  ImageToTensor<std::uint8_t>(cpus()[0], {.format = i420, .size = {1, 2}})(
      {luma, every_other(0), every_other(1)}, {.xx = 0.5F}, found);
  CHECK(difference(found, Bytes::from({1, 1, 2, 3}, {254, 0, 0, 0, 0, 255})).empty());
}

#if WEFT_TEST_OPENCL
TEST_CASE("The functor follows its map on OpenCL, and a map out of reach is an error there too") {
  const auto frame = gpu().upload(Bytes::from({1, 2, 3}, {1, 2, 3, 4, 5, 6}));
  ImageToTensor<std::uint8_t, OpenCL> op(gpu());
  const auto output = gpu().allocate<std::uint8_t>(op.output_shape());
  op({frame}, {}, output);
  CHECK(gpu().download(output)(0, 0, 0, 2) == 3);
  CHECK(op({frame}, {.x0 = -1}, output).x0 == 1);
  CHECK(gpu().download(output)(0, 0, 0, 2) == 6);
  op({frame}, {.y0 = 1e9F}, output);
  CHECK_THROWS_WITH(gpu().wait(), mentions("row 1 of the map is not finite or leads too far"));
}
#endif

TEST_CASE("ImageToTensor refuses what is not a frame of its format") {
  const AnyTensor map = matrix_of({});
  const Bytes luma({4, 6});
  const Params two_planes{.format = nv12};
  check_refused(two_planes, {.inputs = {luma, map}}, "the number of planes is 1, expected 2");
  check_refused(two_planes, {.inputs = {luma, Bytes({2, 3}), map}},
                "plane 1 has the shape [2, 3], expected 2 rows of 6 bytes");
  check_refused(two_planes, {.inputs = {luma, Tensor<float>({2, 6}), map}}, "a plane has the type float32");
  check_refused(Params{}, {.inputs = {Bytes({4, 6, 4}), map}}, "or [rows, columns, 3]");
  check_refused(Params{}, {.inputs = {Bytes({4, 7}), map}}, "expected 4 rows of 6 bytes");
  check_refused(Params{}, {.inputs = {Bytes({0, 6}), map}}, "the frame is 2 by 0 pixels");
  check_refused(Params{.frame_width = 3}, {.inputs = {luma, map}}, "expected 4 rows of 9 bytes");
  check_refused(Params{}, {.inputs = {luma, Tensor<float>({6})}}, "the map has the shape [6]");
  check_refused(Params{}, {.inputs = {luma, matrix_of({.xy = not_a_number})}}, "the map is not finite");
  check_refused(Params{.deviation = {1, 0, 1}}, {.inputs = {luma, map}}, "deviation is [1, 0, 1]");
  check_refused(Params{.size = {-1, 2}}, {.inputs = {luma, map}}, "size is [-1, 2]");

  ImageToTensor<float> op(cpus()[0]);
  Tensor<float> output(op.output_shape());
  CHECK_THROWS_WITH(op({luma, luma, luma, luma, luma}, {}, output), mentions("the number of planes is 5"));
  CHECK_THROWS_WITH(op({luma}, {.x0 = 1e9F}, output), mentions("leads too far from the frame"));
}

}  // namespace
}  // namespace weft::test::image_test
