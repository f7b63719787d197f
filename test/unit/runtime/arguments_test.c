// Numbers and lists on the command line, how they print, bad usage, and failed checks.
#include "lib/runtime/job.h"
#include "test/unit/runtime/fixture.h"

static void numbers_read_back_exactly(void **state) {
  (void)state;
  expect(VECTOR(DSP_F32), "x=[0.1,16777216,-0,inf,-nan]", 0, "0.1 16777216 -0 inf nan\n");
  expect(SCALAR(DSP_F64), "x=0.30000000000000004", 0, "0.30000000000000004\n");
  expect(SCALAR(DSP_U64), "x=18446744073709551615", 0, "18446744073709551615\n");
  expect(VECTOR(DSP_I64), "x=[-9223372036854775807,0x1e,1e3]", 0, "-9223372036854775807 30 1000\n");
  expect(VECTOR(DSP_CF32), "x=[1.5-2j,2j,3]", 0, "1.5-2j 0+2j 3+0j\n");
  expect(VECTOR(DSP_BOOL), "x=[true,false,1]", 0, "1 0 1\n");
}

static void numbers_must_fit(void **state) {
  (void)state;
  expect(SCALAR(DSP_U8), "x=300", 1, "parameter 'x': the value 300 cannot be represented as u8");
  expect(SCALAR(DSP_U8), "x=0.5", 1, "0.5 cannot be represented");
  expect(SCALAR(DSP_I64), "x=9223372036854775808", 1, "9223372036854775808 cannot");
  expect(SCALAR(DSP_U64), "x=-1", 1, "-1 cannot");
  expect(SCALAR(DSP_F32), "x=1e39", 1, "as f32");
  expect(SCALAR(DSP_F64), "x=1e999", 1, "too large");
  expect(SCALAR(DSP_F64), "x=1+2j", 1, "complex");
  expect(SCALAR(DSP_F64), "x=3k", 1, "'3k' is not a number");
}

static void lists_have_shapes(void **state) {
  (void)state;
  expect(MATRIX(DSP_I8, 2), "x=[[1,2],[3,4],]", 0, "1 2\n3 4\n");
  expect(MATRIX(DSP_I8, 2), "x=[]", 0, "");
  expect(VECTOR(DSP_I8), "x=[]", 0, "\n");
  expect(SCALAR(DSP_I8), "x=[7]", 0, "7\n");
  expect(MATRIX(DSP_I8, 2), "x=[[1,2],[3]]", 1, "differ");
  expect(MATRIX(DSP_I8, 2), "x=[[1,2],3]", 1, "differ");
  expect(MATRIX(DSP_I8, 2), "x=[[1,2,3]]", 1, "expected i8[?, 2], but got i8[1, 3]");
  expect(SCALAR(DSP_I8), "x=[1,2]", 1, "wrong rank");
  expect(VECTOR(DSP_I8), "x=[1,2", 1, "expected ',' or ']'");
}

static void bad_usage_is_status_2(void **state) {
  (void)state;
  Echo echo = echo_of(SCALAR(DSP_F32));
  echo_add(&echo, "band.low", SCALAR(DSP_F32));
  expect_echo(&echo, "band.low=2 x=1", 0, "1\n2\n");
  expect_echo(&echo, "y=1", 2, "unknown parameter 'y'; the program takes x, band.low");
  expect_echo(&echo, "x=1", 2, "missing a value for parameter 'band.low'");
  expect_echo(&echo, "x=1 x=2", 2, "given twice");
  expect_echo(&echo, "x=1 band.low=2 -o a.npy", 2, "once per result");
  expect_echo(&echo, "x=1 band.low=2 -o a.npy -o b.xyz", 2, "b.xyz: unknown output format");
  expect_echo(&echo, "-o", 2, "needs a file name");
  expect_echo(&echo, "--rate=0", 2, "positive");
  expect_echo(&echo, "--loud", 2, "unknown argument");
}

static void binding_leaves_parameters_open(void **state) {
  (void)state;
  double fallback = 3;
  Echo echo = echo_of(SCALAR(DSP_I32));
  echo_add(&echo, "gain", (DspArray){.element = DSP_F64, .data = &fallback});
  DspSignature signature = {.parameters = echo.parameters, .parameter_count = 2};
  char *argv[] = {"x=5"};
  int next = 0;
  DspJob *job = dsp_job_create("tool");
  assert_int_equal(dsp_job_take_argument(job, 1, argv, &next), DSP_OK);
  assert_int_equal(dsp_job_bind(job, &signature), DSP_OK);
  assert_int_equal(*(int32_t *)dsp_job_value(job, 0)->data, 5);
  assert_null(dsp_job_value(job, 1));
  assert_int_equal(dsp_job_prepare(job, &signature), DSP_OK);
  assert_true(*(double *)dsp_job_value(job, 1)->data == fallback);
  dsp_job_destroy(job);
}

static int32_t fail_first_check(DspCall *call, const DspArray *arguments, DspArray *results) {
  (void)arguments;
  (void)results;
  call->details[0] = 12345678;
  call->details[1] = 0.5;
  return -1;
}

static void failed_checks_show_their_details(void **state) {
  (void)state;
  DspCheck check = {"a.dsp:1:2", "{} is above {}", "x[i]\n ^\n"};
  DspProgram program = {.entry = fail_first_check, .checks = &check, .check_count = 1};
  expect_program(&program, "", 1, "a.dsp:1:2: error: 12345678 is above 0.5\nx[i]\n ^\n");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      SCRATCH_TEST(numbers_read_back_exactly),
      SCRATCH_TEST(numbers_must_fit),
      SCRATCH_TEST(lists_have_shapes),
      SCRATCH_TEST(bad_usage_is_status_2),
      SCRATCH_TEST(binding_leaves_parameters_open),
      SCRATCH_TEST(failed_checks_show_their_details),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
