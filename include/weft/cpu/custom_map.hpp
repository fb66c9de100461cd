#pragma once

// A user's own elementwise function, run by the unary and the broadcast family on any backend. For
// `OpenCL`, include <weft/opencl.hpp> as well.

#include <concepts>
#include <memory>
#include <string>
#include <utility>

#include "weft/cpu/context.hpp"
#include "weft/detail/cpu/map/batch_row.hpp"
#include "weft/detail/families/map/definition.hpp"

#if WEFT_WITH_KERNELS
#include "weft/detail/cpu/map/kernel.hpp"
#endif

namespace weft::inline v1 {

/// Holds a copy of a function of `Arity` values of `xsimd::batch<float>`, such as
/// `[](auto x) { return x * x; }`. Several threads may call it at once.
template <int Arity>
class BatchFunction {
 public:
  BatchFunction() = default;

  template <class Function>
  requires(!std::same_as<Function, BatchFunction>) BatchFunction(Function function)
      : function_(std::make_shared<const Function>(std::move(function))),
        apply_([](const void* erased, const detail::MapRow& row) {
          detail::batch_row<float, Arity>(
              row, [&](auto... batches) { return (*static_cast<const Function*>(erased))(batches...); });
        }) {}

  explicit operator bool() const { return function_ != nullptr; }

 private:
  template <class>
  friend struct detail::CpuFunction;

  std::shared_ptr<const void> function_;
  void (*apply_)(const void* function, const detail::MapRow& row) = nullptr;
};

/// One function of real numbers, written twice. Half and quantised tensors are converted to float for it.
template <int Arity>
struct CustomMapParams {
  /// Always needed: `Reference` calls it too, and it fills the table of an 8-bit unary map on any backend.
  BatchFunction<Arity> cpu{};
  /// For `OpenCL`: an expression in OpenCL C, of the float `x`, or of the floats `a` and `b`.
  std::string opencl{};
};

using CustomUnaryParams = CustomMapParams<1>;
using CustomBinaryParams = CustomMapParams<2>;

template <int Arity>
struct detail::CpuFunction<CustomMapParams<Arity>> {
  static void row(const MapRow& row) {
    const BatchFunction<Arity>& function = row.context_as<CustomMapParams<Arity>>().cpu;
    function.apply_(function.function_.get(), row);
  }

  static MapRoutine routine(Features /*features*/, const CustomMapParams<Arity>& /*params*/,
                            DataType /*type*/) {
    return on_reals(row);
  }
};

template <int Arity>
struct detail::Definition<CustomMapParams<Arity>>
    : MapDefinition<CustomMapParams<Arity>, "CustomMap", Arity, RealTypes> {
  static void check_setup(const CustomMapParams<Arity>& params, DataType /*type*/, Infos /*weights*/) {
    Definition::require(static_cast<bool>(params.cpu), "cpu is empty, expected a function of xsimd batches");
  }

  static double element(const CustomMapParams<Arity>& params, double a, double b = 0) {
    const std::array arguments{static_cast<float>(a), static_cast<float>(b)};
    float result = 0;
    CpuFunction<CustomMapParams<Arity>>::row(
        {.inputs = {&arguments[0], &arguments[1]}, .output = &result, .count = 1, .context = &params});
    return result;
  }
};

/// Your function of each element. The output has the input's shape.
template <detail::TypeOf<CustomUnaryParams> T, class Backend = Cpu>
using CustomUnary = detail::UnaryFunctor<CustomUnaryParams, T, Backend>;

/// Your function of `a` and `b`. The inputs broadcast against each other.
template <detail::TypeOf<CustomBinaryParams> T, class Backend = Cpu>
using CustomBinary = detail::BinaryFunctor<CustomBinaryParams, T, Backend>;

}  // namespace weft::inline v1
