// Arguments: evaluating them, matching them to parameters, and binding those.
#include "dsl/gen/stream.h"

#include <string.h>

static int find_parameter(const Decl *decl, const char *name, Suggestion *suggestion) {
  for (int i = 0; i < decl->parameter_count; i++) {
    if (strcmp(decl->parameters[i].name.text, name) == 0)
      return i;
    suggestion_consider(suggestion, decl->parameters[i].name.text);
  }
  return ABSENT;
}

bool match_arguments(Gen *gen, const Decl *callee, const Argument *arguments, int count,
                     const Argument **given) {
  const char *name = callee->name.text;
  Position call = gen->position;
  for (int i = 0; i < count; i++) {
    const char *label = arguments[i].label;
    Suggestion suggestion = {.unknown = label};
    int parameter = label ? find_parameter(callee, label, &suggestion) : i;
    gen_at(gen, arguments[i].position);
    if (parameter == ABSENT)
      fail(gen, "'%s' has no parameter '%s'%s", name, label,
           suggestion_text(gen->arena, &suggestion));
    else if (!label && i > 0 && arguments[i - 1].label)
      fail(gen, "an argument without a name cannot follow one with a name");
    else if (parameter >= callee->parameter_count)
      fail(gen, "too many arguments: '%s' takes %d, not %d", name, callee->parameter_count, count);
    else if (given[parameter])
      fail(gen, "the argument '%s' of '%s' is given twice", label, name);
    else if (arguments[i].value.kind == VALUE_VOID)
      fail(gen, "this argument has no value: the function returns nothing");
    else
      given[parameter] = &arguments[i];
    gen_at(gen, call);
    if (parameter == ABSENT || parameter >= callee->parameter_count ||
        given[parameter] != &arguments[i])
      return false;
  }
  for (int i = 0; i < callee->parameter_count; i++)
    if (!given[i] && !callee->parameters[i].fallback)
      return !is_error(
          fail(gen, "missing argument '%s' of '%s'", callee->parameters[i].name.text, name));
  return true;
}

// A function that assumes its default rate inside a program with another one is a common slip.
void warn_of_missing_rate(Gen *gen, const Decl *callee, const Argument **given) {
  if (callee->kind == DECL_STRUCT || callee->name.position.source->is_library || !gen->frame)
    return;
  int parameter = find_parameter(callee, "fs", &(Suggestion){.unknown = ""});
  const Decl *caller = gen->frame->decl;
  for (int slot = 0; parameter != ABSENT && !given[parameter] && slot < caller->local_count; slot++)
    if (strcmp(caller->locals[slot].name, "fs") == 0 && is_number(gen->frame->slots[slot]))
      report(gen->diagnostics, SEVERITY_WARNING, gen->position,
             "'%s' takes its default 'fs', although the caller has one; pass fs = fs",
             callee->name.text);
}

static bool has_library_type(const Parameter *parameter, const char *type) {
  return parameter->type && parameter->name.position.source->is_library &&
         strcmp(parameter->type->name.text, type) == 0;
}

// A parameter of the library that is declared `tuple` takes a list as its items, so that they may
// differ in length.
static bool takes_items(const Parameter *parameter) {
  return has_library_type(parameter, "tuple");
}

// Any that is declared `function`, unless that is a struct, takes a lambda, or the name of a
// function as one.
static bool takes_function(const Gen *gen, const Parameter *parameter) {
  return parameter->type && parameter->type->rank == 0 &&
         strcmp(parameter->type->name.text, "function") == 0 &&
         !program_find(gen->program, parameter->name.position.source, CALLABLES, "function");
}

static bool is_declared_stream(const Decl *callee, const Parameter *parameter) {
  return callee->kind == DECL_STREAM && parameter->type && parameter->type->rank == 0 &&
         strcmp(parameter->type->name.text, "stream") == 0;
}

// `parameter` may be NULL.
static Value gen_argument(Gen *gen, const Decl *callee, const Parameter *parameter,
                          const Expr *item) {
  if (parameter && callee->kind == DECL_STREAM &&
      (parameter->type ? is_declared_stream(callee, parameter) : is_stage(gen, item)))
    return gen_stream_argument(gen, item);
  if (parameter && takes_function(gen, parameter) && item->kind == EXPR_NAME &&
      item->slot == NO_SLOT && names_function(gen, item))
    return (Value){.kind = VALUE_LAMBDA, .lambda = item, .captured = gen->frame};
  if (!parameter || item->kind != EXPR_ARRAY || !takes_items(parameter))
    return gen_expr(gen, item);
  Expr tuple = *item;
  tuple.kind = EXPR_TUPLE;
  return gen_expr(gen, &tuple);
}

Argument *gen_arguments(Gen *gen, const Decl *callee, const Expr *call) {
  Argument *arguments = ARENA_NEW(gen->arena, Argument, call->count);
  for (int i = 0; i < call->count; i++) {
    const Expr *item = call->items[i];
    arguments[i].label = item->label.text;
    arguments[i].position = (item->label.text ? item->label : item->token).position;
    if (item->is_lent)
      arguments[i].lent = pin_target(gen, item);
    else
      arguments[i].value =
          gen_argument(gen, callee, callee ? parameter_for(callee, call, i) : NULL, item);
  }
  // A variable is lent as the other arguments have left it.
  for (int i = 0; i < call->count; i++)
    if (arguments[i].lent)
      arguments[i].value = gen_expr(gen, arguments[i].lent);
  gen_at(gen, call->token.position);
  return arguments;
}

static void bind_parameter(Gen *gen, int index, const Argument *given) {
  const Decl *callee = gen->frame->decl;
  const Parameter *parameter = &callee->parameters[index];
  Value value = given ? given->value : gen_argument(gen, callee, parameter, parameter->fallback);
  const Expr *fallback = parameter->fallback;
  bool is_optional = fallback && fallback->token.kind == TOKEN_NONE && value.kind == VALUE_NONE;
  // The entry point's scalars have been widened to be weak, and are not narrowed again.
  bool is_open_scalar = !gen->frame->caller && value.is_weak;
  gen_at(gen, given ? given->position : parameter->name.position);
  if (parameter->is_ref) {
    gen->frame->declared[index] = parameter->type;
    value = check_lent(gen, parameter, value) ? value : ERROR_VALUE;
    value.is_weak = is_open_scalar = false;
  }
  bool is_rate =
      value.kind == VALUE_PARAMETER && (callee->kind == DECL_ACTOR || callee->kind == DECL_GRAPH);
  if (parameter->type && !is_optional && !is_rate && !is_open_scalar && !is_error(value) &&
      !takes_items(parameter) && !takes_function(gen, parameter) &&
      !is_declared_stream(callee, parameter)) {
    const char *what = in_library(gen) ? arena_format(gen->arena, "'%s'", parameter->name.text)
                                       : arena_format(gen->arena, "'%s' of '%s'",
                                                      parameter->name.text, callee->name.text);
    bool was_weak = value.is_weak;
    value = conform(gen, value, parameter->type, what);
    // Weak floats are held in 64 bits, so a narrower type ends their weakness.
    value.is_weak = was_weak && (!is_floating(value.element) || bits_of(value.element) == 64);
  }
  gen->frame->slots[index] = value;
}

void bind_parameters(Gen *gen, const Argument **given) {
  const Decl *callee = gen->frame->decl;
  // Scalars come first, because the length of an array before them may name them.
  for (int late = 0; late < 2; late++) {
    for (int i = 0; i < callee->parameter_count; i++) {
      const Parameter *parameter = &callee->parameters[i];
      bool is_early = (!parameter->type || parameter->type->rank == 0) &&
                      (given[i] || parameter->fallback->kind == EXPR_LITERAL);
      if (is_early != late)
        bind_parameter(gen, i, given[i]);
    }
  }
  gen_at(gen, gen->frame->call);
}
