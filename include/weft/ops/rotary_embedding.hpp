#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "weft/detail/families/attention/layout.hpp"
#include "weft/detail/operator/elements.hpp"
#include "weft/detail/operator/functor.hpp"

namespace weft::inline v1 {

struct RotaryEmbeddingParams {
  /// Only an input of rank 3 needs this.
  int heads = 0;
  /// Whether a pair is two neighbours, and not one element from each half of what is rotated.
  bool interleaved = false;
  /// Whether the tables have an entry for each element, and not for each pair.
  bool per_element = false;
};

namespace detail {

inline constexpr const char* bad_position_found = "RotaryEmbedding: a position is ";
inline constexpr const char* bad_position_limit = ", expected one from 0 and below ";

/// The input as rows of `size` elements that are counted along three axes, and the angles of each row.
struct Rotation {
  std::array<Index, 3> extents{};
  /// In rows of the tables or, if there are positions, in those.
  std::array<Index, 3> strides{};
  Index size = 0;
  Index pairs = 0;
  Index table_rows = 0;
  Index table_width = 0;

  Index rows() const { return extents[0] * extents[1] * extents[2]; }

  /// Where a row's cosines and sines start.
  Index angles_of(Index row, std::span<const AnyConstView> inputs) const {
    const Index outer = row / extents[2];
    Index at =
        outer / extents[1] * strides[0] + outer % extents[1] * strides[1] + row % extents[2] * strides[2];
    if (inputs.size() == 4) at = position(inputs[3], at);
    return at * table_width;
  }

  Index position(const AnyConstView& positions, Index at) const {
    const bool is_narrow = positions.type() == DataType::int32;
    const Index found = is_narrow ? data_as<std::int32_t>(positions)[at] : data_as<Index>(positions)[at];
    require(found >= 0 && found < table_rows, bad_position_found, found, bad_position_limit, table_rows);
    return found;
  }
};

template <>
struct Definition<RotaryEmbeddingParams> : Defaults<"RotaryEmbedding"> {
  using Params = RotaryEmbeddingParams;
  using Types = FloatTypes;
  static constexpr int input_count = variadic;
  static constexpr bool in_place = true;

  static Shape output_shape(const Params& params, const Operands& operands) {
    rotation(params, operands.inputs);
    return operands.inputs[0].shape;
  }

  static void check_types(const Params& params, const Operands& operands, Infos outputs) {
    check_count(operands.inputs);
    Defaults::check_types(params, {operands.inputs.first(3)}, outputs);
    if (operands.inputs.size() == 4)
      require.type_among<TypeList<std::int32_t, std::int64_t>>(operands.inputs[3], "the positions");
  }

  static Rotation rotation(const Params& params, Infos inputs) {
    check_count(inputs);
    const auto input = HeadTensor::of(require, inputs[0].shape, params.heads, "the input");
    const Shape& table = inputs[1].shape;
    const bool has_positions = inputs.size() == 4;
    require.shape(inputs[2], "the table of sines", table);
    require(table.rank() >= 2 && table.rank() <= (has_positions ? 2 : 4), "the tables have the shape ", table,
            has_positions ? ", expected rank 2" : ", expected rank 2 to 4");
    const Index rotated = params.per_element ? table.back() : 2 * table.back();
    require(rotated % 2 == 0 && rotated <= input.size, "the tables rotate ", rotated,
            " elements, expected an even number of at most ", input.size);

    const Shape index = has_positions ? inputs[3].shape : Shape(std::span(table.begin(), table.end() - 1));
    const int rank = index.rank();
    require(rank >= 1 && rank <= 3, "the positions have the shape ", index, ", expected rank 1 to 3");
    const Index batch = rank > 1 ? index[0] : 1;
    const Index heads = rank > 2 ? index[1] : 1;
    const Index steps = index.back();
    const auto stride = [&](Index extent, Index wanted, Index dense_stride) {
      require(extent == 1 || extent == wanted, "the angles are given for ", index,
              ", expected a shape that broadcasts to the steps of ", inputs[0].shape);
      return extent == 1 ? 0 : dense_stride;
    };
    Rotation rotation{.extents = {input.batch, input.heads, input.steps},
                      .strides = {stride(batch, input.batch, heads * steps),
                                  stride(heads, input.heads, steps), stride(steps, input.steps, 1)},
                      .size = input.size,
                      .pairs = rotated / 2,
                      .table_rows = table[0],
                      .table_width = table.back()};
    if (input.steps_first) {
      std::swap(rotation.extents[1], rotation.extents[2]);
      std::swap(rotation.strides[1], rotation.strides[2]);
    }
    return rotation;
  }

  static void reference(const Params& params, const ReferenceCall& call) {
    std::vector<TensorInfo> infos;
    for (const AnyConstView& input : call.inputs) infos.push_back(input.info());
    const Rotation at = rotation(params, infos);
    const std::vector<float> input = real_values(call.inputs[0]);
    const std::vector<float> cosines = real_values(call.inputs[1]);
    const std::vector<float> sines = real_values(call.inputs[2]);
    for (Index position = 0; position < std::ssize(input); ++position) {
      const Index item = position % at.size;
      double value = input[position];
      if (item < 2 * at.pairs) {
        const Index pair = params.interleaved ? item / 2 : item % at.pairs;
        const bool is_first = params.interleaved ? item % 2 == 0 : item < at.pairs;
        const Index distance = params.interleaved ? 1 : at.pairs;
        const double turned = is_first ? -input[position + distance] : input[position - distance];
        const Index angle =
            at.angles_of(position / at.size, call.inputs) + (params.per_element ? item : pair);
        value = value * cosines[angle] + turned * sines[angle];
      }
      store_real(call.outputs[0], position, static_cast<float>(value));
    }
  }

 private:
  static void check_count(Infos inputs) {
    require(inputs.size() == 3 || inputs.size() == 4, "found ", inputs.size(),
            " inputs, expected a tensor, cosines, sines and optional positions");
  }
};

}  // namespace detail

/// Turns each pair `(a, b)` of a head's elements into `(a * cos - b * sin, b * cos + a * sin)`.
///
/// The input is [batch, steps, heads * size] or [batch, heads, steps, size]. The tables are [steps, pairs],
/// [batch, steps, pairs] or [batch, heads, steps, pairs], and broadcast. With positions, which are int32 or
/// int64 of the shape [steps] or [batch, steps], the tables have a row for each position. Elements past the
/// tables' pairs stay as they are.
template <detail::TypeOf<RotaryEmbeddingParams> T, class Context = Cpu>
class RotaryEmbedding : public detail::BasicFunctor<RotaryEmbeddingParams, Context, T, T, T, T> {
  using Base = detail::BasicFunctor<RotaryEmbeddingParams, Context, T, T, T, T>;
  using Input = typename Context::template View<const T>;

 public:
  WEFT_INLINE explicit RotaryEmbedding(const Context& context, const RotaryEmbeddingParams& params = {})
      : Base(context, params) {}

  using Base::operator();

  void operator()(const Input& input, const Input& cosines, const Input& sines,
                  const detail::InputOf<Context>& positions,
                  const typename Context::template View<T>& output) {
    this->erased()(std::array<detail::InputOf<Context>, 4>{input, cosines, sines, positions},
                   std::array<detail::OutputOf<Context>, 1>{output});
  }
};

}  // namespace weft::inline v1
