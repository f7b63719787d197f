// Linear forms, by which lengths are compared without running the program.
#include "dialect/ir/arith.h"
#include "dialect/ir/linear.h"
#include "test/unit/unit.h"

#include <mlir-c/Dialect/Arith.h>

static int open_block(void **state) {
  static Builder b;
  MlirContext context = mlirContextCreateWithThreading(false);
  mlirDialectHandleLoadDialect(mlirGetDialectHandle__arith__(), context);
  b = builder_at_end(mlirBlockCreate(0, NULL, NULL), mlirLocationUnknownGet(context));
  *state = &b;
  return 0;
}

static int close_block(void **state) {
  const Builder *b = *state;
  mlirBlockDestroy(b->block);
  mlirContextDestroy(b->context);
  return 0;
}

static MlirValue unknown(Builder *b) {
  return block_add(b, b->block, mlirIndexTypeGet(b->context));
}

static bool equal(MlirValue a, MlirValue b) {
  return linear_equal(linear_of(a), linear_of(b));
}

static void sums_are_equal_however_they_are_written(void **state) {
  Builder *b = *state;
  MlirValue n = unknown(b);
  MlirValue m = unknown(b);
  assert_true(equal(ir_plus(b, ir_add(b, n, m), -1), ir_add(b, ir_plus(b, m, -1), n)));
  assert_true(equal(ir_times(b, ir_add(b, n, m), 2), ir_add(b, ir_add(b, n, m), ir_add(b, m, n))));
  assert_true(equal(ir_to_index(b, ir_plus(b, ir_to_i64(b, n), 1)), ir_plus(b, n, 1)));
  assert_false(equal(ir_sub(b, n, m), ir_sub(b, m, n)));
}

static void a_difference_is_known_if_the_terms_cancel(void **state) {
  Builder *b = *state;
  MlirValue n = unknown(b);
  Linear longer = linear_of(ir_times(b, ir_plus(b, n, 2), 3));
  int64_t difference = 0;
  assert_true(linear_difference(longer, linear_of(ir_times(b, n, 3)), &difference));
  assert_int_equal(difference, 6);
  assert_false(linear_difference(longer, linear_of(n), &difference));
}

static void what_is_not_linear_is_compared_by_structure(void **state) {
  Builder *b = *state;
  MlirValue n = unknown(b);
  assert_true(equal(ir_over(b, n, 2), ir_over(b, n, 2)));
  assert_false(equal(ir_over(b, n, 2), ir_over(b, n, 3)));
  assert_false(equal(ir_times(b, ir_over(b, n, 2), 2), n));
}

static void a_sum_of_too_many_terms_equals_nothing(void **state) {
  Builder *b = *state;
  MlirValue sum = unknown(b);
  for (int terms = 1; terms < MAX_LINEAR_TERMS; terms++)
    sum = ir_add(b, sum, unknown(b));
  assert_true(equal(sum, sum));
  assert_false(equal(ir_add(b, sum, unknown(b)), sum));
}

static void an_exponential_tree_is_not_walked_whole(void **state) {
  Builder *b = *state;
  MlirValue left = unknown(b);
  MlirValue right = unknown(b);
  for (int depth = 0; depth < 60; depth++) {
    left = ir_add(b, left, left);
    right = ir_add(b, right, right);
  }
  assert_false(equal(left, right));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sums_are_equal_however_they_are_written),
      cmocka_unit_test(a_difference_is_known_if_the_terms_cancel),
      cmocka_unit_test(what_is_not_linear_is_compared_by_structure),
      cmocka_unit_test(a_sum_of_too_many_terms_equals_nothing),
      cmocka_unit_test(an_exponential_tree_is_not_walked_whole),
  };
  return cmocka_run_group_tests(tests, open_block, close_block);
}
