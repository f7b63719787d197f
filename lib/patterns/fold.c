// A dsp.fold whose order is free becomes a dsp.reduce if it is one, or else keeps a state in each
// lane of a vector. Any other is a loop.
#include "lib/patterns/expansion.h"

#include "dialect/dsp/settings.h"

// The two regions, as they are or as scalars.
typedef struct {
  const Expansion *e;
  MlirBlock terms, step;
} Folder;

static Values terms_at(const Folder *f, MlirValue index) {
  return copy_block(f->e->b, f->e->arena, f->terms, VALUES(index));
}

static Values stepped(const Folder *f, Values state, Values terms) {
  return copy_block(f->e->b, f->e->arena, f->step, joined_lists(f->e->arena, state, terms));
}

static Values carried_by(const Folder *f) {
  return list_from(argument_list(f->e->arena, f->e->b->block), FOR_COUNTERS);
}

static Values in_order(const Folder *f, Values state, MlirValue from) {
  Builder *b = f->e->b;
  Loop loop = loop_begin_stepping(b, from, operand(f->e->op, 0), ir_index(b, 1), state);
  state = carried_by(f);
  return result_list(f->e->arena, loop_end(b, &loop, stepped(f, state, terms_at(f, loop.index))));
}

static bool find_reduction(MlirBlock step, Reduction *reduction) {
  MlirOperation only = mlirBlockGetFirstOperation(step);
  if (argument_count(step) != 2 || operand_count(only) != 2 ||
      !mlirOperationEqual(defining_op(yielded(step, 0)), only) ||
      mlirValueEqual(operand(only, 0), operand(only, 1)))
    return false;
  for (int i = 0; i < 2; i++)
    if (!mlirValueEqual(operand(only, i), argument(step, 0)) &&
        !mlirValueEqual(operand(only, i), argument(step, 1)))
      return false;
  DspElement element = element_of(argument(step, 0));
  Reduction last = is_floating(element)
                       ? category_of(element) == DSP_COMPLEX ? REDUCE_MUL : REDUCE_MAX
                       : REDUCE_UMAX;
  for (*reduction = REDUCE_ADD; *reduction <= last; ++*reduction)
    if (reduction_op(*reduction, element) == op_kind(only))
      return true;
  return false;
}

static Values as_reduce(const Folder *f, Reduction reduction, Values initial) {
  Extents extents = one_axis(operand(f->e->op, 0));
  Nest nest = nest_begin(f->e->b, &extents, NO_VALUES);
  MlirValue total = reduce_end(f->e->b, &nest, reduction, terms_at(f, nest.indices[0]).at[0]);
  return initial.count ? stepped(f, initial, VALUES(total))
                       : joined_lists(f->e->arena, VALUES(total), NO_VALUES);
}

static Values lane_of(const Folder *f, Values vectors, MlirValue lane) {
  MlirValue *scalars = ARENA_NEW(f->e->arena, MlirValue, vectors.count);
  for (intptr_t i = 0; i < vectors.count; i++)
    scalars[i] = ir_extract(f->e->b, vectors.at[i], &lane);
  return (Values){scalars, vectors.count};
}

// The states after the terms from `first` on; or without `vectors`, those terms. The maps share
// what they have in common once they are lowered.
static Values advance_lanes(const Folder *f, Values vectors, MlirValue first, int64_t lanes) {
  Builder *b = f->e->b;
  intptr_t count = argument_count(f->step) / 2;
  MlirValue *next = ARENA_NEW(f->e->arena, MlirValue, count);
  for (intptr_t i = 0; i < count; i++) {
    Extents extents = one_axis(ir_index(b, lanes));
    Nest nest = nest_begin(b, &extents, NO_VALUES);
    Values state = terms_at(f, ir_add(b, first, nest.indices[0]));
    if (vectors.count)
      state = stepped(f, lane_of(f, vectors, nest.indices[0]), state);
    next[i] = map_end(b, &nest, state.at[i]);
  }
  return (Values){next, count};
}

// The lanes start from terms, since the initial state need not be an identity.
static Values in_lanes(const Folder *f, Values state, MlirValue from) {
  Builder *b = f->e->b;
  int64_t lanes = lanes_of_body(f->e, f->step);
  MlirValue one = ir_index(b, 1);
  MlirValue vectors = ir_over(b, ir_sub(b, operand(f->e->op, 0), from), lanes);
  Branch any = branch_begin(b, ir_compare(b, GREATER_EQUAL, vectors, one));
  Loop loop = loop_begin_stepping(b, one, vectors, one, advance_lanes(f, NO_VALUES, from, lanes));
  Values partial = carried_by(f);
  partial = advance_lanes(f, partial, ir_add(b, from, ir_times(b, loop.index, lanes)), lanes);
  partial = result_list(f->e->arena, loop_end(b, &loop, partial));

  Loop across = loop_begin_stepping(b, ir_index(b, 0), ir_index(b, lanes), one, state);
  Values total = carried_by(f);
  total = stepped(f, total, lane_of(f, partial, across.index));
  branch_else(b, &any, result_list(f->e->arena, loop_end(b, &across, total)));
  state = result_list(f->e->arena, branch_end(b, &any, state));
  return in_order(f, state, ir_add(b, from, ir_times(b, vectors, lanes)));
}

static Values run(const Folder *f, Values initial, bool has_lanes) {
  Builder *b = f->e->b;
  bool starts_from_terms = initial.count < result_count(f->e->op);
  Values state = starts_from_terms ? terms_at(f, ir_index(b, 0)) : initial;
  return (has_lanes ? in_lanes : in_order)(f, state, ir_index(b, starts_from_terms));
}

// No results if its order has to stay after all.
static Values in_any_order(const Folder *plain, Values initial) {
  const Expansion *e = plain->e;
  Reduction reduction = REDUCE_ADD;
  int64_t count = INT64_MAX;
  constant_integer(operand(e->op, 0), &count);
  bool is_reduce = find_reduction(plain->step, &reduction);
  if (!is_reduce && (has_loop(plain->terms) || has_loop(plain->step) ||
                     count < 2 * lanes_of_body(e, plain->step)))
    return NO_VALUES;
  initial = flattened(e->b, e->arena, initial);
  return unflattened(e->b, e->arena,
                     is_reduce ? as_reduce(plain, reduction, initial) : run(plain, initial, true),
                     result_list(e->arena, e->op));
}

Values expand_fold(const Expansion *e) {
  Folder written = {e, body_of(e->op, 0), body_of(e->op, 1)};
  Values initial = list_from(operand_list(e->arena, e->op), 1);
  Settings settings = settings_of(e->op);
  Values results = NO_VALUES;
  if (grouping_of(e->op) == COMMUTATIVE && e->vector_bytes &&
      is_enabled(&settings, PARTIAL_REDUCTION)) {
    Folder plain = {e, scalarized(e->arena, written.terms), scalarized(e->arena, written.step)};
    if (plain.terms.ptr && plain.step.ptr)
      results = in_any_order(&plain, initial);
    if (plain.terms.ptr)
      mlirBlockDestroy(plain.terms);
    if (plain.step.ptr)
      mlirBlockDestroy(plain.step);
  }
  return results.count ? results : run(&written, initial, false);
}
