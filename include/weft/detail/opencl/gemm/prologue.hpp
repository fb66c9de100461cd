#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "weft/detail/opencl/gemm/filter.hpp"
#include "weft/detail/opencl/gemm/variants.hpp"
#include "weft/detail/operator/real_coding.hpp"

namespace weft::inline v1::detail {

// These have the layout of the structs in kernels_cl/parts/gemm_depthwise.cl.j2 and its neighbours.

struct FilteringArguments {
  SumConstants constants{};
  ConvolutionAxis height{};
  ConvolutionAxis width{};
  Divisor quads{};
};

struct ExpansionArguments {
  SumConstants constants{};
  int inputs = 0;
  int reach_down = 0;
  int reach_across = 0;
  Divisor quads{};
};

struct PoolingArguments {
  int pixels = 0;
  int zero_point = 0;
  float scale = 1;
  RealCoding coding{};
  Divisor quads{};
};

/// How the groups of a pointwise convolution compute their own rows of its input, in local memory.
struct GemmPrologue {
  enum class Kind : std::uint8_t { none, filters, pools };

  /// The weights and biases of a convolution in a prologue.
  struct Stage {
    AnyDeviceTensor weights{};
    AnyDeviceTensor biases{};
  };

  Kind kind = Kind::none;
  /// The side of the depthwise window, and the type of its weights.
  Index window = 0;
  DataType tap_type = DataType::none;
  Stage taps{};
  FilteringArguments filtering{};
  /// Whether a block is a patch, which also computes the depthwise convolution's input.
  bool expands = false;
  Stage expanding{};
  ExpansionArguments expansion{};
  PoolingArguments pooling{};
  /// The local memory that it needs beside the rows.
  std::size_t spare_bytes = 0;

  /// The other methods fill local memory from global memory themselves.
  static bool suits(const GemmVariant& variant) { return !variant.stages_operands() && !variant.winograd; }

  /// Calls `enqueue` with the kernel's `PROLOGUE_PARAMETERS`.
  void pass(const GemmVariant& variant, LocalMemory staged, LocalMemory spare, const auto& enqueue) const {
    if (kind == Kind::none) return enqueue();
    if (kind == Kind::pools) return enqueue(staged, spare, pooling);
    if (variant.slices == 1) return enqueue(staged, spare, taps.weights, taps.biases, filtering);
    enqueue(staged, spare, taps.weights, taps.biases, filtering, expanding.weights, expanding.biases,
            expansion);
  }
};

/// The rows of a block, as a rectangle of an image that is about square.
struct Patch {
  explicit Patch(const GemmVariant& variant)
      : width(1 << (std::bit_width(static_cast<unsigned>(variant.block_rows())) / 2)),
        height(variant.block_rows() / width) {}

  Index across(const Volume& image) const { return divide_up<Index>(image.width(), width); }
  Index down(const Volume& image) const { return divide_up<Index>(image.height(), height); }

  int width;
  int height;
};

}  // namespace weft::inline v1::detail
