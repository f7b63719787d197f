#include "dialect/stream/function.h"

#include "dialect/ir/control.h"

#include <string.h>

static const char *const fact_names[] = {[BOUND_OUTPUTS] = "stream.bound_outputs",
                                         [BOUND_INPUTS] = "stream.bound_inputs",
                                         [BOUND_BURST] = "stream.bound_burst",
                                         [BOUND_EXTRA] = "stream.bound_extra",
                                         [RATE_OUTPUTS] = "stream.rate_outputs",
                                         [RATE_INPUTS] = "stream.rate_inputs",
                                         [LATENCY] = "stream.latency",
                                         [FROZEN_PARAMETERS] = "stream.frozen_parameters",
                                         [FRAME_SIZE] = "stream.frame_size"};

bool is_stream(MlirOperation function) {
  return has_ports(function, INPUT);
}

int64_t stream_fact(MlirOperation function, StreamFact fact) {
  return integer_or(attribute_of(function, fact_names[fact]), ABSENT);
}

void set_stream_fact(MlirOperation function, StreamFact fact, int64_t value) {
  set_attribute(function, fact_names[fact],
                value == ABSENT ? NO_ATTRIBUTE
                                : integer_attribute(mlirOperationGetContext(function), value));
}

void copy_stream_description(MlirOperation to, MlirOperation from) {
  for (PortSide side = INPUT; side <= OUTPUT; side++) {
    Port *ports = ports_of(from, side);
    ports_attach_typed(to, side, ports);
    arrfree(ports);
  }
  for (int fact = 0; fact < COUNT_OF(fact_names); fact++)
    set_stream_fact(to, (StreamFact)fact, stream_fact(from, (StreamFact)fact));
}

const char *section_name(Arena *arena, const char *stream, intptr_t index) {
  return index == 0 ? stream : arena_format(arena, "%s.%td", stream, index);
}

bool continues_stream(MlirOperation function) {
  return is_stream(function) && strchr(function_name(function), '.');
}

MlirOperation *sections_of(MlirOperation module) {
  MlirOperation *sections = NULL;
  FOR_EACH_OP (op, body_of(module, 0))
    if (is_stream(op))
      arrput(sections, op);
  return sections;
}
