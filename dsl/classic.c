// The original's builtins, and the rewrite of its constructs into those of the language.
#include "dsl/classic.h"

#include "dialect/support/containers.h"

#include <string.h>

#define TWIN_PREFIX "_classic_"

// The original's builtins are the functions of dsl/std/classic*.dsp, and these.
static const char *const shared_names[] = {
    "abs",        "argmax",  "correlate", "cos",    "dct", "delay",    "diff", "fftfreq",
    "find_peaks", "hamming", "len",       "matmul", "max", "mean",     "pow",  "print",
    "sin",        "sinc",    "sqrt",      "square", "sum", "transpose"};

// Their second argument meant something else in the original, so it may not go by position.
static const struct {
  const char *name, *advice;
} clashes[] = {
    {"mean", "pass its options by name, as in axis = ..."},
    {"diff", "pass its options by name, as in n = ... or axis = ..."},
    {"sinc", "give it one argument"},
    {"find_peaks", "pass its options by name, as in height = ... or distance = ..."},
    {"dct", "pass its options by name, as in type = ... or axis = ..."},
};

static bool is_shared_name(const char *name) {
  for (int i = 0; i < COUNT_OF(shared_names); i++)
    if (strcmp(name, shared_names[i]) == 0)
      return true;
  return false;
}

bool is_classic_builtin(const Program *program, const char *name) {
  const Decl *decl = name[0] == '_' ? NULL : program_find_in_library(program, name);
  return is_shared_name(name) || (decl && strstr(decl->name.position.source->name, "classic"));
}

Decl *classic_twin(const Program *program, const char *name) {
  if (!is_shared_name(name) && !program_find_in_library(program, name))
    return NULL;
  return program_find_in_library(program, arena_format(program->arena, TWIN_PREFIX "%s", name));
}

void name_classic_twins(const Program *program) {
  for (ptrdiff_t i = 0; i < arrlen(program->library); i++) {
    Token *name = &program->library[i]->name;
    if (strncmp(name->text, TWIN_PREFIX, strlen(TWIN_PREFIX)) == 0 &&
        classic_twin(program, name->text + strlen(TWIN_PREFIX)))
      name->text += strlen(TWIN_PREFIX);
  }
}

// Where an expression stands.
typedef struct {
  const Program *program;
  const Source *source;
  bool wants_integers; // in an index, say, where an f64 would be of no use
  bool runs_once;      // whenever its statement runs, so it may assign
} Place;

static Expr *new_node(Place place, ExprKind kind, Token token, Expr *item) {
  Expr *expr = ARENA_NEW(place.program->arena, Expr, 1);
  *expr = (Expr){.kind = kind, .token = token, .count = item != NULL, .slot = NO_SLOT};
  expr->items = ARENA_NEW(place.program->arena, Expr *, 1);
  expr->items[0] = item;
  return expr;
}

// Only in a classic file.

static void make_real(Token *number) {
  number->kind = TOKEN_REAL;
  number->real = (double)number->integer;
  number->integer = 0;
}

static bool is_bare_power(const Expr *expr) {
  return expr->kind == EXPR_BINARY && expr->token.kind == TOKEN_CARET && !expr->parenthesized;
}

// `-2^2` is `(-2)^2`.
static void attach_minus(Place place, Expr *minus) {
  Expr *power = minus->items[0];
  if (!is_bare_power(power))
    return;
  Expr **base = &power->items[0];
  while (is_bare_power(*base))
    base = &(*base)->items[0];
  if ((*base)->kind != EXPR_LITERAL || (*base)->parenthesized)
    return;
  *base = new_node(place, EXPR_UNARY, minus->token, *base);
  minus->kind = EXPR_BINARY;
  minus->token = power->token;
  minus->items = power->items;
  minus->count = power->count;
}

static void keep_left_shape(Expr *operation) {
  static const char *const functions[TOKEN_KIND_COUNT] = {[TOKEN_PLUS] = "_operator_plus",
                                                          [TOKEN_MINUS] = "_operator_minus",
                                                          [TOKEN_STAR] = "_operator_times",
                                                          [TOKEN_SLASH] = "_operator_over"};
  if (!functions[operation->token.kind])
    return;
  operation->kind = EXPR_LIBRARY;
  operation->token.text = functions[operation->token.kind];
}

// In every file.

static void refuse_clash(Place place, Expr *call) {
  if (place.source->is_classic || call->count < 2 || call->items[1]->label.text)
    return;
  for (int i = 0; i < COUNT_OF(clashes); i++) {
    if (strcmp(call->token.text, clashes[i].name) != 0)
      continue;
    report(place.program->diagnostics, SEVERITY_ERROR, call->token.position,
           "this looks like a call of the classic '%s', but here it is that of numpy and scipy: "
           "%s, or compile with --classic",
           clashes[i].name, clashes[i].advice);
    call->kind = EXPR_INVALID;
  }
}

// The call becomes `variable = call`, and then has the value 0 or [0].
static void assign_result(Place place, Expr *call, const Expr *variable, bool gives_array) {
  if (!place.runs_once) {
    report(place.program->diagnostics, SEVERITY_ERROR, call->token.position,
           "'%s' assigns to '%s', so here it needs a statement of its own", call->token.text,
           variable->token.text);
    call->kind = EXPR_INVALID;
    return;
  }
  Arena *arena = place.program->arena;
  Position position = call->token.position;
  Stmt assignment = {.kind = STMT_ASSIGN,
                     .token = {.kind = TOKEN_ASSIGN, .position = position},
                     .target = new_node(place, EXPR_NAME, variable->token, NULL),
                     .value = arena_copy(arena, call, sizeof *call)};
  Expr *zero = new_node(place, EXPR_LITERAL, (Token){TOKEN_REAL, position, .text = "0"}, NULL);
  call->kind = EXPR_EFFECT;
  call->effect = arena_copy(arena, &assignment, sizeof assignment);
  call->items = ARENA_NEW(arena, Expr *, 1);
  call->items[0] = gives_array ? new_node(place, EXPR_ARRAY, call->token, zero) : zero;
  call->count = 1;
}

static void rewrite_setter(Place place, Expr *call, const Decl *callee) {
  bool gives_array = strcmp(call->token.text, "setElemAtIndx") == 0;
  if (!gives_array && strcmp(call->token.text, "setSingleElemAtIndx") != 0)
    return;
  for (int i = 0; call->kind == EXPR_CALL && i < call->count; i++)
    if (parameter_for(callee, call, i) == callee->parameters && call->items[i]->kind == EXPR_NAME)
      assign_result(place, call, call->items[i], gives_array);
}

static void rewrite_call(Place place, Expr *call) {
  const Decl *callee = program_find(place.program, place.source, CALLABLES, call->token.text);
  bool is_own = callee && !callee->name.position.source->is_library;
  if (is_own || !is_classic_builtin(place.program, call->token.text))
    return;
  // The original has no options, and ours all have defaults.
  for (int i = 0; i < call->count; i++) {
    const Parameter *parameter = callee ? parameter_for(callee, call, i) : NULL;
    call->items[i]->wants_numbers = !parameter || !parameter->fallback;
  }
  refuse_clash(place, call);
  if (callee)
    rewrite_setter(place, call, callee);
}

static bool is_arithmetic(const Expr *expr) {
  TokenKind op = expr->token.kind;
  return (expr->kind == EXPR_UNARY || expr->kind == EXPR_BINARY) && op >= TOKEN_PLUS &&
         op <= TOKEN_AT;
}

static Place place_of_item(Place place, const Expr *expr, int item) {
  TokenKind op = expr->token.kind;
  place.wants_integers |= (expr->kind == EXPR_INDEX && item > 0) || op == TOKEN_AMPERSAND ||
                          (op == TOKEN_BAR && expr->kind == EXPR_BINARY) || op == TOKEN_XOR ||
                          op == TOKEN_TILDE || op == TOKEN_SHIFT_LEFT || op == TOKEN_SHIFT_RIGHT;
  place.runs_once &= expr->kind != EXPR_LAMBDA && op != TOKEN_AND && op != TOKEN_OR;
  return place;
}

static void rewrite_block(Place outside, Block block);

static void rewrite_expr(Place place, Expr *expr) {
  if (!expr)
    return;
  rewrite_block(place, expr->body);
  bool is_classic = place.source->is_classic;
  if (is_classic && expr->kind == EXPR_UNARY && expr->token.kind == TOKEN_MINUS)
    attach_minus(place, expr);
  for (int i = 0; i < expr->count; i++) {
    rewrite_expr(place_of_item(place, expr, i), expr->items[i]);
    if (is_arithmetic(expr) || expr->kind == EXPR_LIBRARY || (expr->kind == EXPR_INDEX && i == 0))
      expr->items[i]->wants_numbers = true;
  }
  if (expr->kind == EXPR_CALL)
    rewrite_call(place, expr);
  if (!is_classic || place.wants_integers)
    return;
  if (expr->kind == EXPR_BINARY)
    keep_left_shape(expr);
  else if (expr->kind == EXPR_LITERAL && expr->token.kind == TOKEN_INTEGER)
    make_real(&expr->token);
}

static void rewrite_block(Place outside, Block block) {
  for (int i = 0; i < block.count; i++) {
    Stmt *stmt = block.statements[i];
    Place place = outside;
    place.wants_integers = stmt->kind == STMT_FOR || stmt->kind == STMT_SETS || stmt->type;
    rewrite_expr(place, stmt->target);
    rewrite_expr(place, stmt->limit);
    place.runs_once = stmt->kind != STMT_FOR && stmt->kind != STMT_WHILE;
    rewrite_expr(place, stmt->value);
    if (stmt->kind == STMT_ASSIGN && stmt->token.kind != TOKEN_ASSIGN)
      stmt->value->wants_numbers = true;
    rewrite_block(outside, stmt->body);
    rewrite_block(outside, stmt->otherwise);
  }
}

void rewrite_classic(const Program *program, Decl *decl) {
  Place place = {.program = program, .source = decl->name.position.source};
  rewrite_block(place, decl->body);
  place.wants_integers = decl->type;
  rewrite_expr(place, decl->value);
  for (int i = 0; i < decl->parameter_count; i++) {
    place.wants_integers = decl->parameters[i].type;
    rewrite_expr(place, decl->parameters[i].fallback);
  }
}
