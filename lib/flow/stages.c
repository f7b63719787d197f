// flow-stages: a stream of constant rates becomes an actor whose firing is its round. Its stages
// are fused at every level, because the rates of the actor are those of their common period.
#include "dialect/dsp/remarks.h"
#include "dialect/flow/ops.h"
#include "dialect/ir/lists.h"
#include "lib/passes.h"
#include "lib/stream/cycle.h"
#include "lib/stream/fusion.h"
#include "lib/stream/lineup.h"
#include "lib/stream/tape.h"
#include "lib/transform/evaluate.h"

// Null, after reporting, unless the stream is some set-up and then a repeat of constant rates.
static MlirOperation find_round(MlirOperation stage, const char *name) {
  MlirOperation repeat = after_setup(body_of(stage, 0));
  Rates rates = {.obstacle = stage, .why = "does something else before its rounds start"};
  if (holds_op(stage, OP_CAUSAL))
    rates.why = "holds a function of whole signals";
  else if (holds_op(stage, OP_GUARD))
    rates.why = "has a 'finally'";
  else if (op_kind(repeat) == OP_PIPE)
    rates.why = "has stages that do not fuse";
  else if (op_kind(repeat) == OP_REPEAT)
    rates = keeps_its_lengths(repeat)
                ? rates_of(body_of(repeat, 0))
                : (Rates){.obstacle = repeat, .why = "carries an array whose length changes"};
  if (!rates.obstacle.ptr)
    return repeat;
  error_at(rates.obstacle, "the stream '%s' needs constant rates to be an actor, but it %s", name,
           rates.why);
  return (MlirOperation){0};
}

static MlirBlock firing_of(Builder *b, Arena *arena, MlirOperation repeat, Rates rates) {
  MlirBlock round = body_of(repeat, 0);
  MlirBlock body =
      block_like(b, joined_lists(arena, VALUES(ir_index(b, 0)), operand_list(arena, repeat)));
  Values state = list_from(argument_list(arena, body), 1);
  Builder outside = builder_enter(b, body);
  Tapes tapes = {b, arena, .input.at = ir_index(b, 0)};
  if (rates.takes > 0) {
    Types item = taken_item(arena, round);
    MlirValue tokens =
        block_add(b, body, rates.takes == 1 ? item.at[0] : items_type(item.at[0], rates.takes));
    tapes.input =
        (Tape){item, arena_copy(arena, &tokens, sizeof tokens), rates.takes == 1, tapes.input.at};
  }
  tapes.output = blank_tape(b, arena, rates.emits ? emitted_item(arena, round) : (Types){0},
                            ir_index(b, rates.emits));
  state = replay(&tapes, round, state);
  flow_yield(b, joined_lists(arena, state, (Values){tapes.output.components, rates.emits > 0}));
  *b = outside;
  return body;
}

static bool convert(Arena *arena, MlirOperation stage) {
  ActorInfo info = actor_info(arena, stage);
  unroll_cycles(stage);
  fuse_constant_rates(stage);
  MlirOperation repeat = find_round(stage, info.name);
  if (!repeat.ptr)
    return false;
  Rates rates = rates_of(body_of(repeat, 0));
  const int64_t counts[] = {[INPUTS] = rates.takes, [OUTPUTS] = rates.emits};
  for (PortDirection direction = INPUTS; direction <= OUTPUTS; direction++) {
    if ((counts[direction] > 0) != info.port_count[direction]) {
      error_at(stage, "the stream '%s' must move a token at each of its ports, and nowhere else",
               info.name);
      return false;
    }
    if (counts[direction] > 0)
      info.ports[direction]->rate = steady_phases(arena, 1, DSP_PRODUCT_OF(counts[direction]));
  }
  for (MlirOperation op;
       !mlirOperationEqual(op = mlirBlockGetFirstOperation(body_of(stage, 0)), repeat);)
    mlirOperationMoveBefore(op, stage);
  Builder b = builder_before(stage);
  info.kind = OP_ACTOR;
  MlirBlock body = firing_of(&b, arena, repeat, rates);
  replace_op(stage,
             VALUES(flow_node(&b, &info, &(ParameterNames){0}, operand_list(arena, repeat), body)));
  return true;
}

bool pass_flow_stages(MlirOperation module) {
  Arena arena = {0};
  MlirOperation *ops = ops_within(module);
  MlirOperation *stages = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_STAGE)
      arrput(stages, ops[i]);
  if (stages)
    pass_expand_patterns(module);
  for (ptrdiff_t i = 0; i < arrlen(stages); i++)
    fold_arrays(body_of(stages[i], 0));
  bool done = !stages || pass_settle(module);
  for (ptrdiff_t i = 0; i < arrlen(stages); i++)
    done &= convert(&arena, stages[i]);
  arrfree(stages);
  arrfree(ops);
  arena_free(&arena);
  return done;
}
