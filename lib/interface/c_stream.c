#include "lib/interface/c_stream.h"

#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "lib/interface/size_type.h"
#include "lib/interface/wrapper.h"
#include "lib/narrow/narrow.h"
#include "lib/runtime/pipeline.h"

#include <stddef.h>

enum { RUNNING = 0, ENDED = 1 };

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

static const char *named(const Wrapper *w, const char *suffix) {
  return arena_format(w->arena, "%s_%s", w->stream->name, suffix);
}

static MlirValue read_status(Wrapper *w) {
  return ir_pointer_load(&w->b, w->i32, w->state, STATUS_PLACE);
}

static void add_init(Wrapper *w) {
  begin_wrapper(w, named(w, "init"), true);
  for (size_t field = 0; field < offsetof(DspFrame, components); field += sizeof(int64_t))
    write_field(w, field, ir_index(&w->b, 0));
  MlirValue status =
      w->stream->setup.name ? init_parameters(w) : ir_integer(&w->b, w->i32, RUNNING);
  ir_pointer_store(&w->b, status, w->state, STATUS_PLACE);
  end_wrapper(w, NO_VALUES);
}

static void add_max_output(Wrapper *w) {
  Builder *b = &w->b;
  int64_t outputs = stream_fact(w->stream->function, BOUND_OUTPUTS);
  int64_t inputs = stream_fact(w->stream->function, BOUND_INPUTS);
  int64_t extra = stream_fact(w->stream->function, BOUND_EXTRA);
  int64_t burst = stream_fact(w->stream->function, BOUND_BURST);
  begin_wrapper(w, named(w, "max_output"), false);
  MlirValue n = size_to_index(b, wrapper_argument(w, size_type(b)));
  MlirValue rounds = ir_binary(b, OP_DIVUI, n, ir_index(b, inputs));
  MlirValue rest = ir_sub(b, n, ir_times(b, rounds, inputs));
  rest = ir_binary(b, OP_DIVUI, ir_plus(b, ir_times(b, rest, outputs), inputs - 1),
                   ir_index(b, inputs));
  MlirValue count = ir_plus(b, ir_add(b, ir_times(b, rounds, outputs), rest), extra);
  if (burst != ABSENT)
    count = ir_times(b, ir_binary(b, OP_DIVUI, count, ir_index(b, burst)), burst);
  uint64_t limit = outputs ? (UINT64_MAX - (uint64_t)extra) / (uint64_t)outputs : UINT64_MAX;
  MlirValue fits = ir_compare_unsigned(b, LESS, rounds, ir_index(b, (int64_t)limit));
  end_wrapper(
      w, VALUES(index_to_size(b, outputs ? ir_select(b, fits, count, ir_index(b, -1)) : count)));
}

static MlirValue status_after(Wrapper *w, MlirValue code) {
  Builder *b = &w->b;
  MlirValue overrun = new_error(w, "the stream has more output than its bound allows");
  MlirValue pause = read_field(w, offsetof(DspFrame, pause));
  MlirValue status = ir_select(b, ir_compare(b, EQUAL, pause, ir_index(b, DSP_NEEDS_ROOM)), overrun,
                               ir_integer(b, w->i32, ENDED));
  status = ir_select(b, ir_compare(b, EQUAL, pause, ir_index(b, DSP_NEEDS_INPUT)),
                     ir_integer(b, w->i32, RUNNING), status);
  return ir_select(b, equals_zero(w, code), status, code);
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
  begin_wrapper(w, w->stream->section_entries[section], false);
  wrapper_argument(w, w->pointer);
  w->state = wrapper_argument(w, w->pointer);
  wrapper_argument(w, w->pointer);
  end_wrapper(w, VALUES(call_step(w, section, wrapper_argument(w, w->pointer))));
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

static void check_block_length(Wrapper *w, MlirValue n) {
  Builder *b = &w->b;
  MlirValue status = read_status(w);
  MlirValue is_refused =
      ir_and(b, equals_zero(w, status), ir_compare(b, GREATER, n, ir_index(b, MAX_NARROW_INPUT)));
  ir_pointer_store(b, ir_select(b, is_refused, new_error(w, TOO_LONG_INPUT), status), w->state,
                   STATUS_PLACE);
}

// size_t run(state, n), which offers n items where the frame says, so that the step has one caller.
static const char *add_run(Wrapper *w) {
  Builder *b = &w->b;
  begin_wrapper(w, arena_format(w->arena, "%s.run", w->stream->name), true);
  function_make_internal(w->function);
  MlirValue size = wrapper_argument(w, size_type(b));
  MlirValue n = size_to_index(b, size);
  MlirValue zero = ir_index(b, 0);
  if (has_narrow_sizes(b))
    check_block_length(w, n);
  return_unless(w, equals_zero(w, read_status(w)), index_to_size(b, zero));
  MlirValue room =
      size_to_index(b, ir_call_external(b, named(w, "max_output"), size_type(b), VALUES(size)));
  int64_t most_room = has_narrow_sizes(b) ? MAX_NARROW_LENGTH : INT64_MAX;
  write_field(w, offsetof(DspFrame, origin), ir_address_of(b, w->state));
  write_field(w, offsetof(DspFrame, taken), zero);
  write_field(w, offsetof(DspFrame, offered), n);
  write_field(w, offsetof(DspFrame, written), zero);
  write_field(w, offsetof(DspFrame, room), ir_binary(b, OP_MINUI, room, ir_index(b, most_room)));
  ir_pointer_store(b, status_after(w, call_steps(w)), w->state, STATUS_PLACE);
  end_wrapper(w, VALUES(index_to_size(b, read_field(w, offsetof(DspFrame, written)))));
  return function_name(w->function);
}

static void take_pointers(Wrapper *w, int first, int count) {
  for (int i = first; i < first + count; i++)
    write_field(w, offsetof(DspFrame, components) + (size_t)i * sizeof(void *),
                wrapper_argument(w, w->pointer));
}

static void add_process_and_flush(Wrapper *w) {
  const int *counts = w->stream->item_counts;
  const char *run = add_run(w);
  begin_wrapper(w, named(w, "process"), true);
  take_pointers(w, 0, counts[0]);
  MlirValue n = wrapper_argument(w, size_type(&w->b));
  take_pointers(w, counts[0], counts[1]);
  end_wrapper(w, VALUES(ir_call_external(&w->b, run, type_of(n), VALUES(w->state, n))));

  begin_wrapper(w, named(w, "flush"), true);
  take_pointers(w, counts[0], counts[1]);
  write_field(w, offsetof(DspFrame, has_ended), ir_index(&w->b, true));
  n = ir_like(&w->b, n, 0);
  end_wrapper(w, VALUES(ir_call_external(&w->b, run, type_of(n), VALUES(w->state, n))));
}

void finish_c_stream(Arena *arena, MlirOperation module, CStream *stream) {
  MlirContext context = mlirOperationGetContext(module);
  stream->layout = lay_out_state(arena, stream);
  Wrapper w = {.arena = arena,
               .stream = stream,
               .i32 = element_type(context, DSP_I32),
               .index = mlirIndexTypeGet(context),
               .pointer = pointer_type(context)};
  begin_wrapper(&w, named(&w, "state_size"), false);
  end_wrapper(&w, VALUES(ir_integer(&w.b, size_type(&w.b), (int64_t)stream->layout.size)));
  add_init(&w);
  add_max_output(&w);
  for (int i = 0; stream->pipeline && i < stream->section_count; i++)
    add_section_entry(&w, i);
  add_process_and_flush(&w);
  begin_wrapper(&w, named(&w, "status"), true);
  end_wrapper(&w, VALUES(read_status(&w)));
  for (int i = 0; i < stream->setup.parameter_count; i++)
    add_setter(&w, i);
}
