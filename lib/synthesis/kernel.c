// Makes expressions.
#include "lib/synthesis/kernel.h"

#include "lib/synthesis/hash.h"

static bool is_zero(const Kernel *kernel, int expr) {
  return kernel->exprs[expr].kind == OP_CONSTANT && kernel->exprs[expr].constant == 0;
}

static bool is_same(const Expr *a, const Expr *b) {
  return a->kind == b->kind && a->predicate == b->predicate && a->port == b->port &&
         a->place == b->place && a->constant == b->constant &&
         memcmp(a->operands, b->operands, sizeof a->operands) == 0;
}

int kernel_expr(Kernel *kernel, Expr expr) {
  const int *x = expr.operands;
  if (expr.kind == OP_ADDF && (is_zero(kernel, x[0]) || is_zero(kernel, x[1])))
    return is_zero(kernel, x[0]) ? x[1] : x[0];
  if (expr.kind == OP_NEGF && kernel->exprs[x[0]].kind == OP_NEGF)
    return kernel->exprs[x[0]].operands[0];
  const void *key = hash_key(&expr, sizeof expr);
  intptr_t found = index_map_get(kernel->known, key);
  if (found != ABSENT && is_same(&kernel->exprs[found], &expr))
    return (int)found;
  index_map_put(&kernel->known, key, arrlen(kernel->exprs));
  arrput(kernel->exprs, expr);
  return (int)arrlen(kernel->exprs) - 1;
}

int kernel_constant(Kernel *kernel, double value) {
  return kernel_expr(
      kernel, (Expr){.kind = OP_CONSTANT, .operands = {NONE, NONE, NONE, NONE}, .constant = value});
}

int kernel_read(Kernel *kernel, int port, int place) {
  return kernel_expr(kernel, (Expr){.kind = OP_EXTRACT,
                                    .operands = {NONE, NONE, NONE, NONE},
                                    .port = port,
                                    .place = place});
}

int kernel_apply(Kernel *kernel, OpKind kind, int x, int y) {
  return kernel_expr(kernel, (Expr){.kind = kind, .operands = {x, y, NONE, NONE}});
}

void kernel_free(Kernel *kernel) {
  for (ptrdiff_t i = 0; i < arrlen(kernel->ports); i++)
    arrfree(kernel->ports[i].exprs);
  arrfree(kernel->ports);
  arrfree(kernel->exprs);
  index_map_free(&kernel->known);
}
