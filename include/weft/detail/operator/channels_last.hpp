#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "weft/detail/core/strided_copy.hpp"
#include "weft/detail/families/window/volume.hpp"
#include "weft/detail/operator/kernel.hpp"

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

/// Gives both layouts to a kernel that knows only channels-last. For `Layout::nchw` it transposes each tensor
/// of rank 4 or 5 through the backend's `Copies`, and otherwise it only forwards.
template <class Kernel, class Context, class Copies>
class LayoutAdapter {
 public:
  template <class Params>
  LayoutAdapter(const Context& context, const Params& params, Weights weights, DataType type)
      : kernel_(construct_kernel<Kernel>(context, with_channels_last(params), weights, type)),
        context_(context),
        transposes_(params.layout == Layout::nchw) {}

  /// `make()` gives the kernel, which is made for channels-last tensors.
  template <class Make>
  LayoutAdapter(const Context& context, Layout layout, const Copies& copies, const Make& make)
      : kernel_(make()), context_(context), transposes_(layout == Layout::nchw), copies_(copies) {}

  void plan(Infos inputs, Infos outputs) {
    if (transposes_) {
      tensors_.plan(inputs, outputs);
      kernel_.plan(tensors_.inputs(), tensors_.outputs());
      scratch_bytes_ = copies_.plan(context_, tensors_, own_scratch_bytes());
    } else {
      kernel_.plan(inputs, outputs);
      scratch_bytes_ = own_scratch_bytes();
    }
  }

  void run(const Call<Context>& call) {
    kernel_.run(transposes_ ? copies_.enter(context_, tensors_, call) : call);
    if (transposes_) copies_.leave(context_, tensors_, call);
  }

  IndexRange pieces_within(IndexRange elements) const requires HasPieces<Kernel> {
    return transposes_ ? IndexRange{} : kernel_.pieces_within(elements);
  }

  void run_pieces(const Call<Context>& call, IndexRange pieces, int worker) const requires HasPieces<Kernel> {
    kernel_.run_pieces(call, pieces, worker);
  }

  bool can_merge(const Merger& merger) const requires Merges<Kernel> {
    return !transposes_ && kernel_.can_merge(merger);
  }
  void merge(const Merger* merger) requires Merges<Kernel> { kernel_.merge(merger); }
  bool takes_output_pitch() const requires Merges<Kernel> { return !transposes_; }
  void set_output_pitch(Index pitch) requires Merges<Kernel> { kernel_.set_output_pitch(pitch); }

  std::size_t scratch_bytes() const { return scratch_bytes_; }

  std::string_view variant() const {
    if constexpr (requires { kernel_.variant(); }) return kernel_.variant();
    return {};
  }

 private:
  std::size_t own_scratch_bytes() const {
    if constexpr (requires { kernel_.scratch_bytes(); }) return kernel_.scratch_bytes();
    return 0;
  }

  Kernel kernel_;
  Context context_;
  bool transposes_;
  ChannelsLastTensors tensors_;
  Copies copies_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace weft::inline v1::detail
