// Choosing the loops that threads share, and outlining them.
#include "lib/interface/forks.h"

#include "dialect/dsp/ops.h"
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/ir/memory.h"
#include "lib/interface/workload.h"

#include <string.h>

// Starting and joining a thread takes some 30 microseconds, about a quarter of this.
static const double least_cycles_per_worker = 400e3;
// Workers end up to a share apart, but each share starts with cold caches.
static const double least_cycles_per_share = 100e3;
enum { MAX_SHARES_PER_WORKER = 16 };

static MlirValue turns_of(Builder *b, MlirOperation loop) {
  return count_turns(b, operand(loop, 0), operand(loop, 1), operand(loop, 2));
}

// How many pieces of `least_cycles` or more the loop makes, from 1 to `most`.
static MlirValue count_pieces(Builder *b, MlirOperation loop, MlirValue cycles, double least_cycles,
                              int most) {
  MlirValue worth = ir_mul(b, cycles, ir_like(b, cycles, 1 / least_cycles));
  MlirValue pieces = ir_cast(b, OP_FPTOSI, ir_min(b, worth, ir_like(b, worth, most)),
                             element_type(b->context, DSP_I64));
  return ir_max(b, ir_min(b, ir_to_index(b, pieces), turns_of(b, loop)), ir_index(b, 1));
}

static bool is_parallel(MlirOperation op) {
  return op_kind(op) == OP_FOR && parallel_mark(op).ptr && result_count(op) == 0 &&
         mlirTypeIsAIndex(type_of(operand(op, 0)));
}

static void try_to_fork(MlirOperation loop, int threads, Fork **forks) {
  Builder b = builder_before(loop);
  MlirValue cycles = estimate_cycles(&b, loop);
  MlirValue workers =
      count_pieces(&b, loop, cycles, least_cycles_per_worker, threads > 1 ? threads : 2);
  if (is_integer_constant(workers, 1)) {
    if (threads > 1)
      remark_missed(loop, THREADS, "this loop has too little work to pay for a thread");
    return;
  }
  MlirValue one = ir_index(&b, 1);
  MlirBlock part = block_like(&b, VALUES(one, one, one));
  Fork fork = {loop, one, one, argument(part, PART_WORKER), argument(part, PART_SHARE)};
  if (threads > 1) {
    remark(loop, THREADS, "up to %d threads share this loop when it has enough work", threads);
    MlirValue shares =
        count_pieces(&b, loop, cycles, least_cycles_per_share, threads * MAX_SHARES_PER_WORKER);
    fork.workers = workers;
    fork.shares = ir_select(&b, ir_compare(&b, EQUAL, workers, one), one, shares);
  }
  arrput(*forks, fork);
}

Fork *choose_forks(MlirOperation function) {
  Settings settings = settings_of(function);
  if (settings.threads < 1 || !is_enabled(&settings, THREADS))
    return NULL;
  Fork *forks = NULL;
  MlirOperation *ops = ops_within(function);
  for (ptrdiff_t i = arrlen(ops) - 1; i >= 0; i--) // parents first
    if (is_parallel(ops[i]) && !fork_around(forks, ops[i]))
      try_to_fork(ops[i], settings.threads, &forks);
  arrfree(ops);
  return forks;
}

void forks_free(Fork *forks) {
  for (ptrdiff_t i = 0; i < arrlen(forks); i++)
    if (!mlirBlockGetParentRegion(defining_block(forks[i].worker)).ptr) // it was never outlined
      mlirBlockDestroy(defining_block(forks[i].worker));
  arrfree(forks);
}

const Fork *fork_around(const Fork *forks, MlirOperation op) {
  for (ptrdiff_t i = 0; i < arrlen(forks); i++)
    if (ancestor_in(body_of(forks[i].loop, 0), op).ptr)
      return &forks[i];
  return NULL;
}

// Share s of n has the turns from turns * s / n up to the first of the next share.
static void narrow_to_share(Builder *b, MlirOperation loop) {
  MlirValue turns = turns_of(b, loop);
  MlirValue ends[2];
  for (int i = 0; i < 2; i++) {
    MlirValue share = ir_plus(b, argument(b->block, PART_SHARE), i);
    MlirValue turn = ir_div(b, ir_mul(b, turns, share), argument(b->block, PART_SHARES));
    ends[i] = ir_add(b, operand(loop, 0), ir_mul(b, turn, operand(loop, 2)));
  }
  mlirOperationSetOperand(loop, 0, ends[0]);
  mlirOperationSetOperand(loop, 1, ir_min(b, ends[1], operand(loop, 1)));
}

static void move_to(Builder *b, MlirOperation op) {
  mlirOperationRemoveFromParent(op);
  build_insert(b, op);
}

typedef struct {
  MlirOperation part;
  Builder top;
  ValueMap inner;      // what stands for an outer value in the part
  MlirValue *captured; // stb_ds array
} Outliner;

// LLVM must see these to fold them.
static bool is_worth_repeating(OpKind kind) {
  return kind == OP_CONSTANT || kind == OP_GET_GLOBAL || kind == OP_BUFFER_CAST ||
         kind == OP_BROADCAST;
}

static MlirValue bring_in(Outliner *o, MlirValue value) {
  MlirValue inner = value_map_get(&o->inner, value);
  if (is_defined_inside(inner, o->part))
    return inner;
  MlirOperation op = defining_op(value);
  if (is_worth_repeating(op_kind(op))) {
    for (intptr_t i = 0; i < operand_count(op); i++)
      bring_in(o, operand(op, i));
    return result(build_clone(&o->top, op, &o->inner), 0);
  }
  Builder *b = &o->top;
  inner = block_add(b, b->block, is_buffer(value) ? pointer_type(b->context) : type_of(value));
  if (is_buffer(value))
    inner = ir_pointer_to_buffer(b, inner, type_of(value));
  arrput(o->captured, value);
  value_map_put(&o->inner, value, inner);
  return inner;
}

// Buffers that were placed apart and are live together do not overlap, or else are only read.
static bool may_overlap(MlirValue a, MlirValue b) {
  if (mlirValueEqual(a, b))
    return true;
  for (int side = 0; side < 2; side++) {
    MlirOperation op = defining_op(side ? b : a);
    MlirValue other = side ? a : b;
    switch (op_kind(op)) {
    case OP_BUFFER_CAST: return may_overlap(operand(op, 0), other);
    case OP_SELECT: return may_overlap(operand(op, 1), other) || may_overlap(operand(op, 2), other);
    case OP_UNREALIZED_CAST:
    case OP_GET_GLOBAL:
    case OP_ALLOCA: break;
    default: return true;
    }
  }
  return false;
}

static void promise_no_overlap(const Outliner *o) {
  for (ptrdiff_t i = 0; i < arrlen(o->captured); i++) {
    bool is_apart = is_buffer(o->captured[i]);
    for (ptrdiff_t k = 0; is_apart && k < arrlen(o->captured); k++)
      is_apart =
          k == i || !is_buffer(o->captured[k]) || !may_overlap(o->captured[i], o->captured[k]);
    if (is_apart)
      function_assume_no_overlap(o->part, PART_CAPTURES + i);
  }
}

// Turns what the part uses from outside into its arguments, and returns that as an stb_ds array.
static MlirValue *close_over(MlirOperation part) {
  Outliner o = {.part = part, .top = builder_before(mlirBlockGetFirstOperation(body_of(part, 0)))};
  MlirOperation *ops = ops_within(part);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    for (intptr_t k = 0; k < operand_count(ops[i]); k++)
      mlirOperationSetOperand(ops[i], k, bring_in(&o, operand(ops[i], k)));
  function_update_type(part);
  promise_no_overlap(&o);
  arrfree(ops);
  value_map_free(&o.inner);
  return o.captured;
}

static void outline(MlirOperation function, const Fork *fork, const char *name) {
  Builder caller = builder_before(fork->loop);
  caller.before = mlirOperationGetNextInBlock(fork->loop);
  Builder b = builder_at_end(defining_block(fork->worker), caller.location);
  narrow_to_share(&b, fork->loop);
  MlirOperation *ops = ops_of(body_of(fork->loop, 0));
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_ALLOCA)
      move_to(&b, ops[i]);
  arrfree(ops);
  move_to(&b, fork->loop);
  ir_return(&b, VALUES(ir_integer(&b, element_type(b.context, DSP_I32), 0)));

  Builder module = builder_at_end(mlirOperationGetBlock(function), caller.location);
  MlirValue *arguments = close_over(ir_function(&module, part_of_fork(name), b.block));
  arrins(arguments, FORK_WORKERS, fork->workers);
  arrins(arguments, FORK_SHARES, fork->shares);
  dsp_call(&caller, name, (MlirType){0}, values_of(arguments));
  arrfree(arguments);
}

void outline_forks(MlirOperation function, const Fork *forks) {
  Arena arena = {0};
  for (ptrdiff_t i = 0; i < arrlen(forks); i++)
    outline(function, &forks[i],
            arena_format(&arena, FORK_PREFIX PART_PREFIX "%s.%td", function_name(function), i));
  arena_free(&arena);
}

const char *part_of_fork(const char *name) {
  return strncmp(name, FORK_PREFIX, strlen(FORK_PREFIX)) == 0 ? name + strlen(FORK_PREFIX) : NULL;
}
