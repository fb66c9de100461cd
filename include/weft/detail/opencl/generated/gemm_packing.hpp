// Generated from kernels_cl/gemm_packing.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource gemm_packing{"gemm_packing", R"OPENCL(
// Lays out matrices that arrive with a call as the gemm kernel reads them: element (row, column) of each goes
// to row * pitch + column, as a W less the zero point, and the padding is zeros.

// The host's detail::MatrixPacking.
typedef struct {
  int items, rows, columns, row_stride, column_stride, zero_point;
  Divisor pitch, padded_rows;
} Packing;

kernel void pack(INPUT(source), OUTPUT(packed), Packing p) {
  BIND_INPUT(T, source);
  BIND_OUTPUT(W, packed);
  if (get_global_id(0) >= p.items) return;
  int matrix = get_global_id(0);
  const int column = split_off(&matrix, p.pitch);
  const int row = split_off(&matrix, p.padded_rows);
  VALUE(W) value = 0;
  if (row < p.rows && column < p.columns) {
    value = LOAD(T, source, matrix * p.rows * p.columns + row * p.row_stride + column * p.column_stride) - p.zero_point;
  }
  STORE(W, packed, get_global_id(0), value);
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
