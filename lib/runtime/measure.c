// Runs a graph on one thread, and writes the mean time of each actor's firings as JSON.
#include "lib/runtime/engine.h"

#include "lib/files/staging.h"
#include "lib/runtime/job_state.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

int64_t dsp_nanoseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (now.tv_sec * INT64_C(1000000000)) + now.tv_nsec;
}

// The first call also pays for cold caches, fresh pages and plans, so it counts only if it is
// alone.
void dsp_stopwatch_add(DspStopwatch *watch, int64_t firings, int64_t nanoseconds) {
  if (++watch->calls == 2)
    watch->firings = watch->nanoseconds = 0;
  watch->firings += firings;
  watch->nanoseconds += nanoseconds;
}

static void print_string(const char *text, FILE *out) {
  fputc('"', out);
  for (; *text; text++)
    fprintf(out, (unsigned char)*text < ' ' || strchr("\"\\", *text) ? "\\u%04x" : "%c", *text);
  fputc('"', out);
}

static void print_times(const DspEngine *engine, FILE *out) {
  const char *separator = "";
  fputs("{\n  \"version\": 1,\n  \"nanoseconds\": {", out);
  for (int32_t i = 0; i < engine->graph->actor_count; i++) {
    const DspActor *actor = &engine->graph->actors[i];
    const DspStopwatch *watch = &engine->watches[i];
    if (actor->kind == DSP_ACTOR && watch->firings == 0)
      DSP_REPORT_WARNING(&engine->subject, "'%s' never fired, so it has no time", actor->name);
    if (watch->firings == 0)
      continue;
    fprintf(out, "%s\n    ", separator);
    print_string(actor->name, out);
    fprintf(out, ": %.2f", (double)watch->nanoseconds / (double)watch->firings);
    separator = ",";
  }
  fputs("\n  }\n}\n", out);
}

// It closes the descriptor.
static bool run_into(DspEngine *engine, int descriptor, const DspSubject *subject) {
  engine->watches = calloc((size_t)engine->graph->unit_count + 1, sizeof(DspStopwatch));
  FILE *out = engine->watches ? fdopen(descriptor, "w") : NULL;
  bool ok = out ? dsp_engine_finish(engine) : DSP_NO_MEMORY(subject);
  if (ok)
    print_times(engine, out);
  if ((out ? fclose(out) : close(descriptor)) != 0 && ok)
    ok = DSP_FAILURE(subject, "cannot write: %s", strerror(errno));
  free(engine->watches);
  engine->watches = NULL;
  return ok;
}

static bool run_measured(void *path, DspEngine *engine) {
  DspSubject subject = {engine->subject.tool, .path = path};
  DspStagedFile file = {0};
  int descriptor = dsp_staged_open(&file, &subject);
  bool ok = descriptor >= 0 && run_into(engine, descriptor, &subject) &&
            dsp_staged_commit(&file, &subject);
  dsp_staged_discard(&file);
  return ok;
}

void dsp_job_measure(DspJob *job, const char *path) {
  job->back_end = (DspBackEnd){run_measured, (void *)path};
}
