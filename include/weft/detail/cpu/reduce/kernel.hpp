#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "weft/detail/cpu/reduce/fold.hpp"
#include "weft/detail/families/reduce/reduction.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Calls `visit(boxes, position)` on stretches of a reduction's outputs, on several threads.
template <class Visit>
void for_each_output_stretch(const Cpu& cpu, const Reduction& reduction, const Visit& visit) {
  const Box& kept = reduction.kept;
  const bool adjacent = kept.strides[2] == 1;
  // Threads share out adjacent outputs in whole cache lines of the input. Fewer stay together, since their
  // number decides the order of the sums.
  const Index unit = adjacent ? std::min<Index>(kept.counts[2], cache_line) : 1;
  const Index grain = Folder::grain / std::max<Index>(unit * reduction.reduced.size(), 1);
  parallel_for(cpu, divide_up(kept.size(), unit), grain, [&](Index first, Index last, int /*worker*/) {
    const Index end = std::min(last * unit, kept.size());
    for (Index position = first * unit; position < end;) {
      const Index stretch = std::min(end - position, kept.counts[2] - position % kept.counts[2]);
      const FoldBoxes boxes{kept.offset(position), reduction.reduced, adjacent ? stretch : 1,
                            adjacent ? 1 : stretch, kept.strides[2]};
      visit(boxes, position);
      position += stretch;
    }
  });
}

/// Mean and Reduce on real values, and the pooling of whole images.
class Reducer {
 public:
  Reducer(Cpu cpu, const Folder& folder) : cpu_(std::move(cpu)), folder_(folder) {}

  const Cpu& cpu() const { return cpu_; }
  const Folder& folder() const { return folder_; }

  void plan(const TensorInfo& input, const TensorInfo& output) { folder_.plan(input, output); }

  void run(const Reduction& reduction, const FoldTensors& tensors) const {
    const Box& kept = reduction.kept;
    if (kept.size() == kept.counts[2] && kept.size() <= few_outputs && reduction.reduced.size() >= long_box &&
        kept.size() * reduction.reduced.size() >= 4 * Folder::grain)
      return run_in_parts(reduction, tensors);
    for_each_output_stretch(cpu_, reduction, [&](const FoldBoxes& boxes, Index position) {
      folder_.fold(tensors, boxes, reduction.weight(), position);
    });
  }

 private:
  static constexpr Index few_outputs = 64;
  static constexpr Index long_box = 2048;
  static constexpr Index parts = 16;

  /// Too few outputs to share out: the threads take parts of every box. The parts are the same for any
  /// number of threads, and so is the result.
  void run_in_parts(const Reduction& reduction, const FoldTensors& tensors) const {
    const Index outputs = reduction.kept.size();
    const Index step = reduction.kept.strides[2];
    const FoldBoxes boxes{0, reduction.reduced, step == 1 ? outputs : 1, step == 1 ? 1 : outputs, step};
    const auto& counts = boxes.box.counts;
    const auto axis =
        static_cast<std::size_t>(std::max_element(counts.begin(), counts.end()) - counts.begin());
    std::array<std::array<double, few_outputs>, parts> totals;
    parallel_for(cpu_, parts, 1, [&](Index first, Index last, int /*worker*/) {
      for (Index part = first; part < last; ++part) {
        folder_.totals(tensors.input,
                       boxes.cut(axis, counts[axis] * part / parts, counts[axis] * (part + 1) / parts),
                       totals[part].data());
      }
    });
    for (Index part = 1; part < parts; ++part) {
      for (Index index = 0; index < outputs; ++index)
        totals[0][index] = combine(reduction.fold, totals[0][index], totals[part][index]);
    }
    folder_.store(totals[0].data(), outputs, reduction.weight(), tensors.output, 0);
  }

  Cpu cpu_;
  Folder folder_;
};

template <class Params>
class ReductionKernel {
 public:
  ReductionKernel(const Cpu& cpu, const Params& params, const Folder& folder)
      : params_(params), reducer_(cpu, folder) {}

  void plan(Infos inputs, Infos outputs) {
    reduction_ = Definition<Params>::reduction(params_, inputs[0].shape);
    reducer_.plan(inputs[0], outputs[0]);
  }

  void run(const Call<Cpu>& call) const {
    reducer_.run(reduction_, {call.inputs[0].data(), call.outputs[0].data()});
  }

 private:
  Params params_;
  Reducer reducer_;
  Reduction reduction_;
};

/// Plain integers do not fit a float. They are folded in a row of int64 accumulators, whose fixed length lets
/// the compiler vectorise the loop.
template <class Params, class T, Fold... Kinds>
class IntegerReductionKernel {
 public:
  IntegerReductionKernel(Cpu cpu, const Params& params, Weights /*weights*/)
      : cpu_(std::move(cpu)), params_(params) {}

  void plan(Infos inputs, Infos /*outputs*/) {
    reduction_ = Definition<Params>::reduction(params_, inputs[0].shape);
  }

  void run(const Call<Cpu>& call) const {
    for_each_output_stretch(cpu_, reduction_, [&](const FoldBoxes& boxes, Index position) {
      const auto* input = data_as<T>(call.inputs[0]);
      auto* target = data_as<T>(call.outputs[0]) + position;
      ((reduction_.fold == Kinds ? fold<Kinds>(input, boxes, target) : void()), ...);
    });
  }

 private:
  static constexpr Index row_length = 16;
  using Row = std::array<Index, row_length>;

  template <Fold Kind>
  static void add_terms(Row& row, const T* terms, Index count) {
    const auto add = [&](Index length) {
      for (Index slot = 0; slot < length; ++slot)
        row[slot] = combine_integers<T>(Kind, row[slot], terms[slot]);
    };
    count >= row_length ? add(row_length) : add(count);
  }

  /// With `width` 0 the row spreads over one box. Otherwise each accumulator has a box of its own.
  template <Fold Kind>
  static Row fold_row(const T* input, Index corner, const Box& box, Index width) {
    Row row;
    row.fill(integer_identity<T>(Kind));
    for (Index stretch = 0; stretch < box.counts[0] * box.counts[1]; ++stretch) {
      const Index start =
          corner + stretch / box.counts[1] * box.strides[0] + stretch % box.counts[1] * box.strides[1];
      for (Index term = 0; term < box.counts[2]; term += width == 0 ? row_length : 1)
        add_terms<Kind>(row, input + start + term * box.strides[2],
                        width == 0 ? box.counts[2] - term : width);
    }
    for (Index slot = 1; width == 0 && slot < row_length; ++slot)
      row[0] = combine_integers<T>(Kind, row[0], row[slot]);
    return row;
  }

  template <Fold Kind>
  void fold(const T* input, const FoldBoxes& boxes, T* target) const {
    for (Index group = 0; group < boxes.groups; ++group) {
      for (Index column = 0; column < boxes.width; column += row_length) {
        const Index width = std::min(row_length, boxes.width - column);
        const Row row = fold_row<Kind>(input, boxes.corner + group * boxes.step + column, boxes.box,
                                       boxes.runs_along_lanes() ? 0 : width);
        for (Index slot = 0; slot < width; ++slot) *target++ = integer_result<T>(reduction_, row[slot]);
      }
    }
  }

  Cpu cpu_;
  Params params_;
  Reduction reduction_;
};

/// The implementation of an operator that can ask for these `Kinds` of fold.
template <class Params, class T, Fold... Kinds>
struct ByFolding {
  using Kernel = ReductionKernel<Params>;
  static Kernel make(const Cpu& cpu, const Params& params, Weights /*weights*/) {
    using Stored = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
    const Features features = features_of(cpu);
    const Fold fold = fold_of(Definition<Params>::kind(params));
    return {
        cpu, params, {features, data_type_of<T>, fold, FoldKernels::among<Stored, Kinds...>(features, fold)}};
  }
};

template <class Params, OneOf<FoldedIntegers> T, Fold... Kinds>
struct ByFolding<Params, T, Kinds...> {
  using Kernel = IntegerReductionKernel<Params, T, Kinds...>;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
