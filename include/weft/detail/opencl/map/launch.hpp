#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "weft/detail/families/map/byte_table.hpp"
#include "weft/detail/families/map/plan.hpp"
#include "weft/detail/opencl/generated/map.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"

namespace weft::inline v1::detail {

/// A row of one of the tables in codegen/families/map.py, with the constants that it reads.
struct DeviceFunction {
  struct Params {
    float alpha = 0;
    float beta = 0;
    float bias = 0;
    Clamp range{};
  };

  std::string_view table{};
  int row = 0;
  Params params{};
  std::uint64_t pattern = 0;
  /// The whole program, for a function that is in no table.
  std::shared_ptr<const std::string> source{};

  static DeviceFunction of_integers(std::string_view name) {
    return existing(find("integer", generated::map_integer, name), name);
  }

  static DeviceFunction of_reals(std::string_view name) {
    std::optional<DeviceFunction> found = find("arithmetic", generated::map_arithmetic, name);
    if (!found) found = find("exponential", generated::map_exponential, name);
    if (!found) found = find("costly", generated::map_costly, name);
    if (!found) found = find("rare", generated::map_rare, name);
    return existing(found, name);
  }

  /// The table "chain" is the first three tables of reals, one after another.
  int row_in_chain() const {
    if (table == "arithmetic") return row;
    return row + static_cast<int>(std::size(generated::map_arithmetic) +
                                  (table == "costly" ? std::size(generated::map_exponential) : 0));
  }

  /// A user's expression. It has lines of its own, so that a comment in it ends with it.
  static DeviceFunction custom(std::string_view expression) {
    return {.table = "custom",
            .source = std::make_shared<const std::string>(
                text("INLINE float custom(float a, float b) {\n  const float x = a;\n  return (\n",
                     expression, "\n  );\n}\n", generated::map.text))};
  }

 private:
  static std::optional<DeviceFunction> find(std::string_view table, std::span<const std::string_view> rows,
                                            std::string_view name) {
    const auto found = std::find(rows.begin(), rows.end(), name);
    if (found == rows.end()) return std::nullopt;
    return DeviceFunction{.table = table, .row = static_cast<int>(found - rows.begin())};
  }

  static DeviceFunction existing(const std::optional<DeviceFunction>& found, std::string_view name) {
    require<Unsupported>(found.has_value(), name,
                         ": found no OpenCL expression, expected a row in codegen/families/map.py");
    return *found;
  }
};

/// A `MapPlan` in the layout that the kernel reads.
struct DeviceMapPlan {
  struct Axis {
    Divisor extent{};
    std::array<std::int32_t, max_map_inputs> strides{};
  };

  struct Input {
    std::int32_t type = 0;
    std::int32_t zero_point = 0;
    float scale = 1;
  };

  struct alignas(std::int64_t) Output {
    IntegerRange bounds{};
    std::int32_t type = 0;
    Clamp activation{};
    float multiplier = 1;
    Rounding rounding{};
  };

  std::int32_t size = 0;
  std::int32_t arity = 0;
  std::int32_t inner_rank = 0;
  std::array<Axis, Shape::max_rank - 1> inner{};
  Axis outer{};
  std::array<Input, max_map_inputs> inputs{};
  Output output{};
  QuantizedSum sum{};

  DeviceMapPlan() = default;

  explicit DeviceMapPlan(const MapPlan& plan)
      : size(static_cast<std::int32_t>(plan.broadcast.size)),
        arity(plan.arity),
        inner_rank(plan.broadcast.rank - 1),
        output{plan.output.bounds, static_cast<std::int32_t>(plan.output.type), plan.output.activation,
               plan.output.multiplier, plan.output.rounding},
        sum(plan.sum.value_or(QuantizedSum{})) {
    for (int index = 0; index <= inner_rank; ++index) {
      const Broadcast::Axis& axis = plan.broadcast.axes[index];
      Axis& target = index < inner_rank ? inner[index] : outer;
      target.extent = Divisor(axis.extent);
      std::copy(axis.strides.begin(), axis.strides.end(), target.strides.begin());
    }
    for (int index = 0; const MapInput& input : plan.inputs) {
      inputs[index++] = {static_cast<std::int32_t>(input.type), input.zero_point, input.scale};
    }
  }
};

/// Launches a map, either as a function or as a look-up of bytes.
class MapLaunch {
 public:
  explicit MapLaunch(const OpenCL& gpu) : launch_(gpu) {}

  const OpenCL& gpu() const { return launch_.gpu(); }
  std::string_view variant() const { return streams_ ? "streamed" : by_table_ ? "table" : function_.table; }

  void plan(const MapPlan& plan, const DeviceFunction& function) {
    const auto is_float32 = [](const auto& tensor) { return tensor.type == DataType::float32; };
    const bool only_floats = function.table != "integer" && is_float32(plan.output) &&
                             std::all_of(plan.inputs.begin(), plan.inputs.begin() + plan.arity, is_float32);
    by_table_ = false;
    function_ = function;
    plan_ = DeviceMapPlan(plan);
    const auto is_like_output = [&](int input) {
      return plan.inputs[input].type == plan.output.type && plan_.outer.strides[input] == 1;
    };
    bool streams = function.table != "integer" && plan_.inner_rank == 0 && pays_to_stream(plan.output.type);
    for (int input = 0; input < plan.arity; ++input) streams = streams && is_like_output(input);
    launch_.select(function.source ? KernelSource{"custom_map", *function.source} : generated::map, "map",
                   {{"TABLE", function.table},
                    {"ONLY_FLOATS", Index{only_floats}},
                    {"STREAMED", streams ? Index{plan_.output.type} : 0}});
    cover(streams);
  }

  /// For tensors that `ByteTable` suits.
  void plan_table(const TensorInfo& input, const TensorInfo& output,
                  FunctionRef<void(const ReferenceCall&)> reference) {
    if (ByteTable next = table_; next.update(input, output, reference)) {
      entries_ = gpu().upload(TensorView<const std::uint8_t>(next.entries().data(), {ByteTable::size}));
      table_ = next;
    }
    by_table_ = true;
    plan_.size = static_cast<std::int32_t>(output.shape.size());
    const bool streams = pays_to_stream(output.type);
    launch_.select(generated::map, "look_up", {{"TABLE", "bytes"}, {"STREAMED", Index{streams}}});
    cover(streams);
  }

  /// `operands` follow the call's own inputs, and `more` the kernel's usual arguments.
  void run(const Call<OpenCL>& call, std::span<const AnyDeviceTensor> operands = {}, const auto&... more) {
    if (by_table_) return launch_(call.inputs[0], entries_, call.outputs[0], plan_.size);
    const AnyDeviceTensor absent;
    const auto input = [&](std::size_t index) -> const AnyDeviceTensor& {
      if (index < call.inputs.size()) return call.inputs[index];
      return index - call.inputs.size() < operands.size() ? operands[index - call.inputs.size()] : absent;
    };
    launch_(input(0), input(1), input(2), call.outputs[0], plan_, function_.row, function_.params,
            function_.pattern, more...);
  }

 private:
  static constexpr Index elements_per_item = 4;
  static constexpr Index elements_per_streaming_item = 16;

  /// Whether the tensors are narrow, and large enough to fill the device with fewer work-items.
  bool pays_to_stream(DataType type) const {
    constexpr Index items_per_unit = 1024;
    return size_of(type) < sizeof(float) && plan_.size % elements_per_streaming_item == 0 &&
           plan_.size / elements_per_streaming_item >= items_per_unit * gpu().device().compute_units;
  }

  void cover(bool streams) {
    streams_ = streams;
    launch_.cover({divide_up(Index{plan_.size}, streams ? elements_per_streaming_item : elements_per_item)});
  }

  Launch launch_;
  DeviceMapPlan plan_;
  DeviceFunction function_;
  bool by_table_ = false;
  bool streams_ = false;
  ByteTable table_;
  AnyDeviceTensor entries_;
};

}  // namespace weft::inline v1::detail
