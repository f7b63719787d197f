// dsp.iir: the recursion as it is defined, a sample at a time through all the sections.
#include "lib/kernels/kernels.h"

// Up to this many numbers of state pass from sample to sample in registers.
enum { MAX_HELD_STATES = 32 };

typedef struct {
  Array x, b, a, state, y;
  DspElement precision; // f32 or f64
} Recursion;

static Number load(Builder *b, const Recursion *r, const Array *array, MlirValue position) {
  return number_convert(b, array_load(b, array, position, NO_VALUE, 1), r->precision);
}

static void store(Builder *b, const Array *array, MlirValue position, Number value) {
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

static void recurse_in_registers(Builder *b, const Recursion *r, int sections, int order) {
  int parts = part_count(r->x.element);
  int count = sections * order;
  Number z[MAX_HELD_STATES + 1] = {0};
  MlirValue *carried = NULL;
  for (int i = 0; i < count; i++) {
    z[i] = load(b, r, &r->state, ir_index(b, i));
    append_values(&carried, number_parts(&z[i]));
  }
  Loop loop = loop_begin(b, ir_index(b, 0), r->x.extents.lengths[0], 1, values_of(carried));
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

static void recurse_in_memory(Builder *b, const Recursion *r) {
  int parts = part_count(r->x.element);
  MlirValue zero = ir_index(b, 0);
  MlirValue width = r->a.extents.lengths[1];
  Loop samples = loop_over(b, r->x.extents.lengths[0]);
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

void lower_iir(Lowering *l, MlirOperation op) {
  enum { STATE = 3 };
  Iir old = iir_of(op);
  Recursion r = {.x = *array_of(l, old.x),
                 .b = *array_of(l, old.b),
                 .a = *array_of(l, old.a),
                 .state = take_array(l, op, STATE),
                 .precision = old.narrow ? component_of(element_of(old.x)) : DSP_F64};
  r.y = array_alloc(&l->b, r.x.element, &r.x.extents);

  // Reassociation would lengthen the path from one sample to the next.
  Builder exact = builder_in_order(&l->b);
  Shape shape = shape_from(&r.state.extents);
  if (shape_size(&shape) > 0 && shape_size(&shape) <= MAX_HELD_STATES)
    recurse_in_registers(&exact, &r, (int)shape.lengths[0], (int)shape.lengths[1]);
  else
    recurse_in_memory(&exact, &r);
  bind_array(l, result(op, 0), r.y);
  bind_array(l, result(op, 1), r.state);
}
