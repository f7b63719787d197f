// stream-tabulate: replaces code on bits and narrow integers by lookups, as the optimisation
// `lookup-table`. The candidates of the whole program share one budget for the cache.
#include "dialect/dsp/remarks.h"
#include "lib/passes.h"
#include "lib/tables/registers.h"
#include "lib/tables/strip.h"
#include "lib/tables/survey.h"

#include <stdlib.h>

// Half of a small second-level cache, and about a third of a second of filling.
enum { CACHE_BYTES = 256 << 10, FILL_STEPS = 1 << 27 };
enum { TINY_TARGET_BYTES = 4 << 10 };

typedef struct {
  IndexMap *made; // the contents of the tables so far
  int64_t bytes_left;
  Budget filling;
} Tabulator;

static bool is_due(const Candidate *candidate) {
  return candidate->demand == AT_ANY_COST || candidate->is_bit_serial;
}

// What is due comes first, then the innermost, and then what gains most for its size.
static int compare_candidates(const void *a, const void *b) {
  const Candidate *left = a;
  const Candidate *right = b;
  if (is_due(left) != is_due(right))
    return is_due(right) - is_due(left);
  if (left->depth != right->depth)
    return right->depth - left->depth;
  double lead = left->gain * (double)(right->bytes + 1) - right->gain * (double)(left->bytes + 1);
  return lead != 0 ? (lead < 0) - (lead > 0) : left->number - right->number;
}

static int64_t bytes_of(MlirAttribute contents) {
  return mlirElementsAttrGetNumElements(contents) *
         (int64_t)dsp_element_size(element_of_type(mlirAttributeGetType(contents)));
}

// Of the tables that are not among `made`.
static int64_t new_bytes(const Tables *tables, IndexMap *made) {
  int64_t bytes = 0;
  for (ptrdiff_t i = 0; i < arrlen(tables->contents); i++)
    if (index_map_get(made, tables->contents[i].ptr) == ABSENT)
      bytes += bytes_of(tables->contents[i]);
  return bytes;
}

static void explain(const Candidate *candidate, const Tables *tables, int64_t added) {
  Arena arena = {0};
  const char *subject =
      candidate->strip.ptr ? arena_format(&arena, "%d turns of this loop", candidate->written_turns)
                           : "the operations in this loop";
  long long bytes = new_bytes(tables, NULL);
  if (!tables->contents)
    remark(candidate->loop, LOOKUP_TABLE, "%s became shifts and masks of whole words", subject);
  else if (arrlen(tables->contents) == 1)
    remark(candidate->loop, LOOKUP_TABLE, "%s became a table with %d key bit%s and %lld bytes%s",
           subject, tables->key_bits, tables->key_bits == 1 ? "" : "s", bytes,
           added ? "" : ", which is shared");
  else
    remark(candidate->loop, LOOKUP_TABLE,
           "%s became %d tables with up to %d key bits and %lld bytes in all%s", subject,
           (int)arrlen(tables->contents), tables->key_bits, bytes,
           added ? "" : ", which are shared");
  arena_free(&arena);
}

static void replace_run(Candidate *candidate, MlirBlock code, Values old, Values results) {
  for (MlirOperation op; (op = mlirBlockGetFirstOperation(code)).ptr;)
    mlirOperationMoveBefore(op, arrlast(candidate->ops));
  for (intptr_t i = 0; i < old.count; i++)
    mlirValueReplaceAllUsesOfWith(old.at[i], results.at[i]);
  for (ptrdiff_t i = arrlen(candidate->ops) - 1; i >= 0; i--)
    mlirOperationDestroy(candidate->ops[i]);
  if (candidate->strip.ptr)
    connect_strip(candidate->strip, candidate->loop, candidate->turns);
  candidate->strip = (MlirOperation){0};
}

// It is planned again, because what it reads may have been replaced since the survey.
static void tabulate(Tabulator *tabulator, Candidate *candidate) {
  Plan plan;
  plan_run(&plan, candidate->ops, arrlen(candidate->ops), candidate->demand,
           &(Budget){2 * MAX_TRACED_STEPS, MAX_TRACED_ELEMENTS});
  Builder b = builder_before(candidate->loop);
  builder_enter(&b, block_like(&b, NO_VALUES));
  Budget *filling = is_due(candidate) ? &(Budget){.steps = FILL_STEPS} : &tabulator->filling;
  Tables tables = {0};
  MlirValue *results = NULL;
  bool is_built = plan.recipe_count > 0 && build_plan(&plan, &b, filling, &tables, &results);
  MlirValue *old = plan.replaced;
  plan.replaced = NULL;
  plan_free(&plan);

  int64_t added = new_bytes(&tables, tabulator->made);
  if (!is_built && candidate->demand == AT_ANY_COST) {
    warning_at(candidate->loop, "@table has no effect here: filling it would take too long");
  } else if (!is_built) {
    remark_missed(candidate->loop, LOOKUP_TABLE, "filling this loop's table would take too long");
  } else if (added > 0 && added > tabulator->bytes_left && !is_due(candidate)) {
    remark_missed(candidate->loop, LOOKUP_TABLE,
                  "this loop's tables take %lld bytes, but only %lld are left of the cache budget",
                  (long long)added, (long long)tabulator->bytes_left);
  } else {
    tabulator->bytes_left -= added < tabulator->bytes_left ? added : tabulator->bytes_left;
    for (ptrdiff_t i = 0; i < arrlen(tables.contents); i++)
      index_map_put(&tabulator->made, tables.contents[i].ptr, 0);
    explain(candidate, &tables, added);
    replace_run(candidate, b.block, values_of(old), values_of(results));
  }
  mlirBlockDestroy(b.block);
  arrfree(old);
  arrfree(results);
  arrfree(tables.contents);
}

static bool hangs_on_idle_strip(const Candidate *all, const Candidate *candidate) {
  for (ptrdiff_t i = 0; i < arrlen(all); i++)
    if (mlirOperationEqual(all[i].strip, candidate->loop))
      return true;
  return false;
}

bool pass_tabulate(MlirOperation module) {
  Settings settings = settings_of(module);
  Candidate *candidates = is_enabled(&settings, LOOKUP_TABLE) ? find_candidates(module) : NULL;
  if (arrlen(candidates) > 0) {
    qsort(candidates, arrlenu(candidates), sizeof *candidates, compare_candidates);
    Tabulator tabulator = {.bytes_left = settings.target.is_tiny ? TINY_TARGET_BYTES : CACHE_BYTES,
                           .filling.steps = FILL_STEPS};
    for (ptrdiff_t i = 0; i < arrlen(candidates); i++)
      if (!hangs_on_idle_strip(candidates, &candidates[i]))
        tabulate(&tabulator, &candidates[i]);
    for (ptrdiff_t i = 0; i < arrlen(candidates); i++)
      candidate_free(&candidates[i]);
    index_map_free(&tabulator.made);
    keep_registers_packed(module);
    erase_dead_ops(module, false);
  }
  arrfree(candidates);
  return true;
}
