// Pipes, guards and their variables. Of two regions, the one that never ends goes into a branch on
// a mark, and the other simply follows it.
#include "dialect/stream/function.h"
#include "lib/lower/plan.h"
#include "lib/runtime/frame.h"
#include "lib/stream/lowering.h"
#include "lib/stream/spill.h"

#include <stddef.h>

enum { WORD = sizeof(int64_t) };

size_t reserve_words(Lowering *l, intptr_t count) {
  size_t place = l->streams->frame_size;
  l->streams->frame_size += (size_t)count * WORD;
  return place;
}

MlirValue read_word(Lowering *l, size_t place) {
  return ir_load_value(&l->b, mlirIndexTypeGet(l->b.context), l->streams->frame, place);
}

void write_word(Lowering *l, size_t place, MlirValue index) {
  ir_store_value(&l->b, index, l->streams->frame, place);
}

void leave_stage(Lowering *l, Exit exit) {
  if (exit.place)
    write_word(l, exit.place, ir_index(&l->b, exit.value));
  stream_jump(&l->b, exit.context);
}

static Channel *outer_channel(Lowering *l, MlirOperation function, PortSide side) {
  Port *ports = ports_of(function, side);
  Channel *channel = ARENA_NEW(&l->arena, Channel, 1);
  *channel = (Channel){.taken = offsetof(DspFrame, taken),
                       .offered = offsetof(DspFrame, offered),
                       .has_ended = offsetof(DspFrame, has_ended),
                       .components = reserve_words(l, arrlen(ports)),
                       .contexts = {CALLER_CONTEXT, CALLER_CONTEXT},
                       .is_endless = true};
  arrfree(ports);
  return channel;
}

void begin_stream(Lowering *l, MlirOperation old) {
  l->streams = ARENA_NEW(&l->arena, Streams, 1);
  *l->streams = (Streams){.frame = stream_frame(&l->b),
                          .frame_size = offsetof(DspFrame, components),
                          .context_count = CALLER_CONTEXT + 1};
  Stage *stage = &l->streams->stage;
  stage->input = outer_channel(l, old, INPUT);
  stage->output = outer_channel(l, old, OUTPUT);
  stage->exit = (Exit){CALLER_CONTEXT, offsetof(DspFrame, pause), DSP_DRAINED};
}

void end_stream(Lowering *l, MlirOperation old, MlirOperation function) {
  write_word(l, offsetof(DspFrame, pause), ir_index(&l->b, DSP_RETURNED));
  copy_stream_description(function, old);
  set_stream_fact(function, FRAME_SIZE, (int64_t)l->streams->frame_size);
  index_map_free(&l->streams->variables);
  l->streams = NULL;
}

static void lower_as(Lowering *l, Stage stage, MlirBlock block) {
  Stage outer = l->streams->stage;
  l->streams->stage = stage;
  lower_block(l, block);
  l->streams->stage = outer;
}

static void bind_yields(Lowering *l, MlirOperation op, MlirBlock block) {
  for (intptr_t i = 0; i < result_count(op); i++) {
    if (is_array(result(op, i)))
      bind_array(l, result(op, i), take_array(l, mlirBlockGetTerminator(block), i));
    else
      bind_number(l, result(op, i), lowered_of(l, yielded(block, i)).number);
  }
}

static Channel *open_channel(Lowering *l, const Pipe *pipe) {
  Channel *channel = ARENA_NEW(&l->arena, Channel, 1);
  size_t *words[] = {&channel->taken, &channel->offered, &channel->has_ended, &channel->goal};
  for (int i = 0; i < COUNT_OF(words); i++) {
    *words[i] = reserve_words(l, 1);
    write_word(l, *words[i], ir_index(&l->b, 0));
  }
  for (Side side = PRODUCER; side <= CONSUMER; side++)
    channel->contexts[side] = l->streams->context_count++;
  channel->is_endless = pipe->computer != CONSUMER && l->streams->stage.output->is_endless;
  return channel;
}

void lower_pipe(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  Pipe pipe = pipe_of(op);
  Channel *channel = open_channel(l, &pipe);
  Stage outer = l->streams->stage;
  Stage stages[] = {[PRODUCER] = {outer.input,
                                  channel,
                                  {channel->contexts[CONSUMER], channel->has_ended, true},
                                  0},
                    [CONSUMER] = {channel, outer.output, outer.exit, 0}};
  MlirValue is_consumer = stream_mark(b, channel->contexts[PRODUCER]);
  channel->start = defining_op(is_consumer);

  Side last = pipe.computer == PRODUCER ? PRODUCER : CONSUMER;
  Branch branch = branch_begin(b, last == PRODUCER ? is_consumer : ir_not(b, is_consumer));
  lower_as(l, stages[!last], pipe.sides[!last]);
  leave_stage(l, stages[!last].exit); // never reached, which spares what follows a false path
  branch_end(b, &branch, NO_VALUES);
  lower_as(l, stages[last], pipe.sides[last]);
  bind_yields(l, op, pipe.sides[last]);
}

// A place in the frame that holds 0 when the stream starts.
static size_t reserve_flag(Lowering *l) {
  size_t place = reserve_words(l, 1);
  Builder start = builder_before(mlirOperationGetNextInBlock(defining_op(l->streams->frame)));
  ir_store_value(&start, ir_index(&start, 0), l->streams->frame, place);
  return place;
}

// What a `finally` emits may end a computer, and a loop then starts both again. Without input, that
// would never stop.
static void finish_only_once(Lowering *l) {
  Builder *b = &l->b;
  size_t has_finished = reserve_flag(l);
  Branch again =
      branch_begin(b, ir_compare(b, NOT_EQUAL, read_word(l, has_finished), ir_index(b, 0)));
  leave_stage(l, l->streams->stage.exit);
  branch_end(b, &again, NO_VALUES);
  write_word(l, has_finished, ir_index(b, 1));
}

void lower_guard(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  Stage guarded = l->streams->stage;
  guarded.exit = (Exit){.context = l->streams->context_count++};
  Branch finally = branch_begin(b, ir_not(b, stream_mark(b, guarded.exit.context)));
  finish_only_once(l);
  lower_block(l, body_of(op, 1));
  leave_stage(l, l->streams->stage.exit);
  branch_end(b, &finally, NO_VALUES);
  lower_as(l, guarded, body_of(op, 0));
  bind_yields(l, op, body_of(op, 0));
}

// The body has worked on copies. They go back to the arrays that the other arm updates in place, so
// that the loop around both never copies for that arm.
static void commit_copies(Lowering *l, MlirOperation op, Arm *arms) {
  Builder b = builder_before(mlirBlockGetTerminator(arms[0].block));
  for (intptr_t i = 0; i < result_count(op); i++) {
    Array *copy = &arms[0].arrays[i];
    const Array *original = &arms[1].arrays[i];
    MlirOperation alloc =
        is_array(result(op, i)) ? defined_by(original->buffer, OP_ALLOC) : (MlirOperation){0};
    if (!alloc.ptr || ancestor_in(arms[1].block, alloc).ptr ||
        !same_extents(&copy->extents, &original->extents))
      continue;
    array_copy(&b, original, ir_index(&b, 0), copy, ir_index(&b, 0),
               extents_product(&b, &copy->extents), vector_bytes(l));
    copy->buffer = original->buffer;
  }
}

void lower_attempt(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  Stage outer = l->streams->stage;
  int64_t retreat = l->streams->context_count++;
  MlirValue taken = read_word(l, outer.input->taken);
  MlirValue tries = ir_and(b, scalar_of(l, operand(op, 0)), stream_mark(b, retreat));
  l->streams->stage.retreat = retreat;
  Arm arms[] = {lower_arm(l, op, 0), {0}};
  l->streams->stage = outer;
  arms[1] = lower_arm(l, op, 1);
  Builder start = builder_before(mlirBlockGetFirstOperation(arms[1].block));
  ir_store_value(&start, taken, l->streams->frame, outer.input->taken);
  commit_copies(l, op, arms);
  join_arms(l, op, tries, arms);
}

bool lower_attempted_check(Lowering *l, MlirOperation op) {
  if (!l->streams || !l->streams->stage.retreat)
    return false;
  Branch failed = branch_begin(&l->b, ir_not(&l->b, scalar_of(l, operand(op, 0))));
  stream_jump(&l->b, l->streams->stage.retreat);
  branch_end(&l->b, &failed, NO_VALUES);
  return true;
}

// A number takes a word for each part, and an array one for its address and one for each length.
static size_t place_of_variable(Lowering *l, MlirOperation op, MlirValue value) {
  const void *key = integer_attribute(l->b.context, variable_of(op)).ptr;
  if (index_map_get(l->streams->variables, key) == ABSENT)
    index_map_put(&l->streams->variables, key, (intptr_t)reserve_words(l, 2 + rank_of(value)));
  return (size_t)index_map_get(l->streams->variables, key);
}

void lower_keep(Lowering *l, MlirOperation op) {
  MlirValue frame = l->streams->frame;
  size_t place = place_of_variable(l, op, operand(op, 0));
  Lowered value = lowered_of(l, operand(op, 0));
  if (!value.array) {
    ir_store_value(&l->b, value.number.re, frame, place);
    if (value.number.im.ptr)
      ir_store_value(&l->b, value.number.im, frame, place + WORD);
    return;
  }
  // Only the stream's own buffers move with its state.
  Array array = value.array->is_owned ? *value.array : copy_of(l, value.array);
  MlirValue address = ir_buffer_to_pointer(&l->b, array.buffer);
  record_parking(address, (int64_t)place);
  store_in_frame(&l->b, address, frame, place);
  for (int axis = 0; axis < array.extents.rank; axis++)
    if (length_of(operand(op, 0), axis) == DYNAMIC)
      write_word(l, place + (size_t)(1 + axis) * WORD, array.extents.lengths[axis]);
}

void lower_recall(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  MlirValue old = result(op, 0);
  MlirValue frame = l->streams->frame;
  size_t place = place_of_variable(l, op, old);
  DspElement element = element_of(old);
  MlirType stored = storage_type(b->context, element);
  if (!is_array(old)) {
    bool is_complex = part_count(element) == 2;
    MlirValue re = ir_load_value(b, is_complex ? stored : type_of(old), frame, place);
    bind_number(
        l, old,
        (Number){re, is_complex ? ir_load_value(b, stored, frame, place + WORD) : NO_VALUE});
    return;
  }
  Array kept = {load_from_frame(b, buffer_type(stored, DYNAMIC), frame, place),
                element,
                {.rank = rank_of(old)},
                false};
  record_parking(kept.buffer, (int64_t)place);
  bool is_fixed = true;
  for (int axis = 0; axis < kept.extents.rank; axis++) {
    int64_t length = length_of(old, axis);
    is_fixed &= length != DYNAMIC;
    kept.extents.lengths[axis] =
        length == DYNAMIC ? read_word(l, place + (size_t)(1 + axis) * WORD) : ir_index(b, length);
  }
  // A copy of a length that comes from the frame would have no bound.
  bind_array(l, old, is_fixed ? copy_of(l, &kept) : kept);
}
