#include <cmath>
#include <cstdint>

#include "ops/cases.hpp"
#include "weft/cpu/mfcc.hpp"
#include "weft/cpu/rfft2d.hpp"
#include "weft/cpu/spectrogram.hpp"

namespace weft::test::spectrum_test {
namespace {

using Floats = Tensor<float>;

/// Both sides sum in double precision and round once.
constexpr Tolerance last_bit{1e-9, 2e-7};

TEST_CASE("Rfft2d cuts and pads its input") {
  check_values(Rfft2dParams{{2, 4}}, {Floats::from({1, 5}, {1, 2, 3, 4, 5})},
               Floats::from({2, 3, 2}, {10, 0, -2, 2, -2, 0, 10, 0, -2, 2, -2, 0}), last_bit);
  check_values(Rfft2dParams{{1, 2}}, {Floats({1, 0})}, Floats({1, 2, 2}));
  check_refused(Rfft2dParams{{1, 6}}, {.inputs = {Floats({1, 6})}}, "powers of two");
}

TEST_CASE("Rfft2d agrees with the reference") {
  Random random(1);
  for (const int height : {1, 2, 8}) {
    for (const int width : {1, 2, 4, 8, 32}) {
      const Shape shape{random.integer(1, 6), random.integer(1, height + 1),
                        random.integer(width / 2, width + 1)};
      check_against_reference(
          Rfft2dParams{{height, width}},
          {detail::text(height, " by ", width), {random.tensor({DataType::float32, shape})}}, last_bit);
    }
  }
  check_against_reference(Rfft2dParams{{1, 256}},
                          {"long rows", {random.tensor({DataType::float32, {35, 1, 200}})}}, last_bit);
}

TEST_CASE("Spectrogram takes whole frames under a Hann window") {
  const SpectrogramParams params{.window = 3, .stride = 4, .squared = true};
  check_values(params, {Floats::from({8, 1}, {1, 2, 3, 4, 5, 6, 7, 8})},
               Floats::from({1, 2, 3}, {14.0625F, 7.3125F, 0.5625F, 95.0625F, 47.8125F, 0.5625F}), last_bit);
  check_values(params, {Floats({2, 1})}, Floats({1, 0, 3}));
  check_refused(SpectrogramParams{.stride = 0}, {.inputs = {Floats({2, 1})}}, "stride");
}

TEST_CASE("Spectrogram agrees with the reference") {
  Random random(1);
  for (const int window : {2, 5, 16, 100}) {
    const SpectrogramParams params{window, random.integer(window / 2, window + 3), random.chance()};
    const Shape shape{window * 20, random.integer(1, 3)};
    check_against_reference(
        params, {detail::text("window ", window), {random.tensor({DataType::float32, shape})}}, last_bit);
  }
}

TEST_CASE("Mfcc gives silence a floor, and refuses filters past half the sample rate") {
  const MfccParams params{.filters = 8, .coefficients = 2};
  check_values(params, {Floats({9}), row({8000})}, row({4 * std::log(1e-12F), 0.F}), last_bit);
  for (const int rate : {0, 4000})
    check_refused(params, {.inputs = {Floats({9}), row({rate})}}, "sample rate");
  check_refused(MfccParams{.filters = 8}, {.inputs = {Floats({9}), row({8000})}}, "coefficients");
}

TEST_CASE("Mfcc agrees with the reference") {
  Random random(1);
  for (const int rate : {8000, 16000, 44100}) {
    for (const MfccParams& params : {MfccParams{}, MfccParams{0, 3000, 5, 5}}) {
      const AnyTensor spectra = random.tensor({DataType::float32, {2, 9, random.pick({17, 129})}}, 0, 9);
      check_against_reference(params, {detail::text("rate ", rate), {spectra, row({rate})}}, last_bit);
    }
  }
}

}  // namespace
}  // namespace weft::test::spectrum_test
