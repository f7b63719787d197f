// Growable arrays (stb_ds's arrput, arrlen, arrfree), and a map keyed by MLIR handles.
#ifndef DSP_SUPPORT_CONTAINERS_H
#define DSP_SUPPORT_CONTAINERS_H

#include <stb/stb_ds.h>
#include <stdint.h>

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof((array)[0])))

// Maps a pointer to a number that is not negative, usually a place in an array. Starts as NULL.
typedef struct {
  const void *key;
  intptr_t value;
} IndexMap;

enum { ABSENT = -1 };

void index_map_put(IndexMap **map, const void *key, intptr_t index);
intptr_t index_map_get(IndexMap *map, const void *key);
// The same map with pointers as its values; an absent one is NULL.
void pointer_map_put(IndexMap **map, const void *key, const void *value);
const void *pointer_map_get(IndexMap *map, const void *key);
void index_map_free(IndexMap **map);

#endif
