// stream-hoist: moves what is tuned to the top of a stream, while its structure still shows which
// checks are certain to run. An operation that a branch or a remaining check protects runs there
// under the same conditions, as far as they are tuned, and otherwise gives zeros.
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/ir/uses.h"
#include "lib/passes.h"
#include "lib/tuning/tuning.h"

typedef struct {
  Tuning *tuning;
  Builder top;
  bool as_written;
} Hoister;

typedef struct {
  bool is_certain;     // no branch on the data leads here
  MlirValue condition; // under which this place is reached; null if there is none
} Path;

bool is_tunable(MlirOperation function) {
  return is_stream(function) && !is_lowered(function) && argument_count(body_of(function, 0)) > 0;
}

ParameterSet sources_of(const Tuning *tuning, MlirValue value) {
  intptr_t sources = index_map_get(tuning->sources, value.ptr);
  return sources == ABSENT ? 0 : sources;
}

static bool is_data(const Tuning *tuning, MlirValue value) {
  return index_map_get(tuning->sources, value.ptr) == ABSENT;
}

static bool only_computes_and_checks(MlirOperation op) {
  MlirOperation *ops = ops_within(op);
  bool holds = true;
  for (ptrdiff_t i = 0; holds && i < arrlen(ops); i++)
    holds = !is_stream_op(ops[i]) && !is_observable(ops[i]) && op_kind(ops[i]) != OP_CALL;
  arrfree(ops);
  return holds;
}

// ABSENT if it depends on data.
static ParameterSet sources_of_op(const Tuning *tuning, MlirOperation op) {
  if (!only_computes_and_checks(op))
    return ABSENT;
  Use *inputs = outer_uses(op);
  ParameterSet sources = 0;
  for (ptrdiff_t i = 0; sources != ABSENT && i < arrlen(inputs); i++)
    sources = is_data(tuning, used_value(inputs[i]))
                  ? ABSENT
                  : sources | sources_of(tuning, used_value(inputs[i]));
  arrfree(inputs);
  return sources;
}

static void note_results(const Hoister *h, MlirOperation op, ParameterSet sources) {
  for (intptr_t i = 0; i < result_count(op); i++)
    index_map_put(&h->tuning->sources, result(op, i).ptr, sources);
}

// What follows from constants moves only once something tuned needs it.
static void bring_inputs(const Hoister *h, MlirOperation op) {
  Use *inputs = outer_uses(op);
  for (ptrdiff_t i = 0; i < arrlen(inputs); i++) {
    MlirOperation source = defining_op(used_value(inputs[i]));
    if (!source.ptr || (mlirBlockEqual(mlirOperationGetBlock(source), h->top.block) &&
                        mlirOperationIsBeforeInBlock(source, h->top.before)))
      continue;
    bring_inputs(h, source);
    mlirOperationMoveBefore(source, h->top.before);
  }
  arrfree(inputs);
}

static bool may_fail(MlirOperation op) {
  OpKind kind = op_kind(op);
  if (op_kind_has(kind, TRAIT_SCALAR))
    return op_kind_has(kind, TRAIT_COSTLY) && !is_floating(element_of(result(op, 0)));
  return kind != OP_CAST && kind != OP_DIM && kind != OP_FROM_ELEMENTS;
}

static void hoist_under(Hoister *h, MlirOperation op, MlirValue condition, ParameterSet sources) {
  Builder *b = &h->top;
  MlirValue *values = NULL;
  ValueMap copies = {0};
  Branch branch = branch_begin(b, condition);
  MlirOperation copy = build_clone(b, op, &copies);
  for (intptr_t i = 0; i < result_count(op); i++)
    arrput(values, with_known_shape(b, result(copy, i)));
  branch_else(b, &branch, values_of(values));
  for (ptrdiff_t i = 0; i < arrlen(values); i++)
    values[i] = placeholder(b, type_of(values[i]));
  MlirOperation guarded = branch_end(b, &branch, values_of(values));
  note_results(h, guarded, sources);
  for (ptrdiff_t i = 0; i < arrlen(values); i++) {
    values[i] = ir_retype(b, result(guarded, i), type_of(result(op, i)));
    index_map_put(&h->tuning->sources, values[i].ptr, sources);
    index_map_put(&h->tuning->sources, result(op, i).ptr, ABSENT);
  }
  replace_op(op, values_of(values));
  value_map_free(&copies);
  arrfree(values);
}

static Path narrowed(Hoister *h, Path path, MlirValue condition) {
  path.condition = path.condition.ptr ? ir_and(&h->top, path.condition, condition) : condition;
  return path;
}

// It stays as well unless it holds on every path, since a branch once taken outlasts a retuning.
static Path hoist_check(Hoister *h, MlirOperation check, Path path) {
  if (!path.is_certain)
    return op_kind(check) == OP_CHECK ? narrowed(h, path, operand(check, 0)) : path;
  if (!path.condition.ptr) {
    mlirOperationMoveBefore(check, h->top.before);
    return path;
  }
  ValueMap copies = {0};
  Branch branch = branch_begin(&h->top, path.condition);
  build_clone(&h->top, check, &copies);
  branch_end(&h->top, &branch, NO_VALUES);
  value_map_free(&copies);
  return path;
}

static Path hoist(Hoister *h, MlirOperation op, Path path, ParameterSet sources) {
  bring_inputs(h, op);
  h->top.location = mlirOperationGetLocation(op);
  if (result_count(op) == 0)
    return hoist_check(h, op, path);
  if (path.condition.ptr && may_fail(op)) {
    hoist_under(h, op, path.condition, sources);
  } else {
    mlirOperationMoveBefore(op, h->top.before);
    note_results(h, op, sources);
  }
  return path;
}

static Path path_into(Hoister *h, MlirOperation op, intptr_t region, Path path) {
  path.is_certain &= h->as_written;
  if (op_kind(op) != OP_IF)
    return path;
  MlirValue condition = operand(op, 0);
  if (sources_of(h->tuning, condition))
    return narrowed(h, path, region == 0 ? condition : ir_not(&h->top, condition));
  path.is_certain &= is_integer_constant(condition, region == 0);
  return path;
}

static void hoist_from(Hoister *h, MlirBlock block, Path path) {
  MlirOperation *ops = ops_of(block);
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1; i++) {
    MlirOperation op = ops[i];
    ParameterSet sources = sources_of_op(h->tuning, op);
    if (sources == 0)
      note_results(h, op, 0);
    else if (sources != ABSENT)
      path = hoist(h, op, path, sources);
    for (intptr_t k = 0; sources == ABSENT && !is_nest(op) && k < mlirOperationGetNumRegions(op);
         k++)
      if (body_of(op, k).ptr)
        hoist_from(h, body_of(op, k), path_into(h, op, k, path));
  }
  arrfree(ops);
}

MlirOperation hoist_tuned(Tuning *tuning, MlirOperation function, bool as_written) {
  MlirBlock body = body_of(function, 0);
  for (intptr_t i = 0; i < argument_count(body); i++)
    index_map_put(&tuning->sources, argument(body, i).ptr, parameter_set_of(i));
  Builder start = builder_before(mlirBlockGetFirstOperation(body));
  Hoister h = {tuning, builder_before(defining_op(ir_index(&start, 0))), as_written};
  hoist_from(&h, body, (Path){.is_certain = true});
  return h.top.before;
}

// An array that leaves its lengths open keeps those of its default.
static bool fix_shapes(MlirOperation function) {
  MlirBlock body = body_of(function, 0);
  Port *ports = ports_of(function, PARAMETERS);
  bool done = true;
  for (ptrdiff_t i = 0; i < arrlen(ports); i++) {
    if (dynamic_count(&ports[i].shape) == 0)
      continue;
    if (!ports[i].fallback.ptr) {
      error_at(
          function,
          "the state of a stream holds its parameters, so '%s' needs a fixed length, a default "
          "or a value",
          ports[i].name ? ports[i].name : "each");
      done = false;
      continue;
    }
    Builder b = builder_before(mlirBlockGetFirstOperation(body));
    MlirValue array = argument(body, i);
    MlirType open = type_of(array);
    mlirValueSetType(array, mlirAttributeGetType(ports[i].fallback));
    MlirValue cast = ir_retype(&b, array, open);
    mlirValueReplaceAllUsesExcept(array, cast, 1, (MlirOperation[]){defining_op(cast)});
  }
  function_update_type(function);
  arrfree(ports);
  return done;
}

bool pass_hoist(MlirOperation module) {
  MlirOperation *functions = functions_of(module);
  bool done = true;
  for (ptrdiff_t i = 0; done && i < arrlen(functions); i++) {
    if (!is_tunable(functions[i]))
      continue;
    Tuning tuning = {0};
    done = fix_shapes(functions[i]);
    hoist_tuned(&tuning, functions[i], true);
    index_map_free(&tuning.sources);
  }
  arrfree(functions);
  return done;
}
