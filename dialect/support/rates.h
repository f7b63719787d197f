// The arithmetic of dataflow rates. Free of MLIR, so that the compiler and the runtime share it.
#ifndef DSP_SUPPORT_RATES_H
#define DSP_SUPPORT_RATES_H

#include <stdbool.h>
#include <stdint.h>

enum { DSP_MAX_PARAMETERS = 32 };

// No parameter, actor, channel or beat.
enum { DSP_NONE = -1 };

// `factor` times each parameter of a graph to its power.
typedef struct {
  int64_t factor;
  int8_t powers[DSP_MAX_PARAMETERS];
} DspProduct;

#define DSP_PRODUCT_OF(number) ((DspProduct){.factor = (number)})

static inline bool dsp_product_is_constant(const DspProduct *product) {
  for (int i = 0; i < DSP_MAX_PARAMETERS; i++)
    if (product->powers[i] != 0)
      return false;
  return true;
}

// For these values of the parameters, which are positive. Saturates rather than overflows.
static inline int64_t dsp_product_at(const DspProduct *product, const int64_t *values) {
  int64_t value = product->factor;
  for (int i = 0; i < DSP_MAX_PARAMETERS; i++)
    for (int k = 0; k < product->powers[i]; k++)
      if (__builtin_mul_overflow(value, values[i], &value))
        return INT64_MAX;
  return value;
}

// Returns false, and leaves `product` unfinished, on overflow.
static inline bool dsp_product_multiply(DspProduct *product, const DspProduct *by) {
  bool wraps = __builtin_mul_overflow(product->factor, by->factor, &product->factor);
  for (int i = 0; i < DSP_MAX_PARAMETERS; i++)
    wraps |= __builtin_add_overflow(product->powers[i], by->powers[i], &product->powers[i]);
  return !wraps;
}

// `count` phases in a row that have the same value.
typedef struct {
  int64_t count, value;
} DspRun;

// A value for each phase of an actor. Its sums are known not to overflow.
typedef struct {
  const DspRun *runs;
  int32_t run_count;
} DspPhases;

static inline int64_t dsp_phase_count(DspPhases phases) {
  int64_t count = 0;
  for (int32_t i = 0; i < phases.run_count; i++)
    count += phases.runs[i].count;
  return count;
}

// Of the first `count` phases, or of all if there are fewer.
static inline int64_t dsp_phase_sum(DspPhases phases, int64_t count) {
  int64_t sum = 0;
  for (int32_t i = 0; i < phases.run_count && count > 0; count -= phases.runs[i++].count)
    sum += phases.runs[i].value * (count < phases.runs[i].count ? count : phases.runs[i].count);
  return sum;
}

static inline int64_t dsp_cycle_sum(DspPhases phases) {
  return dsp_phase_sum(phases, INT64_MAX);
}

static inline int64_t dsp_phase_most(DspPhases phases) {
  int64_t most = 0;
  for (int32_t i = 0; i < phases.run_count; i++)
    most = phases.runs[i].value > most ? phases.runs[i].value : most;
  return most;
}

// In place of a beat's parameter: the beat does nothing, and is only the unit of others. Where p
// takes 3 values in an iteration and q takes 2, an actor that uses both may count in sixths.
enum { DSP_TICK = -2 };

// Something that an actor does at regular intervals: it reads a new value of a parameter, or with
// DSP_NONE it begins an iteration of the graph. An actor's beats are listed from the rarest on.
typedef struct {
  int32_t parameter;
  // The period counts firings if this is DSP_NONE, and otherwise the occurrences of that later
  // beat. It mentions only parameters that keep their values while it lasts.
  int32_t unit;
  DspProduct period;
} DspBeat;

#endif
