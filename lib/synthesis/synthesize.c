// dsp-synthesize: replaces small kernels of fixed size by vector code that is found by search, as
// the optimisation `synthesize`. A run is a stretch of fixed arithmetic in a block. It is tried
// whole, and failing that one loop at a time, and then within those loops.
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "lib/backend/target.h"
#include "lib/eval/trace.h"
#include "lib/passes.h"
#include "lib/synthesis/estimate.h"
#include "lib/synthesis/packer.h"
#include "lib/synthesis/windows.h"

// Each budget is worth a second or two.
enum { STEPS_PER_KERNEL = 1 << 21, STEPS_PER_MODULE = 1 << 23, WORK_PER_MODULE = 1 << 22 };
enum {
  MIN_PRODUCTS = 8,
  MAX_PRODUCTS = 40000,
  MAX_PRODUCTS_OF_ONE_LOOP = 256,
  MIN_WRITTEN_PRODUCTS = 4
};
enum { MAX_SHIFTED_PRODUCTS = 4096, LARGE_MODULE_OPS = 2000, MAX_PRODUCTS_FOR_LITTLE_GAIN = 512 };
// What one stage hands to the next stays in registers, which pays only while it fits them.
enum { MAX_FAMILIES = 128, MAX_TERMS_OF_STAGES = 400, MAX_TERMS_OF_STAGED_LOOP = 4096 };
// The ordinary lowering sums more by blocks, which is more accurate.
enum { MAX_TERMS_OF_SUM = 128 };

// The most that new code may cost, as a part of what it replaces.
static const double WORTHWHILE_PART = 0.9;

typedef struct {
  Target target;
  int64_t steps, work; // that are left
  bool is_large;       // the module is, so that no one kernel is likely to be much of its time
} Synthesizer;

// What is known of a run before it is lifted.
typedef struct {
  MlirOperation landmark; // for remarks
  double ordinary_cost;
  bool has_parts; // that could be kernels by themselves
} Occasion;

// Elementwise arithmetic and single sums are left to fusion and the ordinary vectoriser.
static bool is_promising(const Synthesizer *synthesizer, Estimate size) {
  bool is_vectorised = 2 * size.scalar_products < size.products;
  if (size.longest_sum > MAX_TERMS_OF_SUM || __builtin_popcount(size.precisions) > 1 ||
      (synthesizer->is_large && is_vectorised && size.products > MAX_PRODUCTS_FOR_LITTLE_GAIN))
    return false;
  bool is_tangled =
      size.depth > 1 || ((size.written_products >= MIN_WRITTEN_PRODUCTS || size.has_many_sums) &&
                         size.products <= MAX_PRODUCTS_OF_ONE_LOOP);
  return is_tangled && size.has_array && size.products >= MIN_PRODUCTS &&
         size.products <= MAX_PRODUCTS && size.steps <= STEPS_PER_KERNEL;
}

// NULL if a search is worth its time.
static const char *objection(const Families *families, bool has_parts) {
  ptrdiff_t values = 0;
  for (ptrdiff_t i = 0; i < arrlen(families->at); i++) {
    if (families->at[i].most_terms > MAX_TERMS_OF_SUM)
      return "its sums are long enough for ordinary loops";
    values += arrlen(families->at[i].members);
  }
  if (families->product_count < MIN_PRODUCTS)
    return "too little of it is left to compute";
  if (arrlen(families->at) > MAX_FAMILIES || 2 * values < 3 * arrlen(families->at))
    return "too many of its steps wait for one another";
  return families->has_stages &&
                 families->term_count > (has_parts ? MAX_TERMS_OF_STAGES : MAX_TERMS_OF_STAGED_LOOP)
             ? "it is too large to solve in one piece"
             : NULL;
}

static int count_of(const Code *code, StepKind kind, int least_lanes) {
  int count = 0;
  for (ptrdiff_t i = 0; i < arrlen(code->steps); i++)
    count += code->steps[i].kind == kind && code->steps[i].lanes >= least_lanes;
  return count;
}

static const char *solve(Synthesizer *synthesizer, const Families *families, double ordinary_cost,
                         Code *code) {

  // The ordinary code has to wait for the same chains.
  if (!search_packings(families, code, &synthesizer->work) ||
      code_cost(code).work > WORTHWHILE_PART * ordinary_cost ||
      count_of(code, STEP_ACCUMULATE, 2) == 0)
    return "no packing was found that is cheaper than the ordinary code";
  return is_valid_code(code) ? NULL : "the code that was found could not be proved right";
}

// Its first loop, or else its end.
static MlirOperation landmark(const MlirOperation *ops, ptrdiff_t count) {
  ptrdiff_t i = 0;
  while (i + 1 < count && op_kind(ops[i]) != OP_FOR && op_kind(ops[i]) != OP_CONV &&
         !holds_op(ops[i], OP_REDUCE))
    i++;
  return ops[i];
}

static void explain(MlirOperation place, const Families *families, const Code *code) {
  remark(place, SYNTHESIZE,
         "%d products became %d arithmetic operations, %d loads and %d shuffles%s",
         families->product_count, count_of(code, STEP_ACCUMULATE, 1), count_of(code, STEP_LOAD, 1),
         count_of(code, STEP_SHUFFLE, 1), code->repeats ? ", in a loop over tiles" : "");
}

static void replace_run(const MlirOperation *ops, ptrdiff_t count, Values old, const Code *code) {
  Builder b = builder_before(ops[count - 1]);
  MlirValue *results = NULL;
  emit_code(code, &b, &results);
  for (intptr_t i = 0; i < old.count; i++)
    mlirValueReplaceAllUsesOfWith(old.at[i], results[i]);
  for (ptrdiff_t i = count - 1; i >= 0; i--)
    mlirOperationDestroy(ops[i]);
  arrfree(results);
}

static Budget budget_for_tracing(const Synthesizer *synthesizer) {
  bool is_spent = synthesizer->steps <= 0 || synthesizer->work <= 0;
  return (Budget){is_spent ? 0 : STEPS_PER_KERNEL, MAX_KERNEL_ELEMENTS};
}

static void charge(Synthesizer *synthesizer, Budget left) {
  synthesizer->steps -= STEPS_PER_KERNEL - left.steps;
}

// Returns NULL if the run has been replaced, and otherwise why not.
static const char *synthesize(Synthesizer *synthesizer, const MlirOperation *ops, ptrdiff_t count,
                              Occasion occasion) {
  MlirValue *old = values_left_by(ops, count);
  if (!old)
    return "nothing uses it";
  Kernel kernel = {0};
  Budget budget = budget_for_tracing(synthesizer);
  const char *reason = budget.steps > 0 ? lift_kernel(&kernel, ops, count, values_of(old), &budget)
                                        : "earlier kernels have used up the budget for searching";
  charge(synthesizer, budget);
  Families families = reason ? (Families){0} : find_families(&kernel);
  Code code = {.target = synthesizer->target};
  reason = reason ? reason : objection(&families, occasion.has_parts);
  reason = reason ? reason : solve(synthesizer, &families, occasion.ordinary_cost, &code);
  if (!reason) {
    explain(occasion.landmark, &families, &code);
    replace_run(ops, count, values_of(old), &code);
  }
  code_free(&code);
  families_free(&families);
  kernel_free(&kernel);
  arrfree(old);
  return reason;
}

static bool try_run(Synthesizer *synthesizer, const MlirOperation *ops, ptrdiff_t count) {
  Estimate size = {0};
  int parts = 0;
  for (ptrdiff_t i = 0; i < count; i++) {
    Estimate part = estimate_of(ops[i], &synthesizer->target);
    estimate_add(&size, part, 1);
    parts += is_promising(synthesizer, part);
  }
  if (!is_promising(synthesizer, size))
    return false;
  Occasion occasion = {landmark(ops, count), size.cost, parts > 1};
  const char *reason = synthesize(synthesizer, ops, count, occasion);
  if (reason && size.depth > 1)
    remark_missed(occasion.landmark, SYNTHESIZE, "this kernel stays as it is: %s", reason);
  return !reason;
}

// This also takes a kernel that is too large one turn of its outer loop at a time.
static bool try_shifted(Synthesizer *synthesizer, MlirOperation loop) {
  if (!is_shifted_arithmetic(loop))
    return false;
  Estimate size = estimate_of(loop, &synthesizer->target);
  if (!is_promising(synthesizer, size) || size.depth < 2 || size.products > MAX_SHIFTED_PRODUCTS)
    return false;
  Budget budget = budget_for_tracing(synthesizer);
  Windowed copy = copy_with_windows(loop, &budget);
  charge(synthesizer, budget);
  bool is_solved =
      copy.arithmetic && !synthesize(synthesizer, copy.arithmetic, arrlen(copy.arithmetic),
                                     (Occasion){loop, size.cost, false});
  choose_version(&copy, is_solved);
  return is_solved;
}

static void synthesize_within(Synthesizer *synthesizer, MlirOperation op);

static void finish_run(Synthesizer *synthesizer, MlirOperation **run) {
  MlirOperation *ops = *run;
  if (ops && !try_run(synthesizer, ops, arrlen(ops)))
    for (ptrdiff_t i = 0; i < arrlen(ops); i++)
      if (arrlen(ops) == 1 || !try_run(synthesizer, ops + i, 1))
        synthesize_within(synthesizer, ops[i]);
  arrfree(*run);
}

// A run is computed where it ends, so it can reach past what is harmless and needs none of it.
static bool interrupts(MlirOperation op, IndexMap *members) {
  if (mlirOperationGetNumRegions(op) && !is_nest(op))
    return true;
  bool does = !op_is_pure(op) && op_kind(op) != OP_CHECK;
  MlirOperation *all = ops_within(op);
  for (ptrdiff_t i = 0; !does && i < arrlen(all); i++)
    for (intptr_t k = 0; k < operand_count(all[i]); k++)
      does |= index_map_get(members, defining_op(operand(all[i], k)).ptr) != ABSENT;
  arrfree(all);
  return does;
}

static void synthesize_block(Synthesizer *synthesizer, MlirBlock block) {
  MlirOperation *ops = ops_of(block);
  MlirOperation *run = NULL;
  IndexMap *members = NULL;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    OpKind kind = op_kind(ops[i]);
    if (kind == OP_CONSTANT || kind == OP_COMPLEX_CONSTANT || kind == OP_POISON)
      continue;
    if (is_fixed_arithmetic(ops[i])) {
      arrput(run, ops[i]);
      index_map_put(&members, ops[i].ptr, 0);
      continue;
    }
    if (run && interrupts(ops[i], members)) {
      finish_run(synthesizer, &run);
      index_map_free(&members);
    }
    if (!try_shifted(synthesizer, ops[i]))
      synthesize_within(synthesizer, ops[i]);
  }
  finish_run(synthesizer, &run);
  index_map_free(&members);
  arrfree(ops);
}

// The body of a nest is vectorised across its points instead.
static void synthesize_within(Synthesizer *synthesizer, MlirOperation op) {
  for (intptr_t i = 0;
       !is_nest(op) && op_kind(op) != OP_KERNEL && i < mlirOperationGetNumRegions(op); i++)
    if (body_of(op, i).ptr)
      synthesize_block(synthesizer, body_of(op, i));
}

bool pass_synthesize(MlirOperation module) {
  Settings settings = settings_of(module);
  if (!is_enabled(&settings, SYNTHESIZE) || !is_enabled(&settings, VECTORIZE))
    return true;
  MlirOperation *ops = ops_within(module);
  Synthesizer synthesizer = {target_or_host(settings.target), STEPS_PER_MODULE, WORK_PER_MODULE,
                             arrlen(ops) > LARGE_MODULE_OPS};
  arrfree(ops);
  MlirOperation *functions = functions_of(module);
  for (ptrdiff_t i = 0; i < arrlen(functions); i++)
    synthesize_within(&synthesizer, functions[i]);
  if (synthesizer.work < WORK_PER_MODULE)
    erase_dead_ops(module, false);
  arrfree(functions);
  return true;
}
