// dsp.iir, tile by tile. What the block form leaves of a tile runs as the recursion is defined, a
// sample at a time through all the sections.
#include "lib/kernels/iir_block.h"
#include "lib/kernels/kernels.h"

#include <float.h>

// Up to this many numbers of state pass from sample to sample in registers.
enum { MAX_HELD_STATES = 32 };

// A tile stays in the first-level cache, and a state that has died away is soon noticed.
enum { TILE_BYTES = 4096 };
// The plain form keeps each number in all the lanes of such a vector. That costs nothing, and stops
// LLVM from packing different states together, which puts shuffles between one sample and the next.
enum { NARROWEST_VECTOR_BYTES = 16 };
// States within this factor of the least normal number are about to make subnormal products.
enum { SUBNORMAL_MARGIN = 16 };

static Number load(Builder *b, const Recursion *r, const Array *array, MlirValue position) {
  Number x = number_convert(b, array_load(b, array, position, NO_VALUE, 1), r->precision);
  return number_splat(b, x, r->copies);
}

static void store(Builder *b, const Array *array, MlirValue position, Number value) {
  value = number_lane(b, value, ir_index(b, 0));
  array_store(b, array, position, NO_VALUE, number_convert(b, value, component_of(array->element)));
}

// b[at] * in + delayed - a[at] * out, where `delayed` and `out` may be missing. `out` comes last,
// since the next sample waits for it.
static Number tap(Builder *b, const Recursion *r, MlirValue at, Number in, Number delayed,
                  Number out) {
  Number sum = number_mul(b, load(b, r, &r->b, at), in);
  sum = delayed.re.ptr ? number_add(b, sum, delayed) : sum;
  return out.re.ptr ? number_sub(b, sum, number_mul(b, load(b, r, &r->a, at), out)) : sum;
}

static void recurse_in_registers(Builder *b, const Recursion *r, Stretch stretch, int sections,
                                 int order) {
  int parts = part_count(r->x.element);
  int count = sections * order;
  Number z[MAX_HELD_STATES + 1] = {0};
  MlirValue *carried = NULL;
  for (int i = 0; i < count; i++) {
    z[i] = load(b, r, &r->state, ir_index(b, i));
    append_values(&carried, number_parts(&z[i]));
  }
  Loop loop = loop_begin(b, stretch.from, stretch.to, 1, values_of(carried));
  loop_keep_rolled(&loop);
  arrfree(carried);
  for (int i = 0; i < count; i++)
    z[i] = number_from_arguments(body_of(loop.op, 0), FOR_COUNTERS + i * parts, parts);

  Number in = load(b, r, &r->x, loop.index);
  for (int64_t s = 0; s < sections; s++) {
    const Number *own = z + s * order;
    Number out = tap(b, r, ir_index(b, s * (order + 1)), in, own[0], (Number){0});
    for (int k = 1; k <= order; k++) {
      Number next =
          tap(b, r, ir_index(b, s * (order + 1) + k), in, k < order ? own[k] : (Number){0}, out);
      append_values(&carried, number_parts(&next));
    }
    in = out;
  }
  store(b, &r->y, loop.index, in);
  loop_end(b, &loop, values_of(carried));
  arrfree(carried);
  for (intptr_t i = 0; i < count; i++)
    store(b, &r->state, ir_index(b, i), number_from_results(loop.op, i * parts, parts));
}

// State k of the section whose states start at `first`; zero beyond the last.
static Number state_or_zero(Builder *b, const Recursion *r, MlirValue first, MlirValue k) {
  int parts = part_count(r->x.element);
  Branch exists = branch_begin(b, ir_compare(b, LESS, k, r->state.extents.lengths[1]));
  Number state = load(b, r, &r->state, ir_add(b, first, k));
  branch_else(b, &exists, number_parts(&state));
  MlirValue zero = ir_like(b, state.re, 0);
  return number_from_results(branch_end(b, &exists, (Values){(MlirValue[]){zero, zero}, parts}), 0,
                             parts);
}

static void recurse_in_memory(Builder *b, const Recursion *r, Stretch stretch) {
  int parts = part_count(r->x.element);
  MlirValue zero = ir_index(b, 0);
  MlirValue width = r->a.extents.lengths[1];
  Loop samples = loop_begin(b, stretch.from, stretch.to, 1, NO_VALUES);
  Number in = load(b, r, &r->x, samples.index);
  Loop sections = loop_begin(b, zero, r->a.extents.lengths[0], 1, number_parts(&in));
  in = number_from_arguments(body_of(sections.op, 0), FOR_COUNTERS, parts);
  MlirValue row = ir_mul(b, sections.index, width);
  MlirValue first = ir_sub(b, row, sections.index);
  Number out = tap(b, r, row, in, state_or_zero(b, r, first, zero), (Number){0});

  Loop taps = loop_begin(b, ir_index(b, 1), width, 1, NO_VALUES);
  loop_keep_rolled(&taps);
  Number next =
      tap(b, r, ir_add(b, row, taps.index), in, state_or_zero(b, r, first, taps.index), out);
  store(b, &r->state, ir_plus(b, ir_add(b, first, taps.index), -1), next);
  loop_end(b, &taps, NO_VALUES);

  store(b, &r->y, samples.index,
        number_from_results(loop_end(b, &sections, number_parts(&out)), 0, parts));
  loop_end(b, &samples, NO_VALUES);
}

static void recurse(Builder *b, const Recursion *r, Stretch stretch) {
  Branch has_samples = branch_begin(b, ir_compare(b, LESS, stretch.from, stretch.to));
  Shape shape = shape_from(&r->state.extents);
  if (shape_size(&shape) > 0 && shape_size(&shape) <= MAX_HELD_STATES)
    recurse_in_registers(b, r, stretch, (int)shape.lengths[0], (int)shape.lengths[1]);
  else
    recurse_in_memory(b, r, stretch);
  branch_end(b, &has_samples, NO_VALUES);
}

// Over the places of a section's states in their buffer.
static Loop loop_over_states(Builder *b, Stretch places, int step, Values carried) {
  Loop loop = loop_begin(b, places.from, places.to, step, carried);
  loop_keep_rolled(&loop);
  return loop;
}

// Zeroes every `step`th of these numbers if all are tiny. One at a time, that would be an error
// which keeps the section ringing.
static void zero_if_tiny(Builder *b, const Recursion *r, Stretch places, int step) {
  double least = SUBNORMAL_MARGIN * (r->precision == DSP_F32 ? FLT_MIN : DBL_MIN);
  Loop test = loop_over_states(b, places, step, VALUES(ir_bool(b, true)));
  MlirValue state = ir_load(b, r->state.buffer, test.index, 1);
  MlirValue size = ir_unary(b, OP_ABSF, ir_convert(b, state, DSP_F64, r->precision));
  MlirValue is_tiny = ir_compare(b, LESS, size, ir_like(b, size, least));
  loop_end(b, &test, VALUES(ir_and(b, loop_carried(&test, 0), is_tiny)));

  Branch has_died = branch_begin(b, result(test.op, 0));
  Loop clear = loop_over_states(b, places, step, NO_VALUES);
  ir_store(b, ir_like(b, state, 0), r->state.buffer, clear.index);
  loop_end(b, &clear, NO_VALUES);
  branch_end(b, &has_died, NO_VALUES);
}

// In silence, rounding would keep a state subnormal for ever, and processors are slow on those.
// With real coefficients, the parts of a complex signal die away separately.
static void silence_dead_sections(Builder *b, const Recursion *r) {
  int parts = part_count(r->x.element);
  int separate = parts / part_count(r->a.element);
  MlirValue width = ir_times(b, r->state.extents.lengths[1], parts);
  Loop sections = loop_over(b, r->state.extents.lengths[0]);
  loop_keep_rolled(&sections);
  MlirValue first = ir_mul(b, sections.index, width);
  for (int part = 0; part < separate; part++)
    zero_if_tiny(b, r, (Stretch){ir_plus(b, first, part), ir_add(b, first, width)}, separate);
  loop_end(b, &sections, NO_VALUES);
}

static void recurse_by_tiles(Builder *b, const Recursion *r, const BlockForm *form) {
  MlirValue length = r->x.extents.lengths[0];
  Loop tiles = loop_begin(b, ir_index(b, 0), length, r->tile_length, NO_VALUES);
  loop_keep_rolled(&tiles);
  Stretch tile = {tiles.index, ir_min(b, ir_plus(b, tiles.index, r->tile_length), length)};
  if (form)
    tile.from = recurse_by_blocks(b, r, form, tile);
  recurse(b, r, tile);
  silence_dead_sections(b, r);
  loop_end(b, &tiles, NO_VALUES);
}

void lower_iir(Lowering *l, MlirOperation op) {
  enum { STATE = 3 };
  Iir old = iir_of(op);
  Recursion r = {.x = *array_of(l, old.x),
                 .b = *array_of(l, old.b),
                 .a = *array_of(l, old.a),
                 .state = take_array(l, op, STATE),
                 .precision = recursion_precision(&old)};
  r.copies = vector_bytes(l) ? NARROWEST_VECTOR_BYTES / (int)dsp_element_size(r.precision) : 1;
  r.y = array_alloc(&l->b, r.x.element, &r.x.extents);
  r.tile_length = TILE_BYTES / (int64_t)dsp_element_size(r.precision);

  // Reassociation would lengthen the path from one sample, or block, to the next.
  Builder exact = builder_in_order(&l->b);
  if (l->settings.level < 2 || l->settings.strict_fp) {
    recurse(&exact, &r, (Stretch){ir_index(&exact, 0), r.x.extents.lengths[0]});
  } else if (old.responses.ptr) {
    BlockForm form =
        block_form(&exact, &r, array_of(l, old.responses), block_shape_of(old.responses));
    recurse_by_tiles(&exact, &r, &form);
  } else {
    recurse_by_tiles(&exact, &r, NULL);
  }
  bind_array(l, result(op, 0), r.y);
  bind_array(l, result(op, 1), r.state);
}
