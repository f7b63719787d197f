// Variables that are read after their stage has been left in mid-course. All that could be are
// kept wherever the stage may be left, and those that turn out not to be read are pruned at the
// end.
#include "dsl/gen/stream.h"

const Watch *add_watches(Gen *gen, Slots slots, bool is_shared, const Watch *others) {
  for (int i = 0; i < slots.count; i++) {
    MlirValue *numbers = NULL;
    append_numbers(&numbers, gen->frame->slots[slots.at[i]]);
    Watch watch = {gen->frame,           slots.at[i], (int)arrlen(gen->kept),
                   (int)arrlen(numbers), is_shared,   others};
    for (int k = 0; k < watch.count; k++)
      arrput(gen->kept, type_of(numbers[k]));
    arrfree(numbers);
    others = arena_copy(gen->arena, &watch, sizeof watch);
  }
  return others;
}

static bool is_changed_by(const Watch *watch, const Stage *side) {
  Loan place = {watch->frame, watch->slot, NULL};
  while (place.borrower->loans[place.slot].borrower)
    place = place.borrower->loans[place.slot];
  return place.borrower == side->frame && has_slot(side->changed, place.slot);
}

const Watch *inherited_watches(Gen *gen, const Stage *side) {
  const Watch *inherited = NULL;
  for (const Watch *outer = gen->around.watches; outer; outer = outer->next) {
    if (!is_changed_by(outer, side))
      continue;
    Watch *watch = arena_copy(gen->arena, outer, sizeof *outer);
    watch->is_shared = true;
    watch->next = inherited;
    inherited = watch;
  }
  return inherited;
}

static void keep_variable(Gen *gen, const Watch *watch) {
  MlirValue *numbers = NULL;
  append_numbers(&numbers, current_value(gen, watch->frame, watch->slot));
  for (int i = 0; arrlen(numbers) == watch->count && i < watch->count; i++) {
    int variable = watch->first + i;
    gen->kept[variable] = joined_type(gen->kept[variable], type_of(numbers[i]));
    stream_keep(&gen->b, variable, numbers[i], watch->is_shared);
  }
  arrfree(numbers);
}

void keep_variables(Gen *gen, const Watch *watches, const Watch *end) {
  for (const Watch *watch = watches; watch != end; watch = watch->next)
    keep_variable(gen, watch);
}

void keep_for_take(Gen *gen) {
  keep_variables(gen, gen->around.watches, NULL);
}

void keep_for_emit(Gen *gen) {
  for (const Watch *watch = gen->around.watches; watch; watch = watch->next)
    if (watch->is_shared)
      keep_variable(gen, watch);
}

void recall_variables(Gen *gen, const Watch *watches, const Watch *end) {
  for (const Watch *watch = watches; watch != end; watch = watch->next) {
    MlirValue *numbers = ARENA_NEW(gen->arena, MlirValue, watch->count);
    for (int i = 0; i < watch->count; i++)
      numbers[i] = stream_recall(&gen->b, watch->first + i, gen->kept[watch->first + i]);
    Value *variable = &watch->frame->slots[watch->slot];
    *variable = rebuild(gen, *variable, &(const MlirValue *){numbers});
  }
}

// A keep may be all that uses a recall, so erasing it can make more of them useless.
static bool erase_unread(Gen *gen, MlirOperation function) {
  erase_dead_ops(function, false);
  bool *is_read = ARENA_NEW(gen->arena, bool, arrlen(gen->kept));
  MlirOperation *ops = ops_within(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    if (op_kind(ops[i]) == OP_RECALL && !is_unused(result(ops[i], 0)))
      is_read[variable_of(ops[i])] = true;
  bool has_erased = false;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    OpKind kind = op_kind(ops[i]);
    if ((kind == OP_KEEP || kind == OP_RECALL) && !is_read[variable_of(ops[i])]) {
      mlirOperationDestroy(ops[i]);
      has_erased = true;
    }
  }
  arrfree(ops);
  return has_erased;
}

void prune_keeps(Gen *gen, MlirOperation function) {
  for (bool again = arrlen(gen->kept) > 0; again;)
    again = erase_unread(gen, function);
  MlirOperation *ops = ops_within(function);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_KEEP)
      continue;
    Builder b = builder_before(ops[i]);
    mlirOperationSetOperand(ops[i], 0,
                            ir_retype(&b, operand(ops[i], 0), gen->kept[variable_of(ops[i])]));
  }
  arrfree(ops);
}
