#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <utility>

#include "weft/detail/cpu/map/batch_row.hpp"
#include "weft/detail/cpu/map/byte_map.hpp"
#include "weft/detail/cpu/map/engine.hpp"
#include "weft/detail/families/map/any_map.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

template <class Params, class Lane>
void batch_function_row(const MapRow& row) {
  const auto& params = row.context_as<Params>();
  batch_row<Lane, Definition<Params>::input_count>(
      row, [&](auto... batches) { return CpuFunction<Params>::batch(params, batches...); });
}

/// Applies the operator's function of scalars, which the compiler vectorises where it can. That serves int64,
/// for which the vector words have no lanes, and the functions that have no vector form.
template <class Params, class T>
void element_row(const MapRow& row) {
  const auto function = [params = row.context_as<Params>()](auto... elements) {
    return Definition<Params>::element(params, elements...);
  };
  if constexpr (Definition<Params>::input_count == 1) {
    baseline::for_each_scalar<T, T>(row, function, std::make_index_sequence<1>{});
  } else {
    baseline::for_each_scalar<T, T, T>(row, function, std::make_index_sequence<2>{});
  }
}

template <class Params>
MapRoutine choose_routine([[maybe_unused]] Features features, [[maybe_unused]] const Params& params,
                          [[maybe_unused]] DataType type) {
  if constexpr (std::same_as<typename Definition<Params>::Types, ArithmeticTypes>) {
    if (type == DataType::int64) return on_stored(element_row<Params, Index>);
  }
  if constexpr (requires { CpuFunction<Params>::routine(features, params, type); }) {
    return CpuFunction<Params>::routine(features, params, type);
  } else if constexpr (TypeOf<bool, Params>) {
    return on_stored(batch_function_row<Params, std::uint8_t>);
  } else {
    if constexpr (TypeOf<std::int32_t, Params>) {
      if (type == DataType::int32) return on_stored(batch_function_row<Params, std::int32_t>);
    }
    return on_reals(batch_function_row<Params, float>);
  }
}

/// The kernel of every operator that has a `CpuFunction`.
class MapKernel {
 public:
  template <MapParams Params>
  MapKernel(const Cpu& cpu, const Params& params, Weights /*weights*/, DataType type)
      : map_(params), routine_(choose_routine(features_of(cpu), params, type)), engine_(cpu) {}

  void plan(Infos inputs, Infos outputs) {
    by_table_ = ByteTable::suits(inputs, outputs[0]);
    engine_.plan(map_.plan(inputs, outputs[0]),
                 by_table_ ? bytes_.plan(engine_.features(), inputs[0], outputs[0], map_)
                           : routine_for(inputs, outputs[0]));
  }

  void run(const Call<Cpu>& call) const { engine_.run(call, context()); }
  std::string_view variant() const { return by_table_ ? "table" : engine_.variant(); }

  IndexRange pieces_within(IndexRange elements) const { return engine_.pieces_within(elements); }
  void run_pieces(const Call<Cpu>& call, IndexRange pieces, int /*worker*/) const {
    engine_.run_pieces(call, pieces, context());
  }

  const MapEngine& engine() const { return engine_; }
  const void* context() const { return by_table_ ? bytes_.context() : map_.params(); }

 private:
  MapRoutine routine_for(Infos inputs, const TensorInfo& output) const {
    const auto shares_scale = [&](const TensorInfo& input) {
      return input.quantization == output.quantization;
    };
    const bool takes_stored =
        routine_.at_one_scale != nullptr && std::all_of(inputs.begin(), inputs.end(), shares_scale);
    return takes_stored ? on_stored(routine_.at_one_scale) : routine_;
  }

  AnyMap map_;
  MapRoutine routine_;
  MapEngine engine_;
  bool by_table_ = false;
  ByteMap bytes_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

namespace weft::inline v1::detail {

template <MapParams Params, class T>
struct Implementation<Params, T, Cpu> {
  using Kernel = MapKernel;
};

}  // namespace weft::inline v1::detail
