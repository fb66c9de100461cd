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

/// Packs `count` words from `first` on, of one group's tap. It takes a few outputs at a time, so that both
/// the reads and the writes stay in cache.
template <class Packed, class Stored, class Convert>
void pack_words(const WeightLayout& layout, const Stored* weights, Index group, Index tap, Index first,
                Index count, Packed* packed, const Convert& convert) {
  constexpr Index outputs_at_once = 16;
  const Filter& filter = layout.filter;
  const Index lanes = layout.word_channels;
  const Index pitch = layout.pitch();
  const Index outputs = filter.group_outputs();
  const Index output_stride = filter.output_stride;
  const Index last_input = std::min((first + count) * lanes, filter.inputs);
  std::fill_n(packed, count * lanes * pitch, Packed{});
  for (Index column = 0; column < outputs; column += outputs_at_once) {
    const Index columns = std::min(outputs_at_once, outputs - column);
    const Index output = group * outputs + column;
    for (Index input = first * lanes; input < last_input; ++input) {
      const Index lane = input & (lanes - 1);
      const Stored* from = weights + filter.offset(output, tap, input);
      Packed* to = packed + (input - lane - first * lanes) * pitch + column * lanes + lane;
      for (Index index = 0; index < columns; ++index)
        to[index * lanes] = convert(from[index * output_stride], output + index);
    }
  }
}

/// Uploads `convert(weight, output)` for each weight, to be read as `type`.
template <class Packed, class Stored, class Convert>
AnyDeviceTensor pack_as(const OpenCL& gpu, const WeightLayout& layout, DataType type, const Stored* weights,
                        const Convert& convert) {
  const Index taps = layout.filter.taps();
  const Index words = layout.inputs / layout.word_channels;
  const Index elements = layout.filter.groups * layout.group_size() * sizeof(Packed) / size_of(type);
  return upload_rows(
      gpu, {type, {elements}}, layout.filter.groups * taps * words, [&](Index first, Index rows, void* to) {
        for (Index done = 0; done < rows;) {
          const Index window = (first + done) / words;
          const Index word = (first + done) % words;
          const Index count = std::min(words - word, rows - done);
          pack_words(layout, weights, window / taps, window % taps, word, count,
                     static_cast<Packed*>(to) + done * layout.word_channels * layout.pitch(), convert);
          done += count;
        }
      });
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
