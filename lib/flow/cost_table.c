// The costs of the nodes of a pattern's graph. The usual ones are those that the thesis on Lift and
// CSDF assumes.
#include "lib/flow/cost.h"

#include "lib/flow/json_file.h"

enum { VERSION = 1 };

static const double most_cycles = 1e9;

bool read_costs(Arena *arena, MlirContext context, GivenFile given, Costs *costs) {
  *costs = (Costs){.arithmetic = 15,
                   .multiply = 40,
                   .costly = 50,
                   .move = 2,
                   .lanes = 1,
                   .dearray = 6,
                   .rearray = 8,
                   .splitter = 1,
                   .joiner = 20};
  bool is_read = true;
  if (given.text) {
    const char *const *keys = KEYS("version", "add", "multiply", "function", "get", "dearray",
                                   "rearray", "splitter", "joiner");
    double *fields[] = {&costs->arithmetic, &costs->multiply, &costs->costly,   &costs->move,
                        &costs->dearray,    &costs->rearray,  &costs->splitter, &costs->joiner};
    JsonFile file = {arena, context, .given = given};
    const JsonNode *root = open_json(&file, VERSION, keys);
    for (int i = 0; i < COUNT_OF(fields); i++)
      *fields[i] = as_number(field(root, keys[i + 1]), 0, most_cycles, *fields[i]);
    is_read = close_json(&file);
  }
  costs->tap = costs->butterfly = costs->feedback = costs->arithmetic + costs->multiply;
  return is_read;
}
