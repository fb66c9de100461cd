#pragma once

// The unary and broadcast maps on OpenCL. Their expressions are in codegen/families/map.py.

#include <array>
#include <bit>
#include <string>
#include <string_view>
#include <vector>

#include "weft/detail/families/map/any_map.hpp"
#include "weft/detail/families/map/conversion.hpp"
#include "weft/detail/opencl/map/launch.hpp"
#include "weft/ops/activation.hpp"
#include "weft/ops/batch_normalization.hpp"
#include "weft/ops/cast.hpp"
#include "weft/ops/div.hpp"
#include "weft/ops/fill.hpp"
#include "weft/ops/remainder.hpp"
#include "weft/ops/select.hpp"

namespace weft::inline v1::detail {

inline DeviceFunction function_named(std::string_view name, DataType type) {
  return is_plain_integer(type) ? DeviceFunction::of_integers(name) : DeviceFunction::of_reals(name);
}

template <MapParams Params>
DeviceFunction device_function([[maybe_unused]] const Params& params, [[maybe_unused]] DataType type) {
  if constexpr (requires { params.opencl; }) {
    Definition<Params>::require(!params.opencl.empty(), "opencl is empty, expected an expression");
    return DeviceFunction::custom(params.opencl);
  } else if constexpr (requires { params.kind; }) {
    return function_named(text(Definition<Params>::name, '.', params.kind), type);
  } else {
    return function_named(Definition<Params>::name, type);
  }
}

inline DeviceFunction device_function(const ActivationParams& params, DataType type) {
  DeviceFunction function = device_function<ActivationParams>(params, type);
  function.params = {params.alpha, params.beta, params.bias, {params.min, params.max}};
  return function;
}

inline DeviceFunction device_function(const DivParams& params, DataType type) {
  return function_named(params.truncate && is_plain_integer(type) ? "Div.truncate" : "Div", type);
}

inline DeviceFunction device_function(const RemainderParams& params, DataType type) {
  return function_named(params.truncate ? "Remainder.truncate" : "Remainder", type);
}

/// A map's own function, unless its plan has an exact sum in the place of that.
inline DeviceFunction function_in(const MapPlan& plan, const DeviceFunction& own) {
  if (!plan.sum) return own;
  return DeviceFunction::of_reals(is_8bit(plan.inputs[0].type) ? "sum_of_8_bits" : "sum_of_16_bits");
}

/// The function of a Cast that saturates, to or from a real type.
inline DeviceFunction real_cast(const MapPlan& plan) {
  return DeviceFunction::of_reals(plan.has_quantized_output() ? "truncate" : "identity");
}

class DeviceMap {
 public:
  DeviceMap(const OpenCL& gpu, const MapParams auto& params, Weights /*weights*/, DataType type)
      : map_(params), function_(device_function(params, type)), launch_(gpu) {}

  void plan(Infos inputs, Infos outputs) {
    if (ByteTable::suits(inputs, outputs[0])) return launch_.plan_table(inputs[0], outputs[0], map_);
    const MapPlan plan = map_.plan(inputs, outputs[0]);
    launch_.plan(plan, function_in(plan, function_));
  }

  void run(const Call<OpenCL>& call) { launch_.run(call); }
  std::string_view variant() const { return launch_.variant(); }

 private:
  AnyMap map_;
  DeviceFunction function_;
  MapLaunch launch_;
};

class DeviceConversion {
 public:
  DeviceConversion(const OpenCL& gpu, const ConversionParams auto& /*params*/, Weights /*weights*/)
      : launch_(gpu) {}

  void plan(Infos inputs, Infos outputs) {
    if (ByteTable::suits(inputs, outputs[0]))
      return launch_.plan_table(inputs[0], outputs[0], &reference_conversion);
    const MapPlan plan = plan_conversion(inputs[0], outputs[0], factors_);
    if (!factors_.empty() && factors_ != uploaded_) {
      device_factors_ = upload_values(launch_.gpu(), factors_);
      uploaded_ = factors_;
    }
    launch_.plan(plan, DeviceFunction::of_reals(factors_.empty() ? "identity" : "Mul"));
  }

  void run(const Call<OpenCL>& call) { launch_.run(call, {&device_factors_, 1}); }
  std::string_view variant() const { return launch_.variant(); }

 private:
  MapLaunch launch_;
  std::vector<float> factors_;
  /// What `device_factors_` holds.
  std::vector<float> uploaded_;
  AnyDeviceTensor device_factors_;
};

class DeviceBatchNormalization {
 public:
  DeviceBatchNormalization(const OpenCL& gpu, const BatchNormalizationParams& params, Weights weights)
      : params_(params), launch_(gpu) {
    const Op::Affine affine = Op::affine(params, weights);
    affine_ = {upload_values(gpu, affine.scale), upload_values(gpu, affine.shift)};
  }

  void plan(Infos inputs, Infos outputs) {
    launch_.plan(Op::plan(params_, inputs[0], outputs[0]), DeviceFunction::of_reals(Op::name));
  }
  void run(const Call<OpenCL>& call) { launch_.run(call, affine_); }

 private:
  using Op = Definition<BatchNormalizationParams>;

  BatchNormalizationParams params_;
  MapLaunch launch_;
  std::array<AnyDeviceTensor, 2> affine_;
};

/// A plan that moves elements as plain integers of their size.
inline MapPlan plan_of_words(Infos inputs, const TensorInfo& output) {
  const auto word = [](DataType type) {
    constexpr std::array words{DataType::uint8, DataType::uint16, DataType::int32, DataType::int64};
    return words[std::countr_zero(size_of(type))];
  };
  MapPlan plan(inputs, output);
  for (int input = 0; input < plan.arity; ++input) plan.inputs[input].type = word(inputs[input].type);
  plan.output.type = word(output.type);
  return plan;
}

inline void plan_map(MapLaunch& launch, const SelectParams& /*params*/, Infos inputs,
                     const TensorInfo& output) {
  launch.plan(plan_of_words(inputs, output), DeviceFunction::of_integers("Select"));
}

inline void plan_map(MapLaunch& launch, const FillParams& params, Infos inputs, const TensorInfo& output) {
  DeviceFunction function = DeviceFunction::of_integers("Fill");
  function.pattern = Definition<FillParams>::pattern(params, output);
  launch.plan(plan_of_words(inputs, output), function);
}

inline void plan_map(MapLaunch& launch, const CastParams& params, Infos inputs, const TensorInfo& output) {
  const MapPlan plan = Definition<CastParams>::plan(inputs[0], output);
  if (Definition<CastParams>::wraps(params, inputs[0].type, output.type)) {
    launch.plan(plan, DeviceFunction::of_integers("identity"));
  } else if (is_plain_integer(inputs[0].type) && is_plain_integer(output.type)) {
    const auto* const narrowing = output.type == DataType::int32 ? "saturate" : "is_not_zero";
    launch.plan(plan, DeviceFunction::of_integers(output.type == DataType::int64 ? "identity" : narrowing));
  } else {
    launch.plan(plan, real_cast(plan));
  }
}

/// An operator whose function depends on its tensors' types, and is chosen by `plan_map`.
template <class Params>
class DeviceMapOfAnyTypes {
 public:
  DeviceMapOfAnyTypes(const OpenCL& gpu, const Params& params, Weights /*weights*/)
      : params_(params), launch_(gpu) {}

  void plan(Infos inputs, Infos outputs) { plan_map(launch_, params_, inputs, outputs[0]); }
  void run(const Call<OpenCL>& call) { launch_.run(call); }

 private:
  Params params_;
  MapLaunch launch_;
};

template <MapParams Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel = DeviceMap;
};

template <ConversionParams Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel = DeviceConversion;
};

template <class T>
struct Implementation<BatchNormalizationParams, T, OpenCL> {
  using Kernel = DeviceBatchNormalization;
};

template <OneOf<TypeList<CastParams, FillParams, SelectParams>> Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel = DeviceMapOfAnyTypes<Params>;
};

}  // namespace weft::inline v1::detail
