#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "weft/detail/families/window/axis_passes.hpp"
#include "weft/detail/opencl/generated/reduce.hpp"
#include "weft/detail/opencl/reduce/tree.hpp"
#include "weft/detail/opencl/runtime/launch.hpp"
#include "weft/detail/opencl/runtime/shared_scratch.hpp"

namespace weft::inline v1::detail {

/// Folds large windows one axis at a time, as axis_passes.hpp describes. The whole batch passes back and
/// forth between two tensors of the kernels' `Folded` type.
class DeviceAxisPooler {
 public:
  explicit DeviceAxisPooler(const OpenCL& gpu) : load_(gpu), folds_{Launch(gpu), Launch(gpu), Launch(gpu)} {}

  void plan(const Pooling& pooling, DataType type) {
    passes_ = AxisPasses(pooling);
    if (!pays()) return;
    const Volume& input = pooling.input;
    const TensorInfo folded{is_float(type) ? DataType::float32 : DataType::int64,
                            {input.batch, passes_.most_pixels(), input.channels}};
    scratch_.reserve(load_.gpu(), folded, folded);
    terms_ = device_int(input.batch * input.pixels() * input.channels);
    load_.select(generated::reduce, "pool_terms", {{"T", type}});
    load_.cover({terms_});
    for (std::size_t index = 0; const AxisPass& pass : passes_.all()) {
      const Index step = pass.inner * input.channels;
      lines_[index] = {Divisor(step), device_int(input.batch * pass.outer * step),
                       static_cast<std::int32_t>(pass.axis)};
      folds_[index].select(generated::reduce, "pool_axis", {{"T", type}});
      folds_[index].cover({lines_[index].count});
      ++index;
    }
  }

  bool pays() const { return !passes_.empty(); }

  /// `plan` is the kernels' `Pooling`. `finish` enqueues the kernel that reads the total of each window.
  template <class Plan>
  void run(const AnyDeviceTensor& input, const Plan& plan, FunctionRef<void(const AnyDeviceTensor&)> finish) {
    scratch_.use(load_.gpu(), [&](const SharedScratch::Tensors& folded) {
      const std::size_t count = passes_.all().size();
      load_(input, folded[0], plan, terms_);
      for (std::size_t index = 0; index < count; ++index)
        folds_[index](folded[index % 2], folded[(index + 1) % 2], plan, lines_[index]);
      finish(folded[count % 2]);
    });
  }

 private:
  /// The kernels' `PoolLines`.
  struct Lines {
    Divisor step;
    std::int32_t count;
    std::int32_t axis;
  };

  AxisPasses passes_;
  SharedScratch scratch_;
  Launch load_;
  std::int32_t terms_ = 0;
  std::array<Launch, 3> folds_;
  std::array<Lines, 3> lines_{};
};

}  // namespace weft::inline v1::detail
