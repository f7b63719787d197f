// Between words and their elements, as casts of vectors. Each vector has 2^k lanes, because LLVM
// miscompiles the widening of 24 lanes of i1.
#include "lib/lower/lower.h"

#include "dialect/ir/memory.h"

static int lanes_from(MlirOperation op, int done) {
  return 1 << bit_length((uint64_t)(packed_count(op) - done) / 2);
}

static MlirValue shift_by_elements(Builder *b, OpKind kind, MlirValue word, const Array *array,
                                   int count) {
  return count ? ir_binary(b, kind, word, ir_like(b, word, count * bits_of(array->element))) : word;
}

void lower_pack(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  const Array *array = array_of(l, operand(op, 0));
  MlirValue position = lowered_position(l, array, op, 1).number.re;
  MlirValue word = ir_integer(b, type_of(result(op, 0)), 0);
  for (int done = 0; done < packed_count(op); done += lanes_from(op, done)) {
    Number x = array_load(b, array, ir_plus(b, position, done), NO_VALUE, lanes_from(op, done));
    word = ir_or(b, word, shift_by_elements(b, OP_SHLI, ir_lanes_to_word(b, x.re), array, done));
  }
  bind_number(l, result(op, 0), (Number){.re = word});
}

void lower_unpack(Lowering *l, MlirOperation op) {
  Builder *b = &l->b;
  Array array = take_array(l, op, 1);
  MlirValue position = lowered_position(l, &array, op, 2).number.re;
  MlirType scalar = scalar_type_of(type_of(result(op, 0)));
  for (int done = 0; done < packed_count(op); done += lanes_from(op, done)) {
    MlirValue rest = shift_by_elements(b, OP_SHRUI, scalar_of(l, operand(op, 0)), &array, done);
    Number x = {.re = ir_word_to_lanes(b, rest, scalar, lanes_from(op, done))};
    array_store(b, &array, ir_plus(b, position, done), NO_VALUE, x);
  }
  bind_array(l, result(op, 0), array);
}
