// dsp-block-recursions: gives a recursive filter the responses that its block form needs. They are
// what the plain recursion, in f64, makes of each unit sample and each unit state. That computation
// is built as IR: it folds if the coefficients are constants, and otherwise runs with the program.
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "lib/backend/target.h"
#include "lib/eval/evaluator.h"
#include "lib/passes.h"

#include <float.h>

// The powers of a longer section's companion matrix are ill-conditioned.
enum { MAX_ORDER = 2 };
// A longer block wastes more on its triangle, and a shorter one waits for its states. Two vectors
// suit a group; a single section's states take only about this many cycles, one for each sample.
enum { SECTION_LATENCY = 8 };
// At run time, the responses pay for a signal this many times as long as all of them together.
enum { PAYBACK = 4 };

typedef struct {
  Iir iir;
  int order;
  int sections; // of a group
  BlockShape shape;
} Blocking;

static int64_t divide_up(int64_t x, int64_t y) {
  return (x + y - 1) / y;
}

// As few groups as have at most a vector of states each, and those as small as they can be.
static Blocking plan_blocking(Iir iir, int order, Target target) {
  int lanes = target.vector_bytes / (int)dsp_element_size(recursion_precision(&iir));
  int64_t all = known_extent(iir.a, 0);
  int sections = lanes / order;
  if (all != DYNAMIC)
    sections = (int)divide_up(all, divide_up(all, sections));
  int states = sections * order;
  int vectors = states <= MAX_ORDER && lanes >= SECTION_LATENCY ? 1 : 2;
  return (Blocking){iir, order, sections, {vectors * lanes, states, lanes}};
}

static MlirValue one_if_equal(Builder *b, MlirValue i, MlirValue j) {
  MlirType real = element_type(b->context, DSP_F64);
  MlirValue one = ir_number(b, real, 1);
  return ir_select(b, ir_compare(b, EQUAL, i, j), one, ir_like(b, one, 0));
}

static Nest matrix_begin(Builder *b, int rows, int columns) {
  return nest_begin(b, &(Extents){2, {ir_index(b, rows), ir_index(b, columns)}}, NO_VALUES);
}

static MlirValue row_major(Builder *b, const Nest *matrix) {
  return ir_add(b, ir_mul(b, matrix->indices[0], matrix->extents.lengths[1]), matrix->indices[1]);
}

// A group's rows of b or of a. Beyond the last section they are 1, 0, 0.
static MlirValue rows_of_group(Builder *b, const Blocking *plan, MlirValue rows, MlirValue group) {
  MlirValue last = ir_plus(b, extent_of(b, rows, 0), -1);
  Nest nest = matrix_begin(b, plan->sections, plan->order + 1);
  MlirValue section = ir_add(b, ir_times(b, group, plan->sections), nest.indices[0]);
  MlirValue given = ir_extract(b, rows, (MlirValue[]){ir_min(b, section, last), nest.indices[1]});
  MlirValue identity = one_if_equal(b, nest.indices[1], ir_index(b, 0));
  return map_end(b, &nest, ir_select(b, ir_compare(b, LESS_EQUAL, section, last), given, identity));
}

// Runs a group on zeros, but for a 1 in one place of its samples and then its states.
static MlirOperation respond(Builder *b, const Blocking *plan, Iir group, MlirValue place) {
  Extents block = one_axis(ir_index(b, plan->shape.samples));
  Nest samples = nest_begin(b, &block, NO_VALUES);
  group.x = map_end(b, &samples, one_if_equal(b, samples.indices[0], place));
  Nest states = matrix_begin(b, plan->sections, plan->order);
  MlirValue own = ir_plus(b, row_major(b, &states), plan->shape.samples);
  group.state = map_end(b, &states, one_if_equal(b, own, place));
  return dsp_iir(b, group);
}

// In the precision of the recursion. A subnormal number would slow every block down.
static MlirValue as_entry(Builder *b, const Blocking *plan, MlirValue x) {
  DspElement precision = recursion_precision(&plan->iir);
  MlirValue least = ir_like(b, x, precision == DSP_F32 ? FLT_MIN : DBL_MIN);
  MlirValue is_subnormal = ir_compare(b, LESS, ir_unary(b, OP_ABSF, x), least);
  return ir_convert(b, ir_select(b, is_subnormal, ir_like(b, x, 0), x), DSP_F64, precision);
}

static MlirValue store_response(Builder *b, const Blocking *plan, MlirValue table, MlirValue group,
                                MlirValue place, MlirOperation response) {
  int vectors = plan->shape.samples / plan->shape.lanes;
  Nest outputs = matrix_begin(b, vectors, plan->shape.lanes);
  MlirValue y = ir_extract(b, result(response, 0), (MlirValue[]){row_major(b, &outputs)});
  table = scatter_end(b, &outputs, table, as_entry(b, plan, y),
                      (MlirValue[]){group, place, outputs.indices[0], outputs.indices[1]});
  Nest states = matrix_begin(b, plan->sections, plan->order);
  MlirValue state = as_entry(b, plan, ir_extract(b, result(response, 1), states.indices));
  MlirValue lane = row_major(b, &states);
  return scatter_end(b, &states, table, state,
                     (MlirValue[]){group, place, ir_index(b, vectors), lane});
}

static Loop loop_filling(Builder *b, MlirValue count, MlirValue table) {
  MlirValue zero = ir_index(b, 0);
  return loop_begin_stepping(b, zero, count, ir_index(b, 1), VALUES(table));
}

static MlirValue tabulate(Builder *b, const Blocking *plan, MlirValue group_count) {
  BlockShape shape = plan->shape;
  Extents extents = {4,
                     {group_count, ir_index(b, shape.samples + shape.states),
                      ir_index(b, shape.samples / shape.lanes + 1), ir_index(b, shape.lanes)}};
  MlirValue zero = ir_number(b, element_type(b->context, recursion_precision(&plan->iir)), 0);
  Loop groups = loop_filling(b, group_count, dsp_fill(b, &extents, zero));
  Iir group = {.b = rows_of_group(b, plan, plan->iir.b, groups.index),
               .a = rows_of_group(b, plan, plan->iir.a, groups.index)};
  Loop places = loop_filling(b, extents.lengths[1], loop_carried(&groups, 0));
  MlirOperation response = respond(b, plan, group, places.index);
  MlirValue table =
      store_response(b, plan, loop_carried(&places, 0), groups.index, places.index, response);
  table = result(loop_end(b, &places, VALUES(table)), 0);
  return result(loop_end(b, &groups, VALUES(table)), 0);
}

static MlirValue count_groups(Builder *b, const Blocking *plan) {
  return ir_over(b, ir_plus(b, extent_of(b, plan->iir.a, 0), plan->sections - 1), plan->sections);
}

static MlirValue folded(Builder *b, MlirValue table) {
  MlirAttribute dense = evaluate_array(table);
  return dense.ptr ? ir_dense_constant(b, dense) : table;
}

// The outermost loop around a filter in which its coefficients stay the same; or else the filter.
static MlirOperation outermost_repetition(MlirOperation op) {
  Iir iir = iir_of(op);
  MlirOperation outermost = op;
  for (MlirOperation parent = mlirOperationGetParentOperation(op);
       parent.ptr && op_kind(parent) != OP_FUNC && !is_defined_inside(iir.b, parent) &&
       !is_defined_inside(iir.a, parent);
       parent = mlirOperationGetParentOperation(parent))
    if (op_kind(parent) != OP_IF)
      outermost = parent;
  return outermost;
}

// Null if the signal is known to be too short for them. If it turns out so, they have no groups.
static MlirValue build_responses(MlirOperation op, const Blocking *plan) {
  MlirOperation place = outermost_repetition(op);
  bool is_constant = evaluate_array(plan->iir.b).ptr && evaluate_array(plan->iir.a).ptr;
  bool is_paid_each_time = !is_constant && mlirOperationEqual(place, op);
  int64_t shortest = plan->shape.samples;
  if (is_paid_each_time)
    shortest *= (int64_t)PAYBACK * (plan->shape.samples + plan->shape.states);
  int64_t length = known_extent(plan->iir.x, 0);
  if (length != DYNAMIC && length < shortest)
    return NO_VALUE;

  Builder b = builder_before(place);
  MlirValue groups = count_groups(&b, plan);
  if (is_paid_each_time) {
    MlirValue samples = extent_of(&b, plan->iir.x, 0);
    MlirValue pays = ir_compare(&b, GREATER_EQUAL, samples, ir_index(&b, shortest));
    groups = ir_select(&b, pays, groups, ir_index(&b, 0));
  }
  MlirValue table = tabulate(&b, plan, groups);
  return is_constant ? folded(&b, table) : table;
}

// Why a filter has no block form; NULL if it has.
static const char *obstacle(const Iir *iir) {
  int64_t width = known_extent(iir->a, 1);
  if (element_of(iir->a) != DSP_F64)
    return "the coefficients are complex";
  if (width == DYNAMIC)
    return "the order is not known now; that of second-order sections would be";
  if (width > MAX_ORDER + 1)
    return "above order 2, blocks would lose accuracy; second-order sections would not";
  return NULL;
}

// Says whether it changed the filter.
static bool block_recursion(MlirOperation op, Target target) {
  Iir iir = iir_of(op);
  int64_t width = known_extent(iir.a, 1);
  if (iir.responses.ptr || known_extent(iir.a, 0) == 0 || width == 0 || width == 1)
    return false;
  if (obstacle(&iir)) {
    remark_missed(op, BLOCK_RECURSION, "%s", obstacle(&iir));
    return false;
  }
  Blocking plan = plan_blocking(iir, (int)width - 1, target);
  iir.responses = build_responses(op, &plan);
  if (!iir.responses.ptr) {
    remark_missed(op, BLOCK_RECURSION, "the signal is too short");
    return false;
  }
  remark(op, BLOCK_RECURSION, "the recursion advances by %d samples at once, in vectors",
         plan.shape.samples);
  Builder b = builder_before(op);
  MlirOperation blocked = dsp_iir(&b, iir);
  replace_op(op, VALUES(result(blocked, 0), result(blocked, 1)));
  return true;
}

bool pass_block_recursions(MlirOperation module) {
  Settings settings = settings_of(module);
  if (!is_enabled(&settings, BLOCK_RECURSION) || !is_enabled(&settings, VECTORIZE))
    return true;
  MlirOperation *ops = ops_within(module);
  bool changed = false;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_IIR)
      changed |= block_recursion(ops[i], target_or_host(settings.target));
  arrfree(ops);
  if (changed)
    erase_dead_ops(module, false);
  return true;
}
