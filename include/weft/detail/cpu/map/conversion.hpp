#pragma once

#include <string_view>
#include <vector>

#include "weft/detail/cpu/map/arithmetic.hpp"
#include "weft/detail/families/map/conversion.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// A map whose function is the identity: its row function is just the load or the store that it needs.
/// The context is the plan's `MapInput`.
inline MapRoutine identity_routine(Features features, DataType from, DataType to) {
  return to == DataType::float32 ? on_stored(real_loader(features, from))
                                 : from_reals(real_storer(features, to));
}

class ConversionKernel {
 public:
  ConversionKernel(const Cpu& cpu, const ConversionParams auto& /*params*/, Weights /*weights*/)
      : engine_(cpu) {}

  void plan(Infos inputs, Infos outputs) {
    const MapPlan plan = plan_conversion(inputs[0], outputs[0], factors_);
    input_ = plan.inputs[0];
    by_table_ = ByteTable::suits(inputs, outputs[0]);
    engine_.plan(plan, choose_routine(inputs[0], outputs[0]));
  }

  void run(const Call<Cpu>& call) const {
    engine_.run({call.inputs[0].data(), factors_.data()}, call.outputs[0].data(), context());
  }

  std::string_view variant() const { return by_table_ ? "table" : engine_.variant(); }

  const MapEngine& engine() const { return engine_; }
  const void* context() const { return by_table_ ? bytes_.context() : &input_; }

 private:
  MapRoutine choose_routine(const TensorInfo& input, const TensorInfo& output) {
    const Features features = engine_.features();
    if (by_table_) return bytes_.plan(features, input, output, &reference_conversion);
    return factors_.empty() ? identity_routine(features, input.type, output.type)
                            : on_reals(WEFT_FOR_TARGET(features, multiply_row));
  }

  MapEngine engine_;
  MapInput input_;
  std::vector<float> factors_;
  bool by_table_ = false;
  ByteMap bytes_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS

namespace weft::inline v1::detail {

template <ConversionParams Params, class T>
struct Implementation<Params, T, Cpu> {
  using Kernel = ConversionKernel;
};

}  // namespace weft::inline v1::detail
