// The pieces are whole vectors, and then ever shorter ones. None spans a point at which a branch
// changes its way, as that of a concatenation does.
#include "lib/lower/unrolling.h"

#include "lib/kernels/vector_math.h"
#include "lib/lower/offsets.h"

enum {
  FEW_PIECES = 8,     // more would not stay in registers; only a constant gather gains by them
  MAX_WEIGHT = 384,   // of all copies of a body
  COSTLY_WEIGHT = 8,  // where other operations have 1
  LONGEST_INNER = 64, // reduction in the body
};

typedef struct {
  Lowering *l;
  MlirOperation nest;
  int weight;        // above MAX_WEIGHT if it is not to be copied
  size_t widest;     // of the numbers that remain to be computed at run time
  bool has_gather;   // a constant array gives it places to read or store at
  IndexMap *indices; // the values that only counters and constants go into
} Body;

static bool is_short_reduction(MlirOperation op) {
  Extents extents = nest_extents(op);
  Shape shape = shape_from(&extents);
  return shape_size(&shape) != DYNAMIC && shape_size(&shape) <= LONGEST_INNER;
}

static int weight_of(MlirOperation op) {
  OpKind kind = op_kind(op);
  if (kind == OP_FOR || kind == OP_WHILE || has_vector_form(kind) ||
      op_kind_has(kind, TRAIT_LIBM) || (kind == OP_REDUCE && !is_short_reduction(op)))
    return MAX_WEIGHT + 1;
  return op_kind_has(kind, TRAIT_COSTLY) && is_floating(element_of(result(op, 0))) ? COSTLY_WEIGHT
                                                                                   : 1;
}

// The counter of an outer nest is a constant if that nest is unrolled too.
static bool is_index(const Body *body, MlirValue value) {
  int64_t known = 0;
  return defined_by(without_casts(value), OP_CONSTANT).ptr ||
         index_map_get(body->indices, value.ptr) != ABSENT ||
         (!is_defined_inside(value, body->nest) && rank_of(value) == 0 &&
          constant_integer(lowered_of(body->l, value).number.re, &known));
}

static void survey_result(Body *body, MlirOperation op) {
  DspElement element = component_of(element_of(result(op, 0)));
  bool is_known = !is_floating(element) && !mlirOperationGetNumRegions(op);
  for (intptr_t i = 0; i < operand_count(op); i++)
    is_known &= is_index(body, operand(op, i));
  bool is_read = op_kind(op) == OP_EXTRACT;
  if (is_known) {
    index_map_put(&body->indices, result(op, 0).ptr, 0);
    body->has_gather |= is_read && element == DSP_I64;
  } else if ((is_read || element != DSP_I64) && dsp_element_size(element) > body->widest) {
    body->widest = dsp_element_size(element);
  }
}

// The terms of a sum of flags are never formed, so their width does not count.
static Body survey_body(Lowering *l, MlirOperation nest) {
  MlirOperation shift = flag_shift(nest);
  Body body = {.l = l,
               .nest = nest,
               .widest =
                   shift.ptr ? 1 : dsp_element_size(component_of(element_of(result(nest, 0))))};
  index_map_put(&body.indices, argument(body_of(nest, 0), nest_rank(nest) - 1).ptr, 0);
  MlirOperation *ops = ops_within(nest);
  bool counts = true;
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1 && body.weight <= MAX_WEIGHT; i++) {
    body.weight += weight_of(ops[i]);
    counts &= !shift.ptr || !mlirOperationEqual(ops[i], defining_op(operand(shift, 0)));
    if (counts && result_count(ops[i]) > 0)
      survey_result(&body, ops[i]);
  }
  arrfree(ops);
  index_map_free(&body.indices);
  return body;
}

// Whether the branch compares the counter with a constant, and goes another way at `index` than it
// did just before.
static bool turns_at(MlirOperation branch, MlirValue counter, int64_t index) {
  MlirOperation test = defined_by(operand(branch, 0), OP_CMPI);
  if (!test.ptr || element_of(operand(test, 0)) != DSP_I64)
    return false;
  Linear gap = linear_of(operand(test, 0));
  linear_add(&gap, operand(test, 1), -1, NULL);
  if (gap.too_complex || gap.count != 1 || !mlirValueEqual(gap.terms[0].value, counter))
    return false;
  int64_t ways[2];
  for (int back = 0; back < 2; back++) {
    uint64_t at = (uint64_t)gap.terms[0].factor * (uint64_t)(index - back) + (uint64_t)gap.constant;
    Scalar operands[MAX_SCALAR_OPERANDS] = {{.integer = (int64_t)at}};
    ways[back] = scalar_apply(scalar_op_of(test), operands).integer;
  }
  return ways[0] != ways[1];
}

// How far from `from` all branches keep their ways, up to `most`.
static int straight_run(MlirOperation nest, int64_t from, int most) {
  MlirValue counter = argument(body_of(nest, 0), nest_rank(nest) - 1);
  MlirOperation *ops = ops_within(nest);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    for (int run = 1; op_kind(ops[i]) == OP_IF && run < most; run++)
      if (turns_at(ops[i], counter, from + run))
        most = run;
  arrfree(ops);
  return most;
}

void plan_unrolling(Lowering *l, NestPlan *plan) {
  int64_t length = shape_from(&plan->extents).lengths[plan->extents.rank - 1];
  if (length == DYNAMIC || length > (int64_t)MAX_PIECES * MAX_LANES || !vector_bytes(l))
    return;
  Body body = survey_body(l, plan->op);
  int lanes = plan->lanes > 1 ? vector_bytes(l) / (int)body.widest : 1;
  int most = MAX_WEIGHT / (l->copies * body.weight);
  int limit = body.has_gather ? MAX_PIECES : FEW_PIECES;
  int count = 0;
  for (int64_t from = 0; from < length; from += plan->pieces[count++]) {
    if (count == most || count == limit)
      return;
    int run = straight_run(plan->op, from, length - from < lanes ? (int)(length - from) : lanes);
    plan->pieces[count] = 1;
    while (2 * plan->pieces[count] <= run)
      plan->pieces[count] *= 2;
  }
  plan->piece_count = count;
  for (int i = 0; i < count; i++)
    plan->lanes = i == 0 || plan->pieces[i] > plan->lanes ? plan->pieces[i] : plan->lanes;
}

// A sum widens its terms first.
static MlirValue narrow_term(MlirOperation reduce) {
  MlirValue term = yielded(body_of(reduce, 0), 0);
  bool is_widened = defined_by(term, OP_EXTUI).ptr || defined_by(term, OP_EXTSI).ptr;
  return is_widened ? operand(defining_op(term), 0) : term;
}

// The language guards a shift against oversized counts with a select.
MlirOperation flag_shift(MlirOperation reduce) {
  if (op_kind(reduce) != OP_REDUCE || reduction_of(reduce) != REDUCE_ADD)
    return (MlirOperation){0};
  MlirValue term = narrow_term(reduce);
  MlirOperation guard = defined_by(term, OP_SELECT);
  MlirOperation shift = defined_by(guard.ptr ? operand(guard, 1) : term, OP_SHLI);
  MlirOperation widening = shift.ptr ? defined_by(operand(shift, 0), OP_EXTUI) : shift;
  bool is_flag = widening.ptr && element_of(operand(widening, 0)) == DSP_BOOL &&
                 is_defined_inside(result(widening, 0), reduce);
  return is_flag ? shift : (MlirOperation){0};
}

MlirValue packed_flags(Lowering *l, MlirOperation reduce) {
  Builder *b = &l->b;
  MlirOperation shift = flag_shift(reduce);
  MlirValue term = yielded(body_of(reduce, 0), 0);
  Offsets places;
  if (!shift.ptr || l->lanes < 2 ||
      !mlirValueEqual(scalar_of(l, narrow_term(reduce)), scalar_of(l, result(shift, 0))) ||
      !offsets_of(l, lowered_of(l, operand(shift, 1)), &places) || places.base.ptr)
    return NO_VALUE;
  int step = places.at[0] < places.at[1] ? 1 : -1;
  int room = bits_of(element_of(result(shift, 0))) - (defined_by(term, OP_EXTSI).ptr ? 1 : 0);
  for (int lane = 0; lane < l->lanes; lane++)
    if (places.at[lane] < 0 || places.at[lane] >= room ||
        places.at[lane] != places.at[0] + (int64_t)step * lane)
      return NO_VALUE;
  int lowest = step > 0 ? 0 : l->lanes - 1;
  MlirValue flags = in_all_lanes(l, lowered_of(l, operand(defining_op(operand(shift, 0)), 0))).re;
  MlirValue word = ir_lanes_to_word(b, ir_every(b, flags, l->lanes, lowest, step));
  word = ir_binary(b, OP_SHLI, word, ir_like(b, word, (double)(places.at[0] - lowest)));
  return ir_cast(b, OP_TRUNCI, word, type_of(term));
}
