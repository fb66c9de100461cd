#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "weft/detail/opencl/gemm/sum_format.hpp"
#include "weft/detail/operator/packing_scope.hpp"

namespace weft::inline v1::detail {

/// Packed weights are [group][tap][word of the inputs][column][channel of the word], padded with zeros.
struct WeightLayout {
  Filter filter;
  /// The inputs under one tap, padded.
  Index inputs = 0;
  Index word_channels = 1;

  /// The outputs of a group, padded to whole vectors.
  Index pitch() const { return round_up<Index>(filter.group_outputs(), 4); }
  Index group_size() const { return filter.taps() * inputs * pitch(); }

  /// Where an output's constants, such as its bias, are in a table padded like the columns.
  Index slot(Index output) const {
    return output / filter.group_outputs() * pitch() + output % filter.group_outputs();
  }
  Index slots() const { return filter.groups * pitch(); }
};

/// Uploads `convert(weight, output)` for each weight, to be read as `type`. It takes a few outputs at a time,
/// so that both the reads and the writes stay in cache.
template <class Packed, class Stored, class Convert>
AnyDeviceTensor pack_as(const OpenCL& gpu, const WeightLayout& layout, DataType type, const Stored* weights,
                        const Convert& convert) {
  constexpr Index outputs_at_once = 16;
  const Filter& filter = layout.filter;
  const Index lanes = layout.word_channels;
  const Index pitch = layout.pitch();
  const Index outputs = filter.group_outputs();
  Tensor<Packed> packed({filter.groups * layout.group_size()});
  for (Index group = 0; group < filter.groups; ++group) {
    for (Index first = 0; first < outputs; first += outputs_at_once) {
      const Index count = std::min(outputs_at_once, outputs - first);
      const Index output = group * outputs + first;
      for (Index tap = 0; tap < filter.taps(); ++tap) {
        for (Index input = 0; input < filter.inputs; ++input) {
          const Index lane = input & (lanes - 1);
          const Stored* from = weights + filter.offset(output, tap, input);
          Packed* to = packed.data() + group * layout.group_size() +
                       (tap * layout.inputs + input - lane) * pitch + first * lanes + lane;
          for (Index index = 0; index < count; ++index)
            to[index * lanes] = convert(from[index * filter.output_stride], output + index);
        }
      }
    }
  }
  return gpu.upload(packed).alias({type, {packed.info().bytes() / size_of(type)}});
}

/// Weights on the device. With bytes, also the sum of each output's weights.
struct DeviceWeights {
  AnyDeviceTensor packed;
  std::vector<std::uint32_t> sums{};
};

inline DeviceWeights pack_weights(const OpenCL& gpu, const WeightLayout& layout, const SumFormat& format,
                                  const AnyConstView& weights) {
  const Quantization& quantization = weights.quantization();
  DeviceWeights result;
  visit_type<TypeList<float, half, std::int8_t, std::uint8_t>>(weights.type(), [&]<class Stored>(Stored) {
    const auto pack = [&]<class Convert>(const Convert& convert) {
      using Packed = std::invoke_result_t<Convert, Stored, Index>;
      result.packed = pack_as<Packed>(gpu, layout, format.weights, data_as<Stored>(weights), convert);
    };
    if constexpr (!std::is_integral_v<Stored>) {
      if (format.weights == DataType::float32)
        return pack([](Stored weight, Index) { return static_cast<float>(weight); });
      pack([](Stored weight, Index) { return half(weight); });
    } else if (format.arithmetic == Arithmetic::real) {
      pack([&](Stored weight, Index output) {
        return static_cast<float>(weight - quantization.zero_point) * quantization.scale_at(output);
      });
    } else if (format.arithmetic == Arithmetic::integer) {
      pack([&](Stored weight, Index) { return static_cast<std::int16_t>(weight - quantization.zero_point); });
    } else {
      result.sums.resize(layout.filter.outputs);
      pack([&](Stored weight, Index output) {
        const int flipped = weight + sign_flip(data_type_of<Stored>);
        result.sums[output] += flipped;
        return static_cast<std::int8_t>(flipped);
      });
    }
  });
  return result;
}

/// As `pack_weights`, unless another layer has packed them in the same way.
inline std::shared_ptr<const DeviceWeights> shared_weights(const OpenCL& gpu, const WeightLayout& layout,
                                                           const SumFormat& format,
                                                           const AnyConstView& weights) {
  const Filter& filter = layout.filter;
  const std::array form{layout.inputs,
                        layout.word_channels,
                        filter.groups,
                        filter.outputs,
                        filter.inputs,
                        filter.output_stride,
                        filter.tap_stride,
                        filter.input_stride,
                        static_cast<Index>(format.arithmetic),
                        static_cast<Index>(format.weights)};
  const Index bytes = filter.groups * layout.group_size() * static_cast<Index>(size_of(format.weights));
  return pack_once<DeviceWeights>({&weights, 1}, form, bytes,
                                  [&] { return pack_weights(gpu, layout, format, weights); });
}

}  // namespace weft::inline v1::detail
