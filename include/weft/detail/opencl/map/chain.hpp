#pragma once

#include <cstdint>
#include <vector>

#include "weft/detail/families/map/chain.hpp"
#include "weft/detail/opencl/map/kernel.hpp"

namespace weft::inline v1::detail {

/// A chain of maps in one launch. The links are data that the kernel steps through with its values in
/// registers, so all chains share one program.
class DeviceMapChain {
 public:
  DeviceMapChain(const OpenCL& gpu, const MapChainParams& params, Weights /*weights*/, DataType type)
      : length_(static_cast<int>(params.links.size())), launch_(gpu) {
    std::vector<Link> links;
    for (const MapChainParams::Link& link : params.links) {
      const auto add = [&]<class Map>(const Map& map) {
        const DeviceFunction function = device_function(map, type);
        links.push_back({function.row_in_chain(), link.operands.front(), link.operands.back(),
                         function.params, Definition<Map>::activation(map)});
      };
      visit_map(link.operation, add, MapOperators{});
    }
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(links.data());
    links_ = gpu.upload(TensorView<const std::uint8_t>(bytes, {links.size() * sizeof(Link)}));
  }

  void plan(Infos inputs, Infos outputs) { launch_.plan({inputs, outputs[0]}, {.table = "chain"}); }
  void run(const Call<OpenCL>& call) { launch_.run(call, {}, links_, length_); }

 private:
  /// The kernel's `Link`.
  struct Link {
    std::int32_t function;
    std::int32_t left;
    std::int32_t right;
    DeviceFunction::Params params;
    Clamp activation;
  };

  int length_;
  AnyDeviceTensor links_;
  MapLaunch launch_;
};

template <class T>
struct Implementation<MapChainParams, T, OpenCL> {
  using Kernel = DeviceMapChain;
};

}  // namespace weft::inline v1::detail
