// The open parameters of a stream's object. A setter runs the set-up into spare room in the state,
// and keeps its results only if it succeeds.
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "lib/interface/wrapper.h"
#include "lib/lower/array.h"
#include "lib/runtime/frame.h"

#include <stddef.h>

// As C passes it: the address of an array, or the parts of a number.
typedef struct {
  MlirValue parts[2];
} Given;

static int count_parts(const Port *port) {
  return port->shape.rank ? 1 : part_count(port->element);
}

static MlirType type_of_part(const Wrapper *w, const Port *port) {
  return port->shape.rank ? w->pointer : storage_type(w->b.context, port->element);
}

static Given given_as_argument(Wrapper *w, const Port *port) {
  Given given = {0};
  for (int i = 0; i < count_parts(port); i++)
    given.parts[i] = wrapper_argument(w, type_of_part(w, port));
  return given;
}

static size_t place_of_part(const Wrapper *w, int parameter, int part) {
  DspElement element = w->stream->setup.parameters[parameter].element;
  return w->stream->layout.parameters[parameter] +
         (size_t)part * dsp_element_size(component_of(element));
}

static Given given_before(Wrapper *w, int parameter) {
  const Port *port = &w->stream->setup.parameters[parameter];
  Given given = {0};
  for (int i = 0; i < count_parts(port); i++) {
    size_t place = place_of_part(w, parameter, i);
    given.parts[i] = port->shape.rank
                         ? in_state(w, place)
                         : ir_pointer_load(&w->b, type_of_part(w, port), w->state, place);
  }
  return given;
}

static void keep_parameter(Wrapper *w, int parameter, Given given) {
  const Port *port = &w->stream->setup.parameters[parameter];
  if (port->shape.rank)
    copy_bytes(w, in_state(w, place_of_part(w, parameter, 0)), given.parts[0], port_size(port));
  for (int i = 0; !port->shape.rank && i < count_parts(port); i++)
    ir_pointer_store(&w->b, given.parts[i], w->state, place_of_part(w, parameter, i));
}

static void keep_default(Wrapper *w, int parameter) {
  const Port *port = &w->stream->setup.parameters[parameter];
  Shape bytes = {1, {(int64_t)port_size(port)}};
  void *data = arena_alloc(w->arena, port_size(port));
  for (int64_t i = 0; i < shape_size(&port->shape); i++)
    scalar_store(port->element, data, i, dense_element(port->fallback, i));
  MlirValue table = ir_constant_buffer(
      &w->b, mlirOperationGetParentOperation(w->function),
      arena_format(w->arena, "default.%d", parameter),
      dense_attribute(array_type(element_type(w->b.context, DSP_I8), &bytes), data));
  copy_bytes(w, in_state(w, place_of_part(w, parameter, 0)), ir_buffer_to_pointer(&w->b, table),
             port_size(port));
}

// With the parameters of the state, except that `changed` is as given, unless it is ABSENT. The
// results go where the first is at `target`.
static MlirValue call_setup(Wrapper *w, int changed, Given given, size_t target) {
  const CInterface *setup = &w->stream->setup;
  const StateLayout *layout = &w->stream->layout;
  MlirValue *arguments = NULL;
  for (int scalars = 0; scalars < 2; scalars++) {
    for (int i = 0; i < setup->parameter_count; i++) {
      const Port *port = &setup->parameters[i];
      if ((port->shape.rank == 0) != scalars)
        continue;
      Given value = i == changed ? given : given_before(w, i);
      if (scalars && bits_of(port->element) == 1)
        value.parts[0] = ir_not(&w->b, equals_zero(w, value.parts[0]));
      append_values(&arguments, (Values){value.parts, count_parts(port)});
    }
  }
  for (int i = 0; i < setup->result_count; i++)
    arrput(arguments, in_state(w, target + layout->tuned[i] - layout->tuned[0]));
  arrput(arguments, in_state(w, layout->setup_work));
  MlirValue code = ir_call_external(&w->b, setup->name, w->i32, values_of(arguments));
  arrfree(arguments);
  return code;
}

const char *setter_name(Arena *arena, const CStream *stream, const Port *parameter) {
  return c_identifier(arena, arena_format(arena, "%s_set_%s", stream->name, parameter->name));
}

bool is_frozen(const CStream *stream, int parameter) {
  return stream->frozen != ABSENT && (stream->frozen & parameter_set_of(parameter));
}

MlirValue init_parameters(Wrapper *w) {
  const CInterface *setup = &w->stream->setup;
  for (int i = 0; i < setup->parameter_count; i++) {
    if (setup->parameters[i].fallback.ptr)
      keep_default(w, i);
    else
      keep_parameter(w, i, given_as_argument(w, &setup->parameters[i]));
  }
  return call_setup(w, ABSENT, (Given){0}, w->stream->layout.tuned[0]);
}

void add_setter(Wrapper *w, int parameter) {
  const StateLayout *layout = &w->stream->layout;
  const Port *port = &w->stream->setup.parameters[parameter];
  begin_wrapper(w, setter_name(w->arena, w->stream, port), true);
  Given given = given_as_argument(w, port);
  if (is_frozen(w->stream, parameter)) {
    MlirValue refusal = new_error(
        w, arena_format(w->arena,
                        "'%s' sizes the state, so it cannot change once the stream has started",
                        port->name));
    return_unless(w, equals_zero(w, read_field(w, offsetof(DspFrame, resume))), refusal);
  }
  MlirValue code = call_setup(w, parameter, given, layout->trial);
  return_unless(w, equals_zero(w, code), code);
  keep_parameter(w, parameter, given);
  copy_bytes(w, in_state(w, layout->tuned[0]), in_state(w, layout->trial), layout->tuned_size);
  end_wrapper(w, VALUES(code));
}
