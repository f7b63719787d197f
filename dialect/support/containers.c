// The one instance of stb_ds, and the map built on it.
#ifndef __clang_analyzer__ // which would take the library's hashing of raw bytes for a fault
#define STB_DS_IMPLEMENTATION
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
