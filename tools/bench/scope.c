// A scope is a stack of clean-up calls.
#include "tools/bench/scope.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 64 };

typedef struct Cleanup {
  void (*release)(void *);
  void *resource;
  struct Cleanup *earlier;
} Cleanup;

static void *or_abort(void *memory) {
  if (!memory) {
    fputs("dsp-bench: out of memory\n", stderr);
    abort();
  }
  return memory;
}

void *scope_allocate(Scope *scope, size_t count, size_t size) {
  size_t bytes = (count * size / ALIGNMENT + 1) * ALIGNMENT;
  void *memory = or_abort(aligned_alloc(ALIGNMENT, bytes));
  scope_defer(scope, free, memory);
  // Writing also maps the pages, which keeps page faults out of the timings.
  return memset(memory, 0, bytes);
}

char *scope_vformat(Scope *scope, const char *format, va_list arguments) {
  char *text = NULL;
  int length = vasprintf(&text, format, arguments);
  scope_defer(scope, free, or_abort(length < 0 ? NULL : text));
  return text;
}

char *scope_format(Scope *scope, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = scope_vformat(scope, format, arguments);
  va_end(arguments);
  return text;
}

void scope_defer(Scope *scope, void (*release)(void *), void *resource) {
  Cleanup *cleanup = or_abort(malloc(sizeof *cleanup));
  *cleanup = (Cleanup){release, resource, scope->latest};
  scope->latest = cleanup;
}

void scope_close(Scope *scope) {
  while (scope->latest) {
    Cleanup *cleanup = scope->latest;
    scope->latest = cleanup->earlier;
    cleanup->release(cleanup->resource);
    free(cleanup);
  }
}
