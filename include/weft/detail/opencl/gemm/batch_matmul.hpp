#pragma once

#include <span>
#include <string>

#include "weft/detail/opencl/gemm/product.hpp"
#include "weft/detail/opencl/generated/gemm_packing.hpp"
#include "weft/ops/batch_matmul.hpp"

namespace weft::inline v1::detail {

/// The kernel's `Packing`.
struct MatrixPacking {
  int items = 0;
  int rows = 0;
  int columns = 0;
  int row_stride = 0;
  int column_stride = 0;
  int zero_point = 0;
  Divisor pitch{};
  Divisor padded_rows{};
};

/// Copies each matrix of an operand into the layout that the GEMM reads.
class MatrixPacker {
 public:
  explicit MatrixPacker(const OpenCL& gpu) : launch_(gpu) {}

  /// `packed` is [matrices, padded rows, padded columns].
  void plan(const TensorInfo& source, bool transposed, const TensorInfo& packed, int zero_point) {
    const auto [rows, columns] = Definition<BatchMatMulParams>::matrix(source.shape, transposed);
    packed_.reserve(launch_.gpu(), packed);
    packing_ = {.items = static_cast<int>(packed.shape.size()),
                .rows = static_cast<int>(rows),
                .columns = static_cast<int>(columns),
                .row_stride = static_cast<int>(transposed ? 1 : columns),
                .column_stride = static_cast<int>(transposed ? rows : 1),
                .zero_point = zero_point,
                .pitch = Divisor(packed.shape[2]),
                .padded_rows = Divisor(packed.shape[1])};
    launch_.select(generated::gemm_packing, "pack", {{"T", source.type}, {"W", packed.type}});
    launch_.cover({packing_.items});
  }

  const AnyDeviceTensor& run(const AnyDeviceTensor& source) {
    launch_(source, packed_.tensor(), packing_);
    return packed_.tensor();
  }

 private:
  Launch launch_;
  DeviceScratch packed_;
  MatrixPacking packing_;
};

/// Packs the right matrices, and the left ones if they are transposed, and runs the GEMM with one plane for
/// each matrix of the output. It is a tunable kernel.
class DeviceBatchMatMul {
 public:
  DeviceBatchMatMul(const OpenCL& gpu, const BatchMatMulParams& params, Weights /*weights*/, DataType type)
      : params_(params), left_(gpu), right_(gpu), products_(gpu, type) {}

  void plan(Infos inputs, Infos outputs) {
    const Shape& left = inputs[0].shape;
    const Shape& right = inputs[1].shape;
    const auto [rows, depth] = Definition<BatchMatMulParams>::matrix(left, params_.transpose_left);
    const WeightLayout layout = products_.layout(depth, outputs[0].shape.back());
    if (params_.transpose_left)
      left_.plan(inputs[0], true, {inputs[0].type, {matrices(left), rows, depth}}, 0);
    right_.plan(inputs[1], params_.transpose_right,
                {products_.format().weights, {matrices(right), layout.inputs, layout.pitch()}},
                inputs[1].quantization.zero_point);
    if (matrices(right) == 1) {
      products_.plan(layout, matrices(left) * rows, {}, inputs, outputs[0]);
    } else {
      GemmArguments::Planes batches{};
      for (int back = 0; back < outputs[0].shape.rank() - 2; ++back) {
        batches[back] = {Divisor(outputs[0].shape[outputs[0].shape.rank() - 3 - back]),
                         stride(left, back, rows * depth), stride(right, back, layout.group_size())};
      }
      products_.plan(layout, rows, batches, inputs, outputs[0]);
    }
    choose_variant(products_.gemm().gpu(), *this, inputs, outputs[0]);
  }

  void run(const Call<OpenCL>& call) {
    products_.run(params_.transpose_left ? left_.run(call.inputs[0]) : call.inputs[0],
                  right_.run(call.inputs[1]), call.outputs[0]);
  }

  std::span<const GemmVariant> variants() const { return products_.gemm().variants(); }
  double estimate(const GemmVariant& variant) const { return products_.gemm().estimate(variant); }
  std::string problem() const { return products_.gemm().problem(); }
  void use(const GemmVariant& variant) { products_.use(variant); }

 private:
  static Index matrices(const Shape& shape) { return shape.size(0, shape.rank() - 2); }

  /// The distance between matrices along a batch axis, counted from the innermost. 0 where it broadcasts.
  static int stride(const Shape& shape, int back, Index matrix_size) {
    const int axis = shape.rank() - 3 - back;
    return axis < 0 || shape[axis] == 1
               ? 0
               : static_cast<int>(shape.size(axis + 1, shape.rank() - 2) * matrix_size);
  }

  BatchMatMulParams params_;
  MatrixPacker left_;
  MatrixPacker right_;
  MatrixProducts products_;
};

template <class T>
struct Implementation<BatchMatMulParams, T, OpenCL> {
  using Kernel = DeviceBatchMatMul;
};

}  // namespace weft::inline v1::detail
