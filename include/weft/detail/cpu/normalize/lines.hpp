#pragma once

// The engine of the operators that rescale each line along an axis. Their kernels see tiles of whole lines
// in float: the tensors themselves, or a buffer for any other type.

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <utility>

#include "weft/core/function_ref.hpp"
#include "weft/detail/cpu/reduce/reals.hpp"
#include "weft/detail/families/normalize/lines.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// [slabs, length, stride] floats, of which the first `width` columns count. The target may be the source.
struct LineTile {
  const float* source = nullptr;
  float* target = nullptr;
  Index slabs = 1;
  Index length = 1;
  Index width = 1;
  Index stride = 1;
  Index first_line = 0;
};

class LineRunner {
 public:
  using Transform = FunctionRef<void(const LineTile&)>;

  /// The most floats in a tile of several slabs.
  static constexpr Index small_tile = 2048;

  LineRunner(const Cpu& cpu, DataType type) : cpu_(cpu), converter_(features_of(cpu), type) {}

  void plan(const Lines& lines, const TensorInfo& input, const TensorInfo& output) {
    lines_ = lines;
    converter_.coding = RealCoding::of(input, output);
    width_ = std::min(lines.inner, widest_tile);
    columns_ = divide_up(lines.inner, width_);
    const Index slab = lines.length * width_;
    slabs_ = columns_ > 1 ? 1 : std::max<Index>(small_tile / slab, 1);
    tiles_ = divide_up(lines.outer, slabs_) * columns_;
    buffer_floats_ = round_up<Index>(std::min(lines.size(), std::max(slab, small_tile)), max_lanes);
  }

  std::size_t scratch_bytes() const {
    return converter_.is_float32() ? 0 : addressable(buffer_floats_ * workers_of(cpu_) * sizeof(float));
  }

  void run(const Call<Cpu>& call, Transform transform) const {
    parallel_for(cpu_, tiles_, grain / buffer_floats_, [&](Index first, Index last, int worker) {
      for (Index tile = first; tile < last; ++tile) run_tile(call, transform, tile, worker);
    });
  }

 private:
  static constexpr Index widest_tile = 32;
  static constexpr Index grain = 1 << 13;

  void run_tile(const Call<Cpu>& call, Transform transform, Index index, int worker) const {
    const Index slab = index / columns_ * slabs_;
    const Index column = index % columns_ * width_;
    const Index start = slab * lines_.length * lines_.inner + column;
    LineTile tile{.slabs = std::min(slabs_, lines_.outer - slab),
                  .length = lines_.length,
                  .width = std::min(width_, lines_.inner - column),
                  .stride = lines_.inner,
                  .first_line = slab * lines_.inner + column};
    if (converter_.is_float32()) {
      tile.source = data_as<float>(call.inputs[0]) + start;
      tile.target = data_as<float>(call.outputs[0]) + start;
      return transform(tile);
    }
    float* buffer = reinterpret_cast<float*>(call.scratch) + worker * buffer_floats_;
    tile.source = tile.target = buffer;
    tile.stride = tile.width;
    const Index runs = columns_ > 1 ? tile.length : 1;
    const Index run = columns_ > 1 ? tile.width : tile.slabs * tile.length * tile.width;
    for (Index step = 0; step < runs; ++step)
      converter_.widen(call.inputs[0].data(), start + step * lines_.inner, run, buffer + step * run);
    transform(tile);
    for (Index step = 0; step < runs; ++step)
      converter_.narrow(buffer + step * run, call.outputs[0].data(), start + step * lines_.inner, run);
  }

  Cpu cpu_;
  RealConverter converter_;
  Lines lines_;
  /// A tile is `slabs_` whole slabs, or one of the `columns_` strips of a slab.
  Index width_ = 1;
  Index columns_ = 1;
  Index slabs_ = 1;
  Index tiles_ = 0;
  Index buffer_floats_ = 0;
};

/// Shows a tile of short rows to a transform as columns, so that it has a line in each lane, and no sum
/// across the lanes to wait for.
inline void transform_as_columns(const LineTile& rows, LineRunner::Transform transform) {
  alignas(cache_line) std::array<float, LineRunner::small_tile> columns;
  const Index lines = rows.slabs;
  const Index length = rows.length;
  for (Index step = 0; step < length; ++step) {
    for (Index line = 0; line < lines; ++line)
      columns[step * lines + line] = rows.source[line * length + step];
  }
  transform({.source = columns.data(),
             .target = columns.data(),
             .length = length,
             .width = lines,
             .stride = lines});
  for (Index step = 0; step < length; ++step) {
    for (Index line = 0; line < lines; ++line)
      rows.target[line * length + step] = columns[step * lines + line];
  }
}

/// The kernel of such an operator. `Transform` is made from the instruction set, the parameters and the
/// weights, and is called on tiles.
template <class Params, class Transform>
class LineKernel {
 public:
  LineKernel(const Cpu& cpu, const Params& params, Weights weights, DataType type)
      : params_(params), transform_(features_of(cpu), params, weights), runner_(cpu, type) {}

  void plan(Infos inputs, Infos outputs) {
    constexpr Index short_row = 12;
    constexpr bool treats_lines_alike = Definition<Params>::weight_count == 0;
    const Lines lines = Definition<Params>::lines(params_, inputs[0].shape);
    turns_rows_ =
        treats_lines_alike && lines.inner == 1 && lines.length <= short_row && lines.outer >= max_lanes;
    runner_.plan(lines, inputs[0], outputs[0]);
  }

  std::size_t scratch_bytes() const { return runner_.scratch_bytes(); }

  void run(const Call<Cpu>& call) const {
    if (!turns_rows_) return runner_.run(call, transform_);
    runner_.run(call, [this](const LineTile& rows) { transform_as_columns(rows, transform_); });
  }

 private:
  Params params_;
  Transform transform_;
  LineRunner runner_;
  bool turns_rows_ = false;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/normalize/lines.inc"
#include "weft/detail/cpu/targets/each.inc"
