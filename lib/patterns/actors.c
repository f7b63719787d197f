// The sequential forms of the patterns. A map fires for each row. A reduction has a phase for each,
// and sends its state in the last. Whatever else they use arrives in the first phase.
#include "lib/patterns/actors.h"

#include "dialect/dsp/patterns.h"
#include "dialect/dsp/remarks.h"
#include "dialect/ir/control.h"
#include "dialect/stream/ops.h"

// Beyond these an actor works on whole arrays, so that neither its analysis, nor the state that it
// carries from phase to phase, nor the copying of rows grows with them.
enum { MAX_PHASES = 1024, MAX_KEPT_BYTES = 4096, MAX_RESULT_BYTES = 1 << 18 };

bool is_needed_after(MlirValue value, MlirOperation last) {
  FOR_EACH_USE (use, value) {
    MlirOperation user = mlirOpOperandGetOwner(use);
    bool is_alias = op_kind(user) == OP_CAST && fixed_type(value).ptr;
    if (is_alias
            ? is_needed_after(result(user, 0), last)
            : mlirOperationIsBeforeInBlock(last, ancestor_in(mlirOperationGetBlock(last), user)))
      return true;
  }
  return false;
}

// What an actor receives

static int64_t count_of(MlirOperation pattern) {
  int64_t count = 0;
  constant_integer(operand(pattern, 0), &count);
  return count;
}

static bool is_row_input(const Wiring *w, MlirOperation op, MlirOperation pattern) {
  return is_pattern(pattern) && is_own_row(op, pattern) &&
         mlirBlockEqual(mlirOperationGetBlock(op), body_of(pattern, 0)) &&
         is_wired(w, operand(op, 0)) && known_extent(operand(op, 0), 0) == count_of(pattern);
}

// Appends the operands within `root` that come from other actors, unless they come row by row.
static void find_captures(const Wiring *w, MlirOperation root, bool by_rows, MlirValue **captures) {
  MlirOperation *ops = ops_within(root);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++)
    for (intptr_t k = 0; k < operand_count(ops[i]); k++)
      if (is_wired(w, operand(ops[i], k)) && !(by_rows && is_row_input(w, ops[i], root)))
        arrput(*captures, operand(ops[i], k));
  arrfree(ops);
}

static void receive_captures(Draft *d, const MlirValue *captures, ValueMap *copies) {
  ValueMap received = {0};
  for (ptrdiff_t i = 0; i < arrlen(captures); i++) {
    MlirValue origin = origin_of(captures[i]);
    if (mlirValueEqual(value_map_get(&received, origin), origin))
      value_map_put(&received, origin, draft_capture(d, origin));
    value_map_put(copies, captures[i],
                  ir_retype(&d->b, value_map_get(&received, origin), type_of(captures[i])));
  }
  value_map_free(&received);
  if (d->w->guard.ptr)
    draft_capture(d, d->w->guard);
}

// A placement for throughput alone could put all pieces of one pattern on one core and those of the
// next on another, which gains a single call nothing. The nodes of a tree are left to it.
static const char *pin_of(Wiring *w, MlirOperation op) {
  bool is_pinned = w->cores > 1 && is_pattern(op) && is_piece(op) &&
                   (op_kind(op) == OP_EACH || count_of(op) > 1);
  return is_pinned ? arena_format(w->arena, "%d", w->piece_count++ % w->cores) : NULL;
}

// Whole arrays

static const char *kind_of(MlirOperation op) {
  switch (op_kind(op)) {
  case OP_EACH: return "map";
  case OP_FOLD: return "reduce";
  case OP_DEAL: return "splitter";
  case OP_COLLECT: return "joiner";
  case OP_TRANSPOSE: return "transpose";
  default: return "function";
  }
}

// A pattern's checks concern only itself.
static bool must_precede(MlirOperation op) {
  return is_pattern(op) ? holds_op(op, OP_PRINT) || holds_op(op, OP_EXTERN) : !op_is_pure(op);
}

// A cast that says nothing new is left out.
static MlirOperation copy_op(Builder *b, MlirOperation op, ValueMap *copies) {
  MlirOperation *ops = ops_within(op);
  for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
    for (intptr_t k = 0; k < operand_count(ops[i]); k++) {
      MlirValue value = operand(ops[i], k);
      MlirValue copy = value_map_get(copies, origin_of(value));
      if (!mlirValueEqual(copy, origin_of(value)))
        value_map_put(copies, value, ir_retype(b, copy, type_of(value)));
    }
  }
  arrfree(ops);
  return build_clone(b, op, copies);
}

void add_block_actor(Wiring *w, const MlirOperation *ops, intptr_t count) {
  Draft d = draft_begin(w, mlirOperationGetLocation(ops[count - 1]), 1);
  MlirValue *captures = NULL;
  ValueMap copies = {0};
  bool is_guard = false;
  d.pin = pin_of(w, ops[0]);
  for (intptr_t i = 0; i < count; i++) {
    find_captures(w, ops[i], false, &captures);
    is_guard |= must_precede(ops[i]);
  }
  receive_captures(&d, captures, &copies);
  for (intptr_t i = 0; i < count; i++) {
    MlirOperation copy = copy_op(&d.b, ops[i], &copies);
    for (intptr_t k = 0; k < result_count(copy); k++)
      if (is_needed_after(result(ops[i], k), ops[count - 1]))
        draft_send(&d, result(ops[i], k), WHOLE, (Span){0, 1}, result(copy, k));
  }
  if (is_guard) {
    w->guard = zeros_of(&w->b, element_type(w->b.context, DSP_BOOL));
    draft_send(&d, w->guard, WHOLE, (Span){0, 1}, zeros_of(&d.b, type_of(w->guard)));
  }
  draft_end(&d, count == 1 ? kind_of(ops[0]) : "function", cycles_of(&w->costs, d.b.block));
  value_map_free(&copies);
  arrfree(captures);
}

// Rows

static int64_t bytes_of(MlirValue value) {
  Shape shape = known_shape(origin_of(value));
  return is_array(value) ? shape_bytes(&shape, element_of(value)) : 0;
}

static bool pattern_fires_by_rows(const Wiring *w, MlirOperation pattern) {
  MlirValue *kept = NULL;
  find_captures(w, pattern, true, &kept);
  bool fits = count_of(pattern) > 1 && count_of(pattern) <= MAX_PHASES && !must_precede(pattern);
  for (intptr_t i = 0; op_kind(pattern) == OP_FOLD && i < result_count(pattern); i++) {
    fits &= fixed_type(result(pattern, i)).ptr != NULL;
    arrput(kept, result(pattern, i));
  }
  for (intptr_t i = 0; i < result_count(pattern); i++)
    fits &= !fixed_type(result(pattern, i)).ptr || bytes_of(result(pattern, i)) <= MAX_RESULT_BYTES;
  for (ptrdiff_t i = 0; fits && i < arrlen(kept); i++)
    fits = bytes_of(kept[i]) <= MAX_KEPT_BYTES;
  arrfree(kept);
  return fits;
}

static bool piece_fires_by_rows(const Wiring *w, MlirValue piece) {
  MlirOpOperand use = mlirValueGetFirstUse(piece);
  MlirOperation user =
      use.ptr ? ancestor_in(defining_block(piece), mlirOpOperandGetOwner(use)) : (MlirOperation){0};
  return is_pattern(user) && pattern_fires_by_rows(w, user);
}

bool fires_by_rows(const Wiring *w, MlirOperation op) {
  if (is_pattern(op))
    return pattern_fires_by_rows(w, op);
  Dealing dealing = dealing_of(op);
  return !dealing.is_interleaved && dealing.rows <= MAX_PHASES &&
         (op_kind(op) == OP_DEAL ? piece_fires_by_rows(w, result(op, 0))
                                 : travels_as_rows(w, operand(op, 0)));
}

static MlirValue receive_row(Draft *d, MlirOperation user, MlirValue array, Span span,
                             MlirValue otherwise) {
  if (travels_as_rows(d->w, array) && defining_op(origin_of(array)).ptr &&
      op_kind_has(op_kind(defining_op(origin_of(array))), TRAIT_PATTERN) && d->w->cancels_pairs &&
      op_kind(user) != OP_COLLECT && !defined_by(origin_of(array), OP_DEAL).ptr)
    remark(user, DEARRAY_CANCEL, "rows come straight from the actor before, and form no array");
  return draft_receive(d, array, ROWS, span, otherwise);
}

static Values copy_region(Draft *d, MlirOperation pattern, int region, Values arguments,
                          ValueMap *copies) {
  MlirBlock block = body_of(pattern, region);
  for (intptr_t i = 0; i < arguments.count; i++)
    value_map_put(copies, argument(block, i),
                  ir_retype(&d->b, arguments.at[i], type_of(argument(block, i))));
  FOR_EACH_OP (op, block) {
    if (is_row_input(d->w, op, pattern)) {
      MlirValue row = receive_row(d, pattern, operand(op, 0), (Span){0, d->phase_count}, NO_VALUE);
      value_map_put(copies, result(op, 0), ir_retype(&d->b, row, type_of(result(op, 0))));
    } else if (op_kind(op) != OP_YIELD) {
      build_clone(&d->b, op, copies);
    }
  }
  return mapped_list(d->w->arena, operand_list(d->w->arena, mlirBlockGetTerminator(block)), copies);
}

// Whether each row follows from the rows of its inputs alone.
static bool needs_no_phases(const Wiring *w, MlirOperation each, const MlirValue *captures) {
  MlirValue index = argument(body_of(each, 0), 0);
  bool is_alone = op_kind(each) == OP_EACH && !captures && !w->guard.ptr && !is_unused(index);
  FOR_EACH_USE (use, index)
    is_alone &= is_row_input(w, mlirOpOperandGetOwner(use), each);
  return is_alone;
}

static Values in_types_of(Draft *d, Values values, MlirOperation fold) {
  MlirValue *typed = ARENA_NEW(d->w->arena, MlirValue, values.count);
  for (intptr_t i = 0; i < values.count; i++)
    typed[i] = ir_retype(&d->b, values.at[i], fixed_type(result(fold, i)));
  return (Values){typed, values.count};
}

static Values step_of(Draft *d, MlirOperation fold, Values state, Values terms, ValueMap *copies) {
  return in_types_of(d, copy_region(d, fold, 1, joined_lists(d->w->arena, state, terms), copies),
                     fold);
}

static Values next_state(Draft *d, MlirOperation fold, Values terms, ValueMap *copies) {
  Arena *arena = d->w->arena;
  MlirValue *kept = ARENA_NEW(arena, MlirValue, result_count(fold));
  for (intptr_t i = 0; i < result_count(fold); i++)
    kept[i] = draft_state(d, fixed_type(result(fold, i)));
  Values state = {kept, result_count(fold)};
  Values initial = mapped_list(arena, list_from(operand_list(arena, fold), 1), copies);
  Branch first = branch_begin(&d->b, is_within(d, (Span){0, 1}));
  branch_else(&d->b, &first, in_types_of(d, initial.count ? initial : terms, fold));
  state = result_list(
      arena,
      branch_end(&d->b, &first, initial.count ? state : step_of(d, fold, state, terms, copies)));
  state = initial.count ? step_of(d, fold, state, terms, copies) : state;
  append_values(&d->next, state);
  return state;
}

static void add_pattern_actor(Wiring *w, MlirOperation pattern) {
  MlirValue *captures = NULL;
  find_captures(w, pattern, true, &captures);
  int64_t phases = needs_no_phases(w, pattern, captures) ? 1 : count_of(pattern);
  Draft d = draft_begin(w, mlirOperationGetLocation(pattern), phases);
  d.pin = pin_of(w, pattern);
  ValueMap copies = {0};
  receive_captures(&d, captures, &copies);
  bool is_fold = op_kind(pattern) == OP_FOLD;
  Values results = copy_region(&d, pattern, 0, VALUES(d.phase), &copies);
  if (is_fold)
    results = next_state(&d, pattern, results, &copies);
  for (intptr_t i = 0; i < results.count; i++)
    if (is_needed_after(result(pattern, i), pattern))
      draft_send(&d, result(pattern, i), is_fold ? WHOLE : ROWS,
                 is_fold ? (Span){phases - 1, 1} : (Span){0, phases}, results.at[i]);
  draft_end(&d, kind_of(pattern), turn_cycles(&w->costs, pattern));
  value_map_free(&copies);
  arrfree(captures);
}

static Span span_of_piece(MlirOperation op, int64_t piece) {
  Share share = share_of_piece(dealing_of(op), piece);
  return (Span){share.first, share.count};
}

static void add_splitter(Wiring *w, MlirOperation deal) {
  Draft d = draft_begin(w, mlirOperationGetLocation(deal), dealing_of(deal).rows);
  MlirValue row = receive_row(&d, deal, operand(deal, 0), (Span){0, d.phase_count}, NO_VALUE);
  for (intptr_t i = 0; i < result_count(deal); i++)
    if (is_needed_after(result(deal, i), deal))
      draft_send(&d, result(deal, i), ROWS, span_of_piece(deal, i), row);
  draft_end(&d, kind_of(deal), w->costs.splitter);
}

static void add_joiner(Wiring *w, MlirOperation collect) {
  Draft d = draft_begin(w, mlirOperationGetLocation(collect), dealing_of(collect).rows);
  MlirValue row = zeros_of(&d.b, item_type(fixed_type(result(collect, 0))));
  for (intptr_t i = 0; i < operand_count(collect); i++)
    row = receive_row(&d, collect, operand(collect, i), span_of_piece(collect, i), row);
  draft_send(&d, result(collect, 0), ROWS, (Span){0, d.phase_count}, row);
  draft_end(&d, kind_of(collect), w->costs.joiner);
}

void add_row_actor(Wiring *w, MlirOperation op) {
  (is_pattern(op) ? add_pattern_actor : op_kind(op) == OP_DEAL ? add_splitter : add_joiner)(w, op);
}
