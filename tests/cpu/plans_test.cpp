#include "support/catch.hpp"
#include "support/random.hpp"
#include "weft/detail/cpu/depthwise/bottleneck_plan.hpp"
#include "weft/detail/cpu/gemm/band_plan.hpp"

namespace weft::test::plans_test {
namespace {

using namespace detail;

constexpr CacheSizes small_caches{.level1 = 16 << 10, .level2 = 64 << 10};
constexpr CacheSizes large_caches{.level1 = 48 << 10, .level2 = 1 << 20};

/// A float convolution with a square kernel and a stride of 1, whose output is `height` by `width`.
BandProblem convolution(Index height, Index width, Index inputs, Index outputs, Index kernel,
                        int threads = 1) {
  constexpr Index panel_width = 16;
  const WindowAxis axis{.kernel = kernel};
  const Index macs = kernel * kernel * inputs * outputs;
  return {.geometry = {.input = {1, {1, height + kernel - 1, width + kernel - 1}, inputs},

                       .window = {WindowAxis{}, axis, axis},
                       .count = {1, height, width}},
          .element_bytes = sizeof(float),
          .weight_bytes = macs * Index{sizeof(float)},
          .panels = divide_up(outputs, panel_width),
          .macs_per_pixel = macs,
          .worthwhile_macs = worthwhile_macs,
          .threads = threads};
}

TEST_CASE("a band is whole rows or a part of one, and its input fits the staging memory") {
  Random random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const int height = random.pick({1, 2, 7, 56, 300});
    const int width = random.integer(1, 900);
    const BandProblem problem = convolution(height, width, random.integer(1, 600), random.integer(1, 600),
                                            random.pick({1, 3, 7}), random.integer(1, 5));
    const BandPlan plan = plan_bands(problem, random.pick({small_caches, large_caches}));
    CAPTURE(trial, height, width, plan.rows, plan.columns);
    CHECK((plan.rows >= 1 && plan.rows <= height && plan.columns >= 1 && plan.columns <= width));
    CHECK((plan.rows == 1 || plan.columns == width));
    CHECK(plan.rows * plan.columns <= BandPlan::most_pixels);
    CHECK(problem.staged_bytes(plan.rows, plan.columns) <= plan.staging_bytes);
  }
}

TEST_CASE("a smaller cache gets smaller bands") {
  const BandProblem problem = convolution(56, 56, 64, 64, 3);
  CHECK(plan_bands(problem, small_caches).rows == 1);
  CHECK(plan_bands(problem, large_caches).rows == 6);
}

TEST_CASE("threads share the panels only where the weights outweigh the input") {
  CHECK(plan_bands(convolution(7, 7, 512, 512, 3, 2), large_caches).splits_panels);
  CHECK_FALSE(plan_bands(convolution(7, 7, 512, 512, 3, 1), large_caches).splits_panels);
  CHECK_FALSE(plan_bands(convolution(112, 112, 32, 32, 3, 2), large_caches).splits_panels);
}

/// A bottleneck whose wide tensors are square images of floats.
BottleneckProblem bottleneck(Index side, Index channels, int threads) {
  const Volume image{1, {1, side, side}, channels};
  const WindowAxis axis{.kernel = 3, .before = 1, .after = 1};
  Convolution depthwise{.filter = {}, .input = image, .output = image, .window = {WindowAxis{}, axis, axis}};
  depthwise.filter.kernel = {1, 3, 3};
  return {.depthwise = depthwise,
          .element_bytes = sizeof(float),
          .weight_bytes = 1 << 10,
          .projecting_macs_per_pixel = channels * 16,
          .expands = true,
          .threads = threads};
}

TEST_CASE("a bottleneck's ring holds the rows under a band, which follows the cache") {
  const BottleneckPlan large = plan_bottleneck(bottleneck(56, 96, 1), large_caches);
  CHECK(large.uses_ring);
  CHECK(large.band_rows == 4);
  CHECK(large.ring_rows == 6);
  CHECK(plan_bottleneck(bottleneck(56, 96, 1), small_caches).band_rows == 1);
}

TEST_CASE("threads expand together an image that is a single band") {
  CHECK_FALSE(plan_bottleneck(bottleneck(7, 96, 2), large_caches).uses_ring);
  CHECK(plan_bottleneck(bottleneck(56, 96, 2), large_caches).uses_ring);
}

}  // namespace
}  // namespace weft::test::plans_test
