#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "weft/detail/families/map/mixed_chain.hpp"
#include "weft/detail/opencl/map/kernel.hpp"

namespace weft::inline v1::detail {

/// One map of a chain, as the kernels' `Link`. It follows the map's `MapPlan`.
struct DeviceLink {
  /// The sources below these are the kernel's three values.
  static constexpr int previous = MixedChainParams::previous;
  static constexpr int own_scalar = MixedChainParams::own_scalar;

  /// How a result is rounded. An entry of `table` stands for the whole map.
  enum class Result : std::int32_t { to_float, to_half, to_steps, signed_entry, unsigned_entry };

  struct Input {
    std::int32_t source = previous;
    float zero_point = 0;
    float scale = 1;
  };

  std::array<Input, 2> inputs{};
  float scalar = 0;
  std::int32_t function = 0;
  DeviceFunction::Params params{};
  QuantizedSum sum{};
  Result result = Result::to_float;
  Clamp activation{};
  float multiplier = 1;
  Rounding rounding{};
  /// Whether the previous result becomes the first of the three values, which the links of a layer share.
  std::int32_t starts_layer = 0;
  /// Whether the previous result is stored too.
  std::int32_t keeps_previous = 0;
  ByteTable::Entries table{};
};

/// Turns elementwise layers, and chains of them, into links on the device. See kernels_cl/parts/links.cl.j2.
class LinkList {
 public:
  /// Whether `append` takes a layer.
  static bool takes(const Operation& operation, Infos inputs, const TensorInfo& result) {
    bool is_known =
        operation.get_if<MapChainParams>() != nullptr || operation.get_if<MixedChainParams>() != nullptr;
    visit_mixed_link(
        operation, [&](const auto& /*params*/) { is_known = true; }, MapOperators{});
    return is_known && is_linkable(result) && std::all_of(inputs.begin(), inputs.end(), is_linkable);
  }

  void clear() { links_.clear(); }
  int size() const { return static_cast<int>(links_.size()); }

  /// Adds a layer whose inputs are the kernel's values `sources`. Returns its first link.
  DeviceLink& append(const Operation& operation, Infos inputs, std::span<const int> sources,
                     const TensorInfo& result) {
    const std::size_t first = links_.size();
    TensorInfo previous;
    for (const MixedChainParams::Link& link : links_of(operation, std::ssize(inputs), result)) {
      DeviceLink& added = links_.emplace_back();
      std::vector<TensorInfo> operands;
      for (const int operand : link.operands) {
        const bool is_input = operand < DeviceLink::previous;
        added.inputs[operands.size()].source = is_input ? sources[operand] : operand;
        const TensorInfo& own = operand == DeviceLink::own_scalar ? link.scalar->info() : previous;
        operands.push_back(as_scalar(is_input ? inputs[operand] : own));
      }
      if (link.scalar) added.scalar = load_element<float>(*link.scalar, 0);
      previous = as_scalar(link.result);
      visit_mixed_link(
          link.operation, [&](const auto& params) { describe(added, params, operands, previous); },
          MapOperators{});
    }
    return links_[first];
  }

  /// The kernels' COSTLY_LINKS.
  Index costly_functions() const {
    Index bits = 0;
    for (const DeviceLink& link : links_) {
      const Index costly = link.function - std::ssize(generated::map_arithmetic);
      if (costly >= 0) bits |= Index{1} << costly;
    }
    return bits;
  }

  /// Comes after the last `append`. Links that the device has already are not sent again.
  void upload(const OpenCL& gpu) {
    const auto* const first = reinterpret_cast<const std::uint8_t*>(links_.data());
    const std::span bytes(first, links_.size() * sizeof(DeviceLink));
    if (std::ranges::equal(bytes, uploaded_)) return;
    std::vector<std::uint8_t> copy(bytes.begin(), bytes.end());
    on_device_ = upload_values(gpu, copy);
    uploaded_ = std::move(copy);
  }

  const AnyDeviceTensor& on_device() const { return on_device_; }

 private:
  static TensorInfo as_scalar(const TensorInfo& info) { return {info.type, {}, info.quantization}; }

  static std::vector<MixedChainParams::Link> links_of(const Operation& operation, Index arity,
                                                      const TensorInfo& result) {
    if (const auto* const mixed = operation.get_if<MixedChainParams>()) return mixed->links;
    const auto* const chain = operation.get_if<MapChainParams>();
    if (chain == nullptr)
      return {{operation, arity == 1 ? std::vector{0} : std::vector{0, 1}, result, nullptr}};
    std::vector<MixedChainParams::Link> links;
    for (const MapChainParams::Link& link : chain->links)
      links.push_back({link.operation, link.operands, result, nullptr});
    return links;
  }

  static void follow_plan(DeviceLink& link, const MapPlan& plan, const DeviceFunction& function) {
    for (int index = 0; index < plan.arity; ++index) {
      link.inputs[index].zero_point = static_cast<float>(plan.inputs[index].zero_point);
      link.inputs[index].scale = plan.inputs[index].scale;
    }
    link.function = function.row_in_chain();
    link.params = function.params;
    link.sum = plan.sum.value_or(QuantizedSum{});
    if (plan.output.type == DataType::float16) link.result = DeviceLink::Result::to_half;
    if (plan.has_quantized_output()) link.result = DeviceLink::Result::to_steps;
    link.activation = plan.output.activation;
    link.multiplier = plan.output.multiplier;
    link.rounding = plan.output.rounding;
  }

  static void tabulate(DeviceLink& link, const TensorInfo& input, const TensorInfo& result,
                       FunctionRef<void(const ReferenceCall&)> reference) {
    ByteTable table;
    table.update(input, result, reference);
    link.table = table.entries();
    link.result =
        result.type == DataType::int8 ? DeviceLink::Result::signed_entry : DeviceLink::Result::unsigned_entry;
  }

  static void describe(DeviceLink& link, const MapParams auto& params, Infos inputs,
                       const TensorInfo& result) {
    describe_map(link, AnyMap(params), device_function(params, inputs[0].type), inputs, result);
  }

  static void describe_map(DeviceLink& link, const AnyMap& map, const DeviceFunction& function, Infos inputs,
                           const TensorInfo& result) {
    if (ByteTable::suits(inputs, result)) return tabulate(link, inputs[0], result, map);
    const MapPlan plan = map.plan(inputs, result);
    follow_plan(link, plan, function_in(plan, function));
  }

  static void describe(DeviceLink& link, const ConversionParams auto& /*params*/, Infos inputs,
                       const TensorInfo& result) {
    if (ByteTable::suits(inputs, result)) return tabulate(link, inputs[0], result, &reference_conversion);
    std::vector<float> no_factors;
    follow_plan(link, plan_conversion(inputs[0], result, no_factors), DeviceFunction::of_reals("identity"));
  }

  static void describe(DeviceLink& link, const CastParams& params, Infos inputs, const TensorInfo& result) {
    const MapPlan plan = Definition<CastParams>::plan(inputs[0], result);
    if (!Definition<CastParams>::wraps(params, inputs[0].type, result.type))
      return follow_plan(link, plan, real_cast(plan));
    const IntegerRange range = integer_range(result.type);
    const auto span = static_cast<float>(range.max - range.min + 1);
    DeviceFunction wrap = DeviceFunction::of_reals("wrap");
    wrap.params = {.alpha = span, .beta = 1 / span, .bias = static_cast<float>(range.min)};
    follow_plan(link, plan, wrap);
  }

  std::vector<DeviceLink> links_;
  std::vector<std::uint8_t> uploaded_;
  AnyDeviceTensor on_device_;
};

}  // namespace weft::inline v1::detail
