// Taking and emitting. The function's own channels differ from those of pipes in that the caller is
// the other stage, and that its output is gathered in the caller's memory.
#include "dialect/ir/liveness.h"
#include "lib/narrow/narrow.h"
#include "lib/runtime/frame.h"
#include "lib/stream/lowering.h"

#include <stddef.h>

static bool is_outer(const Channel *channel) {
  return channel->contexts[PRODUCER] == CALLER_CONTEXT;
}

// A count of items in memory. The mask changes nothing, and tells dsp-narrow-integers that it fits.
static MlirValue read_count(Lowering *l, size_t place) {
  MlirValue count = read_word(l, place);
  return l->settings.target.is_32_bit ? ir_and(&l->b, count, ir_index(&l->b, MAX_NARROW_LENGTH))
                                      : count;
}

// Lets the other side run, until it passes control back.
static void pass_control(Lowering *l, const Channel *channel, Side from) {
  Branch leaving = branch_begin(&l->b, stream_mark(&l->b, channel->contexts[from]));
  stream_jump(&l->b, channel->contexts[!from]);
  branch_end(&l->b, &leaving, NO_VALUES);
}

static void return_to_caller(Lowering *l, const Channel *channel, DspPause pause) {
  write_word(l, offsetof(DspFrame, pause), ir_index(&l->b, pause));
  pass_control(l, channel, CONSUMER);
}

static size_t place_of_address(Lowering *l, Channel *channel, intptr_t component, intptr_t count) {
  if (!channel->components)
    channel->components = reserve_words(l, count);
  return channel->components + (size_t)component * sizeof(void *);
}

static int64_t item_length(MlirType item) {
  Shape shape = shape_of_type(item);
  return shape_size(&shape);
}

// One component of a channel's block, from item `first` on. `item` is an stb_ds array.
static Array block_from(Lowering *l, Channel *channel, const MlirType *item, intptr_t component,
                        MlirValue first) {
  Builder *b = &l->b;
  DspElement element = element_of_type(item[component]);
  MlirValue start = ir_pointer_load(b, pointer_type(b->context), l->streams->frame,
                                    place_of_address(l, channel, component, arrlen(item)));
  int64_t bytes = item_length(item[component]) * (int64_t)dsp_element_size(element);
  start = ir_pointer_offset(b, start, ir_times(b, first, bytes));
  return (Array){.buffer = ir_pointer_to_buffer(
                     b, start, buffer_type(storage_type(b->context, element), DYNAMIC)),
                 .element = element,
                 .extents = extents_of_shape(b, shape_of_type(item[component]), NO_VALUE)};
}

// Taking

static MlirValue items_left(Lowering *l, const Channel *channel) {
  return ir_sub(&l->b, read_count(l, channel->offered), read_count(l, channel->taken));
}

static void ask_for_more(Lowering *l, const Channel *channel, MlirValue needed) {
  Builder *b = &l->b;
  if (is_outer(channel)) {
    return_to_caller(l, channel, DSP_NEEDS_INPUT);
    return;
  }
  if (!channel->is_endless) {
    MlirValue promised = ir_sub(b, read_word(l, channel->goal), read_count(l, channel->offered));
    write_word(l, channel->goal, ir_max(b, promised, needed));
  }
  write_word(l, channel->taken, ir_index(b, 0));
  write_word(l, channel->offered, ir_index(b, 0));
  pass_control(l, channel, CONSUMER);
}

// Goes on only when the input has an item. `needed` of them are about to be taken.
static void await_item(Lowering *l, MlirValue needed) {
  Builder *b = &l->b;
  const Stage *stage = &l->streams->stage;
  While wait = while_begin(b, NO_VALUES);
  while_do(b, &wait, ir_compare(b, LESS_EQUAL, items_left(l, stage->input), ir_index(b, 0)));
  Branch ended = branch_begin(
      b, ir_compare(b, NOT_EQUAL, read_word(l, stage->input->has_ended), ir_index(b, 0)));
  leave_stage(l, stage->exit);
  branch_end(b, &ended, NO_VALUES);
  ask_for_more(l, stage->input, needed);
  while_end(b, &wait, NO_VALUES);
}

// Counts items as taken, and returns the first.
static MlirValue advance(Lowering *l, MlirValue count) {
  size_t place = l->streams->stage.input->taken;
  MlirValue first = read_count(l, place);
  write_word(l, place, ir_add(&l->b, first, count));
  return first;
}

void lower_take(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  MlirType *item = item_of(op);
  await_item(l, ir_index(b, 1));
  MlirValue first = advance(l, ir_index(b, 1));
  for (intptr_t i = 0; i < result_count(op); i++) {
    Array block = block_from(l, l->streams->stage.input, item, i, first);
    if (is_array(result(op, i)))
      bind_array(l, result(op, i), copy_of(l, &block));
    else
      bind_number(l, result(op, i), array_load(b, &block, ir_index(b, 0), NO_VALUE, 1));
  }
  arrfree(item);
}

// Whether the rest of the block may ask for more input, which would replace what `op` has taken.
static bool takes_again(MlirOperation op) {
  bool found = false;
  while (!found && (op = mlirOperationGetNextInBlock(op)).ptr) {
    MlirOperation *ops = ops_within(op);
    for (ptrdiff_t i = 0; i < arrlen(ops); i++)
      found |= is_take(ops[i]) || op_kind(ops[i]) == OP_AVAILABLE;
    arrfree(ops);
  }
  return found;
}

static void take_in_place(Lowering *l, MlirOperation op, const MlirType *item, MlirValue count) {
  MlirValue first = advance(l, count);
  for (intptr_t i = 0; i < result_count(op); i++) {
    Array block = block_from(l, l->streams->stage.input, item, i, first);
    block.extents = extents_of_shape(&l->b, shape_of_type(item[i]), count);
    bind_array(l, result(op, i), takes_again(op) ? copy_of(l, &block) : block);
  }
}

static void gather(Lowering *l, MlirOperation op, const MlirType *item, MlirValue count) {
  Builder *b = &l->b;
  Channel *input = l->streams->stage.input;
  for (intptr_t i = 0; i < result_count(op); i++) {
    Extents all = extents_of_shape(b, shape_of_type(item[i]), count);
    bind_array(l, result(op, i), array_alloc(b, element_of_type(item[i]), &all));
  }
  While loop = while_begin(b, VALUES(ir_index(b, 0)));
  while_do(b, &loop, ir_compare(b, LESS, argument(b->block, 0), count));
  MlirValue filled = argument(b->block, 0);
  MlirValue missing = ir_sub(b, count, filled);
  await_item(l, missing);
  MlirValue piece = ir_min(b, items_left(l, input), missing);
  MlirValue first = advance(l, piece);
  for (intptr_t i = 0; i < result_count(op); i++) {
    Array block = block_from(l, input, item, i, first);
    int64_t length = item_length(item[i]);
    array_copy(b, array_of(l, result(op, i)), ir_times(b, filled, length), &block, ir_index(b, 0),
               ir_times(b, piece, length), vector_bytes(l));
  }
  while_end(b, &loop, VALUES(ir_add(b, filled, piece)));
}

void lower_takes(Lowering *l, MlirOperation op) {
  MlirType *item = item_of(op);
  (takes_ready(op) ? take_in_place : gather)(l, op, item, scalar_of(l, operand(op, 0)));
  arrfree(item);
}

void lower_available(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  const Channel *input = l->streams->stage.input;
  if (!input->is_endless) {
    MlirValue needed = ir_min(b, scalar_of(l, operand(op, 0)), ir_index(b, ENDLESS));
    write_word(l, input->goal, ir_add(b, read_count(l, input->taken), needed));
  }
  if (available_waits(op))
    await_item(l, ir_index(b, 1));
  bind_number(l, result(op, 0), (Number){.re = items_left(l, input)});
}

// Emitting

void lower_wanted(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  const Channel *output = l->streams->stage.output;
  MlirValue wanted = ir_index(b, ENDLESS);
  if (!output->is_endless)
    wanted = ir_min(b, read_word(l, output->goal), wanted);
  bind_number(l, result(op, 0), (Number){.re = wanted});
}

// Goes on only when the caller has room for `count` items, and returns the place of the first.
static MlirValue await_room(Lowering *l, MlirValue count) {
  Builder *b = &l->b;
  While wait = while_begin(b, NO_VALUES);
  MlirValue end = ir_add(b, read_count(l, offsetof(DspFrame, written)), count);
  while_do(b, &wait, ir_compare(b, GREATER, end, read_count(l, offsetof(DspFrame, room))));
  write_word(l, offsetof(DspFrame, needed), count);
  return_to_caller(l, l->streams->stage.output, DSP_NEEDS_ROOM);
  while_end(b, &wait, NO_VALUES);
  return read_count(l, offsetof(DspFrame, written));
}

static void put(Lowering *l, const Array *target, MlirValue old) {
  Builder *b = &l->b;
  Lowered value = lowered_of(l, old);
  MlirValue zero = ir_index(b, 0);
  if (value.array)
    array_copy(b, target, zero, value.array, zero, extents_product(b, &value.array->extents),
               vector_bytes(l));
  else
    array_store(b, target, zero, NO_VALUE, value.number);
}

static void write_out(Lowering *l, MlirOperation op, MlirValue count) {
  MlirType *item = item_of(op);
  MlirValue first = await_room(l, count);
  for (intptr_t i = 0; i < operand_count(op); i++) {
    Array block = block_from(l, l->streams->stage.output, item, i, first);
    put(l, &block, operand(op, i));
  }
  write_word(l, offsetof(DspFrame, written), ir_add(&l->b, first, count));
  arrfree(item);
}

// Whether nothing from `op` to the end of its block pauses or changes the frame.
static bool runs_undisturbed(MlirOperation op) {
  bool is_quiet = true;
  for (; is_quiet && op.ptr; op = mlirOperationGetNextInBlock(op)) {
    MlirOperation *ops = ops_within(op);
    for (ptrdiff_t i = 0; i < arrlen(ops); i++)
      is_quiet &= op_kind(ops[i]) != OP_MARK && op_kind(ops[i]) != OP_LLVM_STORE;
    arrfree(ops);
  }
  return is_quiet;
}

// An array that has just been computed only to be emitted is computed in the caller's memory.
static bool compute_in_output(Lowering *l, MlirOperation op, MlirValue count) {
  const Array *array = array_of(l, operand(op, 0));
  MlirOperation alloc = defined_by(array->buffer, OP_ALLOC);
  MlirType *item = item_of(op);
  int64_t places = item_length(item[0]) * part_count(array->element);
  bool is_fresh = operand_count(op) == 1 && places > 0 && alloc.ptr && array->is_owned &&
                  is_last_use(op, 0) && mlirBlockEqual(mlirOperationGetBlock(alloc), l->b.block) &&
                  runs_undisturbed(alloc);
  if (is_fresh) {
    Builder here = l->b;
    l->b = builder_before(alloc);
    MlirValue first = await_room(l, ir_over(&l->b, ir_alloc_length(&l->b, alloc), places));
    MlirValue target = block_from(l, l->streams->stage.output, item, 0, first).buffer;
    target =
        ir_pointer_to_buffer(&l->b, ir_buffer_to_pointer(&l->b, target), type_of(array->buffer));
    mlirValueReplaceAllUsesOfWith(array->buffer, target);
    l->b = here;
    write_word(l, offsetof(DspFrame, written), ir_add(&l->b, first, count));
  }
  arrfree(item);
  return is_fresh;
}

static void hand_over(Lowering *l, const Array *components, intptr_t component_count,
                      MlirValue count) {
  Channel *output = l->streams->stage.output;
  for (intptr_t i = 0; i < component_count; i++)
    ir_pointer_store(&l->b, ir_buffer_to_pointer(&l->b, components[i].buffer), l->streams->frame,
                     place_of_address(l, output, i, component_count));
  write_word(l, output->offered, count);
  pass_control(l, output, PRODUCER);
}

void lower_emit(Lowering *l, MlirOperation op) {
  Channel *output = l->streams->stage.output;
  if (is_outer(output)) {
    write_out(l, op, ir_index(&l->b, 1));
    return;
  }
  if (!output->boxes) {
    Builder start = builder_before(output->start);
    output->boxes = ARENA_NEW(&l->arena, Array, operand_count(op));
    for (intptr_t i = 0; i < operand_count(op); i++) {
      Extents extents = extents_of_shape(&start, shape_of(operand(op, i)), NO_VALUE);
      output->boxes[i] = array_alloc(&start, element_of(operand(op, i)), &extents);
    }
  }
  for (intptr_t i = 0; i < operand_count(op); i++)
    put(l, &output->boxes[i], operand(op, i));
  hand_over(l, output->boxes, operand_count(op), ir_index(&l->b, 1));
}

void lower_emits(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  MlirValue count = array_of(l, operand(op, 0))->extents.lengths[0];
  if (is_outer(l->streams->stage.output)) {
    if (!compute_in_output(l, op, count))
      write_out(l, op, count);
    return;
  }
  Array *components = ARENA_NEW(&l->arena, Array, operand_count(op));
  for (intptr_t i = 0; i < operand_count(op); i++)
    components[i] = *array_of(l, operand(op, i));
  Branch some = branch_begin(b, ir_compare(b, GREATER, count, ir_index(b, 0)));
  hand_over(l, components, operand_count(op), count);
  branch_end(b, &some, NO_VALUES);
}
