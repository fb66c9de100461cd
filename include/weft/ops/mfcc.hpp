#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "weft/detail/families/spectrum/fourier.hpp"

namespace weft::inline v1 {

struct MfccParams {
  /// The frequencies, in hertz, between which the filters lie. The upper is at most half the sample rate.
  float lowest_frequency = 20;
  float highest_frequency = 4000;
  /// The number of triangular filters, which are evenly spaced in mels.
  int filters = 40;
  /// At most `filters`.
  int coefficients = 13;
};

template <>
struct detail::Definition<MfccParams> : HostDefinition<"Mfcc"> {
  using Types = TypeList<float>;
  static constexpr int input_count = 2;

  /// Where the bins of a spectrum lie among the filters. Filter `f` rises from the place `f` to `f + 1`, and
  /// falls to `f + 2`.
  class Filterbank {
   public:
    Filterbank(const MfccParams& params, Index bins, std::int32_t rate)
        : bin_width_(0.5 * rate / static_cast<double>(bins - 1)),
          origin_(mels(params.lowest_frequency)),
          spacing_((mels(params.highest_frequency) - origin_) / (params.filters + 1)) {
      require(rate > 0 && params.highest_frequency / bin_width_ < static_cast<double>(bins),
              "the sample rate is ", rate, ", expected at least twice the highest frequency ",
              params.highest_frequency);
      // As in HTK, the bin nearest to the lowest frequency is left out, and so the constant term always is.
      used_.first = static_cast<Index>(params.lowest_frequency / bin_width_ + 1.5);
      used_.last = static_cast<Index>(params.highest_frequency / bin_width_) + 1;
    }

    IndexRange used_bins() const { return used_; }
    double place(Index bin) const {
      return (mels(static_cast<double>(bin) * bin_width_) - origin_) / spacing_;
    }

   private:
    static double mels(double hertz) { return 1127 * std::log1p(hertz / 700); }

    double bin_width_;
    double origin_;
    double spacing_;
    IndexRange used_;
  };

  static void check_setup(const MfccParams& params, DataType /*type*/, Infos /*weights*/) {
    constexpr int most_filters = 1024;
    require(params.lowest_frequency >= 0 && params.lowest_frequency < params.highest_frequency,
            "the frequencies are ", params.lowest_frequency, " to ", params.highest_frequency,
            ", expected a rising range from 0 or more");
    require(params.filters > 0 && params.filters <= most_filters, "filters is ", params.filters,
            ", expected 1 to ", most_filters);
    require(params.coefficients > 0 && params.coefficients <= params.filters, "coefficients is ",
            params.coefficients, ", expected 1 to ", params.filters);
  }

  static Shape output_shape(const MfccParams& params, const Operands& operands) {
    Shape shape = operands.inputs[0].shape;
    require(shape.rank() > 0 && shape.back() >= 2, "the input has the shape ", shape,
            ", expected at least 2 bins");
    require(operands.inputs[1].shape.size() == 1, "the sample rate is ", operands.inputs[1],
            ", expected one value");
    shape[shape.rank() - 1] = params.coefficients;
    return shape;
  }

  static void check_types(const MfccParams& /*params*/, const Operands& operands, Infos outputs) {
    check_plain(operands.inputs[1], "the sample rate", DataType::int32);
    require.type(outputs[0], "the output", DataType::float32);
  }

  /// The floor gives silence a logarithm.
  static double loudness(double filtered) { return std::log(std::max(filtered, 1e-12)); }

  /// An entry of the matrix of the cosine transform.
  static double cosine_weight(const MfccParams& params, Index coefficient, Index filter) {
    return std::sqrt(2.0 / params.filters) *
           Complex::root_of_unity(coefficient * (2 * filter + 1), Index{4} * params.filters).real;
  }

  static void reference(const MfccParams& params, const ReferenceCall& call) {
    const Index bins = call.inputs[0].shape().back();
    const Filterbank bank(params, bins, *data_as<std::int32_t>(call.inputs[1]));
    for (Index frame = 0; frame < call.inputs[0].shape().size() / bins; ++frame) {
      const float* powers = data_as<float>(call.inputs[0]) + frame * bins;
      std::vector<double> sums(params.coefficients);
      for (int filter = 0; filter < params.filters; ++filter) {
        double filtered = 0;
        for (Index bin = bank.used_bins().first; bin < bank.used_bins().last; ++bin) {
          const double weight = 1 - std::abs(bank.place(bin) - (filter + 1));
          if (weight > 0) filtered += weight * std::sqrt(double{powers[bin]});
        }
        for (Index coefficient = 0; double& sum : sums)
          sum += loudness(filtered) * cosine_weight(params, coefficient++, filter);
      }
      std::copy(sums.begin(), sums.end(), data_as<float>(call.outputs[0]) + frame * params.coefficients);
    }
  }
};

/// The mel-frequency cepstral coefficients of squared spectra [..., bins], as TensorFlow defines them:
/// `mfcc(spectra, sample_rate, output)`. The rate is one `int32_t`, and the output is [..., coefficients].
template <detail::TypeOf<MfccParams> T, class Context = Cpu>
using Mfcc = detail::BinaryFunctor<MfccParams, T, Context, T, std::int32_t>;

}  // namespace weft::inline v1
