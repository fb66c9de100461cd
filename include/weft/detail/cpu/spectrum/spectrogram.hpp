#pragma once

#include <cmath>
#include <cstddef>
#include <memory>
#include <vector>

#include "weft/detail/cpu/runtime/worker_scratch.hpp"
#include "weft/detail/cpu/spectrum/fft.hpp"
#include "weft/ops/spectrogram.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Transforms the frames where they lie in the audio.
class SpectrogramKernel {
 public:
  SpectrogramKernel(const Cpu& cpu, const SpectrogramParams& params, Weights /*weights*/)
      : cpu_(cpu),
        params_(params),
        tables_(std::make_shared<const Tables>(params)),
        points_(layout_, cpu, tables_->fft.points()) {}

  void plan(Infos /*inputs*/, Infos /*outputs*/) {}

  std::size_t scratch_bytes() const { return layout_.bytes(); }

  void run(const Call<Cpu>& call) const {
    const Shape& shape = call.outputs[0].shape();
    const Index channels = shape[0];
    const Index frames = shape[1];
    const Index bins = shape[2];
    for_each_fft_group(cpu_, channels * frames, bins, [&](IndexRange rows, int worker) {
      FftPoint* const points = points_.in(call.scratch, worker);
      RealSignals signals{.stride = channels, .weights = tables_->window};
      for (Index lane = 0; lane < rows.size(); ++lane) {
        const Index row = rows.first + lane;
        signals.starts[lane] =
            data_as<float>(call.inputs[0]) + row % frames * params_.stride * channels + row / frames;
      }
      tables_->fft(signals, points);
      for (Index lane = 0; lane < rows.size(); ++lane) {
        float* const output = data_as<float>(call.outputs[0]) + (rows.first + lane) * bins;
        for (Index bin = 0; bin < bins; ++bin) output[bin] = size_at(points[bin], lane);
      }
    });
  }

 private:
  struct Tables {
    explicit Tables(const SpectrogramParams& params)
        : fft(Definition<SpectrogramParams>::transform_length(params)), window(params.window) {
      for (Index at = 0; double& weight : window) weight = hann_weight(at++, params.window);
    }

    RealFft fft;
    std::vector<double> window;
  };

  float size_at(const FftPoint& point, Index lane) const {
    const double power = point.real[lane] * point.real[lane] + point.imaginary[lane] * point.imaginary[lane];
    return static_cast<float>(params_.squared ? power : std::sqrt(power));
  }

  Cpu cpu_;
  SpectrogramParams params_;
  std::shared_ptr<const Tables> tables_;
  BufferLayout layout_;
  WorkerScratch<FftPoint> points_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
