#include "lib/stream/inlining.h"

#include "dialect/ir/control.h"
#include "dialect/ir/lists.h"
#include "lib/stream/tape.h"

enum { MAX_COPIED_OPS = 400 }; // beyond the first copy of a round

typedef bool Test(MlirOperation op);

// The operations by which a stage on this side of a pipe uses its channel.
static Test *channel_use(Side side) {
  return side == PRODUCER ? is_emit : is_take;
}

// Those within `block`, as an stb_ds array.
static MlirOperation *ops_that(Test *test, MlirBlock block) {
  MlirOperation *found = NULL;
  FOR_EACH_OP (outer, block) {
    MlirOperation *ops = ops_within(outer);
    for (ptrdiff_t i = 0; i < arrlen(ops); i++)
      if (test(ops[i]))
        arrput(found, ops[i]);
    arrfree(ops);
  }
  return found;
}

static ptrdiff_t count_that(Test *test, MlirBlock block) {
  MlirOperation *found = ops_that(test, block);
  ptrdiff_t count = arrlen(found);
  arrfree(found);
  return count;
}

static bool is_anything(MlirOperation op) {
  return op.ptr;
}

// State cannot be carried out of a stage that is dropped, and blocks speak to the channel itself.
static bool is_opaque(MlirOperation op) {
  OpKind kind = op_kind(op);
  return kind == OP_PIPE || kind == OP_AVAILABLE || kind == OP_WANTED || kind == OP_CAUSAL;
}

static bool is_more_than_moving_items(MlirOperation op) {
  return is_stream_op(op) && !is_take(op) && !is_emit(op) && op_kind(op) != OP_STREAM_YIELD;
}

// The round's one use of the channel; null unless it moves one item, and the round has no effect
// before it takes that or after it emits that.
static MlirOperation only_use(MlirBlock round, Side side) {
  MlirOperation use = {0};
  bool is_quiet = true;
  FOR_EACH_OP (op, round) {
    if (op_kind(op) == (side == PRODUCER ? OP_EMIT : OP_TAKE))
      use = op;
    else if (op_kind(op) != OP_STREAM_YIELD && (use.ptr != NULL) == (side == PRODUCER))
      is_quiet &= op_is_pure(op);
  }
  return is_quiet && count_that(channel_use(side), round) == 1 ? use : (MlirOperation){0};
}

static bool is_in_finally(MlirOperation op, MlirBlock stage) {
  for (MlirBlock block = mlirOperationGetBlock(op); !mlirBlockEqual(block, stage);
       block = mlirOperationGetBlock(op)) {
    op = mlirBlockGetParentOperation(block);
    if (op_kind(op) == OP_GUARD && mlirBlockEqual(block, body_of(op, 1)))
      return true;
  }
  return false;
}

bool can_inline_rounds(MlirOperation repeat, Side side, MlirBlock host) {
  MlirBlock round = body_of(repeat, 0);
  MlirOperation *sites = ops_that(channel_use(!side), host);
  bool can = arrlen(sites) > 0 && !body_of(repeat, 1).ptr && only_use(round, side).ptr &&
             count_that(is_more_than_moving_items, round) == 0 &&
             count_that(is_opaque, host) == 0 &&
             (arrlen(sites) - 1) * count_that(is_anything, round) <= MAX_COPIED_OPS;
  for (ptrdiff_t i = 0; can && i < arrlen(sites); i++)
    can = !is_in_finally(sites[i], host);
  arrfree(sites);
  return can;
}

typedef struct {
  Arena *arena;
  MlirBlock round;
  Side side;
  MlirOperation use; // of the channel, by the round
} Guest;

// Copies the round, which takes `*item` or sets it to what it emits. Returns the next state.
static Values run_round(const Guest *g, Builder *b, Values state, Values *item) {
  ValueMap copies = {0};
  for (intptr_t i = 0; i < state.count; i++)
    value_map_put(&copies, argument(g->round, i), state.at[i]);
  for (intptr_t i = 0; i < result_count(g->use); i++)
    value_map_put(&copies, result(g->use, i), item->at[i]);
  FOR_EACH_OP (op, g->round)
    if (!mlirOperationEqual(op, g->use) && op_kind(op) != OP_STREAM_YIELD)
      build_clone(b, op, &copies);
  if (g->side == PRODUCER)
    *item = mapped_list(g->arena, operand_list(g->arena, g->use), &copies);
  state = mapped_list(g->arena, operand_list(g->arena, mlirBlockGetTerminator(g->round)), &copies);
  value_map_free(&copies);
  return state;
}

// A round for each item of a `takes` or an `emits`. `*items` is as `*item` above.
static Values run_rounds(const Guest *g, Builder *b, MlirOperation site, Values state,
                         Values *items) {
  MlirType *types = item_of(site);
  Types item = {types, arrlen(types)};
  MlirValue count = is_take(site) ? operand(site, 0) : extent_of(b, operand(site, 0), 0);
  Tapes tapes = {b, g->arena, {.at = ir_index(b, 0)}, {.at = ir_index(b, 0)}};
  if (is_take(site))
    tapes.output = unwritten_tape(b, g->arena, item, count);
  else
    tapes.input = (Tape){item, items->at, false, ir_index(b, 0)};
  TapeLoop loop = tape_loop_begin(&tapes, count, (Rates){.takes = 1, .emits = 1}, state);
  Values one = read_item(&tapes);
  state = run_round(g, b, loop.state, &one);
  write_item(&tapes, one);
  state = tape_loop_end(&tapes, &loop, state);
  *items = (Values){tapes.output.components, tapes.output.item.count};
  arrfree(types);
  return state;
}

static Values replace_site(const Guest *g, MlirOperation site, Values state) {
  Builder b = builder_before(site);
  Values items = operand_list(g->arena, site);
  state = op_kind(site) == OP_TAKE || op_kind(site) == OP_EMIT
              ? run_round(g, &b, state, &items)
              : run_rounds(g, &b, site, state, &items);
  for (intptr_t i = 0; i < result_count(site); i++)
    mlirValueReplaceAllUsesOfWith(result(site, i),
                                  ir_retype(&b, items.at[i], type_of(result(site, i))));
  mlirOperationDestroy(site);
  return state;
}

static void add_operands(const Guest *g, MlirOperation op, Values more) {
  Values all = joined_lists(g->arena, operand_list(g->arena, op), more);
  mlirOperationSetOperands(op, all.count, all.at);
}

static Values carry_through_block(const Guest *g, MlirBlock block, Values state);

// Makes a loop, a branch or a guard carry the state too.
static Values carry_through(const Guest *g, MlirOperation op, Values state) {
  Builder b = builder_before(op);
  OpKind kind = op_kind(op);
  bool is_loop = kind != OP_IF && kind != OP_GUARD;
  if (kind == OP_IF && !body_of(op, 1).ptr) {
    Builder otherwise = builder_at_end(block_like(&b, NO_VALUES), b.location);
    ir_yield(&otherwise, NO_VALUES);
    mlirRegionAppendOwnedBlock(mlirOperationGetRegion(op, 1), otherwise.block);
  }
  for (int region = 0; region < (kind == OP_IF || kind == OP_WHILE ? 2 : 1); region++) {
    MlirBlock block = body_of(op, region);
    intptr_t own = argument_count(block);
    for (intptr_t i = 0; is_loop && i < state.count; i++)
      block_add(&b, block, type_of(state.at[i]));
    Values first = is_loop ? list_from(argument_list(g->arena, block), own) : state;
    Values last = carry_through_block(g, block, first);
    add_operands(g, mlirBlockGetTerminator(block), last);
  }
  if (is_loop)
    add_operands(g, op, state);
  intptr_t own = result_count(op);
  return kind == OP_REPEAT ? state : list_from(result_list(g->arena, add_results(op, state)), own);
}

static bool holds_site(const Guest *g, MlirOperation op) {
  bool holds = false;
  for (intptr_t i = 0; !holds && i < mlirOperationGetNumRegions(op); i++)
    holds = body_of(op, i).ptr && count_that(channel_use(!g->side), body_of(op, i)) > 0;
  return holds;
}

static Values carry_through_block(const Guest *g, MlirBlock block, Values state) {
  MlirOperation *ops = ops_of(block);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (channel_use(!g->side)(ops[i]))
      state = replace_site(g, ops[i], state);
    else if (holds_site(g, ops[i]))
      state = carry_through(g, ops[i], state);
  }
  arrfree(ops);
  return state;
}

void inline_rounds(Arena *arena, MlirOperation repeat, Side side, MlirBlock host) {
  MlirBlock round = body_of(repeat, 0);
  Guest guest = {arena, round, side, only_use(round, side)};
  carry_through_block(&guest, host, operand_list(arena, repeat));
}
