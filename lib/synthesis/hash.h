// Keys for finding equal records through an IndexMap. Whoever finds one must still compare it.
#ifndef DSP_SYNTHESIS_HASH_H
#define DSP_SYNTHESIS_HASH_H

#include <stdint.h>
#include <string.h>

// `size` is a multiple of four.
static inline const void *hash_key(const void *record, size_t size) {
  uint64_t hash = size;
  for (size_t at = 0; at < size; at += sizeof(uint32_t)) {
    uint32_t word = 0;
    memcpy(&word, (const char *)record + at, sizeof word);
    hash = (hash ^ hash >> 29 ^ word) * UINT64_C(0x9E3779B97F4A7C15);
  }
  const void *key = NULL;
  memcpy((void *)&key, &hash, sizeof key);
  return key;
}

#endif
