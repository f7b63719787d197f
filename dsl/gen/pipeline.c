// `a >>> b`. The producer is generated first, since the type of the items flows from the left.
#include "dsl/gen/stream.h"

// One side, while it is generated.
typedef struct {
  const Stage *stage;
  const Watch *watches, *inherited; // its own come before those that it inherits
  MlirBlock block;
  Value outcome;
  Value *variables; // what it has made of those that it changes; NULL if it was skipped
} Half;

static bool is_bound_type(const Gen *gen, const TypeExpr *type) {
  for (int axis = 0; axis < type->rank; axis++)
    if (type->lengths[axis] && is_unbound_length(gen, type->lengths[axis]))
      return false;
  return true;
}

// What a stage is declared to take; NULL if it is generic.
static const Item *declared_input(Gen *gen, const Stage *stage) {
  while (stage->kind == STAGE_PIPE)
    stage = stage->sides[PRODUCER];
  if (stage->kind == STAGE_FUNCTION)
    return function_input(gen, stage);
  if (stage->kind != STAGE_STREAM || !stage->callee->input)
    return NULL;

  // The type may name parameters, which are bound here for that alone.
  Frame *current = gen->frame;
  gen->frame = stage->frame;
  gen_at(gen, stage->expr->token.position);
  Outside outside = enter_region(gen, block_like(&gen->b, NO_VALUES));
  const Argument **given = ARENA_NEW(gen->arena, const Argument *, stage->callee->parameter_count);
  const Item *item = NULL;
  if (enter_call(gen, stage->callee, stage->arguments, stage->expr->count, given) &&
      is_bound_type(gen, stage->callee->input))
    item = declared_item(gen, stage->callee->input, NULL);
  mlirBlockDestroy(gen->b.block);
  leave_region(gen, outside);
  gen->frame = current;
  return item;
}

static Half begin_half(Gen *gen, const Stage *stage) {
  Half half = {.stage = stage,
               .inherited = inherited_watches(gen, stage),
               .block = block_like(&gen->b, NO_VALUES),
               .outcome = ERROR_VALUE};
  half.watches = add_watches(gen, stage->changed, true, half.inherited);
  keep_variables(gen, half.watches, NULL);
  return half;
}

static void gen_half(Gen *gen, Half *half, Channel *input, Channel *output) {
  Frame *frame = gen->frame;
  Value *slots = frame->slots;
  frame->slots = copy_slots(gen);
  Surroundings around = gen->around;
  gen->around = (Surroundings){input, output, half->watches};
  Outside outside = enter_region(gen, half->block);
  half->outcome = run_stage(gen, half->stage);
  leave_region(gen, outside);
  gen->around = around;
  half->variables = frame->slots;
  frame->slots = slots;
}

static bool is_computer(const Half *half) {
  return half->outcome.kind != VALUE_NEVER;
}

// A computer yields its result, and then the variables that it changes.
static void end_half(Gen *gen, const Half *half) {
  MlirValue *yields = NULL;
  append_numbers(&yields, half->outcome);
  for (int i = 0; half->variables && is_computer(half) && i < half->stage->changed.count; i++)
    append_numbers(&yields, half->variables[half->stage->changed.at[i]]);
  Builder end = builder_at_end(half->block, gen->b.location);
  stream_yield(&end, values_of(yields));
  arrfree(yields);
}

static Value receive_results(Gen *gen, MlirOperation pipe, const Half *computer,
                             const Half *dropped) {
  MlirValue *results = results_of(pipe);
  const MlirValue *next = results;
  Value value = rebuild(gen, computer->outcome, &next);
  for (int i = 0; i < computer->stage->changed.count; i++) {
    int slot = computer->stage->changed.at[i];
    gen->frame->slots[slot] = rebuild(gen, computer->variables[slot], &next);
  }
  arrfree(results);
  recall_variables(gen, dropped->watches, dropped->inherited);
  return value;
}

static bool holds_lambda(Value value) {
  for (int i = 0; is_aggregate(value) && i < value.count; i++)
    if (holds_lambda(value.items[i]))
      return true;
  return value.kind == VALUE_LAMBDA;
}

static bool check_halves(Gen *gen, const Half *halves, const char *symbol) {
  if (is_error(halves[PRODUCER].outcome) || is_error(halves[CONSUMER].outcome))
    return false;
  if (is_computer(&halves[PRODUCER]) && is_computer(&halves[CONSUMER]))
    return !is_error(
        fail(gen, "both sides of '%s' are computers, but at most one side may end", symbol));
  if (holds_lambda(halves[PRODUCER].outcome) || holds_lambda(halves[CONSUMER].outcome))
    return !is_error(fail(gen, "a side of '%s' cannot return a lambda", symbol));
  return true;
}

Value run_pipe(Gen *gen, const Stage *pipe) {
  Token symbol = pipe->expr->token;
  Channel between = {.expected = declared_input(gen, pipe->sides[CONSUMER])};
  gen_at(gen, symbol.position);
  keep_for_take(gen);
  Half halves[2];
  for (Side side = PRODUCER; side <= CONSUMER; side++)
    halves[side] = begin_half(gen, pipe->sides[side]);
  gen_half(gen, &halves[PRODUCER], gen->around.input, &between);
  bool is_known = !is_error(halves[PRODUCER].outcome) || between.item || between.expected;
  if (!between.expected) // a generic producer that never emits passes on the type that it takes
    between.expected =
        gen->around.input->item ? gen->around.input->item : gen->around.input->expected;
  if (is_known)
    gen_half(gen, &halves[CONSUMER], &between, gen->around.output);

  Pipe parts = {.computer = NEITHER, .is_threaded = symbol.kind == TOKEN_THREADED_PIPE};
  bool is_valid = check_halves(gen, halves, symbol.text);
  for (Side side = PRODUCER; side <= CONSUMER; side++) {
    end_half(gen, &halves[side]);
    parts.sides[side] = halves[side].block;
    parts.computer = is_computer(&halves[side]) ? side : parts.computer;
  }
  MlirOperation op = stream_pipe(&gen->b, parts);
  if (!is_valid)
    return ERROR_VALUE;
  return parts.computer == NEITHER
             ? NEVER_VALUE
             : receive_results(gen, op, &halves[parts.computer], &halves[!parts.computer]);
}
