#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <string_view>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

/// Each is the function of that name in <cmath>.
enum class MathFunctionKind : std::uint8_t {
  ceil,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  asinh,
  acosh,
  atanh,
  log1p,
  expm1
};

constexpr std::string_view to_string(MathFunctionKind kind) {
  constexpr std::array names{"ceil", "tan",   "asin",  "acos",  "atan",  "sinh",
                             "cosh", "asinh", "acosh", "atanh", "log1p", "expm1"};
  return names[static_cast<std::size_t>(kind)];
}

struct MathFunctionParams {
  MathFunctionKind kind = MathFunctionKind::ceil;

  bool operator==(const MathFunctionParams&) const = default;
};

template <>
struct detail::Definition<MathFunctionParams> : UnaryMapDefinition<MathFunctionParams, "MathFunction"> {
  static void check_setup(const MathFunctionParams& params, DataType /*type*/, Infos /*weights*/) {
    require(params.kind <= MathFunctionKind::expm1, "kind is ", static_cast<int>(params.kind),
            ", expected a MathFunctionKind");
  }

  template <class Real>
  static Real element(const MathFunctionParams& params, Real x) {
    switch (params.kind) {
      case MathFunctionKind::ceil: return std::ceil(x);
      case MathFunctionKind::tan: return std::tan(x);
      case MathFunctionKind::asin: return std::asin(x);
      case MathFunctionKind::acos: return std::acos(x);
      case MathFunctionKind::atan: return std::atan(x);
      case MathFunctionKind::sinh: return std::sinh(x);
      case MathFunctionKind::cosh: return std::cosh(x);
      case MathFunctionKind::asinh: return std::asinh(x);
      case MathFunctionKind::acosh: return std::acosh(x);
      case MathFunctionKind::atanh: return std::atanh(x);
      case MathFunctionKind::log1p: return std::log1p(x);
      default: return std::expm1(x);
    }
  }
};

/// One of the functions on which models spend too little time for it to have a vector kernel: `Cpu` calls the
/// C library for each element. The output has the input's shape.
template <detail::TypeOf<MathFunctionParams> T, class Context = Cpu>
using MathFunction = detail::UnaryFunctor<MathFunctionParams, T, Context>;

}  // namespace weft::inline v1
