#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "weft/detail/opencl/generated/image.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"
#include "weft/ops/image_to_tensor.hpp"

namespace weft::inline v1::detail {

/// Runs ImageToTensor. A map that is out of reach leaves the output as it was, and the next wait throws.
class DeviceImageKernel {
 public:
  DeviceImageKernel(const OpenCL& gpu, const ImageToTensorParams& params, Weights /*weights*/)
      : params_(params),
        launch_(gpu),
        fault_(gpu, {"ImageToTensor: row ", text(" of ", ImageSampling::out_of_reach)}) {}

  void plan(Infos inputs, Infos outputs) {
    plan_.sampling = Definition<ImageToTensorParams>::sampling(params_, inputs[0].shape, outputs[0]);
    plan_.rounding = is_float(outputs[0].type) ? Rounding() : Rounding(outputs[0]);
    for (int plane = 0; plane < plan_.sampling.pixel.planes; ++plane) {
      const Shape& shape = inputs[plane].shape;
      plan_.pitches[plane] = static_cast<std::int32_t>(shape.size(1, shape.rank()));
    }
    launch_.select(generated::image, "image_to_tensor",
                   {{"T", outputs[0].type},
                    {"PLACE_BITS", FrameAxis::place_bits},
                    {"REACH", FrameAxis::reach},
                    {"YUV_BITS", YuvCoefficients::fraction_bits}});
    launch_.cover({plan_.sampling.columns, plan_.sampling.rows}, {32, 4});
  }

  /// The kernel takes three planes, so a format with fewer repeats its last.
  void run(const Call<OpenCL>& call) {
    const auto plane = [&](int index) -> const AnyDeviceTensor& {
      return call.inputs[std::min(index, plan_.sampling.pixel.planes - 1)];
    };
    launch_(plane(0), plane(1), plane(2), call.inputs.back(), call.outputs[0], plan_, fault_);
  }

 private:
  /// As in kernels_cl/image.cl.j2.
  struct Plan {
    ImageSampling sampling;
    Rounding rounding;
    std::array<std::int32_t, 3> pitches{};
  };

  ImageToTensorParams params_;
  Launch launch_;
  DeviceFault fault_;
  Plan plan_;
};

template <class T>
struct Implementation<ImageToTensorParams, T, OpenCL> {
  using Kernel = DeviceImageKernel;
};

}  // namespace weft::inline v1::detail
