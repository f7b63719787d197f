// What a function's MLIR type cannot say about its parameters and results: their names, defaults,
// and whether integers have a sign. It is kept in the attributes of each, and survives lowering.
#ifndef DSP_DSP_PORTS_H
#define DSP_DSP_PORTS_H

#include "dialect/ir/attributes.h"

typedef struct {
  const char *name; // NULL for a result, and where hand-written IR gives none
  DspElement element;
  Shape shape;
  MlirAttribute fallback; // a dense attribute, of one element for a scalar; may be null
  int time_axis;          // of the output of a function that streams: where its result has time
} Port;

// The last two are the components of a stream's items.
typedef enum { PARAMETERS, RESULTS, INPUT, OUTPUT } PortSide;

// As an stb_ds array. Of a lowered function, these are the ports that it had before.
Port *ports_of(MlirOperation function, PortSide side);
// Describes a function on tensors, which has an argument or a result per port.
void ports_attach(MlirOperation function, PortSide side, const Port *ports);
// Describes a lowered function, where an array is a buffer followed by its run-time lengths; or
// the items of any stream.
void ports_attach_typed(MlirOperation function, PortSide side, const Port *ports);
// Whether a function is described as lowered, or as a stream, on that side.
bool has_ports(MlirOperation function, PortSide side);
bool is_lowered(MlirOperation function);

// The number of lengths that a shape leaves to run time.
int dynamic_count(const Shape *shape);

#endif
