// What TableGen cannot say of the stream operations. That items suit their channel is checked when
// they are lowered.
#include "dialect/dsp/ports.h"
#include "dialect/dsp/remarks.h"
#include "dialect/glue/shims.h"
#include "dialect/stream/ops.h"

// Whether each has one of the language's types, and a fixed shape after its first `skipped` axes.
static const char *verify_items(MlirValue *components, int skipped) {
  const char *fault = arrlen(components) > 0 ? NULL : "needs an item";
  for (ptrdiff_t i = 0; !fault && i < arrlen(components); i++) {
    if (!is_supported_type(type_of(components[i])) || rank_of(components[i]) < skipped)
      fault = "needs items of the language's types";
    for (int axis = skipped; !fault && axis < rank_of(components[i]); axis++)
      if (length_of(components[i], axis) == DYNAMIC)
        fault = "needs items of a fixed shape";
  }
  arrfree(components);
  return fault;
}

// Frees both.
static bool same_types(MlirValue *a, MlirValue *b) {
  bool same = arrlen(a) == arrlen(b);
  for (ptrdiff_t i = 0; same && i < arrlen(a); i++)
    same = mlirTypeEqual(type_of(a[i]), type_of(b[i]));
  arrfree(a);
  arrfree(b);
  return same;
}

static MlirValue *yields_of(MlirBlock block) {
  return operands_of(mlirBlockGetTerminator(block));
}

static const char *verify_repeat(MlirOperation op) {
  for (int region = 0; region < 2 && body_of(op, region).ptr; region++)
    if (!same_types(operands_of(op), arguments_of(body_of(op, region))) ||
        !same_types(operands_of(op), yields_of(body_of(op, region))))
      return "must receive and yield the types of its state";
  return NULL;
}

// Region `source` gives the results, and the other yields nothing.
static const char *verify_sides(MlirOperation op, Side source) {
  for (Side side = PRODUCER; side <= CONSUMER; side++) {
    MlirBlock block = body_of(op, side);
    if (argument_count(block) > 0)
      return "has regions that take no arguments";
    if (!same_types(yields_of(block), side == source ? results_of(op) : NULL))
      return "must yield its results from the region that ends, and nothing from the other";
  }
  return source == NEITHER && result_count(op) > 0 ? "has results, but never ends" : NULL;
}

static const char *verify_attempt(MlirOperation op) {
  for (int region = 0; region < 2; region++)
    if (argument_count(body_of(op, region)) > 0 ||
        !same_types(yields_of(body_of(op, region)), results_of(op)))
      return "must yield its results from both regions, which take no arguments";
  return NULL;
}

static const char *verify_causal(MlirOperation op) {
  MlirBlock body = body_of(op, 0);
  bool is_timed = argument_count(body) > 0;
  for (intptr_t i = 0; is_timed && i < argument_count(body); i++) {
    MlirType type = type_of(argument(body, i));
    Shape shape = is_supported_type(type) ? shape_of_type(type) : (Shape){0};
    is_timed = dynamic_count(&shape) == 1;
  }
  return is_timed ? NULL : "needs signals with one axis of unknown length";
}

static bool ends_in_yields(MlirOperation op) {
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    if (body_of(op, i).ptr && op_kind(mlirBlockGetTerminator(body_of(op, i))) != OP_STREAM_YIELD)
      return false;
  return true;
}

static const char *find_fault(MlirOperation op) {
  if (!ends_in_yields(op))
    return "has regions that end in 'stream.yield'";
  switch (op_kind(op)) {
  case OP_TAKE: return verify_items(results_of(op), 0);
  case OP_TAKES: return verify_items(results_of(op), 1);
  case OP_EMIT: return verify_items(operands_of(op), 0);
  case OP_EMITS: return verify_items(operands_of(op), 1);
  case OP_REPEAT: return verify_repeat(op);
  case OP_GUARD: return verify_sides(op, PRODUCER);
  case OP_ATTEMPT: return verify_attempt(op);
  case OP_PIPE: return verify_sides(op, pipe_of(op).computer);
  case OP_CAUSAL: return verify_causal(op);
  default: return NULL;
  }
}

bool stream_verify(MlirOperation op) {
  const char *fault = find_fault(op);
  if (fault)
    error_at(op, "'%s' op %s", op_kind_name(op_kind(op)), fault);
  return !fault;
}
