// A value is kept if it is put out, is a factor or the operand of something opaque, or is a sum
// with several uses. Everything else dissolves into the terms of such values.
#include "lib/synthesis/families.h"

#include "lib/synthesis/hash.h"

typedef struct {
  int uses;
  bool is_kept;
  int port;  // the first result that holds it
  int level; // 0 for what is given
  int family;
} Facts;

// What the members of a family have in common.
typedef struct {
  uint64_t sources; // a bit for each origin of an operand
  int level, kind, predicate, port;
} Likeness;

static bool is_given(const Expr *expr) {
  return expr->kind == OP_EXTRACT || expr->kind == OP_CONSTANT;
}

static bool is_polynomial(const Expr *expr) {
  return expr->kind == OP_ADDF || expr->kind == OP_NEGF || expr->kind == OP_MULF;
}

static void count_uses(const Kernel *kernel, Facts *facts) {
  for (int port = (int)arrlen(kernel->ports) - 1; port >= 0; port--) {
    for (ptrdiff_t i = 0; i < arrlen(kernel->ports[port].exprs); i++) {
      Facts *output = &facts[kernel->ports[port].exprs[i]];
      *output = (Facts){.uses = output->uses + 1, .is_kept = true, .port = port, .family = NONE};
    }
  }
  for (ptrdiff_t e = arrlen(kernel->exprs) - 1; e >= 0; e--) {
    const Expr *expr = &kernel->exprs[e];
    for (int i = 0; facts[e].uses && i < MAX_OPERANDS && expr->operands[i] != NONE; i++)
      facts[expr->operands[i]].uses += expr->kind == OP_NEGF ? facts[e].uses : 1;
  }
}

static int without_sign(const Kernel *kernel, int expr, bool *is_negative) {
  bool has_sign = kernel->exprs[expr].kind == OP_NEGF;
  *is_negative ^= has_sign;
  return has_sign ? kernel->exprs[expr].operands[0] : expr;
}

// In the written order. A product is repeated wherever it is added, since that costs nothing more.
static Term *terms_of(const Kernel *kernel, const Facts *facts, int root) {
  Term *terms = NULL;
  Term *pending = NULL;
  arrput(pending, ((Term){root, NONE, false}));
  while (arrlen(pending) > 0) {
    Term term = arrpop(pending);
    term.x = without_sign(kernel, term.x, &term.is_negative);
    const Expr *expr = &kernel->exprs[term.x];
    if (expr->kind == OP_ADDF && (term.x == root || facts[term.x].uses == 1)) {
      arrput(pending, ((Term){expr->operands[1], NONE, term.is_negative}));
      arrput(pending, ((Term){expr->operands[0], NONE, term.is_negative}));
      continue;
    }
    if (expr->kind == OP_MULF) {
      term.x = without_sign(kernel, expr->operands[0], &term.is_negative);
      term.y = without_sign(kernel, expr->operands[1], &term.is_negative);
    }
    arrput(terms, term);
  }
  arrfree(pending);
  return terms;
}

// The values that a kept one is made from, among which may be NONE. An stb_ds array.
static int *needs_of(const Families *families, int expr) {
  int *needs = NULL;
  const Term *terms = families->terms[expr];
  for (ptrdiff_t i = 0; i < arrlen(terms); i++) {
    arrput(needs, terms[i].x);
    arrput(needs, terms[i].y);
  }
  for (int i = 0; !terms && i < MAX_OPERANDS; i++)
    arrput(needs, families->kernel->exprs[expr].operands[i]);
  return needs;
}

static void keep_needed(Families *families, Facts *facts) {
  const Kernel *kernel = families->kernel;
  for (int e = (int)arrlen(kernel->exprs) - 1; e >= 0; e--) {
    facts[e].is_kept &= !is_given(&kernel->exprs[e]);
    if (!facts[e].is_kept)
      continue;
    if (is_polynomial(&kernel->exprs[e]))
      families->terms[e] = terms_of(kernel, facts, e);
    int *needs = needs_of(families, e);
    for (ptrdiff_t i = 0; i < arrlen(needs); i++)
      if (needs[i] != NONE)
        facts[needs[i]].is_kept = true;
    arrfree(needs);
  }
}

// Constants, each port and each family have their own number.
static int origin_of(const Kernel *kernel, const Facts *facts, int expr) {
  if (kernel->exprs[expr].kind == OP_CONSTANT)
    return 0;
  if (kernel->exprs[expr].kind != OP_EXTRACT)
    return 1 + (int)arrlen(kernel->ports) + facts[expr].family;
  return 1 + kernel->exprs[expr].port;
}

static Likeness likeness_of(const Families *families, const Facts *facts, int e) {
  const Expr *expr = &families->kernel->exprs[e];
  Likeness likeness = {.kind = (int)(is_polynomial(expr) ? OP_ADDF : expr->kind),
                       .predicate = expr->predicate,
                       .port = facts[e].port};
  int *needs = needs_of(families, e);
  for (ptrdiff_t i = 0; i < arrlen(needs); i++) {
    if (needs[i] == NONE)
      continue;
    if (facts[needs[i]].level >= likeness.level)
      likeness.level = facts[needs[i]].level + 1;
    if (likeness.port == NONE)
      likeness.sources |= UINT64_C(1) << origin_of(families->kernel, facts, needs[i]) % WORD_BITS;
  }
  arrfree(needs);
  return likeness;
}

// Factors of one origin go on the same side, where they can come from one vector.
static void count_and_orient(Families *families, const Facts *facts, int e) {
  families->term_count += families->terms[e] ? (int)arrlen(families->terms[e]) : 1;
  for (ptrdiff_t i = 0; i < arrlen(families->terms[e]); i++) {
    Term *term = &families->terms[e][i];
    if (term->y == NONE)
      continue;
    families->product_count++;
    if (origin_of(families->kernel, facts, term->x) > origin_of(families->kernel, facts, term->y))
      *term = (Term){term->y, term->x, term->is_negative};
  }
}

// Returns the level of each family, as an stb_ds array.
static int *group(Families *families, Facts *facts) {
  IndexMap *numbers = NULL;
  int *levels = NULL;
  for (int e = 0; e < arrlen(families->kernel->exprs); e++) {
    if (!facts[e].is_kept)
      continue;
    Likeness likeness = likeness_of(families, facts, e);
    const void *key = hash_key(&likeness, sizeof likeness);
    if (index_map_get(numbers, key) == ABSENT) {
      index_map_put(&numbers, key, arrlen(families->at));
      arrput(families->at, ((Family){.kind = (OpKind)likeness.kind, .port = likeness.port}));
      arrput(levels, likeness.level);
    }
    facts[e].level = likeness.level;
    facts[e].family = (int)index_map_get(numbers, key);
    families->has_stages |= likeness.level > 1;
    count_and_orient(families, facts, e);
  }
  index_map_free(&numbers);
  return levels;
}

static void enrol(Families *families, Facts *facts, int e) {
  if (!facts[e].is_kept || !families->at)
    return;
  facts[e].is_kept = false;
  Family *family = &families->at[facts[e].family];
  arrput(family->members, e);
  if (arrlen(families->terms[e]) > family->most_terms)
    family->most_terms = (int)arrlen(families->terms[e]);
}

static void sort_by_level(Families *families, const int *levels) {
  Family *sorted = NULL;
  for (int level = 1; arrlen(sorted) < arrlen(levels); level++)
    for (ptrdiff_t i = 0; i < arrlen(levels); i++)
      if (levels[i] == level)
        arrput(sorted, families->at[i]);
  arrfree(families->at);
  families->at = sorted;
}

Families find_families(const Kernel *kernel) {
  Families families = {.kernel = kernel};
  Facts *facts = NULL;
  for (ptrdiff_t e = 0; e < arrlen(kernel->exprs); e++) {
    arrput(facts, ((Facts){.port = NONE, .family = NONE}));
    arrput(families.terms, NULL);
  }
  if (!facts)
    return families;
  count_uses(kernel, facts);
  keep_needed(&families, facts);
  int *levels = group(&families, facts);
  for (ptrdiff_t port = 0; port < arrlen(kernel->ports); port++)
    for (ptrdiff_t i = 0; i < arrlen(kernel->ports[port].exprs); i++)
      enrol(&families, facts, kernel->ports[port].exprs[i]);
  for (int e = 0; e < arrlen(facts); e++)
    enrol(&families, facts, e);
  sort_by_level(&families, levels);
  arrfree(levels);
  arrfree(facts);
  return families;
}

void families_free(Families *families) {
  for (ptrdiff_t i = 0; i < arrlen(families->at); i++)
    arrfree(families->at[i].members);
  for (ptrdiff_t i = 0; i < arrlen(families->terms); i++)
    arrfree(families->terms[i]);
  arrfree(families->at);
  arrfree(families->terms);
}
