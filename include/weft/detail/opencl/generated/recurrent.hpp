// Generated from kernels_cl/recurrent.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource recurrent{"recurrent", R"OPENCL(
// The LSTMs. A step is `multiply`, then `advance` or `advance_normalized`, then perhaps `project`.
// Defines: the types T, INPUT_WEIGHT, RECURRENT_WEIGHT and PROJECTION_WEIGHT.
// Structures have the layout of the host's in opencl/recurrent/kernel.hpp and families/recurrent/.

#if IS_FLOAT(T)
#define SUM f32
#define CELL T
#define HIDDEN f32
#else
#if SIZE_OF(T) == 1
#define SUM i32
#else
#define SUM i64
#endif
#define CELL i16
#define HIDDEN T
#endif

typedef VALUE(T) Value;
typedef VALUE(SUM) Sum;
typedef VALUE4(SUM) Sum4;

#define ROW_TILE 4

enum { INPUT_GATE, FORGET_GATE, CELL_GATE, OUTPUT_GATE };

// A matrix is stored as [depth, stride], and its products as [slices, rows, stride].
typedef struct { int rows, depth, stride, slices, operand_zero_point, weight_zero_point; } Product;
// The output's row for an item of the batch is `first_row + item * row_stride`.
typedef struct { int units, outputs, batch, coupled, peephole, projected, first_row, row_stride; } Step;

#if IS_FLOAT(T)
#define MULTIPLY_ADD(weights, value, sums) ADD_PRODUCT(weights, (Sum4)(value), sums)
#define CENTERED(value, zero_point) (value)
#else
#define MULTIPLY_ADD(weights, value, sums) ((sums) + JOIN(convert_, SUM4)((weights) * (value)))
#define CENTERED(value, zero_point) ((value) - (zero_point))
#if SIZE_OF(T) == 1
#define SUM4 int4
#else
#define SUM4 long4
#endif
#endif

// Four columns of one slice of the product, for `count` rows from `row` on. `count` is a constant.
INLINE void input_tile(Product product, const global T* operand, const global INPUT_WEIGHT* weights,
    const global float* scales, int column, int row, int slice, const int count, Sum4* sums) {
  const int slice_depth = (product.depth + product.slices - 1) / product.slices;
  const int last = min((slice + 1) * slice_depth, product.depth);
  for (int at = 0; at < count; ++at) sums[at] = 0;
#pragma unroll 4
  for (int inner = slice * slice_depth; inner < last; ++inner) {
    VALUE4(INPUT_WEIGHT) stored = LOAD4_ALIGNED(INPUT_WEIGHT, weights, inner * product.stride + column);
#if !IS_FLOAT(INPUT_WEIGHT)
    stored -= product.weight_zero_point;
#endif
#pragma unroll
    for (int at = 0; at < ROW_TILE; ++at) {
      if (at >= count) continue;
      const Value value = CENTERED(LOAD(T, operand, (row + at) * product.depth + inner), product.operand_zero_point);
#if IS_FLOAT(T)
      sums[at] = MULTIPLY_ADD(convert_float4(stored), value, sums[at]);
#else
      sums[at] = MULTIPLY_ADD(stored, value, sums[at]);
#endif
    }
  }
#if IS_FLOAT(T) && !IS_FLOAT(INPUT_WEIGHT)
  for (int at = 0; at < count; ++at) sums[at] *= LOAD4_ALIGNED(f32, scales, column);
#endif
}

// Four columns of one slice of the product, for `count` rows from `row` on. `count` is a constant.
INLINE void recurrent_tile(Product product, const global T* operand, const global RECURRENT_WEIGHT* weights,
    const global float* scales, int column, int row, int slice, const int count, Sum4* sums) {
  const int slice_depth = (product.depth + product.slices - 1) / product.slices;
  const int last = min((slice + 1) * slice_depth, product.depth);
  for (int at = 0; at < count; ++at) sums[at] = 0;
#pragma unroll 4
  for (int inner = slice * slice_depth; inner < last; ++inner) {
    VALUE4(RECURRENT_WEIGHT) stored = LOAD4_ALIGNED(RECURRENT_WEIGHT, weights, inner * product.stride + column);
#if !IS_FLOAT(RECURRENT_WEIGHT)
    stored -= product.weight_zero_point;
#endif
#pragma unroll
    for (int at = 0; at < ROW_TILE; ++at) {
      if (at >= count) continue;
      const Value value = CENTERED(LOAD(T, operand, (row + at) * product.depth + inner), product.operand_zero_point);
#if IS_FLOAT(T)
      sums[at] = MULTIPLY_ADD(convert_float4(stored), value, sums[at]);
#else
      sums[at] = MULTIPLY_ADD(stored, value, sums[at]);
#endif
    }
  }
#if IS_FLOAT(T) && !IS_FLOAT(RECURRENT_WEIGHT)
  for (int at = 0; at < count; ++at) sums[at] *= LOAD4_ALIGNED(f32, scales, column);
#endif
}

// Four columns of one slice of the product, for `count` rows from `row` on. `count` is a constant.
INLINE void projection_tile(Product product, const global HIDDEN* operand, const global PROJECTION_WEIGHT* weights,
    const global float* scales, int column, int row, int slice, const int count, Sum4* sums) {
  const int slice_depth = (product.depth + product.slices - 1) / product.slices;
  const int last = min((slice + 1) * slice_depth, product.depth);
  for (int at = 0; at < count; ++at) sums[at] = 0;
#pragma unroll 4
  for (int inner = slice * slice_depth; inner < last; ++inner) {
    VALUE4(PROJECTION_WEIGHT) stored = LOAD4_ALIGNED(PROJECTION_WEIGHT, weights, inner * product.stride + column);
#if !IS_FLOAT(PROJECTION_WEIGHT)
    stored -= product.weight_zero_point;
#endif
#pragma unroll
    for (int at = 0; at < ROW_TILE; ++at) {
      if (at >= count) continue;
      const Value value = CENTERED(LOAD(HIDDEN, operand, (row + at) * product.depth + inner), product.operand_zero_point);
#if IS_FLOAT(T)
      sums[at] = MULTIPLY_ADD(convert_float4(stored), value, sums[at]);
#else
      sums[at] = MULTIPLY_ADD(stored, value, sums[at]);
#endif
    }
  }
#if IS_FLOAT(T) && !IS_FLOAT(PROJECTION_WEIGHT)
  for (int at = 0; at < count; ++at) sums[at] *= LOAD4_ALIGNED(f32, scales, column);
#endif
}

#define MATRIX(name) Product name, INPUT(name##_operand), INPUT(name##_weights), INPUT(name##_scales)

INLINE int tile_count(Product product) { return (product.rows + ROW_TILE - 1) / ROW_TILE * product.slices; }

// The recurrent product of one step and, in the tiles after those, the input product of every step.
kernel void multiply(MATRIX(recurrent), OUTPUT(recurrent_sums), MATRIX(input), OUTPUT(input_sums)) {
  const int column = 4 * get_global_id(0);
  int tile = get_global_id(1);
  if (column >= recurrent.stride) return;
  Sum4 sums[ROW_TILE];
  if (tile < tile_count(recurrent)) {
    BIND_INPUT(T, recurrent_operand);
    BIND_INPUT(RECURRENT_WEIGHT, recurrent_weights);
    BIND_INPUT(f32, recurrent_scales);
    BIND_OUTPUT(SUM, recurrent_sums);
    const int slice = tile % recurrent.slices;
    const int row = tile / recurrent.slices * ROW_TILE;
    const int first = (slice * recurrent.rows + row) * recurrent.stride + column;
    if (row + ROW_TILE <= recurrent.rows) {
      recurrent_tile(recurrent, recurrent_operand, recurrent_weights, recurrent_scales, column, row, slice, ROW_TILE, sums);
      for (int at = 0; at < ROW_TILE; ++at) STORE4_ALIGNED(SUM, recurrent_sums, first + at * recurrent.stride, sums[at]);
      return;
    }
    for (int at = 0; row + at < recurrent.rows; ++at) {
      recurrent_tile(recurrent, recurrent_operand, recurrent_weights, recurrent_scales, column, row + at, slice, 1, sums);
      STORE4_ALIGNED(SUM, recurrent_sums, first + at * recurrent.stride, sums[0]);
    }
    return;
  }
  tile -= tile_count(recurrent);
  if (tile < tile_count(input)) {
    BIND_INPUT(T, input_operand);
    BIND_INPUT(INPUT_WEIGHT, input_weights);
    BIND_INPUT(f32, input_scales);
    BIND_OUTPUT(SUM, input_sums);
    const int slice = tile % input.slices;
    const int row = tile / input.slices * ROW_TILE;
    const int first = (slice * input.rows + row) * input.stride + column;
    if (row + ROW_TILE <= input.rows) {
      input_tile(input, input_operand, input_weights, input_scales, column, row, slice, ROW_TILE, sums);
      for (int at = 0; at < ROW_TILE; ++at) STORE4_ALIGNED(SUM, input_sums, first + at * input.stride, sums[at]);
      return;
    }
    for (int at = 0; row + at < input.rows; ++at) {
      input_tile(input, input_operand, input_weights, input_scales, column, row + at, slice, 1, sums);
      STORE4_ALIGNED(SUM, input_sums, first + at * input.stride, sums[0]);
    }
    return;
  }
}

// The arithmetic of an LSTM's gates: the same functions for floats and for integers.
#if IS_FLOAT(T)

enum { TANH, SIGMOID };
// Any other activation is `linear`.
typedef struct { int activation; Clamp linear, cell, projection; float epsilon; } Constants;
typedef float Moment;
typedef struct { float mean, inverse_deviation; } Moments;

#define ONE 1.0f

INLINE float open_gate(const global short* curves, float sum) { return 1 / (1 + exp(-sum)); }

INLINE float squash(const Constants* constants, float value) {
  if (constants->activation == TANH) return tanh(value);
  return constants->activation == SIGMOID ? open_gate(0, value) : activate(constants->linear, value);
}

INLINE float add_products(const Constants* constants, int gate, float input, float recurrent) { return input + recurrent; }
INLINE float add_peephole(const Constants* constants, int gate, float sum, float product) { return sum + product; }

INLINE float next_cell(const Constants* constants, const global short* curves, float forget, float cell, float admit, float candidate) {
  return activate(constants->cell, fma(forget, cell, admit * squash(constants, candidate)));
}

INLINE float hidden_value(const Constants* constants, const global short* curves, float emitted, float cell) {
  return emitted * squash(constants, cell);
}

INLINE float projected(const Constants* constants, float sum) { return activate(constants->projection, sum); }

INLINE float spread_term(float sum, float total, int units) { return (sum - total / units) * (sum - total / units); }

INLINE Moments moments_of(const Constants* constants, int gate, float total, float spread, int units) {
  return (Moments){total / units, rsqrt(spread / units + constants->epsilon)};
}

INLINE float normalized(const Constants* constants, int gate, Moments moments, float sum, float weight, float bias) {
  return fma((sum - moments.mean) * moments.inverse_deviation, weight, bias);
}

#else  // These are the expressions of ops/recurrent/fixed_point.hpp and integer_cell.hpp.

typedef struct { int multiplier, left, right; } FixedScale;
typedef struct { FixedScale scale; int zero_point, min, max; } Requantizer;
typedef struct { FixedScale input, recurrent, peephole, norm; int least_variance; } GateScales;
typedef struct { GateScales gates[4]; int input_min, input_max, cell_bits; Requantizer cell, hidden, projection; } Constants;
typedef long Moment;
typedef struct { int mean; FixedScale inverse_deviation; } Moments;

#define ONE 32767
#define Q0_BITS 15
#define NORM_BITS 10
#define CURVE_SIZE 32770

// The tables in `curves`.
enum { SIGMOID, GATE_TANH, CELL_TANH };

INLINE int saturate16(int value) { return clamp(value, SHRT_MIN, SHRT_MAX); }
INLINE long round_shift(long value, int bits) { return bits == 0 ? value : (value + (1L << (bits - 1)) - (value < 0)) >> bits; }
INLINE int times(int a, int b) { return (int)(((long)a * b + (1 << 30)) >> 31); }

INLINE int scaled(FixedScale scale, long value) {
  const long limit = 1 << (30 - scale.left);
  return (int)round_shift(times((int)clamp(value, -limit, limit) << scale.left, scale.multiplier), scale.right);
}

INLINE int scaled_sum(FixedScale scale, Sum sum) {
#if SIZE_OF(T) == 1
  return scaled(scale, sum);
#else
  const long product = clamp(sum, -(1L << 47), 1L << 47) * round_shift(scale.multiplier, 16);
  const int bits = 15 - scale.left + scale.right;
  return (int)clamp((product + (1L << bits >> 1)) >> bits, -(1L << 29), 1L << 29);
#endif
}

INLINE int placed(Requantizer target, int value) { return clamp(value + target.zero_point, target.min, target.max); }

INLINE int on_curve(const global short* curves, int curve, int value) {
  const int upper = curves[curve * CURVE_SIZE + abs(value)];
  return value < 0 ? (curve == SIGMOID ? ONE : 0) - upper : upper;
}

INLINE int open_gate(const global short* curves, int sum) { return on_curve(curves, SIGMOID, sum); }

INLINE int add_products(const Constants* constants, int gate, Sum input, Sum recurrent) {
  const int held = clamp(scaled_sum(constants->gates[gate].input, input), constants->input_min, constants->input_max);
  return saturate16(held + scaled_sum(constants->gates[gate].recurrent, recurrent));
}

INLINE int add_peephole(const Constants* constants, int gate, int sum, int product) {
  return saturate16(sum + scaled(constants->gates[gate].peephole, product));
}

INLINE int next_cell(const Constants* constants, const global short* curves, int forget, int cell, int admit, int candidate) {
  const long added = round_shift(admit * on_curve(curves, GATE_TANH, candidate), Q0_BITS + constants->cell_bits);
  return placed(constants->cell, (int)(round_shift(forget * cell, Q0_BITS) + added));
}

INLINE int hidden_value(const Constants* constants, const global short* curves, int emitted, int cell) {
  return placed(constants->hidden, scaled(constants->hidden.scale, emitted * on_curve(curves, CELL_TANH, cell)));
}

INLINE int projected(const Constants* constants, Sum sum) {
  return placed(constants->projection, scaled_sum(constants->projection.scale, sum));
}

INLINE FixedScale inverse_sqrt(int value) {
  if (value <= 1) return (FixedScale){INT_MAX, 0, 0};
  const int one = 1 << 28, half_sqrt2 = 1518500250;
  const int pairs = (clz(value) - 1) / 2 - 1;
  const int half_value = (int)round_shift((pairs < 0 ? value >> 2 : value << (2 * pairs)) >> 1, 1);
  int root = one;
  for (int iteration = 0; iteration < 5; ++iteration) {
    const int cube = convert_int_sat((long)times(times(root, root), root) << 6);
    root = convert_int_sat((long)(times(one + one / 2, root) - times(half_value, cube)) << 3);
  }
  const int shift = 11 - pairs;
  return (FixedScale){times(root, half_sqrt2) << max(-shift, 0), 0, max(shift, 0)};
}

INLINE long spread_term(int sum, long total, int units) { return sum * sum; }

INLINE Moments moments_of(const Constants* constants, int gate, long total, long squares, int units) {
  const long unit_square = 1 << (2 * NORM_BITS);
  const long mean = (total << NORM_BITS) / units;
  const long variance = (squares * (unit_square / units) - mean * mean) / unit_square;
  return (Moments){(int)mean, inverse_sqrt(variance < 1 ? constants->gates[gate].least_variance : (int)variance)};
}

INLINE int normalized(const Constants* constants, int gate, Moments moments, int sum, long weight, long bias) {
  const long standard = scaled(moments.inverse_deviation, (sum << NORM_BITS) - moments.mean);
  return saturate16(scaled(constants->gates[gate].norm, round_shift(standard * weight + bias, NORM_BITS)));
}

#endif

// What the gates of one item of the batch read.
typedef struct {
  const global SUM* input_sums;
  const global SUM* recurrent_sums;
  // The gates' biases, peephole weights and normalisation weights, each stacked.
  const global SUM* vectors;
  const global short* curves;
  int slices, slice_stride, units, width, coupled, peephole;
} Row;

enum { BIASES, PEEPHOLES, NORM_WEIGHTS };

INLINE int position(Row row, int gate, int unit) { return (gate - row.coupled) * row.units + unit; }
INLINE Sum vector_value(Row row, int vector, int at) { return row.vectors[vector * row.width + at]; }

INLINE Value gate_sum(const Constants* constants, Row row, int gate, int unit, Value cell, bool biased) {
  const int at = position(row, gate, unit);
  const Sum input = row.input_sums[at] + (biased ? vector_value(row, BIASES, at) : 0);
  Sum recurrent = 0;
  for (int slice = 0; slice < row.slices; ++slice) recurrent += row.recurrent_sums[slice * row.slice_stride + at];
  const Value sum = add_products(constants, gate, input, recurrent);
  if (!row.peephole || gate == CELL_GATE) return sum;
  return add_peephole(constants, gate, sum, (Value)vector_value(row, PEEPHOLES, at) * cell);
}

// `hidden` is the output state, or with a projection its operand.
#define ADVANCE_PARAMETERS                                                                                  \
  Step step, Constants constants, Product recurrent, INPUT(input_sums), INPUT(recurrent_sums), INPUT(vectors), \
      INPUT(curves), INPUT(old_cells), OUTPUT(cells), OUTPUT(hidden), OUTPUT(output)

INLINE int output_row(Step step, int item) { return step.first_row + item * step.row_stride; }

INLINE void emit(Step step, int item, int at, Value value, global T* state, global T* output) {
  STORE(T, state, item * step.outputs + at, value);
  STORE(T, output, output_row(step, item) * step.outputs + at, value);
}

INLINE void store_hidden(Step step, int item, int unit, Value value, global uchar* hidden, global T* output) {
  if (step.projected) STORE(HIDDEN, (global HIDDEN*)hidden, item * step.units + unit, value);
  else emit(step, item, unit, value, (global T*)hidden, output);
}

// A work-item for each unit of each item of the batch.
kernel void advance(ADVANCE_PARAMETERS) {
  BIND_INPUT(SUM, input_sums);
  BIND_INPUT(SUM, recurrent_sums);
  BIND_INPUT(SUM, vectors);
  BIND_INPUT(short, curves);
  BIND_INPUT(CELL, old_cells);
  BIND_OUTPUT(CELL, cells);
  BIND_OUTPUT(uchar, hidden);
  BIND_OUTPUT(T, output);
  const int item = get_global_id(1);
  const Row row = {input_sums + output_row(step, item) * recurrent.stride, recurrent_sums + item * recurrent.stride,
                   vectors, curves, recurrent.slices, step.batch * recurrent.stride, step.units,
                   (4 - step.coupled) * step.units, step.coupled, step.peephole};
  const int unit = get_global_id(0);
  if (unit >= step.units) return;
  const Value old = LOAD(CELL, old_cells, item * step.units + unit);
  const Value forget = open_gate(curves, gate_sum(&constants, row, FORGET_GATE, unit, old, true));
  const Value admit = step.coupled ? ONE - forget : open_gate(curves, gate_sum(&constants, row, INPUT_GATE, unit, old, true));
  const Value cell = next_cell(&constants, curves, forget, old, admit, gate_sum(&constants, row, CELL_GATE, unit, old, true));
  const Value emitted = open_gate(curves, gate_sum(&constants, row, OUTPUT_GATE, unit, cell, true));
  STORE(CELL, cells, item * step.units + unit, cell);
  store_hidden(step, item, unit, hidden_value(&constants, curves, emitted, cell), hidden, output);
}

#define FOR_EACH_UNIT for (int unit = get_local_id(0); unit < row.units; unit += get_local_size(0))

// The sum of the group's shares. It goes through global memory, which every device has.
INLINE Moment group_total(Moment share, global Moment* shares) {
  barrier(CLK_GLOBAL_MEM_FENCE);
  shares[get_local_id(0)] = share;
  barrier(CLK_GLOBAL_MEM_FENCE);
  Moment total = 0;
  for (int member = 0; member < (int)get_local_size(0); ++member) total += shares[member];
  return total;
}

// Writes a gate's normalised sums. A work-item reads and writes only its own units.
INLINE void stage_gate(const Constants* constants, Row row, int gate, const global Value* cell,
                       global Value* sums, global Moment* shares) {
  const bool exists = gate != INPUT_GATE || !row.coupled;
  Moment share = 0;
  FOR_EACH_UNIT share += sums[unit] = exists ? gate_sum(constants, row, gate, unit, cell[unit], false) : 0;
  const Moment total = group_total(share, shares);
  share = 0;
  FOR_EACH_UNIT share += spread_term(sums[unit], total, row.units);
  const Moments moments = moments_of(constants, gate, total, group_total(share, shares), row.units);
  FOR_EACH_UNIT {
    const int at = position(row, gate, unit);
    if (exists) sums[unit] = normalized(constants, gate, moments, sums[unit], vector_value(row, NORM_WEIGHTS, at), vector_value(row, BIASES, at));
  }
}

// A work-group for each item of the batch. `staged` is [batch, 5, units]: the gates, and then the cell.
kernel void advance_normalized(ADVANCE_PARAMETERS, OUTPUT(staged), OUTPUT(shares)) {
  BIND_INPUT(SUM, input_sums);
  BIND_INPUT(SUM, recurrent_sums);
  BIND_INPUT(SUM, vectors);
  BIND_INPUT(short, curves);
  BIND_INPUT(CELL, old_cells);
  BIND_OUTPUT(CELL, cells);
  BIND_OUTPUT(uchar, hidden);
  BIND_OUTPUT(T, output);
  const int item = get_group_id(1);
  const Row row = {input_sums + output_row(step, item) * recurrent.stride, recurrent_sums + item * recurrent.stride,
                   vectors, curves, recurrent.slices, step.batch * recurrent.stride, step.units,
                   (4 - step.coupled) * step.units, step.coupled, step.peephole};
  BIND_OUTPUT(Value, staged);
  BIND_OUTPUT(Moment, shares);
  staged += item * 5 * step.units;
  shares += item * get_local_size(0);
#define STAGED(gate) (staged + (gate) * step.units)
  global Value* cell = STAGED(OUTPUT_GATE + 1);
  FOR_EACH_UNIT cell[unit] = LOAD(CELL, old_cells, item * step.units + unit);
  for (int gate = INPUT_GATE; gate <= OUTPUT_GATE; ++gate) {
    FOR_EACH_UNIT {
      if (gate != OUTPUT_GATE) break;  // it alone sees the new cell
      const Value forget = open_gate(curves, STAGED(FORGET_GATE)[unit]);
      const Value admit = step.coupled ? ONE - forget : open_gate(curves, STAGED(INPUT_GATE)[unit]);
      cell[unit] = next_cell(&constants, curves, forget, cell[unit], admit, STAGED(CELL_GATE)[unit]);
    }
    stage_gate(&constants, row, gate, cell, STAGED(gate), shares);
  }
  FOR_EACH_UNIT {
    const Value emitted = open_gate(curves, STAGED(OUTPUT_GATE)[unit]);
    STORE(CELL, cells, item * step.units + unit, cell[unit]);
    store_hidden(step, item, unit, hidden_value(&constants, curves, emitted, cell[unit]), hidden, output);
  }
}

// A work-item for four outputs of each item of the batch.
kernel void project(Step step, Constants constants, MATRIX(projection), INPUT(bias), OUTPUT(state), OUTPUT(output)) {
  BIND_INPUT(HIDDEN, projection_operand);
  BIND_INPUT(PROJECTION_WEIGHT, projection_weights);
  BIND_INPUT(f32, projection_scales);
  BIND_INPUT(SUM, bias);
  BIND_OUTPUT(T, state);
  BIND_OUTPUT(T, output);
  const int column = 4 * get_global_id(0);
  const int item = get_global_id(1);
  if (column >= step.outputs) return;
  Sum4 tile[ROW_TILE];
  projection_tile(projection, projection_operand, projection_weights, projection_scales, column, item, 0, 1, tile);
  const Sum sums[] = {tile[0].x, tile[0].y, tile[0].z, tile[0].w};
  for (int at = column; at < min(column + 4, step.outputs); ++at)
    emit(step, item, at, projected(&constants, sums[at - column] + bias[at]), state, output);
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
