// Calls, which inline the callee.
#include "dsl/gen/graph.h"

#include <string.h>

void push_frame(Gen *gen, Frame *frame, Decl *decl) {
  resolve_decl(gen->program, decl);
  *frame = (Frame){.decl = decl,
                   .caller = gen->frame,
                   .call = gen->position,
                   .block = gen->b.block,
                   .result_type = decl->type};
  gen_spend(gen, COST_OF_COPY, 2 * (int64_t)decl->local_count);
  frame->slots = ARENA_NEW(gen->arena, Value, slot_count(frame));
  frame->declared = ARENA_NEW(gen->arena, const TypeExpr *, decl->local_count);
  frame->loans = ARENA_NEW(gen->arena, Loan, decl->local_count);
  gen->frame = frame;
}

void pop_frame(Gen *gen) {
  gen_at(gen, gen->frame->call);
  gen->frame = gen->frame->caller;
}

static bool is_active(const Gen *gen, const Decl *decl) {
  for (const Frame *frame = gen->frame; frame; frame = frame->caller)
    if (frame->decl == decl)
      return true;
  return false;
}

bool enter_call(Gen *gen, Decl *callee, const Argument *arguments, int count,
                const Argument **given) {
  if (!callee->name.position.source->is_library && is_active(gen, callee))
    return !is_error(
        fail(gen, "'%s' calls itself, and recursion is not allowed", callee->name.text));
  index_map_put(&gen->reached, callee, 0);
  if (!match_arguments(gen, callee, arguments, count, given))
    return false;
  for (int i = 0; i < count; i++)
    if (is_error(arguments[i].value) && gen->frame)
      return false;
  warn_of_missing_rate(gen, callee, given);

  push_frame(gen, ARENA_NEW(gen->arena, Frame, 1), callee); // a lambda may keep it
  int errors = gen->diagnostics->error_count;
  bind_parameters(gen, given);
  if (gen->diagnostics->error_count == errors)
    return true;
  pop_frame(gen);
  return false;
}

Value gen_body(Gen *gen, Block body, Token name) {
  int errors = gen->diagnostics->error_count;
  Flow flow = gen_block(gen, body);
  Value value = *result_slot(gen->frame);
  if (gen->diagnostics->error_count > errors)
    return ERROR_VALUE;
  if ((value.kind == VALUE_UNSET || value.kind == VALUE_VOID) && !gen->frame->result_type)
    return flow == NEVER_ENDS ? NEVER_VALUE : VOID_VALUE;
  gen_at(gen, name.position);
  if (flow == NEVER_ENDS)
    return fail(gen, "'%s' is a transformer, which never ends, so it cannot be declared 'returns'",
                name.text);
  return flow == EXITS ? check_escape(gen, value)
                       : fail(gen, "'%s' can reach its end without returning a value", name.text);
}

static Value gen_callee(Gen *gen) {
  const Decl *callee = gen->frame->decl;
  switch (callee->kind) {
  case DECL_STRUCT: return make_aggregate(gen, callee, gen->frame->slots, callee->parameter_count);
  case DECL_EXTERN: return gen_extern_call(gen);
  case DECL_STREAM: return gen_stream_body(gen);
  case DECL_ACTOR:
  case DECL_GRAPH: return gen_node_body(gen);
  default: return gen_body(gen, callee->body, callee->name);
  }
}

static bool is_wholly_weak(Value value) {
  for (int i = 0; is_aggregate(value) && i < value.count; i++)
    if (!is_wholly_weak(value.items[i]))
      return false;
  return value.is_weak || (!is_number(value) && value.kind != VALUE_TYPE);
}

// A design is weak if its arguments are, whatever variables the library computes it in.
static Value weakened(Gen *gen, Value value) {
  if (is_number(value))
    value.is_weak |= bits_of(value.element) == 64;
  if (value.kind != VALUE_TUPLE)
    return value;
  Value *items = ARENA_NEW(gen->arena, Value, value.count);
  for (int i = 0; i < value.count; i++)
    items[i] = weakened(gen, value.items[i]);
  value.items = items;
  return value;
}

Value instantiate(Gen *gen, Decl *callee, const Argument *arguments, int count) {
  const Argument **given = ARENA_NEW(gen->arena, const Argument *, callee->parameter_count);
  if (!enter_call(gen, callee, arguments, count, given))
    return ERROR_VALUE;
  const Frame *frame = gen->frame;
  borrow_arguments(gen, given);
  Value value = gen_callee(gen);
  pop_frame(gen);
  if (frame->has_borrowed)
    recover_loans(gen, frame, value);

  bool is_design = callee->name.position.source->is_library && callee->kind != DECL_STREAM;
  for (int i = 0; i < count; i++)
    is_design &= is_wholly_weak(arguments[i].value);
  return is_design ? weakened(gen, value) : value;
}

Value call_library(Gen *gen, const char *name, const Value *arguments, int count) {
  Argument *unnamed = ARENA_NEW(gen->arena, Argument, count);
  for (int i = 0; i < count; i++)
    unnamed[i].value = arguments[i];
  return instantiate(gen, program_find_in_library(gen->program, name), unnamed, count);
}

Value gen_constant(Gen *gen, Decl *constant) {
  intptr_t known = index_map_get(gen->constant, constant);
  if (known != ABSENT)
    return gen->constants[known];
  if (is_active(gen, constant))
    return fail(gen, "'%s' is defined in terms of itself", constant->name.text);

  // At the top of the function, it is there for every later use, in whichever branch or loop.
  Builder outside = builder_enter(&gen->b, gen->top);
  MlirBlock certain = gen->certain;
  gen->certain = gen->top;
  int in_element = gen->in_element;
  int muted = gen->diagnostics->muted;
  gen->in_element = gen->diagnostics->muted = 0;
  Frame *frame = ARENA_NEW(gen->arena, Frame, 1);
  push_frame(gen, frame, constant);
  Value value = gen_expr(gen, constant->value);
  if (constant->type)
    value =
        conform(gen, value, constant->type, arena_format(gen->arena, "'%s'", constant->name.text));
  pop_frame(gen);
  gen->certain = certain;
  gen->in_element = in_element;
  gen->diagnostics->muted = muted;
  gen->b = outside;

  index_map_put(&gen->constant, constant, arrlen(gen->constants));
  arrput(gen->constants, value);
  return value;
}

static const Builtin *find_builtin(const Gen *gen, const char *name, bool is_library) {
  const Builtin *tables[] = {
      builtins, is_library ? element_primitives : NULL, is_library ? signal_primitives : NULL,
      is_library ? pattern_primitives : NULL, in_graph(gen) ? graph_builtins : NULL};
  for (int table = 0; table < COUNT_OF(tables); table++)
    for (const Builtin *builtin = tables[table]; builtin && builtin->name; builtin++)
      if (strcmp(builtin->name, name) == 0)
        return builtin;
  return NULL;
}

// The values of arguments that must be passed by position. NULL after an error.
static Value *plain_arguments(Gen *gen, const char *name, const Argument *arguments, int count,
                              int least, int most) {
  if (count < least || count > most) {
    int wanted = count < least ? least : most;
    fail(gen, "too %s arguments: '%s' takes %d, not %d", count < least ? "few" : "many", name,
         wanted, count);
    return NULL;
  }
  Value *values = ARENA_NEW(gen->arena, Value, count);
  for (int i = 0; i < count; i++) {
    values[i] = arguments[i].label ? fail(gen, "'%s' takes no arguments by name", name)
                                   : arguments[i].value;
    if (is_error(values[i]))
      return NULL;
  }
  return values;
}

static Value unknown_function(Gen *gen, const char *name) {
  if (is_stream_word(name) && !may_stream(gen, name))
    return ERROR_VALUE;
  Suggestion suggestion = {.unknown = name};
  program_suggest(gen->program, CALLABLES, &suggestion);
  for (const Builtin *builtin = builtins; builtin->name; builtin++)
    suggestion_consider(&suggestion, builtin->name);
  for (int i = 0; i < DSP_ELEMENT_COUNT; i++)
    suggestion_consider(&suggestion, element_name((DspElement)i));
  return fail(gen, "unknown function '%s'%s", name, advice_on_name(gen, &suggestion));
}

// What a name stands for in a call: a definition, a primitive, or else a conversion.
typedef struct {
  Decl *decl;
  const Builtin *builtin;
  DspElement element;
  bool is_known;
} Callee;

static Callee find_callee(Gen *gen, Token name) {
  const Source *source = name.position.source;
  Callee callee = {.decl = program_find(gen->program, source, CALLABLES, name.text)};
  callee.builtin = callee.decl ? NULL : find_builtin(gen, name.text, source->is_library);
  callee.is_known = callee.decl || callee.builtin || element_named(name.text, &callee.element);
  return callee;
}

static Value apply_callee(Gen *gen, Callee callee, const char *name, const Argument *arguments,
                          int count) {
  if (callee.decl)
    return instantiate(gen, callee.decl, arguments, count);
  const Builtin *builtin = callee.builtin;
  const Value *values = plain_arguments(gen, name, arguments, count, builtin ? builtin->least : 1,
                                        builtin ? builtin->most : 1);
  if (!values)
    return ERROR_VALUE;
  return builtin ? builtin->apply(gen, values, count) : convert(gen, values[0], callee.element);
}

static Value call_variable(Gen *gen, const Expr *call) {
  const Argument *arguments = gen_arguments(gen, NULL, call);
  const Value *values =
      plain_arguments(gen, call->token.text, arguments, call->count, 0, call->count);
  return values ? call_lambda(gen, gen->frame->slots[call->slot], values, call->count)
                : ERROR_VALUE;
}

Value gen_call(Gen *gen, const Expr *call) {
  Callee callee = find_callee(gen, call->token);
  if (!callee.is_known && call->slot != NO_SLOT &&
      gen->frame->slots[call->slot].kind == VALUE_LAMBDA)
    return call_variable(gen, call);
  if (!callee.is_known)
    unknown_function(gen, call->token.text);
  const Argument *arguments = gen_arguments(gen, callee.decl, call);
  return callee.is_known ? apply_callee(gen, callee, call->token.text, arguments, call->count)
                         : ERROR_VALUE;
}

bool names_function(Gen *gen, const Expr *name) {
  return find_callee(gen, name->token).is_known;
}

static Value call_named(Gen *gen, Token name, const Value *values, int count) {
  Argument *arguments = ARENA_NEW(gen->arena, Argument, count);
  for (int i = 0; i < count; i++)
    arguments[i] = (Argument){.value = values[i], .position = name.position};
  gen_at(gen, name.position);
  return apply_callee(gen, find_callee(gen, name), name.text, arguments, count);
}

static Value call_written(Gen *gen, const Expr *lambda, const Value *arguments, int count) {
  for (int i = 0; i < count; i++)
    gen->frame->slots[lambda->items[i]->slot] = arguments[i];
  Value value = gen_expr(gen, lambda->items[count]);
  for (int i = 0; i < count; i++)
    gen->frame->slots[lambda->items[i]->slot] = (Value){0};
  return value;
}

Value call_lambda(Gen *gen, Value lambda, const Value *arguments, int count) {
  bool is_name = lambda.kind == VALUE_LAMBDA && lambda.lambda->kind == EXPR_NAME;
  if (lambda.kind != VALUE_LAMBDA)
    return fail_expected(gen, "a function", lambda);
  if (!is_name && lambda.lambda->count != count + 1)
    return fail(gen, "the lambda must have %d parameter%s, not %d", count, count == 1 ? "" : "s",
                lambda.lambda->count - 1);
  Frame *caller = gen->frame;
  gen->frame = lambda.captured;
  gen->in_lambda++;
  Value value = is_name ? call_named(gen, lambda.lambda->token, arguments, count)
                        : call_written(gen, lambda.lambda, arguments, count);
  gen->in_lambda--;
  gen->frame = caller;
  return value;
}
