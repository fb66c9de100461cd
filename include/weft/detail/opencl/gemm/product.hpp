#pragma once

#include <array>
#include <optional>

#include "weft/detail/opencl/gemm/gemm.hpp"

namespace weft::inline v1::detail {

/// Batches of products of two matrices that are both on the device, the right ones packed as weights are.
class MatrixProducts {
 public:
  MatrixProducts(const OpenCL& gpu, DataType type)
      : format_(SumFormat::plain(type, type)), gemm_(gpu, format_) {}

  const SumFormat& format() const { return format_; }
  const GemmLaunch& gemm() const { return gemm_; }

  /// Of one right matrix.
  WeightLayout layout(Index depth, Index columns) const {
    return gemm_layout(Filter::outputs_first(columns, {1, 1, 1}, depth), format_);
  }

  /// `inputs` give the quantisation of the two operands. A variant has yet to be chosen.
  void plan(const WeightLayout& right, Index rows, const GemmArguments::Planes& batches, Infos inputs,
            const TensorInfo& output) {
    const Filter& filter = right.filter;
    if (!unbiased_ || unbiased_->layout().filter.outputs < filter.outputs)
      unbiased_.emplace(gemm_.gpu(), right, format_, Weights{});
    unbiased_->set_weight_quantization(inputs[1].quantization);
    unbiased_->plan(gemm_.gpu(), inputs, output);
    gemm_.plan({filter, {1, {1, 1, rows}, filter.inputs}, {1, {1, 1, rows}, filter.outputs}, {}});
    gemm_.repeat(batches);
    gemm_.store_sums(output.type == DataType::int32);
  }

  void use(const GemmVariant& variant) { gemm_.use(variant, *unbiased_); }

  void run(const AnyDeviceTensor& left, const AnyDeviceTensor& right, const AnyDeviceTensor& output) {
    gemm_.run(*unbiased_, {{&left, 1}, {&output, 1}}, right);
  }

 private:
  SumFormat format_;
  GemmLaunch gemm_;
  std::optional<DeviceFilter> unbiased_;
};

}  // namespace weft::inline v1::detail
