// Memory that lives as long as one compilation or one pass, and is freed all at once.
#ifndef DSP_SUPPORT_ARENA_H
#define DSP_SUPPORT_ARENA_H

#include "dialect/support/annotations.h"

#include <stdarg.h>
#include <stddef.h>

// Starts as all zeros.
typedef struct {
  struct ArenaChunk *newest;
  size_t used;
} Arena;

// Zeroed memory, aligned for any type.
NEVER_NULL void *arena_alloc(Arena *arena, size_t size);
NEVER_NULL void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_string(Arena *arena, const char *text, size_t length);
PRINTF_LIKE(2) char *arena_format(Arena *arena, const char *format, ...);
char *arena_vformat(Arena *arena, const char *format, va_list arguments);
void arena_free(Arena *arena);

#define ARENA_NEW(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))

#endif
