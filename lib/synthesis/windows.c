// The trace of the loop is sorted into three phases. LLVM joins the reads and the writes of
// neighbouring elements into vectors again.
#include "lib/synthesis/windows.h"

#include "lib/eval/trace.h"
#include "lib/synthesis/estimate.h"
#include "lib/synthesis/hash.h"

#include <stdlib.h>

typedef enum { READING, COMPUTING, WRITING } Phase;

typedef struct {
  Builder b;
  MlirBlock traced;
  IndexMap *phases;
  ValueMap copies;
} Sorter;

static Phase phase_of(const Sorter *sorter, MlirOperation op) {
  intptr_t phase = index_map_get(sorter->phases, op.ptr);
  return phase == ABSENT ? READING : (Phase)phase;
}

// A small array that is read at constant places needs no window.
static bool is_direct_read(MlirOperation op) {
  return op_kind(op) == OP_EXTRACT && is_fixed_arithmetic(op);
}

// Returns false if a check or a place depends on the arithmetic.
static bool find_phases(Sorter *sorter) {
  FOR_EACH_OP (op, sorter->traced) {
    OpKind kind = op_kind(op);
    Phase phase = kind == OP_INSERT || kind == OP_CAST ? WRITING
                  : is_direct_read(op)                 ? COMPUTING
                                                       : READING;
    for (intptr_t i = 0; i < operand_count(op); i++) {
      MlirValue value = operand(op, i);
      bool is_number = !is_array(value) && is_floating(element_of(value));
      bool is_computed = is_number || phase_of(sorter, defining_op(value)) == COMPUTING;
      if (is_computed && (kind == OP_CHECK || kind == OP_EXTRACT || (kind == OP_INSERT && i > 0)))
        return false;
      phase = is_computed && phase == READING ? COMPUTING : phase;
    }
    if (kind == OP_UNPACK || (kind == OP_INSERT && !is_floating(element_of(result(op, 0)))))
      return false;
    index_map_put(&sorter->phases, op.ptr, phase);
  }
  return true;
}

// All that tells the copy of a scalar operation or a check from others.
typedef struct {
  const void *operands[MAX_SCALAR_OPERANDS], *type, *constant;
  int kind, predicate;
} Signature;

static Signature signature_of(const Sorter *sorter, MlirOperation op) {
  Signature signature = {.kind = (int)op_kind(op)};
  intptr_t count = op_kind(op) == OP_CHECK ? 1 : operand_count(op);
  for (intptr_t i = 0; i < count; i++)
    signature.operands[i] = value_map_get(&sorter->copies, operand(op, i)).ptr;
  signature.type = result_count(op) ? type_of(result(op, 0)).ptr : NULL;
  signature.constant =
      op_kind(op) == OP_CONSTANT ? mlirOperationGetAttribute(op, 0).attribute.ptr : NULL;
  signature.predicate = op_kind(op) == OP_CMPI ? scalar_op_of(op).predicate : 0;
  return signature;
}

// The trace repeats an index and its check for each access.
static void copy_reading(Sorter *sorter) {
  IndexMap *made = NULL;
  FOR_EACH_OP (op, sorter->traced) {
    OpKind kind = op_kind(op);
    if (phase_of(sorter, op) != READING)
      continue;
    if (kind != OP_CONSTANT && kind != OP_CHECK && !op_kind_has(kind, TRAIT_SCALAR)) {
      build_clone(&sorter->b, op, &sorter->copies);
      continue;
    }
    Signature signature = signature_of(sorter, op);
    const void *key = hash_key(&signature, sizeof signature);
    MlirOperation twin = {(void *)pointer_map_get(made, key)};
    Signature known = twin.ptr ? signature_of(sorter, twin) : (Signature){.kind = OP_UNKNOWN};
    if (memcmp(&known, &signature, sizeof known) != 0)
      pointer_map_put(&made, key, build_clone(&sorter->b, op, &sorter->copies).ptr);
    else if (kind != OP_CHECK)
      value_map_put(&sorter->copies, result(op, 0), result(twin, 0));
  }
  index_map_free(&made);
}

static void copy_phase(Sorter *sorter, Phase phase) {
  FOR_EACH_OP (op, sorter->traced)
    if (phase_of(sorter, op) == phase)
      build_clone(&sorter->b, op, &sorter->copies);
}

// Elements of one array, and the small array that holds their copies.
typedef struct {
  MlirValue array;
  MlirValue *elements; // stb_ds array
  MlirValue held;
} Window;

// It has the rows of its array, if they fit.
static void fill(Sorter *sorter, Window *window) {
  int64_t count = arrlen(window->elements);
  int64_t row = known_extent(window->array, rank_of(window->array) - 1);
  Shape shape =
      row > 0 && count % row == 0 ? (Shape){2, {count / row, row}} : (Shape){2, {1, count}};
  MlirValue *copies = NULL;
  for (int64_t i = 0; i < count; i++)
    arrput(copies, value_map_get(&sorter->copies, window->elements[i]));
  window->held = ir_from_elements(&sorter->b, &shape, values_of(copies));
  arrfree(copies);
}

// From now on, the elements are taken from the window. Frees it.
static void read_back(Sorter *sorter, Window *window) {
  Builder *b = &sorter->b;
  int64_t row = length_of(window->held, 1);
  for (int64_t i = 0; i < arrlen(window->elements); i++) {
    MlirValue indices[] = {ir_index(b, i / row), ir_index(b, i % row)};
    value_map_put(&sorter->copies, window->elements[i], ir_extract(b, window->held, indices));
  }
  arrfree(window->elements);
}

static int compare_loads(const void *a, const void *b) {
  Place x = ((const Load *)a)->place;
  Place y = ((const Load *)b)->place;
  return x.origin != y.origin ? x.origin - y.origin : (x.offset > y.offset) - (x.offset < y.offset);
}

static Window *windows_read(const Sorter *sorter, Load *loads) {
  Window *windows = NULL;
  // They are made in the order of the program, which sorting may not keep.
  for (ptrdiff_t i = 0; i < arrlen(loads); i++) {
    MlirOperation read = defining_op(loads[i].element);
    bool is_new = phase_of(sorter, read) == READING && is_floating(element_of(loads[i].element));
    for (ptrdiff_t k = 0; k < arrlen(windows); k++)
      is_new &= !mlirValueEqual(windows[k].array, operand(read, 0));
    if (is_new)
      arrput(windows, ((Window){.array = operand(read, 0)}));
  }
  if (loads)
    qsort(loads, arrlenu(loads), sizeof *loads, compare_loads);
  for (ptrdiff_t i = 0; i < arrlen(loads); i++) {
    MlirOperation read = defining_op(loads[i].element);
    for (ptrdiff_t k = 0; phase_of(sorter, read) == READING && k < arrlen(windows); k++)
      if (mlirValueEqual(windows[k].array, operand(read, 0)))
        arrput(windows[k].elements, loads[i].element);
  }
  return windows;
}

// The writes to one array follow one another, in the order of their places.
static Window *windows_written(const Sorter *sorter) {
  Window *windows = NULL;
  FOR_EACH_OP (op, sorter->traced) {
    if (op_kind(op) != OP_INSERT)
      continue;
    if (!windows || !mlirValueEqual(arrlast(windows).array, operand(op, 1)))
      arrput(windows, (Window){0});
    arrlast(windows).array = result(op, 0);
    arrput(arrlast(windows).elements, operand(op, 0));
  }
  return windows;
}

static MlirOperation op_before(MlirOperation op) {
  MlirOperation previous = {0};
  FOR_EACH_OP (other, mlirOperationGetBlock(op)) {
    if (mlirOperationEqual(other, op))
      break;
    previous = other;
  }
  return previous;
}

// An stb_ds array. A null `previous` is the start of the block.
static MlirOperation *ops_between(MlirOperation previous, MlirOperation end, bool with_constants) {
  MlirOperation *ops = NULL;
  MlirOperation op = previous.ptr ? mlirOperationGetNextInBlock(previous)
                                  : mlirBlockGetFirstOperation(mlirOperationGetBlock(end));
  for (; !mlirOperationEqual(op, end); op = mlirOperationGetNextInBlock(op))
    if (with_constants || operand_count(op) > 0)
      arrput(ops, op);
  return ops;
}

static void sort_trace(Sorter *sorter, Trace *traced, Windowed *windowed) {
  Window *inputs = windows_read(sorter, traced->loads);
  Window *outputs = windows_written(sorter);
  copy_reading(sorter);
  for (ptrdiff_t i = 0; i < arrlen(inputs); i++)
    fill(sorter, &inputs[i]);
  MlirOperation last_read = op_before(windowed->loop);
  for (ptrdiff_t i = 0; i < arrlen(inputs); i++)
    read_back(sorter, &inputs[i]);
  copy_phase(sorter, COMPUTING);
  for (ptrdiff_t i = 0; i < arrlen(outputs); i++)
    fill(sorter, &outputs[i]);
  windowed->arithmetic = ops_between(last_read, windowed->loop, false);
  for (ptrdiff_t i = 0; i < arrlen(outputs); i++)
    read_back(sorter, &outputs[i]);
  copy_phase(sorter, WRITING);
  for (ptrdiff_t i = 0; i < arrlen(traced->results); i++)
    arrput(windowed->results, value_map_get(&sorter->copies, traced->results[i]));
  arrfree(inputs);
  arrfree(outputs);
}

Windowed copy_with_windows(MlirOperation loop, Budget *budget) {
  Windowed windowed = {.loop = loop, .previous = op_before(loop)};
  Sorter sorter = {.b = builder_before(loop)};
  Builder scratch = sorter.b;
  sorter.traced = block_like(&scratch, NO_VALUES);
  builder_enter(&scratch, sorter.traced);
  MlirValue *results = results_of(loop);
  Trace traced = trace(&loop, 1, values_of(results), budget, &scratch);
  if (!traced.failure && find_phases(&sorter))
    sort_trace(&sorter, &traced, &windowed);
  trace_free(&traced);
  arrfree(results);
  index_map_free(&sorter.phases);
  value_map_free(&sorter.copies);
  mlirBlockDestroy(sorter.traced);
  return windowed;
}

void choose_version(Windowed *windowed, bool keeps_copy) {
  MlirOperation *copy = keeps_copy ? NULL : ops_between(windowed->previous, windowed->loop, true);
  for (ptrdiff_t i = arrlen(copy) - 1; i >= 0; i--)
    mlirOperationDestroy(copy[i]);
  if (keeps_copy)
    replace_op(windowed->loop, values_of(windowed->results));
  arrfree(copy);
  arrfree(windowed->arithmetic);
  arrfree(windowed->results);
}
