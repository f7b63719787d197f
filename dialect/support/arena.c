// A bump allocator over a list of chunks.
#include "dialect/support/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// ASan sees only chunks, so it is told which bytes are in use, and a gap follows each allocation.
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
enum { GAP_BYTES = 16 };
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
enum { GAP_BYTES = 0 };
#endif

enum { CHUNK_BYTES = 1 << 16 };

struct ArenaChunk {
  struct ArenaChunk *older;
  size_t capacity;
  alignas(max_align_t) char bytes[];
};

void *arena_alloc(Arena *arena, size_t size) {
  size_t room =
      (size + GAP_BYTES + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
  if (!arena->newest || arena->newest->capacity - arena->used < room) {
    size_t capacity = room > CHUNK_BYTES ? room : CHUNK_BYTES;
    struct ArenaChunk *chunk = calloc(1, sizeof *chunk + capacity);
    if (!chunk) // as LLVM does, which shares this heap
      abort();
    chunk->older = arena->newest;
    chunk->capacity = capacity;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, capacity);
    *arena = (Arena){chunk, 0};
  }
  void *memory = arena->newest->bytes + arena->used;
  arena->used += room;
  ASAN_UNPOISON_MEMORY_REGION(memory, size);
  return memory;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
  void *copy = arena_alloc(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *text, size_t length) {
  char *copy = arena_alloc(arena, length + 1);
  return length ? memcpy(copy, text, length) : copy;
}

char *arena_vformat(Arena *arena, const char *format, va_list arguments) {
  va_list again;
  va_copy(again, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  char *text = arena_alloc(arena, size);
  vsnprintf(text, size, format, again);
  va_end(again);
  return text;
}

char *arena_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  char *text = arena_vformat(arena, format, arguments);
  va_end(arguments);
  return text;
}

void arena_free(Arena *arena) {
  while (arena->newest) {
    struct ArenaChunk *older = arena->newest->older;
    free(arena->newest);
    arena->newest = older;
  }
}
