// The trace, in the JSON of Chrome's trace viewer: a track for each core, in microseconds.
#include "lib/soc/machine.h"

#include <inttypes.h>
#include <jansson.h>

// About 10 MB.
enum { MOST_SPANS = 100000 };

void note_span(Machine *m, Span span) {
  if (!m->simulator->trace)
    return;
  if (arrlen(m->spans) < MOST_SPANS)
    arrput(m->spans, span);
  else
    m->dropped_spans++;
}

static void write_event(json_t *event, const char *separator, FILE *out) {
  fputs(separator, out);
  json_dumpf(event, out, JSON_COMPACT | JSON_REAL_PRECISION(15));
  json_decref(event);
}

static json_t *naming(const char *what, int track, const char *name) {
  return json_pack("{ss ss si si s{ss}}", "ph", "M", "name", what, "pid", 1, "tid", track + 2,
                   "args", "name", name);
}

void write_trace(const Machine *m, FILE *out) {
  const Platform *platform = m->design->platform;
  double microseconds = 1e6 / platform->clock;
  write_event(naming("process_name", DSP_NONE, platform->name), "{\"traceEvents\":[\n", out);
  write_event(naming("thread_name", DSP_NONE, "central controller"), ",\n", out);
  for (int i = 0; i < m->core_count; i++)
    if (m->cores[i].site->port == DSP_NONE)
      write_event(naming("thread_name", i, m->cores[i].site->name), ",\n", out);
  for (const Span *span = m->spans; span < m->spans + arrlen(m->spans); span++)
    write_event(json_pack("{ss ss si si sf sf}", "ph", "X", "name", span->name, "pid", 1, "tid",
                          span->track + 2, "ts", span->start * microseconds, "dur",
                          span->duration * microseconds),
                ",\n", out);
  fprintf(out, "\n],\"displayTimeUnit\":\"ns\",\"otherData\":{\"dropped_events\":%" PRId64 "}}\n",
          m->dropped_spans);
  if (m->dropped_spans > 0)
    DSP_REPORT_WARNING(&m->engine->subject,
                       "the trace holds the first %d events, and leaves out %" PRId64, MOST_SPANS,
                       m->dropped_spans);
}
