#include "dialect/ir/lists.h"

static Values kept(Arena *arena, MlirValue *stb_array) {
  Values values = joined_lists(arena, values_of(stb_array), NO_VALUES);
  arrfree(stb_array);
  return values;
}

Values operand_list(Arena *arena, MlirOperation op) {
  return kept(arena, operands_of(op));
}

Values result_list(Arena *arena, MlirOperation op) {
  return kept(arena, results_of(op));
}

Values argument_list(Arena *arena, MlirBlock block) {
  return kept(arena, arguments_of(block));
}

Values joined_lists(Arena *arena, Values first, Values second) {
  MlirValue *all = ARENA_NEW(arena, MlirValue, first.count + second.count);
  for (intptr_t i = 0; i < first.count + second.count; i++)
    all[i] = i < first.count ? first.at[i] : second.at[i - first.count];
  return (Values){all, first.count + second.count};
}

Values mapped_list(Arena *arena, Values values, const ValueMap *map) {
  MlirValue *mapped = ARENA_NEW(arena, MlirValue, values.count);
  for (intptr_t i = 0; i < values.count; i++)
    mapped[i] = value_map_get(map, values.at[i]);
  return (Values){mapped, values.count};
}

Values copy_block(Builder *b, Arena *arena, MlirBlock block, Values arguments) {
  ValueMap copies = clone_body(b, block, arguments);
  Values yields = mapped_list(arena, operand_list(arena, mlirBlockGetTerminator(block)), &copies);
  value_map_free(&copies);
  return yields;
}
