#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "weft/detail/families/copy/definition.hpp"

namespace weft::inline v1::detail {

using IndexTypes = TypeList<std::int32_t, std::int64_t>;

/// The model of the gather family. The input is [batches, outer, ...table, slice] and the indices are
/// [batches, picks, the table's rank]. Each pick chooses one slice, so the output is
/// [batches, outer, picks, slice].
struct Gathering {
  Index batches = 1;
  Index outer = 1;
  Shape table{};
  Index picks = 1;
  Index slice = 1;
};

/// The words before the two numbers in the message about an index.
inline constexpr const char* bad_index_found = ": an index is ";
inline constexpr const char* bad_index_limit = ", expected at least 0 and below ";

inline void check_index(std::string_view name, Index index, Index length) {
  require(index >= 0 && index < length, name, bad_index_found, index, bad_index_limit, length);
}

/// The row-major position in a table that a row of indices names, after a check of each.
template <class T>
Index checked_position(std::string_view name, const T* indices, const Shape& table) {
  Index position = 0;
  for (const Index length : table) {
    check_index(name, *indices, length);
    position = position * length + *indices++;
  }
  return position;
}

/// The base of Gather and GatherNd. Their definitions give `gathering(params, input shape, indices' shape)`
/// for the backends, which their reference loops never use.
template <Name Title>
struct GatherDefinition : MovementDefinition<Title> {
  using MovementDefinition<Title>::require;

  static constexpr int input_count = 2;

  static void check_types(const auto& /*params*/, const Operands& operands, Infos outputs) {
    MovementDefinition<Title>::check_copy(operands.inputs[0], outputs[0]);
    require.template type_among<IndexTypes>(operands.inputs[1], "the index tensor");
  }

 protected:
  /// Dimensions `first` up to `last` of a shape.
  struct Axes {
    const Shape& shape;
    int first;
    int last;
  };

  static Shape joined(std::initializer_list<Axes> parts) {
    Shape shape;
    for (const Axes& part : parts) {
      require(shape.rank() + part.last - part.first <= Shape::max_rank,
              "the input and the indices give too many axes, expected at most ", Shape::max_rank);
      for (int axis = part.first; axis < part.last; ++axis) shape.push_back(part.shape[axis]);
    }
    return shape;
  }

  /// The indices, after a check of each against the length that it cycles to.
  static std::vector<Index> checked_indices(const AnyConstView& indices, const Shape& lengths) {
    std::vector<Index> values;
    visit_type<IndexTypes>(indices.type(), [&]<class T>(T) {
      values.assign(data_as<T>(indices), data_as<T>(indices) + indices.size());
    });
    for (Index at = 0; at < std::ssize(values); ++at) {
      check_index(require.name, values[at], lengths[static_cast<int>(at % lengths.rank())]);
    }
    return values;
  }
};

/// The parameters of an operator of the gather family.
template <class Params>
concept Gathers = requires(const Params& params, const Shape& shape) {
  Definition<Params>::gathering(params, shape, shape);
};

/// An operator of the gather family with its type erased.
class GatherPlanner {
 public:
  template <Gathers Params>
  GatherPlanner(const Params& params)
      : operation_(params), gathering_([](const Operation& operation, Infos inputs) {
          return Definition<Params>::gathering(*operation.get_if<Params>(), inputs[0].shape, inputs[1].shape);
        }) {}

  std::string_view name() const { return operation_.name(); }
  Gathering plan(Infos inputs) const { return gathering_(operation_, inputs); }

 private:
  Operation operation_;
  Gathering (*gathering_)(const Operation&, Infos inputs);
};

/// `op(input, indices, output)`, with int32 or int64 indices.
template <class Params, class T, class Context>
class GatherFunctor : public BinaryFunctor<Params, T, Context, T, std::int32_t> {
  using Base = BinaryFunctor<Params, T, Context, T, std::int32_t>;

  template <class U>
  using View = typename Context::template View<U>;

 public:
  explicit GatherFunctor(const Context& context, const Params& params = {}) : Base(context, params) {}

  using Base::prepare;
  using Base::operator();

  void prepare(const View<const T>& input, const View<const std::int64_t>& indices, const View<T>& output) {
    prepare(input.info(), indices.info(), output.info());
  }

  void operator()(const View<const T>& input, const View<const std::int64_t>& indices,
                  const View<T>& output) {
    this->erased()(std::array<InputOf<Context>, 2>{input, indices}, std::array<OutputOf<Context>, 1>{output});
  }
};

}  // namespace weft::inline v1::detail
