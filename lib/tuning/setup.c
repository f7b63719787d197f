// stream-setup: splits the tuned code off a stream. The set-up function takes the parameters,
// checks them, and returns the values that the stream uses, which become its arguments.
//
// A scalar becomes an array of one element, and is read just before each use: nothing that the
// lowering derives from it can then be kept through a pause. An array whose length is tuned cannot
// be stored, and is computed where it is used.
#include "dialect/ir/control.h"
#include "dialect/ir/uses.h"
#include "dialect/stream/function.h"
#include "lib/passes.h"
#include "lib/ranges/ranges.h"
#include "lib/tuning/tuning.h"

typedef struct {
  Use use;
  MlirOperation place; // before which its value is read
} Read;

typedef struct {
  MlirOperation function, first_untuned;
  Tuning tuning;
  IndexMap *is_hoisted; // of each operation before that one
  Read *uses;           // stb_ds array: of tuned values, by the rest
  Ranges *ranges;
  MlirValue *stored;  // stb_ds array: what the set-up returns
  ValueMap arguments; // for each of those
} Split;

// The sections of a stream share one, which returns the arguments of each in turn.
typedef struct {
  MlirOperation function;
  MlirValue *results; // stb_ds array
} Setup;

static bool is_hoisted(const Split *s, MlirValue value) {
  MlirOperation op = defining_op(value);
  return op.ptr ? index_map_get(s->is_hoisted, op.ptr) != ABSENT : sources_of(&s->tuning, value);
}

static ParameterSet sources_at(const Split *s, Read read) {
  return sources_of(&s->tuning, used_value(read.use));
}

// The outermost operation that is or holds `op`, and within which the stream cannot pause.
static MlirOperation statement_of(MlirOperation op) {
  while (op_kind(mlirOperationGetParentOperation(op)) != OP_FUNC &&
         !holds_stream_op(mlirOperationGetParentOperation(op)))
    op = mlirOperationGetParentOperation(op);
  return op;
}

static void add_uses(Split *s, MlirOperation user) {
  for (intptr_t i = 0; i < operand_count(user); i++)
    if (is_hoisted(s, operand(user, i)))
      arrput(s->uses, ((Read){{user, i}, statement_of(user)}));
}

static void find_uses(Split *s) {
  MlirOperation top = mlirBlockGetFirstOperation(body_of(s->function, 0));
  for (; !mlirOperationEqual(top, s->first_untuned); top = mlirOperationGetNextInBlock(top))
    index_map_put(&s->is_hoisted, top.ptr, true);
  for (; top.ptr; top = mlirOperationGetNextInBlock(top)) {
    MlirOperation *ops = ops_within(top);
    for (ptrdiff_t i = 0; i < arrlen(ops); i++)
      add_uses(s, ops[i]);
    arrfree(ops);
  }
}

// A tuned check that has stayed no longer protects what is read after a pause.
static void repeat_checks(Split *s) {
  ptrdiff_t count = arrlen(s->uses);
  for (ptrdiff_t i = 0; i < count; i++) {
    Use check = s->uses[i].use;
    MlirOperation latest = {0};
    for (ptrdiff_t k = i + 1; op_kind(check.user) == OP_CHECK && check.index == 0 && k < count;
         k++) {
      MlirOperation place = s->uses[k].place;
      if (!(sources_at(s, s->uses[i]) & sources_at(s, s->uses[k])) ||
          mlirOperationEqual(place, latest) || !dominates(check.user, place) ||
          !may_pause_between(check.user, place))
        continue;
      Builder b = builder_before(place);
      add_uses(s, build_insert(&b, mlirOperationClone(check.user)));
      latest = place;
    }
  }
}

// Just before the first of two places, in the innermost block that holds both.
static MlirOperation common_place(MlirOperation x, MlirOperation y) {
  while (!ancestor_in(mlirOperationGetBlock(x), y).ptr)
    x = mlirOperationGetParentOperation(x);
  y = ancestor_in(mlirOperationGetBlock(x), y);
  return mlirOperationEqual(x, y) || mlirOperationIsBeforeInBlock(x, y) ? x : y;
}

// Has all that depends on some sizing parameters read at one place, unless that is passed only
// once. Returns whether it is.
static bool read_together(Split *s, ParameterSet group) {
  MlirOperation place = {0};
  for (ptrdiff_t i = 0; i < arrlen(s->uses); i++)
    if (sources_at(s, s->uses[i]) & group)
      place = place.ptr ? common_place(place, s->uses[i].place) : s->uses[i].place;
  if (!place.ptr || !is_in_loop(place))
    return false;
  for (ptrdiff_t i = 0; i < arrlen(s->uses); i++)
    if (sources_at(s, s->uses[i]) & group)
      s->uses[i].place = place;
  return true;
}

// The sizing parameters that meet the lowest of them in some value, directly or not.
static ParameterSet first_group(const Split *s, ParameterSet sizing) {
  ParameterSet group = sizing & -sizing;
  for (ParameterSet before = 0; group != before;) {
    before = group;
    for (ptrdiff_t i = 0; i < arrlen(s->uses); i++)
      group |= sources_at(s, s->uses[i]) & group ? sources_at(s, s->uses[i]) & sizing : 0;
  }
  return group;
}

static void settle_sizes(Split *s) {
  ParameterSet frozen = 0;
  for (ParameterSet left = sizing_parameters(&s->tuning, s->first_untuned); left;) {
    ParameterSet group = first_group(s, left);
    frozen |= read_together(s, group) ? 0 : group;
    left &= ~group;
  }
  set_stream_fact(s->function, FROZEN_PARAMETERS, frozen ? frozen : ABSENT);
}

// Asks for each integer at the end of the tuned code, so after all of its checks.
static Ranges *tuned_ranges(const Split *s) {
  Question *questions = NULL;
  MlirBlock body = body_of(s->function, 0);
  for (intptr_t i = 0; i < argument_count(body); i++)
    arrput(questions, ((Question){s->first_untuned, argument(body, i)}));
  FOR_EACH_OP (op, body)
    for (intptr_t i = 0; i < result_count(op) && is_hoisted(s, result(op, i)); i++)
      arrput(questions, ((Question){s->first_untuned, result(op, i)}));
  Ranges *ranges = ranges_create(s->function, questions);
  arrfree(questions);
  return ranges;
}

static Interval tuned_interval(const Split *s, MlirValue value) {
  return interval_at(s->ranges, (Question){s->first_untuned, value});
}

// The type in which the state holds a value; null if its length is not fixed.
static MlirType stored_type(const Split *s, MlirValue value) {
  MlirType scalar = scalar_type_of(type_of(value));
  Shape shape = is_array(value) ? shape_of(value) : (Shape){1, {1}};
  for (int axis = 0; is_array(value) && axis < shape.rank; axis++)
    shape.lengths[axis] = known_extent(value, axis);
  Interval first = is_array(value) ? tuned_interval(s, value) : NO_INTEGERS;
  if (first.low == first.high)
    shape.lengths[0] = (int64_t)first.low;
  if (mlirTypeIsAIndex(scalar))
    scalar = element_type(mlirTypeGetContext(scalar), DSP_I64);
  return dynamic_count(&shape) ? (MlirType){0} : array_type(scalar, &shape);
}

// The limits tell later analyses what the set-up has checked.
static MlirValue read_scalar(const Split *s, Builder *b, MlirValue old, MlirValue box) {
  MlirValue value = ir_extract(b, box, (MlirValue[]){ir_index(b, 0)});
  if (!is_floating(element_of(old)))
    value = ir_limit(b, value, tuned_interval(s, old));
  return mlirTypeIsAIndex(type_of(old)) ? ir_to_index(b, value) : value;
}

static MlirValue argument_for(Split *s, Builder *b, MlirValue value, MlirType type) {
  if (mlirValueEqual(value_map_get(&s->arguments, value), value)) {
    arrput(s->stored, value);
    value_map_put(&s->arguments, value, block_add(b, body_of(s->function, 0), type));
  }
  return value_map_get(&s->arguments, value);
}

// Makes a hoisted value available at `b`, and adds it to the map.
static MlirValue fetch(Split *s, Builder *b, MlirValue value, ValueMap *fetched) {
  if (!mlirValueEqual(value_map_get(fetched, value), value))
    return value_map_get(fetched, value);
  MlirOperation op = defining_op(value);
  MlirType type = sources_of(&s->tuning, value) || op_kind(op) != OP_CONSTANT
                      ? stored_type(s, value)
                      : (MlirType){0};
  if (type.ptr) {
    MlirValue box = argument_for(s, b, value, type);
    value_map_put(fetched, value,
                  is_array(value) ? ir_retype(b, box, type_of(value))
                                  : read_scalar(s, b, value, box));
    return value_map_get(fetched, value);
  }
  Use *inputs = outer_uses(op);
  for (ptrdiff_t i = 0; i < arrlen(inputs); i++)
    fetch(s, b, used_value(inputs[i]), fetched);
  arrfree(inputs);
  build_clone(b, op, fetched);
  return value_map_get(fetched, value);
}

// What follows from constants alone stays with the stream too, where it can still fold.
static void rewire(Split *s) {
  ValueMap fetched = {0};
  for (ptrdiff_t i = 0; i < arrlen(s->uses); i++) {
    Read read = s->uses[i];
    if (i > 0 && !mlirOperationEqual(read.place, s->uses[i - 1].place))
      value_map_free(&fetched);
    Builder b = builder_before(read.place);
    if (sources_at(s, read))
      mlirOperationSetOperand(read.use.user, read.use.index,
                              fetch(s, &b, used_value(read.use), &fetched));
  }
  value_map_free(&fetched);
}

static MlirValue as_stored(const Split *s, Builder *b, MlirValue old, MlirValue value) {
  if (is_array(old))
    return ir_retype(b, value, type_of(value_map_get(&s->arguments, old)));
  return mlirTypeIsAIndex(type_of(old)) ? ir_to_i64(b, value) : value;
}

// Without a body so far, at the end of the module.
static MlirOperation declare_setup(MlirOperation function) {
  Arena arena = {0};
  Builder b = builder_at_end(mlirOperationGetBlock(function), mlirOperationGetLocation(function));
  MlirValue *parameters = arguments_of(body_of(function, 0));
  MlirOperation setup = ir_function(&b, arena_format(&arena, "%s.setup", function_name(function)),
                                    block_like(&b, values_of(parameters)));
  Port *ports = ports_of(function, PARAMETERS);
  ports_attach(setup, PARAMETERS, ports);
  arrfree(ports);
  arrfree(parameters);
  arena_free(&arena);
  return setup;
}

static void extend_setup(const Split *s, Setup *setup) {
  MlirBlock old = body_of(s->function, 0);
  Builder b = builder_at_end(body_of(setup->function, 0), mlirOperationGetLocation(s->function));
  ValueMap copies = {0};
  for (intptr_t i = 0; i < argument_count(b.block); i++)
    value_map_put(&copies, argument(old, i), argument(b.block, i));
  FOR_EACH_OP (op, old)
    if (index_map_get(s->is_hoisted, op.ptr) != ABSENT)
      build_clone(&b, op, &copies);
  for (ptrdiff_t i = 0; i < arrlen(s->stored); i++)
    arrput(setup->results, as_stored(s, &b, s->stored[i], value_map_get(&copies, s->stored[i])));
  value_map_free(&copies);
}

static void finish_setup(Setup *setup) {
  Builder b =
      builder_at_end(body_of(setup->function, 0), mlirOperationGetLocation(setup->function));
  ir_return(&b, values_of(setup->results));
  function_update_type(setup->function);
  erase_dead_ops(setup->function, false);
  arrfree(setup->results);
  *setup = (Setup){0};
}

static bool has_users(MlirOperation op) {
  for (intptr_t i = 0; i < result_count(op); i++)
    if (!is_unused(result(op, i)))
      return true;
  return false;
}

static void drop_tuned(const Split *s, intptr_t parameter_count) {
  MlirBlock body = body_of(s->function, 0);
  MlirOperation *ops = ops_of(body);
  for (ptrdiff_t i = arrlen(ops) - 1; i >= 0; i--)
    if (index_map_get(s->is_hoisted, ops[i].ptr) != ABSENT && !has_users(ops[i]))
      mlirOperationDestroy(ops[i]);
  for (intptr_t i = parameter_count - 1; i >= 0; i--)
    mlirBlockEraseArgument(body, (unsigned)i);
  function_update_type(s->function);
  Port *ports = NULL;
  for (intptr_t i = 0; i < argument_count(body); i++)
    arrput(ports, ((Port){.element = element_of(argument(body, i))}));
  ports_attach(s->function, PARAMETERS, ports);
  arrfree(ports);
  arrfree(ops);
}

static void split(MlirOperation function, Setup *setup) {
  if (!setup->function.ptr)
    setup->function = declare_setup(function);
  intptr_t parameter_count = argument_count(body_of(function, 0));
  Split s = {.function = function};
  s.first_untuned = hoist_tuned(&s.tuning, function, false);
  find_uses(&s);
  repeat_checks(&s);
  settle_sizes(&s);
  s.ranges = tuned_ranges(&s);
  rewire(&s);
  extend_setup(&s, setup);
  drop_tuned(&s, parameter_count);
  ranges_destroy(s.ranges);
  index_map_free(&s.tuning.sources);
  index_map_free(&s.is_hoisted);
  value_map_free(&s.arguments);
  arrfree(s.uses);
  arrfree(s.stored);
}

bool pass_setup(MlirOperation module) {
  MlirOperation *functions = functions_of(module);
  Setup setup = {0};
  for (ptrdiff_t i = 0; i < arrlen(functions); i++) {
    if (is_tunable(functions[i]))
      split(functions[i], &setup);
    if (setup.function.ptr && !(i + 1 < arrlen(functions) && continues_stream(functions[i + 1])))
      finish_setup(&setup);
  }
  arrfree(functions);
  return true;
}
