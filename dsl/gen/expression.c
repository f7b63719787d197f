// Expressions.
#include "dsl/gen/graph.h"

#include "dsl/limits.h"

#include <limits.h>
#include <string.h>

static Value gen_literal(Gen *gen, Token token) {
  switch (token.kind) {
  case TOKEN_INTEGER:
    return weak_scalar(gen, token.integer > INT64_MAX ? DSP_U64 : DSP_I64,
                       (Scalar){.integer = (int64_t)token.integer});
  case TOKEN_REAL: return weak_scalar(gen, DSP_F64, (Scalar){.re = token.real});
  case TOKEN_IMAGINARY: return weak_scalar(gen, DSP_CF64, (Scalar){.re = 0, .im = token.real});
  case TOKEN_STRING: return (Value){.kind = VALUE_STRING, .text = token.text};
  case TOKEN_NONE: return (Value){.kind = VALUE_NONE};
  default: return weak_scalar(gen, DSP_BOOL, (Scalar){.integer = token.kind == TOKEN_TRUE});
  }
}

static Value gen_name(Gen *gen, const Expr *expr) {
  const char *name = expr->token.text;
  if (expr->slot != NO_SLOT) {
    Value value = gen->frame->slots[expr->slot];
    if (value.kind == VALUE_STREAM)
      return fail(
          gen,
          "'%s' is a stream: run it with '%s()', or give the parameter a type to receive its value",
          name, name);
    value.is_varying |= gen->frame->decl->locals[expr->slot].is_var;
    return value.kind == VALUE_UNSET ? fail(gen, "'%s' is used before it has a value", name)
                                     : value;
  }
  const Source *source = expr->token.position.source;
  Decl *constant = program_find(gen->program, source, VARIABLES, name);
  if (constant)
    return gen_constant(gen, constant);
  DspElement element;
  if (element_named(name, &element))
    return (Value){.kind = VALUE_TYPE, .element = element};
  if (is_stream_word(name) && !may_stream(gen, name))
    return ERROR_VALUE;

  Suggestion suggestion = {.unknown = name};
  if (expr->nearest_local)
    suggestion_consider(&suggestion, expr->nearest_local);
  program_suggest(gen->program, VARIABLES, &suggestion);
  for (TokenKind word = TOKEN_AND; word <= TOKEN_XOR; word++)
    if (word == TOKEN_TRUE || word == TOKEN_FALSE || word == TOKEN_NONE)
      suggestion_consider(&suggestion, token_spelling(word));
  const char *advice = advice_on_name(gen, &suggestion);
  if (!*advice && program_find(gen->program, source, CALLABLES, name))
    return fail(gen, "unknown name '%s'; the function of that name is called as %s(...)", name,
                name);
  return fail(gen, "unknown name '%s'%s", name, advice);
}

static Value *gen_items(Gen *gen, const Expr *expr) {
  Value *items = ARENA_NEW(gen->arena, Value, expr->count);
  for (int i = 0; i < expr->count; i++)
    items[i] = gen_expr(gen, expr->items[i]);
  gen_at(gen, expr->token.position);
  return items;
}

// Appends the elements of a scalar or a constant array to an stb_ds array; false for anything else.
static bool append_elements(Gen *gen, MlirValue value, MlirValue **elements) {
  Builder *b = &gen->b;
  if (!is_array(value)) {
    arrput(*elements, value);
    return true;
  }
  MlirAttribute dense = constant_array(value);
  if (!dense.ptr || !gen_spend(gen, COST_OF_OPERATION, mlirElementsAttrGetNumElements(dense) / 2))
    return false;
  for (int64_t i = 0; i < mlirElementsAttrGetNumElements(dense); i++) {
    MlirValue element = ir_constant(b, scalar_type_of(type_of(value)), dense_element(dense, i));
    arrput(*elements, element);
  }
  return true;
}

// Rows that are computed at run time are written one by one.
static MlirValue stack_rows(Builder *b, const Value *rows, int count, const Extents *row) {
  Extents all = {row->rank + 1, {ir_index(b, count)}};
  memcpy(all.lengths + 1, row->lengths, (size_t)row->rank * sizeof(MlirValue));
  MlirValue stack = dsp_fill(b, &all, ir_number(b, scalar_type_of(type_of(rows[0].ir)), 0));
  for (int i = 0; i < count; i++) {
    Nest nest = nest_begin(b, row, NO_VALUES);
    MlirValue position[DSP_MAX_RANK] = {ir_index(b, i)};
    memcpy(position + 1, nest.indices, (size_t)row->rank * sizeof(MlirValue));
    stack = scatter_end(b, &nest, stack, ir_extract(b, rows[i].ir, nest.indices), position);
  }
  return stack;
}

static bool check_rows(Gen *gen, const Value *rows, int count, const Extents *first) {
  if (first->rank == DSP_MAX_RANK)
    return !is_error(fail(gen, "an array has at most %d axes", DSP_MAX_RANK));
  for (int i = 1; i < count; i++) {
    if (rank_of(rows[i].ir) != first->rank)
      return !is_error(fail(gen, "the rows of an array differ: %s and %s",
                            describe(gen->arena, rows[0]), describe(gen->arena, rows[i])));
    for (int axis = 0; axis < first->rank; axis++) {
      MlirValue length = extent_of(&gen->b, rows[i].ir, axis);
      if (!gen_check(gen, ir_compare(&gen->b, EQUAL, first->lengths[axis], length),
                     "the rows of an array differ in length: {} and {}",
                     VALUES(first->lengths[axis], length)))
        return false;
    }
  }
  return true;
}

static Value empty_array(Gen *gen) {
  Extents empty = one_axis(ir_index(&gen->b, 0));
  Value zero = weak_scalar(gen, DSP_F64, (Scalar){.re = 0});
  return with_ir(zero, dsp_fill(&gen->b, &empty, zero.ir));
}

// Zeros and ones, with the most significant bit of each byte first.
static Value bits_of_string(Gen *gen, const char *text) {
  Shape shape = {1, {CHAR_BIT * (int64_t)strlen(text)}};
  if (shape.lengths[0] == 0)
    return empty_array(gen);
  if (!gen_spend(gen, COST_OF_COPY, shape.lengths[0]))
    return ERROR_VALUE;
  double *bits = ARENA_NEW(gen->arena, double, shape.lengths[0]);
  for (int64_t i = 0; i < shape.lengths[0]; i++)
    bits[i] = (unsigned char)text[i / CHAR_BIT] >> (CHAR_BIT - 1 - i % CHAR_BIT) & 1;
  MlirType type = array_type(element_type(gen->b.context, DSP_F64), &shape);
  return derived_value(ir_dense_constant(&gen->b, dense_attribute(type, bits)), DSP_F64, NULL, 0);
}

Value gen_stack(Gen *gen, Value *rows, int count) {
  Builder *b = &gen->b;
  if (count == 0)
    return empty_array(gen);
  if (!unify(gen, rows, count, false))
    return ERROR_VALUE;
  Extents row = extents_of(b, rows[0].ir);
  if (!check_rows(gen, rows, count, &row))
    return ERROR_VALUE;

  Shape shape = {row.rank + 1, {count}};
  memcpy(shape.lengths + 1, shape_from(&row).lengths, (size_t)row.rank * sizeof(int64_t));
  MlirValue *elements = NULL;
  bool is_listed = true;
  for (int i = 0; is_listed && i < count; i++)
    is_listed = append_elements(gen, rows[i].ir, &elements);
  is_listed &= arrlen(elements) > 0 && arrlen(elements) == shape_size(&shape);
  MlirValue ir = is_listed ? ir_from_elements(b, &shape, values_of(elements))
                           : stack_rows(b, rows, count, &row);
  arrfree(elements);
  Value array = derived_value(ir, rows[0].element, rows, count);
  array.is_literal = rows[0].is_literal && constant_array(ir).ptr;
  return array;
}

// `left op right` for `and` and `or`. Between scalars, `right` runs only if it decides the result.
static Value gen_logical(Gen *gen, Token op, Value left, const Expr *right_expr) {
  Builder *b = &gen->b;
  bool decider = op.kind == TOKEN_OR;
  bool is_scalar = is_number(left) && !is_array(left.ir);
  MlirValue truth = is_scalar ? convert(gen, left, DSP_BOOL).ir : NO_VALUE;
  if (!is_scalar || is_integer_constant(truth, !decider)) {
    Value right = gen_expr(gen, right_expr);
    gen_at(gen, op.position);
    return gen_binary(gen, op.kind, left, right);
  }

  // What a constant rules out need not be well typed, as in `fs != none and fs > 0`.
  bool is_decided = is_integer_constant(truth, decider);
  if (right_expr->assigned.count > 0)
    return is_decided ? derived_value(truth, DSP_BOOL, &left, 1)
                      : gen_truth_if(gen, decider ? ir_not(b, truth) : truth, right_expr, decider);
  int errors = gen->diagnostics->error_count;
  gen->diagnostics->muted += is_decided;
  Branch branch = branch_begin(b, decider ? ir_not(b, truth) : truth);
  Value right = gen_expr(gen, right_expr);
  gen->diagnostics->muted -= is_decided;
  if (is_number(right) && !is_array(right.ir) && !is_decided) {
    branch_else(b, &branch, VALUES(convert(gen, right, DSP_BOOL).ir));
    MlirValue ir = result(branch_end(b, &branch, VALUES(ir_bool(b, decider))), 0);
    return derived_value(ir, DSP_BOOL, (Value[]){left, right}, 2);
  }

  MlirBlock trial = b->block;
  *b = branch.outside;
  Value value = derived_value(truth, DSP_BOOL, &left, 1);
  if (is_decided && !(is_number(right) && is_array(right.ir))) {
    gen->diagnostics->error_count = errors;
  } else {
    for (MlirOperation moved; (moved = mlirBlockGetFirstOperation(trial)).ptr;) {
      mlirOperationRemoveFromParent(moved);
      build_insert(b, moved);
    }
    gen_at(gen, op.position);
    value = gen_binary(gen, op.kind, left, right);
  }
  mlirBlockDestroy(trial);
  return value;
}

static bool is_operator(const Expr *expr, ExprKind kind, TokenKind op) {
  return expr->kind == kind && expr->token.kind == op;
}

// As in Python, `a < b < c` is `a < b and b < c`. `*last` receives the rightmost operand.
static Value gen_operation(Gen *gen, const Expr *expr, Value *last) {
  const Expr *first = expr->items[0];
  TokenKind op = expr->token.kind;
  bool chains = is_comparison(op) && first->kind == EXPR_BINARY && !first->parenthesized &&
                is_comparison(first->token.kind);
  Value left = {0};
  Value so_far = {0};
  if (chains)
    so_far = gen_operation(gen, first, &left);
  else
    left = gen_expr(gen, first);
  if (op == TOKEN_AND || op == TOKEN_OR)
    return gen_logical(gen, expr->token, left, expr->items[1]);

  *last = gen_expr(gen, expr->items[1]);
  gen_at(gen, expr->token.position);
  if (op == TOKEN_STAR && (left.kind == VALUE_PARAMETER || last->kind == VALUE_PARAMETER))
    return multiply_parameter(gen, left, *last);
  // `10^-g` is a fraction even if g is an integer that arrives at run time.
  if (op == TOKEN_CARET && is_operator(expr->items[1], EXPR_UNARY, TOKEN_MINUS)) {
    Value operands[] = {left, *last};
    return unify(gen, operands, 2, true) ? gen_binary(gen, op, operands[0], operands[1])
                                         : ERROR_VALUE;
  }
  Value value = gen_binary(gen, op, left, *last);
  return chains ? gen_binary(gen, TOKEN_AND, so_far, value) : value;
}

int find_field(Gen *gen, Value aggregate, Token name) {
  if (is_error(aggregate))
    return ABSENT;
  if (aggregate.kind == VALUE_TUPLE && name.kind == TOKEN_INTEGER &&
      name.integer < (uint64_t)aggregate.count)
    return (int)name.integer;
  Suggestion suggestion = {.unknown = name.text};
  for (int i = 0; aggregate.kind == VALUE_STRUCT && i < aggregate.count; i++) {
    const char *field = aggregate.structure->parameters[i].name.text;
    if (strcmp(field, name.text) == 0)
      return i;
    suggestion_consider(&suggestion, field);
  }
  fail(gen, "there is no field '%s' in %s%s", name.text, describe(gen->arena, aggregate),
       suggestion_text(gen->arena, &suggestion));
  return ABSENT;
}

// numpy's attributes of an array. Unset if there is none of this name.
static Value gen_attribute(Gen *gen, Value number, const char *name) {
  if (strcmp(name, "real") == 0 || strcmp(name, "imag") == 0)
    return call_library(gen, name, &number, 1);
  if (strcmp(name, "T") == 0)
    return call_library(gen, "transpose", &number, 1);
  if (strcmp(name, "dtype") == 0)
    return (Value){.kind = VALUE_TYPE, .element = number.element, .is_weak = number.is_weak};
  if (strcmp(name, "ndim") == 0)
    return weak_scalar(gen, DSP_I64, (Scalar){.integer = rank_of(number.ir)});
  Extents extents = extents_of(&gen->b, number.ir);
  if (strcmp(name, "size") == 0)
    return length_value(gen, extents_product(&gen->b, &extents));
  if (strcmp(name, "shape") != 0)
    return (Value){0};
  Value lengths[DSP_MAX_RANK];
  for (int axis = 0; axis < extents.rank; axis++)
    lengths[axis] = length_value(gen, extents.lengths[axis]);
  return make_aggregate(gen, NULL, lengths, extents.rank);
}

static Value gen_field(Gen *gen, Value owner, Token name) {
  if (owner.kind == VALUE_NODE)
    return gen_node_field(gen, owner, name);
  Value attribute = is_number(owner) ? gen_attribute(gen, owner, name.text) : (Value){0};
  if (attribute.kind != VALUE_UNSET)
    return attribute;
  int field = find_field(gen, owner, name);
  if (field == ABSENT)
    return ERROR_VALUE;
  Value item = owner.items[field];
  item.is_varying |= owner.is_varying;
  return item;
}

static Value gen_any(Gen *gen, const Expr *expr) {
  switch (expr->kind) {
  case EXPR_LITERAL: return gen_literal(gen, expr->token);
  case EXPR_NAME: return gen_name(gen, expr);
  case EXPR_ARRAY: return gen_stack(gen, gen_items(gen, expr), expr->count);
  case EXPR_TUPLE: return make_aggregate(gen, NULL, gen_items(gen, expr), expr->count);
  case EXPR_UNARY:
    // The least i64 is the negative of a literal that is too large for one.
    if (expr->token.kind == TOKEN_MINUS && expr->items[0]->kind == EXPR_LITERAL &&
        expr->items[0]->token.integer == (uint64_t)INT64_MIN)
      return weak_scalar(gen, DSP_I64, (Scalar){.integer = INT64_MIN});
    return gen_unary(gen, expr->token.kind, *gen_items(gen, expr));
  case EXPR_BINARY: return gen_operation(gen, expr, &(Value){0});
  case EXPR_CALL:
    return (in_graph(gen) ? is_stage : is_stream_expr)(gen, expr) ? gen_whole_value(gen, expr)
                                                                  : gen_call(gen, expr);
  case EXPR_TAKE: return gen_take(gen, expr);
  case EXPR_PIPE:
  case EXPR_STAGE: return gen_whole_value(gen, expr);
  case EXPR_INDEX: {
    Value whole = gen_expr(gen, expr->items[0]);
    return (whole.kind == VALUE_NODE ? gen_port_element : gen_index)(gen, whole, expr);
  }
  case EXPR_FIELD: return gen_field(gen, *gen_items(gen, expr), expr->token);
  case EXPR_LAMBDA: return (Value){.kind = VALUE_LAMBDA, .lambda = expr, .captured = gen->frame};
  case EXPR_LIBRARY: return call_library(gen, expr->token.text, gen_items(gen, expr), expr->count);
  case EXPR_EFFECT:
    gen_block(gen, (Block){(Stmt *[]){expr->effect}, 1});
    return gen_expr(gen, expr->items[0]);
  case EXPR_INVALID: gen->diagnostics->error_count++; return ERROR_VALUE;
  default: return fail(gen, "a slice belongs in square brackets");
  }
}

// Whatever made an array, its size is checked if it is known. Each mention of an aggregate may lead
// to a walk over it.
static bool is_within_limits(Gen *gen, Value value) {
  if (is_aggregate(value))
    return check_aggregate(gen, value);
  Shape shape = is_number(value) ? shape_of(value.ir) : (Shape){0};
  if ((double)shape_size(&shape) <= MAX_ARRAY_ELEMENTS)
    return true;
  return !is_error(fail(gen, "an array of shape %s is too large; the limit is 2^48 elements",
                        describe_shape(gen->arena, &shape)));
}

Value gen_expr(Gen *gen, const Expr *expr) {
  gen_at(gen, expr->token.position);
  if (expr->pinned)
    return *expr->pinned;
  if (!gen_descend(gen))
    return ERROR_VALUE;
  Value value = gen_any(gen, expr);
  gen->depth--;
  if (!is_within_limits(gen, value))
    return ERROR_VALUE;
  return expr->wants_numbers && value.kind == VALUE_STRING ? bits_of_string(gen, value.text)
                                                           : value;
}
