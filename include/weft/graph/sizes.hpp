#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "weft/core/tensor.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/detail/operator/validator.hpp"
#include "weft/ops/transpose_conv2d.hpp"

namespace weft::inline v1 {

/// What is known of a layer when a run is planned.
struct Sizes {
  /// The operator's own inputs.
  std::span<const TensorInfo> inputs{};
  /// The small tensors that the layer reads after its inputs and weights, with their elements.
  std::span<const AnyConstView> values{};

  /// One of those as a list. An int64 is saturated, since it can only mean "the end".
  std::vector<int> integers(std::size_t index) const {
    const AnyConstView& list = values[index];
    detail::require(!detail::is_float(list.type()), "a size is ", list.info(), ", expected integers");
    std::vector<int> result;
    for (const detail::Index value :
         detail::centered_values<detail::Index>({list.data(), {list.type(), list.shape()}}))
      result.push_back(
          static_cast<int>(std::clamp(value, detail::range_of<int>.min, detail::range_of<int>.max)));
    return result;
  }

  /// The same, for a list that must have this length.
  std::vector<int> integers(std::size_t index, std::size_t count) const {
    std::vector<int> result = integers(index);
    detail::require(result.size() == count, "a size is ", result, ", expected ", count, " integers");
    return result;
  }

  int integer(std::size_t index) const { return integers(index, 1).front(); }
};

namespace detail {

/// The most elements of a tensor that is read as sizes.
inline constexpr Index longest_sizes = 4096;

struct Sizing {
  int count = 0;
  std::function<Operation(const Sizes&)> resolve;
  /// Whether it may look at `Sizes::inputs`.
  bool reads_shapes = true;
  /// Set for a Reshape that only adds and drops these axes of one element.
  std::optional<AxisMap> axes{};
};

}  // namespace detail

/// An operation whose parameters follow from sizes. Its layer reads `count` more values, after the operator's
/// inputs and all of its weights. Whenever those or the inputs' shapes are new, `set(params, sizes)`
/// completes a copy of `params`, on any thread:
///
///     graph.add(with_sizes(ReshapeParams{}, 1, [](ReshapeParams& params, const Sizes& sizes) {
///       params.shape = sizes.integers(0);
///     }), x, shape_of(graph, y));
///
/// Weights are packed before any size is known. So the operator has none, or it is a transposed convolution
/// and only its `output_size` is set: a kernel of that takes the size from the output that it is planned for.
template <detail::Defined Params, std::invocable<Params&, const Sizes&> Set>
requires(detail::Definition<Params>::weight_count == 0 ||
         std::same_as<Params, TransposeConv2dParams>) Operation
    with_sizes(const Params& params, int count, Set set) {
  detail::require(count >= 0, "with_sizes: the count is ", count, ", expected at least 0");
  Operation operation(params);
  const auto resolve = [params, set](const Sizes& sizes) {
    Params resolved = params;
    set(resolved, sizes);
    if constexpr (std::same_as<Params, TransposeConv2dParams>) {
      const bool same_kernel = resolved.strides == params.strides && resolved.padding == params.padding &&
                               resolved.pads == params.pads && resolved.activation == params.activation &&
                               resolved.layout == params.layout;
      detail::require(same_kernel, "with_sizes: more than the output's size was set");
    }
    return Operation(resolved);
  };
  detail::Validator::sizing(operation) =
      std::make_shared<const detail::Sizing>(detail::Sizing{count, resolve});
  return operation;
}

}  // namespace weft::inline v1
