// The entry point's signature, and fixing its parameters at compile time.
#include "lib/api/compiler.h"

#include "dialect/dsp/arrays.h"
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "lib/api/calls.h"
#include "lib/files/encoding.h"
#include "lib/transform/rate.h"

#include <string.h>

_Static_assert(DSP_DYNAMIC == DYNAMIC, "shapes are copied as they are");

static DspPort describe_port(Arena *arena, const Port *port) {
  DspPort described = {.name = port->name,
                       .value = {.rank = port->shape.rank, .element = port->element},
                       .rate_scale = 1};
  memcpy(described.value.shape, port->shape.lengths, sizeof described.value.shape);
  if (!port->fallback.ptr)
    return described;
  Shape shape = shape_of_type(mlirAttributeGetType(port->fallback));
  memcpy(described.default_shape, shape.lengths, sizeof described.default_shape);
  described.value.data = ARENA_NEW(arena, Scalar, shape_size(&shape));
  for (int64_t i = 0; i < shape_size(&shape); i++)
    scalar_store(port->element, described.value.data, i, dense_element(port->fallback, i));
  return described;
}

static DspPort *describe_ports(Arena *arena, MlirOperation function, PortSide side,
                               int32_t *count) {
  Port *ports = ports_of(function, side);
  *count = (int32_t)arrlen(ports);
  DspPort *described = ARENA_NEW(arena, DspPort, *count);
  for (int32_t i = 0; i < *count; i++) {
    described[i] = describe_port(arena, &ports[i]);
    if (side == RESULTS) {
      Rate rate = rate_of_result(arena, function, i);
      described[i].rate_scale = rate.scale;
      described[i].rate_powers = rate.powers;
      described[i].is_spectrum = rate.is_spectrum;
    }
  }
  arrfree(ports);
  return described;
}

DspSignature describe_signature(DspoptCompiler *compiler, MlirOperation function) {
  DspSignature signature = {.kind = DSP_FUNCTION};
  signature.parameters =
      describe_ports(&compiler->arena, function, PARAMETERS, &signature.parameter_count);
  signature.results = describe_ports(&compiler->arena, function, RESULTS, &signature.result_count);
  if (is_stream(function))
    describe_items(&compiler->arena, function, &signature);
  else if (is_graph(function))
    describe_boundary(&compiler->arena, function, &signature);
  return signature;
}

const DspSignature *dspopt_signature(DspoptCompiler *compiler) {
  if (!compiler)
    return NULL;
  MlirOperation function = entry_function(compiler);
  if (function.ptr && !compiler->signature) {
    DspSignature signature = describe_signature(compiler, function);
    compiler->signature = arena_copy(&compiler->arena, &signature, sizeof signature);
  }
  return compiler->signature;
}

// A struct's name stands for all of its fields.
static bool names(const char *name, const char *parameter) {
  size_t length = strlen(name);
  return strncmp(name, parameter, length) == 0 &&
         (parameter[length] == '\0' || parameter[length] == '.');
}

// NULL after reporting that there is none.
static const DspPort *find_parameter(DspoptCompiler *compiler, const char *name) {
  if (!is_given(compiler, name, "parameter's name"))
    return NULL;
  const DspSignature *signature =
      (is_graph_source(compiler) ? dspopt_graph_parameters : dspopt_signature)(compiler);
  Suggestion suggestion = {.unknown = name};
  for (int32_t i = 0; signature && i < signature->parameter_count; i++) {
    if (names(name, signature->parameters[i].name))
      return &signature->parameters[i];
    suggestion_consider(&suggestion, signature->parameters[i].name);
  }
  if (signature)
    refuse(compiler, "'%s' has no parameter '%s'%s", compiler->entry, name,
           suggestion_text(&compiler->arena, &suggestion));
  return NULL;
}

static MlirAttribute fixed_value(const DspoptCompiler *compiler, const Port *port, bool defaults) {
  for (ptrdiff_t i = arrlen(compiler->fixed) - 1; i >= 0; i--)
    if (strcmp(compiler->fixed[i].name, port->name) == 0)
      return compiler->fixed[i].value;
  for (ptrdiff_t i = 0; i < arrlen(compiler->runtime); i++)
    defaults &= !names(compiler->runtime[i], port->name);
  return defaults ? port->fallback : NO_ATTRIBUTE;
}

bool dspopt_fix(DspoptCompiler *compiler, const char *parameter, const DspArray *value) {
  const DspPort *port = find_parameter(compiler, parameter);
  if (!port || !is_given(compiler, value, "value"))
    return false;
  if (port->is_streamed)
    return refuse(compiler, "'%s' is the stream's input, and cannot be fixed", parameter);
  if (strcmp(port->name, parameter) != 0)
    return refuse(compiler, "'%s' is a struct, whose fields are fixed one by one, such as '%s'",
                  parameter, port->name);
  DspSubject subject = runtime_subject(compiler);
  if (!check_value(&subject, port, value))
    return false;
  Shape shape = {1, {1}};
  for (int axis = 0; axis < value->rank; shape.rank = ++axis)
    shape.lengths[axis] = value->shape[axis];
  MlirType type = array_type(element_type(compiler->context, value->element), &shape);
  FixedParameter fixed = {port->name, dense_attribute(type, value->data)};
  if (is_graph_source(compiler) &&
      !mlirAttributeEqual(fixed.value, fixed_value(compiler, &(Port){.name = port->name}, false)))
    forget_entry_function(compiler);
  arrput(compiler->fixed, fixed);
  return true;
}

bool dspopt_fix_number(DspoptCompiler *compiler, const char *parameter, double value) {
  const DspPort *port = find_parameter(compiler, parameter);
  if (!port)
    return false;
  DspSubject subject = runtime_subject(compiler);
  subject.parameter = parameter;
  DspArray scalar = {.data = &(Scalar){0}, .element = port->value.element};
  return dsp_convert_scalar(DSP_F64, &value, scalar.element, scalar.data, &subject) &&
         dspopt_fix(compiler, parameter, &scalar);
}

static bool check_runtime_names(DspoptCompiler *compiler) {
  for (ptrdiff_t i = 0; i < arrlen(compiler->runtime); i++) {
    const char *name = compiler->runtime[i];
    if (!find_parameter(compiler, name))
      return false;
    for (ptrdiff_t k = 0; k < arrlen(compiler->fixed); k++)
      if (strcmp(compiler->fixed[k].name, name) == 0)
        return refuse(compiler, "'%s' is both given a value and left open by --runtime", name);
  }
  return true;
}

bool fix_parameters(DspoptCompiler *compiler, MlirOperation function, bool defaults) {
  MlirBlock body = body_of(function, 0);
  Port *ports = ports_of(function, PARAMETERS);
  for (ptrdiff_t i = arrlen(ports) - 1; i >= 0; i--) {
    MlirAttribute value = fixed_value(compiler, &ports[i], defaults);
    if (!value.ptr)
      continue;
    Builder b = builder_before(mlirBlockGetFirstOperation(body));
    MlirValue old = argument(body, i);
    mlirValueReplaceAllUsesOfWith(
        old, is_array(old) ? ir_retype(&b, ir_dense_constant(&b, value), type_of(old))
                           : ir_constant(&b, type_of(old), dense_element(value, 0)));
    mlirBlockEraseArgument(body, (unsigned)i);
    arrdel(ports, i);
  }
  function_update_type(function);
  ports_attach(function, PARAMETERS, ports);
  arrfree(ports);
  return check_runtime_names(compiler);
}
