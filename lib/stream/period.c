#include "lib/stream/period.h"

#include "dialect/ir/lists.h"
#include "dialect/support/integers.h"
#include "lib/stream/tape.h"

typedef struct {
  Builder *b;
  Arena *arena;
  const Transformer *stages;
  ptrdiff_t count;
  intptr_t *first_state;  // where each stage's state starts in that of the whole, and then its end
  int64_t first_variable; // of the edge: one for each part of the state, and one for `ending`
} Period;

static MlirBlock round_of(const Transformer *stage) {
  return body_of(stage->repeat, 0);
}

// The part of `state`, which starts with that of stage `base`, for the stages from..to.
static Values state_of(const Period *p, Values state, ptrdiff_t base, ptrdiff_t from,
                       ptrdiff_t to) {
  return (Values){state.at + p->first_state[from] - p->first_state[base],
                  p->first_state[to] - p->first_state[from]};
}

bool balance(Transformer *stages, ptrdiff_t count) {
  stages[0].rounds = 1;
  for (ptrdiff_t i = 1; i < count; i++) {
    int64_t given = stages[i - 1].rounds * stages[i - 1].rates.emits;
    int64_t common = common_divisor(given, stages[i].rates.takes);
    stages[i].rounds = given / common;
    for (ptrdiff_t k = 0; k <= i; k++) {
      stages[k].rounds *= k < i ? stages[i].rates.takes / common : 1;
      if (stages[k].rounds * stages[k].rates.takes > MAX_RATE ||
          stages[k].rounds * stages[k].rates.emits > MAX_RATE)
        return false;
    }
  }
  return true;
}

// The body

// Runs the stages from..to for one `share`th of a period. Rounds that they have in common become a
// loop around them all, and the rest are parted where the fewest items pass.
static Values run_stages(const Period *p, Tapes *tapes, ptrdiff_t from, ptrdiff_t to, int64_t share,
                         Values state) {
  const Transformer *stages = p->stages;
  int64_t turns = 0;
  for (ptrdiff_t i = from; i < to; i++)
    turns = common_divisor(turns, stages[i].rounds / share);
  if (turns > 1) {
    share *= turns;
    Rates turn = {.takes = stages[from].rounds / share * stages[from].rates.takes,
                  .emits = stages[to - 1].rounds / share * stages[to - 1].rates.emits};
    TapeLoop loop = tape_loop_begin(tapes, ir_index(p->b, turns), turn, state);
    return tape_loop_end(tapes, &loop, run_stages(p, tapes, from, to, share, loop.state));
  }
  if (to - from == 1)
    return replay(tapes, round_of(&stages[from]), state);

  ptrdiff_t cut = from + 1;
  for (ptrdiff_t i = cut + 1; i < to; i++)
    if (stages[i].rounds * stages[i].rates.takes < stages[cut].rounds * stages[cut].rates.takes)
      cut = i;
  MlirValue passing = ir_index(p->b, stages[cut].rounds / share * stages[cut].rates.takes);
  Tapes before = *tapes;
  before.output = blank_tape(p->b, p->arena, taken_item(p->arena, round_of(&stages[cut])), passing);
  Values first = run_stages(p, &before, from, cut, share, state_of(p, state, from, from, cut));
  tapes->input = before.output;
  tapes->input.at = ir_index(p->b, 0);
  Values second = run_stages(p, tapes, cut, to, share, state_of(p, state, from, cut, to));
  tapes->input = before.input;
  return joined_lists(p->arena, first, second);
}

static MlirBlock build_body(const Period *p, Values initial) {
  Builder *b = p->b;
  const Transformer *first = &p->stages[0];
  const Transformer *last = &p->stages[p->count - 1];
  MlirBlock body = block_like(b, initial);
  Builder outside = builder_enter(b, body);
  Types input = first->rates.takes ? taken_item(p->arena, round_of(first)) : (Types){0};
  Types output = last->rates.emits ? emitted_item(p->arena, round_of(last)) : (Types){0};
  Tapes tapes = {.b = b, .arena = p->arena};
  tapes.input =
      take_tape(b, p->arena, input, ir_index(b, first->rounds * first->rates.takes), false);
  tapes.output = blank_tape(b, p->arena, output, ir_index(b, last->rounds * last->rates.emits));
  Values next = run_stages(p, &tapes, 0, p->count, 1, argument_list(p->arena, body));
  emit_tape(b, &tapes.output);
  stream_yield(b, next);
  *b = outside;
  return body;
}

// The edge: the stages as a pipeline again, for one period. Each then emits one more item, which
// the next waits for only to let it finish its round.

// The variable that is true once a stage goes on although the input has ended.
static int64_t ending(const Period *p) {
  return p->first_variable + p->first_state[p->count];
}

// Whether a stage can run all its rounds of a period in which the input ends.
static bool may_outlast_input(const Period *p, const Transformer *stage) {
  for (const Transformer *before = p->stages; before < stage; before++)
    if (before->guard.ptr || before->rates.trails)
      return true;
  return false;
}

static Builder in_new_block(Builder *b) {
  return builder_at_end(block_like(b, NO_VALUES), b->location);
}

// A `finally` that runs a copy of `block`.
static MlirBlock ending_with(const Period *p, MlirBlock block, Values arguments) {
  Builder b = in_new_block(p->b);
  stream_keep(&b, ending(p), ir_bool(&b, true), true);
  copy_block(&b, p->arena, block, arguments);
  stream_yield(&b, NO_VALUES);
  return b.block;
}

// If the input ends meanwhile, the next round still runs as far as its first take.
static void await_stage_before(const Period *p, const Transformer *stage, Values state) {
  bool is_guarded = may_outlast_input(p, stage) && (stage->guard.ptr || stage->rates.leads);
  Builder b = is_guarded ? in_new_block(p->b) : *p->b;
  stream_available(&b, ir_index(&b, 1), true);
  if (is_guarded) {
    stream_yield(&b, NO_VALUES);
    stream_guard(p->b, b.block, ending_with(p, round_of(stage), state));
  }
}

static Values run_period(const Period *p, const Transformer *stage, Values state) {
  Builder *b = p->b;
  Loop loop =
      loop_begin_stepping(b, ir_index(b, 0), ir_index(b, stage->rounds), ir_index(b, 1), state);
  Values carried = list_from(argument_list(p->arena, b->block), FOR_COUNTERS);
  Values next = copy_block(b, p->arena, round_of(stage), carried);
  state = result_list(p->arena, loop_end(b, &loop, next));
  if (stage > p->stages)
    await_stage_before(p, stage, state);
  return state;
}

// Once the input has ended, every item is a real one, however many there are.
static Values run_periods(const Period *p, const Transformer *stage, Values state) {
  Builder *b = p->b;
  if (!may_outlast_input(p, stage))
    return run_period(p, stage, state);
  MlirValue yes = ir_bool(b, true);
  While loop = while_begin(b, joined_lists(p->arena, VALUES(yes), state));
  while_do(b, &loop, argument(b->block, 0));
  state = run_period(p, stage, list_from(argument_list(p->arena, b->block), 1));
  Values next = joined_lists(p->arena, VALUES(stream_recall(b, ending(p), type_of(yes))), state);
  return list_from(result_list(p->arena, while_end(b, &loop, next)), 1);
}

static Values run_guarded(const Period *p, const Transformer *stage, Values state) {
  if (!stage->guard.ptr)
    return run_periods(p, stage, state);
  Builder body = in_new_block(p->b);
  Period inside = *p;
  inside.b = &body;
  stream_yield(&body, run_periods(&inside, stage, state));
  MlirBlock finally = ending_with(p, body_of(stage->guard, 1), NO_VALUES);
  return result_list(p->arena, stream_guard(p->b, body.block, finally));
}

// Returns the state of the last stage; those before leave theirs in variables.
static Values run_pipeline(const Period *p, ptrdiff_t from, Values state) {
  Builder *b = p->b;
  const Transformer *stage = &p->stages[from];
  Values own = state_of(p, state, 0, from, from + 1);
  if (from == p->count - 1)
    return run_guarded(p, stage, own);

  Pipe pipe = {{block_like(b, NO_VALUES), block_like(b, NO_VALUES)}, CONSUMER, false};
  Builder outside = builder_enter(b, pipe.sides[PRODUCER]);
  own = run_guarded(p, stage, own);
  Tape signal = blank_tape(b, p->arena, emitted_item(p->arena, round_of(stage)), ir_index(b, 1));
  for (intptr_t i = 0; i < own.count; i++)
    stream_keep(b, p->first_variable + p->first_state[from] + i, own.at[i], true);
  emit_tape(b, &signal);
  stream_yield(b, NO_VALUES);
  builder_enter(b, pipe.sides[CONSUMER]);
  stream_yield(b, run_pipeline(p, from + 1, state));
  *b = outside;
  return result_list(p->arena, stream_pipe(b, pipe));
}

// A length that has been through a variable would have no bound.
static MlirValue with_lengths_of(Builder *b, MlirValue value, MlirValue model) {
  Shape shape = shape_of(model);
  if (shape_size(&shape) != DYNAMIC)
    return value;
  Extents extents = extents_of(b, model);
  return ir_retype(b, dsp_reshape(b, value, &extents), type_of(model));
}

static MlirBlock build_edge(const Period *p, Values initial) {
  Builder *b = p->b;
  MlirBlock edge = block_like(b, initial);
  Builder outside = builder_enter(b, edge);
  if (may_outlast_input(p, &p->stages[p->count - 1]))
    stream_keep(b, ending(p), ir_bool(b, false), true);
  Values last = run_pipeline(p, 0, argument_list(p->arena, edge));
  intptr_t kept = p->first_state[p->count - 1];
  MlirValue *next = ARENA_NEW(p->arena, MlirValue, initial.count);
  for (intptr_t i = 0; i < initial.count; i++) {
    next[i] = i < kept ? stream_recall(b, p->first_variable + i, type_of(initial.at[i]))
                       : last.at[i - kept];
    next[i] = with_lengths_of(b, next[i], initial.at[i]);
  }
  stream_yield(b, (Values){next, initial.count});
  *b = outside;
  return edge;
}

// The body alone will do if no output can come before all of a period's input has, nothing can
// fail, and nothing happens when the input ends.
static bool needs_edge(const Period *p) {
  int64_t needed = 1; // at least, of the items that a stage emits
  for (ptrdiff_t i = p->count - 1; i >= 0; i--) {
    Rates rates = p->stages[i].rates;
    if (p->stages[i].guard.ptr || rates.keeps || rates.checks || (rates.leads && rates.takes > 0))
      return true;
    int64_t rounds = rates.emits ? (needed - 1) / rates.emits + 1 : 1;
    needed = rates.interleaves ? (rounds - 1) * rates.takes + 1 : rounds * rates.takes;
  }
  return needed < p->stages[0].rounds * p->stages[0].rates.takes;
}

MlirOperation build_period(Builder *b, Arena *arena, const Transformer *stages, ptrdiff_t count,
                           int64_t *next_variable) {
  Period p = {b, arena, stages, count, ARENA_NEW(arena, intptr_t, count + 1), *next_variable};
  Values initial = NO_VALUES;
  TableWish wish = TABLE_BY_COST;
  bool trails = false;
  for (ptrdiff_t i = 0; i < count; i++) {
    initial = joined_lists(arena, initial, operand_list(arena, stages[i].repeat));
    p.first_state[i + 1] = initial.count;
    wish = table_wish(stages[i].repeat) > wish ? table_wish(stages[i].repeat) : wish;
    trails |= stages[i].rates.trails;
  }
  MlirBlock edge = needs_edge(&p) ? build_edge(&p, initial) : (MlirBlock){0};
  *next_variable = ending(&p) + 1;
  MlirOperation repeat = stream_repeat(b, initial, build_body(&p, initial), edge);
  set_table_wish(repeat, wish);
  if (edge.ptr && trails)
    record_trailing(repeat);
  return repeat;
}
