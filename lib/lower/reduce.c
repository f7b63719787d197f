// Reductions: loops that accumulate.
#include "lib/lower/oscillator.h"
#include "lib/lower/unrolling.h"

enum {
  ACCUMULATORS = 4,    // hide the latency of an addition
  TERMS_PER_SUM = 128, // that one f32 accumulator takes before its sum is set aside
};

typedef struct {
  NestPlan plan;
  OpKind combine;
  int parts;
  Number identity;          // in the lanes of the loop around the reduction, if there is one
  bool has_spare_registers; // it runs in the lanes of that loop, which fill one vector at most
  Oscillators *oscillators;
} Reducer;

static int accumulator_count(const Reducer *reducer) {
  int64_t length = shape_from(&reducer->plan.extents).lengths[reducer->plan.extents.rank - 1];
  bool is_long = length == DYNAMIC || length >= 2L * ACCUMULATORS * reducer->plan.lanes;
  bool is_vector = reducer->plan.lanes > 1 || reducer->has_spare_registers;
  return is_vector && reducer->plan.is_light && is_long ? ACCUMULATORS : 1;
}

// Combines the terms from..to, `count` accumulators of `lanes` each at a time, starting at `start`.
static Number accumulate(Lowering *l, const Reducer *reducer, MlirValue from, MlirValue to,
                         Number start, int lanes, int count) {
  Builder *b = &l->b;
  MlirValue *carried = NULL;
  for (int i = 0; i < count; i++)
    append_values(&carried, number_parts(&start));
  Loop loop = loop_begin(b, from, to, (int64_t)lanes * count, values_of(carried));
  if (reducer->plan.lanes > 1 || accumulator_count(reducer) > 1)
    loop_keep_rolled(&loop);
  int outer_lanes = l->lanes;
  l->lanes = lanes > 1 ? lanes : outer_lanes;
  arrfree(carried);
  for (int i = 0; i < count; i++) {
    MlirValue index = ir_plus(b, loop.index, (int64_t)i * lanes);
    MlirOperation yield = lower_point(l, &reducer->plan, index, lanes);
    Number term = in_all_lanes(l, lowered_of(l, operand(yield, 0)));
    Number sum = number_from_arguments(body_of(loop.op, 0), 1 + i * reducer->parts, reducer->parts);
    sum = number_combine(b, reducer->combine, sum, term);
    append_values(&carried, number_parts(&sum));
  }
  l->lanes = outer_lanes;
  loop_end(b, &loop, values_of(carried));
  arrfree(carried);

  Number total = number_from_results(loop.op, 0, reducer->parts);
  for (intptr_t i = 1; i < count; i++)
    total = number_combine(b, reducer->combine, total,
                           number_from_results(loop.op, i * reducer->parts, reducer->parts));
  return total;
}

static Number accumulate_rotating(Lowering *l, const Reducer *reducer, MlirValue from, MlirValue to,
                                  Number start) {
  Sweep sweep = sweep_begin(l, reducer->oscillators, from, to, number_parts(&start));
  l->lanes = reducer->plan.lanes;
  MlirOperation yield = lower_point(l, &reducer->plan, sweep.index, l->lanes);
  Number term = in_all_lanes(l, lowered_of(l, operand(yield, 0)));
  l->lanes = 1;
  Number sum = number_from_arguments(body_of(sweep.loop.op, 0), 1, reducer->parts);
  sum = number_combine(&l->b, reducer->combine, sum, term);
  return number_from_results(sweep_end(l, &sweep, number_parts(&sum)), 0, reducer->parts);
}

static Number reduce_range(Lowering *l, const Reducer *reducer, MlirValue from, MlirValue to) {
  Builder *b = &l->b;
  Number total = reducer->identity;
  int lanes = reducer->plan.lanes;
  int count = accumulator_count(reducer);
  if (lanes > 1)
    total = number_splat(b, total, lanes);
  if (reducer->oscillators) {
    MlirValue end = oscillators_reach(b, reducer->oscillators, from, to);
    total = accumulate_rotating(l, reducer, from, end, total);
    from = end;
  }
  if (lanes * count > 1) {
    MlirValue end = end_of_whole_steps(b, from, to, (int64_t)lanes * count);
    total = accumulate(l, reducer, from, end, total, lanes, count);
    from = end;
  }
  if (lanes > 1)
    total = number_across_lanes(b, reducer->combine, total);
  return accumulate(l, reducer, from, to, total, 1, 1);
}

// One step of Kahan's summation. Once the total is not finite, there is no error left to track.
static void add_compensated(Builder *b, MlirValue term, MlirValue *total, MlirValue *error) {
  Builder exact = exactly(b);
  MlirValue corrected = ir_sub(&exact, term, *error);
  MlirValue sum = ir_add(&exact, *total, corrected);
  MlirValue lost = ir_sub(&exact, ir_sub(&exact, sum, *total), corrected);
  *error = ir_select(&exact, ir_is_finite(&exact, sum), lost, ir_like(&exact, sum, 0));
  *total = sum;
}

// A running f32 sum stops growing at 2^24 times its terms. Summing short blocks, and those with
// compensation, is as accurate as numpy's pairwise sum and needs no wider type.
static Number sum_in_blocks(Lowering *l, const Reducer *reducer, MlirValue length, int64_t block) {
  Builder *b = &l->b;
  int parts = reducer->parts;
  MlirValue zero = reducer->identity.re;
  MlirValue state[] = {zero, zero, zero, zero}; // the parts of the total, then of its error
  Loop loop = loop_begin(b, ir_index(b, 0), length, block, (Values){state, 2L * parts});
  Number sum =
      reduce_range(l, reducer, loop.index, ir_min(b, ir_plus(b, loop.index, block), length));
  for (int part = 0; part < parts; part++) {
    state[part] = loop_carried(&loop, part);
    state[parts + part] = loop_carried(&loop, parts + part);
    add_compensated(b, part ? sum.im : sum.re, &state[part], &state[parts + part]);
  }
  return number_from_results(loop_end(b, &loop, (Values){state, 2L * parts}), 0, parts);
}

// The terms of one piece, which may come combined already.
static Number piece_terms(Lowering *l, const NestPlan *plan, int from, int lanes) {
  l->lanes = lanes;
  MlirOperation yield = lower_point(l, plan, ir_index(&l->b, from), lanes);
  Number terms = {.re = packed_flags(l, plan->op)};
  if (!terms.re.ptr)
    terms = in_all_lanes(l, lowered_of(l, operand(yield, 0)));
  l->lanes = 1;
  return terms;
}

static Number reduce_pieces(Lowering *l, const Reducer *reducer) {
  Builder *b = &l->b;
  const NestPlan *plan = &reducer->plan;
  Number total = {0};
  l->copies *= plan->piece_count;
  for (int i = 0, from = 0; i < plan->piece_count; from += plan->pieces[i++]) {
    Number terms = piece_terms(l, plan, from, plan->pieces[i]);
    if (total.re.ptr) {
      total = number_halved(b, reducer->combine, total, lanes_of(terms.re));
      terms = number_halved(b, reducer->combine, terms, lanes_of(total.re));
    }
    total = total.re.ptr ? number_combine(b, reducer->combine, total, terms) : terms;
  }
  l->copies /= plan->piece_count;
  return number_combine(b, reducer->combine, reducer->identity,
                        number_across_lanes(b, reducer->combine, total));
}

static Number reduce_last_axis(Lowering *l, Reducer reducer, MlirValue length) {
  if (reducer.plan.piece_count > 0)
    return reduce_pieces(l, &reducer);
  int64_t block = (int64_t)TERMS_PER_SUM * reducer.plan.lanes * accumulator_count(&reducer);
  int64_t known = 0;
  bool is_short = constant_integer(length, &known) && known <= block;
  bool is_f32_sum =
      reduction_of(reducer.plan.op) == REDUCE_ADD && element_of(reducer.identity.re) == DSP_F32;
  reducer.oscillators = oscillators_begin(l, &reducer.plan);
  Number total = is_f32_sum && !is_short && !l->settings.strict_fp
                     ? sum_in_blocks(l, &reducer, length, block)
                     : reduce_range(l, &reducer, ir_index(&l->b, 0), length);
  oscillators_end(reducer.oscillators);
  return total;
}

static Number reduce_from_axis(Lowering *l, const Reducer *reducer, int axis) {
  Builder *b = &l->b;
  const NestPlan *plan = &reducer->plan;
  MlirValue length = plan->extents.lengths[axis];
  if (axis == plan->extents.rank - 1)
    return reduce_last_axis(l, *reducer, length);
  Loop loop = loop_begin(b, ir_index(b, 0), length, 1, number_parts(&reducer->identity));
  bind_number(l, argument(body_of(plan->op, 0), axis), (Number){.re = loop.index});
  Number row = reduce_from_axis(l, reducer, axis + 1);
  Number sum = number_from_arguments(body_of(loop.op, 0), 1, reducer->parts);
  sum = number_combine(b, reducer->combine, sum, row);
  return number_from_results(loop_end(b, &loop, number_parts(&sum)), 0, reducer->parts);
}

void lower_reduce(Lowering *l, MlirOperation op) {
  MlirValue old = result(op, 0);
  DspElement element = element_of(old);
  Number identity =
      number_constant(&l->b, type_of(old), reduction_identity(reduction_of(op), element));
  int bytes = l->lanes * (int)dsp_element_size(component_of(element));
  Reducer reducer = {.plan = plan_nest(l, op),
                     .combine = reduction_op(reduction_of(op), element),
                     .parts = part_count(element),
                     .identity = number_splat(&l->b, identity, l->lanes),
                     .has_spare_registers =
                         l->lanes > 1 && bytes <= vector_bytes(l) && !l->settings.strict_fp};
  bind_number(l, old, reduce_from_axis(l, &reducer, 0));
}
