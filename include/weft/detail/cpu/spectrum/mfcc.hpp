#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <vector>

#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/cpu/runtime/worker_scratch.hpp"
#include "weft/ops/mfcc.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// A bin lies under two filters at most, so it is split between two sums. The places of the bins depend on
/// the sample rate, which is data, and are found once in each run.
class MfccKernel {
  using Op = Definition<MfccParams>;

 public:
  MfccKernel(const Cpu& cpu, const MfccParams& params, Weights /*weights*/)
      : cpu_(cpu), params_(params), cosines_(cosine_matrix(params)) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    bins_ = inputs[0].shape.back();
    layout_ = {};
    places_ = layout_.add<double>(bins_);
    sums_ = {layout_, cpu_, params_.filters + spare_sums};
  }

  std::size_t scratch_bytes() const { return layout_.bytes(); }

  void run(const Call<Cpu>& call) const {
    constexpr Index grain_bins = 1024;
    const Op::Filterbank bank(params_, bins_, *data_as<std::int32_t>(call.inputs[1]));
    const IndexRange used = bank.used_bins();
    double* const places = places_.in(call.scratch);
    for (Index bin = used.first; bin < used.last; ++bin)
      places[bin] = std::clamp<double>(bank.place(bin), 0, params_.filters + 1);
    const Index frames = call.inputs[0].shape().size() / bins_;
    parallel_for(cpu_, frames, divide_up(grain_bins, bins_), [&](Index first, Index last, int worker) {
      double* const sums = sums_.in(call.scratch, worker);
      for (Index frame = first; frame < last; ++frame) {
        filter(data_as<float>(call.inputs[0]) + frame * bins_, places, used, sums);
        transform(sums + 1, data_as<float>(call.outputs[0]) + frame * params_.coefficients);
      }
    });
  }

 private:
  /// One sum before the first filter and two after the last take the shares that belong to no filter.
  static constexpr int spare_sums = 3;

  static std::shared_ptr<const std::vector<double>> cosine_matrix(const MfccParams& params) {
    std::vector<double> matrix(static_cast<std::size_t>(params.coefficients) * params.filters);
    for (Index at = 0; at < std::ssize(matrix); ++at)
      matrix[at] = Op::cosine_weight(params, at / params.filters, at % params.filters);
    return std::make_shared<const std::vector<double>>(std::move(matrix));
  }

  void filter(const float* powers, const double* places, IndexRange used, double* sums) const {
    std::fill_n(sums, params_.filters + spare_sums, 0);
    for (Index bin = used.first; bin < used.last; ++bin) {
      const auto below = static_cast<int>(places[bin]);
      const double size = std::sqrt(double{powers[bin]});
      const double rising = size * (places[bin] - below);
      sums[below] += size - rising;
      sums[below + 1] += rising;
    }
  }

  void transform(double* filtered, float* output) const {
    double* const end = filtered + params_.filters;
    std::transform(filtered, end, filtered, Op::loudness);
    for (Index coefficient = 0; coefficient < params_.coefficients; ++coefficient) {
      const double* cosines = cosines_->data() + coefficient * params_.filters;
      output[coefficient] = static_cast<float>(std::inner_product(filtered, end, cosines, 0.0));
    }
  }

  Cpu cpu_;
  MfccParams params_;
  std::shared_ptr<const std::vector<double>> cosines_;
  Index bins_ = 0;
  BufferLayout layout_;
  BufferLayout::Slot<double> places_;
  WorkerScratch<double> sums_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
