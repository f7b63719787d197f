#include "lib/stream/tape.h"

#include "dialect/ir/lists.h"

#include <string.h>

static Types item_moved(Arena *arena, MlirBlock block, bool (*moves)(MlirOperation)) {
  Types item = {0};
  FOR_EACH_OP (outer, block) {
    MlirOperation *ops = ops_within(outer);
    for (ptrdiff_t i = 0; !item.count && i < arrlen(ops); i++) {
      MlirType *types = moves(ops[i]) ? item_of(ops[i]) : NULL;
      item =
          (Types){arena_copy(arena, types, (size_t)arrlen(types) * sizeof *types), arrlen(types)};
      arrfree(types);
    }
    arrfree(ops);
  }
  return item;
}

Types taken_item(Arena *arena, MlirBlock block) {
  return item_moved(arena, block, is_take);
}

Types emitted_item(Arena *arena, MlirBlock block) {
  return item_moved(arena, block, is_emit);
}

static Values components_of(const Tape *tape) {
  return (Values){tape->components, tape->item.count};
}

// Of one item, or if `count` is not null, of that many.
static Extents extents_of_items(Builder *b, MlirType item, MlirValue count) {
  return extents_of_shape(b, shape_of_type(item), count);
}

static MlirValue unwritten(Builder *b, MlirType item, MlirValue count) {
  Extents extents = extents_of_items(b, item, count);
  return extents.rank ? dsp_blank(b, &extents, scalar_type_of(item)) : ir_number(b, item, 0);
}

Tape unwritten_tape(Builder *b, Arena *arena, Types item, MlirValue count) {
  MlirValue *components = ARENA_NEW(arena, MlirValue, item.count);
  for (intptr_t i = 0; i < item.count; i++)
    components[i] = unwritten(b, item.at[i], count);
  return (Tape){item, components, !count.ptr, ir_index(b, 0)};
}

Tape blank_tape(Builder *b, Arena *arena, Types item, MlirValue count) {
  return unwritten_tape(b, arena, item, is_integer_constant(count, 1) ? NO_VALUE : count);
}

Tape take_tape(Builder *b, Arena *arena, Types item, MlirValue count, bool is_ready) {
  if (!item.count)
    return blank_tape(b, arena, item, count);
  bool is_single = is_integer_constant(count, 1);
  MlirOperation op = is_single ? stream_take(b, item) : stream_takes(b, count, item, is_ready);
  return (Tape){item, result_list(arena, op).at, is_single, ir_index(b, 0)};
}

void emit_tape(Builder *b, const Tape *tape) {
  if (tape->item.count)
    (tape->is_single ? stream_emit : stream_emits)(b, components_of(tape));
}

// From the indices of an element of some items, or of one, to its indices on the tape.
static void place_on_tape(Builder *b, const Tape *tape, const Nest *nest, bool is_many,
                          MlirValue *place) {
  if (!tape->is_single)
    *place++ = is_many ? ir_add(b, tape->at, nest->indices[0]) : tape->at;
  memcpy(place, nest->indices + is_many, (size_t)(nest->extents.rank - is_many) * sizeof *place);
}

static bool is_whole_tape(const Tape *tape, MlirValue count) {
  return count.ptr && !tape->is_single && is_integer_constant(tape->at, 0) &&
         is_integer_constant(count, known_extent(tape->components[0], 0));
}

MlirValue read_tape(Builder *b, const Tape *tape, intptr_t component, MlirValue count) {
  MlirValue source = tape->components[component];
  if ((tape->is_single && !count.ptr) || is_whole_tape(tape, count))
    return source;
  Extents extents = extents_of_items(b, tape->item.at[component], count);
  if (extents.rank == 0)
    return ir_extract(b, source, &tape->at);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue place[DSP_MAX_RANK];
  place_on_tape(b, tape, &nest, count.ptr, place);
  return map_end(b, &nest, is_array(source) ? ir_extract(b, source, place) : source);
}

MlirValue write_tape(Builder *b, const Tape *tape, intptr_t component, MlirValue value,
                     MlirValue count) {
  MlirValue target = tape->components[component];
  if (tape->is_single) {
    Tape emitted = {{&tape->item.at[component], 1}, &value, !count.ptr, ir_index(b, 0)};
    return read_tape(b, &emitted, 0, NO_VALUE);
  }
  if (is_whole_tape(tape, count))
    return ir_retype(b, value, type_of(target));
  if (!is_array(value))
    return ir_insert(b, value, target, &tape->at);
  Extents extents = extents_of_items(b, tape->item.at[component], count);
  Nest nest = nest_begin(b, &extents, NO_VALUES);
  MlirValue place[DSP_MAX_RANK];
  place_on_tape(b, tape, &nest, count.ptr, place);
  return scatter_end(b, &nest, target, ir_extract(b, value, nest.indices), place);
}

bool works_in_lanes(MlirBlock block) {
  bool is_plain = true;
  FOR_EACH_OP (outer, block) {
    MlirOperation *ops = ops_within(outer);
    for (ptrdiff_t i = 0; is_plain && i < arrlen(ops); i++) {
      OpKind kind = op_kind(ops[i]);
      is_plain = kind != OP_CHECK && kind != OP_FOR && kind != OP_WHILE && kind != OP_REDUCE &&
                 !is_observable(ops[i]);
      for (intptr_t k = 0; k < result_count(ops[i]); k++)
        is_plain &= !is_array(result(ops[i], k));
    }
    arrfree(ops);
  }
  return is_plain;
}

Values read_item(const Tapes *t) {
  MlirValue *item = ARENA_NEW(t->arena, MlirValue, t->input.item.count);
  for (intptr_t i = 0; i < t->input.item.count; i++)
    item[i] = read_tape(t->b, &t->input, i, NO_VALUE);
  return (Values){item, t->input.item.count};
}

static void write_items(Tapes *t, Values components, MlirValue count) {
  MlirValue *written = ARENA_NEW(t->arena, MlirValue, t->output.item.count);
  for (intptr_t i = 0; i < t->output.item.count; i++)
    written[i] = write_tape(t->b, &t->output, i, components.at[i], count);
  t->output.components = written;
}

void write_item(Tapes *t, Values item) {
  write_items(t, item, NO_VALUE);
}

static void replay_take(Tapes *t, MlirOperation op, ValueMap *copies) {
  Builder *b = t->b;
  bool is_many = op_kind(op) == OP_TAKES;
  int64_t length = is_many ? known_extent(result(op, 0), 0) : 1;
  MlirValue count = is_many ? ir_index(b, length) : NO_VALUE;
  for (intptr_t i = 0; i < result_count(op); i++) {
    MlirType type = type_of(result(op, i));
    MlirValue value =
        length ? read_tape(b, &t->input, i, count) : unwritten(b, item_type(type), count);
    value_map_put(copies, result(op, i), ir_retype(b, value, type));
  }
  t->input.at = ir_plus(b, t->input.at, length);
}

static void replay_emit(Tapes *t, MlirOperation op, const ValueMap *copies) {
  Builder *b = t->b;
  bool is_many = op_kind(op) == OP_EMITS;
  int64_t length = is_many ? known_extent(operand(op, 0), 0) : 1;
  if (length == 0)
    return;
  write_items(t, mapped_list(t->arena, operand_list(t->arena, op), copies),
              is_many ? ir_index(b, length) : NO_VALUE);
  t->output.at = ir_plus(b, t->output.at, length);
}

// The output comes last among what a branch or a loop gives. Returns the rest.
static Values take_up_output(Tapes *t, Values all) {
  intptr_t others = all.count - t->output.item.count;
  t->output.components = all.at + others;
  return (Values){all.at, others};
}

static Values with_output(const Tapes *t, Values values) {
  return joined_lists(t->arena, values, components_of(&t->output));
}

TapeLoop tape_loop_begin(Tapes *t, MlirValue turns, Rates turn, Values state) {
  Builder *b = t->b;
  TapeLoop loop = {.input_end = ir_add(b, t->input.at, ir_times(b, turns, turn.takes)),
                   .output_end = ir_add(b, t->output.at, ir_times(b, turns, turn.emits))};
  loop.loop = loop_begin_stepping(b, ir_index(b, 0), turns, ir_index(b, 1), with_output(t, state));
  loop.state = take_up_output(t, list_from(argument_list(t->arena, b->block), FOR_COUNTERS));
  t->input.at = ir_add(b, t->input.at, ir_times(b, loop.loop.index, turn.takes));
  t->output.at = ir_add(b, t->output.at, ir_times(b, loop.loop.index, turn.emits));
  return loop;
}

Values tape_loop_end(Tapes *t, const TapeLoop *loop, Values next) {
  MlirOperation op = loop_end(t->b, &loop->loop, with_output(t, next));
  t->input.at = loop->input_end;
  t->output.at = loop->output_end;
  return take_up_output(t, result_list(t->arena, op));
}

static Values replay_with(Tapes *t, MlirBlock block, Values arguments, ValueMap *copies);

static Values replay_for(Tapes *t, MlirOperation op, ValueMap *copies) {
  Builder *b = t->b;
  Values operands = mapped_list(t->arena, operand_list(t->arena, op), copies);
  Values state = list_from(operands, FOR_BOUNDS);
  TapeLoop loop = tape_loop_begin(t, ir_index(b, turns_of(op)), rates_of(body_of(op, 0)), state);
  set_table_wish(loop.loop.op, table_wish(op));
  MlirValue counter = ir_add(b, operands.at[0], ir_mul(b, loop.loop.index, operands.at[2]));
  Values arguments = joined_lists(t->arena, VALUES(counter), loop.state);
  return tape_loop_end(t, &loop, replay_with(t, body_of(op, 0), arguments, copies));
}

static Values replay_if(Tapes *t, MlirOperation op, ValueMap *copies) {
  Rates rates = rates_of(body_of(op, 0));
  Tapes before = *t;
  Branch branch = branch_begin(t->b, value_map_get(copies, operand(op, 0)));
  Values taken = replay_with(t, body_of(op, 0), NO_VALUES, copies);
  branch_else(t->b, &branch, with_output(t, taken));
  *t = before;
  Values other = replay_with(t, body_of(op, 1), NO_VALUES, copies);
  MlirOperation copy = branch_end(t->b, &branch, with_output(t, other));
  t->input.at = ir_plus(t->b, before.input.at, rates.takes);
  t->output.at = ir_plus(t->b, before.output.at, rates.emits);
  return take_up_output(t, result_list(t->arena, copy));
}

static MlirValue stand_in(Builder *b, MlirOperation take, intptr_t component) {
  MlirType type = type_of(result(take, component));
  return op_kind(take) == OP_TAKE
             ? unwritten(b, type, NO_VALUE)
             : ir_retype(b, unwritten(b, item_type(type), operand(take, 0)), type);
}

// Of a copy in which no item moves, what is left of the stream operations is empty or never runs.
static void strip_stream_ops(Tapes *t, MlirOperation copy) {
  MlirOperation *ops = ops_within(copy);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (!is_stream_op(ops[i]))
      continue;
    Builder b = builder_before(ops[i]);
    MlirValue *values = ARENA_NEW(t->arena, MlirValue, result_count(ops[i]));
    for (intptr_t k = 0; k < result_count(ops[i]); k++)
      values[k] = stand_in(&b, ops[i], k);
    replace_op(ops[i], (Values){values, result_count(ops[i])});
  }
  arrfree(ops);
}

static bool moves_items_within(MlirOperation op) {
  Rates rates = rates_of(body_of(op, 0));
  return rates.takes + rates.emits > 0 && (op_kind(op) == OP_IF || turns_of(op) > 0);
}

static void replay_op(Tapes *t, MlirOperation op, ValueMap *copies) {
  OpKind kind = op_kind(op);
  t->b->location = mlirOperationGetLocation(op);
  if (is_take(op)) {
    replay_take(t, op, copies);
  } else if (is_emit(op)) {
    replay_emit(t, op, copies);
  } else if ((kind == OP_FOR || kind == OP_IF) && moves_items_within(op)) {
    Values results = (kind == OP_FOR ? replay_for : replay_if)(t, op, copies);
    for (intptr_t i = 0; i < results.count; i++)
      value_map_put(copies, result(op, i), results.at[i]);
  } else if (kind != OP_KEEP) {
    strip_stream_ops(t, build_clone(t->b, op, copies));
  }
}

static Values replay_with(Tapes *t, MlirBlock block, Values arguments, ValueMap *copies) {
  for (intptr_t i = 0; i < arguments.count; i++)
    value_map_put(copies, argument(block, i), arguments.at[i]);
  MlirLocation location = t->b->location;
  FOR_EACH_OP (op, block)
    if (mlirOperationGetNextInBlock(op).ptr)
      replay_op(t, op, copies);
  t->b->location = location;
  return mapped_list(t->arena, operand_list(t->arena, mlirBlockGetTerminator(block)), copies);
}

Values replay(Tapes *t, MlirBlock block, Values arguments) {
  ValueMap copies = {0};
  Values yields = replay_with(t, block, arguments, &copies);
  value_map_free(&copies);
  return yields;
}
