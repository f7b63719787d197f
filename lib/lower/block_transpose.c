// A block's columns are loaded as vectors, and shuffled into its rows.
#include "lib/lower/block_transpose.h"

#include "lib/lower/transpose.h"

enum {
  MAX_SIDE = 8,     // of a block, whose vectors must fit the registers twice over
  BAND_BLOCKS = 16, // side by side, so that the cache lines of the source are used up while cached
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

static void transpose_block(Builder *b, const Array *out, const Array *source, MlirValue row,
                            MlirValue column, int height, int width) {
  Number columns[MAX_SIDE] = {0};
  for (int j = 0; j < width; j++) {
    MlirValue position = array_position(b, source, (MlirValue[]){ir_plus(b, column, j), row});
    columns[j] = array_load(b, source, position, NO_VALUE, height);
  }
  if (width == height)
    transpose_lanes(b, columns);
  Number narrow = width == height ? (Number){0} : interleaved(b, columns, width, 1);
  // Rows as narrow as the block follow each other in memory.
  int together = narrow.re.ptr && is_integer_constant(out->extents.lengths[1], width) ? height : 1;
  for (int i = 0; i < height; i += together) {
    MlirValue position = array_position(b, out, (MlirValue[]){ir_plus(b, row, i), column});
    array_store(b, out, position, NO_VALUE,
                narrow.re.ptr ? number_every(b, narrow, together * width, i * width, 1)
                              : columns[i]);
  }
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
  int64_t band = (int64_t)BAND_BLOCKS * width;
  Loop bands = loop_begin(b, zero, done.lengths[1], band, NO_VALUES);
  loop_mark_parallel(&bands, ESTIMATED_CYCLES);
  MlirValue end = ir_min(b, ir_plus(b, bands.index, band), done.lengths[1]);
  Loop rows = loop_begin(b, zero, done.lengths[0], height, NO_VALUES);
  Loop columns = loop_begin(b, bands.index, end, width, NO_VALUES);
  loop_keep_rolled(&rows);
  loop_keep_rolled(&columns);
  transpose_block(b, out, array_of(l, source), rows.index, columns.index, height, width);
  loop_end(b, &columns, NO_VALUES);
  loop_end(b, &rows, NO_VALUES);
  loop_end(b, &bands, NO_VALUES);
  return done;
}
