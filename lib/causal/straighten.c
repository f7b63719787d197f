// One walk through the body, which goes on at whatever takes the place of an operation. What has
// no simpler form is left for the graph to refuse.
#include "lib/causal/straighten.h"

#include "dialect/ir/control.h"
#include "lib/transform/expand.h"

// Each turn of a loop over whole signals becomes code with state of its own.
// Beyond a few, lanes share their code where they can.
enum { MAX_TURNS = 256, FEW_LANES = 4 };

typedef struct {
  Body *body;
  Builder b;
  MlirOperation gatherer; // the last operation of the shared lanes that the walk is in
  MlirOperation *retired; // kept until the end, so that no address is used twice meanwhile
} Straightener;

static bool retire(Straightener *s, MlirOperation op, Values replacements) {
  for (intptr_t i = 0; replacements.at && i < replacements.count; i++) {
    Builder b = builder_before(op);
    mlirValueReplaceAllUsesOfWith(result(op, i),
                                  ir_retype(&b, replacements.at[i], type_of(result(op, i))));
  }
  mlirOperationRemoveFromParent(op);
  arrput(s->retired, op);
  return true;
}

// Whether it is scalar arithmetic that does no harm where it was not meant to run.
static bool is_harmless(MlirOperation op) {
  OpKind kind = op_kind(op);
  int64_t divisor = 0;
  if (kind == OP_DIVSI || kind == OP_DIVUI || kind == OP_REMSI || kind == OP_REMUI)
    return constant_integer(operand(op, 1), &divisor) && divisor > 0;
  return (op_kind_has(kind, TRAIT_SCALAR) || kind == OP_CONSTANT || kind == OP_COMPLEX_CONSTANT ||
          kind == OP_POISON) &&
         !is_array(result(op, 0));
}

// Moves out the arithmetic that is the same at each point, and drops lengths that nobody asks for.
static void hoist_invariants(MlirOperation root) {
  MlirOperation *ops = ops_within(root);
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1; i++) {
    bool is_invariant = is_harmless(ops[i]);
    for (intptr_t k = 0; k < operand_count(ops[i]); k++)
      is_invariant &= !is_defined_inside(operand(ops[i], k), root);
    if (is_invariant)
      mlirOperationMoveBefore(ops[i], root);
    else if (op_kind(ops[i]) == OP_DIM && is_unused(result(ops[i], 0)))
      mlirOperationDestroy(ops[i]);
  }
  arrfree(ops);
}

// The length without which `op` computes nothing; null if there is none.
static MlirValue relevance_of(Body *body, MlirOperation op) {
  if (op_kind(op) == OP_CONV || op_kind(op) == OP_UPFIRDN)
    return op_kind(op) == OP_CONV ? conv_of(op).length : upfirdn_of(op).length;
  Extents extents = is_nest(op) ? nest_extents(op) : (Extents){0};
  for (int axis = 0; axis < extents.rank; axis++)
    if (grows(body, extents.lengths[axis]))
      return extents.lengths[axis];
  return NO_VALUE;
}

static void settle_operand(Straightener *s, MlirOperation op, intptr_t index, MlirValue relevance) {
  mlirOperationSetOperand(op, index, settled(s->body, &s->b, operand(op, index), relevance));
}

static void settle_operands(Straightener *s, MlirOperation op) {
  MlirValue relevance = relevance_of(s->body, op);
  Use *uses = outer_uses(op);
  for (ptrdiff_t i = 0; i < arrlen(uses); i++)
    settle_operand(s, uses[i].user, uses[i].index, relevance);
  arrfree(uses);
}

//===----------------------------------------------------------------------===//
// Branches and loops
//===----------------------------------------------------------------------===//

// Appends what the copy yields to an stb_ds array. If `is_taken` is given, the block's checks apply
// only where that holds.
static void copy_ops(Builder *b, MlirBlock block, Values arguments, MlirValue is_taken,
                     MlirValue **yields) {
  ValueMap copies = {0};
  for (intptr_t i = 0; i < arguments.count; i++)
    value_map_put(&copies, argument(block, i), arguments.at[i]);
  FOR_EACH_OP (op, block) {
    for (intptr_t i = 0; op_kind(op) == OP_SCF_YIELD && i < operand_count(op); i++)
      arrput(*yields, value_map_get(&copies, operand(op, i)));
    if (op_kind(op) == OP_SCF_YIELD)
      break;
    MlirOperation copy = build_clone(b, op, &copies);
    Builder before = builder_before(copy);
    if (op_kind(op) == OP_CHECK && is_taken.ptr)
      mlirOperationSetOperand(copy, 0, ir_or(&before, ir_not(&before, is_taken), operand(copy, 0)));
  }
  value_map_free(&copies);
}

static bool is_plain_arm(MlirBlock arm) {
  for (MlirOperation op = arm.ptr ? mlirBlockGetFirstOperation(arm) : (MlirOperation){0}; op.ptr;
       op = mlirOperationGetNextInBlock(op)) {
    OpKind kind = op_kind(op);
    bool is_plain = kind == OP_IF ? is_plain_arm(body_of(op, 0)) && is_plain_arm(body_of(op, 1)) &&
                                        op_is_pure(op)
                                  : is_harmless(op) || kind == OP_SCF_YIELD || kind == OP_CHECK;
    if (!is_plain)
      return false;
  }
  return true;
}

static bool may_give_signal(Straightener *s, MlirOperation op) {
  Builder b = builder_before(mlirBlockGetTerminator(s->body->block));
  for (intptr_t i = 0; i < result_count(op); i++)
    for (int axis = 0; axis < rank_of(result(op, i)); axis++)
      if (value_dependence(s->body, true_extent(s->body, &b, result(op, i), axis)) != SET_UP)
        return true;
  return false;
}

// Both arms run, and the condition picks the results. Checks that may guard an array stay in force.
static bool flatten_branch(Straightener *s, MlirOperation op, bool is_plain) {
  Builder *b = &s->b;
  MlirValue conditions[] = {operand(op, 0), ir_not(b, operand(op, 0))};
  MlirValue *yields = NULL;
  for (int side = 0; side < 2 && body_of(op, side).ptr; side++)
    copy_ops(b, body_of(op, side), NO_VALUES, is_plain ? conditions[side] : NO_VALUE, &yields);
  intptr_t count = result_count(op);
  for (intptr_t i = 0; yields && i < count; i++)
    yields[i] = ir_select(b, conditions[0], yields[i], yields[count + i]);
  retire(s, op, (Values){yields, count});
  arrfree(yields);
  return true;
}

static bool straighten_branch(Straightener *s, MlirOperation op) {
  if (is_plain_arm(body_of(op, 0)) && is_plain_arm(body_of(op, 1)) && !may_give_signal(s, op))
    return flatten_branch(s, op, true);
  settle_operand(s, op, 0, NO_VALUE);
  int64_t holds = 0;
  if (!trend_settles(trend_of(s->body, operand(op, 0)), &holds))
    return may_give_signal(s, op) && flatten_branch(s, op, false);
  MlirValue *yields = NULL;
  if (body_of(op, !holds).ptr)
    copy_ops(&s->b, body_of(op, !holds), NO_VALUES, NO_VALUE, &yields);
  retire(s, op, values_of(yields));
  arrfree(yields);
  return true;
}

// Only one loop at a time has its lanes shared.
static bool share(Straightener *s, MlirOperation loop, int64_t count) {
  if (s->body->unrolls_lanes || s->gatherer.ptr)
    return false;
  MlirValue *results = share_lanes(s->body, &s->b, loop, count);
  if (!results)
    return false;
  for (intptr_t i = 0; i < result_count(loop); i++)
    if (is_needed(result(loop, i)))
      s->gatherer = defining_op(results[i]);
  retire(s, loop, values_of(results));
  arrfree(results);
  return true;
}

static bool unroll(Straightener *s, MlirOperation loop) {
  int64_t bounds[FOR_BOUNDS];
  for (int i = 0; i < FOR_BOUNDS; i++) {
    settle_operand(s, loop, i, NO_VALUE);
    if (!constant_integer(operand(loop, i), &bounds[i]))
      return false;
  }
  if (bounds[2] != 1 || !may_give_signal(s, loop))
    return false;
  if (bounds[0] == 0 && bounds[1] > FEW_LANES && share(s, loop, bounds[1]))
    return true;
  if ((double)bounds[1] - (double)bounds[0] > MAX_TURNS)
    return false;
  MlirValue *values = operands_of(loop);
  arrdeln(values, 0, FOR_BOUNDS - FOR_COUNTERS);
  for (int64_t turn = bounds[0]; turn < bounds[1]; turn++) {
    MlirValue *next = NULL;
    arrput(next, values[0]);
    values[0] = ir_integer(&s->b, type_of(values[0]), turn);
    copy_ops(&s->b, body_of(loop, 0), values_of(values), NO_VALUE, &next);
    arrfree(values);
    values = next;
  }
  retire(s, loop, (Values){values + FOR_COUNTERS, result_count(loop)});
  arrfree(values);
  return true;
}

//===----------------------------------------------------------------------===//
// The walk
//===----------------------------------------------------------------------===//

static bool has_signal(Body *body, MlirOperation op) {
  for (intptr_t i = 0; i < operand_count(op); i++)
    if (time_axis(body, operand(op, i)) != NO_AXIS || grows(body, operand(op, i)))
      return true;
  return false;
}

static void expand_inner_nests(MlirOperation root) {
  MlirOperation *ops = ops_within(root);
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1; i++) {
    Builder b = builder_before(ops[i]);
    bool has_inputs = op_kind(ops[i]) != OP_SCATTER && is_nest(ops[i]) && nest_input_count(ops[i]);
    if (has_inputs && !is_defined_inside(operand(ops[i], 0), root))
      replace_op(ops[i],
                 VALUES(ir_retype(&b, expansion_of(&b, ops[i]), type_of(result(ops[i], 0)))));
  }
  arrfree(ops);
}

static bool rewrite_signal_op(Straightener *s, MlirOperation op) {
  OpKind kind = op_kind(op);
  if (kind == OP_CHECK)
    return check_each_element(s->body, &s->b, op) && retire(s, op, NO_VALUES);
  settle_operands(s, op);
  if (kind == OP_CONV || kind == OP_DFT || !has_signal(s->body, op))
    return false;
  MlirValue value = expansion_of(&s->b, op);
  if (!value.ptr && result_count(op) == 1 && is_array(result(op, 0)))
    value = as_map(s->body, &s->b, op);
  return value.ptr && retire(s, op, VALUES(value));
}

// What gathers shared lanes must end as a loop over time, which updates its signal in place.
static bool end_lanes(Straightener *s, MlirOperation op) {
  int counter = op_kind(op) == OP_SCATTER ? aligned_axis(s->body, op) : NO_AXIS;
  if (counter != NO_AXIS) {
    s->gatherer = scatter_as_loop(&s->b, op, counter);
    return retire(s, op, VALUES(result(s->gatherer, 0)));
  }
  s->gatherer = (MlirOperation){0};
  if (op_kind(op) != OP_FOR || !grows(s->body, operand(op, 1)))
    return refuse_at(s->body, op, "this assigns only a part of a lane");
  for (intptr_t i = 0; i < result_count(op); i++)
    if (is_needed(result(op, i)))
      index_map_put(&s->body->shared, op.ptr, i);
  return false;
}

// Returns whether the operation was replaced.
static bool rewrite(Straightener *s, MlirOperation op) {
  resolve_lengths(s->body, op);
  if (op_kind(op) == OP_DIM && is_unused(result(op, 0)))
    return false;
  if (op_dependence(s->body, op) != ON_SIGNAL)
    return false;
  hoist_invariants(op);
  if (mlirOperationEqual(op, s->gatherer)) {
    expand_inner_nests(op);
    settle_operands(s, op);
    return end_lanes(s, op);
  }
  if ((op_kind(op) == OP_IF && straighten_branch(s, op)) ||
      (op_kind(op) == OP_FOR && unroll(s, op)))
    return true;
  expand_inner_nests(op);
  bool is_replaced = rewrite_signal_op(s, op);
  index_map_put(&s->body->dependences, op.ptr, op_dependence(s->body, op));
  return is_replaced;
}

void straighten(Body *body) {
  Straightener s = {.body = body};
  erase_dead_ops(body->causal, false);
  MlirOperation op = mlirBlockGetFirstOperation(body->block);
  while (op_kind(op) != OP_STREAM_YIELD && !body->is_refused) {
    s.b = builder_before(op);
    MlirOperation mark = defining_op(ir_index(&s.b, 0));
    op = mlirOperationGetNextInBlock(rewrite(&s, op) ? mark : op);
  }
  settle_the_rest(body);
  while (arrlen(s.retired) > 0)
    mlirOperationDestroy(arrpop(s.retired));
  arrfree(s.retired);
  erase_dead_ops(body->causal, false);
  body_forget(body);
}
