// What an actor declares before its `fire`: ports, rates, parameters and time.
#include "dsl/gen/graph.h"

#include <stdlib.h>
#include <string.h>

// Sums of rates and times over a cycle then stay far from overflow.
#define MAX_PHASE_VALUE (INT64_C(1) << 40)

bool to_known_count(Gen *gen, Value value, const char *what, int64_t least, int64_t *count) {
  value = to_integer(gen, value, what);
  if (is_error(value))
    return false;
  if (!constant_integer(value.ir, count))
    return !is_error(fail(gen, "%s must be known at compile time", what));
  return *count >= least || !is_error(fail(gen, "%s must be at least %lld, not %lld", what,
                                           (long long)least, (long long)*count));
}

static Value parameter_value(Gen *gen, DspProduct product) {
  return (Value){.kind = VALUE_PARAMETER,
                 .product = arena_copy(gen->arena, &product, sizeof product)};
}

static bool to_product(Gen *gen, Value value, const char *what, int64_t least,
                       DspProduct *product) {
  *product = value.kind == VALUE_PARAMETER ? *value.product : DSP_PRODUCT_OF(0);
  if (value.kind != VALUE_PARAMETER && !to_known_count(gen, value, what, least, &product->factor))
    return false;
  return product->factor <= MAX_PHASE_VALUE || !is_error(fail(gen, "%s is too large", what));
}

Value multiply_parameter(Gen *gen, Value x, Value y) {
  const char *what = "what multiplies a parameter";
  DspProduct left;
  DspProduct right;
  if (!to_product(gen, x, what, 1, &left) || !to_product(gen, y, what, 1, &right))
    return ERROR_VALUE;
  return dsp_product_multiply(&left, &right) ? parameter_value(gen, left)
                                             : fail(gen, "this product is too large");
}

// A product that counts something is positive.
static bool check_factors(Gen *gen, const DspProduct *product, const char *what, bool may_be_own) {
  const Assembly *assembly = gen->assembly;
  for (int i = 0; i < assembly->parameter_count; i++) {
    const char *name = assembly->parameters[i].name;
    if (product->powers[i] > 0 && assembly->parameters[i].setting.least < 1)
      return !is_error(fail(gen, "%s cannot use '%s', whose values start below 1", what, name));
    if (product->powers[i] > 0 && assembly->parameters[i].modifier == assembly->current &&
        !may_be_own)
      return !is_error(
          fail(gen, "%s cannot use '%s', which this actor sets only as it fires", what, name));
  }
  return true;
}

// The elements of a constant list of integers, as an stb_ds array; NULL after an error.
static int64_t *known_integers(Gen *gen, Value list, const char *what) {
  bool is_list = rank_of(list.ir) == 1 && category_of(list.element) == DSP_INTEGER;
  MlirAttribute dense = is_list ? constant_array(list.ir) : NO_ATTRIBUTE;
  int64_t *integers = NULL;
  for (int64_t i = 0; dense.ptr && i < mlirElementsAttrGetNumElements(dense); i++)
    arrput(integers, dense_element(dense, i).integer);
  if (!integers)
    fail(gen, "as a list, %s must be written out in whole numbers that are known at compile time",
         what);
  return integers;
}

static bool is_list(Value value) {
  return is_number(value) && is_array(value.ir);
}

static bool list_to_phased(Gen *gen, Value list, const char *what, Phased *phased) {
  int64_t *values = known_integers(gen, list, what);
  DspRun *runs = ARENA_NEW(gen->arena, DspRun, arrlen(values));
  int32_t count = 0;
  bool fits = values;
  for (ptrdiff_t i = 0; fits && i < arrlen(values); i++) {
    fits = (values[i] >= 0 && values[i] <= MAX_PHASE_VALUE) ||
           !is_error(fail(gen, "%s cannot be %lld in a phase", what, (long long)values[i]));
    count += i == 0 || values[i] != values[i - 1];
    runs[count - 1] = (DspRun){runs[count - 1].count + 1, values[i]};
  }
  *phased = (Phased){{runs, count}, DSP_PRODUCT_OF(1)};
  int64_t *phases = &gen->assembly->current->info.phase_count;
  if (fits && *phases > 0 && *phases != arrlen(values))
    fits = !is_error(fail(gen, "this list has %td phases, but an earlier one of the actor has %lld",
                          arrlen(values), (long long)*phases));
  *phases = fits ? arrlen(values) : *phases;
  arrfree(values);
  return fits;
}

// A single number has one phase for now; gen_firing gives it as many as the lists have.
static bool to_phased(Gen *gen, const Expr *expr, const char *what, bool may_be_own,
                      Phased *phased) {
  Value value = gen_expr(gen, expr);
  gen_at(gen, expr->token.position);
  if (is_list(value))
    return list_to_phased(gen, value, what, phased);
  DspProduct product;
  if (!to_product(gen, value, what, 0, &product) || !check_factors(gen, &product, what, may_be_own))
    return false;
  *phased = steady_phases(gen->arena, 1, product);
  return true;
}

void gen_actor_port(Gen *gen, const Stmt *port) {
  PortDirection direction = strcmp(port->token.text, "in") == 0 ? INPUTS : OUTPUTS;
  int count = 0;
  const Item *item = declared_port(gen, port, &count);
  Phased rate = steady_phases(gen->arena, 1, DSP_PRODUCT_OF(1));
  if (!item || (port->value &&
                !to_phased(gen, port->value, direction == INPUTS ? "an input's rate" : "a rate",
                           direction == OUTPUTS, &rate)))
    return;
  if (dsp_cycle_sum(rate.phases) == 0)
    fail(gen, "a port must move a token in some phase");
  Socket *socket =
      add_socket(gen, gen->assembly->current, port->target->token.text, direction, count, item);
  socket->slot = port->target->slot;
  for (int i = 0; i < socket->count; i++) {
    socket->terminals[i].rate = rate;
    socket->terminals[i].is_single = !port->value;
  }
}

void gen_time(Gen *gen, const Stmt *time) {
  Phased *phased = &gen->assembly->current->info.time;
  if (phased->phases.run_count > 0)
    fail(gen, "this actor has declared its time already");
  else
    to_phased(gen, time->value, "a time", false, phased);
}

static int compare_integers(const void *a, const void *b) {
  return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static bool gen_values(Gen *gen, const Stmt *sets, Setting *setting) {
  const char *what = "the range of a parameter";
  Value first = gen_expr(gen, sets->value);
  if (sets->limit) {
    bool is_known = to_known_count(gen, first, what, -MAX_PHASE_VALUE, &setting->least) &&
                    to_known_count(gen, gen_expr(gen, sets->limit), "the end of the range",
                                   setting->least + 1, &setting->most);
    setting->most--;
    return is_known;
  }
  if (!is_list(first))
    return !is_error(fail_expected(gen, "a range such as 1..9, or a list of values", first));
  int64_t *values = known_integers(gen, first, what);
  if (!values)
    return false;
  qsort(values, arrlenu(values), sizeof *values, compare_integers);
  for (ptrdiff_t i = 0; i < arrlen(values); i++)
    if (i == 0 || values[i] != values[setting->value_count - 1])
      values[setting->value_count++] = values[i];
  setting->values = arena_copy(gen->arena, values, arrlenu(values) * sizeof *values);
  setting->least = values[0];
  setting->most = values[setting->value_count - 1];
  arrfree(values);
  return true;
}

static Value declare_parameter(Gen *gen, const Stmt *sets) {
  Assembly *assembly = gen->assembly;
  if (assembly->parameter_count == DSP_MAX_PARAMETERS)
    return fail(gen, "a graph has at most %d parameters", DSP_MAX_PARAMETERS);
  Setting setting = {.parameter = assembly->parameter_count, .period = DSP_PRODUCT_OF(1)};
  if (!gen_values(gen, sets, &setting) ||
      (sets->period &&
       !(to_product(gen, gen_expr(gen, sets->period), "a period", 1, &setting.period) &&
         check_factors(gen, &setting.period, "a period", false))))
    return ERROR_VALUE;
  assembly->parameters[assembly->parameter_count++] =
      (GraphParameter){assembly->current, sets->target->token.text, sets->target->slot, setting};
  DspProduct product = DSP_PRODUCT_OF(1);
  product.powers[setting.parameter] = 1;
  return parameter_value(gen, product);
}

void gen_setting(Gen *gen, const Stmt *sets) {
  gen->frame->slots[sets->target->slot] = declare_parameter(gen, sets);
}
