// The one route by which a compilation reports errors, warnings and remarks.
#ifndef DSP_DSL_DIAGNOSTICS_H
#define DSP_DSL_DIAGNOSTICS_H

#include "dialect/support/suggestion.h"
#include "dsl/source.h"

typedef enum { SEVERITY_ERROR, SEVERITY_WARNING, SEVERITY_NOTE, SEVERITY_REMARK } Severity;

typedef struct {
  const char *key;
  bool value;
} SeenEntry;

typedef struct {
  void (*sink)(void *user, Severity severity, Position position, const char *message);
  void *user;
  const Source **sources; // stb_ds array of all that were read
  SeenEntry *seen;        // stb_ds string map: a function that is called twice has each fault once
  int error_count;        // repeats and muted ones included
  int shown_errors;
  int muted; // while above 0, nothing is passed on
  bool dropped_last;
} Diagnostics;

// A note belongs to the diagnostic before it, and is dropped with it.
PRINTF_LIKE(4)
void report(Diagnostics *diagnostics, Severity severity, Position position, const char *format,
            ...);
// Whether it is of no use to look for more.
bool has_too_many_errors(const Diagnostics *diagnostics);
void diagnostics_free(Diagnostics *diagnostics);

// What has been reported up to some moment.
typedef struct {
  size_t seen;
  int error_count, shown_errors;
} DiagnosticsMark;

DiagnosticsMark diagnostics_mark(const Diagnostics *diagnostics);
// Makes it as if nothing had been reported since the mark.
void diagnostics_forget(Diagnostics *diagnostics, DiagnosticsMark mark);

#endif
