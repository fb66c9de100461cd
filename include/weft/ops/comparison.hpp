#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

enum class ComparisonKind : std::uint8_t { equal, not_equal, greater, greater_equal, less, less_equal };

constexpr std::string_view to_string(ComparisonKind kind) {
  constexpr std::array names{"equal", "not_equal", "greater", "greater_equal", "less", "less_equal"};
  return names[static_cast<std::size_t>(kind)];
}

struct ComparisonParams {
  ComparisonKind kind = ComparisonKind::equal;

  bool operator==(const ComparisonParams&) const = default;
};

template <>
struct detail::Definition<ComparisonParams> : BinaryMapDefinition<ComparisonParams, "Comparison", AllTypes> {
  using OutputTypes = LogicalTypes;

  static void check_setup(const ComparisonParams& params, DataType /*type*/, Infos /*weights*/) {
    require(params.kind <= ComparisonKind::less_equal, "kind is ", static_cast<int>(params.kind),
            ", expected a ComparisonKind");
  }

  static DataType output_type(const ComparisonParams& /*params*/, const Operands& /*operands*/,
                              int /*index*/) {
    return DataType::boolean;
  }

  static bool element(const ComparisonParams& params, auto a, auto b) {
    switch (params.kind) {
      case ComparisonKind::equal: return a == b;
      case ComparisonKind::not_equal: return a != b;
      case ComparisonKind::greater: return a > b;
      case ComparisonKind::greater_equal: return a >= b;
      case ComparisonKind::less: return a < b;
      default: return a <= b;
    }
  }
};

/// Compares the real values of `a` and `b`, which broadcast against each other, and gives booleans.
template <detail::TypeOf<ComparisonParams> T, class Context = Cpu>
using Comparison = detail::BinaryFunctor<ComparisonParams, T, Context, bool>;

}  // namespace weft::inline v1
