// flow-from-patterns: a function of fixed-size arrays becomes a graph, whose iteration is one call.
// Each pattern at its top is an actor, and so is the code between two of them. What depends neither
// on the arguments nor on a pattern stays where it is, as constants of the graph.
#include "lib/passes.h"

#include "dialect/dsp/patterns.h"
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "lib/patterns/actors.h"

typedef struct {
  Wiring w;
  IndexMap *moved;      // the operations that go into actors
  MlirOperation *block; // those that wait to become one
} Converter;

static int64_t size_of(MlirValue value) {
  Shape shape = known_shape(value);
  return shape_size(&shape);
}

static bool can_travel(MlirValue value, const char *what) {
  const char *fault = !fixed_type(value).ptr           ? "has a length that is open"
                      : size_of(value) == 0            ? "is empty"
                      : rank_of(value) == DSP_MAX_RANK ? "has too many axes"
                                                       : NULL;
  if (fault)
    report_at(mlirValueGetLocation(value), MlirDiagnosticError,
              "only a function of fixed sizes can be a graph, and %s %s", what, fault);
  return !fault;
}

static bool results_can_travel(const MlirOperation *ops, intptr_t count) {
  for (intptr_t i = 0; i < count; i++)
    for (intptr_t k = 0; k < result_count(ops[i]); k++)
      if (is_needed_after(result(ops[i], k), ops[count - 1]) &&
          !can_travel(result(ops[i], k), "this array"))
        return false;
  return true;
}

static bool end_block(Converter *c) {
  bool done = results_can_travel(c->block, arrlen(c->block));
  if (done && arrlen(c->block) > 0)
    add_block_actor(&c->w, c->block, arrlen(c->block));
  arrfree(c->block);
  return done;
}

static bool is_moved(const Converter *c, MlirValue value) {
  return is_wired(&c->w, value) || index_map_get(c->moved, defining_op(value).ptr) != ABSENT;
}

static bool must_move(const Converter *c, MlirOperation op) {
  bool must = is_pattern(op) || holds_op(op, OP_PRINT) || holds_op(op, OP_EXTERN);
  MlirOperation *ops = ops_within(op);
  for (ptrdiff_t i = 0; !must && i < arrlen(ops); i++)
    for (intptr_t k = 0; k < operand_count(ops[i]); k++)
      must |= is_moved(c, operand(ops[i], k));
  arrfree(ops);
  return must;
}

static bool convert(Converter *c, MlirOperation op) {
  if (!must_move(c, op))
    return true;
  index_map_put(&c->moved, op.ptr, 0);
  if (op_kind(op) == OP_CAST && !mlirValueEqual(origin_of(result(op, 0)), result(op, 0)))
    return true;
  if (!op_kind_has(op_kind(op), TRAIT_PATTERN) || op_kind(op) == OP_ROW) {
    arrput(c->block, op);
    return true;
  }
  if (!end_block(c) || !results_can_travel(&op, 1))
    return false;
  if (fires_by_rows(&c->w, op))
    add_row_actor(&c->w, op);
  else
    add_block_actor(&c->w, &op, 1);
  return true;
}

static bool wire_arguments(Wiring *w, MlirOperation function) {
  Port *ports = ports_of(function, PARAMETERS);
  bool done = true;
  for (int i = 0; done && i < arrlen(ports); i++) {
    MlirValue value = argument(body_of(function, 0), i);
    const char *name = ports[i].name ? ports[i].name : arena_format(w->arena, "x%d", i);
    done = can_travel(value, arena_format(w->arena, "'%s'", name));
    if (!done)
      break;
    wire_input(w, name, value);
    w->pace = w->pace.ptr && size_of(w->pace) <= size_of(value) ? w->pace : value;
  }
  arrfree(ports);
  return done;
}

static bool wire_results(Wiring *w, MlirOperation end) {
  for (int i = 0; i < operand_count(end); i++) {
    if (!can_travel(origin_of(operand(end, i)), "this result"))
      return false;
    wire_output(w, arena_format(w->arena, "result.%d", i + 1), operand(end, i));
  }
  return true;
}

static void become_graph(const Converter *c, MlirOperation function, const MlirOperation *ops) {
  MlirBlock body = body_of(function, 0);
  Builder b = builder_at_end(body, mlirOperationGetLocation(function));
  for (ptrdiff_t i = arrlen(ops) - 1; i >= 0; i--)
    if (op_kind(ops[i]) == OP_RETURN || index_map_get(c->moved, ops[i].ptr) != ABSENT)
      mlirOperationDestroy(ops[i]);
  ir_return(&b, NO_VALUES);
  while (argument_count(body) > 0)
    mlirBlockEraseArgument(body, 0);
  set_attribute(function, "arg_attrs", NO_ATTRIBUTE);
  set_attribute(function, "res_attrs", NO_ATTRIBUTE);
  set_parameter_names(function, &(ParameterNames){0});
  function_update_type(function);
}

static bool convert_function(MlirOperation function) {
  Arena arena = {0};
  Settings settings = settings_of(function);
  MlirOperation *ops = ops_of(body_of(function, 0));
  Converter c = {.w = {.arena = &arena,
                       .b = builder_before(arrlast(ops)),
                       .cancels_pairs = is_enabled(&settings, DEARRAY_CANCEL),
                       .cores = settings.platform.text ? 0 : settings.cores}};
  bool done = read_costs(&arena, c.w.b.context, settings.costs, &c.w.costs) &&
              wire_arguments(&c.w, function);
  for (ptrdiff_t i = 0; done && i + 1 < arrlen(ops); i++)
    done = convert(&c, ops[i]);
  done = done && end_block(&c) && wire_results(&c.w, arrlast(ops));
  if (done)
    become_graph(&c, function, ops);
  index_map_free(&c.w.outlets[WHOLE]);
  index_map_free(&c.w.outlets[ROWS]);
  index_map_free(&c.moved);
  arrfree(c.block);
  arrfree(ops);
  arena_free(&arena);
  return done;
}

bool pass_flow_from_patterns(MlirOperation module) {
  MlirOperation *functions = functions_of(module);
  bool done = true;
  for (ptrdiff_t i = 0; done && i < arrlen(functions); i++)
    done = is_graph(functions[i]) || is_stream(functions[i]) || convert_function(functions[i]);
  arrfree(functions);
  return done;
}
