#pragma once

#include <cstdint>
#include <string_view>

#include "weft/cpu/kernels/byte_map.hpp"
#include "weft/cpu/kernels/map_engine.hpp"
#include "weft/ops/common/any_map.hpp"

namespace weft::inline v1::detail {

/// A map's function on `Cpu`. An operator specialises this with one of two members. The simple one is
///
///     static auto batch(const Params&, auto x...);
///
/// on xsimd batches of float, and of int32 or bytes if the operator takes plain integers or booleans. That
/// runs at the width of the user's compile flags. A function on which models spend time gives instead
///
///     static MapRoutine routine(Isa, const Params&, DataType);
///
/// whose row function is chosen for the instruction set at run time. Its context is the parameters.
template <class Params>
struct CpuFunction;

template <class Params, class Lane>
void batch_function_row(const MapRow& row) {
  const auto& params = row.context_as<Params>();
  batch_row<Lane, Definition<Params>::input_count>(
      row, [&](auto... batches) { return CpuFunction<Params>::batch(params, batches...); });
}

template <class Params>
MapRoutine choose_routine([[maybe_unused]] Isa isa, [[maybe_unused]] const Params& params,
                          [[maybe_unused]] DataType type) {
  if constexpr (requires { CpuFunction<Params>::routine(isa, params, type); }) {
    return CpuFunction<Params>::routine(isa, params, type);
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
      : map_(params), routine_(choose_routine(cpu.isa(), params, type)), engine_(cpu) {}

  void plan(Infos inputs, Infos outputs) {
    by_table_ = ByteTable::suits(inputs, outputs[0]);
    engine_.plan(map_.plan(inputs, outputs[0]),
                 by_table_ ? bytes_.plan(engine_.isa(), inputs[0], outputs[0], map_) : routine_);
  }

  void run(const Call<Cpu>& call) const { engine_.run(call, by_table_ ? bytes_.context() : map_.params()); }
  std::string_view variant() const { return by_table_ ? "table" : engine_.variant(); }

 private:
  AnyMap map_;
  MapRoutine routine_;
  MapEngine engine_;
  bool by_table_ = false;
  ByteMap bytes_;
};

template <MapParams Params, class T>
struct Implementation<Params, T, Cpu> {
  using Kernel = MapKernel;
};

}  // namespace weft::inline v1::detail
