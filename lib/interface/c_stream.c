#include "lib/interface/c_stream.h"

#include "dialect/ir/blocks.h"
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "lib/interface/effects.h"
#include "lib/lower/array.h"
#include "lib/runtime/pipeline.h"

#include <stddef.h>

enum { STATUS_PLACE = 0, RUNNING = 0, ENDED = 1 };

typedef struct {
  Arena *arena;
  const CStream *stream;
  Builder b;
  MlirType i32, index, pointer;
  MlirOperation function; // the one being built
  MlirValue state;        // its first argument
} Wrapper;

static void describe_stream(Arena *arena, MlirOperation *sections, CStream *stream) {
  stream->function = sections[0];
  stream->rate_outputs = stream_fact(sections[0], RATE_OUTPUTS);
  stream->rate_inputs = stream_fact(sections[0], RATE_INPUTS);
  stream->latency = stream_fact(sections[0], LATENCY);
  stream->frozen = ABSENT;
  for (ptrdiff_t i = 0; i < arrlen(sections); i++) {
    int64_t frozen = stream_fact(sections[i], FROZEN_PARAMETERS);
    if (frozen != ABSENT)
      stream->frozen = stream->frozen == ABSENT ? frozen : stream->frozen | frozen;
  }
  for (int side = 0; side < 2; side++) {
    Port *items = side ? ports_of(arrlast(sections), OUTPUT) : ports_of(sections[0], INPUT);
    stream->items[side] = arena_copy(arena, items, (size_t)arrlen(items) * sizeof(Port));
    stream->item_counts[side] = (int)arrlen(items);
    arrfree(items);
  }
}

static void name_pipeline(Arena *arena, CStream *stream) {
  stream->pipeline = arena_format(arena, "%s.pipeline", stream->name);
  stream->section_entries = ARENA_NEW(arena, const char *, stream->section_count);
  for (int i = 0; i < stream->section_count; i++)
    stream->section_entries[i] = arena_format(arena, "%s.%d", stream->pipeline, i);
}

bool begin_c_stream(Arena *arena, MlirOperation module, const char *name, CStream *stream) {
  MlirOperation *sections = sections_of(module);
  *stream = (CStream){.name = name,
                      .steps = ARENA_NEW(arena, CInterface, arrlen(sections)),
                      .section_count = (int)arrlen(sections)};
  describe_stream(arena, sections, stream);
  arrfree(sections);
  if (stream->section_count > 1)
    name_pipeline(arena, stream);
  MlirOperation *functions = functions_of(module);
  bool done = true;
  for (ptrdiff_t i = arrlen(functions) - 1; done && i >= 0; i--) {
    bool is_step = i < stream->section_count;
    const char *stem = arena_format(arena, "%s.%s", name, is_step ? "step" : "setup");
    function_rename(functions[i], section_name(arena, stem, is_step ? i : 0));
    done =
        build_internal_interface(arena, functions[i], is_step ? &stream->steps[i] : &stream->setup);
  }
  arrfree(functions);
  return done;
}

static size_t size_of(const Port *port) {
  return (size_t)shape_size(&port->shape) * dsp_element_size(port->element);
}

static size_t reserve(size_t *end, size_t bytes, size_t alignment) {
  size_t place = (*end + alignment - 1) / alignment * alignment;
  *end = place + bytes;
  return place;
}

static size_t reserve_port(size_t *end, const Port *port) {
  return reserve(end, size_of(port), port->shape.rank ? BUFFER_ALIGNMENT : sizeof(int64_t));
}

static void lay_out_sections(Arena *arena, const CStream *stream, StateLayout *layout,
                             size_t *end) {
  layout->step_work = ARENA_NEW(arena, size_t, stream->section_count);
  for (int i = 0; i < stream->section_count; i++)
    layout->step_work[i] = reserve(end, (size_t)stream->steps[i].work_size, BUFFER_ALIGNMENT);
  size_t components = (size_t)stream->item_counts[0] + (size_t)stream->item_counts[1];
  size_t head = stream->pipeline ? sizeof(DspFrame) + components * sizeof(void *) : 0;
  layout->frame = reserve(end, head, DSP_FRAME_ALIGNMENT);
  layout->section_frames = reserve(end, 0, DSP_FRAME_ALIGNMENT);
  MlirOperation *sections = sections_of(mlirOperationGetParentOperation(stream->function));
  for (int i = 0; i < stream->section_count; i++)
    reserve(end, (size_t)stream_fact(sections[i], FRAME_SIZE), DSP_FRAME_ALIGNMENT);
  arrfree(sections);
}

static StateLayout lay_out(Arena *arena, const CStream *stream) {
  const CInterface *setup = &stream->setup;
  StateLayout layout = {.parameters = ARENA_NEW(arena, size_t, setup->parameter_count),
                        .tuned = ARENA_NEW(arena, size_t, setup->result_count + 1)};
  size_t end = STATUS_PLACE + sizeof(int32_t);
  for (int i = 0; i < setup->parameter_count; i++)
    layout.parameters[i] = reserve_port(&end, &setup->parameters[i]);
  layout.tuned[0] = reserve(&end, 0, BUFFER_ALIGNMENT);
  for (int i = 0; i < setup->result_count; i++)
    layout.tuned[i] = reserve_port(&end, &setup->results[i].port);
  layout.tuned_size = end - layout.tuned[0];
  layout.trial = reserve(&end, layout.tuned_size, BUFFER_ALIGNMENT);
  layout.setup_work = reserve(&end, (size_t)setup->work_size, BUFFER_ALIGNMENT);
  lay_out_sections(arena, stream, &layout, &end);
  layout.size = reserve(&end, 0, BUFFER_ALIGNMENT);
  return layout;
}

static const char *named(const Wrapper *w, const char *suffix) {
  return arena_format(w->arena, "%s_%s", w->stream->name, suffix);
}

static MlirValue add_argument(Wrapper *w, MlirType type) {
  return block_add(&w->b, body_of(w->function, 0), type);
}

static void begin_function(Wrapper *w, const char *name, bool takes_state) {
  w->b = builder_before(w->stream->function);
  w->function = ir_function(&w->b, name, block_like(&w->b, NO_VALUES));
  builder_enter(&w->b, body_of(w->function, 0));
  w->state = takes_state ? add_argument(w, w->pointer) : NO_VALUE;
}

static void end_function(Wrapper *w, Values results) {
  ir_return(&w->b, results);
  function_update_type(w->function);
}

static void return_unless(Wrapper *w, MlirValue condition, MlirValue otherwise) {
  MlirBlock blocks[] = {block_like(&w->b, NO_VALUES), block_like(&w->b, NO_VALUES)};
  for (int i = 0; i < COUNT_OF(blocks); i++)
    mlirRegionAppendOwnedBlock(mlirOperationGetRegion(w->function, 0), blocks[i]);
  ir_cond_branch(&w->b, condition, blocks[1], blocks[0]);
  builder_enter(&w->b, blocks[0]);
  ir_return(&w->b, VALUES(otherwise));
  builder_enter(&w->b, blocks[1]);
}

static MlirValue new_error(Wrapper *w, const char *message) {
  MlirOperation module = mlirOperationGetParentOperation(w->function);
  return ir_integer(&w->b, w->i32, add_error_code(module, w->b.location, message));
}

static MlirValue in_state(Wrapper *w, size_t place) {
  return ir_pointer_offset(&w->b, w->state, ir_index(&w->b, (int64_t)place));
}

static void copy_bytes(Wrapper *w, MlirValue to, MlirValue from, size_t count) {
  ir_call_external(&w->b, "memmove", w->pointer, VALUES(to, from, ir_index(&w->b, (int64_t)count)));
}

static MlirValue is_zero(Wrapper *w, MlirValue x) {
  return ir_compare(&w->b, EQUAL, x, ir_like(&w->b, x, 0));
}

static void write_word(Wrapper *w, size_t field, MlirValue value) {
  ir_store_value(&w->b, value, w->state, w->stream->layout.frame + field);
}

static MlirValue read_word(Wrapper *w, size_t field) {
  return ir_load_value(&w->b, w->index, w->state, w->stream->layout.frame + field);
}

// Parameters

// As C passes it: the address of an array, or the parts of a number.
typedef struct {
  MlirValue parts[2];
} Given;

static int count_parts(const Port *port) {
  return port->shape.rank ? 1 : part_count(port->element);
}

static MlirType type_of_part(const Wrapper *w, const Port *port) {
  return port->shape.rank ? w->pointer : storage_type(w->b.context, port->element);
}

static Given given_as_argument(Wrapper *w, const Port *port) {
  Given given = {0};
  for (int i = 0; i < count_parts(port); i++)
    given.parts[i] = add_argument(w, type_of_part(w, port));
  return given;
}

static size_t place_of_part(const Wrapper *w, int parameter, int part) {
  DspElement element = w->stream->setup.parameters[parameter].element;
  return w->stream->layout.parameters[parameter] +
         (size_t)part * dsp_element_size(component_of(element));
}

static Given given_before(Wrapper *w, int parameter) {
  const Port *port = &w->stream->setup.parameters[parameter];
  Given given = {0};
  for (int i = 0; i < count_parts(port); i++) {
    size_t place = place_of_part(w, parameter, i);
    given.parts[i] = port->shape.rank
                         ? in_state(w, place)
                         : ir_pointer_load(&w->b, type_of_part(w, port), w->state, place);
  }
  return given;
}

static void keep_parameter(Wrapper *w, int parameter, Given given) {
  const Port *port = &w->stream->setup.parameters[parameter];
  if (port->shape.rank)
    copy_bytes(w, in_state(w, place_of_part(w, parameter, 0)), given.parts[0], size_of(port));
  for (int i = 0; !port->shape.rank && i < count_parts(port); i++)
    ir_pointer_store(&w->b, given.parts[i], w->state, place_of_part(w, parameter, i));
}

static void keep_default(Wrapper *w, int parameter) {
  const Port *port = &w->stream->setup.parameters[parameter];
  Shape bytes = {1, {(int64_t)size_of(port)}};
  void *data = arena_alloc(w->arena, size_of(port));
  for (int64_t i = 0; i < shape_size(&port->shape); i++)
    scalar_store(port->element, data, i, dense_element(port->fallback, i));
  MlirValue table = ir_constant_buffer(
      &w->b, mlirOperationGetParentOperation(w->function),
      arena_format(w->arena, "default.%d", parameter),
      dense_attribute(array_type(element_type(w->b.context, DSP_I8), &bytes), data));
  copy_bytes(w, in_state(w, place_of_part(w, parameter, 0)), ir_buffer_to_pointer(&w->b, table),
             size_of(port));
}

// With the parameters of the state, except that `changed` is as given, unless it is ABSENT. The
// results go where the first is at `target`.
static MlirValue call_setup(Wrapper *w, int changed, Given given, size_t target) {
  const CInterface *setup = &w->stream->setup;
  const StateLayout *layout = &w->stream->layout;
  MlirValue *arguments = NULL;
  for (int scalars = 0; scalars < 2; scalars++) {
    for (int i = 0; i < setup->parameter_count; i++) {
      const Port *port = &setup->parameters[i];
      if ((port->shape.rank == 0) != scalars)
        continue;
      Given value = i == changed ? given : given_before(w, i);
      if (scalars && bits_of(port->element) == 1)
        value.parts[0] = ir_not(&w->b, is_zero(w, value.parts[0]));
      append_values(&arguments, (Values){value.parts, count_parts(port)});
    }
  }
  for (int i = 0; i < setup->result_count; i++)
    arrput(arguments, in_state(w, target + layout->tuned[i] - layout->tuned[0]));
  arrput(arguments, in_state(w, layout->setup_work));
  MlirValue code = ir_call_external(&w->b, setup->name, w->i32, values_of(arguments));
  arrfree(arguments);
  return code;
}

const char *setter_name(Arena *arena, const CStream *stream, const Port *parameter) {
  return c_identifier(arena, arena_format(arena, "%s_set_%s", stream->name, parameter->name));
}

bool is_frozen(const CStream *stream, int parameter) {
  return stream->frozen != ABSENT && (stream->frozen & parameter_set_of(parameter));
}

static void add_setter(Wrapper *w, int parameter) {
  const StateLayout *layout = &w->stream->layout;
  const Port *port = &w->stream->setup.parameters[parameter];
  begin_function(w, setter_name(w->arena, w->stream, port), true);
  Given given = given_as_argument(w, port);
  if (is_frozen(w->stream, parameter)) {
    MlirValue refusal = new_error(
        w, arena_format(w->arena,
                        "'%s' sizes the state, so it cannot change once the stream has started",
                        port->name));
    return_unless(w, is_zero(w, read_word(w, offsetof(DspFrame, resume))), refusal);
  }
  MlirValue code = call_setup(w, parameter, given, layout->trial);
  return_unless(w, is_zero(w, code), code);
  keep_parameter(w, parameter, given);
  copy_bytes(w, in_state(w, layout->tuned[0]), in_state(w, layout->trial), layout->tuned_size);
  end_function(w, VALUES(code));
}

// Running

static MlirValue read_status(Wrapper *w) {
  return ir_pointer_load(&w->b, w->i32, w->state, STATUS_PLACE);
}

static void add_init(Wrapper *w) {
  const CInterface *setup = &w->stream->setup;
  begin_function(w, named(w, "init"), true);
  for (size_t field = 0; field < offsetof(DspFrame, components); field += sizeof(int64_t))
    write_word(w, field, ir_index(&w->b, 0));
  for (int i = 0; i < setup->parameter_count; i++) {
    if (setup->parameters[i].fallback.ptr)
      keep_default(w, i);
    else
      keep_parameter(w, i, given_as_argument(w, &setup->parameters[i]));
  }
  MlirValue status = setup->name ? call_setup(w, ABSENT, (Given){0}, w->stream->layout.tuned[0])
                                 : ir_integer(&w->b, w->i32, RUNNING);
  ir_pointer_store(&w->b, status, w->state, STATUS_PLACE);
  end_function(w, NO_VALUES);
}

static void add_max_output(Wrapper *w) {
  Builder *b = &w->b;
  int64_t outputs = stream_fact(w->stream->function, BOUND_OUTPUTS);
  int64_t inputs = stream_fact(w->stream->function, BOUND_INPUTS);
  int64_t extra = stream_fact(w->stream->function, BOUND_EXTRA);
  int64_t burst = stream_fact(w->stream->function, BOUND_BURST);
  begin_function(w, named(w, "max_output"), false);
  MlirValue n = add_argument(w, w->index);
  MlirValue rounds = ir_binary(b, OP_DIVUI, n, ir_index(b, inputs));
  MlirValue rest = ir_sub(b, n, ir_times(b, rounds, inputs));
  rest = ir_binary(b, OP_DIVUI, ir_plus(b, ir_times(b, rest, outputs), inputs - 1),
                   ir_index(b, inputs));
  MlirValue count = ir_plus(b, ir_add(b, ir_times(b, rounds, outputs), rest), extra);
  if (burst != ABSENT)
    count = ir_times(b, ir_binary(b, OP_DIVUI, count, ir_index(b, burst)), burst);
  uint64_t limit = outputs ? (UINT64_MAX - (uint64_t)extra) / (uint64_t)outputs : UINT64_MAX;
  MlirValue fits = ir_compare_unsigned(b, LESS, rounds, ir_index(b, (int64_t)limit));
  end_function(w, VALUES(outputs ? ir_select(b, fits, count, ir_index(b, -1)) : count));
}

static MlirValue status_after(Wrapper *w, MlirValue code) {
  Builder *b = &w->b;
  MlirValue overrun = new_error(w, "the stream has more output than its bound allows");
  MlirValue pause = read_word(w, offsetof(DspFrame, pause));
  MlirValue status = ir_select(b, ir_compare(b, EQUAL, pause, ir_index(b, DSP_NEEDS_ROOM)), overrun,
                               ir_integer(b, w->i32, ENDED));
  status = ir_select(b, ir_compare(b, EQUAL, pause, ir_index(b, DSP_NEEDS_INPUT)),
                     ir_integer(b, w->i32, RUNNING), status);
  return ir_select(b, is_zero(w, code), status, code);
}

static MlirValue call_step(Wrapper *w, int section, MlirValue frame) {
  const CInterface *steps = w->stream->steps;
  const StateLayout *layout = &w->stream->layout;
  const size_t *tuned = layout->tuned;
  for (int i = 0; i < section; i++)
    tuned += steps[i].parameter_count;
  MlirValue *arguments = NULL;
  for (int i = 0; i < steps[section].parameter_count; i++)
    arrput(arguments, in_state(w, tuned[i]));
  arrput(arguments, in_state(w, layout->step_work[section]));
  arrput(arguments, frame);
  MlirValue code = ir_call_external(&w->b, steps[section].name, w->i32, values_of(arguments));
  arrfree(arguments);
  return code;
}

// A DspStep, whose arguments are the state.
static void add_section_entry(Wrapper *w, int section) {
  begin_function(w, w->stream->section_entries[section], false);
  add_argument(w, w->pointer);
  w->state = add_argument(w, w->pointer);
  add_argument(w, w->pointer);
  end_function(w, VALUES(call_step(w, section, add_argument(w, w->pointer))));
}

static MlirValue call_steps(Wrapper *w) {
  Builder *b = &w->b;
  MlirValue frame = in_state(w, w->stream->layout.frame);
  if (!w->stream->pipeline)
    return call_step(w, 0, frame);
  MlirValue code =
      ir_call_external(b, w->stream->pipeline, w->i32,
                       VALUES(w->state, in_state(w, w->stream->layout.section_frames), frame));
  MlirValue lacks_memory = ir_compare(b, EQUAL, code, ir_like(b, code, DSP_QUEUE_TOO_LARGE));
  return ir_select(b, lacks_memory, new_error(w, "out of memory for the queues between threads"),
                   code);
}

// size_t run(state, n), which offers n items where the frame says, so that the step has one caller.
static const char *add_run(Wrapper *w) {
  Builder *b = &w->b;
  begin_function(w, arena_format(w->arena, "%s.run", w->stream->name), true);
  function_make_internal(w->function);
  MlirValue n = add_argument(w, w->index);
  MlirValue zero = ir_index(b, 0);
  return_unless(w, is_zero(w, read_status(w)), zero);
  MlirValue room = ir_call_external(b, named(w, "max_output"), w->index, VALUES(n));
  write_word(w, offsetof(DspFrame, origin), ir_address_of(b, w->state));
  write_word(w, offsetof(DspFrame, taken), zero);
  write_word(w, offsetof(DspFrame, offered), n);
  write_word(w, offsetof(DspFrame, written), zero);
  write_word(w, offsetof(DspFrame, room), ir_binary(b, OP_MINUI, room, ir_index(b, INT64_MAX)));
  ir_pointer_store(b, status_after(w, call_steps(w)), w->state, STATUS_PLACE);
  end_function(w, VALUES(read_word(w, offsetof(DspFrame, written))));
  return function_name(w->function);
}

static void take_pointers(Wrapper *w, int first, int count) {
  for (int i = first; i < first + count; i++)
    write_word(w, offsetof(DspFrame, components) + (size_t)i * sizeof(void *),
               add_argument(w, w->pointer));
}

static void add_process_and_flush(Wrapper *w) {
  const int *counts = w->stream->item_counts;
  const char *run = add_run(w);
  begin_function(w, named(w, "process"), true);
  take_pointers(w, 0, counts[0]);
  MlirValue n = add_argument(w, w->index);
  take_pointers(w, counts[0], counts[1]);
  end_function(w, VALUES(ir_call_external(&w->b, run, w->index, VALUES(w->state, n))));

  begin_function(w, named(w, "flush"), true);
  take_pointers(w, counts[0], counts[1]);
  write_word(w, offsetof(DspFrame, has_ended), ir_index(&w->b, true));
  n = ir_index(&w->b, 0);
  end_function(w, VALUES(ir_call_external(&w->b, run, w->index, VALUES(w->state, n))));
}

void finish_c_stream(Arena *arena, MlirOperation module, CStream *stream) {
  MlirContext context = mlirOperationGetContext(module);
  stream->layout = lay_out(arena, stream);
  Wrapper w = {.arena = arena,
               .stream = stream,
               .i32 = element_type(context, DSP_I32),
               .index = mlirIndexTypeGet(context),
               .pointer = pointer_type(context)};
  begin_function(&w, named(&w, "state_size"), false);
  end_function(&w, VALUES(ir_index(&w.b, (int64_t)stream->layout.size)));
  add_init(&w);
  add_max_output(&w);
  for (int i = 0; stream->pipeline && i < stream->section_count; i++)
    add_section_entry(&w, i);
  add_process_and_flush(&w);
  begin_function(&w, named(&w, "status"), true);
  end_function(&w, VALUES(read_status(&w)));
  for (int i = 0; i < stream->setup.parameter_count; i++)
    add_setter(&w, i);
}
