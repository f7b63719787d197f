// What the folder and the evaluator compute for scalar operations, at the edges of each type.
#include "dialect/ir/scalar.h"
#include "test/unit/unit.h"

#include <math.h>

static Scalar apply(OpKind kind, DspElement from, DspElement to, Scalar a, Scalar b) {
  return scalar_apply((ScalarOp){.kind = kind, .from = from, .to = to}, (Scalar[]){a, b});
}

static int64_t on_integers(OpKind kind, DspElement element, int64_t a, int64_t b) {
  return apply(kind, element, element, (Scalar){.integer = a}, (Scalar){.integer = b}).integer;
}

static double on_reals(OpKind kind, DspElement element, double a, double b) {
  return apply(kind, element, element, (Scalar){.re = a}, (Scalar){.re = b}).re;
}

static Scalar from_integer(OpKind kind, DspElement from, DspElement to, int64_t a) {
  return apply(kind, from, to, (Scalar){.integer = a}, (Scalar){0});
}

static bool holds(OpKind kind, int predicate, DspElement element, Scalar a, Scalar b) {
  return scalar_apply((ScalarOp){kind, element, DSP_BOOL, predicate}, (Scalar[]){a, b}).integer;
}

static void integers_wrap_at_their_width(void **state) {
  (void)state;
  assert_int_equal(on_integers(OP_ADDI, DSP_I8, 127, 1), -128);
  assert_int_equal(on_integers(OP_MULI, DSP_I16, 300, 300), 90000 - 65536);
  assert_int_equal(on_integers(OP_SUBI, DSP_I64, INT64_MIN, 1), INT64_MAX);
  assert_int_equal(on_integers(OP_IPOWI, DSP_I8, 3, 5), 243 - 256);
  assert_int_equal(on_integers(OP_ADDI, DSP_BOOL, 1, 1), 0);
}

static void the_operation_gives_the_sign(void **state) {
  (void)state;
  assert_int_equal(on_integers(OP_DIVSI, DSP_I8, -7, 2), -3);
  assert_int_equal(on_integers(OP_DIVUI, DSP_I8, -7, 2), 124);
  assert_int_equal(on_integers(OP_SHRSI, DSP_I8, -128, 7), -1);
  assert_int_equal(on_integers(OP_SHRUI, DSP_I8, -128, 7), 1);
  assert_int_equal(from_integer(OP_EXTSI, DSP_I8, DSP_I32, -1).integer, -1);
  assert_int_equal(from_integer(OP_EXTUI, DSP_I8, DSP_I32, -1).integer, 255);
  Scalar all_ones = {.integer = -1};
  Scalar one = {.integer = 1};
  assert_true(holds(OP_CMPI, CMPI_SLT, DSP_I8, all_ones, one));
  assert_false(holds(OP_CMPI, CMPI_ULT, DSP_I8, all_ones, one));
}

static void no_division_traps(void **state) {
  (void)state;
  assert_int_equal(on_integers(OP_DIVSI, DSP_I64, 1, 0), 0);
  assert_int_equal(on_integers(OP_REMUI, DSP_I64, 1, 0), 0);
  assert_int_equal(on_integers(OP_DIVSI, DSP_I64, INT64_MIN, -1), INT64_MIN);
  assert_int_equal(on_integers(OP_REMSI, DSP_I64, INT64_MIN, -1), 0);
}

static void single_precision_rounds_once(void **state) {
  (void)state;
  assert_true(on_reals(OP_ADDF, DSP_F32, 0x1p24, 1) == 0x1p24);
  assert_true(on_reals(OP_ADDF, DSP_F64, 0x1p24, 1) == 0x1p24 + 1);
  // Just above a tie in f32. By way of f64 it would become the tie, and round down.
  int64_t above_a_tie = (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1;
  assert_true(from_integer(OP_SITOFP, DSP_I64, DSP_F32, above_a_tie).re == 0x1p60 + 0x1p37);
}

static void ties_round_to_even(void **state) {
  (void)state;
  assert_true(on_reals(OP_ROUNDEVEN, DSP_F64, 2.5, 0) == 2);
  assert_true(on_reals(OP_ROUNDEVEN, DSP_F64, -3.5, 0) == -4);
}

static void extremes_keep_nan_and_order_zeros(void **state) {
  (void)state;
  assert_true(isnan(on_reals(OP_MAXIMUMF, DSP_F64, NAN, 1)));
  assert_true(isnan(on_reals(OP_MINIMUMF, DSP_F64, 1, NAN)));
  assert_false(signbit(on_reals(OP_MAXIMUMF, DSP_F64, -0.0, 0.0)));
  assert_true(signbit(on_reals(OP_MINIMUMF, DSP_F64, 0.0, -0.0)));
}

static void only_unordered_predicates_hold_of_nan(void **state) {
  (void)state;
  Scalar missing = {.re = NAN};
  assert_false(holds(OP_CMPF, CMPF_OEQ, DSP_F64, missing, missing));
  assert_false(holds(OP_CMPF, CMPF_ONE, DSP_F64, missing, missing));
  assert_true(holds(OP_CMPF, CMPF_UNE, DSP_F64, missing, missing));
}

static void complex_division_does_not_overflow_on_the_way(void **state) {
  (void)state;
  Scalar a = {.re = 0x3p1000, .im = 0x1p1000};
  Scalar b = {.re = 0x1p1000, .im = 0x1p1000};
  Scalar quotient = apply(OP_COMPLEX_DIV, DSP_CF64, DSP_CF64, a, b);
  assert_true(quotient.re == 2 && quotient.im == -1);
}

static void elements_lie_in_memory_as_in_c(void **state) {
  (void)state;
  int16_t samples[] = {1, -2, 3};
  assert_int_equal(scalar_load(DSP_I16, samples, 1).integer, -2);
  scalar_store(DSP_I16, samples, 1, (Scalar){.integer = -5});
  assert_memory_equal(samples, ((int16_t[]){1, -5, 3}), sizeof samples);
  Scalar z = scalar_load(DSP_CF32, (float[]){1, 2, 3, 4}, 1);
  assert_true(z.re == 3 && z.im == 4);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(integers_wrap_at_their_width),
      cmocka_unit_test(the_operation_gives_the_sign),
      cmocka_unit_test(no_division_traps),
      cmocka_unit_test(single_precision_rounds_once),
      cmocka_unit_test(ties_round_to_even),
      cmocka_unit_test(extremes_keep_nan_and_order_zeros),
      cmocka_unit_test(only_unordered_predicates_hold_of_nan),
      cmocka_unit_test(complex_division_does_not_overflow_on_the_way),
      cmocka_unit_test(elements_lie_in_memory_as_in_c),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
