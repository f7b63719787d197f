// Calls a function that has become a graph: each argument is one token, and so is each result.
#include "lib/runtime/engine.h"
#include "lib/runtime/job_state.h"
#include "lib/runtime/support.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const DspSubject *subject;
  DspCall *call;
  const DspArray *arguments;
  DspArray *results;
  bool *is_read; // for each argument
} Tokens;

static int64_t read_argument(void *context, int32_t input, int64_t most, const void **token) {
  (void)most;
  Tokens *tokens = context;
  bool is_new = !tokens->is_read[input];
  tokens->is_read[input] = true;
  *token = tokens->arguments[input].data;
  return is_new;
}

static bool write_result(void *context, int32_t output, const void *token, int64_t count) {
  (void)count;
  Tokens *tokens = context;
  DspArray *result = &tokens->results[output];
  size_t size = (size_t)dsp_array_count(result) * dsp_element_size(result->element);
  result->data = dsp_reserve(tokens->call, output, (int64_t)size, 1);
  if (!result->data)
    return DSP_NO_MEMORY(tokens->subject);
  memcpy(result->data, token, size);
  return true;
}

bool dsp_job_call_graph(const DspJob *job, const DspProgram *program, DspCall *call,
                        const DspArray *arguments, DspArray *results) {
  const DspGraph *graph = program->graph;
  for (const DspChannel *c = graph->channels; c < graph->channels + graph->channel_count; c++)
    if (graph->actors[c->to.actor].kind == DSP_GRAPH_OUTPUT)
      memcpy(results[graph->actors[c->to.actor].boundary].shape, c->token.shape,
             sizeof c->token.shape);
  Tokens tokens = {&job->subject, call, arguments, results,
                   calloc((size_t)graph->input_count + 1, sizeof(bool))};
  DspEngine engine = {.program = program,
                      .io = {&tokens, read_argument, write_result},
                      .subject = job->subject,
                      .iterations = 1};
  bool ok = tokens.is_read ? dsp_job_run_engine(job, &engine) : DSP_NO_MEMORY(&job->subject);
  dsp_engine_close(&engine);
  free(tokens.is_read);
  return ok;
}
