// stream-resume: makes a lowered stream a state machine. Each mark is a state, each context has a
// word of the frame that names its latest mark, and a jump is a branch on that word.
#include "dialect/dsp/remarks.h"
#include "dialect/ir/blocks.h"
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "dialect/stream/ops.h"
#include "lib/passes.h"
#include "lib/runtime/frame.h"
#include "lib/stream/spill.h"

#include <stddef.h>

typedef struct {
  int64_t number;
  size_t place;       // of its word
  MlirBlock *targets; // stb_ds array, by the value of that word
  MlirBlock dispatch;
} Context;

typedef struct {
  MlirOperation function;
  MlirValue frame;
  size_t frame_size;
  Context *contexts;      // stb_ds array
  MlirBlock *resumptions; // stb_ds array
} Machine;

static Builder in_new_block(const Machine *machine) {
  Builder b = builder_before(machine->function);
  builder_enter(&b, block_like(&b, NO_VALUES));
  mlirRegionAppendOwnedBlock(mlirOperationGetRegion(machine->function, 0), b.block);
  return b;
}

static Context *context_numbered(Machine *machine, int64_t number) {
  for (ptrdiff_t i = 0; i < arrlen(machine->contexts); i++)
    if (machine->contexts[i].number == number)
      return &machine->contexts[i];
  Context context = {number, offsetof(DspFrame, resume), NULL, in_new_block(machine).block};
  if (number != CALLER_CONTEXT) {
    context.place = machine->frame_size;
    machine->frame_size += sizeof(int64_t);
  }
  arrput(machine->contexts, context);
  return &arrlast(machine->contexts);
}

static void return_success(Builder *b) {
  ir_return(b, VALUES(ir_integer(b, element_type(b->context, DSP_I32), 0)));
}

// As an stb_ds array, last first, so that no operation moves twice as blocks are split.
static MlirOperation *ops_of_kind(MlirOperation function, OpKind kind) {
  MlirOperation *ops = ops_within(function);
  MlirOperation *found = NULL;
  for (ptrdiff_t i = arrlen(ops) - 1; i >= 0; i--)
    if (op_kind(ops[i]) == kind)
      arrput(found, ops[i]);
  arrfree(ops);
  return found;
}

static void for_each(Machine *machine, OpKind kind, void (*visit)(Machine *, MlirOperation)) {
  MlirOperation *ops = ops_of_kind(machine->function, kind);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    visit(machine, ops[i]);
  arrfree(ops);
}

static void use_frame_argument(Machine *machine, MlirOperation frame) {
  replace_op(frame, VALUES(machine->frame));
}

static void end_block_at(Machine *machine, MlirOperation jump) {
  (void)machine;
  split_after(jump);
  Builder b = builder_at_end(mlirOperationGetBlock(jump), mlirOperationGetLocation(jump));
  return_success(&b);
}

static void lower_mark(Machine *machine, MlirOperation mark) {
  Context *context = context_numbered(machine, context_of(mark));
  Builder b = builder_before(mark);
  MlirBlock rest = split_after(mark);
  mlirValueReplaceAllUsesOfWith(result(mark, 0), block_add(&b, rest, type_of(result(mark, 0))));
  ir_store_value(&b, ir_index(&b, arrlen(context->targets)), machine->frame, context->place);
  ir_branch(&b, rest, VALUES(ir_bool(&b, true)));
  mlirOperationDestroy(mark);

  b = in_new_block(machine);
  ir_branch(&b, rest, VALUES(ir_bool(&b, false)));
  arrput(context->targets, b.block);
  arrput(machine->resumptions, b.block);
}

static void lower_jump(Machine *machine, MlirOperation jump) {
  if (context_of(jump) != CALLER_CONTEXT) {
    MlirOperation placeholder = mlirBlockGetTerminator(mlirOperationGetBlock(jump));
    Builder b = builder_before(placeholder);
    ir_branch(&b, context_numbered(machine, context_of(jump))->dispatch, NO_VALUES);
    mlirOperationDestroy(placeholder);
  }
  mlirOperationDestroy(jump);
}

// LLVM makes the comparisons a switch.
static void build_dispatch(const Machine *machine, const Context *context) {
  Builder b = builder_at_end(context->dispatch, mlirOperationGetLocation(machine->function));
  if (!context->targets) {
    return_success(&b);
    return;
  }
  MlirValue state = ir_load_value(&b, mlirIndexTypeGet(b.context), machine->frame, context->place);
  for (ptrdiff_t i = 0; i < arrlen(context->targets) - 1; i++) {
    Builder otherwise = in_new_block(machine);
    ir_cond_branch(&b, ir_compare(&b, EQUAL, state, ir_index(&b, i)), context->targets[i],
                   otherwise.block);
    b = otherwise;
  }
  ir_branch(&b, arrlast(context->targets), NO_VALUES);
}

// The first block is left with the arguments alone, and goes on as the caller's context says. Its
// first state is the start of the program.
static void begin_with_dispatch(Machine *machine) {
  MlirBlock entry = body_of(machine->function, 0);
  Builder b = builder_before(mlirBlockGetFirstOperation(entry));
  MlirBlock start = split_after(defining_op(ir_index(&b, 0)));
  Context *caller = context_numbered(machine, CALLER_CONTEXT);
  arrput(caller->targets, start);
  builder_enter(&b, entry);
  ir_branch(&b, caller->dispatch, NO_VALUES);
}

static void make_resumable(MlirOperation function) {
  MlirBlock entry = body_of(function, 0);
  Builder b = builder_before(function);
  Machine machine = {.function = function,
                     .frame = block_add(&b, entry, pointer_type(b.context)),
                     .frame_size = (size_t)stream_fact(function, FRAME_SIZE)};
  for_each(&machine, OP_FRAME, use_frame_argument);
  for_each(&machine, OP_JUMP, end_block_at);
  erase_unreachable_blocks(function);
  begin_with_dispatch(&machine);
  for_each(&machine, OP_MARK, lower_mark);
  for_each(&machine, OP_JUMP, lower_jump);
  for (ptrdiff_t i = 0; i < arrlen(machine.contexts); i++) {
    build_dispatch(&machine, &machine.contexts[i]);
    arrfree(machine.contexts[i].targets);
  }
  spill_live_values(function, machine.resumptions, machine.frame, &machine.frame_size);
  erase_unreachable_blocks(function); // those of a context that nothing jumps to

  function_update_type(function);
  function_assume_no_overlap(function, argument_count(entry) - 1);
  set_stream_fact(function, FRAME_SIZE, (int64_t)machine.frame_size);
  arrfree(machine.contexts);
  arrfree(machine.resumptions);
}

static bool is_unstructured(MlirOperation function) {
  MlirOperation *ops = ops_within(function);
  bool is_flat = true;
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1; i++)
    is_flat &= mlirOperationGetNumRegions(ops[i]) == 0 &&
               (op_kind(ops[i]) != OP_RETURN || operand_count(ops[i]) == 1);
  arrfree(ops);
  return is_flat;
}

bool pass_resume(MlirOperation module) {
  MlirOperation *functions = functions_of(module);
  bool done = true;
  for (ptrdiff_t i = 0; done && i < arrlen(functions); i++) {
    if (!holds_stream_op(functions[i]))
      continue;
    done = stream_fact(functions[i], FRAME_SIZE) != ABSENT && is_unstructured(functions[i]);
    if (done)
      make_resumable(functions[i]);
    else
      error_at(functions[i], "a state machine needs a stream that has been lowered, given an "
                             "interface, and passed through convert-scf-to-cf");
  }
  arrfree(functions);
  return done;
}
