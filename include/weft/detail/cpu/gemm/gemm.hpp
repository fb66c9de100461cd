#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "weft/detail/cpu/gemm/micro_kernels.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// A packed matrix with its bias and scales: the part of a GEMM that copies share.
struct GemmWeights {
  PackedMatrix matrix;
  /// One for each column, and zeros up to a whole vector: floats, or integers for quantised activations.
  std::vector<float> float_biases;
  std::vector<Index> integer_biases;
  Quantization quantization;
  Index first_output = 0;

  /// Sets the size, with a zero bias. `sums` says that the results will be exact sums.
  void reshape(const GemmKernels& kernels, const MatrixSource& source, bool sums,
               const std::shared_ptr<Allocator>& allocator) {
    matrix.reshape(kernels, panel_kernels(kernels, sums), source, allocator);
    clear_biases(source);
  }

  void pack(const MatrixSource& source, const AnyConstView& weights, const AnyConstView& bias) {
    matrix.pack(source, weights);
    take_bias(source, weights, bias);
  }

  /// Layers share the matrix even if their biases differ.
  WEFT_COLD static std::shared_ptr<const GemmWeights> make(const GemmKernels& usual,
                                                           const MatrixSource& source, Weights weights,
                                                           bool sums,
                                                           const std::shared_ptr<Allocator>& allocator) {
    const Filter& filter = source.filter;
    const Index stretches = std::ssize(source.taps) / source.taps_per_stretch;
    const GemmKernels& kernels =
        sums ? usual : usual.best_for(source.outputs, stretches, source.taps_per_stretch * filter.inputs);
    const PanelKernels& stores = panel_kernels(kernels, sums);
    std::vector<Index> form{identity_of(&stores),    source.first_output, source.outputs,
                            source.taps_per_stretch, filter.inputs,       filter.output_stride,
                            filter.tap_stride,       filter.input_stride};
    for (const Index tap : source.taps) form.push_back(tap);
    auto packed = std::make_shared<GemmWeights>();
    packed->matrix =
        *pack_once<PackedMatrix>(weights.first(1), form, PackedMatrix::bytes_for(kernels, source), [&] {
          PackedMatrix matrix;
          matrix.reshape(kernels, stores, source, allocator);
          matrix.pack(source, weights[0]);
          return matrix;
        });
    if (PackingScope* const scope = PackingScope::current())
      scope->charge(packed->matrix.padded_columns() * 2 * Index{sizeof(Index)});
    packed->clear_biases(source);
    packed->take_bias(source, weights[0], weights[1]);
    return packed;
  }

 private:
  static const PanelKernels& panel_kernels(const GemmKernels& kernels, bool sums) {
    const bool stores_sums = !is_float(kernels.input) && (sums || kernels.finished[0] == nullptr);
    return stores_sums ? kernels.sums : kernels.finished;
  }

  void clear_biases(const MatrixSource& source) {
    first_output = source.first_output;
    const GemmKernels& kernels = matrix.kernels();
    is_float(kernels.input) || kernels.dynamic ? float_biases.assign(matrix.padded_columns(), 0)
                                               : integer_biases.assign(matrix.padded_columns(), 0);
  }

  void take_bias(const MatrixSource& source, const AnyConstView& weights, const AnyConstView& bias) {
    quantization = weights.quantization();
    if (!bias.info().present()) return;
    visit_type<FloatTypes::With<std::int32_t, std::int64_t>>(bias.type(), [&]<class T>(T) {
      const T* const own = data_as<T>(bias) + first_output;
      if constexpr (std::integral<T>) {
        for (Index column = 0; column < source.outputs; ++column)
          integer_biases[column] = Index{own[column]} - bias.quantization().zero_point;
      } else {
        std::copy_n(own, source.outputs, float_biases.begin());
      }
    });
  }
};

/// Multiplies patches by packed weights on the calling thread, and finishes the sums as the output's type.
/// An int32 or int64 output takes the exact sums.
class Gemm {
 public:
  /// What some kernels take besides the patches. See `PanelJob`.
  struct Extras {
    InputScales input_scales{};
    const std::byte* addends = nullptr;
  };

  Gemm() = default;
  explicit Gemm(std::shared_ptr<const GemmWeights> weights) : weights_(std::move(weights)) {}

  const GemmWeights& weights() const { return *weights_; }
  const PackedMatrix& matrix() const { return weights_->matrix; }

  /// `zero_point` is the input's, as it is staged.
  void plan(const TensorInfo& input, int zero_point, const TensorInfo& output, const Clamp& activation) {
    output_type_ = output.type;
    const bool dynamic = matrix().kernels().dynamic;
    wide_ = input.type == DataType::int16 && !dynamic;
    zero_point_ = zero_point;
    activation_ = activation;
    if (is_8bit(output.type) || output.type == DataType::int16)
      bounds_ = ByteBounds(Rounding(output, activation), output.type == DataType::int8);
    // A deep panel would leave the first-level cache between tiles, so it is taken a block at a time.
    constexpr Index block = 384;
    const bool is_deep = 2 * matrix().steps() * matrix().stretches() > 3 * block;
    block_steps_ = is_deep && matrix().kernels().takes_addends(output.type) ? block : 0;
    if (is_float(matrix().kernels().weight)) return;
    scales_.assign(round_up(matrix().columns(), max_lanes), 0);
    offsets_.assign(scales_.size(), 0);
    for (Index column = 0; column < matrix().columns(); ++column) {
      scales_[column] =
          sum_multiplier(input, weights_->quantization, weights_->first_output + column, output);
      if (dynamic || is_8bit(input.type))
        offsets_[column] = static_cast<std::int32_t>(dynamic ? matrix().column_sum(column) : offset(column));
    }
  }

  /// The scratch that `run` needs for each patch.
  Index scratch_per_patch() const {
    return wide_ ? PackedMatrix::most_columns * Index{sizeof(Index) + sizeof(std::int32_t)}
                 : Index{sizeof(std::int32_t)};
  }

  /// What a micro-kernel needs to multiply the patches by one panel.
  WEFT_INLINE PanelJob job(const Patches& patches, const PixelWalk<std::byte>& output,
                           const PackedMatrix::Panel& panel) const {
    const Index column = panel.first_column;
    // Field by field, since a copy in vectors would wait for the narrower stores that have just made the
    // patches.
    const PixelWalk<const std::byte>& walk = patches.walk;
    return {.patches = {{walk.origin, walk.step, walk.width, walk.gap},
                        patches.count,
                        {patches.stretches.data(), patches.stretches.size()}},
            .steps = matrix().steps(),
            .weights = matrix().weights(panel).data(),
            .output = {output.origin + column * size_of(output_type_), output.step, output.width, output.gap},
            .columns = panel.columns,
            .biases = is_float(output_type_) ? &weights_->float_biases[column] : nullptr,
            .offsets = offsets_.empty() ? nullptr : &offsets_[column],
            .scales = scales_.empty() ? nullptr : &scales_[column],
            .activation = activation_,
            .bounds = bounds_};
  }

  WEFT_INLINE void run(const Patches& patches, const PixelWalk<std::byte>& output, IndexRange panels,
                       std::byte* scratch, const Extras& extras) const {
    const std::span<const PackedMatrix::Panel> all = matrix().panels();
    const std::int32_t* const taken_off =
        matrix().keeps_zero_point() ? patch_offsets(patches, scratch) : nullptr;
    const Index side_by_side =
        patches.count == 1 && !wide_ ? std::min(matrix().whole_panels(), panels.last) : 0;
    for (Index index = panels.first; index < panels.last;) {
      const PackedMatrix::Panel& panel = all[index];
      PanelJob next = job(patches, output, panel);
      next.patch_offsets = taken_off;
      next.input_scales = extras.input_scales;
      if (extras.addends != nullptr) next.addends = extras.addends + (next.output.origin - output.origin);
      next.panels = std::max<Index>(side_by_side - index, 1);
      if (index + 1 < std::ssize(all)) next.upcoming = matrix().weights(all[index + 1]);
      if (wide_) {
        run_wide(next, panel, scratch);
      } else if (block_steps_ > 0 && patches.count >= least_blocked_patches) {
        run_blocks(next, panel);
      } else {
        matrix().kernel(panel)(next);
      }
      index += next.panels;
    }
  }

 private:
  static constexpr Index least_blocked_patches = 12;

  /// A deep panel meets all the patches a block at a time, so that the block stays in the cache. Each block
  /// but the first adds the results so far.
  void run_blocks(const PanelJob& job, const PackedMatrix::Panel& panel) const {
    static constexpr std::array<float, PackedMatrix::most_columns> zeros{};
    const auto step_bytes = static_cast<Index>(panel.vectors * matrix().kernels().lanes * sizeof(float));
    const Index stretches = std::ssize(job.patches.stretches);
    const Index steps = divide_up(job.steps, divide_up(job.steps, block_steps_));
    const Index together = std::max<Index>(block_steps_ / job.steps, 1);
    PanelJob block = job;
    block.activation = {};
    for (Index stretch = 0; stretch < stretches; stretch += together) {
      for (Index step = 0; step < job.steps; step += steps) {
        block.patches.walk.origin = job.patches.walk.origin + step * sizeof(float);
        block.patches.stretches =
            job.patches.stretches.subspan(stretch, std::min(together, stretches - stretch));
        block.steps = std::min(steps, job.steps - step);
        const Index bytes = block.steps * std::ssize(block.patches.stretches) * step_bytes;
        const bool is_last = stretch + together >= stretches && step + steps >= job.steps;
        if (is_last) block.activation = job.activation;
        block.upcoming = {is_last ? job.upcoming.data() : block.weights + bytes,
                          is_last && job.upcoming.empty() ? 0 : static_cast<std::size_t>(bytes)};
        matrix().kernel(panel)(block);
        block.weights += bytes;
        block.biases = zeros.data();
        block.addends = job.output.origin;
      }
    }
  }

  Index offset(Index column) const {
    return weights_->integer_biases[column] - zero_point_ * matrix().column_sum(column);
  }

  /// Each patch's sum times the weights' zero point.
  const std::int32_t* patch_offsets(Patches patches, std::byte* scratch) const {
    static constexpr std::array<std::int32_t, max_lanes> zeros{};
    matrix().kernels().sums[0]({.patches = patches,
                                .steps = matrix().steps(),
                                .weights = matrix().weights(matrix().zero_point_panel()).data(),
                                .output = {scratch, sizeof(std::int32_t)},
                                .columns = 1,
                                .offsets = zeros.data()});
    return reinterpret_cast<const std::int32_t*>(scratch);
  }

  /// 16-bit activations: pieces short enough for int32 are summed by the kernel, and added up in int64.
  void run_wide(const PanelJob& job, const PackedMatrix::Panel& panel, std::byte* scratch) const {
    constexpr Index safe_products = 256;  // of 2^15 by 255
    const GemmKernels& kernels = matrix().kernels();
    const Index step_bytes = kernels.depth * Index{sizeof(std::int16_t)};
    const Index count = job.patches.count * panel.columns;
    auto* sums = reinterpret_cast<Index*>(scratch);
    auto* partial = reinterpret_cast<std::int32_t*>(sums + count);
    std::fill_n(sums, count, 0);
    PanelJob piece = job;
    piece.output = {reinterpret_cast<std::byte*>(partial), panel.columns * Index{sizeof(std::int32_t)}};
    for (const Index stretch : job.patches.stretches) {
      for (Index step = 0; step < job.steps; step += piece.steps) {
        const std::array start{stretch + step * step_bytes};
        piece.patches.stretches = start;
        piece.steps = std::min(safe_products / kernels.depth, job.steps - step);
        matrix().kernel(panel)(piece);
        piece.weights += piece.steps * step_bytes * panel.vectors * kernels.lanes;
        for (Index index = 0; index < count; ++index) sums[index] += partial[index];
      }
    }
    finish_wide(job, panel, sums);
  }

  void finish_wide(const PanelJob& job, const PackedMatrix::Panel& panel, const Index* sums) const {
    for (Index patch = 0; patch < job.patches.count; ++patch) {
      std::byte* const target =
          job.output.origin + patch * job.output.step + patch / job.output.width * job.output.gap;
      for (int column = 0; column < panel.columns; ++column) {
        const Index sum = *sums++ + offset(panel.first_column + column);
        if (output_type_ == DataType::int64) {
          reinterpret_cast<Index*>(target)[column] = sum;
        } else {
          reinterpret_cast<std::int16_t*>(target)[column] =
              static_cast<std::int16_t>(bounds_.rounding(static_cast<float>(sum) * job.scales[column]));
        }
      }
    }
  }

  std::shared_ptr<const GemmWeights> weights_;
  DataType output_type_ = DataType::none;
  bool wide_ = false;
  int zero_point_ = 0;
  Index block_steps_ = 0;
  Clamp activation_;
  ByteBounds bounds_;
  std::vector<float> scales_;
  std::vector<std::int32_t> offsets_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
