// stream-threads: cuts a stream at each thread boundary into two functions, of which the second
// takes what the first emits (see lib/runtime/pipeline.h). Each is a copy of the whole without the
// stages on the other side, so both have the parameters and the code that sets the stages up. A
// boundary that cannot be cut becomes a plain pipe.
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "dialect/stream/ops.h"
#include "lib/passes.h"

typedef struct {
  MlirOperation function;
  bool may_end;
} Section;

static MlirOperation parent_of(MlirOperation op) {
  return mlirOperationGetParentOperation(op);
}

static Side other_side(Side side) {
  return side == PRODUCER ? CONSUMER : PRODUCER;
}

// Why the block around `pipe` is more than that pipe and its set-up; NULL if it is not.
static const char *find_neighbour(MlirOperation pipe) {
  MlirBlock block = mlirOperationGetBlock(pipe);
  MlirOperation op = mlirBlockGetFirstOperation(block);
  for (; !mlirOperationEqual(op, pipe); op = mlirOperationGetNextInBlock(op))
    if (holds_stream_op(op) && op_kind(op) != OP_KEEP)
      return "its stage takes or emits before it";
  if (pipe_of(pipe).computer == NEITHER)
    return NULL;
  while (!mlirOperationEqual(op = mlirOperationGetNextInBlock(op), mlirBlockGetTerminator(block)))
    if (!op_is_pure(op) && op_kind(op) != OP_RECALL)
      return "something follows it, whose input the producer would take by running ahead";
  return NULL;
}

static const char *find_misplacement(MlirOperation boundary) {
  for (MlirOperation op = boundary; op_kind(op) != OP_FUNC; op = parent_of(op)) {
    const char *fault =
        op_kind(op) == OP_PIPE ? find_neighbour(op) : "it is inside a loop, a branch or a guard";
    if (fault)
      return fault;
  }
  return NULL;
}

static void erase_after(MlirOperation op) {
  MlirOperation *ops = ops_of(mlirOperationGetBlock(op));
  for (ptrdiff_t i = arrlen(ops) - 1; !mlirOperationEqual(ops[i], op); i--)
    if (!mlirOperationEqual(ops[i], mlirBlockGetTerminator(mlirOperationGetBlock(op))))
      mlirOperationDestroy(ops[i]);
  arrfree(ops);
}

// From the function inwards, erases what follows each pipe around and including this one, and what
// its sides yield.
static void drop_results(MlirOperation pipe) {
  if (op_kind(parent_of(pipe)) == OP_PIPE)
    drop_results(parent_of(pipe));
  erase_after(pipe);
  for (Side side = PRODUCER; side <= CONSUMER; side++)
    mlirOperationSetOperands(mlirBlockGetTerminator(body_of(pipe, side)), 0, NULL);
}

static void replace_by_side(MlirOperation pipe, Side side) {
  MlirBlock block = body_of(pipe, side);
  for (MlirOperation op;
       !mlirOperationEqual(op = mlirBlockGetFirstOperation(block), mlirBlockGetTerminator(block));)
    mlirOperationMoveBefore(op, pipe);
  mlirOperationDestroy(pipe);
}

static void rebuild(MlirOperation op, Pipe pipe) {
  mlirBlockDetach(pipe.sides[PRODUCER]);
  mlirBlockDetach(pipe.sides[CONSUMER]);
  Builder b = builder_before(op);
  stream_pipe(&b, pipe);
  mlirOperationDestroy(op);
}

// Removes every stage that is not on one side of the boundary. Returns whether the rest may end.
static bool keep_side(MlirOperation boundary, Side kept) {
  drop_results(boundary);
  bool may_end = true;
  Side holder = kept; // the side of `op` in which the boundary was
  for (MlirOperation op = boundary; op_kind(op) == OP_PIPE;) {
    Pipe pipe = pipe_of(op);
    MlirOperation parent = parent_of(op);
    Side next = mlirBlockEqual(mlirOperationGetBlock(op), body_of(parent, 0)) ? PRODUCER : CONSUMER;
    may_end &= pipe.computer == holder;
    if (holder == kept) {
      replace_by_side(op, kept);
    } else {
      if (!may_end && pipe.computer != other_side(holder))
        pipe.computer = NEITHER;
      may_end = pipe.computer != NEITHER;
      rebuild(op, pipe);
    }
    op = parent;
    holder = next;
  }
  return may_end;
}

// The function is in no module.
static Section copy_side(MlirOperation function, MlirOperation boundary, Side kept) {
  Section section = {mlirOperationClone(function), false};
  MlirOperation *originals = ops_within(function);
  MlirOperation *copies = ops_within(section.function);
  for (ptrdiff_t i = 0; i < arrlen(originals); i++)
    if (mlirOperationEqual(originals[i], boundary))
      section.may_end = keep_side(copies[i], kept);
  arrfree(originals);
  arrfree(copies);
  return section;
}

// The consumer runs just as it would after `>>>`; it is the producer that runs ahead.
static const char *find_conflict(Section producer, Section consumer) {
  if (holds_op(producer.function, OP_PRINT))
    return "the producer prints";
  if (holds_op(producer.function, OP_EXTERN) &&
      (consumer.may_end || holds_op(consumer.function, OP_EXTERN) ||
       holds_op(consumer.function, OP_PRINT)))
    return "the producer calls C, and the consumer calls C, prints or may end";
  // Its queue might hold all that the consumer needs, and never be handed over.
  if (consumer.may_end && !takes_input(producer.function))
    return "the producer never waits for input, and the consumer may end";
  return first_take(consumer.function).ptr ? NULL : "the consumer takes nothing";
}

static void connect(MlirOperation producer, MlirOperation consumer) {
  MlirType *item = item_of(first_take(consumer));
  Port *ports = NULL;
  for (ptrdiff_t i = 0; i < arrlen(item); i++)
    arrput(ports, ((Port){.element = element_of_type(item[i]), .shape = shape_of_type(item[i])}));
  ports_attach_typed(producer, OUTPUT, ports);
  ports_attach_typed(consumer, INPUT, ports);
  arrfree(ports);
  arrfree(item);
}

// Replaces the function by its two sections, or else says why not.
static const char *cut(MlirOperation function, MlirOperation boundary) {
  Section producer = copy_side(function, boundary, PRODUCER);
  Section consumer = copy_side(function, boundary, CONSUMER);
  const char *conflict = find_conflict(producer, consumer);
  if (conflict) {
    mlirOperationDestroy(producer.function);
    mlirOperationDestroy(consumer.function);
    return conflict;
  }
  remark(boundary, THREADS, "the two sides run on threads, with a queue between them");
  connect(producer.function, consumer.function);
  Builder b = builder_before(function);
  erase_dead_ops(build_insert(&b, producer.function), false);
  erase_dead_ops(build_insert(&b, consumer.function), false);
  mlirOperationDestroy(function);
  return NULL;
}

static const char *find_obstacle(MlirOperation boundary, const Settings *settings) {
  if (settings->threads == 1)
    return "there is only one thread";
  if (settings->is_heap_free)
    return "an object has threads only with --threads=N";
  return find_misplacement(boundary);
}

static void resolve(MlirOperation function, MlirOperation boundary) {
  Settings settings = settings_of(function);
  if (is_enabled(&settings, THREADS)) {
    const char *obstacle = find_obstacle(boundary, &settings);
    obstacle = obstacle ? obstacle : cut(function, boundary);
    if (!obstacle)
      return;
    remark_missed(boundary, THREADS, "this runs as '>>>': %s", obstacle);
  }
  clear_threaded(boundary);
}

// Whether there was one.
static bool resolve_first_boundary(MlirOperation function) {
  MlirOperation *ops = ops_within(function);
  MlirOperation boundary = {0};
  for (ptrdiff_t i = 0; !boundary.ptr && i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_PIPE && pipe_of(ops[i]).is_threaded)
      boundary = ops[i];
  arrfree(ops);
  if (boundary.ptr)
    resolve(function, boundary);
  return boundary.ptr;
}

// The sections take the place of the function, so they lie between its neighbours.
static void cut_into_sections(MlirOperation module, intptr_t place) {
  Arena arena = {0};
  MlirOperation *functions = functions_of(module);
  const char *name = arena_format(&arena, "%s", function_name(functions[place]));
  ptrdiff_t later = arrlen(functions) - 1 - place;
  for (intptr_t i = place; i < arrlen(functions) - later;) {
    if (!resolve_first_boundary(functions[i])) {
      function_rename(functions[i], section_name(&arena, name, i - place));
      i++;
    }
    arrfree(functions);
    functions = functions_of(module);
  }
  arrfree(functions);
  arena_free(&arena);
}

bool pass_threads(MlirOperation module) {
  MlirOperation *functions = functions_of(module);
  for (ptrdiff_t i = arrlen(functions) - 1; i >= 0; i--)
    if (is_stream(functions[i]))
      cut_into_sections(module, i);
  arrfree(functions);
  return true;
}
