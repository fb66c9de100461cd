#pragma once

#include <string_view>

#include "weft/core/tensor_info.hpp"

namespace weft::inline v1::detail {

/// Validates an operator's arguments, and starts each message with the operator's name.
struct Checker {
  std::string_view name;

  template <class... Parts>
  WEFT_INLINE void operator()(bool condition, const Parts&... parts) const {
    require(condition, name, ": ", parts...);
  }

  void rank(const TensorInfo& tensor, std::string_view role, int expected) const {
    (*this)(tensor.shape.rank() == expected, role, " has the shape ", tensor.shape, ", expected rank ",
            expected);
  }

  void shape(const TensorInfo& tensor, std::string_view role, const Shape& expected) const {
    (*this)(tensor.shape == expected, role, " has the shape ", tensor.shape, ", expected ", expected);
  }

  void type(const TensorInfo& tensor, std::string_view role, DataType expected) const {
    (*this)(tensor.type == expected, role, " has the type ", tensor.type, ", expected ", expected);
  }

  template <class List>
  void type_among(const TensorInfo& tensor, std::string_view role) const {
    constexpr auto types = data_types(List{});
    (*this)(std::find(types.begin(), types.end(), tensor.type) != types.end(), role, " has the type ",
            tensor.type, ", expected one of ", types);
  }

  void per_tensor(const TensorInfo& tensor, std::string_view role) const {
    (*this)(!tensor.quantization.is_per_channel(), role, " has ", tensor.quantization,
            ", expected a single scale");
  }

  void no_blocks(const TensorInfo& tensor, std::string_view role) const {
    (*this)(!tensor.quantization.has_blocks(), role, " has ", tensor.quantization,
            ", expected that only of the weights of a fully connected layer");
  }

  void positive(Index value, std::string_view role) const {
    (*this)(value > 0, role, " is ", value, ", expected at least 1");
  }

  /// Returns the axis counted from the front; a negative one counts from the back.
  int axis(int axis, int rank) const {
    (*this)(axis >= -rank && axis < rank, "axis is ", axis, ", expected ", -rank, " to ", rank - 1,
            " for rank ", rank);
    return axis < 0 ? axis + rank : axis;
  }
};

}  // namespace weft::inline v1::detail
