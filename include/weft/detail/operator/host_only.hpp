#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "weft/detail/operator/functor.hpp"

namespace weft::inline v1::detail {

/// The base of the definitions of the operators that have no kernel for a device.
template <Name Title>
struct HostDefinition : Defaults<Title> {
  static constexpr bool host_only = true;

 protected:
  /// For a tensor of indices, or one whose stored values are computed with as they are.
  static void check_plain(const TensorInfo& tensor, std::string_view role, DataType type) {
    Defaults<Title>::require.type(tensor, role, type);
    Defaults<Title>::require(!tensor.quantization.is_quantized(), role, " has ", tensor.quantization,
                             ", expected none");
  }
};

/// The types that scatters and scans compute in.
using PlainNumbers = TypeList<float, std::int32_t, std::int64_t>;

/// The type in which a sum or a product of `T` is defined. An integer loses its sign, so that overflow wraps.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, std::uint64_t, T>;

}  // namespace weft::inline v1::detail
