// The operators: which type each works in, and what it computes on scalars of that type.
#include "dsl/gen/gen.h"

#include <math.h>

// Higher powers of a float go to pow(), whose error does not grow with the exponent.
enum { MAX_UNROLLED_POWER = 8 };
enum { MAX_JOINED_ITEMS = 1000 };

typedef struct {
  TokenKind op;
  Value type; // that the operands are converted to
} Operation;

bool is_comparison(TokenKind op) {
  return op == TOKEN_LESS || op == TOKEN_GREATER ||
         (op >= TOKEN_LESS_EQUAL && op <= TOKEN_NOT_EQUAL);
}

static MlirValue compare(Builder *b, TokenKind op, DspElement element, MlirValue x, MlirValue y) {
  static const Relation relations[TOKEN_KIND_COUNT] = {
      [TOKEN_EQUAL] = EQUAL,     [TOKEN_NOT_EQUAL] = NOT_EQUAL,
      [TOKEN_LESS] = LESS,       [TOKEN_LESS_EQUAL] = LESS_EQUAL,
      [TOKEN_GREATER] = GREATER, [TOKEN_GREATER_EQUAL] = GREATER_EQUAL};
  // `n == len(x)` is often known even though neither side is.
  if (element == DSP_I64 && linear_equal(linear_of(x), linear_of(y)))
    y = x;
  return is_signed(element) ? ir_compare(b, relations[op], x, y)
                            : ir_compare_unsigned(b, relations[op], x, y);
}

// Whether a truncated remainder has the wrong sign for a floored division by `y`.
static MlirValue overshoots(Builder *b, MlirValue remainder, MlirValue y) {
  MlirValue zero = ir_like(b, y, 0);
  MlirValue negative = ir_compare(b, LESS, remainder, zero);
  MlirValue opposite = ir_binary(b, OP_XORI, negative, ir_compare(b, LESS, y, zero));
  return ir_and(b, ir_compare(b, NOT_EQUAL, remainder, zero), opposite);
}

static MlirValue floor_divide_reals(Builder *b, bool wants_remainder, MlirValue x, MlirValue y) {
  MlirValue remainder = ir_binary(b, OP_REMF, x, y);
  MlirValue adjust = overshoots(b, remainder, y);
  if (wants_remainder)
    return ir_binary(b, OP_COPYSIGN, ir_select(b, adjust, ir_add(b, remainder, y), remainder), y);
  // As in Python: floor(x / y) would be wrong where the quotient rounds up to a whole number.
  MlirValue whole = ir_unary(b, OP_ROUNDEVEN, ir_div(b, ir_sub(b, x, remainder), y));
  whole = ir_select(b, adjust, ir_sub(b, whole, ir_like(b, x, 1)), whole);
  return ir_select(b, ir_compare(b, EQUAL, y, ir_like(b, y, 0)), ir_div(b, x, y), whole);
}

// The divisor is kept from 0 and -1, on which the instruction can trap.
static MlirValue floor_divide_integers(Builder *b, bool wants_remainder, DspElement element,
                                       MlirValue x, MlirValue y) {
  MlirValue one = ir_like(b, y, 1);
  if (!is_signed(element))
    return ir_binary(b, wants_remainder ? OP_REMUI : OP_DIVUI, x, ir_binary(b, OP_MAXUI, y, one));
  MlirValue negates = ir_compare(b, EQUAL, y, ir_like(b, y, -1));
  y = ir_select(b, ir_or(b, negates, ir_compare(b, EQUAL, y, ir_like(b, y, 0))), one, y);
  MlirValue remainder = ir_binary(b, OP_REMSI, x, y);
  MlirValue adjust = overshoots(b, remainder, y);
  if (wants_remainder)
    return ir_select(b, adjust, ir_add(b, remainder, y), remainder);
  MlirValue quotient = ir_div(b, x, y);
  quotient = ir_select(b, adjust, ir_sub(b, quotient, one), quotient);
  return ir_select(b, negates, ir_neg(b, x), quotient);
}

// A count that is negative or at least the width shifts everything out.
static MlirValue shift(Builder *b, TokenKind op, DspElement element, MlirValue x, Value count) {
  MlirValue wide = ir_convert(b, count.ir, count.element, DSP_I64);
  MlirValue fits = ir_compare_unsigned(b, LESS, wide, ir_like(b, wide, bits_of(element)));
  MlirValue most = ir_like(b, wide, bits_of(element) - 1);
  MlirValue by = ir_convert(b, ir_select(b, fits, wide, most), DSP_I64, element);
  if (op == TOKEN_SHIFT_RIGHT && is_signed(element))
    return ir_binary(b, OP_SHRSI, x, by);
  MlirValue shifted = ir_binary(b, op == TOKEN_SHIFT_LEFT ? OP_SHLI : OP_SHRUI, x, by);
  return ir_select(b, fits, shifted, ir_like(b, x, 0));
}

static MlirValue repeated_product(Builder *b, MlirValue x, int64_t exponent) {
  if (exponent < 0)
    return ir_div(b, ir_like(b, x, 1), repeated_product(b, x, -exponent));
  if (exponent <= 1)
    return exponent ? x : ir_like(b, x, 1);
  MlirValue root = repeated_product(b, x, exponent / 2);
  MlirValue square = ir_mul(b, root, root);
  return exponent % 2 ? ir_mul(b, square, x) : square;
}

static MlirValue power(Gen *gen, DspElement element, MlirValue x, MlirValue y) {
  Builder *b = &gen->b;
  Scalar known;
  if (constant_scalar(y, &known)) {
    if (!is_floating(element) && known.integer >= 0)
      return repeated_product(b, x, known.integer);
    if (is_floating(element) && known.im == 0 && known.re == floor(known.re) &&
        fabs(known.re) <= MAX_UNROLLED_POWER)
      return repeated_product(b, x, (int64_t)known.re);
  }
  if (category_of(element) == DSP_COMPLEX) {
    Value operands[] = {number_value(x, element), number_value(y, element)};
    return call_library(gen, "_complex_power", operands, 2).ir;
  }
  if (is_floating(element))
    return ir_binary(b, OP_POWF, x, y);
  MlirValue base = ir_convert(b, x, element, DSP_I64);
  return ir_convert(b, ir_binary(b, OP_IPOWI, base, ir_convert(b, y, element, DSP_I64)), DSP_I64,
                    element);
}

// The type that an operand is converted to.
static DspElement operand_element(const Operation *operation, Value x, int side) {
  TokenKind op = operation->op;
  if (side == 1 && (op == TOKEN_SHIFT_LEFT || op == TOKEN_SHIFT_RIGHT))
    return x.element;
  bool scales = op == TOKEN_STAR || (op == TOKEN_SLASH && side == 1);
  return scales && category_of(x.element) != DSP_COMPLEX ? component_of(operation->type.element)
                                                         : operation->type.element;
}

static MlirValue apply(Gen *gen, TokenKind op, DspElement element, Value left, Value right) {
  Builder *b = &gen->b;
  MlirValue x = left.ir;
  MlirValue y = right.ir;
  switch (op) {
  case TOKEN_PLUS: return ir_add(b, x, y);
  case TOKEN_MINUS: return ir_sub(b, x, y);
  case TOKEN_STAR:
  case TOKEN_SLASH:
    if (left.element != element)
      return ir_scale(b, OP_MULF, y, x);
    if (right.element != element)
      return ir_scale(b, op == TOKEN_STAR ? OP_MULF : OP_DIVF, x, y);
    return op == TOKEN_STAR ? ir_mul(b, x, y) : ir_div(b, x, y);
  case TOKEN_FLOOR_DIVIDE:
  case TOKEN_PERCENT:
    return is_floating(element) ? floor_divide_reals(b, op == TOKEN_PERCENT, x, y)
                                : floor_divide_integers(b, op == TOKEN_PERCENT, element, x, y);
  case TOKEN_CARET: return power(gen, element, x, y);
  case TOKEN_AND:
  case TOKEN_AMPERSAND: return ir_and(b, x, y);
  case TOKEN_OR:
  case TOKEN_BAR: return ir_or(b, x, y);
  case TOKEN_XOR: return ir_binary(b, OP_XORI, x, y);
  case TOKEN_SHIFT_LEFT:
  case TOKEN_SHIFT_RIGHT: return shift(b, op, element, x, right);
  default: return compare(b, op, element, x, y);
  }
}

static Value binary_rule(Gen *gen, const Value *scalars, int count, const void *data) {
  const Operation *operation = data;
  Value operands[2];
  for (int side = 0; side < 2; side++)
    operands[side] = convert(gen, scalars[side], operand_element(operation, scalars[side], side));
  DspElement element = operation->type.element;
  MlirValue ir = apply(gen, operation->op, element, operands[0], operands[1]);
  if (!ir.ptr)
    return ERROR_VALUE;
  Value value =
      derived_value(ir, is_comparison(operation->op) ? DSP_BOOL : element, scalars, count);
  value.is_weak |= operation->type.is_weak && is_floating(value.element);
  return value;
}

static bool is_negative_constant(Value number) {
  int64_t integer = 0;
  return is_signed(number.element) && constant_integer(number.ir, &integer) && integer < 0;
}

// Sets the operation's type, or returns why the operands have none.
static const char *choose_type(Operation *operation, Value x, Value y) {
  Value *type = &operation->type;
  *type = common_type((Value[]){x, y}, 2);
  bool is_complex = category_of(type->element) == DSP_COMPLEX;
  switch (operation->op) {
  case TOKEN_AND:
  case TOKEN_OR: type->element = DSP_BOOL; return NULL;
  case TOKEN_EQUAL:
  case TOKEN_NOT_EQUAL: return NULL;
  case TOKEN_SHIFT_LEFT:
  case TOKEN_SHIFT_RIGHT:
    if (y.is_weak && !x.is_literal && !is_floating(y.element))
      type->element = x.element;
    __attribute__((fallthrough));
  case TOKEN_AMPERSAND:
  case TOKEN_BAR:
  case TOKEN_XOR: return is_floating(type->element) ? "it works on integers" : NULL;
  case TOKEN_SLASH: type->element = floating_element(*type); return NULL;
  case TOKEN_CARET:
    if (is_negative_constant(y))
      type->element = floating_element(*type);
    break;
  case TOKEN_PLUS:
  case TOKEN_MINUS:
  case TOKEN_AT:
  case TOKEN_STAR: break;
  default:
    if (is_complex)
      return "complex numbers have no order";
    if (is_comparison(operation->op))
      return NULL;
  }
  if (type->element == DSP_BOOL)
    type->element = DSP_I64;
  return NULL;
}

// Checks that every element of `y` stands in `relation` to zero.
static bool check_all(Gen *gen, Value y, TokenKind relation, const char *message) {
  if (gen->in_element)
    return true;
  Value holds = gen_binary(gen, relation, y, weak_scalar(gen, DSP_I64, (Scalar){0}));
  return is_number(holds) &&
         gen_check(gen, gen_reduce(gen, REDUCE_MIN, holds, NO_AXIS).ir, message, NO_VALUES);
}

static bool check_operands(Gen *gen, const Operation *operation, const Value *operands) {
  for (int side = 0; side < 2; side++) {
    DspElement element = operand_element(operation, operands[side], side);
    if (element != DSP_BOOL && !check_literal(gen, operands[side], element))
      return false;
  }
  if (is_floating(operation->type.element))
    return true;
  if (operation->op == TOKEN_FLOOR_DIVIDE || operation->op == TOKEN_PERCENT)
    return check_all(gen, operands[1], TOKEN_NOT_EQUAL, "integer division by zero");
  return operation->op != TOKEN_CARET ||
         check_all(gen, operands[1], TOKEN_GREATER_EQUAL,
                   "an integer cannot be raised to a negative power; make the base a float");
}

static Value join_tuples(Gen *gen, Value x, Value y) {
  Value *items = ARENA_NEW(gen->arena, Value, x.count + y.count);
  for (int i = 0; i < x.count + y.count; i++)
    items[i] = i < x.count ? x.items[i] : y.items[i - x.count];
  return make_aggregate(gen, NULL, items, x.count + y.count);
}

Value gen_binary(Gen *gen, TokenKind op, Value x, Value y) {
  if (is_error(x) || is_error(y))
    return ERROR_VALUE;
  if (op == TOKEN_PLUS && x.kind == VALUE_TUPLE && y.kind == VALUE_TUPLE)
    return x.count + y.count <= MAX_JOINED_ITEMS
               ? join_tuples(gen, x, y)
               : fail(gen, "a joined tuple has at most %d items", MAX_JOINED_ITEMS);
  bool tests_identity = op == TOKEN_EQUAL || op == TOKEN_NOT_EQUAL;
  bool meets_option = x.kind == VALUE_NONE || y.kind == VALUE_NONE || x.kind == VALUE_STRING ||
                      y.kind == VALUE_STRING;
  if (tests_identity &&
      (meets_option || (!is_aggregate(x) && !is_aggregate(y) && !(is_number(x) && is_number(y)))))
    return weak_scalar(gen, DSP_BOOL,
                       (Scalar){.integer = identical_values(x, y) == (op == TOKEN_EQUAL)});

  Operation operation = {.op = op};
  const char *problem =
      is_number(x) && is_number(y) ? choose_type(&operation, x, y) : "it works on numbers";
  if (problem)
    return fail(gen, "cannot apply '%s' to %s and %s: %s", token_spelling(op),
                describe(gen->arena, x), describe(gen->arena, y), problem);
  Value operands[] = {x, y};
  if (op == TOKEN_AT)
    return call_library(gen, "_matmul", operands, 2);
  if (!check_operands(gen, &operation, operands))
    return ERROR_VALUE;

  // A scalar is converted once, outside the loop.
  for (int side = 0; side < 2; side++) {
    Value *scalar = &operands[side];
    if (is_array(scalar->ir))
      continue;
    DspElement element = operand_element(&operation, *scalar, side);
    scalar->ir = ir_convert(&gen->b, scalar->ir, scalar->element, element);
    scalar->element = element;
  }
  return gen_elementwise(gen, operands, 2, binary_rule, &operation);
}

static Value unary_rule(Gen *gen, const Value *scalars, int count, const void *data) {
  TokenKind op = *(const TokenKind *)data;
  DspElement element = scalars[0].element;
  if (op == TOKEN_NOT)
    element = DSP_BOOL;
  else if (op == TOKEN_MINUS && element == DSP_BOOL)
    element = DSP_I64;
  MlirValue x = ir_convert(&gen->b, scalars[0].ir, scalars[0].element, element);
  return derived_value(op == TOKEN_MINUS ? ir_neg(&gen->b, x) : ir_not(&gen->b, x), element,
                       scalars, count);
}

Value gen_unary(Gen *gen, TokenKind op, Value x) {
  if (is_error(x))
    return x;
  if (!is_number(x) || (op == TOKEN_TILDE && is_floating(x.element)))
    return fail(gen, "cannot apply '%s' to %s", token_spelling(op), describe(gen->arena, x));
  return op == TOKEN_PLUS ? x : gen_elementwise(gen, &x, 1, unary_rule, &op);
}
