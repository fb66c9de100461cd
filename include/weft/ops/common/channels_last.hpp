#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "weft/core/strided_copy.hpp"
#include "weft/ops/common/kernel.hpp"
#include "weft/ops/common/layout.hpp"

namespace weft::inline v1::detail {

template <class Params>
Params with_channels_last(Params params) {
  params.layout = Layout::nhwc;
  return params;
}

/// The tensors of an NCHW call as a channels-last kernel sees them. Only those of rank 4 and 5 have a layout.
class ChannelsLastTensors {
 public:
  /// A tensor whose elements are in another order in the two layouts. One with a single channel, a single
  /// pixel or no element needs none.
  struct Transposition {
    bool is_output = false;
    std::size_t index = 0;
    /// To channels-last for an input, and back from it for an output.
    StridedCopy copy{};
  };

  void plan(Infos inputs, Infos outputs) {
    transpositions_.clear();
    transpositions_.reserve(inputs.size() + outputs.size());
    inputs_.assign(inputs.begin(), inputs.end());
    outputs_.assign(outputs.begin(), outputs.end());
    for (std::size_t index = 0; index < inputs_.size(); ++index)
      convert(inputs_[index].shape, {false, index});
    for (std::size_t index = 0; index < outputs_.size(); ++index)
      convert(outputs_[index].shape, {true, index});
  }

  Infos inputs() const { return inputs_; }
  Infos outputs() const { return outputs_; }
  std::span<const Transposition> transpositions() const { return transpositions_; }
  const TensorInfo& info(const Transposition& item) const {
    return (item.is_output ? outputs_ : inputs_)[item.index];
  }

 private:
  void convert(Shape& shape, Transposition item) {
    if (shape.rank() != 4 && shape.rank() != 5) return;
    const Volume volume = Volume::of(shape, Layout::nchw);
    shape = volume.shape(shape.rank());
    if (shape.size() == 0 || volume.channels == 1 || volume.pixels() == 1) return;
    item.copy = permuted_copy({volume.batch, volume.channels, volume.pixels()}, std::array{0, 2, 1});
    if (item.is_output) item.copy = item.copy.reversed().in_target_order();
    transpositions_.push_back(item);
  }

  std::vector<TensorInfo> inputs_;
  std::vector<TensorInfo> outputs_;
  std::vector<Transposition> transpositions_;
};

}  // namespace weft::inline v1::detail
