// Writes or prints a stream's items, in the form in which outputs.c does whole results.
#include "lib/runtime/sink.h"

#include "lib/runtime/support.h"

#include <stdio.h>
#include <stdlib.h>

// The type of rows that each hold what `type` has at one index of its axis of time.
static DspArray with_time_first(DspArray type) {
  for (int32_t axis = type.rank - 1; axis > 0; axis--) {
    if (type.shape[axis] == DSP_DYNAMIC) {
      type.shape[axis] = type.shape[axis - 1];
      type.shape[axis - 1] = DSP_DYNAMIC;
    }
  }
  return type;
}

static bool create_result(DspSink *sink, int32_t index) {
  const DspJob *job = sink->job;
  DspSignal *result = &sink->results[index];
  result->channel = sink->signature->results[index].value;
  if (job->channel_count > 1 && result->channel.rank == DSP_MAX_RANK)
    return DSP_FAILURE(&job->subject, "result %d has too many axes to gain one of channels",
                       index + 1);
  if (!dsp_signal_create(result, job->channel_count, &job->subject))
    return false;
  DspArray layout = dsp_signal_layout(result);
  if (layout.shape[0] == DSP_DYNAMIC)
    return true;
  DspSubject subject = dsp_job_output_subject(job, index);
  result->channel = with_time_first(result->channel);
  sink->spools[index] = dsp_spool_create(&layout, &subject);
  return sink->spools[index];
}

bool dsp_sink_open(DspSink *sink, const DspJob *job, const DspSignature *signature) {
  size_t count = (size_t)signature->result_count + 1;
  *sink = (DspSink){.job = job,
                    .signature = signature,
                    .results = calloc(count, sizeof(DspSignal)),
                    .spools = (DspSpool **)calloc(count, sizeof(DspSpool *))};
  bool ok = (sink->results && sink->spools) || DSP_NO_MEMORY(&job->subject);
  for (int32_t i = 0; ok && i < signature->result_count; i++)
    ok = create_result(sink, i);
  if (!ok || job->outputs.count == 0)
    return ok;
  dsp_job_set_rates(job, signature, sink->results);
  ok = dsp_job_begin_outputs(job, &sink->outputs);
  for (int i = 0; ok && i < job->outputs.count; i++)
    ok = sink->spools[i] || dsp_job_open_output(job, &sink->outputs, i, &sink->results[i]);
  return ok;
}

// A result that leaves its spool, for a writer or else for standard output.
typedef struct {
  DspArray layout;
  DspWriter *writer;
  int64_t column;
} Unspooling;

static bool write_elements(void *context, const void *elements, int64_t count) {
  const Unspooling *result = context;
  DspSignal piece = {.channel = {.shape = {count}, .rank = 1, .element = result->layout.element},
                     .channel_data = (void **)&elements,
                     .channel_count = 1};
  return dsp_writer_append(result->writer, &piece);
}

static bool print_elements(void *context, const void *elements, int64_t count) {
  Unspooling *result = context;
  DspElement element = result->layout.element;
  for (size_t i = 0; i < (size_t)count; i++) {
    dsp_print_elements((int32_t)element, 1,
                       (const char *)elements + (i * dsp_element_size(element)));
    result->column = (result->column + 1) % result->layout.shape[result->layout.rank - 1];
    putchar(result->column > 0 ? ' ' : '\n');
  }
  return true;
}

static bool empty_spool(DspSink *sink, int32_t index) {
  Unspooling result = {.layout = dsp_spool_layout(sink->spools[index])};
  if (sink->job->outputs.count == 0)
    return dsp_spool_visit(sink->spools[index], print_elements, &result);
  DspSignal model = {
      .channel = result.layout, .channel_count = 1, .rate = sink->results[index].rate};
  if (!dsp_job_open_output(sink->job, &sink->outputs, index, &model))
    return false;
  result.writer = sink->outputs.writers[index];
  return dsp_spool_visit(sink->spools[index], write_elements, &result);
}

// A function's vector takes one line, however it was computed.
static bool prints_one_line(const DspSink *sink) {
  return sink->signature->kind == DSP_STREAMED_FUNCTION && sink->job->outputs.count == 0 &&
         sink->signature->result_count == 1 && dsp_signal_layout(sink->results).rank == 1;
}

bool dsp_sink_close(DspSink *sink, bool is_complete) {
  if (sink->has_printed || (is_complete && prints_one_line(sink)))
    putchar('\n');
  int32_t count = sink->results && sink->spools ? sink->signature->result_count : 0;
  bool ok = is_complete;
  for (int32_t i = 0; ok && i < count; i++)
    ok = !sink->spools[i] || empty_spool(sink, i);
  ok = ok && dsp_job_flush(sink->job);
  if (sink->outputs.writers)
    ok = dsp_job_close_outputs(sink->job, &sink->outputs, ok);
  for (int32_t i = 0; i < count; i++) {
    dsp_signal_release(&sink->results[i]);
    dsp_spool_destroy(sink->spools[i]);
  }
  free((void *)sink->spools);
  free(sink->results);
  return ok;
}

bool dsp_sink_reserve(DspSink *sink, int64_t room) {
  if (room <= sink->room)
    return true;
  for (int32_t i = 0; i < sink->signature->result_count; i++) {
    int64_t count = 0;
    if (__builtin_mul_overflow(room, dsp_row_size(&sink->results[i].channel), &count))
      return DSP_NO_MEMORY(&sink->job->subject);
    if (!dsp_signal_reserve(&sink->results[i], count, &sink->job->subject))
      return false;
  }
  sink->room = room;
  return true;
}

// One line, with each channel of each component in turn.
static void print_item(const DspSink *sink, int64_t item) {
  for (int32_t i = 0; i < sink->signature->result_count; i++) {
    const DspSignal *result = &sink->results[i];
    DspElement element = result->channel.element;
    int64_t row = dsp_row_size(&result->channel);
    for (int32_t channel = 0; !sink->spools[i] && channel < result->channel_count; channel++) {
      if (i > 0 || channel > 0)
        putchar(' ');
      dsp_print_elements((int32_t)element, row,
                         (const char *)result->channel_data[channel] +
                             (item * dsp_row_bytes(&result->channel)));
    }
  }
  putchar('\n');
}

static bool print_items(DspSink *sink, int64_t count) {
  const DspArray *first = &sink->results[0].channel;
  if (prints_one_line(sink)) {
    if (sink->has_printed)
      putchar(' ');
    dsp_print_elements((int32_t)first->element, count, first->data);
    sink->has_printed = true;
  } else if (sink->signature->kind == DSP_STREAMED_FUNCTION && sink->signature->result_count == 1) {
    return dsp_job_print(sink->job, sink->results[0]);
  } else {
    for (int64_t item = 0; item < count; item++)
      print_item(sink, item);
  }
  return true;
}

bool dsp_sink_deliver(DspSink *sink, int64_t count) {
  const DspJob *job = sink->job;
  bool ok = dsp_job_flush(job);
  bool prints = false;
  for (int32_t i = 0; ok && count > 0 && i < sink->signature->result_count; i++) {
    DspSignal *result = &sink->results[i];
    result->channel.shape[0] = count;
    if (sink->spools[i])
      ok = dsp_spool_append(sink->spools[i], result);
    else if (job->outputs.count > 0)
      ok = dsp_writer_append(sink->outputs.writers[i], result);
    else
      prints = true;
  }
  return ok && (!prints || (print_items(sink, count) && dsp_job_flush(job)));
}

bool dsp_sink_deliver_one(DspSink *sink, int32_t index, const void *items, int64_t count) {
  DspSignal rows = sink->results[index];
  rows.channel.shape[0] = count;
  rows.channel.data = (void *)items;
  rows.channel_data = &rows.channel.data;
  if (sink->job->outputs.count > 0)
    return dsp_job_flush(sink->job) && dsp_writer_append(sink->outputs.writers[index], &rows);
  dsp_print((int32_t)rows.channel.element, 2, (int64_t[]){count, dsp_row_size(&rows.channel)},
            items);
  return dsp_job_flush(sink->job);
}

bool dsp_sink_is_abandoned(const DspSink *sink) {
  bool is_abandoned = sink->job->outputs.count > 0;
  for (int i = 0; is_abandoned && i < sink->job->outputs.count; i++)
    is_abandoned = !sink->spools[i] && dsp_writer_is_abandoned(sink->outputs.writers[i]);
  return is_abandoned;
}
