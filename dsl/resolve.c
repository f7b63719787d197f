// Binds names to local variables. A name that is not one is left for instantiation to look up,
// because only the arm of a compile-time `if` that is taken has to make sense.
#include "dsl/program.h"

#include "dialect/support/containers.h"
#include "dsl/classic.h"

#include <string.h>

// Suggestions are prepared for names that may never be errors, so their cost is bounded.
enum { MAX_SUGGESTIONS = 200, MAX_SUGGESTED_LOCALS = 1000 };

// The place in `visible` of the innermost variable of a name, or ABSENT.
typedef struct {
  const char *key;
  int value;
} Innermost;

typedef struct {
  int slot;
  int hidden; // the place of the variable that it hides, or ABSENT
} Visible;

typedef struct {
  const Program *program;
  const Decl *decl;
  const Source *source;
  Local *locals;        // stb_ds array, by slot
  Visible *visible;     // stb_ds array, innermost last
  Innermost *innermost; // stb_ds string map
  int scope_start;      // where the innermost scope begins in `visible`
  int *assigned;        // stb_ds array: the slot of each assignment so far
  const Expr **named;   // stb_ds array: each mention of a local so far
  Stmt **loops;         // stb_ds array, innermost last, of those that a jump could reach
  bool in_finally;
  int open_lambdas;
  int suggestions;
} Resolver;

// How far resolution had come at some moment.
typedef struct {
  ptrdiff_t locals, assigned, named;
} Mark;

static Mark mark_now(const Resolver *resolver) {
  return (Mark){arrlen(resolver->locals), arrlen(resolver->assigned), arrlen(resolver->named)};
}

// The variables that were there at the mark, and have been assigned since.
static Slots assigned_since(const Resolver *resolver, Mark mark) {
  ptrdiff_t end = arrlen(resolver->assigned);
  if (end == mark.assigned)
    return (Slots){0};
  Slots slots = {ARENA_NEW(resolver->program->arena, int, end - mark.assigned), 0};
  IndexMap *listed = NULL;
  for (ptrdiff_t i = mark.assigned; i < end; i++) {
    int slot = resolver->assigned[i];
    if (slot < mark.locals && index_map_get(listed, &resolver->locals[slot]) == ABSENT) {
      index_map_put(&listed, &resolver->locals[slot], 0);
      slots.at[slots.count++] = slot;
    }
  }
  index_map_free(&listed);
  return slots;
}

static void complain(const Resolver *resolver, Token at, const char *fault) {
  report(resolver->program->diagnostics, SEVERITY_ERROR, at.position, "'%s' %s", at.text, fault);
}

// NULL for NO_SLOT.
static Local *local_at(const Resolver *resolver, int slot) {
  return slot >= 0 && slot < arrlen(resolver->locals) ? &resolver->locals[slot] : NULL;
}

static int place_of(Resolver *resolver, const char *name) {
  ptrdiff_t entry = shgeti(resolver->innermost, name);
  return entry < 0 ? ABSENT : resolver->innermost[entry].value;
}

static int find_local(Resolver *resolver, const char *name, int from) {
  int place = place_of(resolver, name);
  return resolver->visible && place >= from ? resolver->visible[place].slot : NO_SLOT;
}

static int declare(Resolver *resolver, Token name, bool is_var) {
  if (strcmp(name.text, "_") != 0 &&
      find_local(resolver, name.text, resolver->scope_start) != NO_SLOT)
    complain(resolver, name, "is declared twice in this block");
  if (resolver->decl->kind == DECL_STREAM &&
      (strcmp(name.text, "take") == 0 || strcmp(name.text, "takes") == 0))
    complain(resolver, name, "reads the input of a stream, so it cannot name a variable there");
  int slot = (int)arrlen(resolver->locals);
  arrput(resolver->locals, ((Local){.name = name.text, .is_var = is_var}));
  Visible variable = {slot, place_of(resolver, name.text)};
  shput(resolver->innermost, name.text, (int)arrlen(resolver->visible));
  arrput(resolver->visible, variable);
  return slot;
}

static int open_scope(Resolver *resolver) {
  int outer = resolver->scope_start;
  resolver->scope_start = (int)arrlen(resolver->visible);
  return outer;
}

static void close_scope(Resolver *resolver, int outer) {
  while (arrlen(resolver->visible) > resolver->scope_start) {
    Visible variable = arrpop(resolver->visible);
    shput(resolver->innermost, resolver->locals[variable.slot].name, variable.hidden);
  }
  resolver->scope_start = outer;
}

static bool is_global(const Resolver *resolver, const char *name) {
  return program_find(resolver->program, resolver->source, VARIABLES, name);
}

static void resolve_name(Resolver *resolver, Expr *name) {
  name->slot = find_local(resolver, name->token.text, 0);
  if (name->slot != NO_SLOT)
    arrput(resolver->named, name);
  if (name->slot != NO_SLOT || is_global(resolver, name->token.text) ||
      resolver->suggestions++ >= MAX_SUGGESTIONS)
    return;
  Suggestion suggestion = {.unknown = name->token.text};
  ptrdiff_t count = arrlen(resolver->visible);
  for (ptrdiff_t i = count - 1; i >= 0 && count - i <= MAX_SUGGESTED_LOCALS; i--)
    suggestion_consider(&suggestion, resolver->locals[resolver->visible[i].slot].name);
  name->nearest_local = suggestion.nearest;
}

static void resolve_statement(Resolver *resolver, Stmt *stmt);

static void resolve_block(Resolver *resolver, Block block);
static void resolve_expr(Resolver *resolver, Expr *expr);

// A stage or a `finally`, from which no jump leads to a loop around it.
static void resolve_enclosed(Resolver *resolver, Block block, bool is_finally) {
  Stmt **loops = resolver->loops;
  bool was_in_finally = resolver->in_finally;
  resolver->loops = NULL;
  resolver->in_finally = is_finally;
  resolve_block(resolver, block);
  arrfree(resolver->loops);
  resolver->loops = loops;
  resolver->in_finally = was_in_finally;
}

static void note_assignment(Resolver *resolver, int slot) {
  local_at(resolver, slot)->is_assigned = true;
  arrput(resolver->assigned, slot);
}

// Why an argument cannot be passed by `ref`; NULL if it can.
static const char *lending_fault(const Resolver *resolver, const Expr *call, int argument) {
  const Expr *root = root_of(call->items[argument]);
  if (root->kind != EXPR_NAME)
    return "only a variable, or a part of one, can be passed by 'ref'";
  const Local *local = local_at(resolver, root->slot);
  const char *fault = NULL;
  for (int i = 0; i < argument; i++)
    if (call->items[i]->is_lent && root_of(call->items[i])->slot == root->slot)
      fault = "is passed by 'ref' twice in this call";
  if (resolver->open_lambdas > 0)
    fault = "cannot be passed by 'ref' in a lambda, which may change nothing";
  if (!local || !local->is_var)
    fault = "is not a 'var', so it cannot be passed by 'ref'";
  return fault ? arena_format(resolver->program->arena, "'%s' %s", root->token.text, fault) : NULL;
}

static void resolve_call(Resolver *resolver, Expr *call) {
  const Decl *callee =
      program_find(resolver->program, resolver->source, CALLABLES, call->token.text);
  if (!callee || resolver->decl->kind == DECL_STREAM) // a variable may hold a lambda, or a stream
    call->slot = find_local(resolver, call->token.text, 0);
  for (int i = 0; i < call->count; i++) {
    Expr *item = call->items[i];
    const Parameter *parameter = callee ? parameter_for(callee, call, i) : NULL;
    bool is_ref = parameter && parameter->is_ref;
    if (!is_ref && !item->is_lent)
      continue;
    const char *fault = is_ref ? lending_fault(resolver, call, i)
                               : "this argument is marked 'ref', but its parameter is not";
    item->is_lent = !fault;
    if (fault) {
      report(resolver->program->diagnostics, SEVERITY_ERROR, root_of(item)->token.position, "%s",
             fault);
      call->kind = EXPR_INVALID;
    } else {
      note_assignment(resolver, root_of(item)->slot);
    }
  }
}

// The sides run side by side, so neither may mention what the other changes.
static void resolve_pipe(Resolver *resolver, Expr *pipe) {
  ptrdiff_t first = arrlen(resolver->named);
  resolve_expr(resolver, pipe->items[0]);
  ptrdiff_t middle = arrlen(resolver->named);
  resolve_expr(resolver, pipe->items[1]);
  for (ptrdiff_t i = arrlen(resolver->named) - 1; i >= first; i--) {
    const Expr *name = resolver->named[i];
    if (has_slot(pipe->items[i < middle]->assigned, name->slot)) {
      report(resolver->program->diagnostics, SEVERITY_ERROR, name->token.position,
             "the two sides of '%s' cannot share the variable '%s', which the %s side changes",
             pipe->token.text, name->token.text, i < middle ? "right" : "left");
      pipe->kind = EXPR_INVALID;
      return;
    }
  }
}

static void resolve_items(Resolver *resolver, const Expr *expr) {
  int outer = open_scope(resolver);
  resolver->open_lambdas += expr->kind == EXPR_LAMBDA;
  for (int i = 0; i < expr->count; i++) {
    if (expr->kind == EXPR_LAMBDA && i < expr->count - 1)
      expr->items[i]->slot = declare(resolver, expr->items[i]->token, false);
    else
      resolve_expr(resolver, expr->items[i]);
  }
  resolver->open_lambdas -= expr->kind == EXPR_LAMBDA;
  close_scope(resolver, outer);
}

static void resolve_expr(Resolver *resolver, Expr *expr) {
  if (!expr)
    return;
  Mark start = mark_now(resolver);
  if (expr->kind == EXPR_EFFECT)
    resolve_statement(resolver, expr->effect);
  switch (expr->kind) {
  case EXPR_NAME: resolve_name(resolver, expr); break;
  case EXPR_PIPE: resolve_pipe(resolver, expr); break;
  case EXPR_STAGE: resolve_enclosed(resolver, expr->body, false); break;
  default: resolve_items(resolver, expr);
  }
  if (expr->kind == EXPR_CALL)
    resolve_call(resolver, expr);
  expr->assigned = assigned_since(resolver, start);
}

// With `may_bind`, a length that is a new name declares it.
static void resolve_type(Resolver *resolver, const TypeExpr *type, bool may_bind) {
  for (int axis = 0; type && axis < type->rank; axis++) {
    Expr *length = type->lengths[axis];
    resolve_expr(resolver, length);
    if (may_bind && length && length->kind == EXPR_NAME && length->slot == NO_SLOT &&
        !is_global(resolver, length->token.text))
      length->slot = declare(resolver, length->token, false);
  }
}

static void resolve_target(Resolver *resolver, const Expr *target) {
  const Local *local = local_at(resolver, target->slot);
  if (target->kind == EXPR_TUPLE) {
    for (int i = 0; i < target->count; i++)
      resolve_target(resolver, target->items[i]);
  } else if (target->kind == EXPR_INDEX || target->kind == EXPR_FIELD) {
    resolve_target(resolver, target->items[0]);
  } else if (target->kind != EXPR_NAME) {
    report(resolver->program->diagnostics, SEVERITY_ERROR, target->token.position,
           "only a variable, or a part of one, can be assigned");
  } else if (local && local->is_var) {
    note_assignment(resolver, target->slot);
  } else if (local || is_global(resolver, target->token.text)) {
    complain(resolver, target->token, "is fixed and cannot be assigned; declare a 'var' instead");
  }
}

static Block block_of(Arena *arena, Stmt stmt) {
  Block block = {ARENA_NEW(arena, Stmt *, 1), 1};
  block.statements[0] = arena_copy(arena, &stmt, sizeof stmt);
  return block;
}

// Only a body carries variables, so a `while c {B}` whose condition changes some becomes
// `while true { if c {B} else { break; } }`.
static void move_condition_inside(Arena *arena, Stmt *loop) {
  Position position = loop->token.position;
  Stmt leave = {.kind = STMT_JUMP, .token = {.kind = TOKEN_BREAK, .position = position}};
  loop->body = block_of(arena, (Stmt){.kind = STMT_IF,
                                      .token = loop->token,
                                      .value = loop->value,
                                      .body = loop->body,
                                      .otherwise = block_of(arena, leave)});
  loop->value = ARENA_NEW(arena, Expr, 1);
  *loop->value = (Expr){
      .kind = EXPR_LITERAL, .token = {.kind = TOKEN_TRUE, .position = position}, .slot = NO_SLOT};
}

static void resolve_loop(Resolver *resolver, Stmt *loop) {
  if (loop->kind == STMT_WHILE && loop->value && loop->value->assigned.count > 0)
    move_condition_inside(resolver->program->arena, loop);
  if (loop->annotation == UNANNOTATED && arrlen(resolver->loops) == 0)
    loop->annotation = resolver->decl->annotation;
  Mark start = mark_now(resolver);
  int outer = open_scope(resolver);
  if (loop->target)
    loop->target->slot = declare(resolver, loop->target->token, false);
  arrput(resolver->loops, loop);
  resolve_block(resolver, loop->body);
  (void)arrpop(resolver->loops);
  close_scope(resolver, outer);
  loop->assigned = assigned_since(resolver, start);
  resolve_enclosed(resolver, loop->otherwise, true);
}

static bool leaves_repeat(const Resolver *resolver, TokenKind jump) {
  for (ptrdiff_t i = arrlen(resolver->loops) - 1; i >= 0 && jump != TOKEN_CONTINUE; i--) {
    if (resolver->loops[i]->kind == STMT_REPEAT)
      return true;
    if (jump == TOKEN_BREAK)
      break;
  }
  return false;
}

static void refuse_jump(const Resolver *resolver, Stmt *jump, const char *fault) {
  complain(resolver, jump->token, fault);
  jump->kind = STMT_EXPR;
  jump->value = ARENA_NEW(resolver->program->arena, Expr, 1);
  *jump->value = (Expr){.kind = EXPR_INVALID, .token = jump->token, .slot = NO_SLOT};
}

static void resolve_jump(Resolver *resolver, Stmt *jump) {
  DeclKind kind = resolver->decl->kind;
  if (kind == DECL_GRAPH || (kind == DECL_ACTOR && jump->token.kind == TOKEN_RETURN)) {
    refuse_jump(resolver, jump,
                kind == DECL_GRAPH ? "has no place in a graph"
                                   : "has no place in an actor, which assigns its outputs");
  } else if (leaves_repeat(resolver, jump->token.kind)) {
    refuse_jump(resolver, jump, "cannot leave a 'repeat', which never ends; use 'while' instead");
  } else if (resolver->in_finally &&
             (jump->token.kind == TOKEN_RETURN || arrlen(resolver->loops) == 0)) {
    refuse_jump(resolver, jump, "cannot leave a 'finally'");
  } else if (jump->token.kind == TOKEN_RETURN) {
    for (ptrdiff_t i = 0; i < arrlen(resolver->loops); i++)
      resolver->loops[i]->returns = true;
  } else if (arrlen(resolver->loops) == 0) {
    complain(resolver, jump->token, "is outside a loop");
  } else if (jump->token.kind == TOKEN_BREAK) {
    arrlast(resolver->loops)->breaks = true;
  }
}

// A firing assigns an actor's outputs, and the parameters that it sets.
static void resolve_member(Resolver *resolver, Stmt *member) {
  bool is_var = resolver->decl->kind == DECL_ACTOR && strcmp(member->token.text, "in") != 0;
  member->target->slot = declare(resolver, member->target->token, is_var);
}

static void resolve_firing(Resolver *resolver, Stmt *fire) {
  Mark start = mark_now(resolver);
  int outer = open_scope(resolver);
  if (find_local(resolver, fire->target->token.text, 0) == NO_SLOT)
    fire->target->slot = declare(resolver, fire->target->token, false);
  resolve_block(resolver, fire->body);
  close_scope(resolver, outer);
  fire->assigned = assigned_since(resolver, start);
}

static void resolve_statement(Resolver *resolver, Stmt *stmt) {
  resolve_expr(resolver, stmt->value);
  resolve_expr(resolver, stmt->limit);
  resolve_expr(resolver, stmt->period);
  resolve_type(resolver, stmt->type, stmt->value && stmt->kind == STMT_DECLARE);
  switch (stmt->kind) {
  case STMT_DECLARE: {
    bool is_list = stmt->target->kind == EXPR_TUPLE;
    for (int i = 0; i < (is_list ? stmt->target->count : 1); i++) {
      Expr *name = is_list ? stmt->target->items[i] : stmt->target;
      name->slot = declare(resolver, name->token, stmt->token.kind == TOKEN_VAR);
    }
    break;
  }
  case STMT_ASSIGN:
    resolve_expr(resolver, stmt->target);
    resolve_target(resolver, stmt->target);
    break;
  case STMT_IF:
    resolve_block(resolver, stmt->body);
    resolve_block(resolver, stmt->otherwise);
    break;
  case STMT_FOR:
  case STMT_REPEAT:
  case STMT_WHILE: resolve_loop(resolver, stmt); break;
  case STMT_JUMP: resolve_jump(resolver, stmt); break;
  case STMT_PORT:
  case STMT_SETS: resolve_member(resolver, stmt); break;
  case STMT_FIRE: resolve_firing(resolver, stmt); break;
  case STMT_TIME:
  case STMT_EMIT:
  case STMT_EXPR: break;
  }
}

static void resolve_block(Resolver *resolver, Block block) {
  int outer = open_scope(resolver);
  for (int i = 0; i < block.count; i++)
    resolve_statement(resolver, block.statements[i]);
  close_scope(resolver, outer);
}

void resolve_decl(const Program *program, Decl *decl) {
  if (decl->is_resolved)
    return;
  Resolver resolver = {.program = program, .decl = decl, .source = decl->name.position.source};
  if (!resolver.source->is_library)
    rewrite_classic(program, decl);
  for (int i = 0; i < decl->parameter_count; i++) {
    const Parameter *parameter = &decl->parameters[i];
    // The original's setters may overwrite a parameter.
    declare(&resolver, parameter->name, parameter->is_ref || resolver.source->is_classic);
    if (parameter->is_ref && parameter->fallback)
      complain(&resolver, parameter->name, "is passed by 'ref', so it cannot have a default");
  }
  for (int i = 0; i < decl->parameter_count; i++) {
    // In `def f(gain = gain)`, the default is the constant of that name.
    const char *name = resolver.locals[i].name;
    int place = place_of(&resolver, name);
    resolver.locals[i].name = "";
    shput(resolver.innermost, name, ABSENT);
    resolve_expr(&resolver, decl->parameters[i].fallback);
    resolver.locals[i].name = name;
    shput(resolver.innermost, name, place);
    resolve_type(&resolver, decl->parameters[i].type, true);
  }
  resolve_type(&resolver, decl->input, true);
  resolve_type(&resolver, decl->output, true);
  resolve_type(&resolver, decl->type, true);
  resolve_expr(&resolver, decl->bound_per_item);
  resolve_expr(&resolver, decl->bound_extra);
  resolve_expr(&resolver, decl->value);
  resolve_block(&resolver, decl->body);

  decl->local_count = (int)arrlen(resolver.locals);
  decl->locals =
      arena_copy(program->arena, resolver.locals, (size_t)decl->local_count * sizeof(Local));
  decl->is_resolved = true;
  arrfree(resolver.locals);
  arrfree(resolver.visible);
  shfree(resolver.innermost);
  arrfree(resolver.assigned);
  arrfree(resolver.named);
  arrfree(resolver.loops);
}
