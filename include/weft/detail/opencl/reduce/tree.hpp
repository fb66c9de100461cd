#pragma once

// Reduces many lines at once. Work-items each gather a share of a line into a partial result, partial
// results combine, and the total finishes the line. Short lines need one launch. Longer ones combine in local
// memory where that is fast, and otherwise in global memory over a few launches.

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "weft/detail/families/normalize/lines.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"

namespace weft::inline v1::detail {

/// Kernels read terms, or channels, four at a time.
inline Index count_quads(Index elements) { return divide_up<Index>(elements, 4); }

/// Tensors have fewer than 2^31 elements.
inline std::int32_t device_int(Index value) { return static_cast<std::int32_t>(value); }

struct DeviceLines {
  DeviceLines() = default;
  explicit DeviceLines(const Lines& lines) : length(device_int(lines.length)), inner(lines.inner) {}

  std::int32_t length = 0;
  Divisor inner;
};

struct TreeShape {
  Index lines = 0;
  /// The quads of terms in a line.
  Index units = 0;
  /// Whether neighbouring work-items should take parts of one line, and not the same part of several.
  bool contiguous = false;
  /// Whether finishing a line writes all of it, and not one element.
  bool rewrites = false;

  static TreeShape of(const Lines& lines, bool rewrites) {
    return {lines.count(), count_quads(lines.length), lines.inner == 1, rewrites};
  }
};

/// Runs the kernels that the macro `tree_kernels` of kernels_cl/parts/tree.cl.j2 makes under one name.
class ReductionTree {
 public:
  ReductionTree(const OpenCL& gpu, const KernelSource& source, std::string_view name)
      : source_(source),
        names_{text(name, "_scan"), text(name, "_merge"), text(name, "_conclude"), text(name, "_in_group")},
        launches_{Launch(gpu), Launch(gpu), Launch(gpu), Launch(gpu)} {}

  void plan(DataType type, const TreeShape& shape) {
    const OpenCL& gpu = launches_[scan].gpu();
    shape_ = shape;
    parts_ = shape.units <= short_line ? 1 : divide_up(shape.units, units_per_part);
    const Index group = group_size(gpu);
    const bool suits_groups =
        shape.contiguous ? shape.units >= fewest_side_by_side : parts_ > 1 && shape.lines <= few_lines;
    in_groups_ = gpu.device().has_fast_local_memory && suits_groups && shape.units <= group * short_line &&
                 shape.lines <= INT32_MAX / group;
    const auto select = [&](Stage stage) { launches_[stage].select(source_, names_[stage], {{"T", type}}); };
    if (in_groups_) {
      select(in_group);
      parts_ = std::min(parts_in_group(), group);
      launches_[in_group].cover({shape.lines * parts_}, {group});
      shared_ = {static_cast<std::size_t>(group) * partial_bytes};
      return;
    }
    select(scan);
    launches_[scan].cover({shape.lines * parts_});
    if (parts_ == 1) return;
    partials_.reserve(gpu, {DataType::uint8, {shape.lines * parts_, partial_bytes}});
    if (parts_ > fan_in) select(merge);
    select(conclude);
    launches_[conclude].cover({shape.lines * writers()});
  }

  template <class Plan>
  void run(const Call<OpenCL>& call, const Plan& plan, const AnyDeviceTensor& constants = {}) {
    Tree tree{Divisor(shape_.lines), Divisor(parts_), shape_.contiguous, device_int(parts_)};
    const auto launch = [&](Stage stage, const auto&... more) {
      launches_[stage](call.inputs[0], call.outputs[0], constants, partials_.tensor(), plan, tree, more...);
    };
    if (in_groups_) return launch(in_group, shared_);
    launch(scan);
    if (parts_ == 1) return;
    for (; tree.held > fan_in; tree.held = tree.kept) {
      tree.kept = divide_up(tree.held, fan_in);
      launches_[merge].cover({shape_.lines * tree.kept});
      launch(merge);
    }
    tree.kept = 1;
    tree.parts = Divisor(writers());
    launch(conclude);
  }

 private:
  enum Stage : std::uint8_t { scan, merge, conclude, in_group };

  /// A line has `held` partial results, which a stage combines into `kept`.
  struct Tree {
    Divisor lines;
    Divisor parts;
    std::int32_t parts_fastest = 0;
    std::int32_t held = 0;
    std::int32_t kept = 1;
  };

  /// The most units that a work-item gathers to save a launch, and the number that it gathers otherwise.
  static constexpr Index short_line = 32;
  static constexpr Index units_per_part = 16;
  static constexpr std::int32_t fan_in = 64;
  /// So few that the launches cost more than idle work-items or scattered reads do.
  static constexpr Index few_lines = 1024;
  /// From this many units on, work-items that read a line side by side are faster than one alone.
  static constexpr Index fewest_side_by_side = 16;
  /// Of the largest partial result.
  static constexpr std::size_t partial_bytes = 16;

  /// A power of two. Where lines are many, an item takes a few units, which leaves less to combine.
  Index parts_in_group() const {
    constexpr Index units_each = 4;
    const Index wanted = shape_.lines <= few_lines ? shape_.units : divide_up(shape_.units, units_each);
    return static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(wanted)));
  }

  Index writers() const { return shape_.rewrites ? parts_ : 1; }

  KernelSource source_;
  std::array<std::string, 4> names_;
  std::array<Launch, 4> launches_;
  TreeShape shape_;
  Index parts_ = 1;
  bool in_groups_ = false;
  LocalMemory shared_;
  DeviceScratch partials_;
};

}  // namespace weft::inline v1::detail
