#include "lib/runtime/graph_call.h"

#include "lib/files/signal.h"
#include "lib/runtime/engine.h"
#include "lib/runtime/heap.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
  const DspSubject *subject;
  DspCall *call;
  bool is_function;
  const DspArray *arguments;
  DspArray *results;
  int64_t *read; // for each argument: how many of its tokens
} Tokens;

static int64_t token_size(const Tokens *tokens, const DspArray *array) {
  return tokens->is_function ? dsp_array_bytes(array) : dsp_row_bytes(array);
}

static int64_t read_argument(void *context, int32_t input, int64_t most, const void **first) {
  Tokens *tokens = context;
  const DspArray *argument = &tokens->arguments[input];
  int64_t *read = &tokens->read[input];
  int64_t count = dsp_least(most, (tokens->is_function ? 1 : argument->shape[0]) - *read);
  if (count > 0)
    *first = (const char *)argument->data + (*read * token_size(tokens, argument));
  *read += count;
  return count;
}

static bool write_result(void *context, int32_t output, const void *first, int64_t count) {
  Tokens *tokens = context;
  DspArray *result = &tokens->results[output];
  int64_t size = token_size(tokens, result);
  int64_t held = tokens->is_function ? 0 : result->shape[0] * size;
  result->data = dsp_heap_extend(tokens->call, output, held, held + (count * size));
  if (!result->data)
    return DSP_NO_MEMORY(tokens->subject);
  memcpy((char *)result->data + held, first, (size_t)(count * size));
  if (!tokens->is_function)
    result->shape[0] += count;
  return true;
}

static bool begin_results(Tokens *tokens, const DspGraph *graph) {
  bool ok = true;
  for (const DspChannel *c = graph->channels; c < graph->channels + graph->channel_count; c++) {
    const DspActor *end = &graph->actors[c->to.actor];
    if (end->kind != DSP_GRAPH_OUTPUT)
      continue;
    DspArray *result = &tokens->results[end->boundary];
    if (tokens->is_function)
      memcpy(result->shape, c->token.shape, sizeof c->token.shape);
    else
      result->shape[0] = 0;
    result->data = dsp_heap_extend(tokens->call, end->boundary, 0, 0);
    ok = ok && result->data;
  }
  return ok;
}

bool dsp_call_graph(const DspSubject *subject, DspBackEnd back_end, const DspProgram *program,
                    DspCall *call, const DspArray *arguments, DspArray *results) {
  Tokens tokens = {
      subject,   call,    program->signature.kind == DSP_FUNCTION,
      arguments, results, calloc((size_t)program->graph->input_count + 1, sizeof(int64_t))};
  DspEngine engine = {.program = program,
                      .io = {&tokens, read_argument, write_result},
                      .subject = *subject,
                      .iterations = 1};
  bool ok = tokens.read && begin_results(&tokens, program->graph)
                ? dsp_engine_run(&engine, back_end)
                : DSP_NO_MEMORY(subject);
  dsp_engine_close(&engine);
  free(tokens.read);
  return ok;
}
