#include "weft/cpu/resize.hpp"

#include <cstdint>

#include "ops/cases.hpp"
#if WEFT_TEST_OPENCL
#include "weft/opencl.hpp"
#endif

namespace weft::test::resize_test {
namespace {

using Floats = Tensor<float>;
using Kind = ResizeKind;

TEST_CASE("Resize passes its conformance vectors") {
  for (const Vector& vector : vectors("resize")) {
    const ResizeParams params{vector.word("method") == "nearest" ? Kind::nearest : Kind::bilinear,
                              vector.array<2>("size"), vector.flag("align_corners"),
                              vector.flag("half_pixel_centers"), vector.layout()};
    check_vector(params, vector);
  }
}

TEST_CASE("Resize agrees with the reference") {
  for (int seed = 0; seed < 180; ++seed) {
    Random random(seed);
    const ResizeParams params{.kind = seed % 2 == 0 ? Kind::bilinear : Kind::nearest,
                              .size = {random.integer(1, 12), random.edge_size(33)},
                              .align_corners = seed % 3 == 1,
                              .half_pixel_centers = seed % 3 == 2,
                              .layout = random.chance(0.25F) ? Layout::nchw : Layout::nhwc};
    const detail::Volume volume{
        random.integer(1, 2), {1, random.integer(1, 9), random.integer(1, 19)}, random.edge_size(65)};
    const DataType type = real_types[seed % real_types.size()];
    const TensorInfo input = random.info(type, volume.shape(4, params.layout));
    const TensorInfo output = random.chance() ? input : random.info(type, {});
    const bool in_float = params.kind == Kind::bilinear && !detail::is_8bit(type);
    check_against_reference(params, {detail::text("seed ", seed), {random.tensor(input)}, {}, {output}},
                            in_float ? usual_tolerance(output) : exact);
  }
}

TEST_CASE("Wide rows, and images that threads share, agree with the reference") {
  Random random(1);
  for (const Kind kind : {Kind::nearest, Kind::bilinear}) {
    for (const DataType type : {DataType::float32, DataType::uint8}) {
      const Problem problem{detail::text(type),
                            {random.tensor(random.info(type, {2, 5, 33, 21}))},
                            {},
                            {random.info(type, {})}};
      check_against_reference(ResizeParams{.kind = kind, .size = {11, 257}, .align_corners = true}, problem);
    }
  }
}

TEST_CASE("Resize follows each corner rule in every type") {
  const Floats x = Floats::from({1, 1, 2, 1}, {0, 12});
  const auto check = [&](ResizeParams params, std::initializer_list<float> expected) {
    params.size = {1, 4};
    check_worked_example(params, x, Floats::from({1, 1, 4, 1}, expected));
  };
  check({.kind = Kind::bilinear}, {0, 6, 12, 12});
  check({.kind = Kind::bilinear, .align_corners = true}, {0, 4, 8, 12});
  check({.kind = Kind::bilinear, .half_pixel_centers = true}, {0, 3, 9, 12});
  check({.kind = Kind::nearest}, {0, 0, 12, 12});
}

TEST_CASE("NaN and infinity are resized as in the reference") {
  Random random(2);
  const Problem problem{"special", {with_special_values(random, {1, 7, 6, 9}, 12)}};
  for (const Kind kind : {Kind::nearest, Kind::bilinear})
    check_against_reference(ResizeParams{kind, {14, 11}}, problem);
}

TEST_CASE("Resize takes empty tensors, and refuses wrong parameters and shapes") {
  check_values(ResizeParams{Kind::bilinear, {4, 5}}, {Floats({0, 2, 2, 3})}, Floats({0, 4, 5, 3}));
  check_values(ResizeParams{Kind::bilinear, {0, 5}}, {Floats({1, 2, 2, 3})}, Floats({1, 0, 5, 3}));

  const Problem image{.inputs = {Floats({1, 2, 2, 3})}};
  check_refused(ResizeParams{.size = {-1, 2}}, image, "Resize: size is [-1, 2]");
  check_refused(ResizeParams{.align_corners = true, .half_pixel_centers = true}, image, "are both set");
  check_refused(ResizeParams{}, {.inputs = {Floats({2, 2, 3})}}, "expected rank 4");
  check_refused(ResizeParams{}, {.inputs = {Floats({1, 0, 2, 3})}}, "expected at least one pixel");
}

}  // namespace
}  // namespace weft::test::resize_test
