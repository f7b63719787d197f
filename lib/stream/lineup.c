#include "lib/stream/lineup.h"

static bool is_setup(MlirOperation op) {
  MlirOperation *ops = ops_within(op);
  bool is_quiet = true;
  for (ptrdiff_t i = 0; is_quiet && i < arrlen(ops); i++) {
    OpKind kind = op_kind(ops[i]);
    is_quiet = op_kind_has(kind, TRAIT_PURE) || is_stock_arithmetic(ops[i]) || kind == OP_CHECK ||
               kind == OP_KEEP || kind == OP_IF || kind == OP_FOR || kind == OP_WHILE ||
               kind == OP_SCF_YIELD || kind == OP_CONDITION || kind == OP_YIELD;
  }
  arrfree(ops);
  return is_quiet;
}

MlirOperation after_setup(MlirBlock stage) {
  FOR_EACH_OP (op, stage)
    if (!is_setup(op))
      return is_stream_op(op) ? op : (MlirOperation){0};
  return (MlirOperation){0};
}

// Whether a side ends as soon as the pipe in it does, and with its results.
static bool ends_with(MlirBlock side, MlirOperation pipe) {
  MlirOperation end = mlirBlockGetTerminator(side);
  bool same = mlirOperationEqual(mlirOperationGetNextInBlock(pipe), end) &&
              operand_count(end) == result_count(pipe);
  for (intptr_t i = 0; same && i < result_count(pipe); i++)
    same = mlirValueEqual(operand(end, i), result(pipe, i));
  return same;
}

static void add_stages(Lineup *lineup, MlirOperation op) {
  Pipe pipe = pipe_of(op);
  for (Side side = PRODUCER; side <= CONSUMER; side++) {
    MlirOperation inner = after_setup(pipe.sides[side]);
    bool ends = side == pipe.computer;
    if (op_kind(inner) == OP_PIPE && !pipe_of(inner).is_threaded &&
        ends == (pipe_of(inner).computer != NEITHER) &&
        (!ends || ends_with(pipe.sides[side], inner))) {
      add_stages(lineup, inner);
      continue;
    }
    if (ends)
      lineup->computer = arrlen(lineup->stages);
    arrput(lineup->stages, pipe.sides[side]);
  }
}

Lineup lineup_of(MlirOperation pipe) {
  Lineup lineup = {.pipe = pipe, .computer = ABSENT};
  add_stages(&lineup, pipe);
  return lineup;
}

void hoist_setup(const Lineup *lineup, MlirOperation op) {
  if (mlirOperationEqual(op, lineup->pipe))
    return;
  hoist_setup(lineup, mlirOperationGetParentOperation(op));
  MlirBlock block = mlirOperationGetBlock(op);
  for (MlirOperation first; !mlirOperationEqual(first = mlirBlockGetFirstOperation(block), op);)
    mlirOperationMoveBefore(first, lineup->pipe);
}

void merge_stages(Lineup *lineup, ptrdiff_t first, ptrdiff_t count, MlirBlock stage) {
  arrdeln(lineup->stages, first, count - 1);
  lineup->stages[first] = stage;
  if (lineup->computer > first)
    lineup->computer -= count - 1;
}

// The stages from `first` on, as one block.
static MlirBlock join_stages(const Lineup *lineup, ptrdiff_t first) {
  if (first == arrlen(lineup->stages) - 1)
    return lineup->stages[first];
  Pipe pipe = {{lineup->stages[first], join_stages(lineup, first + 1)}, NEITHER, false};
  if (lineup->computer >= first)
    pipe.computer = lineup->computer == first ? PRODUCER : CONSUMER;
  Builder b = builder_before(lineup->pipe);
  builder_enter(&b, block_like(&b, NO_VALUES));
  MlirValue *results = results_of(stream_pipe(&b, pipe));
  stream_yield(&b, values_of(results));
  arrfree(results);
  return b.block;
}

void rebuild_pipe(Lineup *lineup) {
  for (ptrdiff_t i = 0; i < arrlen(lineup->stages); i++)
    if (mlirBlockGetParentRegion(lineup->stages[i]).ptr)
      hoist_setup(lineup, mlirBlockGetParentOperation(lineup->stages[i]));
  for (ptrdiff_t i = 0; i < arrlen(lineup->stages); i++)
    if (mlirBlockGetParentRegion(lineup->stages[i]).ptr)
      mlirBlockDetach(lineup->stages[i]);
  MlirBlock whole = join_stages(lineup, 0);
  MlirOperation end = mlirBlockGetTerminator(whole);
  for (MlirOperation op; !mlirOperationEqual(op = mlirBlockGetFirstOperation(whole), end);)
    mlirOperationMoveBefore(op, lineup->pipe);
  MlirValue *results = operands_of(end);
  mlirBlockDestroy(whole);
  replace_op(lineup->pipe, values_of(results));
  arrfree(results);
  arrfree(lineup->stages);
}
