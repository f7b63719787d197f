// Products, and the values that their parameters can take.
#include "lib/flow/product.h"

#include "dialect/support/integers.h"

#include <inttypes.h>
#include <string.h>

bool product_equals(const DspProduct *a, const DspProduct *b) {
  return a->factor == b->factor && memcmp(a->powers, b->powers, sizeof a->powers) == 0;
}

bool product_divides(const DspProduct *divisor, const DspProduct *product) {
  DspProduct common = product_gcd(divisor, product);
  return product_equals(&common, divisor);
}

bool product_is_rarer(const DspProduct *a, const DspProduct *b) {
  int degrees = 0;
  for (int p = 0; p < DSP_MAX_PARAMETERS; p++)
    degrees += a->powers[p] - b->powers[p];
  return degrees != 0 ? degrees < 0 : a->factor < b->factor;
}

DspProduct product_gcd(const DspProduct *a, const DspProduct *b) {
  DspProduct common = *a;
  common.factor = common_divisor(a->factor, b->factor);
  for (int p = 0; p < DSP_MAX_PARAMETERS; p++)
    if (b->powers[p] < common.powers[p])
      common.powers[p] = b->powers[p];
  return common;
}

DspProduct product_quotient(const DspProduct *product, const DspProduct *divisor) {
  DspProduct quotient = DSP_PRODUCT_OF(product->factor / divisor->factor);
  for (int p = 0; p < DSP_MAX_PARAMETERS; p++)
    quotient.powers[p] = (int8_t)(product->powers[p] - divisor->powers[p]);
  return quotient;
}

uint32_t product_parameters(const DspProduct *product) {
  uint32_t set = 0;
  for (int p = 0; p < DSP_MAX_PARAMETERS; p++)
    set |= (uint32_t)(product->powers[p] != 0) << p;
  return set;
}

uint32_t channel_parameters(const FlowChannel *channel) {
  return product_parameters(&channel->from.rate.scale) |
         product_parameters(&channel->to.rate.scale);
}

const char *product_text(Arena *arena, const FlowGraph *graph, const DspProduct *product) {
  const char *names = "";
  for (int p = 0; p < graph->parameter_count && product->factor != 0; p++) {
    if (product->powers[p] > 0)
      names = arena_format(arena, "%s%s%s", names, *names ? "*" : "", graph->parameters[p].name);
    if (product->powers[p] > 1)
      names = arena_format(arena, "%s^%d", names, product->powers[p]);
  }
  return *names && product->factor == 1
             ? names
             : arena_format(arena, "%" PRId64 "%s", product->factor, names);
}

DspProduct cycle_total(const FlowSequence *sequence) {
  DspProduct total = sequence->scale;
  total.factor = dsp_cycle_sum(sequence->cycle);
  return total;
}

int64_t *largest_values(Arena *arena, const FlowGraph *graph) {
  return combination(arena, graph, 0, 0);
}

int64_t *least_values(Arena *arena, const FlowGraph *graph) {
  return combination(arena, graph, UINT32_MAX, 0);
}

static int64_t choice_count(const FlowParameter *parameter) {
  return parameter->values ? parameter->value_count : parameter->most - parameter->least + 1;
}

int64_t combination_count(const FlowGraph *graph, uint32_t chosen) {
  int64_t count = 1;
  for (int p = 0; p < graph->parameter_count; p++)
    if (has_parameter(chosen, p))
      count = saturated_product(count, choice_count(&graph->parameters[p]));
  return count;
}

int64_t *combination(Arena *arena, const FlowGraph *graph, uint32_t chosen, int64_t index) {
  int64_t *values = ARENA_NEW(arena, int64_t, DSP_MAX_PARAMETERS);
  for (int p = graph->parameter_count - 1; p >= 0; p--) {
    const FlowParameter *parameter = &graph->parameters[p];
    values[p] = parameter->most;
    if (!has_parameter(chosen, p))
      continue;
    int64_t choice = index % choice_count(parameter);
    values[p] = parameter->values ? parameter->values[choice] : parameter->least + choice;
    index /= choice_count(parameter);
  }
  return values;
}

const char *range_text(Arena *arena, const FlowParameter *parameter) {
  if (!parameter->values)
    return arena_format(arena, "%" PRId64 " to %" PRId64, parameter->least, parameter->most);
  const char *text = "";
  for (int i = 0; i < parameter->value_count; i++)
    text = arena_format(arena, "%s%s%" PRId64, text, i ? ", " : "", parameter->values[i]);
  return arena_format(arena, "{%s}", text);
}

const char *values_text(Arena *arena, const FlowGraph *graph, uint32_t chosen,
                        const int64_t *values) {
  const char *text = "";
  for (int p = 0; p < graph->parameter_count; p++)
    if (has_parameter(chosen, p))
      text = arena_format(arena, "%s%s%s = %" PRId64, text, *text ? ", " : "",
                          graph->parameters[p].name, values[p]);
  return text;
}
