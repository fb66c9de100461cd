#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "weft/detail/families/map/definition.hpp"

namespace weft::inline v1 {

struct FillParams {
  Shape shape{};
  /// A real value, which a quantised output stores with its scale. Integers round to nearest and saturate.
  double value = 0;
};

template <>
struct detail::Definition<FillParams> : Defaults<"Fill"> {
  using Types = AllTypes;
  static constexpr int input_count = 0;

  static Shape output_shape(const FillParams& params, const Operands& /*operands*/) { return params.shape; }

  static DataType output_type(const FillParams& /*params*/, const Operands& /*operands*/, int /*index*/) {
    return DataType::float32;
  }

  /// The stored element, repeated to fill eight bytes.
  static std::uint64_t pattern(const FillParams& params, const TensorInfo& output) {
    const auto count = sizeof(std::uint64_t) / size_of(output.type);
    alignas(std::uint64_t) std::array<std::byte, sizeof(std::uint64_t)> bytes{};
    fill(params.value, AnyView(bytes.data(), {output.type, {count}, output.quantization}));
    return std::bit_cast<std::uint64_t>(bytes);
  }

  static void reference(const FillParams& params, const ReferenceCall& call) {
    fill(params.value, call.outputs[0]);
  }

 private:
  template <class T>
  static T stored(double value, [[maybe_unused]] const Quantization& quantization) {
    if constexpr (std::is_same_v<T, bool>) {
      return value != 0;
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(
          saturate(std::nearbyint(value / quantization.scale_at()) + quantization.zero_point, range_of<T>));
    } else {
      return T(static_cast<float>(value));
    }
  }

  static void fill(double value, const AnyView& output) {
    visit_type(output.type(), [&]<class T>(T) {
      const T element = stored<T>(value, output.quantization());
      for (std::size_t index = 0; index < output.size(); ++index)
        std::memcpy(data_as(output) + index * sizeof(T), &element, sizeof(T));
    });
  }
};

/// `fill(y)` sets every element of a tensor of the parameters' shape to one value.
template <detail::TypeOf<FillParams> T, class Context = Cpu>
class Fill : public detail::Functor<FillParams, T, Context> {
 public:
  explicit Fill(const Context& context, const FillParams& params = {})
      : detail::Functor<FillParams, T, Context>(context, params) {}

  Shape output_shape() const { return this->erased().output_shape({}); }

  /// Plans ahead of the first call, for a tensor with this `info()`.
  void prepare(const TensorInfo& output) { this->erased().prepare({}, {&output, 1}); }

  void operator()(const typename Context::template View<T>& output) {
    this->erased()({}, std::array<detail::OutputOf<Context>, 1>{output});
  }
};

}  // namespace weft::inline v1
