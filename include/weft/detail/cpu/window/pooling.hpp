#pragma once

#include <algorithm>
#include <utility>

#include "weft/detail/cpu/copy/channels_last.hpp"
#include "weft/detail/cpu/reduce/kernel.hpp"
#include "weft/detail/cpu/window/axis_pooler.hpp"
#include "weft/detail/cpu/window/row_pooler.hpp"
#include "weft/detail/families/window/pooling.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Pools channels-last volumes. Windows are clipped to the input, so padding is never read or written.
class Pooler {
 public:
  Pooler(const Cpu& cpu, DataType type, const Folder& folder, RowPooler by_rows)
      : reducer_(cpu, folder), by_axis_(cpu, type), by_rows_(std::move(by_rows)) {}

  void plan(const Pooling& pooling, const TensorInfo& input, const TensorInfo& output) {
    pooling_ = pooling;
    global_ = pooling.is_global();
    if (global_) whole_images_ = pooling.as_reduction();
    inside_ = unclipped_columns(pooling);
    reducer_.plan(input, output);
    by_axis_.plan(pooling, input);
    by_rows_.plan(pooling, input, output);
  }

  std::size_t scratch_bytes() const { return std::max(by_axis_.scratch_bytes(), by_rows_.scratch_bytes()); }
  std::string_view variant() const { return by_axis_.pays() ? AxisPasses::name : ""; }

  /// Null unless that is what runs.
  const RowPooler* by_rows() const {
    return !global_ && !by_axis_.pays() && by_rows_.suits() ? &by_rows_ : nullptr;
  }

  void run(const FoldTensors& tensors, std::byte* scratch) const {
    if (global_) return reducer_.run(whole_images_, tensors);
    if (by_axis_.pays()) return by_axis_.run(reducer_.cpu(), reducer_.folder(), tensors, scratch);
    if (by_rows_.suits()) return by_rows_.run(tensors, scratch);
    const Volume& output = pooling_.output;
    const Window& window = pooling_.window;
    const Index taps = window[0].kernel * window[1].kernel * window[2].kernel;
    parallel_for(reducer_.cpu(), output.batch * output.depth() * output.height(),
                 Folder::grain / taps / (output.width() * output.channels),
                 [&](Index first, Index last, int /*worker*/) {
                   for (Index row = first; row < last; ++row) pool_row(tensors, row);
                 });
  }

 private:
  /// Rows are counted through all images. The windows that the row's ends do not clip go in one call.
  void pool_row(const FoldTensors& tensors, Index index) const {
    const Volume& input = pooling_.input;
    const Volume& output = pooling_.output;
    const Index channels = input.channels;
    const Index plane = index / output.height();
    const WindowPart depth = pooling_.part(0, plane % output.depth());
    const WindowPart row = pooling_.part(1, index % output.height());
    for (Index x = 0; x < output.width();) {
      const Index pixels = x >= inside_.first && x < inside_.last ? inside_.last - x : 1;
      const WindowPart column = pooling_.part(2, x);
      const Index pixel = input.pixel({depth.first, row.first, column.first});
      const FoldBoxes boxes{.corner = input.offset(Layout::nhwc, plane / output.depth(), pixel, 0),
                            .box = pooling_.box(depth, row, column, channels),
                            .width = channels,
                            .groups = pixels,
                            .step = pooling_.window[2].stride * channels};
      const Index position = (index * output.width() + x) * channels;
      if (boxes.box.size() > 0) {
        reducer_.folder().fold(tensors, boxes, pooling_.weight(depth, row, column), position);
      } else {
        reducer_.folder().store_zeros(tensors.output, position, boxes.outputs());
      }
      x += pixels;
    }
  }

  Reducer reducer_;
  AxisPooler by_axis_;
  RowPooler by_rows_;
  Pooling pooling_;
  bool global_ = false;
  Reduction whole_images_;
  IndexRange inside_;
};

template <class Params>
class PoolingKernel {
 public:
  PoolingKernel(const Cpu& cpu, const Params& params, DataType type, const Folder& folder,
                const RowPooler& by_rows)
      : params_(with_channels_last(params)), pooler_(cpu, type, folder, by_rows) {}

  void plan(Infos inputs, Infos outputs) {
    pooler_.plan(Definition<Params>::pooling(params_, inputs[0]), inputs[0], outputs[0]);
  }

  std::size_t scratch_bytes() const { return pooler_.scratch_bytes(); }
  std::string_view variant() const { return pooler_.variant(); }

  void run(const Call<Cpu>& call) const {
    pooler_.run({call.inputs[0].data(), call.outputs[0].data()}, call.scratch);
  }

  IndexRange pieces_within(IndexRange elements) const {
    return pooler_.by_rows() != nullptr ? pooler_.by_rows()->rows_within(elements) : IndexRange{};
  }

  void run_pieces(const Call<Cpu>& call, IndexRange pieces, int worker) const {
    pooler_.by_rows()->run_rows({call.inputs[0].data(), call.outputs[0].data()}, pieces, call.scratch,
                                worker);
  }

 private:
  Params params_;
  Pooler pooler_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

namespace weft::inline v1::detail {

template <PoolingParams Params, class T>
struct Implementation<Params, T, Cpu> {
  using Kernel = ChannelsLast<PoolingKernel<Params>>;
  static Kernel make(const Cpu& cpu, const Params& params, Weights /*weights*/) {
    const Fold fold = fold_of(params.kind);
    const FoldKernels kernels =
        FoldKernels::among<T, Fold::max, Fold::sum, Fold::norm>(features_of(cpu), fold);
    const Folder folder(features_of(cpu), data_type_of<T>, fold, kernels, params.activation);
    const RowPooler by_rows = RowPooler::of<T>(cpu, fold, params.activation);
    return {cpu, params.layout, ChannelsLastCopies::of<T>(),
            [&] { return PoolingKernel<Params>(cpu, params, data_type_of<T>, folder, by_rows); }};
  }
};

}  // namespace weft::inline v1::detail
