#pragma once

// ArgMinMax, Mean, Reduce and pooling. The plain structs have the layout of those in kernels_cl/reduce.cl.j2.

#include <algorithm>
#include <array>
#include <cstdint>

#include "weft/detail/opencl/copy/channels_last.hpp"
#include "weft/detail/opencl/generated/reduce.hpp"
#include "weft/detail/opencl/reduce/axis_pooler.hpp"
#include "weft/detail/opencl/reduce/tree.hpp"
#include "weft/detail/operator/real_coding.hpp"
#include "weft/ops/arg_min_max.hpp"
#include "weft/ops/mean.hpp"
#include "weft/ops/pooling2d.hpp"
#include "weft/ops/pooling3d.hpp"
#include "weft/ops/reduce.hpp"

namespace weft::inline v1::detail {

struct DeviceFolding {
  std::int32_t fold = 0;
  float term_scale = 1;
  float scale = 1;
  RealCoding coding{};

  static DeviceFolding of(Fold fold, const TensorInfo& input, const TensorInfo& output,
                          const Clamp& activation = {}) {
    const FoldArithmetic arithmetic(fold, input, output);
    return {static_cast<std::int32_t>(fold), arithmetic.term_scale, arithmetic.scale,
            RealCoding::of(input, output, activation)};
  }
};

/// Runs a `Reduction`.
class DeviceReducer {
 public:
  explicit DeviceReducer(const OpenCL& gpu) : tree_(gpu, generated::reduce, "reduce") {}

  void plan(const Reduction& reduction, DataType type, const DeviceFolding& folding) {
    Box units = reduction.reduced;
    units.counts[2] = count_quads(units.counts[2]);
    plan_ = {.folding = folding,
             .kept = DeviceBox::of(reduction.kept),
             .reduced = DeviceBox::of(units),
             .run_length = device_int(reduction.reduced.counts[2]),
             .units = device_int(units.size()),
             .divisor = device_int(reduction.average ? std::max<Index>(reduction.reduced.size(), 1) : 1),
             .weight = reduction.weight()};
    tree_.plan(type,
               {.lines = reduction.kept.size(), .units = units.size(), .contiguous = units.strides[2] == 1});
  }

  void run(const Call<OpenCL>& call) { tree_.run(call, plan_); }

 private:
  struct DeviceBox {
    Divisor rows;
    Divisor columns;
    std::array<std::int32_t, 3> strides;

    static DeviceBox of(const Box& box) {
      return {Divisor(box.counts[1]),
              Divisor(box.counts[2]),
              {device_int(box.strides[0]), device_int(box.strides[1]), device_int(box.strides[2])}};
    }
  };

  struct Plan {
    DeviceFolding folding;
    DeviceBox kept;
    DeviceBox reduced;
    std::int32_t run_length;
    std::int32_t units;
    std::int32_t divisor;
    float weight;
  };

  ReductionTree tree_;
  Plan plan_{};
};

template <class Params>
class DeviceReduction {
 public:
  DeviceReduction(const OpenCL& gpu, const Params& params, Weights /*weights*/)
      : params_(params), reducer_(gpu) {}

  void plan(Infos inputs, Infos outputs) {
    const Reduction reduction = Definition<Params>::reduction(params_, inputs[0].shape);
    reducer_.plan(reduction, inputs[0].type, DeviceFolding::of(reduction.fold, inputs[0], outputs[0]));
  }

  void run(const Call<OpenCL>& call) { reducer_.run(call); }

 private:
  Params params_;
  DeviceReducer reducer_;
};

class DeviceArgExtreme {
 public:
  DeviceArgExtreme(const OpenCL& gpu, const ArgMinMaxParams& params, Weights /*weights*/)
      : params_(params), tree_(gpu, generated::reduce, "search") {}

  void plan(Infos inputs, Infos outputs) {
    const Lines lines = Lines::along(inputs[0].shape, params_.axis);
    plan_ = {DeviceLines(lines), params_.kind == ArgMinMaxKind::min ? -1 : 0,
             outputs[0].type == DataType::int64};
    tree_.plan(inputs[0].type, TreeShape::of(lines, false));
  }

  void run(const Call<OpenCL>& call) { tree_.run(call, plan_); }

 private:
  struct Plan {
    DeviceLines lines;
    std::int32_t flip;
    std::int32_t wide;
  };

  ArgMinMaxParams params_;
  ReductionTree tree_;
  Plan plan_{};
};

/// Pools channels-last volumes. A window over whole images is a reduction, and runs in parallel as one.
/// Other large windows go one axis at a time.
template <class Params>
class DevicePooling {
 public:
  DevicePooling(const OpenCL& gpu, const Params& params, Weights /*weights*/)
      : params_(params), reducer_(gpu), launch_(gpu), by_axis_(gpu) {}

  void plan(Infos inputs, Infos outputs) {
    const Pooling pooling = Definition<Params>::pooling(params_, inputs[0]);
    plan_.folding = DeviceFolding::of(pooling.fold, inputs[0], outputs[0], params_.activation);
    global_ = pooling.is_global();
    by_axis_.plan(pooling, inputs[0].type);
    if (global_) return reducer_.plan(pooling.as_reduction(), inputs[0].type, plan_.folding);
    for (std::size_t index = 0; const WindowAxis& axis : pooling.window) {
      plan_.axes[index] = {Divisor(pooling.output.extents[index]),
                           device_int(pooling.input.extents[index]),
                           device_int(axis.kernel),
                           device_int(axis.stride),
                           device_int(axis.before),
                           device_int(axis.after)};
      ++index;
    }
    const Index quads = count_quads(pooling.input.channels);
    plan_.quads = Divisor(quads);
    plan_.channels = device_int(pooling.input.channels);
    plan_.count_include_pad = pooling.count_include_pad;
    plan_.items = device_int(pooling.output.batch * pooling.output.pixels() * quads);
    launch_.select(generated::reduce, by_axis_.pays() ? "pool_totals" : "pool", {{"T", inputs[0].type}});
    launch_.cover({plan_.items});
  }

  void run(const Call<OpenCL>& call) {
    if (global_) return reducer_.run(call);
    if (!by_axis_.pays()) return launch_(call.inputs[0], call.outputs[0], plan_);
    by_axis_.run(call.inputs[0], plan_,
                 [&](const AnyDeviceTensor& totals) { launch_(totals, call.outputs[0], plan_); });
  }

  std::string_view variant() const { return by_axis_.pays() ? AxisPasses::name : ""; }

 private:
  struct Axis {
    Divisor outputs;
    std::int32_t extent;
    std::int32_t size;
    std::int32_t stride;
    std::int32_t before;
    std::int32_t after;
  };

  struct Plan {
    DeviceFolding folding;
    std::array<Axis, 3> axes;
    Divisor quads;
    std::int32_t channels;
    std::int32_t count_include_pad;
    std::int32_t items;
  };

  Params params_;
  DeviceReducer reducer_;
  Launch launch_;
  DeviceAxisPooler by_axis_;
  Plan plan_{};
  bool global_ = false;
};

template <ReductionParams Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel = DeviceReduction<Params>;
};

template <class T>
struct Implementation<ArgMinMaxParams, T, OpenCL> {
  using Kernel = DeviceArgExtreme;
};

template <PoolingParams Params, class T>
struct Implementation<Params, T, OpenCL> {
  using Kernel = DeviceChannelsLast<DevicePooling<Params>>;
};

}  // namespace weft::inline v1::detail
