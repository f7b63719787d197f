// Lists of values that live in an arena, for passes that hand many of them around.
#ifndef DSP_IR_LISTS_H
#define DSP_IR_LISTS_H

#include "dialect/ir/builder.h"
#include "dialect/support/arena.h"

Values operand_list(Arena *arena, MlirOperation op);
Values result_list(Arena *arena, MlirOperation op);
Values argument_list(Arena *arena, MlirBlock block);
Values joined_lists(Arena *arena, Values first, Values second);
Values mapped_list(Arena *arena, Values values, const ValueMap *map);

static inline Values list_from(Values values, intptr_t first) {
  return (Values){values.at + first, values.count - first};
}

// Copies all of a block but its terminator for these arguments, and returns what it yields.
Values copy_block(Builder *b, Arena *arena, MlirBlock block, Values arguments);

#endif
