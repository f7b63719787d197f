// The type in which numbers meet.
#include "dsl/gen/value.h"
#include "test/unit/unit.h"

static Value strong(DspElement element) {
  return number_value(NO_VALUE, element);
}

static Value weak(DspElement element) {
  return (Value){.kind = VALUE_NUMBER, .element = element, .is_weak = true};
}

static const Value integer_literal = {
    .kind = VALUE_NUMBER, .element = DSP_I64, .is_weak = true, .is_literal = true};

static const char *meeting(Value a, Value b) {
  return element_name(common_type((Value[]){a, b}, 2).element);
}

static void signals_promote_as_in_numpy(void **state) {
  (void)state;
  assert_string_equal(meeting(strong(DSP_BOOL), strong(DSP_I8)), "i8");
  assert_string_equal(meeting(strong(DSP_U8), strong(DSP_I8)), "i16");
  assert_string_equal(meeting(strong(DSP_U16), strong(DSP_I64)), "i64");
  assert_string_equal(meeting(strong(DSP_U64), strong(DSP_I8)), "f64");
  assert_string_equal(meeting(strong(DSP_I16), strong(DSP_F32)), "f32");
  assert_string_equal(meeting(strong(DSP_I32), strong(DSP_F32)), "f64");
  assert_string_equal(meeting(strong(DSP_F64), strong(DSP_CF32)), "cf64");
}

static void a_weak_float_takes_the_precision_of_the_signal(void **state) {
  (void)state;
  assert_string_equal(meeting(weak(DSP_F64), strong(DSP_F32)), "f32");
  assert_string_equal(meeting(weak(DSP_CF64), strong(DSP_F32)), "cf32");
  assert_string_equal(meeting(weak(DSP_F64), strong(DSP_I16)), "f32");
  assert_string_equal(meeting(weak(DSP_F64), strong(DSP_I32)), "f64");
}

static void a_float_stays_weak_until_it_meets_a_signal(void **state) {
  (void)state;
  assert_true(common_type((Value[]){weak(DSP_F64), integer_literal}, 2).is_weak);
  assert_true(common_type((Value[]){weak(DSP_F64), strong(DSP_BOOL)}, 2).is_weak);
  assert_false(common_type((Value[]){weak(DSP_F64), strong(DSP_F64)}, 2).is_weak);
}

static void an_integer_literal_takes_the_type_that_it_meets(void **state) {
  (void)state;
  for (DspElement element = DSP_BIT; element <= DSP_CF64; element++)
    assert_string_equal(meeting(integer_literal, strong(element)), element_name(element));
  assert_string_equal(meeting(integer_literal, strong(DSP_BOOL)), "i64");
}

static void the_order_of_operands_does_not_matter(void **state) {
  (void)state;
  for (DspElement a = DSP_BOOL; a <= DSP_CF64; a++) {
    for (DspElement b = DSP_BOOL; b <= DSP_CF64; b++) {
      assert_string_equal(meeting(strong(a), strong(b)), meeting(strong(b), strong(a)));
      assert_string_equal(meeting(weak(a), strong(b)), meeting(strong(b), weak(a)));
    }
  }
}

static void a_literal_fits_up_to_the_limits_of_a_type(void **state) {
  (void)state;
  assert_true(integer_fits(-128, DSP_I8) && integer_fits(127, DSP_I8));
  assert_false(integer_fits(-129, DSP_I8) || integer_fits(128, DSP_I8));
  assert_true(integer_fits(255, DSP_U8) && integer_fits(1, DSP_BIT));
  assert_false(integer_fits(-1, DSP_U64) || integer_fits(2, DSP_BIT));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(signals_promote_as_in_numpy),
      cmocka_unit_test(a_weak_float_takes_the_precision_of_the_signal),
      cmocka_unit_test(a_float_stays_weak_until_it_meets_a_signal),
      cmocka_unit_test(an_integer_literal_takes_the_type_that_it_meets),
      cmocka_unit_test(the_order_of_operands_does_not_matter),
      cmocka_unit_test(a_literal_fits_up_to_the_limits_of_a_type),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
