// What the library's patterns are made of. An array of tuples is a tuple of arrays, whose `depth`
// says how many axes they share.
#include "dsl/gen/gen.h"

#include "dialect/dsp/patterns.h"
#include "dialect/ir/lists.h"

enum { MAX_STATE_ROUNDS = 8 };

static Values numbers_of(Gen *gen, Value value) {
  MlirValue *numbers = NULL;
  append_numbers(&numbers, value);
  Values list = joined_lists(gen->arena, values_of(numbers), NO_VALUES);
  arrfree(numbers);
  return list;
}

static bool is_all_numbers(Value value) {
  for (int i = 0; is_aggregate(value) && i < value.count; i++)
    if (!is_all_numbers(value.items[i]))
      return false;
  return is_number(value) || (is_aggregate(value) && value.count > 0);
}

static bool have_same_parts(Value a, Value b) {
  bool same =
      a.kind == b.kind && a.count == b.count && (!is_aggregate(a) || a.structure == b.structure);
  for (int i = 0; same && is_aggregate(a) && i < a.count; i++)
    same = have_same_parts(a.items[i], b.items[i]);
  return same;
}

// Makes something of one number, and of that in the same place of another value.
typedef Value PartRule(Gen *gen, Value a, Value b, void *data);

// `b` has the parts of `a`, or is unset. Each aggregate gains `deepening` shared axes.
static Value for_each_part(Gen *gen, Value a, Value b, int deepening, PartRule *rule, void *data) {
  if (!is_aggregate(a))
    return rule(gen, a, b, data);
  Value *items = ARENA_NEW(gen->arena, Value, a.count);
  for (int i = 0; i < a.count; i++)
    items[i] =
        for_each_part(gen, a.items[i], is_aggregate(b) ? b.items[i] : b, deepening, rule, data);
  Value whole = make_aggregate(gen, a.structure, items, a.count);
  whole.depth = is_error(whole) ? 0 : a.depth + deepening;
  return whole;
}

static Value lambda_rule(Gen *gen, Value a, Value b, void *lambda) {
  return call_lambda(gen, *(const Value *)lambda, (Value[]){a, b}, b.kind == VALUE_UNSET ? 1 : 2);
}

// _parts(deepening, lambda, a) and _parts(deepening, lambda, a, b): that for a lambda.
static Value parts(Gen *gen, const Value *arguments, int count) {
  int64_t deepening = 0;
  constant_integer(arguments[0].ir, &deepening);
  Value lambda = arguments[1];
  Value other = count > 3 ? arguments[3] : (Value){0};
  if (count > 3 && !have_same_parts(arguments[2], other))
    return fail(gen, "the function gives %s, but the state is %s", describe(gen->arena, other),
                describe(gen->arena, arguments[2]));
  return for_each_part(gen, arguments[2], other, (int)deepening, lambda_rule, &lambda);
}

// _zipped(tuple): the same as an array of tuples.
static Value zipped(Gen *gen, const Value *arguments, int count) {
  (void)gen, (void)count;
  Value whole = arguments[0];
  whole.depth = 1;
  return whole;
}

static Value row_rule(Gen *gen, Value array, Value unset, void *index) {
  (void)unset;
  return with_ir(array, dsp_row(&gen->b, array.ir, *(MlirValue *)index));
}

static Value next_rule(Gen *gen, Value model, Value unset, void *next) {
  (void)gen, (void)unset;
  return with_ir(model, *(*(const MlirValue **)next)++);
}

// A block under construction, which takes an index, and in which each row of an array is read.
typedef struct {
  Builder outside;
  Value row; // unset if there is no array
} Turn;

static Turn begin_turn(Gen *gen, Value array) {
  Turn turn = {builder_enter(&gen->b, block_like(&gen->b, NO_VALUES)), {0}};
  MlirValue index = block_add(&gen->b, gen->b.block, mlirIndexTypeGet(gen->b.context));
  if (array.kind != VALUE_NONE)
    turn.row = for_each_part(gen, array, (Value){0}, -1, row_rule, &index);
  return turn;
}

static MlirBlock end_turn(Gen *gen, const Turn *turn, Value yielded) {
  MlirBlock block = gen->b.block;
  dsp_yield(&gen->b, numbers_of(gen, yielded));
  builder_enter(&gen->b, turn->outside.block);
  return block;
}

// An integer of `body` computed before it, if it is the same in every turn. Otherwise null.
static MlirValue hoisted(Builder *b, MlirValue integer, MlirBlock body, ValueMap *copies) {
  integer = value_map_get(copies, integer);
  MlirOperation op = defining_op(integer);
  if (!mlirBlockEqual(defining_block(integer), body))
    return integer;
  OpKind kind = op_kind(op);
  bool may_trap = op_kind_has(kind, TRAIT_COSTLY) &&
                  !constant_integer(operand(op, operand_count(op) - 1), &(int64_t){0});
  if (kind != OP_CONSTANT && kind != OP_DIM && (!op_kind_has(kind, TRAIT_SCALAR) || may_trap))
    return NO_VALUE;
  for (intptr_t i = 0; i < operand_count(op); i++)
    if (!hoisted(b, operand(op, i), body, copies).ptr)
      return NO_VALUE;
  return result(build_clone(b, op, copies), 0);
}

static MlirValue hoisted_length(Gen *gen, MlirValue array, int axis, MlirBlock body) {
  Builder inside = builder_before(mlirBlockGetTerminator(body));
  ValueMap copies = {0};
  MlirValue length = hoisted(&gen->b, extent_of(&inside, array, axis), body, &copies);
  value_map_free(&copies);
  return length;
}

static Value check_result(Gen *gen, Value result) {
  return is_all_numbers(result) ? result
                                : fail_expected(gen, "numbers as the function's result", result);
}

// _each(lambda, x): the lambda's result for each row.
static Value each(Gen *gen, const Value *arguments, int count) {
  (void)count;
  MlirValue rows = extent_of(&gen->b, numbers_of(gen, arguments[1]).at[0], 0);
  Turn turn = begin_turn(gen, arguments[1]);
  Value row = check_result(gen, call_lambda(gen, arguments[0], &turn.row, 1));
  MlirBlock body = end_turn(gen, &turn, row);
  Values numbers = numbers_of(gen, row);
  MlirValue *lengths = NULL;
  for (intptr_t i = 0; !is_error(row) && i < numbers.count; i++) {
    if (rank_of(numbers.at[i]) == DSP_MAX_RANK)
      row = fail(gen, "an array has at most %d axes", DSP_MAX_RANK);
    for (int axis = 0; axis < rank_of(numbers.at[i]); axis++) {
      MlirValue length = hoisted_length(gen, numbers.at[i], axis, body);
      arrput(lengths, length.ptr ? length : undecided_length(&gen->b));
    }
  }
  const MlirValue *next = NULL;
  if (is_error(row))
    mlirBlockDestroy(body);
  else
    next = result_list(gen->arena, dsp_each(&gen->b, rows, values_of(lengths), body)).at;
  arrfree(lengths);
  return next ? for_each_part(gen, row, (Value){0}, 1, next_rule, (void *)&next) : row;
}

// States

static Value call_step(Gen *gen, Value lambda, Value state, Value row) {
  Value next = call_lambda(gen, lambda, (Value[]){state, row}, row.kind == VALUE_UNSET ? 1 : 2);
  if (is_error(check_result(gen, next)))
    return ERROR_VALUE;
  return have_same_parts(state, next)
             ? next
             : fail(gen, "the function gives %s, but the state is %s", describe(gen->arena, next),
                    describe(gen->arena, state));
}

// A part of the initial state in the type of the next, and with its axes if it is a scalar.
static Value first_rule(Gen *gen, Value first, Value next, void *body) {
  Value common = common_type((Value[]){first, next}, 2);
  if (!check_literal(gen, first, common.element))
    return ERROR_VALUE;
  first = convert(gen, first, common.element);
  first.is_weak = common.is_weak;
  if (rank_of(first.ir) == rank_of(next.ir))
    return first;
  Extents extents = {.rank = rank_of(next.ir)};
  bool is_known = !is_array(first.ir);
  for (int axis = 0; is_known && axis < extents.rank; axis++)
    is_known = (extents.lengths[axis] = hoisted_length(gen, next.ir, axis, *(MlirBlock *)body)).ptr;
  return is_known ? with_ir(first, dsp_fill(&gen->b, &extents, first.ir))
                  : fail(gen, "the function gives %s, but the state is %s",
                         describe(gen->arena, next), describe(gen->arena, first));
}

// _first_state(lambda, init, x): `init` in the types that the lambda makes of it and a row of x,
// which may be `none`. The lambda never runs.
static Value first_state(Gen *gen, const Value *arguments, int count) {
  (void)count;
  if (!is_all_numbers(arguments[1]))
    return fail_expected(gen, "numbers as the state", arguments[1]);
  Turn turn = begin_turn(gen, arguments[2]);
  Value next = call_step(gen, arguments[0], arguments[1], turn.row);
  MlirBlock body = end_turn(gen, &turn, next);
  Value state =
      is_error(next) ? next : for_each_part(gen, arguments[1], next, 0, first_rule, &body);
  mlirBlockDestroy(body);
  return state;
}

// The state in a type that also holds the next. Sets the flag if that is another.
static Value widen_rule(Gen *gen, Value state, Value next, void *has_changed) {
  if (rank_of(state.ir) != rank_of(next.ir))
    return fail(gen, "the function gives %s, but the state is %s", describe(gen->arena, next),
                describe(gen->arena, state));
  Value common = common_type((Value[]){state, next}, 2);
  Value wider = convert(gen, state, common.element);
  wider.ir = ir_retype(&gen->b, wider.ir, joined_type(type_of(wider.ir), type_of(next.ir)));
  wider.is_weak = common.is_weak;
  *(bool *)has_changed |= !identical_values(wider, state);
  return wider;
}

static Value conform_rule(Gen *gen, Value next, Value state, void *data) {
  (void)data;
  return with_ir(state,
                 ir_retype(&gen->b, convert(gen, next, state.element).ir, type_of(state.ir)));
}

// The block of a step from `state`; null if that first had to be widened, or after an error.
static MlirBlock gen_step(Gen *gen, Value lambda, Value *state, Value row) {
  MlirBlock step =
      block_like(&gen->b, joined_lists(gen->arena, numbers_of(gen, *state), numbers_of(gen, row)));
  const MlirValue *next_argument = argument_list(gen->arena, step).at;
  Value current = rebuild(gen, *state, &next_argument);
  Builder outside = builder_enter(&gen->b, step);
  Value next = call_step(gen, lambda, current, rebuild(gen, row, &next_argument));
  builder_enter(&gen->b, outside.block);
  bool has_changed = false;
  Value wider =
      is_error(next) ? next : for_each_part(gen, *state, next, 0, widen_rule, &has_changed);
  if (has_changed || is_error(wider)) {
    *state = wider;
    mlirBlockDestroy(step);
    return (MlirBlock){0};
  }
  builder_enter(&gen->b, step);
  dsp_yield(&gen->b, numbers_of(gen, for_each_part(gen, next, *state, 0, conform_rule, NULL)));
  builder_enter(&gen->b, outside.block);
  return step;
}

static Value term_rule(Gen *gen, Value term, Value state, void *data) {
  if (rank_of(term.ir) != rank_of(state.ir))
    return fail(
        gen, "an associative function takes two of a kind, but the state is %s and an element %s",
        describe(gen->arena, state), describe(gen->arena, term));
  return conform_rule(gen, term, state, data);
}

// The terms of a fold that may be regrouped have the types of its state.
static MlirBlock gen_terms(Gen *gen, Value array, Value state, Grouping grouping, Value *terms) {
  Turn turn = begin_turn(gen, array);
  *terms = turn.row;
  if (grouping != IN_ORDER)
    *terms = have_same_parts(state, turn.row)
                 ? for_each_part(gen, turn.row, state, 0, term_rule, NULL)
                 : fail(gen,
                        "an associative function takes two of a kind, but the state is %s and an "
                        "element %s",
                        describe(gen->arena, state), describe(gen->arena, turn.row));
  return end_turn(gen, &turn, *terms);
}

// _fold(lambda, init, x, count, grouping): the state after `count` steps, each with a row of x
// unless that is `none`.
static Value fold(Gen *gen, const Value *arguments, int count) {
  int64_t grouping = IN_ORDER;
  constant_integer(arguments[4].ir, &grouping);
  Value state = first_state(gen, arguments, count);
  for (int round = 0; round < MAX_STATE_ROUNDS && !is_error(state); round++) {
    Value terms;
    Fold op = {ir_to_index(&gen->b, arguments[3].ir), numbers_of(gen, state),
               gen_terms(gen, arguments[2], state, (Grouping)grouping, &terms),
               .grouping = (Grouping)grouping};
    if (is_error(terms))
      state = terms;
    else
      op.step = gen_step(gen, arguments[0], &state, terms);
    if (op.step.ptr)
      return rebuild(gen, state,
                     &(const MlirValue *){result_list(gen->arena, dsp_fold(&gen->b, op)).at});
    mlirBlockDestroy(op.terms);
  }
  return is_error(state) ? state : fail(gen, "the type of the state changes with every step");
}

const Builtin pattern_primitives[] = {
    {"_parts", 3, 4, parts}, {"_zipped", 1, 1, zipped},
    {"_each", 2, 2, each},   {"_first_state", 3, 3, first_state},
    {"_fold", 5, 5, fold},   {0},
};
