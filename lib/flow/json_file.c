#include "lib/flow/json_file.h"

#include "dialect/dsp/remarks.h"
#include "dialect/ir/attributes.h"
#include "dialect/support/suggestion.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char blanks[] = " \t\r\n";

static void fail_at(JsonFile *file, int line, int column, const char *message) {
  if (!file->has_failed)
    report_at(mlirLocationFileLineColGet(file->context, string_ref(file->given.path),
                                         line > 1 ? (unsigned)line : 1,
                                         column > 1 ? (unsigned)column : 1),
              MlirDiagnosticError, "%s", message);
  file->has_failed = true;
}

// Moves past one value and the punctuation after it. Returns whether it is the string `sought`.
static bool skip_value(const char **text, const char *sought) {
  json_error_t extent;
  json_t *value = json_loads(*text, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &extent);
  bool is_sought = sought && json_is_string(value) && strcmp(json_string_value(value), sought) == 0;
  json_decref(value);
  *text += extent.position;
  *text += strspn(*text, " \t\r\n,:");
  return is_sought;
}

// Jansson keeps no positions, so the text is walked again. What is missing lies at its parent.
static const char *text_of(const JsonNode *node) {
  if (!node->parent)
    return node->file->given.text + strspn(node->file->given.text, blanks);
  const char *text = text_of(node->parent);
  if (!node->value)
    return text;
  text += 1 + strspn(text + 1, blanks);
  for (size_t i = 0; node->key ? !skip_value(&text, node->key) : i < node->index; i++)
    skip_value(&text, NULL);
  return text;
}

static const char *path_of(const JsonNode *node) {
  Arena *arena = node->file->arena;
  if (!node->parent)
    return "the file";
  if (!node->key)
    return arena_format(arena, "%s[%zu]", path_of(node->parent), node->index);
  return node->parent->parent ? arena_format(arena, "%s.%s", path_of(node->parent), node->key)
                              : node->key;
}

void reject(const JsonNode *node, const char *format, ...) {
  JsonFile *file = node->file;
  if (file->has_failed)
    return;
  int line = 1, column = 1;
  for (const char *c = file->given.text, *end = text_of(node); c < end; c++) {
    line += *c == '\n';
    column = *c == '\n' ? 1 : column + 1;
  }
  va_list arguments;
  va_start(arguments, format);
  const char *fault = arena_vformat(file->arena, format, arguments);
  va_end(arguments);
  fail_at(file, line, column, arena_format(file->arena, "%s %s", path_of(node), fault));
}

static const JsonNode *kept(JsonNode node) {
  return arena_copy(node.file->arena, &node, sizeof node);
}

const JsonNode *open_json(JsonFile *file, int version, const char *const *keys) {
  json_error_t error;
  file->root = json_loads(file->given.text, JSON_REJECT_DUPLICATES, &error);
  if (!file->root)
    fail_at(file, error.line, error.column,
            arena_format(file->arena, "this is not valid JSON: %s", error.text));
  const JsonNode *root = as_object(kept((JsonNode){file, .value = file->root}), NULL);
  const JsonNode *given = field(root, "version");
  if (as_integer(given, 0, INT32_MAX, version) != version)
    reject(given, "must be %d, the only format that this compiler reads", version);
  required_field(as_object(root, keys), "version");
  return root;
}

bool close_json(JsonFile *file) {
  json_decref(file->root);
  return !file->has_failed;
}

const JsonNode *field(const JsonNode *object, const char *key) {
  return kept((JsonNode){object->file, json_object_get(object->value, key), object, .key = key});
}

const JsonNode *required_field(const JsonNode *object, const char *key) {
  const JsonNode *node = field(object, key);
  if (!node->value)
    reject(node, "is missing");
  return node;
}

const JsonNode *list_item(const JsonNode *list, size_t index) {
  return kept((JsonNode){list->file, json_array_get(list->value, index), list, NULL, index});
}

// Rejects the node, and gives 0, if the name is none of them.
static int place_among(const JsonNode *node, const char *name, const char *const *names,
                       const char *fault) {
  for (int i = 0; names[i]; i++)
    if (strcmp(name, names[i]) == 0)
      return i;
  Arena *arena = node->file->arena;
  Suggestion suggestion = {.unknown = name};
  const char *all = "; the choices are ";
  for (int i = 0; names[i]; i++) {
    suggestion_consider(&suggestion, names[i]);
    all = arena_format(arena, "%s%s%s", all, i ? ", " : "", names[i]);
  }
  reject(node, "%s%s", fault, suggestion.nearest ? suggestion_text(arena, &suggestion) : all);
  return 0;
}

const JsonNode *as_object(const JsonNode *node, const char *const *keys) {
  if (node->value && !json_is_object(node->value))
    reject(node, "must be an object");
  for (void *at = json_object_iter(node->value); keys && at && !node->file->has_failed;
       at = json_object_iter_next(node->value, at))
    place_among(field(node, json_object_iter_key(at)), json_object_iter_key(at), keys,
                "is an unknown key");
  return node;
}

int as_list_length(const JsonNode *node, int least, int most) {
  size_t length = json_array_size(node->value);
  if (node->value &&
      (!json_is_array(node->value) || length < (size_t)least || length > (size_t)most))
    reject(node, least == most ? "must be a list of %d items" : "must be a list of %d to %d items",
           least, most);
  return node->file->has_failed ? 0 : (int)length;
}

const char *as_name(const JsonNode *node, const char *fallback) {
  if (json_string_length(node->value) > 0)
    return arena_format(node->file->arena, "%s", json_string_value(node->value));
  if (node->value)
    reject(node, "must be a string that is not empty");
  return fallback;
}

double as_number(const JsonNode *node, double least, double most, double fallback) {
  double number = json_number_value(node->value);
  if (json_is_number(node->value) && number >= least && number <= most)
    return number;
  if (node->value)
    reject(node, "must be a number from %g to %g", least, most);
  return fallback;
}

int64_t as_integer(const JsonNode *node, int64_t least, int64_t most, int64_t fallback) {
  double number = json_number_value(node->value);
  if (json_is_number(node->value) && number >= (double)least && number <= (double)most &&
      number == floor(number))
    return (int64_t)number;
  if (node->value)
    reject(node, "must be a whole number from %" PRId64 " to %" PRId64, least, most);
  return fallback;
}

int as_choice(const JsonNode *node, const char *const *names) {
  const char *name = as_name(node, names[0]);
  return place_among(node, name, names, arena_format(node->file->arena, "cannot be '%s'", name));
}
