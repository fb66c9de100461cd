#pragma once

// Fast Fourier transforms of a few signals at once, one in each lane, so that no step needs a shuffle and the
// compiler vectorises them all. They are in double precision, since models take the logarithm of bins that
// are far below the peak, where a float's error would show.

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "weft/detail/core/compiler.hpp"
#include "weft/detail/core/flags.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/families/spectrum/fourier.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

inline constexpr int fft_lanes = 4;

/// One complex number of each signal.
struct FftPoint {
  std::array<double, fft_lanes> real;
  std::array<double, fft_lanes> imaginary;
};

/// Turns `a` and `b` into `a + root * b` and `a - root * b`.
WEFT_INLINE void butterfly(FftPoint& a, FftPoint& b, Complex root) {
  const FftPoint left = a;
  const FftPoint right = b;
  FftPoint sum;
  FftPoint difference;
  WEFT_UNROLL
  for (int lane = 0; lane < fft_lanes; ++lane) {
    const double real = right.real[lane] * root.real - right.imaginary[lane] * root.imaginary;
    const double imaginary = right.real[lane] * root.imaginary + right.imaginary[lane] * root.real;
    sum.real[lane] = left.real[lane] + real;
    sum.imaginary[lane] = left.imaginary[lane] + imaginary;
    difference.real[lane] = left.real[lane] - real;
    difference.imaginary[lane] = left.imaginary[lane] - imaginary;
  }
  a = sum;
  b = difference;
}

/// The transform of complex signals whose length is a power of two.
class ComplexFft {
 public:
  explicit ComplexFft(Index length) : slots_(length), roots_(length) {
    for (Index at = 1; at < length; ++at)
      slots_[at] = static_cast<std::int32_t>(slots_[at / 2] / 2 + at % 2 * (length / 2));
    for (Index step = 0; Complex & root : roots_) root = Complex::root_of_unity(step++, 2 * length);
  }

  Index length() const { return std::ssize(slots_); }
  /// Where a sample goes before the transform: at its index with the bits reversed.
  Index slot(Index sample) const { return slots_[sample]; }
  /// A root of unity of twice the length.
  Complex root(Index step) const { return roots_[step]; }

  /// Leaves the bins in their natural order.
  void operator()(FftPoint* points) const {
    const Index count = length();
    const Complex* const roots = roots_.data();
    for (Index half = 1, pitch = count; half < count; half *= 2, pitch /= 2) {
      for (FftPoint* block = points; block != points + count; block += 2 * half) {
        for (Index at = 0; at < half; ++at) butterfly(block[at], block[at + half], roots[at * pitch]);
      }
    }
  }

 private:
  std::vector<std::int32_t> slots_;
  std::vector<Complex> roots_;
};

/// Real signals, whose samples lie `stride` apart and are followed by zeros. A null one is all zeros.
struct RealSignals {
  std::array<const float*, fft_lanes> starts{};
  Index stride = 1;
  /// One for each sample.
  std::span<const double> weights{};
};

/// The transform of real signals. It takes pairs of samples as complex numbers, transforms those at half the
/// length, and then separates the spectra of the even and the odd samples.
class RealFft {
 public:
  explicit RealFft(Index length) : pairs_(std::max<Index>(length / 2, 1)) {}

  /// The room that a transform needs.
  Index points() const { return pairs_.length() + 1; }

  /// Leaves the bins in `points`.
  void operator()(const RealSignals& signals, FftPoint* points) const {
    load(signals, points);
    pairs_(points);
    const Index half = pairs_.length();
    points[half] = points[0];
    for (Index bin = 0; bin <= half / 2; ++bin) separate(points[bin], points[half - bin], pairs_.root(bin));
  }

 private:
  void load(const RealSignals& signals, FftPoint* points) const {
    std::fill_n(points, pairs_.length(), FftPoint{});
    const Index count = std::ssize(signals.weights);
    for (int lane = 0; lane < fft_lanes; ++lane) {
      const float* const samples = signals.starts[lane];
      if (samples == nullptr) continue;
      const auto sample = [&](Index at) { return samples[at * signals.stride] * signals.weights[at]; };
      for (Index pair = 0; pair < count / 2; ++pair) {
        FftPoint& point = points[pairs_.slot(pair)];
        point.real[lane] = sample(2 * pair);
        point.imaginary[lane] = sample(2 * pair + 1);
      }
      if (count % 2 == 1) points[pairs_.slot(count / 2)].real[lane] = sample(count - 1);
    }
  }

  /// Finishes a bin and its mirror image, which may be the same point.
  static void separate(FftPoint& bin, FftPoint& mirror, Complex root) {
    FftPoint even;
    FftPoint odd;
    WEFT_UNROLL
    for (int lane = 0; lane < fft_lanes; ++lane) {
      even.real[lane] = (bin.real[lane] + mirror.real[lane]) / 2;
      even.imaginary[lane] = (bin.imaginary[lane] - mirror.imaginary[lane]) / 2;
      odd.real[lane] = (bin.imaginary[lane] + mirror.imaginary[lane]) / 2;
      odd.imaginary[lane] = (mirror.real[lane] - bin.real[lane]) / 2;
    }
    butterfly(even, odd, root);
    for (double& part : odd.imaginary) part = -part;
    mirror = odd;
    bin = even;
  }

  ComplexFft pairs_;
};

/// Shares signals of this many points among the threads, and calls `body(range, worker)` on each group of at
/// most `fft_lanes`.
template <class Body>
void for_each_fft_group(const Cpu& cpu, Index signals, Index points, const Body& body) {
  constexpr Index grain_points = 512;
  parallel_for(cpu, divide_up(signals, fft_lanes), divide_up(grain_points, points),
               [&](Index first, Index last, int worker) {
                 for (Index group = first; group < last; ++group)
                   body(IndexRange{group * fft_lanes, std::min((group + 1) * fft_lanes, signals)}, worker);
               });
}

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
