#pragma once

#include <bit>
#include <cmath>

#include "weft/detail/families/spectrum/fourier.hpp"

namespace weft::inline v1 {

struct SpectrogramParams {
  /// The samples in a frame. Zeros pad it to a power of two, the length of the transform.
  int window = 512;
  /// The samples from the start of one frame to the next.
  int stride = 256;
  /// Gives the squares of the magnitudes.
  bool squared = false;
};

template <>
struct detail::Definition<SpectrogramParams> : HostDefinition<"Spectrogram"> {
  using Types = TypeList<float>;

  static void check_setup(const SpectrogramParams& params, DataType /*type*/, Infos /*weights*/) {
    require(params.window >= 2 && params.window <= longest_transform, "window is ", params.window,
            ", expected 2 to ", longest_transform);
    require.positive(params.stride, "stride");
  }

  static Index transform_length(const SpectrogramParams& params) {
    return std::bit_ceil(static_cast<unsigned>(params.window));
  }

  static Shape output_shape(const SpectrogramParams& params, const Operands& operands) {
    require.rank(operands.inputs[0], "the input", 2);
    const Shape& input = operands.inputs[0].shape;
    const Index frames = input[0] < params.window ? 0 : (input[0] - params.window) / params.stride + 1;
    return {input[1], frames, spectrum_bins(transform_length(params))};
  }

  static void reference(const SpectrogramParams& params, const ReferenceCall& call) {
    const Shape& shape = call.outputs[0].shape();
    for (Index at = 0; at < shape.size(); ++at) {
      const Index channel = at / shape[2] / shape[1];
      const Index start = at / shape[2] % shape[1] * params.stride;
      Complex sum;
      for (Index step = 0; step < params.window; ++step) {
        const float sample = data_as<float>(call.inputs[0])[(start + step) * shape[0] + channel];
        sum.add(sample * hann_weight(step, params.window),
                Complex::root_of_unity(at % shape[2] * step, transform_length(params)));
      }
      const double size = std::hypot(sum.real, sum.imaginary);
      data_as<float>(call.outputs[0])[at] = static_cast<float>(params.squared ? size * size : size);
    }
  }
};

/// The magnitudes of the Fourier transform of each whole frame of audio [samples, channels], under a periodic
/// Hann window. It gives [channels, frames, bins].
template <detail::TypeOf<SpectrogramParams> T, class Context = Cpu>
using Spectrogram = detail::UnaryFunctor<SpectrogramParams, T, Context>;

}  // namespace weft::inline v1
