// Changes one value of a JSON text and leaves the text valid. Changes of single bytes seldom get
// past Jansson, to the code that is ours.
#include "dialect/support/containers.h"
#include "test/fuzz/support/target.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

// Where a value lies.
typedef struct {
  json_t *parent;
  const char *key; // NULL in a list
  size_t index;
} Place;

static json_t *value_at(Place place) {
  return place.key ? json_object_get(place.parent, place.key)
                   : json_array_get(place.parent, place.index);
}

static void collect_places(json_t *parent, Place **places) {
  const char *key = NULL;
  size_t index = 0;
  json_t *child = NULL;
  json_object_foreach (parent, key, child) {
    arrput(*places, ((Place){parent, key, 0}));
    collect_places(child, places);
  }
  json_array_foreach (parent, index, child) {
    arrput(*places, ((Place){parent, NULL, index}));
    collect_places(child, places);
  }
}

// At or beside a power of two, where limits and overflows lie.
static json_t *edge_number(unsigned *seed) {
  json_int_t near_power = ((json_int_t)1 << pick(seed, 63)) - (json_int_t)pick(seed, 3);
  return pick(seed, 8) ? json_integer(near_power) : json_real((double)near_power * -1e-3);
}

static json_t *mutated_string(const json_t *value) {
  char text[64];
  size_t size = strnlen(json_string_value(value), sizeof text);
  memcpy(text, json_string_value(value), size);
  return json_stringn(text, LLVMFuzzerMutate((uint8_t *)text, size, sizeof text));
}

// Takes over the value.
static void put(Place place, json_t *value) {
  if (place.key)
    json_object_set_new(place.parent, place.key, value);
  else
    json_array_set_new(place.parent, place.index, value);
}

static void mutate(Place place, Place other, unsigned *seed) {
  enum { REMOVE, ADD_OTHER, REPLACE_BY_OTHER, CHOICES = 6 };
  json_t *value = value_at(place);
  switch (pick(seed, CHOICES)) {
  case REMOVE:
    if (place.key)
      json_object_del(place.parent, place.key);
    else
      json_array_remove(place.parent, place.index);
    break;
  case ADD_OTHER:
    if (place.key && other.key)
      json_object_set_new(place.parent, other.key, json_deep_copy(value_at(other)));
    else
      json_array_append_new(place.parent, json_deep_copy(value));
    break;
  case REPLACE_BY_OTHER: put(place, json_deep_copy(value_at(other))); break;
  default: put(place, json_is_string(value) ? mutated_string(value) : edge_number(seed)); break;
  }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned seed) {
  json_t *root = pick(&seed, 4) ? json_loadb((const char *)data, size, 0, NULL) : NULL;
  Place *places = NULL;
  collect_places(root, &places);
  char *text = NULL;
  if (places) {
    Place place = places[pick(&seed, arrlenu(places))];
    mutate(place, places[pick(&seed, arrlenu(places))], &seed);
    text = json_dumps(root, JSON_COMPACT);
  }
  if (text && strlen(text) <= most)
    size = (size_t)((uint8_t *)mempcpy(data, text, strlen(text)) - data);
  else
    size = LLVMFuzzerMutate(data, size, most);
  free(text);
  arrfree(places);
  json_decref(root);
  return size;
}
