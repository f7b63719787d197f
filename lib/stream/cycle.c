#include "lib/stream/cycle.h"

#include "dialect/dsp/remarks.h"
#include "dialect/ir/lists.h"
#include "lib/stream/rates.h"
#include "lib/transform/evaluate.h"

enum { MAX_CYCLE = 64, MAX_ROUND_OPS = 200 };

typedef struct {
  Arena arena;
  MlirOperation repeat;
  Values initial;
  bool *is_counter;   // by part of the state: whether it may still follow from its start alone
  bool *has_returned; // to its start, since the cycle began
} Search;

static bool is_at_start(const Search *s, Values state, intptr_t index) {
  int64_t start = 0;
  return constant_integer(s->initial.at[index], &start) &&
         is_integer_constant(state.at[index], start);
}

// Adds a round to the block that `end` ends. Returns false if it shows that something is no
// counter.
static bool add_round(Search *s, MlirOperation end) {
  Builder b = builder_before(end);
  Values next = copy_block(&b, &s->arena, body_of(s->repeat, 0), operand_list(&s->arena, end));
  mlirOperationSetOperands(end, next.count, next.at);
  fold_scalars(b.block);
  bool holds = true;
  for (intptr_t i = 0; i < next.count; i++) {
    bool is_lost = s->is_counter[i] && !constant_integer(operand(end, i), &(int64_t){0});
    s->is_counter[i] &= !is_lost;
    holds &= !is_lost;
  }
  return holds;
}

static bool is_cycle_complete(Search *s, MlirOperation end) {
  Values state = operand_list(&s->arena, end);
  bool all = true;
  for (intptr_t i = 0; i < state.count; i++) {
    s->has_returned[i] |= is_at_start(s, state, i);
    all &= !s->is_counter[i] || is_at_start(s, state, i);
  }
  return all;
}

// The rounds of the cycle, or 0 after dropping at least one of the counters.
static int fill_cycle(Search *s, MlirOperation end) {
  for (intptr_t i = 0; i < s->initial.count; i++)
    s->has_returned[i] = false;
  for (int rounds = 1; rounds <= MAX_CYCLE; rounds++) {
    if (!add_round(s, end))
      return 0;
    if (is_cycle_complete(s, end))
      return rounds;
  }
  bool all_returned = true;
  for (intptr_t i = 0; i < s->initial.count; i++)
    all_returned &= !s->is_counter[i] || s->has_returned[i];
  for (intptr_t i = 0; i < s->initial.count; i++)
    s->is_counter[i] &= s->has_returned[i] && !all_returned;
  return 0;
}

// A repeat before the old one, whose round is still empty and knows its counters.
static MlirOperation begin_cycle(Search *s) {
  Builder b = builder_before(s->repeat);
  Builder inside = builder_at_end(block_like(&b, s->initial), b.location);
  MlirValue *state = ARENA_NEW(&s->arena, MlirValue, s->initial.count);
  for (intptr_t i = 0; i < s->initial.count; i++)
    state[i] = s->is_counter[i] ? s->initial.at[i] : argument(inside.block, i);
  stream_yield(&inside, (Values){state, s->initial.count});
  return stream_repeat(&b, s->initial, inside.block, (MlirBlock){0});
}

static bool has_counters(const Search *s) {
  bool any = false;
  for (intptr_t i = 0; i < s->initial.count; i++)
    any |= s->is_counter[i];
  return any;
}

static bool is_worth_searching(MlirOperation repeat) {
  MlirOperation *ops = ops_within(repeat);
  OpKind obstacle = op_kind(rates_of(body_of(repeat, 0)).obstacle);
  bool is_worth = arrlen(ops) <= MAX_ROUND_OPS && (obstacle == OP_IF || obstacle == OP_FOR);
  arrfree(ops);
  return is_worth;
}

static void unroll_cycle(MlirOperation repeat) {
  if (!is_worth_searching(repeat))
    return;
  Search s = {.repeat = repeat};
  s.initial = operand_list(&s.arena, repeat);
  s.is_counter = ARENA_NEW(&s.arena, bool, s.initial.count);
  s.has_returned = ARENA_NEW(&s.arena, bool, s.initial.count);
  for (intptr_t i = 0; i < s.initial.count; i++)
    s.is_counter[i] = constant_integer(s.initial.at[i], &(int64_t){0});
  for (int rounds = 0; rounds == 0 && has_counters(&s);) {
    MlirOperation cycle = begin_cycle(&s);
    rounds = fill_cycle(&s, mlirBlockGetTerminator(body_of(cycle, 0)));
    bool is_better = rounds > 0 && !rates_of(body_of(cycle, 0)).obstacle.ptr;
    if (is_better) {
      remark(repeat, PARTIAL_EVAL, "this stage has constant rates over %d rounds", rounds);
      set_table_wish(cycle, table_wish(repeat));
    }
    mlirOperationDestroy(is_better ? repeat : cycle);
  }
  arena_free(&s.arena);
}

void unroll_cycles(MlirOperation root) {
  MlirOperation *ops = ops_within(root);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_REPEAT && !body_of(ops[i], 1).ptr)
      unroll_cycle(ops[i]);
  arrfree(ops);
}
