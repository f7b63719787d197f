#include "lib/interface/wrapper.h"

#include "dialect/ir/blocks.h"
#include "dialect/ir/control.h"
#include "lib/interface/effects.h"
#include "lib/interface/size_type.h"

MlirValue wrapper_argument(Wrapper *w, MlirType type) {
  return block_add(&w->b, body_of(w->function, 0), type);
}

void begin_wrapper(Wrapper *w, const char *name, bool takes_state) {
  w->b = builder_before(w->stream->function);
  w->function = ir_function(&w->b, name, block_like(&w->b, NO_VALUES));
  builder_enter(&w->b, body_of(w->function, 0));
  w->state = takes_state ? wrapper_argument(w, w->pointer) : NO_VALUE;
}

void end_wrapper(Wrapper *w, Values results) {
  ir_return(&w->b, results);
  function_update_type(w->function);
}

void return_unless(Wrapper *w, MlirValue condition, MlirValue otherwise) {
  MlirBlock blocks[] = {block_like(&w->b, NO_VALUES), block_like(&w->b, NO_VALUES)};
  for (int i = 0; i < COUNT_OF(blocks); i++)
    mlirRegionAppendOwnedBlock(mlirOperationGetRegion(w->function, 0), blocks[i]);
  ir_cond_branch(&w->b, condition, blocks[1], blocks[0]);
  builder_enter(&w->b, blocks[0]);
  ir_return(&w->b, VALUES(otherwise));
  builder_enter(&w->b, blocks[1]);
}

MlirValue new_error(Wrapper *w, const char *message) {
  MlirOperation module = mlirOperationGetParentOperation(w->function);
  return ir_integer(&w->b, w->i32, add_error_code(module, w->b.location, message));
}

MlirValue in_state(Wrapper *w, size_t place) {
  return ir_pointer_offset(&w->b, w->state, ir_index(&w->b, (int64_t)place));
}

void copy_bytes(Wrapper *w, MlirValue to, MlirValue from, size_t count) {
  ir_call_external(&w->b, "memcpy", w->pointer,
                   VALUES(to, from, ir_integer(&w->b, size_type(&w->b), (int64_t)count)));
}

MlirValue equals_zero(Wrapper *w, MlirValue x) {
  return ir_compare(&w->b, EQUAL, x, ir_like(&w->b, x, 0));
}

void write_field(Wrapper *w, size_t field, MlirValue value) {
  ir_store_value(&w->b, value, w->state, w->stream->layout.frame + field);
}

MlirValue read_field(Wrapper *w, size_t field) {
  return ir_load_value(&w->b, w->index, w->state, w->stream->layout.frame + field);
}
