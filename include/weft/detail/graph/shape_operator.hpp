#pragma once

#include "weft/graph/sizes.hpp"

namespace weft::inline v1 {
class Backend;
}

namespace weft::inline v1::detail {

/// A tensor that follows from sizes alone, such as a shape or a range. It is made by `with_sizes`, whose
/// function writes `value`, so it has no kernel and never reads the elements of its inputs.
struct ShapeParams {
  /// Before any size is known, it gives the type and the rank.
  AnyTensor value{};
  /// Whether the value's own shape stays as it is, whatever the sizes.
  bool has_fixed_size = true;
  /// The host's loops for what is then computed from the value. Carrying them here spares other graphs their
  /// code.
  const Backend* arithmetic = nullptr;
  /// Whether the layer is there for the error that its function may raise, and so stays though nothing reads
  /// it.
  bool is_check = false;
};

template <>
struct Definition<ShapeParams> : Defaults<"Shape"> {
  using Types = AllTypes;
  static constexpr int input_count = variadic;

  static void check_types(const ShapeParams& /*params*/, const Operands& /*operands*/, Infos /*outputs*/) {}
  static Shape output_shape(const ShapeParams& params, const Operands& /*operands*/) {
    return params.value.shape();
  }
  static DataType output_type(const ShapeParams& params, const Operands& /*operands*/, int /*index*/) {
    return params.value.type();
  }
};

}  // namespace weft::inline v1::detail
