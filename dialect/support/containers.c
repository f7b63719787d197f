// The one instance of stb_ds, and the map built on it.
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#ifndef __clang_analyzer__ // which would take the library's hashing of raw bytes for a fault
// stb_ds would write through the null pointer.
static void *reallocate_or_abort(void *memory, size_t size) {
  memory = realloc(memory, size);
  if (!memory)
    abort();
  return memory;
}

#define STB_DS_IMPLEMENTATION
#define STBDS_REALLOC(context, memory, size) reallocate_or_abort(memory, size)
#define STBDS_FREE(context, memory) free(memory)
#define stbds_hmput_key unguarded_put
#define stbds_shmode_func unguarded_new_table
#include <stb/stb_ds.h>
#undef STB_DS_IMPLEMENTATION
#undef stbds_hmput_key
#undef stbds_shmode_func

// Each new table advances a seed that all threads share.
static pthread_mutex_t seed_lock = PTHREAD_MUTEX_INITIALIZER;

void *stbds_hmput_key(void *map, size_t entry_size, void *key, size_t key_size, int mode) {
  bool is_new = !map || !stbds_hash_table(STBDS_HASH_TO_ARR(map, entry_size));
  if (is_new)
    pthread_mutex_lock(&seed_lock);
  map = unguarded_put(map, entry_size, key, key_size, mode);
  if (is_new)
    pthread_mutex_unlock(&seed_lock);
  return map;
}

void *stbds_shmode_func(size_t entry_size, int mode) {
  pthread_mutex_lock(&seed_lock);
  void *map = unguarded_new_table(entry_size, mode);
  pthread_mutex_unlock(&seed_lock);
  return map;
}
#endif

#include "dialect/support/containers.h"

void index_map_put(IndexMap **map, const void *key, intptr_t index) {
  IndexMap *table = *map;
  hmput(table, key, index);
  *map = table;
}

intptr_t index_map_get(IndexMap *map, const void *key) {
  if (!map) // a look-up in an empty stb_ds table would allocate it
    return ABSENT;
  ptrdiff_t place = hmgeti(map, key);
  return place < 0 ? ABSENT : map[place].value;
}

void pointer_map_put(IndexMap **map, const void *key, const void *value) {
  index_map_put(map, key, (intptr_t)value);
}

const void *pointer_map_get(IndexMap *map, const void *key) {
  intptr_t value = index_map_get(map, key);
  return value == ABSENT ? NULL : (const void *)value; // NOLINT(performance-no-int-to-ptr)
}

void index_map_free(IndexMap **map) {
  hmfree(*map);
}
