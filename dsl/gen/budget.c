// Keeps instantiation within the limits on depth and growth. Passing one is reported once, and from
// then on every expression is an error, so the walk unwinds quickly.
#include "dsl/gen/gen.h"

#include "dsl/limits.h"

#include <string.h>

static bool exceed(Gen *gen, const char *message) {
  int muted = gen->diagnostics->muted;
  gen->diagnostics->muted = 0;
  fail(gen, "%s", message);
  gen->diagnostics->muted = muted;
  gen->has_stopped = true;
  return false;
}

bool gen_spend(Gen *gen, Cost cost, int64_t count) {
  gen->spent += cost * count;
  gen->has_stopped |= !gen->diagnostics->muted && has_too_many_errors(gen->diagnostics);
  if (!gen->has_stopped && gen->spent > (int64_t)MAX_INLINED_OPERATIONS * COST_OF_OPERATION)
    exceed(gen,
           arena_format(gen->arena,
                        "the program is too large: with its calls inlined it exceeds %d operations",
                        MAX_INLINED_OPERATIONS));
  gen->diagnostics->error_count += gen->has_stopped;
  return !gen->has_stopped;
}

bool gen_descend(Gen *gen) {
  if (!gen_spend(gen, COST_OF_OPERATION, 1))
    return false;
  if (gen->depth == MAX_INLINED_DEPTH)
    return exceed(gen,
                  arena_format(gen->arena, "calls, branches and expressions nest more than %d deep",
                               MAX_INLINED_DEPTH));
  gen->depth++;
  return true;
}

typedef struct {
  int size, nesting;
} Bulk;

// Items may be shared, so that a few lines describe more than any walk could visit.
static void measure(Value value, int level, Bulk *bulk) {
  bulk->nesting = level > bulk->nesting ? level : bulk->nesting;
  for (int i = 0; is_aggregate(value) && i < value.count && bulk->size <= MAX_AGGREGATE_SIZE; i++) {
    bulk->size++;
    measure(value.items[i], level + 1, bulk);
  }
}

bool check_aggregate(Gen *gen, Value aggregate) {
  Bulk bulk = {0};
  measure(aggregate, 0, &bulk);
  if (bulk.size > MAX_AGGREGATE_SIZE)
    return exceed(gen,
                  arena_format(gen->arena,
                               "a tuple or a struct holds at most %d values, nested ones included",
                               MAX_AGGREGATE_SIZE));
  if (bulk.nesting > MAX_NESTING)
    return exceed(gen,
                  arena_format(gen->arena, "tuples and structs nest at most %d deep", MAX_NESTING));
  return gen_spend(gen, COST_OF_VISIT, 2 * (int64_t)bulk.size);
}

Value *copy_slots(Gen *gen) {
  int count = slot_count(gen->frame);
  gen_spend(gen, COST_OF_COPY, count);
  return arena_copy(gen->arena, gen->frame->slots, (size_t)count * sizeof(Value));
}

Value *save_slots(Gen *gen) {
  int count = slot_count(gen->frame);
  gen_spend(gen, COST_OF_COPY, count);
  Value *saved = NULL;
  memcpy(arraddnptr(saved, (size_t)count), gen->frame->slots, (size_t)count * sizeof(Value));
  return saved;
}

void discard_slots(Gen *gen, Value *saved) {
  gen->spent -= (COST_OF_COPY - COST_OF_VISIT) * arrlen(saved);
  arrfree(saved);
}
