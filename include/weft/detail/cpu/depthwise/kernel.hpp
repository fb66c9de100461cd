#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <string_view>
#include <utility>

#include "weft/detail/cpu/depthwise/rows.hpp"
#include "weft/detail/cpu/runtime/parallel_for.hpp"
#include "weft/detail/operator/relay.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Writes each of `count` elements so many times.
template <class Element>
void repeat_each(const std::byte* source, Index count, Index times, std::byte* target) {
  const auto* const values = reinterpret_cast<const Element*>(source);
  auto* const repeated = reinterpret_cast<Element*>(target);
  // A whole block is one store. What it writes too much, the next elements overwrite.
  constexpr Index block = 16 / sizeof(Element);
  Index index = 0;
  for (; index + block < count; ++index) {
    std::array<Element, block> copies;
    copies.fill(values[index]);
    for (Index done = 0; done < times; done += block)
      std::memcpy(repeated + index * times + done, copies.data(), sizeof(copies));
  }
  for (; index < count; ++index) std::fill_n(repeated + index * times, times, values[index]);
}

/// DepthwiseConv2d on channels-last tensors. With a depth multiplier, it first repeats the input's channels:
/// a few rows at a time into a ring that stays in the cache, or all at once if threads share out one row.
class DepthwiseKernel {
 public:
  template <class T>
  static DepthwiseKernel make(const Cpu& cpu, const DepthwiseConv2dParams& params, Weights weights) {
    return {cpu, params, DepthwiseRowMaker::make<T>(cpu, params, weights), repeat_each<T>};
  }

  void plan(Infos inputs, Infos outputs) {
    conv_ =
        Definition<DepthwiseConv2dParams>::resolve(params_, rows_.filter(), inputs[0]).with_column_as_row();
    rows_.plan(conv_, inputs[0], outputs[0], params_.activation);
    element_bytes_ = static_cast<Index>(size_of(inputs[0].type));
    by_columns_ = conv_.output.height() == 1 && !rows_.slides();
    const WindowAxis& down = conv_.window[1];
    constexpr Index band_bytes = 32 << 10;
    row_bytes_ = within_limits({conv_.input.width(), conv_.output.channels}).size() * element_bytes_;
    band_rows_ = std::max<Index>(band_bytes / std::max<Index>(row_bytes_ * down.stride, 1), 1);
    ring_rows_ = std::min(down.reach(band_rows_), conv_.input.height());
  }

  std::size_t scratch_bytes() const {
    if (params_.depth_multiplier == 1) return 0;
    const Index rows = by_columns_ ? conv_.input.batch * conv_.input.height() : workers_of(cpu_) * ring_rows_;
    return addressable(within_limits({rows, conv_.input.width(), conv_.output.channels}).size() *
                       element_bytes_);
  }

  std::string_view variant() const { return rows_.name(); }

  /// Threads share out rows, or the columns of an image that is one row.
  void run(const Call<Cpu>& call) const {
    const bool repeats = params_.depth_multiplier > 1;
    const std::byte* input = repeats && by_columns_ ? repeat_channels(call) : data_as(call.inputs[0]);
    const Index pixel_bytes = conv_.output.channels * element_bytes_;
    const IndexRange all_columns{0, conv_.output.width()};
    const Index items = by_columns_ ? conv_.output.width() : conv_.output.height();
    const Index item_elements = conv_.output.pixels() / items * conv_.output.channels;
    const Index most_items =
        call.relay != nullptr ? round_up(divide_up(2 * Relay::batch, item_elements), 4) : items;
    const auto run_share = [&](Index first, Index last, int worker) {
      Relay::Leg leg(call.relay, worker);
      while (first < last) {
        const Index image = first / items;
        const Index end = std::min({last, (image + 1) * items, first + most_items});
        const IndexRange share{first - image * items, end - image * items};
        const IndexRange rows = by_columns_ ? IndexRange{0, 1} : share;
        const Index first_pixel = image * conv_.output.pixels() + rows.first * conv_.output.width();
        std::byte* const output = data_as(call.outputs[0]) + first_pixel * pixel_bytes;
        if (repeats && !by_columns_) {
          run_through_ring(input, image, rows, call.scratch + worker * ring_rows_ * row_bytes_, output);
        } else {
          const Index height = conv_.input.height();
          rows_.run({input + image * height * row_bytes_, row_bytes_, height, height}, rows,
                    by_columns_ ? share : all_columns, output);
        }
        leg.finish({first * item_elements, end * item_elements});
        first = end;
      }
    };
    parallel_for(cpu_, conv_.output.batch * items, worthwhile_macs / (item_elements * conv_.filter.taps()),
                 run_share);
  }

 private:
  using Repeat = void (*)(const std::byte*, Index, Index, std::byte*);

  DepthwiseKernel(const Cpu& cpu, const DepthwiseConv2dParams& params, DepthwiseRowMaker rows, Repeat repeat)
      : rows_(std::move(rows)), cpu_(cpu), params_(params), repeat_(repeat) {}

  const std::byte* repeat_channels(const Call<Cpu>& call) const {
    constexpr Index grain = 8 << 10;
    const Index times = params_.depth_multiplier;
    parallel_for(cpu_, call.inputs[0].size(), grain, [&](Index first, Index last, int /*worker*/) {
      repeat_(data_as(call.inputs[0]) + first * element_bytes_, last - first, times,
              call.scratch + first * times * element_bytes_);
    });
    return call.scratch;
  }

  void run_through_ring(const std::byte* input, Index image, IndexRange rows, std::byte* ring,
                        std::byte* output) const {
    const WindowAxis& down = conv_.window[1];
    const Index height = conv_.input.height();
    const Index row_elements = conv_.input.width() * conv_.input.channels;
    const Index output_row_bytes = conv_.output.width() * conv_.output.channels * element_bytes_;
    Index next = 0;  // the first row that is not yet in the ring
    for (Index first = rows.first; first < rows.last; first += band_rows_) {
      const IndexRange band{first, std::min(first + band_rows_, rows.last)};
      const Index end = std::min(down.source(band.last - 1, down.kernel - 1) + 1, height);
      for (next = std::max(next, down.source(first, 0)); next < end; ++next) {
        repeat_(input + (image * height + next) * row_elements * element_bytes_, row_elements,
                params_.depth_multiplier, ring + next % ring_rows_ * row_bytes_);
      }
      rows_.run({ring, row_bytes_, height, ring_rows_}, band, {0, conv_.output.width()},
                output + (first - rows.first) * output_row_bytes);
    }
  }

  DepthwiseRowMaker rows_;
  Cpu cpu_;
  DepthwiseConv2dParams params_;
  Repeat repeat_;
  Convolution conv_;
  Index element_bytes_ = 0;
  bool by_columns_ = false;
  /// Of an input row, with its channels repeated.
  Index row_bytes_ = 0;
  /// The output rows that are made at once from the ring, and the input rows under those.
  Index band_rows_ = 0;
  Index ring_rows_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
