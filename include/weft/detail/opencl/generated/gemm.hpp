// Generated from kernels_cl/gemm.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource gemm{"gemm", R"OPENCL(
// How a convolution sums its products, and what it then does with four neighbouring channels.
//
// T is the type of the activations; uint8 runs as i8, with its top bit flipped. W is the type of the packed
// weights. Products are taken a word at a time, and ARITHMETIC says what a word holds:
#define REAL 0     // one float
#define INTEGER 1  // one integer, less its zero point
#define BYTES 2    // four stored bytes
#define HALVES 3   // two halves, for the tensor cores

#if ARITHMETIC == REAL
#define WORD float
#else
#define WORD int
#endif
#if IS_FLOAT(T)
#define SUM float
#elif SIZE_OF(T) == 1
#define SUM int
#else
#define SUM long
#endif
typedef WORD Word;
typedef JOIN(WORD, 4) Word4;
typedef SUM Sum;
typedef JOIN(SUM, 4) Sum4;
typedef VALUE4(T) Result4;

// With STORES_SUMS, the output of 8-bit products is their exact sums.
#ifdef STORES_SUMS
#define OUT i32
#else
#define OUT T
#endif

#define UNROLL _Pragma("unroll")

// The host's detail::SumConstants.
typedef struct {
  int flip;  // -128 for uint8. Zero points of inputs and weights are those of the flipped values
  int input_zero_point;
  int weight_zero_point;
  Clamp activation;
  Rounding rounding;
  int adds_residual;
  int residual_zero_point;
  int left_weight, right_weight;
  float added_scale;
  Clamp added_activation;
  Rounding added_rounding;
} Constants;

// Four elements less their zero point. Those from `count` on are 0, and are not read.
INLINE VALUE4(T) load_centered(const global T* from, int count, bool whole, int flip, int zero_point) {
#if IS_FLOAT(T)
  VALUE4(T) values = 0;
#else
  VALUE4(T) values = zero_point ^ flip;
#endif
  if (whole) {
    values = LOAD4_ALIGNED(T, from, 0);
  } else {
    if (count > 0) values.x = LOAD(T, from, 0);
    if (count > 1) values.y = LOAD(T, from, 1);
    if (count > 2) values.z = LOAD(T, from, 2);
    if (count > 3) values.w = LOAD(T, from, 3);
  }
#if IS_FLOAT(T)
  return values;
#else
  return (values ^ flip) - zero_point;
#endif
}

INLINE Sum4 add_products(Sum4 sums, VALUE4(T) inputs, VALUE4(T) weights) {
#if IS_FLOAT(T)
  return ADD_PRODUCT(inputs, weights, sums);
#else
  return sums + JOIN(convert_, JOIN(SUM, 4))(inputs * weights);
#endif
}

// Where results go. With `whole`, four channels can always be read and written as one aligned vector.
typedef struct {
  const Constants* constants;
  const global Sum* biases;
  const global float* scales;
  const global T* residual;
  global OUT* output;
  bool whole;
} Sink;

#define SINK_PARAMETERS INPUT(biases), INPUT(scales), INPUT(residual), OUTPUT(output), Constants constants
#define BIND_SINK(whole)    \
  BIND_INPUT(Sum, biases);  \
  BIND_INPUT(f32, scales);  \
  BIND_INPUT(T, residual);  \
  BIND_OUTPUT(OUT, output); \
  const Sink sink = {&constants, biases, scales, residual, output, whole}

INLINE Result4 finish(const Sink* sink, Sum4 sums, int channel) {
  sums += *(const global Sum4*)(sink->biases + channel);
#if IS_FLOAT(T)
  return activate4(sink->constants->activation, sums);
#elif defined(STORES_SUMS)
  return sums;
#else
  return round_steps4(sink->constants->rounding, convert_float4(sums) * LOAD4_ALIGNED(f32, sink->scales, channel));
#endif
}

// A result as it would read after a trip through memory.
INLINE Result4 as_stored(Result4 result) {
#if IS_FLOAT(T) && SIZE_OF(T) == 2
  ushort4 stored;
  vstorea_half4_rte(result, 0, (half*)&stored);
  return vloada_half4(0, (const half*)&stored);
#else
  return result;
#endif
}

// Rounds twice, as a convolution and an Add would.
INLINE Result4 add_residual(const Sink* sink, Result4 left, int offset, int count) {
  const Constants* c = sink->constants;
  const Result4 right = load_centered(sink->residual + offset, count, sink->whole, c->flip, c->residual_zero_point);
#if IS_FLOAT(T)
  return activate4(c->added_activation, as_stored(left) + right);
#else
  const int4 sum = c->left_weight * (left - c->rounding.zero_point) + c->right_weight * right;
  return round_steps4(c->added_rounding, convert_float4(sum) * c->added_scale);
#endif
}

INLINE void store_result(const Sink* sink, Result4 result, int offset, int count) {
  if (sink->whole) {
    STORE4_ALIGNED(OUT, sink->output, offset, result);
    return;
  }
  if (count > 0) STORE(OUT, sink->output, offset + 0, result.x);
  if (count > 1) STORE(OUT, sink->output, offset + 1, result.y);
  if (count > 2) STORE(OUT, sink->output, offset + 2, result.z);
  if (count > 3) STORE(OUT, sink->output, offset + 3, result.w);
}

// The host's detail::ConvolutionAxis. Positions are unsigned, so that one comparison finds padding on both sides.
typedef struct {
  uint input, output, stride, dilation, before;
  Divisor kernel_size;
  Divisor positions;  // how many the work-items count along this axis
} Axis;

// A convolution as a matrix product that is never laid out in memory. A row of the left matrix is what one
// output pixel reads, and a column of the right one is an output channel. The product advances in steps:
// a step is one chunk, of four words, of the channels under one tap. The weights are packed as
// [step][word][column]. Groups, the phases of a transposed convolution and batches of matrices are planes.
//
// MODE says which shapes the program serves. The first two need whole, aligned chunks and results.
#define POINTWISE 0
#define IMAGE 1
#define GENERAL 2
#define TRANSPOSED 3

#define CHUNK_CHANNELS (ARITHMETIC == BYTES ? 16 : ARITHMETIC == HALVES ? 8 : 4)

// The host's detail::GemmArguments.
typedef struct {
  int rows, columns, steps;
  int channels;  // under one tap
  int input_pitch, weight_pitch, output_pitch;
  int whole_chunks, whole_words, whole_results;
  Divisor chunks;
  Axis depth, height, width;
  Divisor column_blocks, row_blocks;
  struct { Divisor extent; int input_stride, weight_stride; } planes[4];
  int output_plane_stride, channel_plane_stride;
} Geometry;

// The outputs of a transposed convolution whose position leaves one remainder under the stride all use the
// same taps, so they are a plain convolution with a smaller kernel.
typedef struct {
  uint remainder, first_tap, first_input, taps;
} Phase;

INLINE Phase phase_of(const Axis* axis, uint remainder) {
  const uint first_tap = (remainder + axis->before) % axis->stride;
  const Phase phase = {remainder, first_tap, (remainder + axis->before) / axis->stride,
                       (axis->kernel_size.value + axis->stride - 1 - first_tap) / axis->stride};
  return phase;
}

// The part of the product that one work-group computes.
typedef struct {
  const Geometry* geometry;
  const Constants* constants;
  const global T* input;
  const global W* weights;
  int first_row, first_column, steps;
  int first_output, first_channel;
  Phase y, x;
  const local Word4* staged;  // the rows, with DEPTHWISE
} Block;

#define STAGED_PITCH(block) ((block)->steps + 1)

INLINE Block locate_block(const Geometry* g, const Constants* constants, const global T* input,
                          const global W* weights, int block_rows, int block_columns) {
  Block block = {g, constants, input, weights};
  int plane = get_group_id(0);
  block.first_column = split_off(&plane, g->column_blocks) * block_columns;
  block.first_row = split_off(&plane, g->row_blocks) * block_rows;
#if MODE == TRANSPOSED
  block.x = phase_of(&g->width, split_off(&plane, g->planes[0].extent));
  block.y = phase_of(&g->height, plane);
  block.steps = block.y.taps * block.x.taps * g->chunks.value;
#else
  block.steps = g->steps;
  if (plane == 0) return block;
  block.first_output = plane * g->output_plane_stride;
  block.first_channel = plane * g->channel_plane_stride;
  UNROLL for (int axis = 0; axis < 4; ++axis) {
    const int index = split_off(&plane, g->planes[axis].extent);
    block.input += index * g->planes[axis].input_stride;
    block.weights += index * g->planes[axis].weight_stride;
  }
#endif
  return block;
}

// A place in the input, or the way from one place to another. What a row reads in a step is their sum.
typedef struct {
  uint z, y, x, offset;
} Place;

INLINE uint offset_of(const Geometry* g, uint z, uint y, uint x) {
  return ((z * g->height.input + y) * g->width.input + x) * g->input_pitch;
}

// A row past the end repeats the last one.
INLINE Place place_of_row(const Block* block, int row) {
  const Geometry* g = block->geometry;
  int rest = min(block->first_row + row, g->rows - 1);
  Place place = {0};
#if DEPTHWISE
  place.offset = (rest - block->first_row) * STAGED_PITCH(block);
#elif MODE == POINTWISE
  place.offset = rest * g->input_pitch;
#else
  place.x = split_off(&rest, g->width.positions);
  place.y = split_off(&rest, g->height.positions);
#if MODE == TRANSPOSED
  place.x += block->x.first_input;
  place.y += block->y.first_input;
#else
  place.x = place.x * g->width.stride - g->width.before;
  place.y = place.y * g->height.stride - g->height.before;
#endif
#if MODE == GENERAL
  place.z = split_off(&rest, g->depth.positions) * g->depth.stride - g->depth.before;
#endif
  place.offset = offset_of(g, rest * g->depth.input + place.z, place.y, place.x);
#endif
  return place;
}

typedef struct {
  Place way;
  int channels_left;
  int weight_offset;
} Step;

INLINE Step step_at(const Block* block, int index) {
  const Geometry* g = block->geometry;
  Step step = { {0} };
  int chunk = index;
#if MODE != POINTWISE
  int tap = index;
  chunk = split_off(&tap, g->chunks);
#if MODE == TRANSPOSED
  const uint down = tap / max(block->x.taps, 1u), across = tap - down * block->x.taps;
  step.way.y = -down;
  step.way.x = -across;
  tap = (block->y.first_tap + down * g->height.stride) * g->width.kernel_size.value + block->x.first_tap + across * g->width.stride;
  index = tap * g->chunks.value + chunk;
#else
  step.way.x = split_off(&tap, g->width.kernel_size) * g->width.dilation;
  step.way.y = (MODE == IMAGE ? tap : split_off(&tap, g->height.kernel_size)) * g->height.dilation;
  step.way.z = MODE == IMAGE ? 0 : tap * g->depth.dilation;
#endif
#endif
  step.way.offset = offset_of(g, step.way.z, step.way.y, step.way.x) + chunk * CHUNK_CHANNELS;
  step.channels_left = g->channels - chunk * CHUNK_CHANNELS;
  step.weight_offset = index * 4 * g->weight_pitch;
  return step;
}

#if ARITHMETIC == BYTES || ARITHMETIC == HALVES
#define WORD_CHANNELS (CHUNK_CHANNELS / 4)
#define EVERY_BYTE(byte) (int)(((byte) & 0xff) * 0x01010101u)

INLINE int load_word(const global T* from, int count, bool whole, int padding) {
  if (count <= 0) return padding;
  if (whole) return *(const global int*)from;
#if ARITHMETIC == BYTES
  char4 lanes = as_char4(padding);
  if (count > 0) lanes.x = from[0];
  if (count > 1) lanes.y = from[1];
  if (count > 2) lanes.z = from[2];
  if (count > 3) lanes.w = from[3];
#else
  const short2 lanes = (short2)(((const global short*)from)[0], count > 1 ? ((const global short*)from)[1] : (short)0);
#endif
  return as_int(lanes);
}
#endif

// Padding reads as the zero point, and so do the channels past the last.
INLINE Word4 load_chunk(const Block* block, Place row, Step step) {
  if (DEPTHWISE) return block->staged[row.offset + step.way.offset / CHUNK_CHANNELS];
  const Geometry* g = block->geometry;
  const Constants* c = block->constants;
  const bool inside = MODE == POINTWISE || (row.x + step.way.x < g->width.input && row.y + step.way.y < g->height.input &&
                                            (MODE != GENERAL || row.z + step.way.z < g->depth.input));
  const bool whole = MODE < GENERAL || g->whole_chunks;
  const global T* from = block->input + (uint)(row.offset + step.way.offset);
#if ARITHMETIC == REAL || ARITHMETIC == INTEGER
  return inside ? load_centered(from, step.channels_left, whole, c->flip, c->input_zero_point) : (Word4)0;
#else
  const int flip = ARITHMETIC == BYTES ? EVERY_BYTE(c->flip) : 0;
  const int padding = ARITHMETIC == BYTES ? EVERY_BYTE(c->input_zero_point) ^ flip : 0;
  int4 words = padding;
  if (inside && whole) {
    words = *(const global int4*)from;
  } else if (inside) {
    words.x = load_word(from + 0 * WORD_CHANNELS, step.channels_left - 0 * WORD_CHANNELS, g->whole_words, padding);
    words.y = load_word(from + 1 * WORD_CHANNELS, step.channels_left - 1 * WORD_CHANNELS, g->whole_words, padding);
    words.z = load_word(from + 2 * WORD_CHANNELS, step.channels_left - 2 * WORD_CHANNELS, g->whole_words, padding);
    words.w = load_word(from + 3 * WORD_CHANNELS, step.channels_left - 3 * WORD_CHANNELS, g->whole_words, padding);
  }
  return words ^ flip;
#endif
}

// One word of four columns. Columns past the end repeat the last four.
INLINE Word4 load_weights(const Block* block, Step step, int word, int column) {
  const int pitch = block->geometry->weight_pitch;
  return LOAD4_ALIGNED(W, block->weights, step.weight_offset + word * pitch + min(block->first_column + column, pitch - 4));
}

// Where the results of a row start, or -1 if there is no such row.
INLINE int output_of_row(const Block* block, int row) {
  const Geometry* g = block->geometry;
  int pixel = block->first_row + row;
  if (pixel >= g->rows) return -1;
#if MODE == TRANSPOSED
  const uint x = split_off(&pixel, g->width.positions) * g->width.stride + block->x.remainder;
  const uint y = split_off(&pixel, g->height.positions) * g->height.stride + block->y.remainder;
  if (x >= g->width.output || y >= g->height.output) return -1;
  pixel = (pixel * g->height.output + y) * g->width.output + x;
#endif
  return block->first_output + pixel * g->output_pitch;
}

// A work-item sums ROWS rows of QUADS times four columns, and a work-group has GROUP items. METHOD says how
// the operands reach them:
#define DIRECT 0        // from global memory, through the cache
#define TILED 1         // through local memory
#define TENSOR_CORES 2  // from global memory into NVIDIA's mma instruction

#define EACH_ROW UNROLL for (int row = 0; row < ROWS; ++row)
#define EACH_QUAD UNROLL for (int quad = 0; quad < QUADS; ++quad)

#if ARITHMETIC == BYTES
// DOT names the instruction for four products of signed bytes.
#define PORTABLE 0
#define KHRONOS 1
#define ARM 2
#define DP4A 3

// A device may list an extension that its compiler does not declare.
#if (DOT == ARM && !defined(cl_arm_integer_dot_product_int8)) || \
    (DOT == KHRONOS && !defined(__opencl_c_integer_dot_product_input_4x8bit_packed))
#undef DOT
#define DOT PORTABLE
#endif

#if DOT == ARM
#pragma OPENCL EXTENSION cl_arm_integer_dot_product_int8 : enable
#endif

INLINE int dot_bytes(int a, int b, int sum) {
#if DOT == DP4A
  __asm__("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
#elif DOT == KHRONOS
  return sum + dot_4x8packed_ss_int(as_uint(a), as_uint(b));
#elif DOT == ARM
  return sum + arm_dot(as_char4(a), as_char4(b));
#else
  const int4 products = convert_int4(as_char4(a)) * convert_int4(as_char4(b));
  return sum + products.x + products.y + products.z + products.w;
#endif
}
#endif

// With IN_HALF, operands that are stored as halves are also multiplied as halves. Compilers cancel their
// conversions to float and back.
#define HALF_PRODUCTS 1
#define HALF_SUMS 2
#ifdef IN_HALF
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#if IN_HALF == HALF_SUMS
typedef half4 Running4;
#else
typedef Sum4 Running4;
#endif

// What a work-item has summed. WEIGHT_OFFSET is set for bytes whose weights have a zero point: that needs
// the sum of each row's inputs, and the host has put the other terms into the bias.
typedef struct {
  Running4 sums[ROWS][QUADS];
  int inputs[ROWS];
} Tile;

INLINE void clear(Tile* tile) {
  EACH_ROW {
    tile->inputs[row] = 0;
    EACH_QUAD tile->sums[row][quad] = 0;
  }
}

#if METHOD != TENSOR_CORES
INLINE void multiply(Tile* tile, int row, Word input, const Word4* weights) {
#if ARITHMETIC == BYTES
  EACH_QUAD {
    tile->sums[row][quad].x = dot_bytes(input, weights[quad].x, tile->sums[row][quad].x);
    tile->sums[row][quad].y = dot_bytes(input, weights[quad].y, tile->sums[row][quad].y);
    tile->sums[row][quad].z = dot_bytes(input, weights[quad].z, tile->sums[row][quad].z);
    tile->sums[row][quad].w = dot_bytes(input, weights[quad].w, tile->sums[row][quad].w);
  }
  if (WEIGHT_OFFSET) tile->inputs[row] = dot_bytes(input, EVERY_BYTE(1), tile->inputs[row]);
#elif IN_HALF == HALF_PRODUCTS
  EACH_QUAD tile->sums[row][quad] += convert_float4((half)input * convert_half4(weights[quad]));
#elif IN_HALF == HALF_SUMS
  EACH_QUAD tile->sums[row][quad] = mad((half4)(half)input, convert_half4(weights[quad]), tile->sums[row][quad]);
#else
  EACH_QUAD tile->sums[row][quad] = add_products(tile->sums[row][quad], input, weights[quad]);
#endif
}
#endif

INLINE Sum4 total(const Tile* tile, const Block* block, int row, int quad) {
  const Sum4 sums = JOIN(convert_, JOIN(SUM, 4))(tile->sums[row][quad]);
  if (!WEIGHT_OFFSET) return sums;
  return sums - (Sum)(block->constants->weight_zero_point * tile->inputs[row]);
}

// A team is the work-items that cover the block once: 2^column_shift across and 2^row_shift down, counted in
// warps for the tensor cores. With SPLIT, a group holds several teams, which share out the steps.
typedef struct {
  int column_shift, row_shift;
} Team;

#if METHOD == TILED
// The group is ACROSS items wide. It copies DEPTH steps of both operands into one stage of local memory
// while it multiplies those in the other.
#define DOWN (GROUP / ACROSS)
#define BLOCK_ROWS (ROWS * DOWN)
#define BLOCK_QUADS (QUADS * ACROSS)
#define ROW_LOADS ((BLOCK_ROWS * DEPTH + GROUP - 1) / GROUP)
#define WEIGHT_LOADS ((BLOCK_QUADS * 4 * DEPTH + GROUP - 1) / GROUP)

typedef struct {
  Word4 inputs[4 * DEPTH][BLOCK_ROWS / 4 + 1];  // transposed; the padding spreads the writes over the banks
  Word4 weights[4 * DEPTH][BLOCK_QUADS];
} Stage;

// An item's share of a stage, on its way through registers.
typedef struct {
  Word4 inputs[ROW_LOADS];
  Word4 weights[WEIGHT_LOADS];
} Share;

INLINE int block_rows(Team team) { return BLOCK_ROWS; }
INLINE int block_columns(Team team) { return 4 * BLOCK_QUADS; }
INLINE int row_of(Team team, uint item, int row) { return 4 * (item / ACROSS + row / 4 * DOWN) + row % 4; }
INLINE int column_of(Team team, uint item, int quad) { return 4 * (item % ACROSS + quad * ACROSS); }

#define EACH_SHARE(loads, count) \
  UNROLL for (uint load = 0; load < (loads); ++load) if ((count) % GROUP == 0 || item + load * GROUP < (count))

INLINE void fetch(Share* share, const Block* block, const Place* rows, uint item, int first) {
  const int index = first + item % DEPTH;
  const Step step = step_at(block, index);
  EACH_SHARE(ROW_LOADS, BLOCK_ROWS * DEPTH) {
    share->inputs[load] = index < block->steps ? load_chunk(block, rows[load], step) : (Word4)0;
  }
  EACH_SHARE(WEIGHT_LOADS, BLOCK_QUADS * 4 * DEPTH) {
    const uint word = (item + load * GROUP) / BLOCK_QUADS;
    share->weights[load] = first + word / 4 < block->steps
        ? load_weights(block, step_at(block, first + word / 4), word % 4, item % BLOCK_QUADS * 4) : (Word4)0;
  }
}

INLINE void deposit(const Share* share, uint item, local Stage* stage) {
  EACH_SHARE(ROW_LOADS, BLOCK_ROWS * DEPTH) {
    ((local Word*)stage->inputs[item % DEPTH * 4 + 0])[(item + load * GROUP) / DEPTH] = share->inputs[load].x;
    ((local Word*)stage->inputs[item % DEPTH * 4 + 1])[(item + load * GROUP) / DEPTH] = share->inputs[load].y;
    ((local Word*)stage->inputs[item % DEPTH * 4 + 2])[(item + load * GROUP) / DEPTH] = share->inputs[load].z;
    ((local Word*)stage->inputs[item % DEPTH * 4 + 3])[(item + load * GROUP) / DEPTH] = share->inputs[load].w;
  }
  EACH_SHARE(WEIGHT_LOADS, BLOCK_QUADS * 4 * DEPTH) {
    stage->weights[(item + load * GROUP) / BLOCK_QUADS][item % BLOCK_QUADS] = share->weights[load];
  }
}

INLINE void accumulate(Tile* tile, const Block* block, Team team, uint item, local Stage* stages) {
  Place rows[ROW_LOADS];
  UNROLL for (int load = 0; load < ROW_LOADS; ++load) rows[load] = place_of_row(block, (item + load * GROUP) / DEPTH);
  Share share;
  fetch(&share, block, rows, item, 0);
  for (int first = 0, turn = 0; first < block->steps; first += DEPTH, turn ^= 1) {
    local Stage* stage = stages + turn;
    deposit(&share, item, stage);
    barrier(CLK_LOCAL_MEM_FENCE);
    fetch(&share, block, rows, item, first + DEPTH);
    UNROLL for (int word = 0; word < 4 * DEPTH; ++word) {
      Word4 weights[QUADS];
      EACH_QUAD weights[quad] = stage->weights[word][item % ACROSS + quad * ACROSS];
      UNROLL for (int four = 0; four < ROWS / 4; ++four) {
        const Word4 inputs = stage->inputs[word][item / ACROSS + four * DOWN];
        multiply(tile, 4 * four + 0, inputs.x, weights);
        multiply(tile, 4 * four + 1, inputs.y, weights);
        multiply(tile, 4 * four + 2, inputs.z, weights);
        multiply(tile, 4 * four + 3, inputs.w, weights);
      }
    }
  }
}
#elif METHOD == TENSOR_CORES
// A warp multiplies 16 rows by 8 columns over 8 words in one instruction. Lane 4g + t supplies two words of
// rows g and g + 8 and of column g, and receives columns 2t and 2t + 1 of those rows. The order of words and
// columns is free, so each lane loads whole vectors: step t of every four, and columns 4g to 4g + 3, which go
// to four instructions. It ends up with the eight columns from 8t.
#if ARITHMETIC == HALVES
#define MMA_INSTRUCTION "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
#define MMA_SUM "+f"
#else
#define MMA_INSTRUCTION "mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32"
#define MMA_SUM "+r"
#endif

INLINE Sum4 mma(Sum4 sums, int2 upper, int2 lower, int first_weights, int second_weights) {
  Sum a = sums.x, b = sums.y, c = sums.z, d = sums.w;

  __asm__ volatile(MMA_INSTRUCTION " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : MMA_SUM(a), MMA_SUM(b), MMA_SUM(c), MMA_SUM(d)
      : "r"(upper.x), "r"(lower.x), "r"(upper.y), "r"(lower.y), "r"(first_weights), "r"(second_weights));
  return (Sum4)(a, b, c, d);
}

INLINE int team_shift(Team team) { return team.column_shift + team.row_shift + 5; }
INLINE int block_rows(Team team) { return 8 * ROWS << team.row_shift; }
INLINE int block_columns(Team team) { return 16 * QUADS << team.column_shift; }
INLINE int warp_column(Team team, int member) { return 16 * QUADS * ((member >> 5) & ((1 << team.column_shift) - 1)); }
INLINE int row_of(Team team, int member, int row) {
  return 8 * (ROWS * (member >> 5 >> team.column_shift) + row) + (member >> 2 & 7);
}
INLINE int column_of(Team team, int member, int quad) {
  return warp_column(team, member) + quad / 2 * 32 + (member & 3) * 8 + quad % 2 * 4;
}

INLINE void multiply(Tile* tile, int row, int2 upper, int2 lower, const int4* first, const int4* second) {
  UNROLL for (int quad = 0; quad < QUADS; quad += 2) {
    Sum4* top = tile->sums[row] + quad;
    Sum4* bottom = tile->sums[row + 1] + quad;
    Sum4 sums;
    sums = mma((Sum4)(top[0].x, top[1].x, bottom[0].x, bottom[1].x), upper, lower, first[quad / 2].x, second[quad / 2].x);
    top[0].x = sums.x, top[1].x = sums.y, bottom[0].x = sums.z, bottom[1].x = sums.w;
    sums = mma((Sum4)(top[0].y, top[1].y, bottom[0].y, bottom[1].y), upper, lower, first[quad / 2].y, second[quad / 2].y);
    top[0].y = sums.x, top[1].y = sums.y, bottom[0].y = sums.z, bottom[1].y = sums.w;
    sums = mma((Sum4)(top[0].z, top[1].z, bottom[0].z, bottom[1].z), upper, lower, first[quad / 2].z, second[quad / 2].z);
    top[0].z = sums.x, top[1].z = sums.y, bottom[0].z = sums.z, bottom[1].z = sums.w;
    sums = mma((Sum4)(top[0].w, top[1].w, bottom[0].w, bottom[1].w), upper, lower, first[quad / 2].w, second[quad / 2].w);
    top[0].w = sums.x, top[1].w = sums.y, bottom[0].w = sums.z, bottom[1].w = sums.w;
  }
#if WEIGHT_OFFSET
  const int4 inputs = mma((int4)((int2)tile->inputs[row], (int2)tile->inputs[row + 1]), upper, lower, EVERY_BYTE(1), EVERY_BYTE(1));
  tile->inputs[row] = inputs.x, tile->inputs[row + 1] = inputs.z;
#endif
}

INLINE void accumulate(Tile* tile, const Block* block, Team team, int member, int slice, int slices) {
  Place rows[ROWS];
  EACH_ROW rows[row] = place_of_row(block, row_of(team, member, row));
  const int column = warp_column(team, member) + (member & 28);
#pragma unroll DEPTH
  for (int first = 4 * slice; first < block->steps; first += 4 * slices) {
    const bool live = first + (member & 3) < block->steps;
    const Step step = step_at(block, first + (member & 3));
    int4 chunks[ROWS], weights[4][QUADS / 2];
    EACH_ROW chunks[row] = live ? load_chunk(block, rows[row], step) : (int4)0;
    UNROLL for (int word = 0; word < 4; ++word) {
      UNROLL for (int pair = 0; pair < QUADS / 2; ++pair) {
        weights[word][pair] = live ? load_weights(block, step, word, column + 32 * pair) : (int4)0;
      }
    }
    UNROLL for (int row = 0; row < ROWS; row += 2) multiply(tile, row, chunks[row].lo, chunks[row + 1].lo, weights[0], weights[1]);
    UNROLL for (int row = 0; row < ROWS; row += 2) multiply(tile, row, chunks[row].hi, chunks[row + 1].hi, weights[2], weights[3]);
  }
}
#else
INLINE int team_shift(Team team) { return team.column_shift + team.row_shift; }
INLINE int block_rows(Team team) { return ROWS << team.row_shift; }
INLINE int block_columns(Team team) { return 4 * QUADS << team.column_shift; }
INLINE int row_of(Team team, int member, int row) { return (member >> team.column_shift) + (row << team.row_shift); }
INLINE int column_of(Team team, int member, int quad) {
  return 4 * ((member & ((1 << team.column_shift) - 1)) + (quad << team.column_shift));
}

INLINE void accumulate(Tile* tile, const Block* block, Team team, int member, int slice, int slices) {
  Place rows[ROWS];
  EACH_ROW rows[row] = place_of_row(block, row_of(team, member, row));
#pragma unroll DEPTH
  for (int index = slice; index < block->steps; index += slices) {
    const Step step = step_at(block, index);
    Word4 chunks[ROWS], weights[4][QUADS];
    EACH_ROW chunks[row] = load_chunk(block, rows[row], step);
    UNROLL for (int word = 0; word < 4; ++word) {
      EACH_QUAD weights[word][quad] = load_weights(block, step, word, column_of(team, member, quad));
    }
    EACH_ROW multiply(tile, row, chunks[row].x, weights[0]);
    EACH_ROW multiply(tile, row, chunks[row].y, weights[1]);
    EACH_ROW multiply(tile, row, chunks[row].z, weights[2]);
    EACH_ROW multiply(tile, row, chunks[row].w, weights[3]);
  }
}
#endif

// Finishes `count` rows of four columns. All loads come before the first store, so that they overlap.
INLINE void write_results(const Sink* sink, const Block* block, const Sum4* sums, const int* outputs, int count, int column) {
  column += block->first_column;
  const int channels = block->geometry->columns - column;
  if (channels <= 0) return;
  Result4 results[ROWS];
  EACH_ROW if (row < count) results[row] = finish(sink, sums[row], block->first_channel + column);
  if (sink->constants->adds_residual) {
    EACH_ROW if (row < count) results[row] = add_residual(sink, results[row], max(outputs[row], 0) + column, channels);
  }
  EACH_ROW if (row < count && outputs[row] >= 0) store_result(sink, results[row], outputs[row] + column, channels);
}

#if DEPTHWISE
// With DEPTHWISE, the input of a pointwise convolution is never stored: each group first computes its own rows
// of a DEPTHWISE by DEPTHWISE depthwise convolution into local memory, whose weights have the type DEPTHWISE_W.
#define DEPTHWISE_PARAMETERS                                                                 \
  , INPUT(taps), INPUT(tap_biases), INPUT(tap_scales), Constants tap_constants, Axis height, \
      Axis width, Divisor quads, local Word4* staged

// Stores four channels as a chunk holds them.
INLINE void stage(local Word4* row, int quad, Result4 result, int flip) {
#if ARITHMETIC == HALVES
  vstorea_half4_rte(result, quad, (local half*)row);
#elif ARITHMETIC == BYTES
  ((local int*)row)[quad] = as_int(convert_char4(result)) ^ EVERY_BYTE(flip);
#else
  row[quad] = as_stored(result);
#endif
}

INLINE void stage_rows(const Block* block, int rows, const Sink* sink, const global DEPTHWISE_W* taps,
                       const Axis* height, const Axis* width, Divisor quads, local Word4* staged) {
  const Constants* c = sink->constants;
  const int channels = 4 * quads.value;
  const int items = min(rows, block->geometry->rows - block->first_row) * quads.value;
#pragma unroll 2
  for (int item = get_local_id(0); item < items; item += GROUP) {
    int row = item;
    const int quad = split_off(&row, quads);
    int image = block->first_row + row;
    const uint left = split_off(&image, width->positions) * width->stride - width->before;
    const uint top = split_off(&image, height->positions) * height->stride - height->before;
    Sum4 sums = 0;
    UNROLL for (int tap = 0; tap < DEPTHWISE * DEPTHWISE; ++tap) {
      const uint y = top + tap / DEPTHWISE * height->dilation, x = left + tap % DEPTHWISE * width->dilation;
      const global T* from = block->input + ((image * height->input + y) * width->input + x) * channels + 4 * quad;
      const VALUE4(T) values = y < height->input && x < width->input ? load_centered(from, 4, true, c->flip, c->input_zero_point) : (VALUE4(T))0;
      sums = add_products(sums, values, LOAD4_ALIGNED(DEPTHWISE_W, taps, tap * channels + 4 * quad));
    }
    stage(staged + row * STAGED_PITCH(block), quad, finish(sink, sums, 4 * quad), c->flip);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
}
#else
#define DEPTHWISE_PARAMETERS
#endif

kernel __attribute__((reqd_work_group_size(GROUP, 1, 1)))
void gemm(INPUT(input), INPUT(weights), SINK_PARAMETERS, Geometry geometry, Team team DEPTHWISE_PARAMETERS) {
  BIND_INPUT(T, input);
  BIND_INPUT(W, weights);
  BIND_SINK(MODE < GENERAL || geometry.whole_results);
  Block block = locate_block(&geometry, &constants, input, weights, block_rows(team), block_columns(team));
  #if DEPTHWISE
  BIND_INPUT(DEPTHWISE_W, taps);
  BIND_INPUT(Sum, tap_biases);
  BIND_INPUT(f32, tap_scales);
  const Sink tap_sink = {&tap_constants, tap_biases, tap_scales};
  stage_rows(&block, block_rows(team), &tap_sink, taps, &height, &width, quads, staged);
  block.staged = staged;
#endif
  const int item = get_local_id(0);
  Tile tile;
  clear(&tile);

#if SPLIT
  local Sum4 partial[ROWS * QUADS][GROUP];
  const int team_size = 1 << team_shift(team);
  accumulate(&tile, &block, team, item & (team_size - 1), item >> team_shift(team), GROUP >> team_shift(team));
  EACH_ROW EACH_QUAD partial[row * QUADS + quad][item] = total(&tile, &block, row, quad);
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int index = item; index < ROWS * QUADS * team_size; index += GROUP) {
    const int cell = index >> team_shift(team), member = index & (team_size - 1);
    Sum4 sum = 0;
    for (int other = member; other < GROUP; other += team_size) sum += partial[cell][other];
    const int start = output_of_row(&block, row_of(team, member, cell / QUADS));
    write_results(&sink, &block, &sum, &start, 1, column_of(team, member, cell % QUADS));
  }
#else
#if METHOD == TILED
  local Stage stages[2];
  accumulate(&tile, &block, team, item, stages);
#else
  accumulate(&tile, &block, team, item, 0, 1);
#endif
  int starts[ROWS];
  EACH_ROW starts[row] = output_of_row(&block, row_of(team, item, row));
  EACH_QUAD {
    Sum4 sums[ROWS];
    EACH_ROW sums[row] = total(&tile, &block, row, quad);
    write_results(&sink, &block, sums, starts, ROWS, column_of(team, item, quad));
  }
#endif
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
