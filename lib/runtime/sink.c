// Writes or prints a stream's items, in the form in which outputs.c does whole results.
#include "lib/runtime/sink.h"

#include "lib/runtime/support.h"

#include <stdio.h>
#include <stdlib.h>

static bool create_result(DspSink *sink, int32_t index) {
  const DspJob *job = sink->job;
  DspSignal *result = &sink->results[index];
  result->channel = sink->signature->results[index].value;
  if (job->channel_count > 1 && result->channel.rank == DSP_MAX_RANK)
    return DSP_FAILURE(&job->subject, "result %d has too many axes to gain one of channels",
                       index + 1);
  return dsp_signal_create(result, job->channel_count, &job->subject);
}

bool dsp_sink_open(DspSink *sink, const DspJob *job, const DspSignature *signature) {
  *sink = (DspSink){.job = job,
                    .signature = signature,
                    .results = calloc((size_t)signature->result_count + 1, sizeof(DspSignal))};
  bool ok = sink->results || DSP_NO_MEMORY(&job->subject);
  for (int32_t i = 0; ok && i < signature->result_count; i++)
    ok = create_result(sink, i);
  if (!ok || job->outputs.count == 0)
    return ok;
  dsp_job_set_rates(job, signature, sink->results);
  return dsp_job_open_outputs(job, &sink->outputs, sink->results);
}

// A function's vector takes one line, however it was computed.
static bool prints_one_line(const DspSink *sink) {
  return sink->signature->kind == DSP_STREAMED_FUNCTION && sink->job->outputs.count == 0 &&
         sink->signature->result_count == 1 && dsp_signal_layout(sink->results).rank == 1;
}

bool dsp_sink_close(DspSink *sink, bool is_complete) {
  if (sink->has_printed || (is_complete && prints_one_line(sink)))
    putchar('\n');
  bool ok = is_complete && dsp_job_flush(sink->job);
  if (sink->outputs.writers)
    ok = dsp_job_close_outputs(sink->job, &sink->outputs, ok);
  for (int32_t i = 0; sink->results && i < sink->signature->result_count; i++)
    dsp_signal_release(&sink->results[i]);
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
    for (int32_t channel = 0; channel < result->channel_count; channel++) {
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
  for (int32_t i = 0; i < sink->signature->result_count; i++)
    sink->results[i].channel.shape[0] = count;
  bool ok = (job->outputs.count > 0 || count == 0 || print_items(sink, count)) && dsp_job_flush(job);
  for (int i = 0; ok && i < job->outputs.count; i++)
    ok = dsp_writer_append(sink->outputs.writers[i], &sink->results[i]);
  return ok;
}

bool dsp_sink_is_abandoned(const DspSink *sink) {
  bool is_abandoned = sink->job->outputs.count > 0;
  for (int i = 0; is_abandoned && i < sink->job->outputs.count; i++)
    is_abandoned = dsp_writer_is_abandoned(sink->outputs.writers[i]);
  return is_abandoned;
}
