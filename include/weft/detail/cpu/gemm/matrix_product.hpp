#pragma once

#include "weft/detail/cpu/gemm/banded_gemm.hpp"

namespace weft::inline v1::detail::inline WEFT_FLAGS {

/// Dense rows times the transpose of constant weights [O, I], plus a bias, with nothing rounded: the sums
/// are floats for float or half rows, exact int32s for 8-bit rows and int64s for 16-bit ones.
/// Copies share the packed weights; each thread needs its own.
class MatrixProduct {
 public:
  /// `input` gives the rows' type and zero point.
  MatrixProduct(const Cpu& cpu, const AnyConstView& weights, const AnyConstView& bias,
                const TensorInfo& input)
      : cpu_(cpu), inputs_(weights.shape()[1]), outputs_(weights.shape()[0]) {
    const MatrixSource source{Filter::outputs_first(outputs_, {1, 1, 1}, inputs_), 0, outputs_};
    gemm_ = BandedGemm(GemmWeights::make(kernels(features_of(cpu), input.type, weights.info()), source,
                                         std::array{weights, bias}, true, cpu.allocator()));
    const DataType sum = is_float(input.type)  ? DataType::float32
                         : is_8bit(input.type) ? DataType::int32
                                               : DataType::int64;
    gemm_.set_types(input, {sum}, {});
  }

  /// Enough for this many rows or fewer.
  std::size_t scratch_bytes(Index rows) {
    set_rows(std::max<Index>(rows, 1));
    return static_cast<std::size_t>(gemm_.worker_scratch() * workers_of(cpu_));
  }

  template <class Sum>
  void multiply(Index rows, const void* input, Sum* output, std::byte* scratch) {
    set_rows(rows);
    gemm_.run(cpu_, static_cast<const std::byte*>(input), reinterpret_cast<std::byte*>(output), scratch);
  }

 private:
  static const GemmKernels& kernels(Features features, DataType input, const TensorInfo& weights) {
    if (is_float(input)) return compact_kernels<float>(features, weights);
    return is_8bit(input) ? gemm_kernels<std::int8_t>(features) : gemm_kernels<std::int16_t>(features);
  }

  void set_rows(Index rows) {
    if (std::exchange(rows_, rows) != rows)
      gemm_.set_geometry(GemmGeometry::dense_rows(rows, inputs_, outputs_), processor_of(cpu_).caches,
                         workers_of(cpu_));
  }

  Cpu cpu_;
  Index inputs_;
  Index outputs_;
  Index rows_ = 0;
  BandedGemm gemm_;
};

}  // namespace weft::inline v1::detail::inline WEFT_FLAGS
