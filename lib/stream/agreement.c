#include "lib/stream/agreement.h"

#include "dialect/dsp/remarks.h"
#include "dialect/stream/function.h"
#include "dialect/stream/ops.h"

// `*channel` is an stb_ds array of types, which the first operation on a pipe's channel sets.
static bool suits(MlirOperation op, MlirType **channel) {
  MlirType *item = item_of(op);
  if (!*channel) {
    *channel = item;
    return true;
  }
  bool same = arrlen(item) == arrlen(*channel);
  for (ptrdiff_t i = 0; same && i < arrlen(item); i++)
    same = mlirTypeEqual(item[i], (*channel)[i]);
  if (!same)
    error_at(op, "the items of '%s' are not those of its channel", op_kind_name(op_kind(op)));
  arrfree(item);
  return same;
}

static bool block_agrees(MlirBlock block, MlirType **input, MlirType **output);

static bool op_agrees(MlirOperation op, MlirType **input, MlirType **output) {
  if (is_take(op) || is_emit(op))
    return suits(op, is_take(op) ? input : output);
  MlirType *inner = NULL;
  bool is_pipe = op_kind(op) == OP_PIPE;
  bool agrees = true;
  for (intptr_t i = 0; agrees && i < mlirOperationGetNumRegions(op); i++)
    agrees = !body_of(op, i).ptr ||
             block_agrees(body_of(op, i), is_pipe && i == CONSUMER ? &inner : input,
                          is_pipe && i == PRODUCER ? &inner : output);
  arrfree(inner);
  return agrees;
}

static bool block_agrees(MlirBlock block, MlirType **input, MlirType **output) {
  FOR_EACH_OP (op, block)
    if (!op_agrees(op, input, output))
      return false;
  return true;
}

static MlirType *declared_item(MlirOperation function, PortSide side) {
  Port *ports = ports_of(function, side);
  MlirType *item = NULL;
  arrsetcap(item, 1); // so that an item without components is not taken for one that is not set
  for (ptrdiff_t i = 0; i < arrlen(ports); i++)
    arrput(item, array_type(element_type(mlirOperationGetContext(function), ports[i].element),
                            &ports[i].shape));
  arrfree(ports);
  return item;
}

bool items_agree(MlirOperation function) {
  if (!is_stream(function)) {
    bool is_plain = !holds_stream_op(function);
    if (!is_plain)
      error_at(function, "a function that streams needs 'stream.input' and 'stream.output'");
    return is_plain;
  }
  MlirType *input = declared_item(function, INPUT);
  MlirType *output = declared_item(function, OUTPUT);
  bool agrees = block_agrees(body_of(function, 0), &input, &output);
  arrfree(input);
  arrfree(output);
  return agrees;
}
