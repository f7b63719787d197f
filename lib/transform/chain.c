// A chain grows backwards from its sink, the latest operation first, so that when one is
// considered all of its readers have been.
#include "lib/transform/chain.h"

#include "dialect/dsp/remarks.h"
#include "dialect/support/integers.h"
#include "lib/transform/fuse.h"

enum {
  MAX_SHORT_LENGTH = 8192, // such an array stays in the cache as it is
  MAX_PACE = 1 << 20,
  MAX_LINKS = 48, // all share one loop, and LLVM's time for a loop grows faster than its size
};

// `samples` in `periods` of the chain.
typedef struct {
  int64_t samples, periods;
} Pace;

ptrdiff_t link_of(const Chain *chain, MlirValue signal) {
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++)
    if (mlirValueEqual(result(chain->links[i].op, 0), without_casts(signal)))
      return i;
  return ABSENT;
}

static bool is_candidate(MlirValue signal, MlirOperation sink) {
  MlirOperation op = defining_op(signal);
  if (!is_sweep(op) || op_kind(op) == OP_SCATTER || !mlirValueEqual(signal, result(op, 0)) ||
      !mlirBlockEqual(mlirOperationGetBlock(op), mlirOperationGetBlock(sink)))
    return false;
  int64_t length = known_extent(signal, 0);
  return length == DYNAMIC || length > MAX_SHORT_LENGTH;
}

// The last operation before `limit` whose signal the chain reads; null if there is none.
static MlirOperation next_candidate(const Chain *chain, MlirOperation limit) {
  MlirOperation latest = {0};
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++) {
    const Read *reads = chain->links[i].reads;
    for (ptrdiff_t k = 0; k < arrlen(reads); k++) {
      MlirOperation op = defining_op(reads[k].signal);
      if (is_candidate(reads[k].signal, chain->links[0].op) &&
          mlirOperationIsBeforeInBlock(op, limit) &&
          (!latest.ptr || mlirOperationIsBeforeInBlock(latest, op)))
        latest = op;
    }
  }
  return latest;
}

static int count_uses(MlirValue array) {
  int count = 0;
  FOR_EACH_USE (use, array) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    count += op_kind(user) == OP_CAST ? count_uses(result(user, 0)) : 1;
  }
  return count;
}

static Pace pace_of_read(const Link *reader, const Read *read) {
  int64_t divisor = common_divisor(reader->pace * read->down, read->up);
  return (Pace){reader->pace * read->down / divisor, read->up / divisor};
}

// Finds the pace at which the chain reads `signal`. Returns NULL, or what stands in the way.
static const char *find_pace(const Chain *chain, MlirValue signal, Pace *pace) {
  int count = 0;
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++) {
    const Link *link = &chain->links[i];
    for (ptrdiff_t k = 0; k < arrlen(link->reads); k++) {
      if (!mlirValueEqual(link->reads[k].signal, signal))
        continue;
      if (!link->reads[k].slides)
        return "it is not read forwards at a fixed rate";
      Pace own = pace_of_read(link, &link->reads[k]);
      if (count++ > 0 && (own.samples != pace->samples || own.periods != pace->periods))
        return "it is read at two different rates";
      *pace = own;
    }
  }
  return count == count_uses(signal) ? NULL : "something else uses it too";
}

static bool is_within_limit(const Chain *chain, Pace pace) {
  bool is_within = pace.samples <= MAX_PACE;
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++)
    is_within &= chain->links[i].pace * pace.periods <= MAX_PACE;
  return is_within;
}

static bool is_used_only_after(MlirValue value, MlirOperation op) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = ancestor_in(mlirOperationGetBlock(op), mlirOpOperandGetOwner(use));
    if (!mlirOperationIsBeforeInBlock(op, user))
      return false;
  }
  return true;
}

// Makes `op` a link. Returns NULL, or what stands in the way.
static const char *join(Chain *chain, MlirOperation op) {
  MlirOperation sink = chain->links[0].op;
  Pace pace = {1, 1};
  const char *obstacle = find_pace(chain, result(op, 0), &pace);
  if (obstacle)
    return obstacle;
  if (arrlen(chain->links) == MAX_LINKS)
    return "the chain is long enough already";
  if (!is_within_limit(chain, pace))
    return "the rates in the chain are too far apart";
  if (has_state(op) && !is_used_only_after(result(op, 1), sink))
    return "the filter's final state is needed before the chain ends";
  if (crosses_an_update(op, sink))
    return "an array that it is computed from changes before the chain ends";
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++)
    chain->links[i].pace *= pace.periods;
  arrput(chain->links, ((Link){op, reads_of(op), pace.samples}));
  return NULL;
}

Chain chain_ending_in(MlirOperation sink) {
  Chain chain = {0};
  arrput(chain.links, ((Link){sink, reads_of(sink), 1}));
  bool has_kernel = !is_nest(sink);
  for (MlirOperation op = next_candidate(&chain, sink); op.ptr; op = next_candidate(&chain, op)) {
    const char *obstacle = join(&chain, op);
    if (obstacle && (has_kernel || !is_nest(op)))
      remark_missed(op, TILE_FUSION, "this signal is stored whole, because %s", obstacle);
    has_kernel |= !obstacle && !is_nest(op);
  }
  return chain;
}

void chain_free(Chain *chain) {
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++)
    arrfree(chain->links[i].reads);
  arrfree(chain->links);
}
