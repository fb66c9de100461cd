#pragma once

#include <memory>

#include "weft/detail/cpu/gemm/banded_gemm.hpp"
#include "weft/ops/batch_matmul.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Packs each right matrix as it comes, and multiplies as a fully connected layer does.
class BatchMatMulKernel {
 public:
  BatchMatMulKernel(const Cpu& cpu, const BatchMatMulParams& params, const GemmKernels& kernels)
      : cpu_(cpu), params_(params), kernels_(kernels) {}

  /// The packed matrix changes with each run, so a copy has its own.
  BatchMatMulKernel(const BatchMatMulKernel& other)
      : BatchMatMulKernel(other.cpu_, other.params_, other.kernels_) {}

  void plan(Infos inputs, Infos outputs) {
    const Convolution conv = Op::product(params_, inputs[0].shape, inputs[1].shape);
    source_ = {conv.filter, 0, conv.filter.outputs};
    packed_->reshape(kernels_, source_, Op::gives_sums(inputs[0], outputs[0]), cpu_.allocator());
    gemm_.set_types(inputs[0], outputs[0], {});
    gemm_.set_geometry(
        GemmGeometry::dense_rows(conv.input.width(), conv.input.channels, conv.output.channels),
        processor_of(cpu_).caches, workers_of(cpu_));
    BufferLayout layout;
    layout.add(gemm_.worker_scratch() * workers_of(cpu_));
    transposed_ = layout.add(
        params_.transpose_left ? conv.input.width() * conv.input.channels * size_of(inputs[0].type) : 0);
    scratch_bytes_ = layout.bytes();
  }

  std::size_t scratch_bytes() const { return scratch_bytes_; }
  std::string_view variant() const { return kernels_.name; }

  void run(const Call<Cpu>& call) {
    const Shape& shape = call.outputs[0].shape();
    Index packed_index = -1;
    for (Index index = 0; index < shape.size(0, shape.rank() - 2); ++index) {
      const Index right = broadcast_matrix(call.inputs[1].shape(), shape, index);
      if (std::exchange(packed_index, right) != right) {
        packed_->pack(source_, Op::matrix_at(call.inputs[1], right), {});
        gemm_.set_types(call.inputs[0].info(), call.outputs[0].info(), {});
      }
      const AnyConstView left =
          Op::matrix_at(call.inputs[0], broadcast_matrix(call.inputs[0].shape(), shape, index));
      if (params_.transpose_left) Op::transpose(left, transposed_.in(call.scratch));
      gemm_.run(cpu_, params_.transpose_left ? transposed_.in(call.scratch) : data_as(left),
                data_as(Op::matrix_at(call.outputs[0], index)), call.scratch);
    }
  }

 private:
  using Op = Definition<BatchMatMulParams>;

  Cpu cpu_;
  BatchMatMulParams params_;
  const GemmKernels& kernels_;
  std::shared_ptr<GemmWeights> packed_ = std::make_shared<GemmWeights>();
  BandedGemm gemm_{packed_};
  MatrixSource source_;
  BufferLayout::Slot<std::byte> transposed_;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
