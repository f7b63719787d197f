// Reads the values of a JSON file, and reports the first fault at its line and by its path, such as
// "cores[2].kind". After a fault, every reading gives a harmless value.
#ifndef DSP_FLOW_JSON_FILE_H
#define DSP_FLOW_JSON_FILE_H

#include "dialect/dsp/settings.h"
#include "dialect/support/arena.h"

#include <jansson.h>

// Starts with its first three fields set.
typedef struct {
  Arena *arena;
  MlirContext context;
  GivenFile given;
  json_t *root;
  bool has_failed;
} JsonFile;

// A value, or the place where one is missing.
typedef struct JsonNode {
  JsonFile *file;
  json_t *value; // NULL if it is missing
  const struct JsonNode *parent;
  const char *key; // NULL for an item of a list
  size_t index;
} JsonNode;

// The root, which is an object with these keys and of this "version". Close the file in any case.
const JsonNode *open_json(JsonFile *file, int version, const char *const *keys);
// Returns whether all was well.
bool close_json(JsonFile *file);

#define KEYS(...) ((const char *const[]){__VA_ARGS__, NULL})

PRINTF_LIKE(2) void reject(const JsonNode *node, const char *format, ...);

const JsonNode *field(const JsonNode *object, const char *key);
const JsonNode *required_field(const JsonNode *object, const char *key);
const JsonNode *list_item(const JsonNode *list, size_t index);

// These check the type of a value that is there. With NULL for `keys`, any will do.
const JsonNode *as_object(const JsonNode *node, const char *const *keys);
int as_list_length(const JsonNode *node, int least, int most);
const char *as_name(const JsonNode *node, const char *fallback);
double as_number(const JsonNode *node, double least, double most, double fallback);
int64_t as_integer(const JsonNode *node, int64_t least, int64_t most, int64_t fallback);
// The place of a string among `names`.
int as_choice(const JsonNode *node, const char *const *names);

#endif
