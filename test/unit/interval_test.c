// Interval arithmetic must hold every result that the scalar operations give, wrapped or not.
#include "dialect/ir/interval.h"
#include "dialect/support/containers.h"
#include "test/unit/unit.h"

enum { BITS = 8 };

// Around 0 and both places where 8 bits wrap.
static const Interval samples[] = {{0, 0},       {1, 1},     {3, 3},    {-1, -1},   {0, 7},
                                   {2, 5},       {-6, 4},    {-20, -9}, {100, 127}, {120, 140},
                                   {-128, -120}, {200, 255}, {30, 70}};

static Scalar number(Wide x) {
  return scalar_narrow(DSP_I8, (Scalar){.integer = (int64_t)x});
}

static bool has_value(ScalarOp op, Wide right) {
  int64_t y = number(right).integer;
  if (op.kind == OP_SHLI || op.kind == OP_SHRSI || op.kind == OP_SHRUI)
    return y >= 0 && y < BITS;
  return y != 0 || !op_kind_has(op.kind, TRAIT_COSTLY);
}

static void assert_sound_on(ScalarOp op, Interval x, Interval y) {
  Interval all = interval_apply(op, (Interval[]){x, y});
  for (Wide left = x.low; left <= x.high; left++) {
    for (Wide right = y.low; right <= y.high; right++) {
      int64_t one = scalar_apply(op, (Scalar[]){number(left), number(right)}).integer;
      if (has_value(op, right))
        assert_true(interval_holds(all, (Interval){one, one}, bits_of(op.to)));
      if (op.kind == OP_CMPI && one)
        assert_true(
            interval_holds(interval_where(x, op.predicate, y, BITS), (Interval){left, left}, BITS));
    }
  }
}

static void assert_sound(ScalarOp op) {
  for (int i = 0; i < COUNT_OF(samples); i++)
    for (int k = 0; k < COUNT_OF(samples); k++)
      assert_sound_on(op, samples[i], samples[k]);
}

static void arithmetic_is_sound(void **state) {
  (void)state;
  const OpKind kinds[] = {OP_ADDI,  OP_SUBI,  OP_MULI,  OP_DIVSI, OP_DIVUI, OP_REMSI,
                          OP_REMUI, OP_MINSI, OP_MINUI, OP_MAXSI, OP_MAXUI, OP_ANDI,
                          OP_ORI,   OP_XORI,  OP_SHLI,  OP_SHRSI, OP_SHRUI};
  for (int i = 0; i < COUNT_OF(kinds); i++)
    assert_sound((ScalarOp){.kind = kinds[i], .from = DSP_I8, .to = DSP_I8});
}

static void conversions_are_sound(void **state) {
  (void)state;
  assert_sound((ScalarOp){.kind = OP_EXTSI, .from = DSP_I8, .to = DSP_I32});
  assert_sound((ScalarOp){.kind = OP_EXTUI, .from = DSP_I8, .to = DSP_I32});
  assert_sound((ScalarOp){.kind = OP_TRUNCI, .from = DSP_I8, .to = DSP_BOOL});
}

static void comparisons_are_sound(void **state) {
  (void)state;
  for (int predicate = CMPI_EQ; predicate <= CMPI_UGE; predicate++)
    assert_sound((ScalarOp){OP_CMPI, DSP_I8, DSP_BOOL, predicate});
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(arithmetic_is_sound),
                                     cmocka_unit_test(conversions_are_sound),
                                     cmocka_unit_test(comparisons_are_sound)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
