#include "dialect/dsp/patterns.h"

#include <string.h>

bool is_pattern(MlirOperation op) {
  return op_kind(op) == OP_EACH || op_kind(op) == OP_FOLD;
}

bool holds_pattern(MlirOperation root) {
  MlirOperation *ops = ops_within(root);
  bool holds = false;
  for (ptrdiff_t i = 0; !holds && i < arrlen(ops); i++)
    holds = op_kind_has(op_kind(ops[i]), TRAIT_PATTERN);
  arrfree(ops);
  return holds;
}

bool is_piece(MlirOperation pattern) {
  return attribute_of(pattern, "piece").ptr;
}

void mark_piece(MlirOperation pattern) {
  set_attribute(pattern, "piece", flag_attribute(mlirOperationGetContext(pattern), true));
}

void dsp_yield(Builder *b, Values values) {
  build_effect(b, OP_YIELD, values, NO_ATTRIBUTES);
}

// With `count` in place of the first length, or without that axis if it is null.
static MlirType with_rows(MlirValue x, const int64_t *count) {
  Shape shape = shape_of(x);
  shape.lengths[0] = count ? *count : 0;
  shape.rank -= !count;
  memmove(shape.lengths, shape.lengths + !count, (size_t)shape.rank * sizeof *shape.lengths);
  return array_type(scalar_type_of(type_of(x)), &shape);
}

MlirValue dsp_row(Builder *b, MlirValue x, MlirValue index) {
  return build_value(b, OP_ROW, with_rows(x, NULL), VALUES(x, index), NO_ATTRIBUTES);
}

bool is_own_row(MlirOperation op, MlirOperation pattern) {
  return op_kind(op) == OP_ROW && mlirValueEqual(operand(op, 1), argument(body_of(pattern, 0), 0));
}

MlirOperation dsp_each(Builder *b, MlirValue count, Values lengths, MlirBlock body) {
  MlirOperation end = mlirBlockGetTerminator(body);
  MlirValue *operands = NULL;
  MlirType *types = NULL;
  arrput(operands, count);
  append_values(&operands, lengths);
  for (intptr_t i = 0; i < operand_count(end); i++) {
    Extents extents = one_axis(count);
    while (extents.rank <= rank_of(operand(end, i)))
      extents.lengths[extents.rank++] = *lengths.at++;
    Shape shape = shape_from(&extents);
    arrput(types, array_type(scalar_type_of(type_of(operand(end, i))), &shape));
  }
  MlirOperation op = build_op(
      b, (OpSpec){OP_EACH, values_of(operands), types, arrlen(types), NO_ATTRIBUTES, {body}, 0});
  arrfree(operands);
  arrfree(types);
  return op;
}

MlirValue each_length(MlirValue result_of_each, int axis) {
  MlirOperation each = defining_op(result_of_each);
  intptr_t place = axis;
  for (intptr_t i = 0; axis > 0 && i < mlirOpResultGetResultNumber(result_of_each); i++)
    place += rank_of(result(each, i)) - 1;
  return defined_by(operand(each, place), OP_POISON).ptr ? NO_VALUE : operand(each, place);
}

MlirValue undecided_length(Builder *b) {
  return build_value(b, OP_POISON, mlirIndexTypeGet(b->context), NO_VALUES, NO_ATTRIBUTES);
}

MlirOperation dsp_fold(Builder *b, Fold fold) {
  MlirValue *operands = NULL;
  arrput(operands, fold.count);
  append_values(&operands, fold.initial);
  MlirValue *next = operands_of(mlirBlockGetTerminator(fold.step));
  OpSpec spec = {OP_FOLD, values_of(operands),
                 .attributes = ATTRIBUTES(
                     {"associative", flag_attribute(b->context, fold.grouping >= ASSOCIATIVE)},
                     {"commutative", flag_attribute(b->context, fold.grouping == COMMUTATIVE)}),
                 .bodies = {fold.terms, fold.step}};
  MlirOperation op = build_like(b, spec, values_of(next));
  arrfree(operands);
  arrfree(next);
  return op;
}

Grouping grouping_of(MlirOperation fold) {
  if (!attribute_of(fold, "associative").ptr)
    return IN_ORDER;
  return attribute_of(fold, "commutative").ptr ? COMMUTATIVE : ASSOCIATIVE;
}

// The first pieces have the rows that are left over.
Share share_of_piece(Dealing dealing, int64_t piece) {
  int64_t least = dealing.rows / dealing.pieces;
  int64_t longer = dealing.rows % dealing.pieces;
  int64_t count = least + (piece < longer);
  return dealing.is_interleaved
             ? (Share){piece, dealing.pieces, count}
             : (Share){(piece * least) + (piece < longer ? piece : longer), 1, count};
}

MlirOperation dsp_deal(Builder *b, MlirValue x, Dealing dealing) {
  MlirType *types = NULL;
  for (int64_t piece = 0; piece < dealing.pieces; piece++) {
    int64_t count = share_of_piece(dealing, piece).count;
    arrput(types, with_rows(x, &count));
  }
  MlirOperation op = build_op(
      b, (OpSpec){OP_DEAL, VALUES(x), types, arrlen(types),
                  .attributes = ATTRIBUTES(
                      {"interleaved", flag_attribute(b->context, dealing.is_interleaved)})});
  arrfree(types);
  return op;
}

MlirValue dsp_collect(Builder *b, Values pieces, Dealing dealing) {
  return build_value(
      b, OP_COLLECT, with_rows(pieces.at[0], &dealing.rows), pieces,
      ATTRIBUTES({"interleaved", flag_attribute(b->context, dealing.is_interleaved)}));
}

Dealing dealing_of(MlirOperation op) {
  bool deals = op_kind(op) == OP_DEAL;
  return (Dealing){length_of(deals ? operand(op, 0) : result(op, 0), 0),
                   deals ? result_count(op) : operand_count(op),
                   attribute_of(op, "interleaved").ptr};
}

// Verification

static bool takes_index(MlirBlock block) {
  return argument_count(block) == 1 && mlirTypeIsAIndex(type_of(argument(block, 0)));
}

static bool same_type(MlirValue a, MlirValue b) {
  return mlirTypeEqual(type_of(a), type_of(b));
}

static const char *verify_each(MlirOperation op) {
  MlirOperation end = mlirBlockGetTerminator(body_of(op, 0));
  intptr_t lengths = 1;
  bool fits = operand_count(end) == result_count(op);
  for (intptr_t i = 0; fits && i < result_count(op); i++) {
    MlirValue row = operand(end, i);
    fits = is_supported_type(type_of(row)) && rank_of(row) + 1 == rank_of(result(op, i)) &&
           mlirTypeEqual(scalar_type_of(type_of(row)), scalar_type_of(type_of(result(op, i))));
    lengths += fits ? rank_of(row) : 0;
  }
  return fits && lengths == operand_count(op)
             ? NULL
             : "must yield a row of each result, and be given the lengths of those rows";
}

static const char *verify_fold(MlirOperation op) {
  MlirOperation terms = mlirBlockGetTerminator(body_of(op, 0));
  MlirBlock step = body_of(op, 1);
  intptr_t states = result_count(op);
  bool regroups = grouping_of(op) != IN_ORDER;
  bool has_initial = operand_count(op) > 1;
  bool fits = argument_count(step) == states + operand_count(terms) &&
              operand_count(mlirBlockGetTerminator(step)) == states &&
              (has_initial ? operand_count(op) == 1 + states : regroups || states == 0) &&
              (!regroups || operand_count(terms) == states);
  for (intptr_t i = 0; fits && i < states; i++)
    fits = same_type(result(op, i), argument(step, i)) &&
           same_type(result(op, i), yielded(step, i)) &&
           (!has_initial || same_type(result(op, i), operand(op, 1 + i))) &&
           (!regroups || same_type(result(op, i), operand(terms, i)));
  for (intptr_t i = 0; fits && i < operand_count(terms); i++)
    fits = same_type(operand(terms, i), argument(step, states + i));
  return fits ? NULL : "must step from a state and the terms to a state of the same types";
}

static const char *verify_dealing(MlirOperation op) {
  bool deals = op_kind(op) == OP_DEAL;
  MlirValue whole = deals ? operand(op, 0) : result(op, 0);
  Shape shape = shape_of(whole);
  Dealing dealing = dealing_of(op);
  bool fits = shape_size(&shape) != DYNAMIC && dealing.pieces > 0;
  for (int64_t i = 0; fits && i < dealing.pieces; i++) {
    int64_t count = share_of_piece(dealing, i).count;
    fits = mlirTypeEqual(type_of(deals ? result(op, i) : operand(op, i)), with_rows(whole, &count));
  }
  return fits ? NULL : "needs fixed shapes, and pieces as even as can be, the longer ones first";
}

const char *verify_pattern(MlirOperation op) {
  for (intptr_t i = 0; i < mlirOperationGetNumRegions(op); i++)
    if (op_kind(mlirBlockGetTerminator(body_of(op, i))) != OP_YIELD)
      return "has regions that end in 'dsp.yield'";
  if (is_pattern(op) && !takes_index(body_of(op, 0)))
    return "has a body that takes one index";
  switch (op_kind(op)) {
  case OP_EACH: return verify_each(op);
  case OP_FOLD: return verify_fold(op);
  case OP_ROW:
    return mlirTypeEqual(type_of(result(op, 0)), with_rows(operand(op, 0), NULL))
               ? NULL
               : "must give a row of its array";
  default: return verify_dealing(op);
  }
}
