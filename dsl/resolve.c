// Binds names to local variables. A name that is not one is left for instantiation to look up,
// because only the arm of a compile-time `if` that is taken has to make sense.
#include "dsl/program.h"

#include "dialect/support/containers.h"
#include "dsl/classic.h"

#include <string.h>

typedef struct {
  const Program *program;
  const Source *source;
  Local *locals;   // stb_ds array, by slot
  int *visible;    // stb_ds array of slots, innermost last
  int scope_start; // where the innermost scope begins in `visible`
  int *assigned;   // stb_ds array: the slot of each assignment so far
  Stmt **loops;    // stb_ds array, innermost last
} Resolver;

static void complain(const Resolver *resolver, Token at, const char *fault) {
  report(resolver->program->diagnostics, SEVERITY_ERROR, at.position, "'%s' %s", at.text, fault);
}

// NULL for NO_SLOT.
static Local *local_at(const Resolver *resolver, int slot) {
  return slot >= 0 && slot < arrlen(resolver->locals) ? &resolver->locals[slot] : NULL;
}

static int find_local(const Resolver *resolver, const char *name, int from) {
  for (ptrdiff_t i = arrlen(resolver->visible) - 1; i >= from; i--)
    if (strcmp(resolver->locals[resolver->visible[i]].name, name) == 0)
      return resolver->visible[i];
  return NO_SLOT;
}

static int declare(Resolver *resolver, Token name, bool is_var) {
  if (strcmp(name.text, "_") != 0 &&
      find_local(resolver, name.text, resolver->scope_start) != NO_SLOT)
    complain(resolver, name, "is declared twice in this block");
  int slot = (int)arrlen(resolver->locals);
  arrput(resolver->locals, ((Local){.name = name.text, .is_var = is_var}));
  arrput(resolver->visible, slot);
  return slot;
}

static int open_scope(Resolver *resolver) {
  int outer = resolver->scope_start;
  resolver->scope_start = (int)arrlen(resolver->visible);
  return outer;
}

static void close_scope(Resolver *resolver, int outer) {
  arrsetlen(resolver->visible, (size_t)resolver->scope_start);
  resolver->scope_start = outer;
}

static bool is_global(const Resolver *resolver, const char *name) {
  return program_find(resolver->program, resolver->source, VARIABLES, name);
}

static void resolve_name(const Resolver *resolver, Expr *name) {
  name->slot = find_local(resolver, name->token.text, 0);
  if (name->slot != NO_SLOT || is_global(resolver, name->token.text))
    return;
  Suggestion suggestion = {.unknown = name->token.text};
  for (ptrdiff_t i = arrlen(resolver->visible) - 1; i >= 0; i--)
    suggestion_consider(&suggestion, resolver->locals[resolver->visible[i]].name);
  name->nearest_local = suggestion.nearest;
}

static void resolve_statement(Resolver *resolver, Stmt *stmt);

static void resolve_expr(Resolver *resolver, Expr *expr) {
  if (!expr)
    return;
  if (expr->kind == EXPR_NAME)
    resolve_name(resolver, expr);
  if (expr->kind == EXPR_EFFECT)
    resolve_statement(resolver, expr->effect);
  int outer = open_scope(resolver);
  for (int i = 0; i < expr->count; i++) {
    if (expr->kind == EXPR_LAMBDA && i < expr->count - 1)
      expr->items[i]->slot = declare(resolver, expr->items[i]->token, false);
    else
      resolve_expr(resolver, expr->items[i]);
  }
  close_scope(resolver, outer);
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
  Local *local = local_at(resolver, target->slot);
  if (target->kind == EXPR_TUPLE) {
    for (int i = 0; i < target->count; i++)
      resolve_target(resolver, target->items[i]);
  } else if (target->kind == EXPR_INDEX || target->kind == EXPR_FIELD) {
    resolve_target(resolver, target->items[0]);
  } else if (target->kind != EXPR_NAME) {
    report(resolver->program->diagnostics, SEVERITY_ERROR, target->token.position,
           "only a variable, or a part of one, can be assigned");
  } else if (local && local->is_var) {
    local->is_assigned = true;
    arrput(resolver->assigned, target->slot);
  } else if (local || is_global(resolver, target->token.text)) {
    complain(resolver, target->token, "is fixed and cannot be assigned; declare a 'var' instead");
  }
}

static void resolve_block(Resolver *resolver, Block block);

static void resolve_loop(Resolver *resolver, Stmt *loop) {
  int first_own_slot = (int)arrlen(resolver->locals);
  ptrdiff_t first_assignment = arrlen(resolver->assigned);
  int outer = open_scope(resolver);
  if (loop->target)
    loop->target->slot = declare(resolver, loop->target->token, false);
  arrput(resolver->loops, loop);
  resolve_block(resolver, loop->body);
  (void)arrpop(resolver->loops);
  close_scope(resolver, outer);

  loop->assigned =
      ARENA_NEW(resolver->program->arena, int, arrlen(resolver->assigned) - first_assignment);
  for (ptrdiff_t i = first_assignment; i < arrlen(resolver->assigned); i++) {
    bool is_new = resolver->assigned[i] < first_own_slot;
    for (int k = 0; k < loop->assigned_count; k++)
      is_new &= loop->assigned[k] != resolver->assigned[i];
    if (is_new)
      loop->assigned[loop->assigned_count++] = resolver->assigned[i];
  }
}

static void resolve_jump(Resolver *resolver, const Stmt *jump) {
  if (jump->token.kind == TOKEN_RETURN) {
    for (ptrdiff_t i = 0; i < arrlen(resolver->loops); i++)
      resolver->loops[i]->returns = true;
  } else if (arrlen(resolver->loops) == 0) {
    complain(resolver, jump->token, "is outside a loop");
  } else if (jump->token.kind == TOKEN_BREAK) {
    arrlast(resolver->loops)->breaks = true;
  }
}

static void resolve_statement(Resolver *resolver, Stmt *stmt) {
  resolve_expr(resolver, stmt->value);
  resolve_expr(resolver, stmt->limit);
  resolve_type(resolver, stmt->type, stmt->value);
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
  case STMT_WHILE: resolve_loop(resolver, stmt); break;
  case STMT_JUMP: resolve_jump(resolver, stmt); break;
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
  Resolver resolver = {.program = program, .source = decl->name.position.source};
  if (!resolver.source->is_library)
    rewrite_classic(program, decl);
  // The original's setters may overwrite a parameter.
  for (int i = 0; i < decl->parameter_count; i++)
    declare(&resolver, decl->parameters[i].name, resolver.source->is_classic);
  for (int i = 0; i < decl->parameter_count; i++) {
    // In `def f(gain = gain)`, the default is the constant of that name.
    const char *name = resolver.locals[i].name;
    resolver.locals[i].name = "";
    resolve_expr(&resolver, decl->parameters[i].fallback);
    resolver.locals[i].name = name;
    resolve_type(&resolver, decl->parameters[i].type, true);
  }
  resolve_type(&resolver, decl->type, true);
  resolve_expr(&resolver, decl->value);
  resolve_block(&resolver, decl->body);

  decl->local_count = (int)arrlen(resolver.locals);
  decl->locals =
      arena_copy(program->arena, resolver.locals, (size_t)decl->local_count * sizeof(Local));
  decl->is_resolved = true;
  arrfree(resolver.locals);
  arrfree(resolver.visible);
  arrfree(resolver.assigned);
  arrfree(resolver.loops);
}
