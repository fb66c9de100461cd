#pragma once

// What a micro-kernel of the implicit GEMM is given. It multiplies many patches by one panel of packed
// weights.
//
// A patch is the input of one output pixel: a row of the left matrix. It is never gathered, but read where
// it lies, as some contiguous stretches at fixed offsets from its origin. A panel is 1 to 4 vectors of
// columns (output channels), stored as [stretch][step][column][depth].

#include <array>
#include <limits>
#include <span>
#include <string_view>

#include "weft/core/tensor_view.hpp"
#include "weft/detail/cpu/targets/products.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Steps through pixels: `step` bytes from one to the next, and `gap` more after every `width` of them.
template <class Byte>
struct PixelWalk {
  Byte* origin = nullptr;
  Index step = 0;
  Index width = std::numeric_limits<Index>::max();
  Index gap = 0;
};

inline constexpr std::array<Index, 1> single_stretch{0};

struct Patches {
  PixelWalk<const std::byte> walk;
  Index count = 0;
  /// The byte offset of each stretch from a patch's origin.
  std::span<const Index> stretches = single_stretch;
};

/// How some activations were quantised as they ran: a real value is `scale * (stored - zero_point)`.
struct InputScale {
  float scale = 0;
  std::int32_t zero_point = 0;
};

/// The scales of some patches. With a `step` of 0, they share one.
struct InputScales {
  const InputScale* next = nullptr;
  Index step = 0;
  Index image_step = 0;
};

struct PanelJob {
  Patches patches;
  /// How many steps of the dot each of a patch's stretches takes. A step is `GemmKernels::depth` inputs.
  Index steps = 0;
  const std::byte* weights = nullptr;
  /// Weights that will be needed next, which the first tiles prefetch.
  std::span<const std::byte> upcoming{};
  /// If it has gaps, its `width` is that of the patches.
  PixelWalk<std::byte> output;
  /// If not null, floats to add to the results, which lie as those do.
  const std::byte* addends = nullptr;
  /// How many of the panel's columns are stored. Only its last vector may hold columns that are not.
  int columns = 0;
  /// What each column's sum starts from: `biases` for float arithmetic, and `offsets` for integers.
  const float* biases = nullptr;
  const std::int32_t* offsets = nullptr;
  /// If not null, what to take off each patch's sums.
  const std::int32_t* patch_offsets = nullptr;
  const float* scales = nullptr;
  /// For `dynamic` kernels, whose `offsets` are the sums of the columns.
  InputScales input_scales{};
  Clamp activation{};
  ByteBounds bounds{};
  /// A single patch may meet several whole panels of the widest kind, which follow each other in memory.
  Index panels = 1;
};

using PanelKernel = void (*)(const PanelJob&);

/// The kernels for panels of 1, 2, ... vectors. The first and the widest always exist.
using PanelKernels = std::array<PanelKernel, 4>;

class PackedMatrix;
struct MatrixSource;

using StageStretch = void (*)(std::byte* target, const std::byte* source, Index count);

/// One kind of arithmetic on one instruction set. It names its own packer and conversions, so that a program
/// compiles only those of the types that it uses.
struct GemmKernels {
  std::string_view name;
  /// What patches and panels hold.
  DataType input;
  DataType weight;
  int lanes;
  int depth;
  int widest;
  void (*pack)(PackedMatrix&, const MatrixSource&, const AnyConstView&);
  /// From activations of another type than `input`.
  StageStretch (*stage_from)(DataType);
  /// These store the operator's result.
  PanelKernels finished;
  /// These store int32 sums, for integer arithmetic.
  PanelKernels sums{};
  /// If not null, kernels for a matrix of one vector of columns or less. See `best_for`.
  const GemmKernels* narrow = nullptr;
  /// If not null, kernels whose weights take less memory.
  const GemmKernels* compact = nullptr;
  /// Whether the results are floats, from inputs that were quantised as they ran.
  bool dynamic = false;

  bool takes_addends(DataType output) const {
    return output == DataType::float32 && weight == DataType::float32;
  }

  /// A step of the ordinary kernels loads an input for a single product. The narrow ones load twice as many
  /// at once, for each half of the columns, and pay at the end to join their sums.
  const GemmKernels& best_for(Index columns, Index stretches, Index stretch_length) const {
    constexpr Index joining_cost = 3;
    if (narrow == nullptr || columns > lanes) return *this;
    const bool forces_staging = stretch_length % depth == 0 && stretch_length % narrow->depth != 0;
    const Index cost = stretches * divide_up(stretch_length, depth) * 2;
    const Index narrow_cost =
        stretches * divide_up(stretch_length, narrow->depth) * (1 + divide_up(columns, narrow->lanes));
    return narrow_cost + joining_cost < cost && !forces_staging ? *narrow : *this;
  }
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
