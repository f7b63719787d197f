// An abstract interpretation: the walk runs the function on intervals.
#include "lib/ranges/analysis.h"

// About half a second.
enum { MAX_VISITS = 1 << 20 };

void define_interval(Ranges *ranges, MlirValue value, Interval interval) {
  if (!is_countable(value))
    return;
  int bits = width_of(value);
  interval_put(&ranges->now, value.ptr, is_empty(interval) ? any_integer(bits) : interval);
  const Interval *before = interval_in(&ranges->ever, value.ptr);
  if (!ranges->guessing.ptr && is_relevant(ranges, value.ptr))
    interval_put(&ranges->ever, value.ptr,
                 before ? interval_join(*before, interval, bits) : interval);
}

Interval *no_intervals(intptr_t count) {
  Interval *intervals = stbds_arrgrowf(NULL, sizeof *intervals, 0, (size_t)count + 1);
  for (intptr_t i = 0; i < count; i++)
    arrput(intervals, NO_INTEGERS);
  return intervals;
}

void join_operands(Ranges *ranges, MlirOperation op, intptr_t first, Interval *into) {
  for (intptr_t i = 0; i < arrlen(into); i++) {
    MlirValue value = operand(op, first + i);
    if (is_countable(value))
      into[i] = interval_join(into[i], interval_now(ranges, value), width_of(value));
  }
}

static bool gives_results(MlirOperation op, intptr_t region) {
  if (op_kind(op) == OP_PIPE)
    return pipe_of(op).computer == region;
  return op_kind(op) == OP_IF || op_kind(op) == OP_ATTEMPT ||
         (op_kind(op) == OP_GUARD && region == 0);
}

// Any operation with regions but a loop.
static void walk_regions(Ranges *ranges, MlirOperation op) {
  Interval *results = no_intervals(result_count(op));
  for (intptr_t region = 0; region < mlirOperationGetNumRegions(op); region++) {
    MlirBlock block = body_of(op, region);
    ptrdiff_t before = arrlen(ranges->undos);
    if (block.ptr && (op_kind(op) != OP_IF || assume(ranges, operand(op, 0), region == 0))) {
      interpret_block(ranges, block);
      if (gives_results(op, region))
        join_operands(ranges, mlirBlockGetTerminator(block), 0, results);
    }
    retract(ranges, before);
  }
  for (intptr_t i = 0; i < result_count(op); i++)
    define_interval(ranges, result(op, i),
                    gives_results(op, 0) || op_kind(op) == OP_PIPE
                        ? results[i]
                        : any_integer(width_of(result(op, i))));
  arrfree(results);
}

static void answer(Ranges *ranges, MlirOperation op) {
  for (ptrdiff_t i = index_map_get(ranges->asked, op.ptr); i != ABSENT; i = ranges->earlier[i]) {
    MlirValue value = ranges->questions[i].value;
    ranges->answers[i] =
        interval_join(ranges->answers[i], interval_now(ranges, value), width_of(value));
  }
}

// The last walk of a loop covers all of its turns, unless it is being replayed.
static void note_keep(Ranges *ranges, MlirOperation keep) {
  Interval kept = interval_now(ranges, operand(keep, 0));
  const Interval *before = ranges->replays ? interval_in(&ranges->now, keep.ptr) : NULL;
  interval_put(&ranges->now, keep.ptr,
               before ? interval_join(*before, kept, width_of(operand(keep, 0))) : kept);
}

static void walk_op(Ranges *ranges, MlirOperation op) {
  OpKind kind = op_kind(op);
  bool matters = is_relevant(ranges, op.ptr);
  if (kind == OP_CHECK) {
    assume(ranges, operand(op, 0), true);
  } else if (kind == OP_KEEP && matters) {
    note_keep(ranges, op);
  } else if (mlirOperationGetNumRegions(op) == 0) {
    for (intptr_t i = 0; kind != OP_CONSTANT && i < result_count(op); i++)
      if (is_countable(result(op, i)))
        define_interval(ranges, result(op, i), derive_interval(ranges, result(op, i)));
  } else if (matters && (kind == OP_FOR || kind == OP_WHILE || kind == OP_REPEAT)) {
    interpret_loop(ranges, op);
  } else if (matters) {
    walk_regions(ranges, op);
  }
}

void interpret_block(Ranges *ranges, MlirBlock block) {
  FOR_EACH_OP (op, block) {
    ranges->fuel--;
    if (!ranges->guessing.ptr)
      answer(ranges, op);
    walk_op(ranges, op);
  }
}

Ranges *ranges_create(MlirOperation function, const Question *questions) {
  Ranges *ranges = NULL;
  arrput(ranges, ((Ranges){.answers = no_intervals(arrlen(questions)), .fuel = MAX_VISITS}));
  for (ptrdiff_t i = 0; i < arrlen(questions); i++) {
    arrput(ranges->questions, questions[i]);
    arrput(ranges->earlier, index_map_get(ranges->asked, questions[i].at.ptr));
    index_map_put(&ranges->asked, questions[i].at.ptr, i);
  }
  find_relevant(ranges, function);
  interpret_block(ranges, body_of(function, 0));
  return ranges;
}

static void interval_map_free(IntervalMap *map) {
  index_map_free(&map->places);
  arrfree(map->intervals);
}

void ranges_destroy(Ranges *ranges) {
  arrfree(ranges->questions);
  arrfree(ranges->answers);
  arrfree(ranges->earlier);
  index_map_free(&ranges->asked);
  index_map_free(&ranges->relevant);
  arrfree(ranges->keeps);
  interval_map_free(&ranges->now);
  interval_map_free(&ranges->ever);
  arrfree(ranges->undos);
  arrfree(ranges);
}

Interval interval_at(const Ranges *ranges, Question question) {
  for (ptrdiff_t i = index_map_get(ranges->asked, question.at.ptr); i != ABSENT;
       i = ranges->earlier[i])
    if (mlirValueEqual(ranges->questions[i].value, question.value))
      return as_signed(ranges->answers[i], width_of(question.value));
  return interval_of(ranges, question.value);
}

Interval interval_of(const Ranges *ranges, MlirValue value) {
  const Interval *known = interval_in(&ranges->ever, value.ptr);
  int bits = width_of(value);
  return known && !is_empty(*known) ? as_signed(*known, bits) : any_integer(bits);
}

// A huge limit bounds nothing, and would overflow where the sizes of buffers are worked out.
MlirValue ir_limit(Builder *b, MlirValue x, Interval limits) {
  if (is_empty(limits) || width_of(x) == 1)
    return x;
  if (limits.low > any_integer(width_of(x)).low && limits.low >= -MAX_USEFUL_COUNT)
    x = ir_max(b, x, ir_integer(b, type_of(x), (int64_t)limits.low));
  if (limits.high < any_integer(width_of(x)).high && limits.high <= MAX_USEFUL_COUNT)
    x = ir_min(b, x, ir_integer(b, type_of(x), (int64_t)limits.high));
  return x;
}
