// Generated from kernels_cl/strided_copy.cl.j2 by `python -m codegen`. Do not edit.
#pragma once

#include "weft/detail/opencl/runtime/kernel_source.hpp"

namespace weft::inline v1::detail::generated {

inline constexpr KernelSource strided_copy{"strided_copy", R"OPENCL(
// Runs lists of moves. Nothing here depends on the element type, so one program serves the whole family.

// Evenly spaced words in two arrays. In each pair, x is the source and y the target.
typedef struct { int2 first, stride; int count; } Words;

// A word has 1 << `shift` bytes. Wide accesses need aligned tensors; without them it goes byte by byte.
INLINE void copy_words(global uchar* to, const global uchar* from, Words words, int shift, int aligned) {
  long source = words.first.x, target = words.first.y;
#define EACH_WORD for (int word = 0; word < words.count; ++word, source += words.stride.x, target += words.stride.y)
  switch (aligned ? shift : -1) {
    case 0: EACH_WORD ((global uchar*)to)[target] = ((const global uchar*)from)[source]; break;
    case 1: EACH_WORD ((global ushort*)to)[target] = ((const global ushort*)from)[source]; break;
    case 2: EACH_WORD ((global uint*)to)[target] = ((const global uint*)from)[source]; break;
    case 3: EACH_WORD ((global uint2*)to)[target] = ((const global uint2*)from)[source]; break;
    case 4: EACH_WORD ((global uint4*)to)[target] = ((const global uint4*)from)[source]; break;
    default:
      EACH_WORD {
        for (int byte = 0; byte < 1 << shift; ++byte) to[(target << shift) + byte] = from[(source << shift) + byte];
      }
  }
}

// The host's DeviceAxis and DeviceMove. Offsets and strides count words, and axes are innermost first.
typedef struct { Divisor extent; int from_stride, to_stride; } Axis;
typedef struct {
  uint4 pattern;
  int first_group, count, shift, source, target, from_offset, to_offset, rank;
  int rescaled_type, zero_point;
  float scale;
  Rounding rounding;
  Axis axes[MAX_RANK];
} Move;

// The offsets in the source and in the target of a position in a move.
INLINE int2 locate(const global Move* move, int position) {
  int2 offsets = (int2)(move->from_offset, move->to_offset);
  for (int index = 0; index < move->rank; ++index) {
    const global Axis* axis = move->axes + index;
    const int coordinate = index + 1 < move->rank ? split_off(&position, axis->extent) : position;
    offsets += coordinate * (int2)(axis->from_stride, axis->to_stride);
  }
  return offsets;
}

INLINE void rescale(const global Move* move, global uchar* to, int target, const global uchar* from, int source) {
  if (move->rescaled_type == TYPE_i8) {
    const float steps = (float)(LOAD(i8, (const global i8*)from, source) - move->zero_point) * move->scale;
    STORE(i8, (global i8*)to, target, round_steps(move->rounding, steps));
  }
  if (move->rescaled_type == TYPE_u8) {
    const float steps = (float)(LOAD(u8, (const global u8*)from, source) - move->zero_point) * move->scale;
    STORE(u8, (global u8*)to, target, round_steps(move->rounding, steps));
  }
  if (move->rescaled_type == TYPE_i16) {
    const float steps = (float)(LOAD(i16, (const global i16*)from, source) - move->zero_point) * move->scale;
    STORE(i16, (global i16*)to, target, round_steps(move->rounding, steps));
  }
}

// The last move that starts at or before this work-group.
INLINE const global Move* move_of_group(const global Move* moves, int count) {
  while (count > 1) {
    const int step = count / 2;
    if (moves[step].first_group <= (int)get_group_id(0)) moves += step;
    count -= step;
  }
  return moves;
}

#define TENSOR(slot) ( \
  slot == 0 ? tensor0_buffer + tensor0_offset : \
  slot == 1 ? tensor1_buffer + tensor1_offset : \
  slot == 2 ? tensor2_buffer + tensor2_offset : \
  slot == 3 ? tensor3_buffer + tensor3_offset : \
  slot == 4 ? tensor4_buffer + tensor4_offset : \
  slot == 5 ? tensor5_buffer + tensor5_offset : \
  slot == 6 ? tensor6_buffer + tensor6_offset : \
  tensor7_buffer + tensor7_offset)

// Each work-group does WORDS_PER_GROUP positions of one move. A source of -1 is the move's own pattern. On a
// GPU, neighbouring work-items take neighbouring words. With SERIAL, a group is one work-item that takes a
// stretch of the innermost axis at a time.
kernel void move_words(INPUT(table), int first_move, int move_count, int aligned,
                       OUTPUT(tensor0),
                       OUTPUT(tensor1),
                       OUTPUT(tensor2),
                       OUTPUT(tensor3),
                       OUTPUT(tensor4),
                       OUTPUT(tensor5),
                       OUTPUT(tensor6),
                       OUTPUT(tensor7)) {
  BIND_INPUT(Move, table);
  const global Move* move = move_of_group(table + first_move, move_count);
  const global uchar* from = move->source < 0 ? (const global uchar*)&move->pattern : TENSOR(move->source);
  global uchar* to = TENSOR(move->target);
  const int shift = move->shift;
  const bool rescales = move->rescaled_type != 0;
  const int first = ((int)get_group_id(0) - move->first_group) * WORDS_PER_GROUP;
  const int count = min(move->count - first, WORDS_PER_GROUP);
  const Axis inner = move->axes[0];
  for (int word = get_local_id(0); word < count;) {
    int position = first + word;
    Words words = {locate(move, position), (int2)(inner.from_stride, inner.to_stride), 1};
    if (SERIAL && !rescales) words.count = min(count - word, (int)inner.extent.value - split_off(&position, inner.extent));
    if (rescales) rescale(move, to, words.first.y, from, words.first.x);
    else copy_words(to, from, words, shift, aligned);
    word += SERIAL ? words.count : get_local_size(0);
  }
}

// The host's DeviceTiling: matrices that are contiguous down the rows in the source, and along the columns in
// the target. The one move in the table has the axes around them.
typedef struct { Divisor column_tiles, row_tiles; int rows, columns, from_stride, to_stride; } Tiling;
typedef struct { int from, to, rows, columns; } Tile;

INLINE Tile find_tile(const global Move* move, Tiling tiling, int position, int side) {
  const int column = split_off(&position, tiling.column_tiles) * side;
  const int row = split_off(&position, tiling.row_tiles) * side;
  const int2 matrix = locate(move, position);
  const Tile tile = {matrix.x + column * tiling.from_stride + row, matrix.y + row * tiling.to_stride + column,
                     min(side, tiling.rows - row), min(side, tiling.columns - column)};
  return tile;
}

// A work-group takes a tile through local memory, so that it reads and writes whole rows.
kernel void transpose_in_groups_1(INPUT(table), Tiling tiling, INPUT(from), OUTPUT(to)) {
  BIND_INPUT(Move, table);
  BIND_INPUT(uchar, from);
  BIND_OUTPUT(uchar, to);
  local uchar staged[GROUP_TILE][GROUP_TILE + 1];
  const Tile tile = find_tile(table, tiling, get_group_id(0), GROUP_TILE);
  for (uint cell = get_local_id(0); cell < GROUP_TILE * GROUP_TILE; cell += get_local_size(0)) {
    const int row = cell % GROUP_TILE, column = cell / GROUP_TILE;
    if (row < tile.rows && column < tile.columns) {
      staged[row][column] = from[tile.from + column * tiling.from_stride + row];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint cell = get_local_id(0); cell < GROUP_TILE * GROUP_TILE; cell += get_local_size(0)) {
    const int row = cell / GROUP_TILE, column = cell % GROUP_TILE;
    if (row < tile.rows && column < tile.columns) to[tile.to + row * tiling.to_stride + column] = staged[row][column];
  }
}

// A work-item transposes a tile of four by four in its registers.
kernel void transpose_in_items_1(INPUT(table), Tiling tiling, INPUT(from), OUTPUT(to)) {
  BIND_INPUT(Move, table);
  BIND_INPUT(uchar, from);
  BIND_OUTPUT(uchar, to);
  if (get_global_id(0) >= table->count * tiling.row_tiles.value * tiling.column_tiles.value) return;
  const Tile tile = find_tile(table, tiling, get_global_id(0), 4);
  from += tile.from;
  to += tile.to;
  if (tile.rows == 4 && tile.columns == 4) {
    const uchar4 column0 = vload4(0, from + 0 * tiling.from_stride);
    const uchar4 column1 = vload4(0, from + 1 * tiling.from_stride);
    const uchar4 column2 = vload4(0, from + 2 * tiling.from_stride);
    const uchar4 column3 = vload4(0, from + 3 * tiling.from_stride);
    vstore4((uchar4)(column0.s0, column1.s0, column2.s0, column3.s0), 0, to + 0 * tiling.to_stride);
    vstore4((uchar4)(column0.s1, column1.s1, column2.s1, column3.s1), 0, to + 1 * tiling.to_stride);
    vstore4((uchar4)(column0.s2, column1.s2, column2.s2, column3.s2), 0, to + 2 * tiling.to_stride);
    vstore4((uchar4)(column0.s3, column1.s3, column2.s3, column3.s3), 0, to + 3 * tiling.to_stride);
    return;
  }
  for (int row = 0; row < tile.rows; ++row) {
    for (int column = 0; column < tile.columns; ++column) {
      to[row * tiling.to_stride + column] = from[column * tiling.from_stride + row];
    }
  }
}

// A work-group takes a tile through local memory, so that it reads and writes whole rows.
kernel void transpose_in_groups_2(INPUT(table), Tiling tiling, INPUT(from), OUTPUT(to)) {
  BIND_INPUT(Move, table);
  BIND_INPUT(ushort, from);
  BIND_OUTPUT(ushort, to);
  local ushort staged[GROUP_TILE][GROUP_TILE + 1];
  const Tile tile = find_tile(table, tiling, get_group_id(0), GROUP_TILE);
  for (uint cell = get_local_id(0); cell < GROUP_TILE * GROUP_TILE; cell += get_local_size(0)) {
    const int row = cell % GROUP_TILE, column = cell / GROUP_TILE;
    if (row < tile.rows && column < tile.columns) {
      staged[row][column] = from[tile.from + column * tiling.from_stride + row];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint cell = get_local_id(0); cell < GROUP_TILE * GROUP_TILE; cell += get_local_size(0)) {
    const int row = cell / GROUP_TILE, column = cell % GROUP_TILE;
    if (row < tile.rows && column < tile.columns) to[tile.to + row * tiling.to_stride + column] = staged[row][column];
  }
}

// A work-item transposes a tile of four by four in its registers.
kernel void transpose_in_items_2(INPUT(table), Tiling tiling, INPUT(from), OUTPUT(to)) {
  BIND_INPUT(Move, table);
  BIND_INPUT(ushort, from);
  BIND_OUTPUT(ushort, to);
  if (get_global_id(0) >= table->count * tiling.row_tiles.value * tiling.column_tiles.value) return;
  const Tile tile = find_tile(table, tiling, get_global_id(0), 4);
  from += tile.from;
  to += tile.to;
  if (tile.rows == 4 && tile.columns == 4) {
    const ushort4 column0 = vload4(0, from + 0 * tiling.from_stride);
    const ushort4 column1 = vload4(0, from + 1 * tiling.from_stride);
    const ushort4 column2 = vload4(0, from + 2 * tiling.from_stride);
    const ushort4 column3 = vload4(0, from + 3 * tiling.from_stride);
    vstore4((ushort4)(column0.s0, column1.s0, column2.s0, column3.s0), 0, to + 0 * tiling.to_stride);
    vstore4((ushort4)(column0.s1, column1.s1, column2.s1, column3.s1), 0, to + 1 * tiling.to_stride);
    vstore4((ushort4)(column0.s2, column1.s2, column2.s2, column3.s2), 0, to + 2 * tiling.to_stride);
    vstore4((ushort4)(column0.s3, column1.s3, column2.s3, column3.s3), 0, to + 3 * tiling.to_stride);
    return;
  }
  for (int row = 0; row < tile.rows; ++row) {
    for (int column = 0; column < tile.columns; ++column) {
      to[row * tiling.to_stride + column] = from[column * tiling.from_stride + row];
    }
  }
}

// A work-group takes a tile through local memory, so that it reads and writes whole rows.
kernel void transpose_in_groups_4(INPUT(table), Tiling tiling, INPUT(from), OUTPUT(to)) {
  BIND_INPUT(Move, table);
  BIND_INPUT(uint, from);
  BIND_OUTPUT(uint, to);
  local uint staged[GROUP_TILE][GROUP_TILE + 1];
  const Tile tile = find_tile(table, tiling, get_group_id(0), GROUP_TILE);
  for (uint cell = get_local_id(0); cell < GROUP_TILE * GROUP_TILE; cell += get_local_size(0)) {
    const int row = cell % GROUP_TILE, column = cell / GROUP_TILE;
    if (row < tile.rows && column < tile.columns) {
      staged[row][column] = from[tile.from + column * tiling.from_stride + row];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint cell = get_local_id(0); cell < GROUP_TILE * GROUP_TILE; cell += get_local_size(0)) {
    const int row = cell / GROUP_TILE, column = cell % GROUP_TILE;
    if (row < tile.rows && column < tile.columns) to[tile.to + row * tiling.to_stride + column] = staged[row][column];
  }
}

// A work-item transposes a tile of four by four in its registers.
kernel void transpose_in_items_4(INPUT(table), Tiling tiling, INPUT(from), OUTPUT(to)) {
  BIND_INPUT(Move, table);
  BIND_INPUT(uint, from);
  BIND_OUTPUT(uint, to);
  if (get_global_id(0) >= table->count * tiling.row_tiles.value * tiling.column_tiles.value) return;
  const Tile tile = find_tile(table, tiling, get_global_id(0), 4);
  from += tile.from;
  to += tile.to;
  if (tile.rows == 4 && tile.columns == 4) {
    const uint4 column0 = vload4(0, from + 0 * tiling.from_stride);
    const uint4 column1 = vload4(0, from + 1 * tiling.from_stride);
    const uint4 column2 = vload4(0, from + 2 * tiling.from_stride);
    const uint4 column3 = vload4(0, from + 3 * tiling.from_stride);
    vstore4((uint4)(column0.s0, column1.s0, column2.s0, column3.s0), 0, to + 0 * tiling.to_stride);
    vstore4((uint4)(column0.s1, column1.s1, column2.s1, column3.s1), 0, to + 1 * tiling.to_stride);
    vstore4((uint4)(column0.s2, column1.s2, column2.s2, column3.s2), 0, to + 2 * tiling.to_stride);
    vstore4((uint4)(column0.s3, column1.s3, column2.s3, column3.s3), 0, to + 3 * tiling.to_stride);
    return;
  }
  for (int row = 0; row < tile.rows; ++row) {
    for (int column = 0; column < tile.columns; ++column) {
      to[row * tiling.to_stride + column] = from[column * tiling.from_stride + row];
    }
  }
}

// A work-group takes a tile through local memory, so that it reads and writes whole rows.
kernel void transpose_in_groups_8(INPUT(table), Tiling tiling, INPUT(from), OUTPUT(to)) {
  BIND_INPUT(Move, table);
  BIND_INPUT(ulong, from);
  BIND_OUTPUT(ulong, to);
  local ulong staged[GROUP_TILE][GROUP_TILE + 1];
  const Tile tile = find_tile(table, tiling, get_group_id(0), GROUP_TILE);
  for (uint cell = get_local_id(0); cell < GROUP_TILE * GROUP_TILE; cell += get_local_size(0)) {
    const int row = cell % GROUP_TILE, column = cell / GROUP_TILE;
    if (row < tile.rows && column < tile.columns) {
      staged[row][column] = from[tile.from + column * tiling.from_stride + row];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint cell = get_local_id(0); cell < GROUP_TILE * GROUP_TILE; cell += get_local_size(0)) {
    const int row = cell / GROUP_TILE, column = cell % GROUP_TILE;
    if (row < tile.rows && column < tile.columns) to[tile.to + row * tiling.to_stride + column] = staged[row][column];
  }
}

// A work-item transposes a tile of four by four in its registers.
kernel void transpose_in_items_8(INPUT(table), Tiling tiling, INPUT(from), OUTPUT(to)) {
  BIND_INPUT(Move, table);
  BIND_INPUT(ulong, from);
  BIND_OUTPUT(ulong, to);
  if (get_global_id(0) >= table->count * tiling.row_tiles.value * tiling.column_tiles.value) return;
  const Tile tile = find_tile(table, tiling, get_global_id(0), 4);
  from += tile.from;
  to += tile.to;
  if (tile.rows == 4 && tile.columns == 4) {
    const ulong4 column0 = vload4(0, from + 0 * tiling.from_stride);
    const ulong4 column1 = vload4(0, from + 1 * tiling.from_stride);
    const ulong4 column2 = vload4(0, from + 2 * tiling.from_stride);
    const ulong4 column3 = vload4(0, from + 3 * tiling.from_stride);
    vstore4((ulong4)(column0.s0, column1.s0, column2.s0, column3.s0), 0, to + 0 * tiling.to_stride);
    vstore4((ulong4)(column0.s1, column1.s1, column2.s1, column3.s1), 0, to + 1 * tiling.to_stride);
    vstore4((ulong4)(column0.s2, column1.s2, column2.s2, column3.s2), 0, to + 2 * tiling.to_stride);
    vstore4((ulong4)(column0.s3, column1.s3, column2.s3, column3.s3), 0, to + 3 * tiling.to_stride);
    return;
  }
  for (int row = 0; row < tile.rows; ++row) {
    for (int column = 0; column < tile.columns; ++column) {
      to[row * tiling.to_stride + column] = from[column * tiling.from_stride + row];
    }
  }
}
)OPENCL"};

}  // namespace weft::inline v1::detail::generated
