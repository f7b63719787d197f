// Ports to and from attributes.
#include "dialect/dsp/ports.h"

#include "dialect/support/containers.h"

static const char *const tensor_lists[] = {"arg_attrs", "res_attrs"};
static const char *const typed_lists[] = {"dsp.parameters", "dsp.results", "stream.input",
                                          "stream.output"};

bool has_ports(MlirOperation function, PortSide side) {
  MlirAttribute list = attribute_of(function, typed_lists[side]);
  return list.ptr && mlirAttributeIsAArray(list);
}

bool is_lowered(MlirOperation function) {
  return has_ports(function, PARAMETERS);
}

static Port read_port(MlirType type, MlirAttribute entries) {
  Port port = {.name = string_or(entry_of(entries, "dsp.name"), NULL),
               .element = element_of_type(type),
               .shape = shape_of_type(type),
               .time_axis = (int)integer_or(entry_of(entries, "dsp.time_axis"), 0)};
  DspElement named;
  if (element_named(string_or(entry_of(entries, "dsp.element"), ""), &named) &&
      mlirTypeEqual(element_type(mlirTypeGetContext(type), named), scalar_type_of(type)))
    port.element = named;
  MlirAttribute fallback = entry_of(entries, "dsp.default");
  if (fallback.ptr && mlirAttributeIsADenseElements(fallback) &&
      element_of_type(mlirAttributeGetType(fallback)) == element_of_type(type))
    port.fallback = fallback;
  return port;
}

Port *ports_of(MlirOperation function, PortSide side) {
  Port *ports = NULL;
  if (side >= INPUT || is_lowered(function)) {
    MlirAttribute list = attribute_of(function, typed_lists[side]);
    for (intptr_t i = 0; has_ports(function, side) && i < mlirArrayAttrGetNumElements(list); i++) {
      MlirAttribute entries = mlirArrayAttrGetElement(list, i);
      MlirAttribute type = entry_of(entries, "dsp.type");
      if (type.ptr && mlirAttributeIsAType(type) && is_supported_type(mlirTypeAttrGetValue(type)))
        arrput(ports, read_port(mlirTypeAttrGetValue(type), entries));
    }
    return ports;
  }
  MlirType type = mlirTypeAttrGetValue(attribute_of(function, "function_type"));
  MlirAttribute list = attribute_of(function, tensor_lists[side]);
  bool inputs = side == PARAMETERS;
  intptr_t count =
      inputs ? mlirFunctionTypeGetNumInputs(type) : mlirFunctionTypeGetNumResults(type);
  for (intptr_t i = 0; i < count; i++)
    arrput(ports, read_port(inputs ? mlirFunctionTypeGetInput(type, i)
                                   : mlirFunctionTypeGetResult(type, i),
                            list.ptr ? mlirArrayAttrGetElement(list, i) : NO_ATTRIBUTE));
  return ports;
}

static MlirAttribute write_ports(MlirContext context, const Port *ports, bool with_types) {
  MlirAttribute *list = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ports); i++) {
    const Port *port = &ports[i];
    MlirType type = array_type(element_type(context, port->element), &port->shape);
    bool needs_name = element_of_type(type) != port->element;
    Attributes entries = ATTRIBUTES(
        {"dsp.name", string_attribute(context, port->name)},
        {"dsp.element", string_attribute(context, needs_name ? element_name(port->element) : NULL)},
        {"dsp.default", port->fallback},
        {"dsp.time_axis",
         port->time_axis ? integer_attribute(context, port->time_axis) : NO_ATTRIBUTE},
        {"dsp.type", with_types ? mlirTypeAttrGet(type) : NO_ATTRIBUTE});
    arrput(list, dictionary_attribute(context, entries));
  }
  MlirAttribute attribute = mlirArrayAttrGet(context, arrlen(list), list);
  arrfree(list);
  return attribute;
}

void ports_attach(MlirOperation function, PortSide side, const Port *ports) {
  set_attribute(function, tensor_lists[side],
                write_ports(mlirOperationGetContext(function), ports, false));
}

void ports_attach_typed(MlirOperation function, PortSide side, const Port *ports) {
  set_attribute(function, typed_lists[side],
                write_ports(mlirOperationGetContext(function), ports, true));
}

int dynamic_count(const Shape *shape) {
  int count = 0;
  for (int axis = 0; axis < shape->rank; axis++)
    count += shape->lengths[axis] == DYNAMIC;
  return count;
}
