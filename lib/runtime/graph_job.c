// Runs a graph between a job's files. Each input and each output goes at its own pace.
#include "lib/runtime/engine.h"
#include "lib/runtime/sink.h"

#include <stdlib.h>

// Its signal holds all of it, or the latest rows of its reader.
typedef struct {
  const DspSignal *signal;
  DspReader *reader;
  int64_t used, rows;
} Source;

typedef struct {
  const DspJob *job;
  Source *sources;
  DspSink sink;
  DspQueue *held; // for each output: without files, all but the first are printed at the end
  bool is_abandoned;
} Boundary;

static int64_t read_tokens(void *context, int32_t input, int64_t most, const void **tokens) {
  Source *source = &((Boundary *)context)->sources[input];
  if (source->used == source->rows && source->reader) {
    if (!dsp_reader_read_rows(source->reader, most))
      return -1;
    source->used = 0;
    source->rows = source->signal->channel.shape[0];
  }
  int64_t count = dsp_least(most, source->rows - source->used);
  if (count > 0)
    *tokens = (const char *)source->signal->channel_data[0] +
              (source->used * dsp_row_bytes(&source->signal->channel));
  source->used += count;
  return count;
}

static bool write_tokens(void *context, int32_t output, const void *tokens, int64_t count) {
  Boundary *boundary = context;
  if (output > 0 && boundary->job->outputs.count == 0) {
    boundary->held[output].token_size = dsp_row_bytes(&boundary->sink.results[output].channel);
    return dsp_queue_push(&boundary->held[output], tokens, count) ||
           DSP_NO_MEMORY(&boundary->job->subject);
  }
  bool ok = dsp_sink_deliver_one(&boundary->sink, output, tokens, count);
  boundary->is_abandoned = ok && dsp_sink_is_abandoned(&boundary->sink);
  return ok && !boundary->is_abandoned;
}

static bool find_sources(Boundary *boundary, const DspSignature *signature) {
  const DspJob *job = boundary->job;
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    const char *name = signature->parameters[i].name;
    int32_t parameter = dsp_job_find_parameter(job, name);
    const DspSignal *signal = &job->values[parameter];
    if (signal->channel_count > 1)
      return DSP_FAILURE(
          &job->subject,
          "'%s' has %d channels, but a graph runs once; pick one with %s=FILE:CHANNEL, "
          "or give its tokens an axis of that length",
          name, signal->channel_count, name);
    DspReader *reader = job->readers[parameter];
    boundary->sources[i] = (Source){signal, reader, .rows = reader ? 0 : signal->channel.shape[0]};
  }
  return true;
}

static bool run_between(Boundary *boundary, const DspProgram *program) {
  const DspJob *job = boundary->job;
  DspEngine engine = {.program = program,
                      .io = {boundary, read_tokens, write_tokens},
                      .subject = job->subject,
                      .iterations = job->iterations > 0 ? job->iterations : 1};
  bool ok = dsp_engine_run(&engine, job->back_end);
  dsp_engine_close(&engine);
  for (int32_t i = 0; i < program->signature.result_count; i++) {
    DspQueue *held = &boundary->held[i];
    ok = ok && (held->count == 0 ||
                dsp_sink_deliver_one(&boundary->sink, i, dsp_queue_front(held), held->count));
    dsp_queue_release(held);
  }
  return ok || boundary->is_abandoned;
}

bool dsp_job_run_graph(const DspJob *job, const DspProgram *program) {
  const DspSignature *signature = &program->signature;
  Boundary boundary = {job, calloc((size_t)signature->parameter_count + 1, sizeof(Source)),
                       .held = calloc((size_t)signature->result_count + 1, sizeof(DspQueue))};
  bool ok = boundary.sources && boundary.held ? find_sources(&boundary, signature)
                                              : DSP_NO_MEMORY(&job->subject);
  if (ok) {
    ok = dsp_sink_open(&boundary.sink, job, signature) && run_between(&boundary, program);
    ok = dsp_sink_close(&boundary.sink, ok);
  }
  free(boundary.sources);
  free(boundary.held);
  return ok;
}
