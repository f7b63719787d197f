// stream-fusion: finds the neighbours in a pipeline that can be one stage. Transformers of constant
// rates become one repeat, functions of whole signals one function, and a round that moves a single
// item goes into its neighbour.
#include "lib/stream/fusion.h"

#include "dialect/dsp/lengths.h"
#include "dialect/dsp/remarks.h"
#include "dialect/ir/lists.h"
#include "lib/passes.h"
#include "lib/stream/inlining.h"
#include "lib/stream/lineup.h"
#include "lib/stream/period.h"

#include <inttypes.h>

typedef struct {
  Arena arena;
  int64_t next_variable;
} Fusion;

// Fuses what it can from stage `first` on into one, and returns whether that is anything.
typedef bool Fuser(Fusion *f, Lineup *lineup, ptrdiff_t first);

static Builder new_stage(MlirOperation origin) {
  Builder b = builder_before(origin);
  builder_enter(&b, block_like(&b, NO_VALUES));
  return b;
}

bool keeps_its_lengths(MlirOperation repeat) {
  MlirBlock round = body_of(repeat, 0);
  IndexMap *known = NULL;
  bool keeps = true;
  for (intptr_t i = 0; i < operand_count(repeat); i++)
    keeps &= has_fixed_lengths(
        &known, (Carried){argument(round, i), operand(repeat, i), yielded(round, i)});
  index_map_free(&known);
  return keeps;
}

// Its rates have an obstacle if the stage is anything else.
static Transformer as_transformer(const Lineup *lineup, ptrdiff_t index) {
  MlirBlock block = lineup->stages[index];
  Transformer stage = {.repeat = after_setup(block)};
  if (op_kind(stage.repeat) == OP_GUARD) {
    stage.guard = stage.repeat;
    stage.repeat = after_setup(body_of(stage.guard, 0));
  }
  if (op_kind(stage.repeat) == OP_REPEAT && !body_of(stage.repeat, 1).ptr) {
    stage.rates =
        keeps_its_lengths(stage.repeat)
            ? rates_of(body_of(stage.repeat, 0))
            : (Rates){.obstacle = stage.repeat, .why = "carries an array whose length changes"};
    return stage;
  }
  stage.rates.obstacle = stage.repeat.ptr ? stage.repeat : mlirBlockGetParentOperation(block);
  if (index == lineup->computer)
    stage.rates.why = "is a computer, which may end at any item";
  else if (op_kind(stage.repeat) == OP_REPEAT)
    stage.rates.why = "has been fused as far as it can be";
  else if (op_kind(stage.repeat) == OP_PIPE)
    stage.rates.why = "has a thread boundary";
  else
    stage.rates.why = "does something else before its rounds start";
  return stage;
}

// NULL if the last of `stages`, an stb_ds array, can join those before it.
static const char *why_not_joined(Transformer *stages) {
  const Transformer *last = &arrlast(stages);
  if (last[-1].rates.emits == 0 || last->rates.takes == 0)
    return "no item ever passes between them";
  // Finishing the one's round would then read ahead of what the other has to emit.
  for (const Transformer *stage = stages; stage < last; stage++)
    if (stage->rates.trails && last->rates.leads)
      return "it emits before it takes, and an earlier one takes after its last emit";
  return balance(stages, arrlen(stages)) ? NULL : "their rates meet only after too many items";
}

// The longest run of transformers from `first` that can be one, as an stb_ds array.
static Transformer *find_run(const Lineup *lineup, ptrdiff_t first) {
  Transformer *stages = NULL;
  for (ptrdiff_t i = first; i < arrlen(lineup->stages); i++) {
    Transformer stage = as_transformer(lineup, i);
    if (stage.rates.obstacle.ptr)
      break;
    arrput(stages, stage);
    const char *why = i > first ? why_not_joined(stages) : NULL;
    if (why) {
      remark_missed(stage.repeat, STREAM_FUSION, "this stage and the one before stay apart: %s",
                    why);
      (void)arrpop(stages);
      break;
    }
  }
  return stages;
}

static bool fuse_transformers(Fusion *f, Lineup *lineup, ptrdiff_t first) {
  Transformer *stages = find_run(lineup, first);
  ptrdiff_t count = arrlen(stages);
  if (count > 1) {
    balance(stages, count);
    const Transformer *last = &stages[count - 1];
    remark(lineup->pipe, STREAM_FUSION,
           "%td stages are one loop nest, whose round takes %" PRId64 " and emits %" PRId64, count,
           stages[0].rounds * stages[0].rates.takes, last->rounds * last->rates.emits);
    for (ptrdiff_t i = 0; i < count; i++)
      hoist_setup(lineup, stages[i].repeat);
    Builder b = new_stage(lineup->pipe);
    build_period(&b, &f->arena, stages, count, &f->next_variable);
    stream_yield(&b, NO_VALUES);
    merge_stages(lineup, first, count, b.block);
  }
  arrfree(stages);
  return count > 1;
}

// A producer of constant rates is better left to run in blocks, unless a computer after it may keep
// those short.
static bool inline_stage(Fusion *f, Lineup *lineup, ptrdiff_t first, Side side) {
  MlirOperation repeat = after_setup(lineup->stages[first + side]);
  MlirBlock host = lineup->stages[first + !side];
  bool gains = lineup->computer > first || as_transformer(lineup, first).rates.obstacle.ptr;
  if (!gains || op_kind(repeat) != OP_REPEAT || !can_inline_rounds(repeat, side, host))
    return false;
  remark(repeat, STREAM_FUSION, "this stage's round runs wherever its %s",
         side == PRODUCER ? "consumer takes" : "producer emits");
  hoist_setup(lineup, repeat);
  inline_rounds(&f->arena, repeat, side, host);
  merge_stages(lineup, first, 2, host);
  return true;
}

static bool fuse_by_inlining(Fusion *f, Lineup *lineup, ptrdiff_t first) {
  bool has_fused = false;
  while (first + 1 < arrlen(lineup->stages) &&
         (inline_stage(f, lineup, first, CONSUMER) || inline_stage(f, lineup, first, PRODUCER)))
    has_fused = true;
  return has_fused;
}

static bool explain_miss(Fusion *f, Lineup *lineup, ptrdiff_t index) {
  (void)f;
  Rates rates = as_transformer(lineup, index).rates;
  if (rates.obstacle.ptr)
    remark_missed(rates.obstacle, STREAM_FUSION, "this stage %s", rates.why);
  return false;
}

// Whether the signals that `producer` yields are as `consumer` receives them, time first.
static bool can_compose(MlirOperation producer, MlirOperation consumer) {
  MlirOperation end = mlirBlockGetTerminator(body_of(producer, 0));
  MlirBlock next = body_of(consumer, 0);
  bool fits = operand_count(end) == argument_count(next);
  for (intptr_t i = 0; fits && i < operand_count(end); i++)
    fits = mlirTypeEqual(type_of(operand(end, i)), type_of(argument(next, i)));
  return fits;
}

static bool fuse_functions(Fusion *f, Lineup *lineup, ptrdiff_t first) {
  MlirOperation last = after_setup(lineup->stages[first]);
  if (op_kind(last) != OP_CAUSAL)
    return false;
  ptrdiff_t count = 1;
  for (; first + count < arrlen(lineup->stages); count++) {
    MlirOperation next = after_setup(lineup->stages[first + count]);
    if (op_kind(next) != OP_CAUSAL || !can_compose(last, next))
      break;
    last = next;
  }
  if (count == 1)
    return false;
  remark(lineup->pipe, STREAM_FUSION, "%td functions of whole signals are one", count);

  Builder b = new_stage(last);
  MlirOperation head = after_setup(lineup->stages[first]);
  Builder body =
      builder_at_end(block_like(&b, argument_list(&f->arena, body_of(head, 0))), b.location);
  Values signals = argument_list(&f->arena, body.block);
  for (ptrdiff_t i = first; i < first + count; i++) {
    MlirOperation causal = after_setup(lineup->stages[i]);
    hoist_setup(lineup, causal);
    signals = copy_block(&body, &f->arena, body_of(causal, 0), signals);
  }
  stream_yield(&body, signals);
  MlirType *items = causal_items(last);
  stream_causal(&b, body.block, (Types){items, arrlen(items)});
  stream_yield(&b, NO_VALUES);
  merge_stages(lineup, first, count, b.block);
  arrfree(items);
  return true;
}

static void fuse_within(Fusion *f, MlirBlock block, Fuser *fuse);

static void fuse_pipe(Fusion *f, MlirOperation pipe, Fuser *fuse) {
  Lineup lineup = lineup_of(pipe);
  for (ptrdiff_t i = 0; i < arrlen(lineup.stages); i++)
    fuse_within(f, lineup.stages[i], fuse);
  bool has_fused = false;
  for (ptrdiff_t i = 0; i < arrlen(lineup.stages); i++)
    has_fused |= fuse(f, &lineup, i);
  if (has_fused)
    rebuild_pipe(&lineup);
  else
    arrfree(lineup.stages);
}

static void fuse_within(Fusion *f, MlirBlock block, Fuser *fuse) {
  MlirOperation *ops = ops_of(block);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) == OP_PIPE && !pipe_of(ops[i]).is_threaded) {
      fuse_pipe(f, ops[i], fuse);
      continue;
    }
    // The edge of a repeat is a pipeline on purpose.
    intptr_t regions = op_kind(ops[i]) == OP_REPEAT ? 1 : mlirOperationGetNumRegions(ops[i]);
    for (intptr_t k = 0; k < regions && holds_stream_op(ops[i]); k++)
      if (body_of(ops[i], k).ptr)
        fuse_within(f, body_of(ops[i], k), fuse);
  }
  arrfree(ops);
}

static bool fuse_all(MlirOperation module, Fuser *fuse) {
  Settings settings = settings_of(module);
  Fusion fusion = {.next_variable = unused_variable(module)};
  if (is_enabled(&settings, STREAM_FUSION))
    fuse_within(&fusion, body_of(module, 0), fuse);
  arena_free(&fusion.arena);
  return true;
}

void fuse_constant_rates(MlirOperation op) {
  Fusion fusion = {.next_variable = unused_variable(op)};
  fuse_within(&fusion, body_of(op, 0), fuse_transformers);
  arena_free(&fusion.arena);
}

bool pass_compose(MlirOperation module) {
  return fuse_all(module, fuse_functions);
}

bool pass_stream_fusion(MlirOperation module) {
  return fuse_all(module, fuse_transformers) && fuse_all(module, fuse_by_inlining) &&
         fuse_all(module, explain_miss);
}
