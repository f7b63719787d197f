// `if` at run time. Both arms are generated first; the variables that they changed then become the
// results of an scf.if.
#include "dsl/gen/gen.h"

typedef struct {
  MlirBlock block;
  Value *slots;
  Flow flow;
  MlirValue *yields; // stb_ds array
} Arm;

MlirType joined_type(MlirType a, MlirType b) {
  Shape shape = shape_of_type(a);
  Shape other = shape_of_type(b);
  for (int axis = 0; axis < shape.rank; axis++)
    if (shape.lengths[axis] != other.lengths[axis])
      shape.lengths[axis] = DYNAMIC;
  return array_type(scalar_type_of(a), &shape);
}

Value rebuild(Gen *gen, Value model, const MlirValue **next) {
  if (is_number(model))
    return with_ir(model, *(*next)++);
  if (!is_aggregate(model))
    return model;
  gen_spend(gen, COST_OF_OPERATION, model.count);
  Value *items = ARENA_NEW(gen->arena, Value, model.count);
  for (int i = 0; i < model.count; i++)
    items[i] = rebuild(gen, model.items[i], next);
  model.items = items;
  return model;
}

static Arm new_arm(Gen *gen) {
  return (Arm){.block = block_like(&gen->b, NO_VALUES), .slots = save_slots(gen)};
}

static void extend_arm(Gen *gen, Arm *arm, Block block) {
  Value *outer_slots = gen->frame->slots;
  Builder outside = builder_enter(&gen->b, arm->block);
  gen->frame->slots = arm->slots;
  arm->flow = gen_block(gen, block);
  gen->frame->slots = outer_slots;
  gen->b = outside;
}

// Makes each arm yield its number, in one type. An arm without one yields a placeholder.
static Value join_numbers(Gen *gen, Arm *arms, Value *numbers) {
  for (int side = 0; side < 2; side++)
    if (numbers[side].kind == VALUE_UNSET)
      numbers[side] = with_ir(numbers[!side], NO_VALUE);
  Value joined = common_type(numbers, 2);
  Builder outside = gen->b;
  for (int side = 0; side < 2; side++) {
    builder_enter(&gen->b, arms[side].block);
    if (numbers[side].ir.ptr) {
      check_literal(gen, numbers[side], joined.element);
      numbers[side] = convert(gen, numbers[side], joined.element);
    }
  }
  MlirValue first = numbers[0].ir.ptr ? numbers[0].ir : numbers[1].ir;
  MlirType type = joined_type(type_of(first), type_of(numbers[1].ir.ptr ? numbers[1].ir : first));
  for (int side = 0; side < 2; side++) {
    builder_enter(&gen->b, arms[side].block);
    MlirValue yield = numbers[side].ir.ptr ? ir_retype(&gen->b, numbers[side].ir, type)
                                           : placeholder(&gen->b, type);
    arrput(arms[side].yields, yield);
  }
  gen->b = outside;
  return with_ir(joined, arrlast(arms[0].yields));
}

// A model of the value after the `if`, whose numbers are to be its results in order.
static Value join(Gen *gen, Arm *arms, Value a, Value b, const char *what) {
  if (is_error(a) || is_error(b))
    return ERROR_VALUE;
  Value model = a.kind == VALUE_UNSET ? b : a;
  Value other = b.kind == VALUE_UNSET ? a : b;
  bool matches = identical_values(model, other);
  if (is_number(model))
    matches = is_number(other) && rank_of(model.ir) == rank_of(other.ir);
  else if (is_aggregate(model))
    matches = model.kind == other.kind && model.count == other.count &&
              model.structure == other.structure;
  if (!matches)
    return fail(gen, "%s is %s on one path and %s on the other, and only run time decides which",
                what, describe(gen->arena, a), describe(gen->arena, b));

  if (is_number(model))
    return join_numbers(gen, arms, (Value[]){a, b});
  if (!is_aggregate(model))
    return model;
  Value *items = ARENA_NEW(gen->arena, Value, model.count);
  for (int i = 0; i < model.count; i++)
    items[i] = join(gen, arms, a.kind == VALUE_UNSET ? a : a.items[i],
                    b.kind == VALUE_UNSET ? b : b.items[i], what);
  Value joined = make_aggregate(gen, model.structure, items, model.count);
  joined.depth = is_error(joined) ? 0 : model.depth;
  return joined;
}

static bool has_returned(const Gen *gen, const Arm *arm) {
  Value exit = arm->slots[gen->frame->decl->local_count];
  return is_number(exit) && is_integer_constant(exit.ir, EXIT_RETURN);
}

// Nothing sees the variables of an arm that never ends, so they need only suit the other arm's.
static void forget_variables(const Frame *frame, Arm *endless, const Arm *other) {
  for (int slot = 0; slot < slot_count(frame); slot++) {
    bool is_changed =
        other->flow != NEVER_ENDS && !identical_values(other->slots[slot], frame->slots[slot]);
    endless->slots[slot] = is_changed ? (Value){0} : frame->slots[slot];
  }
}

static Flow joined_flow(Flow a, Flow b) {
  if (a == NEVER_ENDS || b == NEVER_ENDS)
    return a == NEVER_ENDS ? b : a;
  return a == b ? a : MAY_EXIT;
}

static void finish(Gen *gen, MlirValue condition, Arm *arms) {
  Frame *frame = gen->frame;
  int locals = frame->decl->local_count;
  bool returned = joined_flow(arms[0].flow, arms[1].flow) != NEVER_ENDS;
  for (int side = 0; side < 2; side++) {
    if (arms[side].flow == NEVER_ENDS)
      forget_variables(frame, &arms[side], &arms[!side]);
    else
      returned &= has_returned(gen, &arms[side]);
  }
  int *joined = NULL; // a slot, and then the number of results before it
  for (int slot = returned && !frame->has_borrowed ? locals + 1 : 0; slot < slot_count(frame);
       slot++) {
    bool is_inner = slot < locals && frame->slots[slot].kind == VALUE_UNSET;
    if (is_inner || (identical_values(arms[0].slots[slot], frame->slots[slot]) &&
                     identical_values(arms[1].slots[slot], frame->slots[slot])))
      continue;
    arrput(joined, slot);
    arrput(joined, (int)arrlen(arms[0].yields));
    // An exit that is unset yields a placeholder, which is EXIT_NONE.
    const char *what = slot < locals
                           ? arena_format(gen->arena, "'%s'", frame->decl->locals[slot].name)
                           : "the result";
    frame->slots[slot] = join(gen, arms, arms[0].slots[slot], arms[1].slots[slot], what);
  }

  for (int side = 0; side < 2; side++) {
    Builder end = builder_at_end(arms[side].block, gen->b.location);
    ir_yield(&end, values_of(arms[side].yields));
  }
  MlirOperation op = ir_if(&gen->b, condition, arms[0].block, arms[1].block);
  MlirValue *results = results_of(op);
  for (ptrdiff_t i = 0; i < arrlen(joined); i += 2) {
    const MlirValue *next = results + joined[i + 1];
    frame->slots[joined[i]] = rebuild(gen, frame->slots[joined[i]], &next);
  }
  if (returned)
    *exit_slot(frame) = number_value(exit_code(gen, EXIT_RETURN), DSP_I8);

  arrfree(results);
  arrfree(joined);
  for (int side = 0; side < 2; side++) {
    arrfree(arms[side].yields);
    discard_slots(gen, arms[side].slots);
  }
}

Flow gen_unless_exited(Gen *gen, Block rest) {
  Value exit = *exit_slot(gen->frame);
  if (!is_number(exit))
    return gen_block(gen, rest);
  MlirValue goes_on = ir_compare(&gen->b, EQUAL, exit.ir, exit_code(gen, EXIT_NONE));
  Arm arms[] = {new_arm(gen), new_arm(gen)};
  int locals = gen->frame->decl->local_count;
  arms[0].slots[locals] = arms[0].slots[locals + 1] = (Value){0};
  Position position = gen->position;
  extend_arm(gen, &arms[0], rest);
  gen_at(gen, position);
  finish(gen, goes_on, arms);
  return joined_flow(arms[0].flow, EXITS);
}

// The slot of the result carries the truth out of the arms.
Value gen_truth_if(Gen *gen, MlirValue condition, const Expr *expr, bool fallback) {
  Frame *frame = gen->frame;
  Value *outer_slots = frame->slots;
  Value outer_result = *result_slot(frame);
  *result_slot(frame) = number_value(ir_bool(&gen->b, fallback), DSP_BOOL);
  Arm arms[] = {new_arm(gen), new_arm(gen)};
  Builder outside = builder_enter(&gen->b, arms[0].block);
  frame->slots = arms[0].slots;
  Value truth = to_condition(gen, gen_expr(gen, expr));
  *result_slot(frame) = truth;
  frame->slots = outer_slots;
  gen->b = outside;
  finish(gen, condition, arms);
  truth = *result_slot(frame);
  *result_slot(frame) = outer_result;
  return truth;
}

Flow gen_if(Gen *gen, const Stmt *stmt, Block *rest) {
  Value condition = to_condition(gen, gen_expr(gen, stmt->value));
  int64_t known = 0;
  if (is_error(condition)) // which arm has to make sense is not known
    return FALLS_THROUGH;
  if (constant_integer(condition.ir, &known)) {
    Flow flow = gen_block(gen, known ? stmt->body : stmt->otherwise);
    if (flow == NEVER_ENDS) // the rest is there for the other arm
      rest->count = 0;
    return flow;
  }

  Arm arms[] = {new_arm(gen), new_arm(gen)};
  extend_arm(gen, &arms[0], stmt->body);
  extend_arm(gen, &arms[1], stmt->otherwise);
  // After a guard such as `if n == 0 { return x; }`, the rest is simply the other arm.
  for (int side = 0; side < 2 && rest->count > 0; side++) {
    if (arms[side].flow == FALLS_THROUGH && arms[!side].flow == EXITS) {
      extend_arm(gen, &arms[side], *rest);
      rest->count = 0;
    }
  }
  gen_at(gen, stmt->token.position);
  finish(gen, condition.ir, arms);
  return joined_flow(arms[0].flow, arms[1].flow);
}
