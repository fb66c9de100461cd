#pragma once

#include <algorithm>
#include <cstdint>

#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/cpu/targets/zips.hpp"
#include "weft/ops/rotary_embedding.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

template <class T>
struct RotaryRow {
  const T* source;
  const T* cosines;
  const T* sines;
  T* target;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/attention/rotary.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

template <class T>
class RotaryKernel {
 public:
  RotaryKernel(const Cpu& cpu, const RotaryEmbeddingParams& params, Weights /*weights*/)
      : cpu_(cpu),
        params_(params),
        rotate_(params.interleaved ? WEFT_FOR_TARGET(features_of(cpu), rotate_neighbours<T>)
                                   : WEFT_FOR_TARGET(features_of(cpu), rotate_halves<T>)) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    rotation_ = Definition<RotaryEmbeddingParams>::rotation(params_, inputs);
  }

  void run(const Call<Cpu>& call) const {
    // A bad position is reported here, before any thread has written anything.
    for (const AnyConstView& positions : call.inputs.subspan(3)) {
      for (Index at = 0; at < positions.shape().size(); ++at) rotation_.position(positions, at);
    }
    parallel_for(cpu_, rotation_.rows(), grain / rotation_.size,
                 [&](Index first, Index last, int /*worker*/) {
                   for (Index row = first; row < last; ++row) run_row(call, row);
                 });
  }

 private:
  static constexpr Index grain = 1 << 13;

  void run_row(const Call<Cpu>& call, Index index) const {
    const Index angles = rotation_.angles_of(index, call.inputs);
    const RotaryRow<T> row{.source = data_as<T>(call.inputs[0]) + index * rotation_.size,
                           .cosines = data_as<T>(call.inputs[1]) + angles,
                           .sines = data_as<T>(call.inputs[2]) + angles,
                           .target = data_as<T>(call.outputs[0]) + index * rotation_.size};
    rotate_(row, rotation_.pairs, params_.per_element);
    const Index rotated = 2 * rotation_.pairs;
    if (row.target != row.source)
      std::copy(row.source + rotated, row.source + rotation_.size, row.target + rotated);
  }

  Cpu cpu_;
  RotaryEmbeddingParams params_;
  void (*rotate_)(const RotaryRow<T>&, Index, bool);
  Rotation rotation_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
