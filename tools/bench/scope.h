// Resources that are released together, so that a measurement can fail at any step without leaking.
#ifndef DSP_BENCH_SCOPE_H
#define DSP_BENCH_SCOPE_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

// Zero-initialise one to open it.
typedef struct {
  struct Cleanup *latest;
} Scope;

// Zeroed memory, aligned as work areas must be. Aborts when there is none.
void *scope_allocate(Scope *scope, size_t count, size_t size);

__attribute__((format(printf, 2, 3))) char *scope_format(Scope *scope, const char *format, ...);
char *scope_vformat(Scope *scope, const char *format, va_list arguments);

// Has `scope_close` call `release(resource)`.
void scope_defer(Scope *scope, void (*release)(void *), void *resource);

// Releases everything, the latest first.
void scope_close(Scope *scope);

#endif
