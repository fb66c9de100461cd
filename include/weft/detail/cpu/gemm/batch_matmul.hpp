#pragma once

#include <memory>
#include <span>
#include <vector>

#include "weft/detail/cpu/gemm/banded_gemm.hpp"
#include "weft/ops/batch_matmul.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// `BatchMatMul` of the types that micro-kernels cannot read as they lie. It packs each right matrix as it
/// comes, and multiplies as a fully connected layer does. Where there are many matrices, each thread takes
/// whole ones.
class BatchMatMulKernel {
 public:
  BatchMatMulKernel(const Cpu& cpu, const BatchMatMulParams& params, const GemmKernels& kernels)
      : cpu_(cpu), params_(params), kernels_(kernels), multipliers_(workers_of(cpu)) {}

  /// The packed matrices change with each run, so a copy has its own.
  BatchMatMulKernel(const BatchMatMulKernel& other)
      : BatchMatMulKernel(other.cpu_, other.params_, other.kernels_) {}

  void plan(Infos inputs, Infos outputs) {
    const Convolution conv = Op::product(params_, inputs[0].shape, inputs[1].shape);
    const Shape& shape = outputs[0].shape;
    const int workers = workers_of(cpu_);
    source_ = {conv.filter, 0, conv.filter.outputs};
    rows_ = conv.input.width();
    matrices_ = shape.size(0, shape.rank() - 2);
    shares_matrices_ = workers > 1 && matrices_ >= 2 * workers;
    for (Multiplier& multiplier : std::span(multipliers_).first(shares_matrices_ ? workers : 1)) {
      multiplier.packed->reshape(kernels_, source_, Op::gives_sums(inputs[0], outputs[0]), cpu_.allocator());
      multiplier.gemm.set_types(inputs[0], outputs[0], {});
      multiplier.gemm.set_geometry(GemmGeometry::dense_rows(rows_, conv.input.channels, conv.output.channels),
                                   processor_of(cpu_).caches, shares_matrices_ ? 1 : workers);
    }
    BufferLayout layout;
    layout.add(multipliers_[0].gemm.worker_scratch() * workers);
    transposed_bytes_ = params_.transpose_left ? rows_ * conv.input.channels * size_of(inputs[0].type) : 0;
    transposed_ = layout.add(transposed_bytes_ * (shares_matrices_ ? workers : 1));
    scratch_bytes_ = layout.bytes();
  }

  std::size_t scratch_bytes() const { return scratch_bytes_; }
  std::string_view variant() const { return kernels_.name; }

  void run(const Call<Cpu>& call) {
    if (!shares_matrices_) return multiply(call, {0, matrices_}, 0);
    const Index macs = (rows_ + packing_rows) * multipliers_[0].gemm.matrix().macs_per_patch();
    parallel_for(cpu_, matrices_, worthwhile_macs / (macs + 1), [&](Index first, Index last, int worker) {
      multiply(call, {first, last}, worker);
    });
  }

 private:
  using Op = Definition<BatchMatMulParams>;

  /// Packing a matrix takes about as long as multiplying this many rows by it.
  static constexpr Index packing_rows = 16;

  struct Multiplier {
    std::shared_ptr<GemmWeights> packed = std::make_shared<GemmWeights>();
    BandedGemm gemm{packed};
  };

  void multiply(const Call<Cpu>& call, IndexRange matrices, int worker) {
    auto& [packed, gemm] = multipliers_[worker];
    const Shape& shape = call.outputs[0].shape();
    std::byte* const transposed = transposed_.in(call.scratch) + worker * transposed_bytes_;
    Index packed_index = -1;
    for (Index index = matrices.first; index < matrices.last; ++index) {
      const Index right = broadcast_matrix(call.inputs[1].shape(), shape, index);
      if (std::exchange(packed_index, right) != right) {
        packed->pack(source_, Op::matrix_at(call.inputs[1], right), {});
        gemm.set_types(call.inputs[0].info(), call.outputs[0].info(), {});
      }
      const AnyConstView left =
          Op::matrix_at(call.inputs[0], broadcast_matrix(call.inputs[0].shape(), shape, index));
      if (params_.transpose_left) Op::transpose(left, transposed);
      const std::byte* const rows = params_.transpose_left ? transposed : data_as(left);
      std::byte* const output = data_as(Op::matrix_at(call.outputs[0], index));
      if (shares_matrices_) {
        gemm.run_rows(rows_, rows, output, call.scratch + worker * gemm.worker_scratch());
      } else {
        gemm.run(cpu_, rows, output, call.scratch);
      }
    }
  }

  Cpu cpu_;
  BatchMatMulParams params_;
  const GemmKernels& kernels_;
  /// One for each thread.
  std::vector<Multiplier> multipliers_;
  MatrixSource source_;
  Index rows_ = 0;
  Index matrices_ = 0;
  bool shares_matrices_ = false;
  BufferLayout::Slot<std::byte> transposed_;
  Index transposed_bytes_ = 0;
  std::size_t scratch_bytes_ = 0;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
