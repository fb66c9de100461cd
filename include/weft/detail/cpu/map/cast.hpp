#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "weft/detail/cpu/map/conversion.hpp"
#include "weft/ops/cast.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

class CastKernel {
 public:
  CastKernel(const Cpu& cpu, const CastParams& params, Weights /*weights*/) : params_(params), engine_(cpu) {}

  void plan(Infos inputs, Infos outputs) {
    engine_.plan(Definition<CastParams>::plan(inputs[0], outputs[0]),
                 choose_routine(inputs[0].type, outputs[0].type));
  }

  void run(const Call<Cpu>& call) const { engine_.run(call, context()); }

  const MapEngine& engine() const { return engine_; }
  static const void* context() { return &unscaled; }

 private:
  using WideIntegers = TypeList<std::int32_t, std::int64_t>;
  static constexpr MapInput unscaled{};

  template <class To, class From>
  static To cast(From value) {
    if constexpr (std::is_same_v<To, bool>) {
      return value != 0;
    } else if constexpr (std::is_integral_v<From>) {
      return static_cast<To>(std::clamp<Index>(value, range_of<To>.min, range_of<To>.max));
    } else {
      return static_cast<To>(saturate(value, range_of<To>));
    }
  }

  template <class From>
  static RowFunction to_plain_integer(DataType to) {
    return visit_type<WideIntegers::With<bool>>(
        to, []<class To>(To) { return lane_row<To, From>([](From value) { return cast<To>(value); }); });
  }

  /// The low bits are the same whether or not the output has a sign.
  static RowFunction wrapping_row(DataType from, DataType to) {
    using Integers = QuantizedTypes::With<std::uint16_t, std::int32_t, std::int64_t>;
    return visit_type<Integers>(from, [&]<class From>(From) {
      if constexpr (sizeof(From) == sizeof(std::int64_t)) {
        if (to == DataType::int32) return lane_row<std::uint32_t, From>(std::identity{});
      }
      return is_8bit(to) ? lane_row<std::uint8_t, From>(std::identity{})
                         : lane_row<std::uint16_t, From>(std::identity{});
    });
  }

  static void truncate_row(const MapRow& row) {
    batch_row<float, 1>(row, [](auto x) { return xsimd::trunc(x); });
  }

  /// Floats carry every value that an output of 16 bits can tell apart, so only wide integers go directly.
  MapRoutine choose_routine(DataType from, DataType to) const {
    if (Definition<CastParams>::wraps(params_, from, to)) return on_stored(wrapping_row(from, to));
    if (is_plain_integer(to)) {
      if (from == DataType::int32) return on_stored(to_plain_integer<std::int32_t>(to));
      if (from == DataType::int64) return on_stored(to_plain_integer<std::int64_t>(to));
      return from_reals(to == DataType::int32 ? WEFT_FOR_TARGET(engine_.features(), saturate_row)
                                              : to_plain_integer<float>(to));
    }
    if (from == DataType::int64)
      return {.row = lane_row<float, std::int64_t>(std::identity{}), .real_output = true};
    return is_float(from) && !is_float(to) ? on_reals(truncate_row)
                                           : identity_routine(engine_.features(), from, to);
  }

  CastParams params_;
  MapEngine engine_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
