// Runs a stream on a client's blocks. Its output goes straight into the results, which grow.
#include "lib/api/calls.h"

#include "lib/files/signal.h"
#include "lib/runtime/heap.h"
#include "lib/runtime/stream_state.h"
#include "lib/runtime/support.h"

#include <stdlib.h>
#include <string.h>

// The output is first given the size of the input and a margin, or a block if there is no input.
enum { MARGIN_BYTES = 1 << 10, SOURCE_BLOCK_BYTES = 1 << 16 };

struct DspoptStream {
  DspStreamState state;
  DspSubject subject;
  DspoptStatus status;
  bool is_source;    // it never takes
  DspCall copies;    // whose heap holds the values that are not streamed
  DspArray values[]; // one for each parameter
};

// How far a call takes the stream.
typedef enum { ONE_BLOCK, TO_THE_END } Reach;

static bool keep_arguments(DspoptStream *stream) {
  const DspSignature *signature = &stream->state.program->signature;
  DspArray *argument = stream->state.arguments;
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    if (signature->parameters[i].is_streamed)
      continue;
    const DspArray *value = &stream->values[i];
    *argument = *value;
    argument->data = dsp_reserve(&stream->copies, i, dsp_array_bytes(value), 1);
    if (!argument->data)
      return DSP_NO_MEMORY(&stream->subject);
    if (value->data)
      memcpy(argument->data, value->data, (size_t)dsp_array_bytes(value));
    argument++;
  }
  return true;
}

// It lacks its values. NULL after an error.
static DspoptStream *new_stream(const DspProgram *program) {
  const DspSignature *signature = &program->signature;
  DspSubject subject = subject_of_program(program);
  DspoptStream *stream =
      calloc(1, sizeof *stream + ((size_t)signature->parameter_count * sizeof(DspArray)));
  if (!stream || !dsp_stream_open(&stream->state, program)) {
    DSP_REPORT_ERROR(&subject, "out of memory");
    dspopt_stream_close(stream);
    return NULL;
  }
  stream->subject = subject;
  stream->is_source = true;
  for (int32_t i = 0; i < signature->parameter_count; i++)
    stream->is_source &= !signature->parameters[i].is_streamed ||
                         (signature->kind == DSP_STREAM && signature->parameters[i].value.data);
  return stream;
}

// Returns the bytes of the blocks, or -1 after an error.
static int64_t offer_blocks(DspoptStream *stream) {
  const DspSignature *signature = &stream->state.program->signature;
  DspFrame *frame = stream->state.frame;
  const char *first = NULL;
  void **component = frame->components;
  int64_t length = 0, bytes = 0;
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    const char *name = signature->parameters[i].name;
    const DspArray *block = &stream->values[i];
    if (!signature->parameters[i].is_streamed)
      continue;
    if (first && block->shape[0] != length) {
      DSP_REPORT_ERROR(&stream->subject,
                       "the inputs' lengths differ: '%s' has %jd and '%s' has %jd", first,
                       (intmax_t)length, name, (intmax_t)block->shape[0]);
      return -1;
    }
    first = first ? first : name;
    length = block->shape[0];
    bytes += dsp_array_bytes(block);
    *component++ = block->data;
  }
  frame->taken = 0;
  frame->offered = length;
  return bytes;
}

// In bytes, for each result.
static const int64_t *output_sizes(const DspProgram *program) {
  const DspSection *last = &program->sections[program->section_count - 1];
  return last->item_sizes + last->input_count;
}

static bool make_room(DspoptStream *stream, Results *results, int64_t room) {
  const DspProgram *program = stream->state.program;
  DspFrame *frame = stream->state.frame;
  for (int i = 0; i < results->shown.count; i++) {
    int64_t size = output_sizes(program)[i], bytes = 0;
    void *data = __builtin_mul_overflow(room, size, &bytes)
                     ? NULL
                     : dsp_heap_extend(&results->call, i, frame->written * size, bytes);
    if (!data)
      return DSP_NO_MEMORY(&stream->subject);
    frame->components[program->sections[0].input_count + i] = results->arrays[i].data = data;
  }
  frame->room = room;
  return true;
}

static int64_t first_room(const DspoptStream *stream, int64_t input_bytes) {
  const DspProgram *program = stream->state.program;
  int64_t item_bytes = 0;
  for (int32_t i = 0; i < program->signature.result_count; i++)
    item_bytes += output_sizes(program)[i];
  int64_t bytes = stream->is_source ? SOURCE_BLOCK_BYTES : input_bytes + MARGIN_BYTES;
  return bytes / (item_bytes > 0 ? item_bytes : 1);
}

static bool step_through(DspoptStream *stream, Results *results, Reach reach) {
  DspFrame *frame = stream->state.frame;
  while (!dsp_stream_is_over(&stream->state)) {
    dsp_stream_step(&stream->state);
    if (!dsp_stream_check(&stream->state, &stream->subject))
      return false;
    bool is_starved = frame->pause == DSP_NEEDS_INPUT;
    if (reach == ONE_BLOCK && (is_starved || (stream->is_source && frame->written > 0)))
      break;
    if (is_starved)
      frame->has_ended = true;
    else if (frame->pause == DSP_NEEDS_ROOM &&
             !make_room(stream, results, (2 * frame->written) + frame->needed))
      return false;
  }
  return true;
}

// A stream emits items one after another, but a function's result may have time on a later axis.
static bool shape_result(const DspoptStream *stream, Results *results, int index) {
  DspArray *array = &results->arrays[index];
  int64_t items = stream->state.frame->written, rows = 1;
  int32_t axis = 0;
  for (; array->shape[axis] != DSP_DYNAMIC; axis++)
    rows *= array->shape[axis];
  array->shape[axis] = items;
  if (rows <= 1 || items <= 1)
    return true;
  int64_t size = output_sizes(stream->state.program)[index] / rows;
  char *data = dsp_reserve(&results->call, results->shown.count + index, rows * items, size);
  if (!data)
    return DSP_NO_MEMORY(&stream->subject);
  for (int64_t row = 0; row < rows; row++)
    dsp_copy_strided(data + (row * items * size), 1, (const char *)array->data + (row * size),
                     (size_t)rows, (size_t)items, (size_t)size);
  array->data = data;
  return true;
}

static DspoptResults *collect(DspoptStream *stream, int64_t input_bytes, Reach reach) {
  Results *results = new_results(stream->state.program);
  stream->state.frame->written = 0;
  bool ok = results && make_room(stream, results, first_room(stream, input_bytes)) &&
            (stream->status == DSPOPT_ENDED || step_through(stream, results, reach));
  for (int i = 0; ok && i < results->shown.count; i++)
    ok = shape_result(stream, results, i);
  if (!ok)
    stream->status = DSPOPT_FAILED;
  else if (dsp_stream_is_over(&stream->state))
    stream->status = DSPOPT_ENDED;
  return results ? finish_results(results, ok) : NULL;
}

static DspoptResults *feed(DspoptStream *stream, Reach reach) {
  int64_t bytes = offer_blocks(stream);
  return bytes >= 0 ? collect(stream, bytes, reach) : NULL;
}

DspoptResults *run_whole_stream(const DspProgram *program, const DspArray *values) {
  DspoptStream *stream = new_stream(program);
  if (!stream)
    return NULL;
  memcpy(stream->values, values, (size_t)program->signature.parameter_count * sizeof *values);
  DspoptResults *results = keep_arguments(stream) ? feed(stream, TO_THE_END) : NULL;
  dspopt_stream_close(stream);
  return results;
}

static bool is_stream_program(const DspProgram *program) {
  DspSubject subject = subject_of_program(program);
  return program->section_count > 0 ||
         DSP_FAILURE(&subject, "%s",
                     program->graph
                         ? "a graph takes its inputs whole, so it can be called but not streamed"
                         : "the program is a function; dspopt_jit_stream makes a stream of one");
}

DspoptStream *dspopt_stream_open(const DspProgram *program, const DspoptArgument *arguments,
                                 int count) {
  DspoptStream *stream = program && is_stream_program(program) ? new_stream(program) : NULL;
  if (stream && bind_arguments(program, UNSTREAMED_PARAMETERS, arguments, count, stream->values) &&
      keep_arguments(stream))
    return stream;
  dspopt_stream_close(stream);
  return NULL;
}

static bool can_go_on(const DspoptStream *stream) {
  return stream && (stream->status != DSPOPT_FAILED ||
                    DSP_FAILURE(&stream->subject, "the stream has failed, and cannot go on"));
}

DspoptResults *dspopt_stream_process(DspoptStream *stream, const DspoptArgument *blocks,
                                     int count) {
  return can_go_on(stream) && bind_arguments(stream->state.program, STREAMED_PARAMETERS, blocks,
                                             count, stream->values)
             ? feed(stream, ONE_BLOCK)
             : NULL;
}

DspoptResults *dspopt_stream_flush(DspoptStream *stream) {
  if (!can_go_on(stream))
    return NULL;
  if (stream->is_source) // it would not notice the end of its input
    stream->status = DSPOPT_ENDED;
  return collect(stream, 0, TO_THE_END);
}

DspoptStatus dspopt_stream_status(const DspoptStream *stream) {
  return stream ? stream->status : DSPOPT_FAILED;
}

void dspopt_stream_close(DspoptStream *stream) {
  if (!stream)
    return;
  dsp_stream_close(&stream->state);
  dsp_heap_release(&stream->copies);
  free(stream);
}
