// Describes a stream to the runtime, which sees its items as the rows of arrays.
#include "lib/api/compiler.h"

#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "dialect/stream/ops.h"

#include <string.h>

// The type of many items.
static DspArray with_time(const Port *item, int time_axis) {
  DspArray array = {.element = item->element, .rank = item->shape.rank + 1};
  for (int axis = 0; axis < item->shape.rank; axis++)
    array.shape[axis + (axis >= time_axis)] = item->shape.lengths[axis];
  array.shape[time_axis] = DSP_DYNAMIC;
  return array;
}

// A stream that never takes has no rows by default.
static DspPort describe_input(Arena *arena, const Port *item, bool is_taken) {
  DspPort port = {
      .name = item->name ? item->name : "in", .value = with_time(item, 0), .is_streamed = true};
  if (!is_taken) {
    port.value.data = ARENA_NEW(arena, Scalar, 1);
    memcpy(port.default_shape, port.value.shape, sizeof port.default_shape);
    port.default_shape[0] = 0;
  }
  return port;
}

void add_streamed_inputs(Arena *arena, const Port *items, bool is_taken, DspSignature *signature) {
  DspPort *ports = ARENA_NEW(arena, DspPort, signature->parameter_count + arrlen(items));
  for (int32_t i = 0; i < signature->parameter_count; i++)
    ports[i] = signature->parameters[i];
  for (ptrdiff_t i = 0; i < arrlen(items); i++)
    ports[signature->parameter_count++] = describe_input(arena, &items[i], is_taken);
  signature->parameters = ports;
}

void set_streamed_results(Arena *arena, const Port *items, double rate, DspSignature *signature) {
  DspPort *results = ARENA_NEW(arena, DspPort, arrlen(items));
  for (ptrdiff_t i = 0; i < arrlen(items); i++)
    results[i] = (DspPort){.value = with_time(&items[i], 0), .rate_scale = rate};
  signature->results = results;
  signature->result_count = (int32_t)arrlen(items);
}

static double rate_ratio(MlirOperation function) {
  int64_t outputs = stream_fact(function, RATE_OUTPUTS);
  int64_t inputs = stream_fact(function, RATE_INPUTS);
  return outputs > 0 && inputs > 0 ? (double)outputs / (double)inputs : 1;
}

void describe_items(Arena *arena, MlirOperation function, DspSignature *signature) {
  MlirOperation *sections = sections_of(mlirOperationGetParentOperation(function));
  Port *inputs = ports_of(function, INPUT);
  Port *outputs = ports_of(arrlast(sections), OUTPUT);
  add_streamed_inputs(arena, inputs, takes_input(function), signature);
  set_streamed_results(arena, outputs, rate_ratio(function), signature);
  signature->kind = DSP_STREAM;
  arrfree(sections);
  arrfree(inputs);
  arrfree(outputs);
}

static const DspPort *mark_streamed(Arena *arena, MlirOperation function,
                                    const DspSignature *signature) {
  Port *items = ports_of(function, INPUT);
  DspPort *ports = ARENA_NEW(arena, DspPort, signature->parameter_count);
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    ports[i] = signature->parameters[i];
    for (ptrdiff_t k = 0; k < arrlen(items); k++)
      ports[i].is_streamed |= strcmp(items[k].name, ports[i].name) == 0;
  }
  arrfree(items);
  return ports;
}

// The rates stay the function's, so that audio is written as it would be from whole arrays.
bool describe_streamed(Arena *arena, MlirOperation function, DspSignature *signature) {
  signature->parameters = mark_streamed(arena, function, signature);
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    const DspPort *port = &signature->parameters[i];
    if (port->is_streamed && port->value.shape[0] != DSP_DYNAMIC) {
      error_at(function, "'%s' cannot stream from a file, because time is not its first axis",
               port->name);
      return false;
    }
  }
  Port *items = ports_of(function, OUTPUT);
  DspPort *results = ARENA_NEW(arena, DspPort, signature->result_count);
  for (int32_t i = 0; i < signature->result_count; i++) {
    results[i] = signature->results[i];
    results[i].value = with_time(&items[i], items[i].time_axis);
  }
  arrfree(items);
  signature->results = results;
  signature->kind = DSP_STREAMED_FUNCTION;
  return true;
}

static DspSection describe_section(Arena *arena, MlirOperation function) {
  Port *inputs = ports_of(function, INPUT);
  Port *outputs = ports_of(function, OUTPUT);
  int64_t *sizes = ARENA_NEW(arena, int64_t, arrlen(inputs) + arrlen(outputs));
  for (ptrdiff_t i = 0; i < arrlen(inputs) + arrlen(outputs); i++) {
    const Port *item = i < arrlen(inputs) ? &inputs[i] : &outputs[i - arrlen(inputs)];
    sizes[i] = shape_size(&item->shape) * (int64_t)dsp_element_size(item->element);
  }
  DspSection section = {.item_sizes = sizes,
                        .input_count = (int32_t)arrlen(inputs),
                        .output_count = (int32_t)arrlen(outputs),
                        .frame_size = stream_fact(function, FRAME_SIZE)};
  arrfree(inputs);
  arrfree(outputs);
  return section;
}

DspSection *describe_sections(Arena *arena, MlirOperation module, int32_t *count) {
  MlirOperation *functions = sections_of(module);
  *count = (int32_t)arrlen(functions);
  DspSection *sections = ARENA_NEW(arena, DspSection, *count);
  for (int32_t i = 0; i < *count; i++)
    sections[i] = describe_section(arena, functions[i]);
  arrfree(functions);
  return sections;
}
