// The rules of Lift that make work parallel: split-join, and partial reduction. A reduction is
// regrouped only if its function is associative, and reordered only if that is commutative too.
#include "dialect/theorems/theorems.h"

#include "dialect/dsp/patterns.h"
#include "dialect/dsp/ports.h"
#include "dialect/ir/lists.h"

// Known functions

static bool is_commutative_op(OpKind kind) {
  static const OpKind kinds[] = {OP_ADDI,        OP_ADDF,     OP_COMPLEX_ADD, OP_MULI,     OP_MULF,
                                 OP_COMPLEX_MUL, OP_MINSI,    OP_MINUI,       OP_MINIMUMF, OP_MAXSI,
                                 OP_MAXUI,       OP_MAXIMUMF, OP_ANDI,        OP_ORI,      OP_XORI};
  for (int i = 0; i < COUNT_OF(kinds); i++)
    if (kinds[i] == kind)
      return true;
  return false;
}

// Whether it is such an operation on two scalars, or on each pair of elements of two arrays.
static bool combines(MlirOperation op) {
  if (op_kind(op) != OP_MAP)
    return is_commutative_op(op_kind(op));
  MlirBlock body = body_of(op, 0);
  MlirOperation only = mlirBlockGetFirstOperation(body);
  Shape shape = shape_of(result(op, 0));
  bool is_plain = nest_input_count(op) == 2 && dynamic_count(&shape) == 0 &&
                  is_commutative_op(op_kind(only)) &&
                  mlirValueEqual(yielded(body, 0), result(only, 0));
  for (int i = 0; is_plain && i < 2; i++)
    is_plain = mlirTypeEqual(type_of(operand(op, i)), type_of(result(op, 0))) &&
               mlirValueEqual(operand(only, i), argument(body, shape.rank + i));
  return is_plain;
}

// If part `index` of the state only meets a term in such an operation, that term.
static MlirValue term_of(MlirBlock step, intptr_t index) {
  MlirOperation last = defining_op(yielded(step, index));
  MlirValue state = argument(step, index);
  if (!last.ptr || !has_one_use(state) || !has_one_use(result(last, 0)) || !combines(last))
    return NO_VALUE;
  if (mlirValueEqual(operand(last, 0), state))
    return operand(last, 1);
  return mlirValueEqual(operand(last, 1), state) ? operand(last, 0) : NO_VALUE;
}

static MlirBlock terms_with_step(Match *match, Arena *arena, Values terms) {
  MlirBlock old = body_of(match->op, 0);
  MlirBlock step = body_of(match->op, 1);
  Builder b = match->b;
  builder_enter(&b, block_like(&b, argument_list(arena, old)));
  Values elements = copy_block(&b, arena, old, argument_list(arena, b.block));
  Values arguments = joined_lists(arena, list_from(operand_list(arena, match->op), 1), elements);
  ValueMap copies = clone_body(&b, step, arguments);
  dsp_yield(&b, mapped_list(arena, terms, &copies));
  value_map_free(&copies);
  return b.block;
}

static MlirValue combined_like(Builder *b, MlirOperation model, MlirValue x, MlirValue y) {
  if (op_kind(model) != OP_MAP)
    return ir_binary(b, op_kind(model), x, y);
  Extents extents = extents_of(b, x);
  Nest nest = nest_begin(b, &extents, VALUES(x, y));
  OpKind kind = op_kind(mlirBlockGetFirstOperation(body_of(model, 0)));
  return map_end(b, &nest, ir_binary(b, kind, nest.elements[0], nest.elements[1]));
}

// Moves all but the combining operations from the step into the terms.
static bool separate_terms(Match *match, Arena *arena) {
  MlirBlock step = body_of(match->op, 1);
  intptr_t count = result_count(match->op);
  MlirValue *terms = ARENA_NEW(arena, MlirValue, count);
  for (intptr_t i = 0; i < count; i++) {
    terms[i] = term_of(step, i);
    if (!terms[i].ptr)
      return false;
  }
  if (count == 0 || holds_op(match->op, OP_PRINT) || holds_op(match->op, OP_EXTERN) ||
      !fires(match,
             "the function is associative and commutative: reducing in lanes, and then those"))
    return false;
  Values state = result_list(arena, match->op);
  Builder b = match->b;
  builder_enter(&b, block_like(&b, joined_lists(arena, state, state)));
  MlirValue *next = ARENA_NEW(arena, MlirValue, count);
  for (intptr_t i = 0; i < count; i++)
    next[i] = combined_like(&b, defining_op(yielded(step, i)), argument(b.block, i),
                            argument(b.block, count + i));
  dsp_yield(&b, (Values){next, count});
  Fold fold = {operand(match->op, 0), list_from(operand_list(arena, match->op), 1),
               terms_with_step(match, arena, (Values){terms, count}), b.block, COMMUTATIVE};
  return replace_all_with(match, result_list(arena, dsp_fold(&match->b, fold)));
}

// Pieces

typedef struct {
  Builder *b;
  Arena *arena;
  MlirOperation pattern;
  Dealing dealing;
  IndexMap *deals; // from an array to its dsp.deal
} Divider;

// Null unless all of its lengths are known.
static MlirValue with_fixed_shape(Builder *b, MlirValue array) {
  Shape shape = known_shape(array);
  return dynamic_count(&shape) > 0 ? NO_VALUE : with_known_shape(b, array);
}

// Null if the array has to stay whole.
static MlirValue piece_of(Divider *d, MlirValue array, int64_t piece) {
  MlirOperation deal = {(void *)pointer_map_get(d->deals, array.ptr)};
  if (!deal.ptr && !is_defined_inside(array, d->pattern) &&
      known_extent(array, 0) == d->dealing.rows) {
    MlirValue fixed = with_fixed_shape(d->b, array);
    deal = fixed.ptr ? dsp_deal(d->b, fixed, d->dealing) : deal;
    pointer_map_put(&d->deals, array.ptr, deal.ptr);
  }
  return deal.ptr ? result(deal, piece) : NO_VALUE;
}

// The pattern's first region, for the rows of one piece.
static MlirBlock piece_body(Divider *d, int64_t piece) {
  MlirBlock old = body_of(d->pattern, 0);
  Share share = share_of_piece(d->dealing, piece);
  Builder b = *d->b;
  builder_enter(&b, block_like(&b, argument_list(d->arena, old)));
  MlirValue index = argument(b.block, 0);
  ValueMap copies = {0};
  value_map_put(&copies, argument(old, 0),
                ir_plus(&b, ir_times(&b, index, share.stride), share.first));
  FOR_EACH_OP (op, old) {
    MlirValue rows = is_own_row(op, d->pattern) ? piece_of(d, operand(op, 0), piece) : NO_VALUE;
    if (rows.ptr)
      value_map_put(&copies, result(op, 0),
                    ir_retype(&b, dsp_row(&b, rows, index), type_of(result(op, 0))));
    else
      build_clone(&b, op, &copies);
  }
  value_map_free(&copies);
  return b.block;
}

// False unless the pattern is one that the cores are to share.
static bool plan_pieces(Match *match, Dealing *dealing) {
  MlirOperation op = match->op;
  if (match->settings.cores < 2 || is_piece(op) ||
      op_kind(mlirOperationGetParentOperation(op)) != OP_FUNC)
    return false;
  if (!constant_integer(operand(op, 0), &dealing->rows))
    return misses(match, "its length is not known at compile time");
  if (holds_op(op, OP_PRINT) || holds_op(op, OP_EXTERN))
    return misses(match, "its function has effects, whose order would change");
  dealing->pieces = dealing->rows < match->settings.cores ? dealing->rows : match->settings.cores;
  // Where the time of a row depends on its data, neighbours tend to be alike.
  dealing->is_interleaved =
      holds_op(op, OP_WHILE) && (op_kind(op) == OP_EACH || grouping_of(op) == COMMUTATIVE);
  return dealing->pieces > 1;
}

static bool has_constant_lengths(MlirOperation each) {
  for (intptr_t i = 0; i < operand_count(each); i++)
    if (!constant_integer(operand(each, i), &(int64_t){0}))
      return false;
  return true;
}

bool split_join(Match *match) {
  Arena arena = {0};
  Divider d = {.b = &match->b, .arena = &arena, .pattern = match->op};
  if (!plan_pieces(match, &d.dealing) || !has_constant_lengths(match->op) ||
      !fires(match, "this map runs in pieces, one for each core"))
    return false;
  Values lengths = list_from(operand_list(&arena, match->op), 1);
  MlirOperation *pieces = ARENA_NEW(&arena, MlirOperation, d.dealing.pieces);
  for (int64_t i = 0; i < d.dealing.pieces; i++) {
    MlirBlock body = piece_body(&d, i);
    pieces[i] = dsp_each(d.b, ir_index(d.b, share_of_piece(d.dealing, i).count), lengths, body);
    mark_piece(pieces[i]);
  }
  MlirValue *wholes = ARENA_NEW(&arena, MlirValue, result_count(match->op));
  MlirValue *parts = ARENA_NEW(&arena, MlirValue, d.dealing.pieces);
  for (intptr_t k = 0; k < result_count(match->op); k++) {
    for (int64_t i = 0; i < d.dealing.pieces; i++)
      parts[i] = result(pieces[i], k);
    wholes[k] = dsp_collect(d.b, (Values){parts, d.dealing.pieces}, d.dealing);
  }
  replace_all_with(match, (Values){wholes, result_count(match->op)});
  index_map_free(&d.deals);
  arena_free(&arena);
  return true;
}

static Values fold_piece(const Divider *d, int64_t count, Values initial, MlirBlock terms) {
  MlirBlock old = body_of(d->pattern, 1);
  Builder b = *d->b;
  builder_enter(&b, block_like(&b, argument_list(d->arena, old)));
  dsp_yield(&b, copy_block(&b, d->arena, old, argument_list(d->arena, b.block)));
  MlirOperation fold = dsp_fold(
      d->b, (Fold){ir_index(d->b, count), initial, terms, b.block, grouping_of(d->pattern)});
  mark_piece(fold);
  return result_list(d->arena, fold);
}

// Only the first piece starts from the initial state, which need not be an identity.
static Values fold_tree(Divider *d, int64_t from, int64_t to) {
  if (to - from == 1) {
    MlirBlock terms = piece_body(d, from);
    return fold_piece(d, share_of_piece(d->dealing, from).count,
                      from == 0 ? list_from(operand_list(d->arena, d->pattern), 1) : NO_VALUES,
                      terms);
  }
  Values left = fold_tree(d, from, (from + to + 1) / 2);
  Values right = fold_tree(d, (from + to + 1) / 2, to);
  Builder b = *d->b;
  builder_enter(&b, block_like(&b, VALUES(operand(d->pattern, 0))));
  dsp_yield(&b, right);
  return fold_piece(d, 1, left, b.block);
}

static bool fold_in_pieces(Match *match, Arena *arena) {
  Divider d = {.b = &match->b, .arena = arena, .pattern = match->op};
  if (result_count(match->op) == 0 ||
      operand_count(mlirBlockGetTerminator(body_of(match->op, 0))) == 0 ||
      !plan_pieces(match, &d.dealing))
    return false;
  if (grouping_of(match->op) == IN_ORDER)
    return misses(match,
                  "its function is not known to be associative, so it keeps its order; if it "
                  "is, say associative = true");
  if (!fires(match, "each core reduces a piece, and a tree combines their results"))
    return false;
  replace_all_with(match, fold_tree(&d, 0, d.dealing.pieces));
  index_map_free(&d.deals);
  return true;
}

bool partial_reduction(Match *match) {
  Arena arena = {0};
  bool has_fired = (grouping_of(match->op) == IN_ORDER && separate_terms(match, &arena)) ||
                   fold_in_pieces(match, &arena);
  arena_free(&arena);
  return has_fired;
}
