#pragma once

// The engine of reductions and pooling. The vector kernels fold a bounded number of terms in float, which
// is exact for quantised sums. A larger box is cut into such pieces, and their results combine in double.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "weft/detail/cpu/reduce/reals.hpp"
#include "weft/detail/families/reduce/fold.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// The boxes of `groups * width` consecutive outputs. Those of a group start at consecutive elements, and
/// groups start `step` elements apart.
struct FoldBoxes {
  Index corner = 0;
  Box box{};
  Index width = 1;
  Index groups = 1;
  Index step = 0;

  Index outputs() const { return groups * width; }
  bool runs_along_lanes() const { return width == 1 && box.strides[2] == 1; }

  /// The same boxes with only some of the positions along one of their axes.
  FoldBoxes cut(std::size_t axis, Index first, Index last) const {
    FoldBoxes piece = *this;
    piece.corner += first * box.strides[axis];
    piece.box.counts[axis] = last - first;
    return piece;
  }
};

/// What the vector kernels read, and how they finish: `activation(folded * scale)`.
struct FoldJob {
  const void* input = nullptr;
  Index input_size = 0;
  float zero_point = 0;
  float term_scale = 1;
  float scale = 1;
  Clamp activation{};
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

#define WEFT_KERNELS "weft/detail/cpu/reduce/fold.inc"
#include "weft/detail/cpu/targets/each.inc"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

struct FoldKernels {
  using Function = void (*)(const FoldBoxes&, const FoldJob&, float* target);

  Function across = nullptr;
  Function along = nullptr;
  Function abreast = nullptr;
  Function in_layers = nullptr;
  /// The separate sums among which `along` and `abreast` spread a group.
  int accumulators = 1;

  bool takes_abreast(const FoldBoxes& boxes) const {
    constexpr Index least_pixels = 16;
    return boxes.width > 1 && boxes.width <= accumulators / 2 && boxes.box.strides[2] == boxes.width &&
           boxes.box.counts[2] >= least_pixels;
  }

  Function choose(const FoldBoxes& boxes) const {
    if (boxes.runs_along_lanes()) return along;
    if (takes_abreast(boxes)) return abreast;
    constexpr Index many_terms = 16;
    const bool is_large =
        boxes.groups == 1 && boxes.width > accumulators && boxes.box.counts[2] >= many_terms;
    return is_large ? in_layers : across;
  }

  /// Only the kinds that are listed are compiled.
  template <class T, Fold... Kinds>
  static FoldKernels among(Features features, Fold fold) {
    FoldKernels kernels;
    ((kernels = fold == Kinds ? of<Kinds, T>(features) : kernels), ...);
    return kernels;
  }

 private:
  template <Fold Kind, class T>
  static FoldKernels of([[maybe_unused]] Features features) {
    // Rare pairs stay on the baseline, which spares every user the time to compile them thrice.
    if constexpr (std::is_same_v<T, float> || Kind == Fold::sum || Kind == Fold::max) {
      return {WEFT_FOR_TARGET(features, fold_across<Kind, T>), WEFT_FOR_TARGET(features, fold_along<Kind, T>),
              WEFT_FOR_TARGET(features, fold_abreast<Kind, T>),
              WEFT_FOR_TARGET(features, fold_in_layers<Kind, T>),
              WEFT_FOR_TARGET(features, fold_accumulators)};
    } else {
      return {baseline::fold_across<Kind, T>, baseline::fold_along<Kind, T>, baseline::fold_abreast<Kind, T>,
              baseline::fold_in_layers<Kind, T>, baseline::fold_accumulators};
    }
  }
};

/// The tensors of a run.
struct FoldTensors {
  const void* input = nullptr;
  void* output = nullptr;
};

/// Folds boxes of one tensor into elements of another.
class Folder {
 public:
  /// The terms that are worth waking a thread for.
  static constexpr Index grain = 1 << 15;
  /// The most outputs that `totals` takes.
  static constexpr Index block = 512;

  Folder(Features features, DataType type, Fold fold, FoldKernels kernels, const Clamp& activation = {})
      : type_(type), fold_(fold), kernels_(kernels), activation_(activation), converter_(features, type) {}

  void plan(const TensorInfo& input, const TensorInfo& output) {
    arithmetic_ = FoldArithmetic(fold_, input, output);
    converter_.coding = RealCoding::of(input, output, activation_);
    converter_.coding.output_scale = 1;
    input_size_ = input.shape.size();
  }

  /// Writes the outputs from `position` on. `weight` is as for `FoldArithmetic::steps`.
  void fold(const FoldTensors& tensors, FoldBoxes boxes, float weight, Index position) const {
    if (boxes.step == boxes.width) boxes = {boxes.corner, boxes.box, boxes.outputs()};
    if (converter_.is_float32() && is_direct(boxes))
      return run_kernel(boxes, job(tensors.input, weight, activation_),
                        static_cast<float*>(tensors.output) + position);
    const Index groups = std::max<Index>(block / boxes.width, 1);
    for (Index group = 0; group < boxes.groups; group += groups) {
      for (Index column = 0; column < boxes.width; column += block) {
        const FoldBoxes some{boxes.corner + group * boxes.step + column, boxes.box,
                             std::min(block, boxes.width - column), std::min(groups, boxes.groups - group),
                             boxes.step};
        fold_block(tensors, some, weight, position + group * boxes.width + column);
      }
    }
  }

  /// The folded terms of each box, however many there are.
  void totals(const void* input, const FoldBoxes& boxes, double* results) const {
    std::fill_n(results, boxes.outputs(), identity_of(fold_));
    if (boxes.box.size() > 0) accumulate(job(input), boxes, results);
  }

  /// Finishes at most a `block` of totals.
  void store(const double* totals, Index count, float weight, void* output, Index position) const {
    std::array<float, block> steps;
    for (Index index = 0; index < count; ++index)
      steps[index] = arithmetic_.steps(static_cast<float>(totals[index]), weight);
    converter_.narrow(steps.data(), output, position, count);
  }

  /// Writes the real value 0, activated.
  void store_zeros(void* output, Index position, Index count) const {
    static constexpr std::array<float, block> zeros{};
    for (Index done = 0; done < count; done += block)
      converter_.narrow(zeros.data(), output, position + done, std::min(block, count - done));
  }

 private:
  /// A float holds the sum of 256 int16s exactly, and loses little in so few additions in a row.
  Index most_terms(const FoldBoxes& boxes) const {
    constexpr Index terms_in_a_row = 256;
    const bool spread =
        (boxes.runs_along_lanes() || kernels_.takes_abreast(boxes)) && type_ != DataType::int16;
    return spread ? terms_in_a_row / 2 * (kernels_.accumulators / boxes.width) : terms_in_a_row;
  }

  /// Whether one call of a vector kernel gives the steps of the output.
  bool is_direct(const FoldBoxes& boxes) const {
    return boxes.box.size() > 0 && boxes.box.size() <= most_terms(boxes) && fold_ != Fold::norm;
  }

  FoldJob job(const void* input) const {
    return {input, input_size_, converter_.coding.input_zero_point, arithmetic_.term_scale};
  }

  FoldJob job(const void* input, float weight, const Clamp& activation) const {
    FoldJob finishing = job(input);
    finishing.scale = arithmetic_.scale * weight;
    finishing.activation = activation;
    return finishing;
  }

  void run_kernel(const FoldBoxes& boxes, const FoldJob& job, float* target) const {
    kernels_.choose(boxes)(boxes, job, target);
  }

  void fold_block(const FoldTensors& tensors, const FoldBoxes& boxes, float weight, Index position) const {
    if (is_direct(boxes)) {
      std::array<float, block> steps;
      run_kernel(boxes, job(tensors.input, weight, {}), steps.data());
      converter_.narrow(steps.data(), tensors.output, position, boxes.outputs());
    } else {
      std::array<double, block> results;
      totals(tensors.input, boxes, results.data());
      store(results.data(), boxes.outputs(), weight, tensors.output, position);
    }
  }

  void accumulate(const FoldJob& job, const FoldBoxes& boxes, double* results) const {
    const Box& box = boxes.box;
    if (box.size() <= most_terms(boxes)) return accumulate_piece(job, boxes, results);
    const std::size_t axis = box.counts[0] > 1 ? 0 : box.counts[1] > 1 ? 1 : 2;
    const Index count = box.counts[axis];
    const Index piece = std::max<Index>(most_terms(boxes) / (box.size() / count), 1);
    for (Index first = 0; first < count; first += piece)
      accumulate(job, boxes.cut(axis, first, std::min(first + piece, count)), results);
  }

  void accumulate_piece(const FoldJob& job, const FoldBoxes& boxes, double* results) const {
    std::array<float, block> partial;
    run_kernel(boxes, job, partial.data());
    for (Index index = 0; index < boxes.outputs(); ++index)
      results[index] = combine(fold_, results[index], partial[index]);
  }

  DataType type_;
  Fold fold_;
  FoldKernels kernels_;
  Clamp activation_;
  RealConverter converter_;
  FoldArithmetic arithmetic_;
  Index input_size_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
