// Matches a client's arrays with a program's parameters, which generated code takes on trust.
#include "lib/api/calls.h"

#include "lib/files/signal.h"

#include <string.h>

// -1 if no array could have this description.
static int64_t byte_count(const DspArray *value) {
  if ((unsigned)value->element >= DSP_ELEMENT_COUNT || value->rank < 0 ||
      value->rank > DSP_MAX_RANK)
    return -1;
  int64_t bytes = (int64_t)dsp_element_size(value->element);
  for (int32_t axis = 0; axis < value->rank; axis++)
    if (value->shape[axis] < 0 || __builtin_mul_overflow(bytes, value->shape[axis], &bytes))
      return -1;
  return bytes;
}

static bool has_type(const DspArray *value, const DspArray *type) {
  bool suits = value->element == type->element && value->rank == type->rank;
  for (int32_t axis = 0; suits && axis < type->rank; axis++)
    suits = type->shape[axis] == DSP_DYNAMIC || type->shape[axis] == value->shape[axis];
  return suits;
}

bool check_value(const DspSubject *subject, const DspPort *port, const DspArray *value) {
  int64_t bytes = byte_count(value);
  if (bytes < 0)
    return DSP_FAILURE(subject, "the value of '%s' has an impossible element type, rank or length",
                       port->name);
  if (!has_type(value, &port->value))
    return DSP_FAILURE(
        subject, "the value of '%s' does not have that parameter's type: expected %s, but got %s",
        port->name, dsp_array_type(&port->value).text, dsp_array_type(value).text);
  if (bytes > 0 && !value->data)
    return DSP_FAILURE(subject, "the data of '%s' is NULL", port->name);
  size_t alignment = dsp_element_size(component_of(value->element));
  return bytes == 0 || (uintptr_t)value->data % alignment == 0 ||
         DSP_FAILURE(subject, "the data of '%s' is not aligned to %zu bytes", port->name,
                     alignment);
}

static bool is_selected(const DspPort *port, Selection selection) {
  return selection == ALL_PARAMETERS || port->is_streamed == (selection == STREAMED_PARAMETERS);
}

// By its name, or else by its place among those that are selected. -1 if there is none.
static int32_t find_port(const DspSignature *signature, Selection selection, const char *name,
                         int place) {
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    const DspPort *port = &signature->parameters[i];
    if (is_selected(port, selection) && (name ? strcmp(name, port->name) == 0 : place-- == 0))
      return i;
  }
  return -1;
}

static bool refuse_argument(const DspSubject *subject, Selection selection, const char *name,
                            int place) {
  static const char *const kinds[] = {[ALL_PARAMETERS] = "open parameter",
                                      [STREAMED_PARAMETERS] = "streamed input",
                                      [UNSTREAMED_PARAMETERS] = "open and unstreamed parameter"};
  return name ? DSP_FAILURE(subject, "the program has no %s '%s'", kinds[selection], name)
              : DSP_FAILURE(subject, "the program has no %s for argument %d", kinds[selection],
                            place + 1);
}

static bool bind_port(const DspSubject *subject, const DspPort *port, const DspArray *given,
                      DspArray *value) {
  if (given) {
    *value = *given;
    return check_value(subject, port, value);
  }
  *value = port->value;
  memcpy(value->shape, port->default_shape, sizeof value->shape);
  return value->data || DSP_FAILURE(subject, "missing a value for parameter '%s' (%s)", port->name,
                                    dsp_array_type(&port->value).text);
}

bool bind_arguments(const DspProgram *program, Selection selection, const DspoptArgument *arguments,
                    int count, DspArray *values) {
  const DspSignature *signature = &program->signature;
  DspSubject subject = subject_of_program(program);
  if (count < 0 || (count > 0 && !arguments))
    return DSP_FAILURE(&subject, "the arguments are NULL, or their count is negative");
  for (int k = 0; k < count; k++)
    if (find_port(signature, selection, arguments[k].name, k) < 0)
      return refuse_argument(&subject, selection, arguments[k].name, k);

  int place = 0;
  for (int32_t i = 0; i < signature->parameter_count; i++) {
    const DspPort *port = &signature->parameters[i];
    if (!is_selected(port, selection))
      continue;
    const DspArray *given = NULL;
    for (int k = 0; k < count; k++) {
      if (arguments[k].name ? strcmp(arguments[k].name, port->name) != 0 : k != place)
        continue;
      if (given)
        return DSP_FAILURE(&subject, "parameter '%s' is given twice", port->name);
      given = &arguments[k].value;
    }
    if (!bind_port(&subject, port, given, &values[i]))
      return false;
    place++;
  }
  return true;
}
