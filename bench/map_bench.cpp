#include <cstdint>

#include "support/operators.hpp"
#include "weft/cpu/abs.hpp"
#include "weft/cpu/activation.hpp"
#include "weft/cpu/add.hpp"
#include "weft/cpu/batch_normalization.hpp"
#include "weft/cpu/cast.hpp"
#include "weft/cpu/comparison.hpp"
#include "weft/cpu/convert_fp16_to_fp32.hpp"
#include "weft/cpu/convert_fp32_to_fp16.hpp"
#include "weft/cpu/dequantize.hpp"
#include "weft/cpu/div.hpp"
#include "weft/cpu/exp.hpp"
#include "weft/cpu/fill.hpp"
#include "weft/cpu/floor.hpp"
#include "weft/cpu/floor_div.hpp"
#include "weft/cpu/log.hpp"
#include "weft/cpu/logical_and.hpp"
#include "weft/cpu/logical_not.hpp"
#include "weft/cpu/logical_or.hpp"
#include "weft/cpu/maximum.hpp"
#include "weft/cpu/minimum.hpp"
#include "weft/cpu/mul.hpp"
#include "weft/cpu/neg.hpp"
#include "weft/cpu/pow.hpp"
#include "weft/cpu/prelu.hpp"
#include "weft/cpu/quantize.hpp"
#include "weft/cpu/rsqrt.hpp"
#include "weft/cpu/select.hpp"
#include "weft/cpu/sin.hpp"
#include "weft/cpu/sqrt.hpp"
#include "weft/cpu/squared_difference.hpp"
#include "weft/cpu/sub.hpp"
#include "weft/opencl.hpp"

namespace weft::bench {
namespace {

constexpr int million = 1 << 20;
constexpr float reach = 4;

const Operand reals = operand<float>({million}, -reach, reach);
const Operand positives = operand<float>({million}, 0.1, reach);
const Operand booleans = operand<bool>({million}, 0, 1);

void add_unary_maps() {
  for (const Subject& subject :
       {Subject(AbsParams{}), {NegParams{}}, {FloorParams{}}, {ExpParams{}}, {SinParams{}}})
    add("1M", subject, {.inputs = {reals}});
  for (const Subject& subject : {Subject(LogParams{}), {SqrtParams{}}, {RsqrtParams{}}})
    add("1M", subject, {.inputs = {positives}});
  add("1M", LogicalNotParams{}, {.inputs = {booleans}});
  add("1M", FillParams{{million}, 1}, {.outputs = {reals.info}});
  for (int index = 0; index <= static_cast<int>(ActivationKind::silu); ++index) {
    const auto kind = static_cast<ActivationKind>(index);
    add(detail::text(kind, "_1M"), ActivationParams{kind},
        {.inputs = {kind == ActivationKind::sqrt ? positives : reals}});
  }
  const ActivationParams sigmoid{ActivationKind::sigmoid};
  add("relu_1M", ActivationParams{}, {.inputs = {operand<std::int8_t>({million})}});
  for (const DataType type : {DataType::float16, DataType::int8, DataType::int16})
    add("sigmoid_1M", sigmoid, {.inputs = {{info(type, {million})}}});
  for (const DataType type : {DataType::float32, DataType::int16})
    add("sigmoid_72", sigmoid, {.inputs = {{info(type, {72})}}});
}

void add_conversions() {
  const Operand bytes = operand<std::int8_t>({million});
  const Quantization& scale = bytes.info.quantization;
  add("1M", QuantizeParams{}, {.inputs = {reals}, .outputs = {bytes.info}});
  add("to_uint8_1M", QuantizeParams{},
      {.inputs = {bytes}, .outputs = {{DataType::uint8, {}, {scale.scale, scale.zero_point + 128}}}});
  add("1M", DequantizeParams{}, {.inputs = {bytes}});
  add("1M", ConvertFp16ToFp32Params{}, {.inputs = {operand<half>({million})}});
  add("1M", ConvertFp32ToFp16Params{}, {.inputs = {reals}});
  add("to_float32_1M", CastParams{},
      {.inputs = {operand<std::uint8_t>({million})}, .outputs = {info(DataType::float32)}});
  add("to_int32_1M", CastParams{}, {.inputs = {reals}, .outputs = {info(DataType::int32)}});
}

void add_broadcast_maps() {
  for (const Subject& subject : {Subject(SubParams{}),
                                 {DivParams{}},
                                 {FloorDivParams{}},
                                 {MaximumParams{}},
                                 {MinimumParams{}},
                                 {PowParams{}},
                                 {SquaredDifferenceParams{}},
                                 {ComparisonParams{ComparisonKind::less}}}) {
    add("1M", subject, {.inputs = {positives, positives}});
  }
  for (const DataType type :
       {DataType::float32, DataType::float16, DataType::int8, DataType::int16, DataType::int32}) {
    for (const int size : {million, 72}) {
      const Operand each{info(type, {size})};
      for (const Subject& subject : {Subject(AddParams{}), {MulParams{}}})
        add(size == million ? "1M" : "72", subject, {.inputs = {each, each}});
    }
  }
  for (const DataType type : {DataType::float32, DataType::int8}) {
    const auto pair = [&](const Shape& a, const Shape& b) {
      return Problem{.inputs = {{info(type, a)}, {info(type, b)}}};
    };
    add("scalar_1M", MulParams{}, pair({million}, {}));
    add("channels_576x576x3", SubParams{}, pair({1, 576, 576, 3}, {3}));
    add("column_240x240x17", MulParams{}, pair({240, 240, 17}, {240, 240, 1}));
    add("channels_96x96x16", PreluParams{}, pair({1, 96, 96, 16}, {16}));
  }
  add("relu_1M", AddParams{Clamp::relu()}, {.inputs = {reals, reals}});
  add("1M", LogicalAndParams{}, {.inputs = {booleans, booleans}});
  add("1M", LogicalOrParams{}, {.inputs = {booleans, booleans}});
  add("1M", SelectParams{}, {.inputs = {booleans, reals, reals}, .outputs = {reals.info}});
  const Operand channels = operand<float>({64}, 0.5, 1);
  add("128x128x64", BatchNormalizationParams{},
      {.inputs = {operand<float>({1, 128, 128, 64})}, .weights = {channels, channels, channels, channels}});
}

/// Far past any cache, where a device's time is not that of its launches.
void add_large_maps() {
  for (const DataType type : {DataType::float32, DataType::float16, DataType::int8}) {
    const Operand large{info(type, {64 * million})};
    add("64M", AbsParams{}, {.inputs = {large}, .on_reference = false});
    add("64M", AddParams{}, {.inputs = {large, large}, .on_reference = false});
  }
}

const Suite suite([] {
  add_large_maps();
  add_unary_maps();
  add_conversions();
  add_broadcast_maps();
});

}  // namespace
}  // namespace weft::bench
