// Operations that say where each element goes, as maps that say where each comes from.
#include "dialect/ir/control.h"
#include "lib/causal/straighten.h"
#include "lib/transform/reach.h"

static Extents true_extents(Body *body, Builder *b, MlirValue array) {
  Extents extents = {.rank = rank_of(array)};
  for (int axis = 0; axis < extents.rank; axis++)
    extents.lengths[axis] = true_extent(body, b, array, axis);
  return extents;
}

//===----------------------------------------------------------------------===//
// Updates
//===----------------------------------------------------------------------===//

// The places start + stride * counter along one axis of a target.
typedef struct {
  Linear start;
  int counter; // NO_AXIS for a single place
  int64_t stride;
} Run;

static bool find_run(MlirOperation scatter, MlirValue position, Run *run) {
  Linear sum = linear_of(position);
  *run = (Run){.start.constant = sum.constant, .counter = NO_AXIS};
  for (int i = 0; i < sum.count; i++) {
    LinearTerm term = sum.terms[i];
    if (!is_defined_inside(term.value, scatter)) {
      linear_add_term(&run->start, term);
      continue;
    }
    if (defining_op(term.value).ptr || run->counter != NO_AXIS || term.factor <= 0)
      return false;
    run->counter = (int)mlirBlockArgumentGetArgNumber(term.value);
    run->stride = term.factor;
  }
  return !sum.too_complex;
}

// Whether it stores once per point, and each counter moves along an axis of its own.
static bool find_runs(MlirOperation scatter, Run *runs) {
  MlirBlock block = body_of(scatter, 0);
  int rank = rank_of(result(scatter, 0));
  unsigned counters = 0;
  for (int axis = 0; axis < rank; axis++) {
    if (!find_run(scatter, yielded(block, 1 + axis), &runs[axis]))
      return false;
    unsigned own = runs[axis].counter == NO_AXIS ? 0 : 1U << runs[axis].counter;
    if (counters & own)
      return false;
    counters |= own;
  }
  return operand_count(mlirBlockGetTerminator(block)) == 1 + rank &&
         counters + 1 == 1U << nest_rank(scatter);
}

int aligned_axis(Body *body, MlirOperation scatter) {
  Run runs[DSP_MAX_RANK] = {0};
  int time = time_axis(body, result(scatter, 0));
  if (time == NO_AXIS || !find_runs(scatter, runs))
    return NO_AXIS;
  Run run = runs[time];
  Builder b = builder_before(scatter);
  bool is_aligned = run.stride == 1 && linear_equal(run.start, (Linear){0}) &&
                    linear_equal(linear_of(nest_extents(scatter).lengths[run.counter]),
                                 linear_of(true_extent(body, &b, operand(scatter, 0), time)));
  return is_aligned ? run.counter : NO_AXIS;
}

// Whether `place` is among those of a run of `count`, and if so at which value of its counter.
static MlirValue is_in_run(Builder *b, const Run *run, MlirValue place, const Extents *counts,
                           MlirValue *counters) {
  MlirValue start = build_sum(b, &run->start);
  if (run->counter == NO_AXIS)
    return ir_compare(b, EQUAL, place, start);
  MlirValue distance = ir_sub(b, place, start);
  MlirValue span = ir_times(b, counts->lengths[run->counter], run->stride);
  MlirValue is_inside =
      ir_and(b, ir_compare(b, GREATER_EQUAL, place, start), ir_compare(b, LESS, distance, span));
  counters[run->counter] = distance;
  if (run->stride == 1)
    return is_inside;
  MlirValue stride = ir_index(b, run->stride);
  counters[run->counter] = ir_div(b, ir_max(b, distance, ir_index(b, 0)), stride);
  MlirValue rest = ir_binary(b, OP_REMSI, distance, stride);
  return ir_and(b, is_inside, ir_compare(b, EQUAL, rest, ir_index(b, 0)));
}

// Ends a map whose element is `element` in the open branch. The fallback is read before the branch,
// so that a chain of such maps fuses into a row of branches rather than a nest of them.
static MlirValue end_with_default(Builder *b, const Nest *nest, Branch *branch, MlirValue element,
                                  MlirValue other) {
  MlirValue fallback = ir_extract(&branch->outside, other, nest->indices);
  branch_else(b, branch, VALUES(element));
  return map_end(b, nest, result(branch_end(b, branch, VALUES(fallback)), 0));
}

static MlirValue scatter_as_map(Body *body, Builder *b, MlirOperation scatter) {
  Run runs[DSP_MAX_RANK] = {0};
  if (!find_runs(scatter, runs) || aligned_axis(body, scatter) != NO_AXIS)
    return NO_VALUE;
  Extents extents = true_extents(body, b, operand(scatter, 0));
  Extents counts = nest_extents(scatter);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue counters[DSP_MAX_RANK];
  MlirValue is_stored = ir_bool(b, true);
  for (int axis = 0; axis < extents.rank; axis++)
    is_stored =
        ir_and(b, is_stored, is_in_run(b, &runs[axis], nest.indices[axis], &counts, counters));
  Branch branch = branch_begin(b, is_stored);
  MlirValue element = build_inline(b, body_of(scatter, 0), (Values){counters, counts.rank});
  return end_with_default(b, &nest, &branch, element, operand(scatter, 0));
}

static MlirValue insert_as_map(Body *body, Builder *b, MlirOperation insert) {
  Extents extents = true_extents(body, b, operand(insert, 1));
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue is_stored = ir_bool(b, true);
  for (int axis = 0; axis < extents.rank; axis++)
    is_stored =
        ir_and(b, is_stored, ir_compare(b, EQUAL, nest.indices[axis], operand(insert, 2 + axis)));
  Branch branch = branch_begin(b, is_stored);
  return end_with_default(b, &nest, &branch, operand(insert, 0), operand(insert, 1));
}

static MlirValue select_as_map(Body *body, Builder *b, MlirOperation select) {
  Extents extents = true_extents(body, b, operand(select, 1));
  Extents other = true_extents(body, b, operand(select, 2));
  for (int axis = 0; axis < extents.rank; axis++)
    if (!linear_equal(linear_of(extents.lengths[axis]), linear_of(other.lengths[axis])))
      extents.lengths[axis] =
          ir_select(b, operand(select, 0), extents.lengths[axis], other.lengths[axis]);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue element = ir_extract(b, operand(select, 1), nest.indices);
  MlirValue fallback = ir_extract(b, operand(select, 2), nest.indices);
  return map_end(b, &nest, ir_select(b, operand(select, 0), element, fallback));
}

//===----------------------------------------------------------------------===//
// Reshapes
//===----------------------------------------------------------------------===//

static bool is_axis(int axis) {
  return axis >= 0 && axis < DSP_MAX_RANK;
}

// The product of the lengths of the axes from..to; DYNAMIC unless all are constants.
static int64_t size_between(const Extents *extents, int from, int to) {
  Extents some = {0};
  for (int axis = from; axis < to && is_axis(axis); axis++)
    some.lengths[some.rank++] = extents->lengths[axis];
  Shape shape = shape_from(&some);
  return shape_size(&shape);
}

static MlirValue flattened(Builder *b, const Nest *nest, int from, int to) {
  MlirValue position = ir_index(b, 0);
  for (int axis = from; axis < to; axis++)
    position = ir_add(b, ir_mul(b, position, nest->extents.lengths[axis]), nest->indices[axis]);
  return position;
}

// Sets the indices from..to of a row-major position.
static void spread(Builder *b, MlirValue position, const Extents *extents, int from, int to,
                   MlirValue *indices) {
  for (int axis = to - 1; axis >= from && is_axis(axis); axis--) {
    MlirValue length = extents->lengths[axis];
    bool is_single = is_integer_constant(length, 1);
    MlirValue rest = axis == from ? position : ir_binary(b, OP_REMUI, position, length);
    indices[axis] = is_single ? ir_index(b, 0) : rest;
    position = is_single ? position : ir_binary(b, OP_DIVUI, position, length);
  }
}

// The axes before time must stay before it. Those after it may join it or split off it.
static MlirValue reshape_as_map(Body *body, Builder *b, MlirOperation reshape) {
  MlirValue x = operand(reshape, 0);
  Extents old = true_extents(body, b, x);
  Extents new = nest_extents(reshape);
  int old_time = time_axis(body, x);
  int time = time_axis(body, result(reshape, 0));
  if (!is_axis(old_time) || !is_axis(time))
    return NO_VALUE;
  int64_t lanes = size_between(&new, 0, time);
  int64_t old_item = size_between(&old, old_time + 1, old.rank);
  int64_t item = size_between(&new, time + 1, new.rank);
  if (lanes <= 0 || lanes != size_between(&old, 0, old_time) || old_item <= 0 || item <= 0)
    return NO_VALUE;

  Nest nest = nest_begin(b, &new, NO_VALUES);
  MlirValue source[DSP_MAX_RANK];
  spread(b, flattened(b, &nest, 0, time), &old, 0, old_time, source);
  bool keeps_time = item == old_item;
  spread(b, flattened(b, &nest, time + keeps_time, new.rank), &old, old_time + keeps_time, old.rank,
         source);
  if (keeps_time)
    source[old_time] = nest.indices[time];
  return map_end(b, &nest, ir_extract(b, x, source));
}

MlirValue as_map(Body *body, Builder *b, MlirOperation op) {
  switch (op_kind(op)) {
  case OP_SCATTER: return scatter_as_map(body, b, op);
  case OP_INSERT: return insert_as_map(body, b, op);
  case OP_SELECT: return select_as_map(body, b, op);
  case OP_RESHAPE: return reshape_as_map(body, b, op);
  default: return NO_VALUE;
  }
}

//===----------------------------------------------------------------------===//
// Checks
//===----------------------------------------------------------------------===//

// The reduction whose terms all meet a condition exactly if its result does; null if there is none.
static MlirOperation tested_extreme(MlirValue condition) {
  MlirOperation test = defining_op(condition);
  if (op_kind(test) == OP_REDUCE)
    return reduction_of(test) == REDUCE_UMIN ? test : (MlirOperation){0};
  MlirOperation reduce =
      op_kind(test) == OP_CMPI ? defined_by(operand(test, 0), OP_REDUCE) : (MlirOperation){0};
  if (!reduce.ptr)
    return reduce;
  int predicate = scalar_op_of(test).predicate;
  bool suits =
      reduction_of(reduce) == REDUCE_MIN
          ? predicate == CMPI_SGE || predicate == CMPI_SGT
          : reduction_of(reduce) == REDUCE_MAX && (predicate == CMPI_SLE || predicate == CMPI_SLT);
  return suits ? reduce : (MlirOperation){0};
}

bool check_each_element(Body *body, Builder *b, MlirOperation check) {
  MlirOperation reduce = tested_extreme(operand(check, 0));
  Extents extents = reduce.ptr ? nest_extents(reduce) : (Extents){0};
  int time = 0;
  while (time < extents.rank && !grows(body, extents.lengths[time]))
    time++;
  if (time == extents.rank)
    return false;
  Loop *loops = NULL;
  MlirValue indices[DSP_MAX_RANK];
  for (int depth = 0; depth < extents.rank; depth++) {
    int axis = (time + depth) % extents.rank;
    Loop loop =
        loop_begin_stepping(b, ir_index(b, 0), extents.lengths[axis], ir_index(b, 1), NO_VALUES);
    arrput(loops, loop);
    indices[axis] = loop.index;
  }
  ValueMap copies = {0};
  value_map_put(&copies, result(reduce, 0),
                build_inline(b, body_of(reduce, 0), (Values){indices, extents.rank}));
  if (!defined_by(operand(check, 0), OP_REDUCE).ptr)
    build_clone(b, defining_op(operand(check, 0)), &copies);
  build_clone(b, check, &copies);
  value_map_free(&copies);
  while (arrlen(loops) > 0) {
    Loop loop = arrpop(loops);
    loop_end(b, &loop, NO_VALUES);
  }
  arrfree(loops);
  return true;
}
