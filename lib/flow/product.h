// Arithmetic on products of a number and parameters, beyond what the runtime needs.
#ifndef DSP_FLOW_PRODUCT_H
#define DSP_FLOW_PRODUCT_H

#include "lib/flow/graph.h"

bool product_equals(const DspProduct *a, const DspProduct *b);
// Whatever values the parameters take.
bool product_divides(const DspProduct *divisor, const DspProduct *product);
// An order in which a divisor comes before its multiples.
bool product_is_rarer(const DspProduct *a, const DspProduct *b);
DspProduct product_gcd(const DspProduct *a, const DspProduct *b);
// The divisor divides the product.
DspProduct product_quotient(const DspProduct *product, const DspProduct *divisor);
// A bit for each parameter that it mentions.
uint32_t product_parameters(const DspProduct *product);
uint32_t channel_parameters(const FlowChannel *channel);

// Such as "6", "2p" or "3p^2*q".
const char *product_text(Arena *arena, const FlowGraph *graph, const DspProduct *product);

// What a sequence adds up to in one cycle of phases.
DspProduct cycle_total(const FlowSequence *sequence);

// For dsp_product_at: a value for each parameter.
int64_t *largest_values(Arena *arena, const FlowGraph *graph);
int64_t *least_values(Arena *arena, const FlowGraph *graph);
// How many combinations of values the `chosen` parameters have. Saturates.
int64_t combination_count(const FlowGraph *graph, uint32_t chosen);
// One of them, counted from 0. The other parameters have their largest values.
int64_t *combination(Arena *arena, const FlowGraph *graph, uint32_t chosen, int64_t index);
// Such as "1 to 8" or "{2, 4, 6}".
const char *range_text(Arena *arena, const FlowParameter *parameter);
// Such as "p = 2, q = 6".
const char *values_text(Arena *arena, const FlowGraph *graph, uint32_t chosen,
                        const int64_t *values);

static inline bool has_parameter(uint32_t set, int parameter) {
  return set >> parameter & 1;
}

#endif
