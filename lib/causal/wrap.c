// Moves the body of a function into a stream.causal.
#include "lib/causal/causal.h"

#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/stream/function.h"
#include "dialect/stream/ops.h"

static bool is_signal_port(const Port *port) {
  return dynamic_count(&port->shape) == 1 && !port->fallback.ptr;
}

static Port item_port(Port port) {
  int rank = 0;
  for (int axis = 0; axis < port.shape.rank; axis++)
    if (port.shape.lengths[axis] != DYNAMIC)
      port.shape.lengths[rank++] = port.shape.lengths[axis];
  port.shape.rank = rank;
  return port;
}

// Makes the signals among the function's arguments those of `inner`.
static void move_signals(Builder *b, MlirOperation function, MlirBlock inner) {
  MlirBlock body = body_of(function, 0);
  Port *ports = ports_of(function, PARAMETERS);
  Port *sides[2] = {0}; // the parameters, and the signals
  for (ptrdiff_t i = 0; i < arrlen(ports); i++) {
    if (!is_signal_port(&ports[i])) {
      arrput(sides[0], ports[i]);
      continue;
    }
    MlirValue old = argument(body, arrlen(sides[0]));
    mlirValueReplaceAllUsesOfWith(old, block_add(b, inner, type_of(old)));
    mlirBlockEraseArgument(body, (unsigned)arrlen(sides[0]));
    arrput(sides[1], item_port(ports[i]));
  }
  ports_attach(function, PARAMETERS, sides[0]);
  ports_attach_typed(function, INPUT, sides[1]);
  arrfree(ports);
  arrfree(sides[0]);
  arrfree(sides[1]);
}

static void move_results(MlirOperation function) {
  Port *ports = ports_of(function, RESULTS);
  for (ptrdiff_t i = 0; i < arrlen(ports); i++)
    ports[i] = item_port(ports[i]);
  ports_attach_typed(function, OUTPUT, ports);
  ports_attach(function, RESULTS, NULL);
  arrfree(ports);
}

static void move_operations(Builder *b, MlirBlock body, MlirBlock inner) {
  MlirOperation end = mlirBlockGetTerminator(body);
  MlirValue *results = operands_of(end);
  Builder inside = builder_at_end(inner, mlirOperationGetLocation(end));
  stream_yield(&inside, values_of(results));
  arrfree(results);
  mlirOperationDestroy(end);
  for (MlirOperation op; (op = mlirBlockGetFirstOperation(body)).ptr;) {
    mlirOperationRemoveFromParent(op);
    mlirBlockInsertOwnedOperationBefore(inner, mlirBlockGetTerminator(inner), op);
  }
  stream_causal(b, inner, (Types){0});
  ir_return(b, NO_VALUES);
}

static bool has_signal(MlirOperation function) {
  Port *ports = ports_of(function, PARAMETERS);
  bool found = false;
  for (ptrdiff_t i = 0; i < arrlen(ports); i++)
    found |= is_signal_port(&ports[i]);
  arrfree(ports);
  return found;
}

bool wrap_as_stream(MlirOperation function) {
  MlirBlock body = body_of(function, 0);
  if (!has_signal(function)) {
    error_at(function, "this cannot stream: it takes no signal, which is an array with one length "
                       "left open, such as f32[]");
    return false;
  }
  if (operand_count(mlirBlockGetTerminator(body)) == 0) {
    error_at(function, "this cannot stream: it returns no signal");
    return false;
  }
  Builder b = builder_at_end(body, mlirOperationGetLocation(function));
  MlirBlock inner = block_like(&b, NO_VALUES);
  move_results(function);
  move_signals(&b, function, inner);
  move_operations(&b, body, inner);
  function_update_type(function);
  return true;
}
