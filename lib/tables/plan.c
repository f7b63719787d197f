// Works back from the results and the checks. A value gets a recipe if that is cheaper than all the
// operations that lead to it.
#include "lib/tables/plan.h"

// Less is not worth analysing.
enum { MIN_SAVING = 3, MIN_FORCED_SAVING = 2, FIELD_COST = 2 };
// Results this narrow share a word, and so their tables.
enum { MAX_BUNDLED_WIDTH = 4, MIN_BUNDLED_COUNT = 3 };
// These bound the time that planning takes.
enum { ENOUGH_SAVING = 200, MAX_SEARCHES = 64 };

typedef struct {
  Plan *plan;
  Demand demand;
  int searches;
  IndexMap *planned;
  MlirValue *pending; // stb_ds array
} Planner;

// What computing `value` takes, from sources and recipes on. It stops counting at ENOUGH_SAVING.
static double cost_to_compute(const Plan *plan, MlirValue value) {
  IndexMap *seen = NULL;
  MlirValue *pending = NULL;
  arrput(pending, value);
  double cost = 0;
  while (arrlen(pending) > 0 && cost < ENOUGH_SAVING) {
    MlirValue next = arrpop(pending);
    if (index_map_get(seen, next.ptr) != ABSENT || pointer_map_get(plan->recipes, next.ptr))
      continue;
    index_map_put(&seen, next.ptr, 0);
    MlirOperation op = computing_op(&plan->circuit, next);
    cost += op.ptr ? cost_of(op) : 0;
    for (intptr_t i = 0; op.ptr && i < operand_count(op); i++)
      arrput(pending, operand(op, i));
  }
  arrfree(pending);
  index_map_free(&seen);
  return cost;
}

static void need_operands(Planner *planner, MlirOperation op) {
  for (intptr_t i = 0; i < operand_count(op); i++)
    arrput(planner->pending, operand(op, i));
}

static void need_carriers(Planner *planner, const Recipe *recipe) {
  for (int i = 0; i < recipe->move_count; i++) {
    Carrier carrier = planner->plan->circuit.carriers[recipe->moves[i].carrier];
    arrput(planner->pending, carrier.value);
  }
  for (const Lookup *lookup = recipe->lookups; lookup; lookup = lookup->next)
    need_carriers(planner, &lookup->key);
}

// Counting, addressing and work on floats go on around the code that tables are for.
static bool is_logic(MlirValue value) {
  MlirOperation op = defining_op(value);
  return op_kind(op) != OP_ADDI && op_kind(op) != OP_SUBI && cost_of(op) > 0 &&
         !is_floating(element_of(value)) && !is_floating(element_of(operand(op, 0)));
}

static bool try_recipe(Planner *planner, MlirValue value) {
  Plan *plan = planner->plan;
  if (is_array(value) || mlirTypeIsAIndex(type_of(value)) || planner->searches >= MAX_SEARCHES)
    return false;
  double saving = cost_to_compute(plan, value);
  bool is_slight = saving < (planner->demand == AT_ANY_COST ? MIN_FORCED_SAVING : MIN_SAVING);
  bool is_wide = is_slight ? is_cut(&plan->circuit, value)
                           : count_of_bit(word_of(&plan->circuit, value), &WIDE_BIT) > 0;
  plan->leaves_logic |= is_wide && plan->circuit.algebra.exceeded_limit && is_logic(value);
  if (is_slight || is_wide)
    return false;
  planner->searches++;
  Recipe recipe = find_recipe(&plan->circuit, value);
  if (recipe.cost >= saving && planner->demand != AT_ANY_COST)
    return false;
  pointer_map_put(&plan->recipes, value.ptr,
                  arena_copy(&plan->circuit.algebra.arena, &recipe, sizeof recipe));
  plan->recipe_count++;
  plan->cost += recipe.cost;
  plan->bytes += recipe.bytes;
  need_carriers(planner, &recipe);
  return true;
}

static void plan_pending(Planner *planner) {
  while (arrlen(planner->pending) > 0 &&
         !(planner->demand == ALL_OR_NOTHING && planner->plan->leaves_logic)) {
    MlirValue value = arrpop(planner->pending);
    if (!mlirBlockEqual(defining_block(value), planner->plan->block) ||
        index_map_get(planner->planned, value.ptr) != ABSENT)
      continue;
    index_map_put(&planner->planned, value.ptr, 0);
    if (!try_recipe(planner, value)) {
      planner->plan->cost += cost_of(defining_op(value));
      need_operands(planner, defining_op(value));
    }
  }
}

// 0 unless the value is worth a place in a bundle.
static int bundled_width(Plan *plan, MlirValue value) {
  if (!computing_op(&plan->circuit, value).ptr || is_array(value) ||
      is_floating(element_of(value)) || mlirTypeIsAIndex(type_of(value)))
    return 0;
  const Word *word = word_of(&plan->circuit, value);
  int width = significant_width(word);
  return width <= MAX_BUNDLED_WIDTH && count_of_bit(word, &WIDE_BIT) == 0 ? width : 0;
}

// The scalars that the run leaves or stores and that fit in one word. An stb_ds array.
static MlirValue *narrow_results(Plan *plan) {
  MlirValue *values = NULL;
  append_values(&values, values_of(plan->trace.results));
  FOR_EACH_OP (op, plan->block)
    if (op_kind(op) == OP_INSERT)
      arrput(values, operand(op, 0));
  MlirValue *narrow = NULL;
  int total = 0;
  for (ptrdiff_t i = 0; i < arrlen(values); i++) {
    int width = bundled_width(plan, values[i]);
    total += width;
    if (width > 0 && total <= WORD_BITS)
      arrput(narrow, values[i]);
  }
  arrfree(values);
  return narrow;
}

static void replace_results(Plan *plan, const ValueMap *map) {
  for (ptrdiff_t i = 0; i < arrlen(plan->trace.results); i++)
    plan->trace.results[i] = value_map_get(map, plan->trace.results[i]);
  FOR_EACH_OP (op, plan->block)
    if (op_kind(op) == OP_INSERT)
      mlirOperationSetOperand(op, 0, value_map_get(map, operand(op, 0)));
}

// Puts these side by side in one word, and takes them from there if that gets a recipe.
static void bundle(Planner *planner, Builder *b, Values values) {
  Plan *plan = planner->plan;
  MlirValue word = ir_integer(b, element_type(b->context, DSP_I64), 0);
  int shifts[WORD_BITS + 1] = {0};
  for (intptr_t i = 0; i < values.count; i++) {
    MlirValue wide = ir_cast(b, OP_EXTUI, values.at[i], type_of(word));
    word = ir_or(b, word, ir_binary(b, OP_SHLI, wide, ir_like(b, word, shifts[i])));
    shifts[i + 1] = shifts[i] + significant_width(word_of(&plan->circuit, values.at[i]));
  }
  if (!try_recipe(planner, word))
    return;
  index_map_put(&planner->planned, word.ptr, 0);
  ValueMap map = {0};
  for (intptr_t i = 0; i < values.count; i++) {
    MlirValue mask = ir_integer(b, type_of(word), (int64_t)low_ones(shifts[i + 1] - shifts[i]));
    MlirValue field = ir_and(b, ir_binary(b, OP_SHRUI, word, ir_like(b, word, shifts[i])), mask);
    field = ir_cast(b, OP_TRUNCI, field, type_of(values.at[i]));
    value_map_put(&map, values.at[i], field);
    index_map_put(&planner->planned, field.ptr, 0);
    plan->cost += FIELD_COST;
  }
  replace_results(plan, &map);
  value_map_free(&map);
}

// A check that cannot fail is dropped. The details of the others matter only when they do.
static void plan_checks(Planner *planner) {
  MlirOperation *ops = ops_of(planner->plan->block);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_CHECK)
      continue;
    if (word_of(&planner->plan->circuit, operand(ops[i], 0))->at[0] == &ONE_BIT)
      mlirOperationDestroy(ops[i]);
    else
      need_operands(planner, ops[i]);
  }
  arrfree(ops);
}

void plan_run(Plan *plan, const MlirOperation *ops, intptr_t count, Demand demand, Budget *budget) {
  Builder b = builder_before(ops[0]);
  *plan = (Plan){.block = block_like(&b, NO_VALUES), .replaced = values_left_by(ops, count)};
  builder_enter(&b, plan->block);
  plan->trace = trace(ops, count, values_of(plan->replaced), budget, &b);
  if (plan->trace.failure)
    return;
  circuit_init(&plan->circuit, plan->block, &plan->trace,
               demand == AT_ANY_COST ? MAX_KEY_BITS : USUAL_KEY_LIMIT);
  Planner planner = {.plan = plan, .demand = demand};
  MlirValue *narrow = narrow_results(plan);
  if (arrlen(narrow) >= MIN_BUNDLED_COUNT)
    bundle(&planner, &b, values_of(narrow));
  plan_checks(&planner);
  append_values(&planner.pending, values_of(plan->trace.results));
  plan_pending(&planner);
  if (demand == ALL_OR_NOTHING && plan->leaves_logic)
    plan->recipe_count = 0;
  arrfree(narrow);
  arrfree(planner.pending);
  index_map_free(&planner.planned);
}

void plan_free(Plan *plan) {
  circuit_free(&plan->circuit);
  trace_free(&plan->trace);
  index_map_free(&plan->recipes);
  arrfree(plan->replaced);
  mlirBlockDestroy(plan->block);
}
