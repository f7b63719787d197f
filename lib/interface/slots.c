// Lifetimes of buffers, and a linear scan over them.
#include "lib/interface/slots.h"

#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"

#include <stdlib.h>

enum { MAX_STACK_BUFFER = 4096, MAX_STACK_BYTES = 32768 };

typedef struct {
  MlirOperation alloc;
  intptr_t start, end; // places in the order of ops_within
  bool persists;       // in a stream: it outlives a pause, or another stage reads it
} Lifetime;

Extents output_extents(Builder *b, const Output *output) {
  Extents extents = {.rank = output->port.shape.rank};
  for (int axis = 0; axis < extents.rank; axis++)
    extents.lengths[axis] = output->lengths[axis].ptr
                                ? output->lengths[axis]
                                : ir_index(b, output->port.shape.lengths[axis]);
  return extents;
}

size_t alloc_element_size(MlirOperation alloc) {
  return dsp_element_size(element_of(result(alloc, 0)));
}

static void add_alias(MlirValue **aliases, MlirValue buffer) {
  for (ptrdiff_t i = 0; i < arrlen(*aliases); i++)
    if (mlirValueEqual((*aliases)[i], buffer))
      return;
  arrput(*aliases, buffer);
}

// Adds the values that a buffer becomes by this use.
static void follow(MlirOpOperand use, MlirValue **aliases) {
  MlirValue *next = NULL;
  append_passed_on(&next, mlirOpOperandGetOwner(use), mlirOpOperandGetOperandNumber(use));
  for (ptrdiff_t i = 0; i < arrlen(next); i++)
    add_alias(aliases, next[i]);
  arrfree(next);
}

static intptr_t first_place(IndexMap *places, MlirOperation op) {
  while (mlirOperationGetNumRegions(op) > 0)
    op = mlirBlockGetFirstOperation(body_of(op, 0));
  return index_map_get(places, op.ptr);
}

// A buffer that leaves a branch or a loop is live for all of that, and one that is used inside a
// later one until that ends.
static Lifetime lifetime_of(MlirOperation alloc, IndexMap *places) {
  MlirValue *aliases = NULL;
  MlirOperation *users = NULL;
  arrput(aliases, result(alloc, 0));
  MlirOperation anchor = alloc;
  for (ptrdiff_t i = 0; i < arrlen(aliases); i++) {
    FOR_EACH_USE (use, aliases[i]) {
      MlirOperation user = mlirOpOperandGetOwner(use);
      follow(use, &aliases);
      arrput(users, user);
      MlirOperation parent = mlirOperationGetParentOperation(user);
      bool leaves = op_kind(user) == OP_SCF_YIELD || op_kind(user) == OP_CONDITION;
      if (leaves && is_defined_inside(result(alloc, 0), parent) &&
          index_map_get(places, parent.ptr) > index_map_get(places, anchor.ptr))
        anchor = parent;
    }
  }
  Lifetime lifetime = {alloc, first_place(places, anchor), index_map_get(places, anchor.ptr),
                       false};
  for (ptrdiff_t i = 0; i < arrlen(users); i++) {
    lifetime.persists |= op_kind(users[i]) == OP_UNREALIZED_CAST;
    intptr_t end = index_map_get(places, ancestor_in(mlirOperationGetBlock(anchor), users[i]).ptr);
    lifetime.end = end > lifetime.end ? end : lifetime.end;
  }
  arrfree(aliases);
  arrfree(users);
  return lifetime;
}

static int compare_starts(const void *a, const void *b) {
  const Lifetime *left = a;
  const Lifetime *right = b;
  return left->start != right->start ? (left->start > right->start) - (left->start < right->start)
                                     : (left->end > right->end) - (left->end < right->end);
}

static void share_slots(Lifetime *lifetimes, Slots *slots) {
  intptr_t *busy_until = NULL;
  if (lifetimes)
    qsort(lifetimes, (size_t)arrlen(lifetimes), sizeof *lifetimes, compare_starts);
  for (ptrdiff_t i = 0; i < arrlen(lifetimes); i++) {
    int slot = 0;
    while (slot < arrlen(busy_until) && busy_until[slot] >= lifetimes[i].start)
      slot++;
    if (slot == arrlen(busy_until))
      arrput(busy_until, 0);
    busy_until[slot] = lifetimes[i].end;
    MlirOperation alloc = lifetimes[i].alloc;
    arrput(slots->sites, ((Site){alloc, slot, fork_around(slots->forks, alloc)}));
  }
  slots->slot_count = (int)arrlen(busy_until);
  arrfree(busy_until);
}

static bool find_outputs(MlirOperation function, Slots *slots) {
  MlirOperation exit = mlirBlockGetTerminator(body_of(function, 0));
  Port *ports = ports_of(function, RESULTS);
  intptr_t next = 0;
  bool found = true;
  for (ptrdiff_t i = 0; found && i < arrlen(ports); i++) {
    MlirValue buffer = operand(exit, next++);
    while (defined_by(buffer, OP_BUFFER_CAST).ptr)
      buffer = operand(defining_op(buffer), 0);
    Output output = {.port = ports[i], .alloc = defined_by(buffer, OP_ALLOC)};
    for (int axis = 0; axis < output.port.shape.rank; axis++)
      if (output.port.shape.lengths[axis] == DYNAMIC)
        output.lengths[axis] = operand(exit, next++);
    arrput(slots->outputs, output);
    found = output.alloc.ptr;
  }
  arrfree(ports);
  return found;
}

static bool is_output(const Slots *slots, MlirOperation alloc) {
  for (ptrdiff_t i = 0; i < arrlen(slots->outputs); i++)
    if (mlirOperationEqual(slots->outputs[i].alloc, alloc))
      return true;
  return false;
}

// Other stages run during a pause, so a buffer that persists shares its slot with none.
static Lifetime *lifetimes_in(MlirOperation function, const Slots *slots) {
  MlirOperation *ops = ops_within(function);
  IndexMap *places = NULL;
  intptr_t *pauses_before = NULL;
  arrput(pauses_before, 0);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    index_map_put(&places, ops[i].ptr, i);
    arrput(pauses_before, pauses_before[i] + (op_kind(ops[i]) == OP_MARK));
  }
  Lifetime *lifetimes = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_ALLOC || is_output(slots, ops[i]))
      continue;
    Lifetime lifetime = lifetime_of(ops[i], places);
    if (lifetime.persists || pauses_before[lifetime.end + 1] > pauses_before[lifetime.start])
      lifetime = (Lifetime){ops[i], 0, arrlen(ops), true};
    arrput(lifetimes, lifetime);
  }
  arrfree(ops);
  arrfree(pauses_before);
  index_map_free(&places);
  return lifetimes;
}

static int64_t fixed_bytes(MlirOperation alloc) {
  return operand_count(alloc) > 0
             ? INT64_MAX
             : length_of(result(alloc, 0), 0) * (int64_t)alloc_element_size(alloc);
}

// The smallest have the first claim on the stack, because only there can they become registers.
static int compare_claims(const void *a, const void *b) {
  int64_t left = fixed_bytes(((const Lifetime *)a)->alloc);
  int64_t right = fixed_bytes(((const Lifetime *)b)->alloc);
  return left != right ? (left > right) - (left < right) : compare_starts(a, b);
}

// Returns whether the buffer has moved there.
static bool use_stack(MlirOperation function, const Slots *slots, const Lifetime *lifetime,
                      int64_t *used) {
  MlirOperation alloc = lifetime->alloc;
  int64_t bytes = fixed_bytes(alloc);
  if (lifetime->persists || bytes > MAX_STACK_BUFFER || *used + bytes > MAX_STACK_BYTES)
    return false;
  *used += bytes + BUFFER_ALIGNMENT;
  const Fork *fork = fork_around(slots->forks, alloc);
  Builder b = builder_before(mlirBlockGetFirstOperation(body_of(fork ? fork->loop : function, 0)));
  replace_op(alloc, VALUES(ir_alloca(&b, type_of(result(alloc, 0)))));
  return true;
}

static bool has_affine_loop(MlirOperation function) {
  MlirOperation *ops = ops_within(function);
  bool found = false;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    found |= op_kind(ops[i]) == OP_AFFINE_FOR;
  arrfree(ops);
  return found;
}

bool assign_slots(MlirOperation function, Slots *slots) {
  *slots = (Slots){0};
  if (!is_lowered(function) || has_affine_loop(function) || !find_outputs(function, slots)) {
    error_at(function, "an interface needs a function as dsp-lower and lower-affine leave it");
    return false;
  }
  slots->forks = choose_forks(function);
  Lifetime *lifetimes = lifetimes_in(function, slots);
  Lifetime *others = NULL;
  int64_t stack_bytes = 0;
  if (lifetimes)
    qsort(lifetimes, (size_t)arrlen(lifetimes), sizeof *lifetimes, compare_claims);
  for (ptrdiff_t i = 0; i < arrlen(lifetimes); i++)
    if (!use_stack(function, slots, &lifetimes[i], &stack_bytes))
      arrput(others, lifetimes[i]);
  share_slots(others, slots);
  arrfree(lifetimes);
  arrfree(others);
  return true;
}

void slots_free(Slots *slots) {
  arrfree(slots->sites);
  arrfree(slots->outputs);
  forks_free(slots->forks);
}

void place_buffer(MlirOperation alloc, MlirValue pointer) {
  Builder b = builder_before(alloc);
  replace_op(alloc, VALUES(ir_pointer_to_buffer(&b, pointer, type_of(result(alloc, 0)))));
}

void finish_interface(MlirOperation function, const Slots *slots, intptr_t count) {
  MlirBlock body = body_of(function, 0);
  MlirOperation exit = mlirBlockGetTerminator(body);
  Builder b = builder_before(exit);
  MlirValue success = ir_integer(&b, element_type(b.context, DSP_I32), 0);
  mlirOperationSetOperands(exit, 1, &success);
  for (intptr_t i = count - 1; i >= 0; i--)
    mlirBlockEraseArgument(body, (unsigned)i);
  function_update_type(function);
  outline_forks(function, slots->forks);
}
