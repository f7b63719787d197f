// dsp-fuse: replaces a read of a map's element by the computation of that element, so that the
// array never exists. It is done when each element is then computed at most once, or is so cheap
// that computing it again costs less than storing it.
#include "lib/transform/fuse.h"

#include "dialect/dsp/ops.h"
#include "dialect/dsp/remarks.h"
#include "dialect/ir/uses.h"
#include "lib/passes.h"

// The limit on copies keeps a chain of stencils from growing exponentially.
enum { MAX_CHEAP_OPS = 12, MAX_CHEAP_READS = 3, MAX_COPIES = 4 };
enum { MAX_READS_CONSIDERED = 64 };

// Whether `index` changes with `counter`, by sums and products.
static bool mentions(MlirValue index, MlirValue counter, int depth) {
  if (mlirValueEqual(index, counter))
    return true;
  MlirOperation op = defining_op(index);
  OpKind kind = op_kind(op);
  if (depth == 0 ||
      (kind != OP_ADDI && kind != OP_SUBI && kind != OP_MULI && kind != OP_INDEX_CAST))
    return false;
  for (intptr_t i = 0; i < operand_count(op); i++)
    if (mentions(operand(op, i), counter, depth - 1))
      return true;
  return false;
}

typedef enum { EACH_ONCE, REPEATEDLY, IN_A_LOOP } Frequency;

// Each element is read at most once if every counter around the read moves an index of its own.
static Frequency read_frequency(MlirOperation read, MlirBlock home) {
  enum { SEARCH_DEPTH = 8 };
  Frequency frequency = EACH_ONCE;
  unsigned claimed = 0;
  for (MlirOperation op = read; !mlirBlockEqual(mlirOperationGetBlock(op), home);) {
    op = mlirOperationGetParentOperation(op);
    if (op_kind(op) == OP_IF)
      continue;
    if (!is_nest(op))
      return IN_A_LOOP;
    for (int axis = 0; axis < nest_rank(op); axis++) {
      intptr_t i = 1;
      while (i < operand_count(read) &&
             (claimed >> i & 1 ||
              !mentions(operand(read, i), argument(body_of(op, 0), axis), SEARCH_DEPTH)))
        i++;
      if (i < operand_count(read))
        claimed |= 1U << i;
      else
        frequency = REPEATEDLY;
    }
  }
  return frequency;
}

// The map that defines `array`, if `reader` is all that reads it.
static MlirOperation private_source(MlirValue array, MlirOperation reader) {
  FOR_EACH_USE (use, array)
    if (!ancestor_in(body_of(reader, 0), mlirOpOperandGetOwner(use)).ptr)
      return (MlirOperation){0};
  return defined_by(array, OP_MAP);
}

// Counts the maps that would fuse into this one too: copying it would leave them with two readers,
// and so undo their fusion.
static void count_work(MlirOperation map, int *work, int *reads) {
  MlirOperation *ops = ops_within(map);
  for (ptrdiff_t i = 0; i < arrlen(ops) - 1 && *work <= MAX_CHEAP_OPS; i++) {
    OpKind kind = op_kind(ops[i]);
    bool repeats = kind == OP_REDUCE || kind == OP_FOR || kind == OP_WHILE;
    if (repeats || op_kind_has(kind, TRAIT_COSTLY))
      *work += MAX_CHEAP_OPS + 1;
    *work += op_kind_has(kind, TRAIT_SCALAR);
    if (kind != OP_EXTRACT)
      continue;
    MlirOperation source = private_source(operand(ops[i], 0), map);
    if (source.ptr && rank_of(result(map, 0)) > 1 &&
        read_frequency(ops[i], mlirOperationGetBlock(source)) != EACH_ONCE)
      source = (MlirOperation){0}; // it is broadcast, and fuses only if that costs next to nothing
    *work += source.ptr != NULL;   // which also bounds the recursion
    *reads += source.ptr == NULL;
    if (source.ptr)
      count_work(source, work, reads);
  }
  arrfree(ops);
}

static bool is_cheap(MlirOperation map, int copies) {
  int work = 0;
  int reads = 0;
  count_work(map, &work, &reads);
  return work <= MAX_CHEAP_OPS && reads <= MAX_CHEAP_READS && copies <= MAX_COPIES;
}

static bool may_update(MlirOperation user) {
  OpKind kind = op_kind(user);
  return kind == OP_INSERT || kind == OP_SCATTER || kind == OP_FOR || kind == OP_WHILE;
}

// An input may be read by thousands of maps, so the answer for one with many uses is kept. Such an
// array is never fused away.
static bool is_ever_updated(MlirValue array, IndexMap **known) {
  intptr_t answer = index_map_get(*known, array.ptr);
  if (answer != ABSENT)
    return answer;
  bool is_updated = false;
  int uses = 0;
  FOR_EACH_USE (use, array) {
    is_updated |= may_update(mlirOpOperandGetOwner(use));
    uses++;
  }
  if (uses > MAX_READS_CONSIDERED)
    index_map_put(known, array.ptr, is_updated);
  return is_updated;
}

static bool is_updated_between(MlirValue array, MlirOperation first, MlirOperation last) {
  MlirBlock home = mlirOperationGetBlock(first);
  FOR_EACH_USE (use, array) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    MlirOperation at = may_update(user) ? ancestor_in(home, user) : (MlirOperation){0};
    if (at.ptr && mlirOperationIsBeforeInBlock(first, at) &&
        !mlirOperationIsBeforeInBlock(ancestor_in(home, last), at))
      return true;
  }
  return false;
}

static bool crosses_known_update(MlirOperation op, MlirOperation reader, IndexMap **updated) {
  MlirOperation *ops = ops_within(op);
  bool crosses = false;
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    for (intptr_t k = 0; op_kind(ops[i]) != OP_DIM && k < operand_count(ops[i]); k++)
      crosses |= is_array(operand(ops[i], k)) && is_ever_updated(operand(ops[i], k), updated) &&
                 is_updated_between(operand(ops[i], k), op, reader);
  arrfree(ops);
  return crosses;
}

bool crosses_an_update(MlirOperation op, MlirOperation reader) {
  IndexMap *updated = NULL;
  bool crosses = crosses_known_update(op, reader, &updated);
  index_map_free(&updated);
  return crosses;
}

// Drops each read that an earlier, equal one has made already.
static void merge_equal_reads(MlirOperation **reads) {
  for (ptrdiff_t i = arrlen(*reads) - 1; i >= 0; i--) {
    MlirOperation read = (*reads)[i];
    for (ptrdiff_t k = 0; k < arrlen(*reads); k++) {
      MlirValue earlier = result((*reads)[k], 0);
      if (k != i && dominates((*reads)[k], read) && same_value(earlier, result(read, 0))) {
        replace_op(read, VALUES(earlier));
        arrdelswap(*reads, i);
        break;
      }
    }
  }
}

static void inline_read(MlirOperation map, MlirOperation read) {
  Builder b = builder_before(read);
  MlirValue *operands = operands_of(read);
  Values indices = {operands + 1, arrlen(operands) - 1};
  replace_op(read, VALUES(build_inline(&b, body_of(map, 0), indices)));
  arrfree(operands);
}

static bool reads_in_place(MlirOperation read, MlirOperation nest) {
  bool in_place = op_kind(nest) == OP_MAP && operand_count(read) == 1 + nest_rank(nest);
  for (int axis = 0; in_place && axis < nest_rank(nest); axis++)
    in_place = mlirValueEqual(operand(read, 1 + axis), argument(body_of(nest, 0), axis));
  return in_place;
}

// Whether the map takes the bins of a transform to their own places, directly or through others.
static bool follows_transform(MlirOperation map) {
  FOR_EACH_OP (op, body_of(map, 0)) {
    MlirOperation source = op_kind(op) == OP_EXTRACT && reads_in_place(op, map)
                               ? defining_op(operand(op, 0))
                               : (MlirOperation){0};
    if (op_kind(source) == OP_DFT ||
        (op_kind(source) == OP_MAP && has_one_use(result(source, 0)) && follows_transform(source)))
      return true;
  }
  return false;
}

// A transform computes such a map as it stores its bins, which suits it better than a reader that
// goes across them.
static bool stays_with_transform(MlirOperation map, MlirOperation read) {
  return nest_rank(map) > 1 && !reads_in_place(read, mlirOperationGetParentOperation(read)) &&
         follows_transform(map);
}

static void fuse_map(MlirOperation map, IndexMap **updated) {
  MlirOperation *reads = NULL;
  bool fuses = nest_input_count(map) == 0;
  FOR_EACH_USE (use, result(map, 0)) {
    fuses &= op_kind(mlirOpOperandGetOwner(use)) == OP_EXTRACT;
    arrput(reads, mlirOpOperandGetOwner(use));
  }
  fuses &= arrlen(reads) <= MAX_READS_CONSIDERED;
  if (fuses)
    merge_equal_reads(&reads);
  bool may_repeat = fuses && is_cheap(map, (int)arrlen(reads));
  fuses &= may_repeat || arrlen(reads) == 1;
  for (ptrdiff_t i = 0; fuses && i < arrlen(reads); i++)
    fuses = read_frequency(reads[i], mlirOperationGetBlock(map)) <=
                (may_repeat ? REPEATEDLY : EACH_ONCE) &&
            !crosses_known_update(map, reads[i], updated) && !stays_with_transform(map, reads[i]);

  for (ptrdiff_t i = 0; fuses && i < arrlen(reads); i++) {
    MlirOperation loop = ancestor_in(mlirOperationGetBlock(map), reads[i]);
    if (is_nest(loop))
      remark(loop, LOOP_FUSION,
             "what this reads is computed in the same loop, with no array between");
    inline_read(map, reads[i]);
  }
  if (fuses)
    mlirOperationDestroy(map);
  arrfree(reads);
}

// Consumers go first, so that when a map's turn comes its readers have already become one.
static void fuse_block(MlirBlock block, IndexMap **updated) {
  MlirOperation *parents = NULL;
  FOR_EACH_OP (op, block)
    if (mlirOperationGetNumRegions(op) > 0)
      arrput(parents, op);
  while (arrlen(parents) > 0) {
    MlirOperation op = arrpop(parents);
    if (op_kind(op) == OP_MAP) {
      fuse_map(op, updated);
      continue;
    }
    for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
      if (body_of(op, i).ptr)
        fuse_block(body_of(op, i), updated);
  }
  arrfree(parents);
}

// A long fused chain may read the same element of an input thousands of times. As loads, stock CSE
// would take quadratic time to merge them.
static void merge_repeated_reads(MlirOperation module, IndexMap *much_read) {
  IndexMap *latest = NULL;
  MlirOperation *ops = ops_within(module);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    if (op_kind(ops[i]) != OP_EXTRACT || index_map_get(much_read, operand(ops[i], 0).ptr) == ABSENT)
      continue;
    intptr_t place = index_map_get(latest, operand(ops[i], 0).ptr);
    if (place != ABSENT &&
        mlirBlockEqual(mlirOperationGetBlock(ops[place]), mlirOperationGetBlock(ops[i])) &&
        same_value(result(ops[place], 0), result(ops[i], 0)))
      replace_op(ops[i], VALUES(result(ops[place], 0)));
    else
      index_map_put(&latest, operand(ops[i], 0).ptr, i);
  }
  arrfree(ops);
  index_map_free(&latest);
}

bool pass_fuse(MlirOperation module) {
  Settings settings = settings_of(module);
  if (is_enabled(&settings, LOOP_FUSION)) {
    erase_dead_ops(module, false);
    IndexMap *updated = NULL;
    fuse_block(body_of(module, 0), &updated);
    merge_repeated_reads(module, updated);
    index_map_free(&updated);
  }
  return true;
}
