// Follows a result back to an input, through the up- and downsamplings between them.
#include "lib/transform/rate.h"

#include "dialect/dsp/ops.h"
#include "dialect/ir/control.h"

enum { MAX_DEPTH = 4000 };

typedef struct {
  Arena *arena;
  MlirBlock entry;
  Linear result_length;
  IndexMap *places;
  int depth;
} Tracer;

static Rate rate_of(Tracer *tracer, MlirValue array);

// The place among the powers of what a sum of one term counts; ABSENT if it has none.
static intptr_t place_of(const Tracer *tracer, const Linear *sum) {
  LinearTerm term = sum->terms[0];
  bool is_parameter = sum->count == 1 && sum->constant == 0 && term.axis <= 0 &&
                      mlirValueIsABlockArgument(term.value) &&
                      mlirBlockEqual(defining_block(term.value), tracer->entry);
  return is_parameter ? mlirBlockArgumentGetArgNumber(term.value) : ABSENT;
}

static Rate resampled(Tracer *tracer, Rate rate, MlirValue factor, int power) {
  Linear sum = linear_of(factor);
  intptr_t place = place_of(tracer, &sum);
  double constant = (double)(place == ABSENT ? sum.constant : sum.terms[0].factor);
  if (sum.count > 0 && place == ABSENT) {
    place = argument_count(tracer->entry);
    constant = linear_equal(sum, tracer->result_length);
  }
  if (constant <= 0)
    return (Rate){.follows_input = rate.follows_input};
  rate.scale = power > 0 ? rate.scale * constant : rate.scale / constant;
  if (place != ABSENT) {
    size_t size = (size_t)(argument_count(tracer->entry) + 1) * sizeof(int32_t);
    int32_t *powers = rate.powers ? arena_copy(tracer->arena, rate.powers, size)
                                  : arena_alloc(tracer->arena, size);
    powers[place] += power;
    rate.powers = powers;
  }
  return rate;
}

static Rate by_ratio(Tracer *tracer, Rate rate, MlirValue up, MlirValue down) {
  return resampled(tracer, resampled(tracer, rate, up, 1), down, -1);
}

// Of the first array that the operation reads which follows an input; failing that, of the first.
static Rate rate_of_sources(Tracer *tracer, MlirOperation op) {
  MlirOperation *ops = ops_within(op);
  Rate rate = {.scale = 1};
  bool found = false;
  for (ptrdiff_t i = arrlen(ops) - 1; i >= 0 && !rate.follows_input; i--) {
    for (intptr_t k = 0; k < operand_count(ops[i]) && !rate.follows_input; k++) {
      if (!is_array(operand(ops[i], k)))
        continue;
      Rate other = rate_of(tracer, operand(ops[i], k));
      rate = !found || other.follows_input ? other : rate;
      found = true;
    }
  }
  arrfree(ops);
  return rate;
}

// Of an array that is one of two, or that a loop turns from the first into the second.
static Rate agreed(Rate a, Rate b) {
  if (a.follows_input != b.follows_input)
    return a.follows_input ? a : b;
  return a.scale == b.scale && a.powers == b.powers ? a : (Rate){.follows_input = a.follows_input};
}

static Rate derive(Tracer *tracer, MlirValue array) {
  MlirOperation op = defining_op(array);
  if (!op.ptr) {
    op = mlirBlockGetParentOperation(defining_block(array));
    intptr_t index = mlirBlockArgumentGetArgNumber(array) +
                     (op_kind(op) == OP_FOR ? FOR_BOUNDS - FOR_COUNTERS : 0);
    bool is_carried = index < operand_count(op) && is_array(operand(op, index));
    return is_carried ? rate_of(tracer, operand(op, index))
                      : (Rate){.scale = 1, .follows_input = true};
  }
  intptr_t index = mlirOpResultGetResultNumber(array);
  OpKind kind = op_kind(op);
  if (kind == OP_UPSAMPLE || kind == OP_DOWNSAMPLE)
    return resampled(tracer, rate_of(tracer, operand(op, 0)), operand(op, 1),
                     kind == OP_UPSAMPLE ? 1 : -1);
  if (kind == OP_RATE)
    return by_ratio(tracer, rate_of(tracer, operand(op, 3)), operand(op, 1), operand(op, 2));
  if (kind == OP_UPFIRDN)
    return by_ratio(tracer, rate_of_sources(tracer, op), upfirdn_of(op).up, upfirdn_of(op).down);
  if (kind == OP_DFT) {
    Rate rate = rate_of_sources(tracer, op);
    rate.is_spectrum = !is_inverse(dft_of(op).kind);
    return rate;
  }
  MlirValue first = NO_VALUE;
  if (kind == OP_IF)
    first = yielded(body_of(op, 0), index);
  else if (kind == OP_FOR || (kind == OP_WHILE && result_count(op) == operand_count(op)))
    first = operand(op, index + (kind == OP_FOR ? FOR_BOUNDS : 0));
  if (!first.ptr || !is_array(first))
    return rate_of_sources(tracer, op);
  Rate before = rate_of(tracer, first);
  return agreed(before, rate_of(tracer, yielded(body_of(op, kind != OP_FOR), index)));
}

static Rate rate_of(Tracer *tracer, MlirValue array) {
  const Rate *known = pointer_map_get(tracer->places, array.ptr);
  if (known)
    return *known;
  Rate rate = ++tracer->depth > MAX_DEPTH ? (Rate){0} : derive(tracer, array);
  tracer->depth--;
  pointer_map_put(&tracer->places, array.ptr, arena_copy(tracer->arena, &rate, sizeof rate));
  return rate;
}

Rate rate_of_result(Arena *arena, MlirOperation function, intptr_t index) {
  Tracer tracer = {.arena = arena, .entry = body_of(function, 0)};
  MlirValue value = yielded(tracer.entry, index);
  if (!is_array(value))
    return (Rate){.scale = 1};
  tracer.result_length = linear_extent(value, 0);
  Rate rate = rate_of(&tracer, value);
  index_map_free(&tracer.places);
  return rate;
}
