#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "weft/detail/families/gather/gathering.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/detail/operator/host_only.hpp"
#include "weft/ops/common/reduction.hpp"

namespace weft::inline v1 {

struct ScatterNdParams {
  /// The output's first dimensions: at least the K that a row of indices addresses. The rest are a slice's.
  std::vector<int> shape{};
  /// `sum`, `prod`, `min` or `max`. Elements start as 0, 1, or the highest or lowest finite value, and the
  /// last two kinds ignore NaN.
  ReduceKind kind = ReduceKind::sum;
  /// Drops a slice that has a negative index, where it would otherwise throw.
  bool skip_negative = false;
};

template <>
struct detail::Definition<ScatterNdParams> : HostDefinition<"ScatterNd"> {
  using Types = PlainNumbers;
  static constexpr int input_count = 2;

  static void check_setup(const ScatterNdParams& params, DataType /*type*/, Infos /*weights*/) {
    const ReduceKind kind = params.kind;
    require(kind == ReduceKind::sum || kind == ReduceKind::prod || kind == ReduceKind::min ||
                kind == ReduceKind::max,
            "kind is ", static_cast<int>(kind), ", expected sum, prod, min or max");
  }

  static Shape output_shape(const ScatterNdParams& params, const Operands& operands) {
    const Shape& updates = operands.inputs[0].shape;
    const Shape& indices = operands.inputs[1].shape;
    const int pick_rank = indices.rank() - 1;
    require(pick_rank >= 0 && indices.back() <= std::ssize(params.shape), "the indices have the shape ",
            indices, ", expected a last dimension of at most the ", params.shape.size(), " entries of shape");
    require(updates.rank() >= pick_rank && std::equal(indices.begin(), indices.end() - 1, updates.begin()),
            "the updates have the shape ", updates, ", expected a slice for each row of the indices ",
            indices);
    Shape output = table(params, indices);
    for (int axis = pick_rank; axis < updates.rank(); ++axis) output.push_back(updates[axis]);
    require(std::ssize(params.shape) <= output.rank() &&
                std::equal(params.shape.begin(), params.shape.end(), output.begin()),
            "shape is ", params.shape, ", expected the first dimensions of ", output);
    return output;
  }

  static void check_types(const ScatterNdParams& /*params*/, const Operands& operands, Infos outputs) {
    check_plain(operands.inputs[0], "the update tensor", operands.inputs[0].type);
    check_plain(outputs[0], "the output", operands.inputs[0].type);
    require.type_among<IndexTypes>(operands.inputs[1], "the index tensor");
  }

  /// The dimensions that a row of indices addresses.
  static Shape table(const ScatterNdParams& params, const Shape& indices) {
    return Shape(std::span(params.shape).first(indices.back()));
  }

  /// The slice of the output that a row of indices names, or -1 if it is dropped.
  template <class T>
  static Index target(const ScatterNdParams& params, const T* row, const Shape& table) {
    const bool dropped =
        params.skip_negative && std::any_of(row, row + table.rank(), [](T index) { return index < 0; });
    return dropped ? -1 : checked_position(name, row, table);
  }

  /// Calls `visit(start, fold)` with the value that elements start from and the function that updates one.
  template <class T, class Visit>
  static void visit_fold(ReduceKind kind, const Visit& visit) {
    using Limits = std::numeric_limits<T>;
    switch (kind) {
      case ReduceKind::sum:
        return visit(T{0}, [](Wrapping<T> a, Wrapping<T> b) { return static_cast<T>(a + b); });
      case ReduceKind::prod:
        return visit(T{1}, [](Wrapping<T> a, Wrapping<T> b) { return static_cast<T>(a * b); });
      case ReduceKind::min: return visit(Limits::max(), [](T a, T b) { return std::min(a, b); });
      default: return visit(Limits::lowest(), [](T a, T b) { return std::max(a, b); });
    }
  }

  static void reference(const ScatterNdParams& params, const ReferenceCall& call) {
    const AnyConstView& indices = call.inputs[1];
    const AnyView& output = call.outputs[0];
    const Shape addressed = table(params, indices.shape());
    const std::vector<Index> rows =
        centered_values<Index>(AnyConstView(indices.data(), {indices.type(), indices.shape()}));
    const Index slice = output.shape().size(addressed.rank(), output.rank());
    std::vector<Index> targets(indices.shape().size(0, indices.rank() - 1));
    for (Index pick = 0; Index & to : targets)
      to = target(params, rows.data() + pick++ * addressed.rank(), addressed);
    visit_type<Types>(output.type(), [&]<class T>(T) {
      visit_fold<T>(params.kind, [&](T start, auto fold) {
        std::fill_n(data_as<T>(output), output.size(), start);
        for (Index from = 0; from < call.inputs[0].shape().size(); ++from) {
          if (targets[from / slice] < 0) continue;
          T& element = data_as<T>(output)[targets[from / slice] * slice + from % slice];
          element = fold(element, data_as<T>(call.inputs[0])[from]);
        }
      });
    });
  }
};

/// The reverse of GatherNd: `scatter(updates, indices, output)` folds each slice of the updates into the
/// place that its row of the indices [..., K] names. With K = 1 it reduces segments. An index out of range
/// throws.
template <detail::TypeOf<ScatterNdParams> T, class Context = Cpu>
using ScatterNd = detail::GatherFunctor<ScatterNdParams, T, Context>;

}  // namespace weft::inline v1
