// A block's columns are loaded as vectors, and shuffled into its rows.
#include "lib/lower/block_transpose.h"

#include "lib/lower/transpose.h"

enum {
  MAX_SIDE = 8,      // of a block
  BAND = 256,        // columns: long runs to write, while a line of each in the source stays cached
  BYTES_AHEAD = 128, // two cache lines
};

// The matrix that the map transposes, or null.
static MlirValue transposed_by(MlirOperation map) {
  MlirBlock body = body_of(map, 0);
  MlirOperation read = mlirBlockGetFirstOperation(body);
  bool transposes = nest_rank(map) == 2 && op_kind(read) == OP_EXTRACT &&
                    operand_count(read) == 3 && mlirValueEqual(yielded(body, 0), result(read, 0)) &&
                    mlirValueEqual(operand(read, 1), argument(body, 1)) &&
                    mlirValueEqual(operand(read, 2), argument(body, 0));
  return transposes ? operand(read, 0) : NO_VALUE;
}

static int side_along(MlirValue length, int lanes) {
  int side = lanes < MAX_SIDE ? lanes : MAX_SIDE;
  int64_t known = 0;
  while (constant_integer(length, &known) && side > known)
    side /= 2;
  return side;
}

// Lane 0 of each of `count` vectors that are `step` apart, then lane 1 of each, and so on.
static Number interleaved(Builder *b, const Number *vectors, int count, int step) {
  if (count == 1)
    return vectors[0];
  Number even = interleaved(b, vectors, count / 2, 2 * step);
  Number odd = interleaved(b, vectors + step, count / 2, 2 * step);
  return (Number){ir_interleave(b, even.re, odd.re),
                  even.im.ptr ? ir_interleave(b, even.im, odd.im) : NO_VALUE};
}

typedef struct {
  const Array *out, *source;
  MlirValue row, column; // of its corner in the result
  int height, width;
} Block;

static MlirValue column_position(Builder *b, const Block *block, int j) {
  return array_position(b, block->source, (MlirValue[]){ir_plus(b, block->column, j), block->row});
}

static MlirValue row_position(Builder *b, const Block *block, int i) {
  return array_position(b, block->out, (MlirValue[]){ir_plus(b, block->row, i), block->column});
}

// A band reads more rows of the source at once than a processor can foresee.
static void fetch_ahead(Builder *b, const Block *block) {
  DspElement element = block->source->element;
  int64_t ahead = BYTES_AHEAD / (int64_t)dsp_element_size(component_of(element));
  for (int j = 0; j < block->width; j++) {
    MlirValue place = ir_times(b, column_position(b, block, j), part_count(element));
    ir_prefetch(b, block->source->buffer, ir_plus(b, place, ahead));
  }
}

// The numbers move whole, which saves separating and joining their parts.
static void transpose_complex_square(Builder *b, const Block *block) {
  MlirValue vectors[MAX_SIDE] = {0};
  for (int j = 0; j < block->width; j++)
    vectors[j] = ir_load(b, block->source->buffer, ir_times(b, column_position(b, block, j), 2),
                         2 * block->height);
  transpose_pairs(b, vectors);
  for (int i = 0; i < block->height; i++)
    ir_store(b, vectors[i], block->out->buffer, ir_times(b, row_position(b, block, i), 2));
}

static void transpose_block(Builder *b, const Block *block) {
  const Array *out = block->out;
  int height = block->height;
  int width = block->width;
  if (width == height)
    fetch_ahead(b, block);
  if (width == height && part_count(out->element) == 2) {
    transpose_complex_square(b, block);
    return;
  }
  Number columns[MAX_SIDE] = {0};
  for (int j = 0; j < width; j++)
    columns[j] = array_load(b, block->source, column_position(b, block, j), NO_VALUE, height);
  if (width == height)
    transpose_lanes(b, columns);
  Number narrow = width == height ? (Number){0} : interleaved(b, columns, width, 1);
  // Rows as narrow as the block follow each other in memory.
  int together = narrow.re.ptr && is_integer_constant(out->extents.lengths[1], width) ? height : 1;
  for (int i = 0; i < height; i += together)
    array_store(b, out, row_position(b, block, i), NO_VALUE,
                narrow.re.ptr ? number_every(b, narrow, together * width, i * width, 1)
                              : columns[i]);
}

Extents transpose_by_blocks(Lowering *l, const NestPlan *plan, const Array *out) {
  Builder *b = &l->b;
  MlirValue source = transposed_by(plan->op);
  const MlirValue *lengths = out->extents.lengths;
  if (!source.ptr || plan->lanes == 1)
    return (Extents){0};
  int lanes = vector_bytes(l) / (int)dsp_element_size(component_of(out->element));
  int height = side_along(lengths[0], lanes);
  int width = side_along(lengths[1], lanes);
  // A few long rows are columns of the source, which a load and a shuffle serve well.
  if (height < lanes && height < MAX_SIDE)
    return (Extents){0};

  Extents done = {2, {ir_round_down(b, lengths[0], height), ir_round_down(b, lengths[1], width)}};
  MlirValue zero = ir_index(b, 0);
  Loop bands = loop_begin(b, zero, done.lengths[1], BAND, NO_VALUES);
  loop_mark_parallel(&bands, ESTIMATED_CYCLES);
  MlirValue end = ir_min(b, ir_plus(b, bands.index, BAND), done.lengths[1]);
  Loop rows = loop_begin(b, zero, done.lengths[0], height, NO_VALUES);
  Loop columns = loop_begin(b, bands.index, end, width, NO_VALUES);
  loop_keep_rolled(&rows);
  loop_keep_rolled(&columns);
  transpose_block(b, &(Block){out, array_of(l, source), rows.index, columns.index, height, width});
  loop_end(b, &columns, NO_VALUES);
  loop_end(b, &rows, NO_VALUES);
  loop_end(b, &bands, NO_VALUES);
  return done;
}
