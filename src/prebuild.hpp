#pragma once

// A program that links weft::compiled sees only declarations of `rules_of` and `kernel_factory`. A unit of
// the library instantiates one of the templates here on a list of operators, which takes the address of each
// such function and so has the compiler emit it. Nothing refers to the tables, so a linker keeps only what is
// called.

#include <array>

#include "weft/ops.hpp"

namespace weft::inline v1::detail {

template <class Operators>
struct PrebuiltRules;

template <class... Params>
struct PrebuiltRules<TypeList<Params...>> {
  static inline std::array functions{&rules_of<Params>...};
};

template <class Context, class Operators>
struct PrebuiltKernels;

template <class Context, class... Params>
struct PrebuiltKernels<Context, TypeList<Params...>> {
  using Function = KernelFactory<Context> (*)();
  using Functions = std::array<Function, data_types(AllTypes{}).size()>;

  template <class Operator, class... Types>
  static constexpr Functions for_types(TypeList<Types...> /*types*/) {
    return {&kernel_factory<Operator, Types, Context>...};
  }

  static inline std::array functions{for_types<Params>(typename Definition<Params>::Types{})...};
};

}  // namespace weft::inline v1::detail
