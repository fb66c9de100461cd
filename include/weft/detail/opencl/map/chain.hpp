#pragma once

#include <array>

#include "weft/detail/opencl/map/links.hpp"

namespace weft::inline v1::detail {

/// A chain of maps in one launch. The links are data that the kernel steps through with its values in
/// registers, so all chains share one program.
class DeviceMapChain {
 public:
  template <OneOf<TypeList<MapChainParams, MixedChainParams>> Chain>
  DeviceMapChain(const OpenCL& gpu, const Chain& params, Weights /*weights*/)
      : chain_(params), launch_(gpu) {}

  /// The links see to quantisation, so the launch moves stored values.
  void plan(Infos inputs, Infos outputs) {
    links_.clear();
    links_.append(chain_, inputs, std::array{0, 1, 2}, outputs[0]);
    links_.upload(launch_.gpu());
    std::array<TensorInfo, max_map_inputs> stored;
    for (std::size_t index = 0; index < inputs.size(); ++index)
      stored[index] = {inputs[index].type, inputs[index].shape};
    launch_.plan({Infos(stored).first(inputs.size()), {outputs[0].type, outputs[0].shape}},
                 {.table = "chain"});
  }

  void run(const Call<OpenCL>& call) { launch_.run(call, {}, links_.on_device(), links_.size()); }

 private:
  Operation chain_;
  LinkList links_;
  MapLaunch launch_;
};

template <OneOf<TypeList<MapChainParams, MixedChainParams>> Chain, class T>
struct Implementation<Chain, T, OpenCL> {
  using Kernel = DeviceMapChain;
};

}  // namespace weft::inline v1::detail
