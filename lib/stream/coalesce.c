// stream-coalesce: a loop whose rounds have constant rates runs as many at once as have their input
// waiting and their output wanted. So a block never waits for more than one round would, and never
// reads what a later phase should see. If a check fails in it, its rounds run again one by one.
#include "dialect/dsp/remarks.h"
#include "dialect/ir/lists.h"
#include "lib/passes.h"
#include "lib/stream/tape.h"

enum {
  BLOCK_BYTES = 8192, // of a block's input or output: both then stay in the first-level cache
  STATE_BYTES_PER_ROUND = 512, // a block that may fail works on a copy, which takes time
  LEAST_LOOP_ITEMS = 8,        // a loop that moves fewer has nothing to gain
  LEAST_ARRAY_BYTES = 64       // an array of this size is a block already
};

typedef struct {
  Builder b;
  Arena *arena;
  MlirOperation loop; // a repeat, or a for
  MlirBlock round;
  MlirBlock edge; // runs one round where no block can; null if one always can
  Rates rates;
  Types input, output;
  int64_t least, most; // rounds in a block
} Blocks;

static int64_t item_bytes(Types item) {
  int64_t bytes = 0;
  for (intptr_t i = 0; i < item.count; i++) {
    Shape shape = shape_of_type(item.at[i]);
    bytes += shape_size(&shape) * (int64_t)dsp_element_size(element_of_type(item.at[i]));
  }
  return bytes;
}

static bool is_counted(const Blocks *s) {
  return op_kind(s->loop) == OP_FOR;
}

// Of `left` rounds, those that are certain to run. Without an edge, the last of them has taken all
// its input by the time that it emits anything.
static MlirValue rounds_wanted(Blocks *s, MlirValue left) {
  Builder *b = &s->b;
  if (s->rates.emits == 0)
    return left;
  int64_t rounding = s->edge.ptr ? -(int64_t)s->rates.trails : s->rates.emits - 1;
  return ir_min(b, left, ir_over(b, ir_plus(b, stream_wanted(b), rounding), s->rates.emits));
}

static MlirValue rounds_in_block(Blocks *s, MlirValue left) {
  Builder *b = &s->b;
  MlirValue rounds = rounds_wanted(s, left);
  if (s->rates.takes > 0) {
    MlirValue available = stream_available(b, ir_times(b, rounds, s->rates.takes), !s->edge.ptr);
    MlirValue whole = ir_over(b, available, s->rates.takes);
    rounds = ir_min(b, rounds, s->edge.ptr ? whole : ir_max(b, whole, ir_index(b, 1)));
  }
  return ir_min(b, rounds, ir_index(b, s->most));
}

// The loop's state some rounds after `state`: the counter of a `for`, and then `carried`.
static Values state_after(Blocks *s, Values state, MlirValue rounds, Values carried) {
  return is_counted(s) ? joined_lists(s->arena, VALUES(ir_add(&s->b, state.at[0], rounds)), carried)
                       : carried;
}

// Whether each round gives one number from its input alone, by arithmetic that works in lanes.
static bool is_elementwise(const Blocks *s) {
  bool is_map = argument_count(s->round) == is_counted(s) && s->rates.emits == 1 &&
                s->output.count == 1 && shape_of_type(s->output.at[0]).rank == 0;
  return is_map && works_in_lanes(s->round) && table_wish(s->loop) != TABLE_FORCED;
}

static void run_as_map(Blocks *s, Tapes *tapes, Values state, MlirValue rounds) {
  Builder *b = &s->b;
  Extents extents = one_axis(rounds);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  tapes->input.at = ir_times(b, nest.indices[0], s->rates.takes);
  tapes->output = blank_tape(b, s->arena, s->output, ir_index(b, 1));
  replay(tapes, s->round, state_after(s, state, nest.indices[0], NO_VALUES));
  stream_emits(b, VALUES(map_end(b, &nest, tapes->output.components[0])));
}

static Values run_block(Blocks *s, Values state, MlirValue rounds) {
  Builder *b = &s->b;
  if (s->most == 1)
    rounds = ir_index(b, 1);
  bool is_ready = s->edge.ptr || s->rates.takes == 1;
  Tapes tapes = {b,
                 s->arena,
                 take_tape(b, s->arena, s->input, ir_times(b, rounds, s->rates.takes), is_ready),
                 {.is_single = false}};
  Values carried = list_from(state, is_counted(s));
  if (is_elementwise(s)) {
    run_as_map(s, &tapes, state, rounds);
    return state_after(s, state, rounds, carried);
  }
  tapes.output = blank_tape(b, s->arena, s->output, ir_times(b, rounds, s->rates.emits));
  TapeLoop loop = tape_loop_begin(&tapes, rounds, s->rates, carried);
  set_table_wish(loop.loop.op, table_wish(s->loop));
  Values next = replay(&tapes, s->round, state_after(s, state, loop.loop.index, loop.state));
  carried = tape_loop_end(&tapes, &loop, next);
  emit_tape(b, &tapes.output);
  return state_after(s, state, rounds, carried);
}

static Values run_some(Blocks *s, Values state, MlirValue left) {
  Builder *b = &s->b;
  MlirValue rounds = rounds_in_block(s, left);
  if (!s->edge.ptr)
    return run_block(s, state, rounds);
  MlirValue is_whole = ir_compare(b, GREATER_EQUAL, rounds, ir_index(b, s->least));
  void (*end_arm)(Builder *, Values) = s->rates.checks ? stream_yield : ir_yield;
  MlirBlock arms[] = {block_like(b, NO_VALUES), block_like(b, NO_VALUES)};
  Builder outside = builder_enter(b, arms[0]);
  end_arm(b, run_block(s, state, rounds));
  builder_enter(b, arms[1]);
  end_arm(b, state_after(s, state, ir_index(b, 1), copy_block(b, s->arena, s->edge, state)));
  *b = outside;
  return result_list(s->arena,
                     (s->rates.checks ? stream_attempt : ir_if)(b, is_whole, arms[0], arms[1]));
}

static void rebuild_repeat(Blocks *s) {
  Builder *b = &s->b;
  Values initial = operand_list(s->arena, s->loop);
  MlirBlock body = block_like(b, initial);
  Builder outside = builder_enter(b, body);
  stream_yield(b, run_some(s, argument_list(s->arena, body), ir_index(b, ENDLESS)));
  *b = outside;
  MlirOperation repeat = stream_repeat(b, initial, body, (MlirBlock){0});
  if (table_wish(s->loop) == TABLE_FORBIDDEN)
    set_table_wish(repeat, TABLE_FORBIDDEN);
  mlirOperationDestroy(s->loop);
}

static void rebuild_for(Blocks *s) {
  Builder *b = &s->b;
  Values operands = operand_list(s->arena, s->loop);
  MlirValue end = operands.at[1];
  While loop = while_begin(
      b, joined_lists(s->arena, VALUES(operands.at[0]), list_from(operands, FOR_BOUNDS)));
  while_do(b, &loop, ir_compare(b, LESS, argument(b->block, 0), end));
  Values state = argument_list(s->arena, b->block);
  MlirValue left = ir_min(b, ir_sub(b, end, state.at[0]), ir_index(b, ENDLESS));
  MlirOperation copy = while_end(b, &loop, run_some(s, state, left));
  if (table_wish(s->loop) == TABLE_FORBIDDEN)
    set_table_wish(copy, TABLE_FORBIDDEN);
  replace_op(s->loop, list_from(result_list(s->arena, copy), FOR_COUNTERS));
}

static bool moves_only_large_arrays(const Blocks *s) {
  int64_t operations = 0;
  FOR_EACH_OP (op, s->round) {
    if (mlirOperationGetNumRegions(op) > 0 && holds_stream_op(op))
      return false;
    operations += is_take(op) || is_emit(op);
  }
  return s->rates.takes * item_bytes(s->input) + s->rates.emits * item_bytes(s->output) >=
         2 * operations * LEAST_ARRAY_BYTES;
}

// A loop that carries an array of changing length would lose its bound as a `while`.
static bool suits_blocks(MlirOperation loop, Rates rates) {
  if (op_kind(loop) == OP_REPEAT)
    return true;
  for (intptr_t i = 0; i < result_count(loop); i++) {
    Shape shape = shape_of(result(loop, i));
    if (shape_size(&shape) == DYNAMIC)
      return false;
  }
  int64_t turns = turns_of(loop);
  return is_integer_constant(operand(loop, 2), 1) && mlirTypeIsAIndex(type_of(operand(loop, 2))) &&
         (turns == ABSENT || turns > (LEAST_LOOP_ITEMS - 1) / (rates.takes + rates.emits));
}

static int64_t state_bytes(MlirOperation loop) {
  int64_t bytes = 0;
  for (intptr_t i = 0; i < operand_count(loop); i++) {
    Shape shape = shape_of(operand(loop, i));
    if (shape_size(&shape) != DYNAMIC)
      bytes += shape_size(&shape) * (int64_t)dsp_element_size(element_of(operand(loop, i)));
  }
  return bytes;
}

static Blocks plan_blocks(Arena *arena, MlirOperation loop, Rates rates) {
  Blocks s = {builder_before(loop), arena, loop, body_of(loop, 0), .rates = rates};
  if (rates.takes > 0)
    s.input = taken_item(arena, s.round);
  if (rates.emits > 0)
    s.output = emitted_item(arena, s.round);
  if (op_kind(loop) == OP_REPEAT && body_of(loop, 1).ptr) {
    s.edge = body_of(loop, 1);
    s.rates.trails = repeat_trails(loop);
  } else if (rates.interleaves || rates.keeps || rates.checks) {
    s.edge = s.round;
  }
  int64_t taken = rates.takes * item_bytes(s.input);
  int64_t emitted = rates.emits * item_bytes(s.output);
  int64_t moved = taken > emitted ? taken : emitted;
  s.most = block_bytes(loop, BLOCK_BYTES) / (moved > 0 ? moved : 1);
  s.least = rates.checks ? 1 + state_bytes(loop) / STATE_BYTES_PER_ROUND : 1;
  s.least = s.least > s.most / 2 + 1 ? s.most / 2 + 1 : s.least;
  return s;
}

static bool coalesce_block(Arena *arena, MlirBlock block);

// A fused repeat must choose between its body and its edge even if blocks are of one round.
static bool coalesce(Arena *arena, MlirOperation loop) {
  Settings settings = settings_of(loop);
  bool is_on = is_enabled(&settings, COALESCE);
  bool is_fused = op_kind(loop) == OP_REPEAT && body_of(loop, 1).ptr;
  Rates rates = rates_of(body_of(loop, 0));
  if (rates.obstacle.ptr || rates.takes + rates.emits == 0 || !suits_blocks(loop, rates))
    return false;
  Blocks s = plan_blocks(arena, loop, rates);
  if (is_on && s.most > 1 && !moves_only_large_arrays(&s)) {
    remark(loop, COALESCE, "a round takes %lld and emits %lld; up to %lld run as one block",
           (long long)rates.takes, (long long)rates.emits, (long long)s.most);
  } else if (is_fused) {
    s.least = s.most = 1;
    coalesce_block(arena, s.edge);
  } else {
    return false;
  }
  (is_counted(&s) ? rebuild_for : rebuild_repeat)(&s);
  return true;
}

static void explain_miss(MlirOperation repeat) {
  Settings settings = settings_of(repeat);
  Rates rates = rates_of(body_of(repeat, 0));
  OpKind kind = op_kind(rates.obstacle);
  if (is_enabled(&settings, COALESCE) && rates.obstacle.ptr && kind != OP_AVAILABLE &&
      kind != OP_WANTED)
    remark_missed(rates.obstacle, COALESCE, "this stage %s", rates.why);
}

// These two return whether anything runs in blocks now.
static bool coalesce_within(Arena *arena, MlirOperation op) {
  OpKind kind = op_kind(op);
  if ((kind == OP_REPEAT || kind == OP_FOR) && coalesce(arena, op))
    return true;
  bool has_blocks = false;
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    has_blocks |= body_of(op, i).ptr && coalesce_block(arena, body_of(op, i));
  if (kind == OP_REPEAT && !has_blocks)
    explain_miss(op);
  return has_blocks;
}

static bool coalesce_block(Arena *arena, MlirBlock block) {
  MlirOperation *ops = ops_of(block);
  bool has_blocks = false;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    has_blocks |= holds_stream_op(ops[i]) && coalesce_within(arena, ops[i]);
  arrfree(ops);
  return has_blocks;
}

bool pass_coalesce(MlirOperation module) {
  Arena arena = {0};
  coalesce_block(&arena, body_of(module, 0));
  arena_free(&arena);
  return true;
}
