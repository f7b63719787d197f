// The text is only skimmed: what is not MLIR is left for the parser to refuse.
#include "lib/api/ir_limits.h"

#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/support/integers.h"
#include "dsl/limits.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  const char *key;
  int value;
} NamedNumber;

typedef struct {
  Arena arena;
  int *outer;           // stb_ds array: the depth before each open bracket
  int depth;            // brackets, and the operators of the affine expressions that are open
  NamedNumber *aliases; // stb_ds string map, to the depth of what each stands for
  const char *alias;    // that is being defined, or NULL
} Skimmer;

static bool is_name_character(char c) {
  return isalnum((unsigned char)c) || c == '_' || c == '.' || c == '$';
}

static const char *end_of_token(const char *text) {
  const char *end = text + 1;
  if (text[0] == '"') {
    while (*end && *end != '"' && *end != '\n')
      end += end[0] == '\\' && end[1] ? 2 : 1;
    return end + (*end == '"');
  }
  if (text[0] == '/' && text[1] == '/')
    return text + strcspn(text, "\n");
  if ((text[0] == '-' && text[1] == '>') || (text[0] == '>' && text[1] == '='))
    return text + 2;
  while ((is_name_character(text[0]) || strchr("#!%@^?", text[0])) && is_name_character(*end))
    end++;
  return end;
}

static bool is_operator(const char *token, size_t length) {
  static const char *const operators[] = {"+", "-", "*", "mod", "floordiv", "ceildiv"};
  for (int i = 0; i < COUNT_OF(operators); i++)
    if (strlen(operators[i]) == length && memcmp(operators[i], token, length) == 0)
      return true;
  return false;
}

static void set_alias_depth(Skimmer *skimmer, int depth) {
  if (skimmer->alias && depth > shget(skimmer->aliases, skimmer->alias))
    shput(skimmer->aliases, skimmer->alias, depth);
}

// How deep the token lies, or what it stands for reaches.
static int skim(Skimmer *skimmer, const char *token, const char *end) {
  int beyond = 0;
  bool is_open = arrlen(skimmer->outer) > 0;
  if (strchr("([{<", *token)) {
    arrput(skimmer->outer, skimmer->depth++);
  } else if (strchr(")]}>", *token) && is_open && end == token + 1) {
    skimmer->depth = arrpop(skimmer->outer);
  } else if (strchr(",:=", *token)) {
    skimmer->depth = is_open ? arrlast(skimmer->outer) + 1 : 0;
  } else if (strchr("#!", *token)) {
    const char *name = arena_string(&skimmer->arena, token, (size_t)(end - token));
    if (!is_open && end[strspn(end, " \t\n")] == '=')
      skimmer->alias = name;
    else
      beyond = shget(skimmer->aliases, name);
  } else if (!is_open && (*token == '@' || strncmp(token, "module", strlen("module")) == 0)) {
    skimmer->alias = NULL;
  } else {
    skimmer->depth += is_operator(token, (size_t)(end - token));
  }
  set_alias_depth(skimmer, skimmer->depth + beyond);
  return skimmer->depth + beyond;
}

// Of the fixed lengths of a shape such as 4x?x8xf32; 1 for any other token.
static double elements_of(const char *token) {
  double count = 1;
  for (char *end = NULL; isdigit((unsigned char)*token); token = end + 1) {
    double length = (double)strtoull(token, &end, 10);
    if (*end != 'x')
      break;
    count *= length;
  }
  return count;
}

static Position position_at(const Source *source, const char *place) {
  Position position = {source, 1, 1};
  for (const char *c = source->text; c < place; c++) {
    position.line += *c == '\n';
    position.column = *c == '\n' ? 1 : position.column + !is_utf8_continuation(*c);
  }
  return position;
}

bool check_ir_text(Diagnostics *diagnostics, const Source *source) {
  Skimmer skimmer = {0};
  int errors = diagnostics->error_count;
  for (const char *token = source->text, *end; *token && diagnostics->error_count == errors;
       token = end) {
    end = end_of_token(token);
    if (isspace((unsigned char)*token))
      continue;
    if (skim(&skimmer, token, end) > MAX_IR_NESTING)
      report(diagnostics, SEVERITY_ERROR, position_at(source, token),
             "nesting is limited to %d levels", MAX_IR_NESTING);
    else if (elements_of(token) > MAX_ARRAY_ELEMENTS)
      report(diagnostics, SEVERITY_ERROR, position_at(source, token),
             "an array of %g elements is too large; the limit is 2^48", elements_of(token));
  }
  arrfree(skimmer.outer);
  shfree(skimmer.aliases);
  arena_free(&skimmer.arena);
  return diagnostics->error_count == errors;
}

typedef struct {
  MlirOperation function;
  bool is_visited;
  int64_t size; // with all calls inlined
  int64_t depth;
} Growth;

typedef struct {
  Growth *functions;   // stb_ds array
  NamedNumber *places; // stb_ds string map
} CallGraph;

// A recursive call is not inlined, and counts for what is known so far.
static const Growth *growth_of(CallGraph *graph, ptrdiff_t place, int level) {
  Growth *growth = &graph->functions[place];
  if (growth->is_visited || level > MAX_INLINED_DEPTH)
    return growth;
  growth->is_visited = true;
  MlirOperation *ops = ops_within(growth->function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    ptrdiff_t entry =
        op_kind(ops[i]) == OP_FUNC_CALL ? shgeti(graph->places, called_function(ops[i])) : ABSENT;
    Growth part = entry == ABSENT ? (Growth){.size = 1}
                                  : *growth_of(graph, graph->places[entry].value, level + 1);
    growth->size = saturated_sum(growth->size, part.size);
    growth->depth = greater(growth->depth, part.depth + (entry != ABSENT));
  }
  arrfree(ops);
  return growth;
}

// Calls are inlined into every function, so all of them count.
bool check_ir_growth(MlirOperation module) {
  CallGraph graph = {0};
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_FUNC)
      continue;
    shput(graph.places, function_name(ops[i]), (int)arrlen(graph.functions));
    arrput(graph.functions, ((Growth){.function = ops[i]}));
  }
  int64_t size = 0;
  bool fits = true;
  for (ptrdiff_t i = 0; fits && i < arrlen(graph.functions); i++) {
    const Growth *growth = growth_of(&graph, i, 0);
    size = saturated_sum(size, growth->size);
    fits = growth->depth <= MAX_INLINED_DEPTH && size <= MAX_INLINED_OPERATIONS;
    if (growth->depth > MAX_INLINED_DEPTH)
      error_at(growth->function, "calls nest more than %d deep", MAX_INLINED_DEPTH);
    else if (!fits)
      error_at(growth->function,
               "the program is too large: with its calls inlined it exceeds %d operations",
               MAX_INLINED_OPERATIONS);
  }
  arrfree(ops);
  arrfree(graph.functions);
  shfree(graph.places);
  return fits;
}
