#include "lib/interface/size_type.h"

#include "dialect/dsp/settings.h"

bool has_narrow_sizes(const Builder *b) {
  return settings_of(mlirBlockGetParentOperation(b->block)).target.is_32_bit;
}

MlirType size_type(const Builder *b) {
  return has_narrow_sizes(b) ? element_type(b->context, DSP_I32) : mlirIndexTypeGet(b->context);
}

MlirValue size_to_index(Builder *b, MlirValue size) {
  return has_narrow_sizes(b) ? ir_to_index(b, ir_convert(b, size, DSP_U32, DSP_I64)) : size;
}

MlirValue index_to_size(Builder *b, MlirValue count) {
  if (has_narrow_sizes(b))
    count = ir_binary(b, OP_MINUI, count, ir_index(b, UINT32_MAX));
  return ir_cast(b, OP_INDEX_CAST, count, size_type(b));
}
