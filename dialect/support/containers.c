// The one instance of stb_ds, and the map built on it.
#define STB_DS_IMPLEMENTATION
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

void index_map_free(IndexMap **map) {
  hmfree(*map);
}
