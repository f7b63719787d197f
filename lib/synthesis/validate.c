// Runs the specification and the code on polynomials. Nothing that the search knew is trusted.
#include "lib/synthesis/code.h"
#include "lib/synthesis/polynomial.h"

typedef struct {
  const Code *code;
  Algebra algebra;
  Polynomial *exprs;
  Polynomial **steps;   // the lanes of each
  Polynomial **results; // by port and place
} Validator;

static Polynomial expr_form(Validator *validator, const Expr *expr) {
  Algebra *algebra = &validator->algebra;
  Polynomial x[MAX_OPERANDS] = {0};
  int count = 0;
  for (; count < MAX_OPERANDS && expr->operands[count] != NONE; count++)
    x[count] = validator->exprs[expr->operands[count]];
  switch (expr->kind) {
  case OP_EXTRACT: return polynomial_input(algebra, expr->port, expr->place);
  case OP_CONSTANT: return polynomial_constant(algebra, expr->constant);
  case OP_ADDF: return polynomial_sum(algebra, x[0], x[1]);
  case OP_NEGF: return polynomial_negated(algebra, x[0]);
  case OP_MULF: return polynomial_product(algebra, x[0], x[1]);
  default: return polynomial_opaque(algebra, (int)expr->kind, expr->predicate, x, count);
  }
}

static Polynomial picked(const Validator *validator, const Step *shuffle, int pick) {
  int width = validator->code->steps[shuffle->operands[0]].lanes;
  int from = pick < 0 || pick >= 2 * width ? NONE : shuffle->operands[pick / width];
  return from == NONE ? (Polynomial){0} : validator->steps[from][pick % width];
}

static Polynomial accumulated(Algebra *algebra, const Step *step, const Polynomial *x) {
  Polynomial term = step->operands[1] == NONE ? x[0] : polynomial_product(algebra, x[0], x[1]);
  term = step->at[0] ? polynomial_negated(algebra, term) : term;
  return step->operands[2] == NONE ? term : polynomial_sum(algebra, term, x[2]);
}

static Polynomial lane_form(Validator *validator, const Step *step, int lane) {
  Algebra *algebra = &validator->algebra;
  if (step->kind == STEP_SHUFFLE)
    return picked(validator, step, step->at[lane]);
  Polynomial x[MAX_OPERANDS] = {0};
  int count = 0;
  for (int i = 0; i < MAX_OPERANDS; i++) {
    if (step->operands[i] != NONE) {
      x[i] = validator->steps[step->operands[i]][lane];
      count++;
    }
  }
  switch (step->kind) {
  case STEP_LOAD: return polynomial_input(algebra, step->port, step->place + lane);
  case STEP_STORE: return validator->results[step->port][step->place + lane] = x[0];
  case STEP_CONSTANT:
    return polynomial_constant(algebra, validator->code->kernel->exprs[step->at[lane]].constant);
  case STEP_ZERO: return polynomial_constant(algebra, 0);
  case STEP_FLIP: return step->at[lane] ? polynomial_negated(algebra, x[0]) : x[0];
  case STEP_ACCUMULATE: return accumulated(algebra, step, x);
  default: return polynomial_opaque(algebra, step->at[0], step->at[1], x, count);
  }
}

static bool is_well_formed(const Code *code, int index) {
  const Step *step = &code->steps[index];
  bool resizes = step->kind == STEP_SHUFFLE && step->operands[1] == NONE;
  for (int i = 0; i < MAX_OPERANDS; i++) {
    int from = step->operands[i];
    if (from != NONE && (from >= index || (!resizes && code->steps[from].lanes != step->lanes)))
      return false;
  }
  if (step->kind != STEP_LOAD && step->kind != STEP_STORE)
    return true;
  const KernelPort *port = &code->kernel->ports[step->port];
  return (step->kind == STEP_STORE) == (port->exprs != NULL) && step->place >= 0 &&
         step->place + step->lanes <= port->size;
}

static bool run_steps(Validator *validator) {
  const Code *code = validator->code;
  for (int s = 0; s < arrlen(code->steps); s++) {
    if (!is_well_formed(code, s))
      return false;
    const Step *step = &code->steps[s];
    validator->steps[s] = ARENA_NEW(&validator->algebra.arena, Polynomial, step->lanes);
    for (int lane = 0; lane < step->lanes; lane++)
      validator->steps[s][lane] = lane_form(validator, step, lane);
  }
  return true;
}

bool is_valid_code(const Code *code) {
  const Kernel *kernel = code->kernel;
  Validator validator = {.code = code};
  Arena *arena = &validator.algebra.arena;
  validator.exprs = ARENA_NEW(arena, Polynomial, arrlen(kernel->exprs));
  validator.steps = ARENA_NEW(arena, Polynomial *, arrlen(code->steps));
  validator.results = ARENA_NEW(arena, Polynomial *, arrlen(kernel->ports));
  for (ptrdiff_t e = 0; e < arrlen(kernel->exprs); e++)
    validator.exprs[e] = expr_form(&validator, &kernel->exprs[e]);
  for (ptrdiff_t port = 0; port < arrlen(kernel->ports); port++)
    validator.results[port] = ARENA_NEW(arena, Polynomial, arrlen(kernel->ports[port].exprs));

  bool agrees = run_steps(&validator);
  for (ptrdiff_t port = 0; port < arrlen(kernel->ports); port++)
    for (ptrdiff_t i = 0; agrees && i < arrlen(kernel->ports[port].exprs); i++)
      agrees = polynomial_equal(validator.results[port][i],
                                validator.exprs[kernel->ports[port].exprs[i]]);
  algebra_free(&validator.algebra);
  return agrees;
}
