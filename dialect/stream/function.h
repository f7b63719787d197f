// What the attributes of a function that is a stream say. They survive lowering.
#ifndef DSP_STREAM_FUNCTION_H
#define DSP_STREAM_FUNCTION_H

#include "dialect/dsp/ports.h"
#include "dialect/support/arena.h"

// Its items are the ports of the sides INPUT and OUTPUT.
bool is_stream(MlirOperation function);

// A bit for each parameter. Those beyond the last bit share it.
typedef intptr_t ParameterSet;

static inline ParameterSet parameter_set_of(intptr_t index) {
  enum { LAST_BIT = 62 };
  return (ParameterSet)1 << (index < LAST_BIT ? index : LAST_BIT);
}

// Facts about a whole stream. Each is an integer, or ABSENT.
typedef enum {
  // Any n items give at most ceil(n * BOUND_OUTPUTS / BOUND_INPUTS) + BOUND_EXTRA.
  BOUND_OUTPUTS,
  BOUND_INPUTS,
  BOUND_EXTRA,
  BOUND_BURST, // they give a multiple of this, so that the bound may be rounded down to one
  // In the long run RATE_INPUTS items give RATE_OUTPUTS, and output i comes no later than with
  // input i * RATE_INPUTS / RATE_OUTPUTS + LATENCY.
  RATE_OUTPUTS,
  RATE_INPUTS,
  LATENCY,
  FROZEN_PARAMETERS, // a ParameterSet: they size what it keeps for good, once it has started
  FRAME_SIZE,        // in bytes, once it is lowered
} StreamFact;

int64_t stream_fact(MlirOperation function, StreamFact fact);
void set_stream_fact(MlirOperation function, StreamFact fact, int64_t value);
// The ports of the items, and all facts.
void copy_stream_description(MlirOperation to, MlirOperation from);

// Thread boundaries cut a stream into functions, its sections. The first keeps the name and the
// facts of the whole.
const char *section_name(Arena *arena, const char *stream, intptr_t index);
// Whether a function is a section other than the first.
bool continues_stream(MlirOperation function);
// Those of a module that holds one stream, in order, as an stb_ds array.
MlirOperation *sections_of(MlirOperation module);

#endif
