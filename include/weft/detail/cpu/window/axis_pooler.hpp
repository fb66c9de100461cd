#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "weft/detail/cpu/reduce/fold.hpp"
#include "weft/detail/families/window/axis_passes.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Pools large windows one axis at a time, as axis_passes.hpp describes. It takes a few channels of one image
/// through all the passes, as doubles, which keep quantised sums exact.
class AxisPooler {
 public:
  AxisPooler(const Cpu& cpu, DataType type) : converter_(features_of(cpu), type) {}

  void plan(const Pooling& pooling, const TensorInfo& input) {
    pooling_ = pooling;
    passes_ = AxisPasses(pooling);
    converter_.coding = {.input_zero_point = static_cast<float>(input.quantization.zero_point)};
    BufferLayout layout;
    for (auto& image : images_)
      image = layout.add<double>(passes_.most_pixels() * std::min(pooling.input.channels, most_channels));
    scratch_bytes_ = layout.bytes();
  }

  bool pays() const { return !passes_.empty(); }
  std::size_t scratch_bytes() const { return scratch_bytes_; }

  void run(const Cpu& cpu, const Folder& folder, const FoldTensors& tensors, std::byte* scratch) const {
    const Index channels = pooling_.input.channels;
    for (Index image = 0; image < pooling_.input.batch; ++image) {
      for (Index channel = 0; channel < channels; channel += most_channels) {
        const Slice slice{image, channel, std::min(most_channels, channels - channel)};
        double* source = images_[0].in(scratch);
        double* target = images_[1].in(scratch);
        load_terms(cpu, tensors.input, slice, source);
        for (const AxisPass& pass : passes_.all()) {
          fold_axis(cpu, pass, slice.channels, source, target);
          std::swap(source, target);
        }
        store_totals(cpu, folder, source, slice, tensors.output);
      }
    }
  }

 private:
  static constexpr Index most_channels = 8;
  static constexpr Index most_lines = 64;

  /// Some channels of one image.
  struct Slice {
    Index image = 0;
    Index first_channel = 0;
    Index channels = 0;

    Index offset(const Volume& volume, Index pixel) const {
      return volume.offset(Layout::nhwc, image, pixel, first_channel);
    }
  };

  /// Neighbouring lines along the axis of a pass, whose positions lie `step` apart.
  struct Lines {
    double* terms = nullptr;
    double* totals = nullptr;
    Index count = 0;
    Index step = 0;
  };

  void load_terms(const Cpu& cpu, const void* input, const Slice& slice, double* terms) const {
    parallel_for(
        cpu, pooling_.input.pixels(), Folder::grain / most_channels,
        [&](Index first, Index last, int /*worker*/) {
          std::array<float, most_channels> values;
          for (Index pixel = first; pixel < last; ++pixel) {
            converter_.widen(input, slice.offset(pooling_.input, pixel), slice.channels, values.data());
            for (Index channel = 0; channel < slice.channels; ++channel) {
              const double term = values[channel];
              terms[pixel * slice.channels + channel] = pooling_.fold == Fold::norm ? term * term : term;
            }
          }
        });
  }

  void fold_axis(const Cpu& cpu, const AxisPass& pass, Index channels, double* terms, double* totals) const {
    const Index step = pass.inner * channels;
    const Index bundles = divide_up(step, most_lines);
    const Index grain = Folder::grain / (pass.extent * std::min(step, most_lines));
    parallel_for(cpu, pass.outer * bundles, grain, [&](Index first, Index last, int /*worker*/) {
      for (Index bundle = first; bundle < last; ++bundle) {
        const Index outer = bundle / bundles;
        const Index line = bundle % bundles * most_lines;
        fold_lines(pass,
                   {terms + outer * pass.extent * step + line, totals + outer * pass.outputs * step + line,
                    std::min(most_lines, step - line), step});
      }
    });
  }

  /// The tails overwrite the terms.
  void fold_lines(const AxisPass& pass, const Lines& lines) const {
    const Fold fold = pooling_.fold;
    const auto at = [&](Index position) { return lines.terms + position * lines.step; };
    const auto join = [&](const double* left, const double* right, double* result) {
      for (Index line = 0; line < lines.count; ++line) result[line] = combine(fold, left[line], right[line]);
    };
    std::array<double, most_lines> head{};
    Index boundary = 0;
    Index head_end = 0;
    for (Index output = 0; output < pass.outputs; ++output) {
      double* const total = lines.totals + output * lines.step;
      const WindowPart part = pooling_.part(pass.axis, output);
      const Index end = part.first + part.count;
      if (part.count == 0) {
        std::fill_n(total, lines.count, identity_of(fold));
        continue;
      }
      if (part.first >= boundary) {
        for (Index tail = end - 2; tail >= part.first; --tail) join(at(tail), at(tail + 1), at(tail));
        std::fill_n(head.begin(), lines.count, identity_of(fold));
        boundary = head_end = end;
      }
      for (; head_end < end; ++head_end) join(head.data(), at(head_end), head.data());
      join(at(part.first), head.data(), total);
    }
  }

  void store_totals(const Cpu& cpu, const Folder& folder, const double* totals, const Slice& slice,
                    void* output) const {
    const Volume& volume = pooling_.output;
    const Index grain = Folder::grain / (volume.width() * most_channels);
    parallel_for(cpu, volume.depth() * volume.height(), grain, [&](Index first, Index last, int /*worker*/) {
      for (Index index = first; index < last; ++index) {
        const WindowPart depth = pooling_.part(0, index / volume.height());
        const WindowPart row = pooling_.part(1, index % volume.height());
        for (Index x = 0; x < volume.width(); ++x) {
          const WindowPart column = pooling_.part(2, x);
          const Index pixel = index * volume.width() + x;
          if (depth.count * row.count * column.count == 0) {
            folder.store_zeros(output, slice.offset(volume, pixel), slice.channels);
          } else {
            folder.store(totals + pixel * slice.channels, slice.channels, pooling_.weight(depth, row, column),
                         output, slice.offset(volume, pixel));
          }
        }
      }
    });
  }

  RealConverter converter_;
  Pooling pooling_;
  AxisPasses passes_;
  std::array<BufferLayout::Slot<double>, 2> images_{};
  std::size_t scratch_bytes_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
