#pragma once

#include <cstdint>

#include "weft/detail/opencl/copy/channels_last.hpp"
#include "weft/detail/opencl/generated/resize.hpp"
#include "weft/detail/opencl/reduce/tree.hpp"
#include "weft/detail/operator/real_coding.hpp"
#include "weft/ops/resize.hpp"

namespace weft::inline v1::detail {

/// Resizes channels-last images. The plain structs have the layout of those in kernels_cl/resize.cl.j2.
class DeviceResize {
 public:
  DeviceResize(const OpenCL& gpu, const ResizeParams& params, Weights /*weights*/)
      : params_(params), launch_(gpu) {}

  void plan(Infos inputs, Infos outputs) {
    const Volume input = Volume::of(inputs[0].shape);
    const Volume output = Volume::of(outputs[0].shape);
    const ResizeAxis rows(params_, input.height(), output.height());
    const ResizeAxis columns(params_, input.width(), output.width());
    const Index quads = count_quads(input.channels);
    plan_ = {.coding = RealCoding::of(inputs[0], outputs[0]),
             .rows = {Divisor(output.height()), device_int(rows.last), rows.step},
             .columns = {Divisor(output.width()), device_int(columns.last), columns.step},
             .quads = Divisor(quads),
             .channels = device_int(input.channels),
             .items = device_int(output.batch * output.pixels() * quads),
             .bilinear = params_.kind == ResizeKind::bilinear,
             .aligned = params_.align_corners,
             .center = rows.center};
    plan_.coding.output_scale = resize_multiplier(params_.kind, inputs[0], outputs[0]);
    launch_.select(generated::resize, "resize",
                   {{"T", inputs[0].type}, {"WHOLE_WEIGHT", ResizeAxis::whole_weight}});
    launch_.cover({plan_.items});
  }

  void run(const Call<OpenCL>& call) { launch_(call.inputs[0], call.outputs[0], plan_); }

 private:
  struct Axis {
    Divisor outputs;
    std::int32_t last;
    float step;
  };

  struct Plan {
    RealCoding coding;
    Axis rows;
    Axis columns;
    Divisor quads;
    std::int32_t channels;
    std::int32_t items;
    std::int32_t bilinear;
    std::int32_t aligned;
    float center;
  };

  ResizeParams params_;
  Launch launch_;
  Plan plan_{};
};

template <class T>
struct Implementation<ResizeParams, T, OpenCL> {
  using Kernel = DeviceChannelsLast<DeviceResize>;
};

}  // namespace weft::inline v1::detail
