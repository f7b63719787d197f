// Maps and scatters: loops that store.
#include "dialect/ir/liveness.h"
#include "lib/lower/block_transpose.h"
#include "lib/lower/mixed_lanes.h"
#include "lib/lower/moves.h"
#include "lib/lower/oscillator.h"

// What a thread takes of a row at a time when oscillators run, at half a cycle per element.
enum { THREAD_SHARE = 16384 };

// The loop over the last axis.
typedef struct {
  const NestPlan *plan;
  const Array *out;
  MlirValue indices[DSP_MAX_RANK];
  bool is_parallel;
} Row;

static void store_point(Lowering *l, Row *row, MlirValue index, int lanes) {
  Builder *b = &l->b;
  const Array *out = row->out;
  l->lanes = lanes;
  MlirOperation yield = lower_point(l, row->plan, index, lanes);
  row->indices[row->plan->extents.rank - 1] = index;
  if (row->plan->mixes_lanes && lanes > 1) {
    store_mixed(b, out, array_position(b, out, row->indices),
                in_all_lanes(l, lowered_of(l, operand(yield, 0))));
  } else if (op_kind(row->plan->op) == OP_MAP) {
    Lowered position = {.number.re = array_position(b, out, row->indices),
                        .stride = ir_index(b, 1)};
    store_at(l, out, position, lowered_of(l, operand(yield, 0)));
  } else {
    for (intptr_t i = 0; i < operand_count(yield); i += 1 + out->extents.rank)
      store_at(l, out, lowered_position(l, out, yield, i + 1), lowered_of(l, operand(yield, i)));
  }
  l->lanes = 1;
}

// This and the next store from `from` towards `to`, and return how far they came.
static MlirValue store_wide(Lowering *l, Row *row, MlirValue from, MlirValue to) {
  Builder *b = &l->b;
  int lanes = row->plan->wide_lanes;
  MlirValue end = end_of_whole_steps(b, from, to, lanes);
  if (is_integer_constant(end, 0))
    return from;
  Loop loop = loop_begin(b, from, end, lanes, NO_VALUES);
  loop_keep_rolled(&loop);
  if (row->is_parallel)
    loop_mark_parallel(&loop, ESTIMATED_CYCLES);
  store_point(l, row, loop.index, lanes);
  loop_end(b, &loop, NO_VALUES);
  return end;
}

static MlirValue store_rotating(Lowering *l, Row *row, Oscillators *bank, MlirValue from,
                                MlirValue to) {
  Builder *b = &l->b;
  MlirValue end = oscillators_reach(b, bank, from, to);
  MlirValue until = end;
  Loop shares = {0};
  if (row->is_parallel) {
    shares = loop_begin(b, from, end, THREAD_SHARE, NO_VALUES);
    loop_mark_parallel(&shares, THREAD_SHARE / 2);
    from = shares.index;
    until = ir_min(b, ir_plus(b, from, THREAD_SHARE), end);
  }
  Sweep sweep = sweep_begin(l, bank, from, until, NO_VALUES);
  store_point(l, row, sweep.index, row->plan->lanes);
  sweep_end(l, &sweep, NO_VALUES);
  if (row->is_parallel)
    loop_end(b, &shares, NO_VALUES);
  return end;
}

static void store_pieces(Lowering *l, Row *row) {
  const NestPlan *plan = row->plan;
  l->copies *= plan->piece_count;
  for (int i = 0, from = 0; i < plan->piece_count; from += plan->pieces[i++])
    store_point(l, row, ir_index(&l->b, from), plan->pieces[i]);
  l->copies /= plan->piece_count;
}

static void store_row(Lowering *l, Row *row, MlirValue from) {
  const NestPlan *plan = row->plan;
  MlirValue to = plan->extents.lengths[plan->extents.rank - 1];
  Oscillators *bank = oscillators_begin(l, plan);
  if (bank)
    from = store_rotating(l, row, bank, from, to);
  else if (plan->wide_lanes)
    from = store_wide(l, row, from, to);
  oscillators_end(bank);
  bool takes_most = !bank && !plan->wide_lanes;
  for (Strip strip = {.from = from, .to = to, .width = plan->lanes}; strip_next(&l->b, &strip);) {
    if (row->is_parallel && takes_most && strip.lanes == plan->lanes)
      loop_mark_parallel(&strip.loop, ESTIMATED_CYCLES);
    l->aligned_counter = is_integer_constant(from, 0) ? strip.loop.index : NO_VALUE;
    store_point(l, row, strip.loop.index, strip.lanes);
    l->aligned_counter = NO_VALUE;
  }
}

// Of a matrix, the first `done` rows and columns may be there already.
static void store_from_axis(Lowering *l, Row row, const Extents *done, int axis) {
  Builder *b = &l->b;
  const NestPlan *plan = row.plan;
  MlirValue zero = ir_index(b, 0);
  if (axis == plan->extents.rank - 1 && plan->piece_count > 0 && !done->rank) {
    store_pieces(l, &row);
    return;
  }
  if (axis == plan->extents.rank - 1) {
    MlirValue is_begun =
        done->rank ? ir_compare(b, LESS, row.indices[0], done->lengths[0]) : NO_VALUE;
    store_row(l, &row, is_begun.ptr ? ir_select(b, is_begun, done->lengths[1], zero) : zero);
    return;
  }
  Loop loop = {.index = zero};
  if (!is_integer_constant(plan->extents.lengths[axis], 1)) {
    loop = loop_over(b, plan->extents.lengths[axis]);
    if (row.is_parallel)
      loop_mark_parallel(&loop, ESTIMATED_CYCLES);
    row.is_parallel = false;
  }
  row.indices[axis] = loop.index;
  bind_number(l, argument(body_of(plan->op, 0), axis), (Number){.re = loop.index});
  store_from_axis(l, row, done, axis + 1);
  if (loop.op.ptr)
    loop_end(b, &loop, NO_VALUES);
}

static void store_all(Lowering *l, const NestPlan *plan, const Array *out, const Extents *done) {
  bool is_parallel = l->settings.threads > 0 && is_enabled(&l->settings, THREADS) &&
                     op_kind(plan->op) == OP_MAP && plan->is_costly;
  store_from_axis(l, (Row){plan, out, .is_parallel = is_parallel}, done, 0);
}

// Whether the map can overwrite `old`: it reads each element only to compute that same one.
static bool can_overwrite(Lowering *l, MlirOperation map, MlirValue old, const Extents *extents) {
  if (is_defined_inside(old, map))
    return false;
  const Array *array = array_of(l, old);
  if (!array->is_owned || array->element != element_of(result(map, 0)) ||
      !same_extents(&array->extents, extents))
    return false;
  FOR_EACH_USE (use, old) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    if (ancestor_in(body_of(map, 0), user).ptr && !reads_own_point(user, map))
      return false;
  }
  return is_dead_after(old, map);
}

static Array map_destination(Lowering *l, MlirOperation map) {
  Extents old = nest_extents(map);
  Extents extents = lowered_extents(l, &old);
  if (l->settings.level >= 2)
    FOR_EACH_OP (op, body_of(map, 0))
      if (op_kind(op) == OP_EXTRACT && can_overwrite(l, map, operand(op, 0), &extents))
        return *array_of(l, operand(op, 0));
  return array_alloc(&l->b, element_of(result(map, 0)), &extents);
}

void lower_map(Lowering *l, MlirOperation op) {
  if (is_moved_slice(l, op))
    return;
  Array out = map_destination(l, op);
  if (!defined_by(yielded(body_of(op, 0), 0), OP_POISON).ptr) {
    NestPlan plan = plan_nest(l, op);
    Extents done = transpose_by_blocks(l, &plan, &out);
    store_all(l, &plan, &out, &done);
  }
  bind_array(l, result(op, 0), out);
}

void lower_scatter(Lowering *l, MlirOperation op) {
  Array out = take_array(l, op, 0);
  if (!lower_move(l, op, &out)) {
    NestPlan plan = plan_nest(l, op);
    store_all(l, &plan, &out, &(Extents){0});
  }
  bind_array(l, result(op, 0), out);
}
