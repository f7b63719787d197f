// Calling functions, streams and graphs through the shared library.
#include "test/unit/api_client.h"

static const char amplifier[] = "def main(x: f32[], gain: f32 = 2) { return gain * x; }";

#define SUMS                                                                                       \
  "stream sums(): f32 -> f32 { var sum = f32(0); repeat { sum = sum + take; emit sum; }"           \
  "                            finally { emit -sum; } }\n"

#define SCALAR(number) {.data = &(float){number}, .element = DSP_F32}

static const DspProgram *compile(const Client *client, const char *text) {
  const DspProgram *program = load(client, text) ? dspopt_jit(client->compiler) : NULL;
  assert_string_equal(client->text, "");
  return program;
}

static void arguments_go_by_place_by_name_or_by_default(void **state) {
  const DspProgram *program = compile(*state, amplifier);
  DspArray x = FLOATS(1, 2);
  assert_true(GIVES(dspopt_call(program, ARGUMENTS({.value = x})), 2, 4));
  assert_true(GIVES(dspopt_call(program, ARGUMENTS({.value = x}, {.value = SCALAR(3)})), 3, 6));
  assert_true(GIVES(dspopt_call(program, ARGUMENTS({"gain", SCALAR(5)}, {"x", x})), 5, 10));
  DspArray empty = {.rank = 1, .element = DSP_F32};
  assert_true(GIVES_NOTHING(dspopt_call(program, ARGUMENTS({"x", empty}))));
}

static void bad_arguments_are_named(void **state) {
  Client *client = *state;
  const DspProgram *program = compile(client, "def main(x: f32[2]) { return x; }");
  float data[3] = {0};
  const struct {
    DspoptArgument argument;
    const char *message;
  } cases[] = {
      {{"y", FLOATS(1, 2)}, "the program has no open parameter 'y'"},
      {{"x", FLOATS(1, 2, 3)}, "expected f32[2], but got f32[3]"},
      {{"x", {data, {2}, 1, DSP_I32}}, "expected f32[2], but got i32[2]"},
      {{"x", {data, {2, 1}, 2, DSP_F32}}, "expected f32[2], but got f32[2, 1]"},
      {{"x", {NULL, {2}, 1, DSP_F32}}, "the data of 'x' is NULL"},
      {{"x", {(char *)data + 1, {2}, 1, DSP_F32}}, "not aligned to 4 bytes"},
      {{"x", {data, {-2}, 1, DSP_F32}}, "impossible"},
      {{"x", {data, {INT64_MAX}, 1, DSP_F32}}, "impossible"},
      {{"x", {data, {2}, DSP_MAX_RANK + 1, DSP_F32}}, "impossible"},
      // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
      {{"x", {data, {2}, 1, (DspElement)DSP_ELEMENT_COUNT}}, "impossible"},
  };
  for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
    client->text[0] = '\0';
    assert_null(dspopt_call(program, &cases[i].argument, 1));
    assert_heard(client, cases[i].message);
  }
  DspArray x = FLOATS(1, 2);
  assert_null(dspopt_call(program, NULL, 0));
  assert_heard(client, "missing a value for parameter 'x' (f32[2])");
  assert_null(dspopt_call(program, NULL, 1));
  assert_heard(client, "the arguments are NULL");
  assert_null(dspopt_call(program, ARGUMENTS({.value = x}, {.value = x})));
  assert_heard(client, "no open parameter for argument 2");
  assert_null(dspopt_call(program, ARGUMENTS({.value = x}, {"x", x})));
  assert_heard(client, "parameter 'x' is given twice");
}

static void a_failed_check_reaches_the_handler_each_time(void **state) {
  Client *client = *state;
  const DspProgram *program = compile(client, "def main(x: f32[]) {\n  return [x[2]];\n}");
  assert_null(dspopt_call(program, ARGUMENTS({.value = FLOATS(1)})));
  assert_null(dspopt_call(program, ARGUMENTS({.value = FLOATS(1, 2)})));
  assert_string_equal(client->text, "test.dsp:2:13: index 2 is out of range for length 1\n"
                                    "test.dsp:2:13: index 2 is out of range for length 2\n");
  assert_true(GIVES(dspopt_call(program, ARGUMENTS({.value = FLOATS(1, 2, 3)})), 3));
}

static void a_call_without_enough_memory_is_an_error(void **state) {
  Client *client = *state;
  const DspProgram *program = compile(client, "def main(n: i64) { return zeros(n); }");
  DspArray n = {.data = &(int64_t){INT64_C(1) << 39}, .element = DSP_I64};
  assert_null(dspopt_call(program, ARGUMENTS({.value = n})));
  assert_heard(client, "out of memory");
}

static void results_outlive_the_compiler(void **state) {
  Client *client = *state;
  const DspProgram *program = compile(client, "def main(x: f32[]) { return x, x, len(x); }");
  DspArray x = FLOATS(1, 2);
  DspoptResults *results = dspopt_call(program, ARGUMENTS({.value = x}));
  dspopt_destroy(client->compiler);
  client->compiler = NULL;
  assert_int_equal(results->count, 3);
  const DspArray *y = results->arrays;
  assert_true(y[0].data != x.data && y[0].data != y[1].data && (uintptr_t)y[0].data % 64 == 0);
  assert_memory_equal(y[1].data, x.data, 2 * sizeof(float));
  assert_true(y[2].rank == 0 && *(const int64_t *)y[2].data == 2);
  dspopt_free_results(results);
}

static void unloading_one_program_leaves_the_others(void **state) {
  Client *client = *state;
  const DspProgram *first = compile(client, amplifier);
  assert_true(dspopt_fix_number(client->compiler, "gain", 3));
  const DspProgram *second = dspopt_jit(client->compiler);
  dspopt_unload(first);
  assert_true(GIVES(dspopt_call(second, ARGUMENTS({.value = FLOATS(1)})), 3));
}

static void check_sums(const DspProgram *program) {
  DspoptStream *stream = dspopt_stream_open(program, NULL, 0);
  DspoptStream *other = dspopt_stream_open(program, NULL, 0);
  assert_true(GIVES(dspopt_stream_process(stream, ARGUMENTS({.value = FLOATS(1, 2)})), 1, 3));
  assert_true(GIVES(dspopt_stream_process(other, ARGUMENTS({"in", FLOATS(7)})), 7));
  assert_true(GIVES(dspopt_stream_process(stream, ARGUMENTS({.value = FLOATS(3)})), 6));
  assert_int_equal(dspopt_stream_status(stream), DSPOPT_RUNNING);
  assert_true(GIVES(dspopt_stream_flush(stream), -6));
  assert_int_equal(dspopt_stream_status(stream), DSPOPT_ENDED);
  assert_true(GIVES_NOTHING(dspopt_stream_process(stream, ARGUMENTS({.value = FLOATS(3)}))));
  assert_true(GIVES_NOTHING(dspopt_stream_flush(stream)));
  dspopt_stream_close(stream);
  dspopt_stream_close(other);
  assert_true(GIVES(dspopt_call(program, ARGUMENTS({.value = FLOATS(1, 2)})), 1, 3, -3));
}

static void each_stream_keeps_its_own_state(void **state) {
  check_sums(compile(*state, SUMS "stream main(): f32 -> f32 { sums(); }"));
}

static void a_stream_may_have_thread_boundaries(void **state) {
  const DspProgram *program =
      compile(*state, SUMS "stream copy(): f32 -> f32 { repeat { emit take; } }"
                           "stream main(): f32 -> f32 { sums() |>>>| copy(); }");
  assert_int_equal(program->section_count, 2);
  check_sums(program);
}

static void a_causal_function_streams_with_a_copy_of_its_parameters(void **state) {
  Client *client = *state;
  const DspProgram *whole =
      compile(client, "def main(x: f32[], h: f32[2]) { return convolve(x, h); }");
  assert_null(dspopt_stream_open(whole, NULL, 0));
  assert_heard(client, "the program is a function");
  DspArray h = FLOATS(1, 10);
  DspoptStream *stream =
      dspopt_stream_open(dspopt_jit_stream(client->compiler), ARGUMENTS({.value = h}));
  memset(h.data, 0, 2 * sizeof(float));
  assert_true(GIVES(dspopt_stream_process(stream, ARGUMENTS({"x", FLOATS(1, 2)})), 1, 12));
  assert_true(GIVES(dspopt_stream_flush(stream), 20));
  dspopt_destroy(client->compiler);
  client->compiler = NULL;
  dspopt_stream_close(stream);
}

static void a_computer_ends_by_itself(void **state) {
  DspoptStream *stream =
      dspopt_stream_open(compile(*state, "stream main(): f32 -> f32 { emits takes 2; }"), NULL, 0);
  assert_true(GIVES(dspopt_stream_process(stream, ARGUMENTS({.value = FLOATS(1, 2, 3)})), 1, 2));
  assert_int_equal(dspopt_stream_status(stream), DSPOPT_ENDED);
  dspopt_stream_close(stream);
}

static void an_endless_source_gives_a_block_at_a_time(void **state) {
  DspoptStream *stream = dspopt_stream_open(
      compile(*state, "stream main(): f32 -> i64 { var n = 0; repeat { emit n; n = n + 1; } }"),
      NULL, 0);
  for (int64_t block = 0, next = 0; block < 3; block++) {
    DspoptResults *results = dspopt_stream_process(stream, NULL, 0);
    assert_true(results->arrays->shape[0] > 0);
    for (int64_t i = 0; i < results->arrays->shape[0]; i++)
      assert_int_equal(((const int64_t *)results->arrays->data)[i], next++);
    dspopt_free_results(results);
  }
  dspopt_free_results(dspopt_stream_flush(stream));
  assert_int_equal(dspopt_stream_status(stream), DSPOPT_ENDED);
  dspopt_stream_close(stream);
}

static void bad_blocks_can_be_mended_but_a_failed_check_is_final(void **state) {
  Client *client = *state;
  assert_true(dspopt_set_option(client->compiler, "stream", NULL));
  DspoptStream *stream = dspopt_stream_open(
      compile(client,
              "def main(x: f32[n], y: f32[n]) { return map(|v| f32([5, 6])[i64(v)], x + y); }"),
      NULL, 0);
  DspArray one = FLOATS(1);
  assert_null(dspopt_stream_process(stream, ARGUMENTS({"x", one}, {"y", FLOATS(1, 2)})));
  assert_heard(client, "the inputs' lengths differ: 'x' has 1 and 'y' has 2");
  assert_true(GIVES(dspopt_stream_process(stream, ARGUMENTS({"x", one}, {"y", FLOATS(0)})), 6));
  assert_null(dspopt_stream_process(stream, ARGUMENTS({"x", one}, {"y", one})));
  assert_heard(client, "index 2 is out of range for length 2");
  assert_int_equal(dspopt_stream_status(stream), DSPOPT_FAILED);
  assert_null(dspopt_stream_flush(stream));
  assert_heard(client, "the stream has failed");
  dspopt_stream_close(stream);
}

static void a_graph_runs_on_whole_inputs(void **state) {
  Client *client = *state;
  assert_true(dspopt_set_option(client->compiler, "cores", "2"));
  const DspProgram *program =
      compile(client, "actor pairs() { in x: f32 rate 2; out y: f32;\n"
                      "  fire { require(x[0] > 0, \"too low\"); y = sum(x); } }\n"
                      "graph main(): f32 -> f32 { in >>> pairs() >>> out; }");
  assert_true(GIVES(dspopt_call(program, ARGUMENTS({.value = FLOATS(1, 2, 3, 4, 5)})), 3, 7));
  assert_int_equal(client->severity, DSPOPT_WARNING);
  assert_heard(client, "'in' ends with 1 of its tokens unused");
  assert_null(dspopt_call(program, ARGUMENTS({.value = FLOATS(0, 0)})));
  assert_heard(client, "test.dsp:3:35: too low");
  assert_int_equal(client->severity, DSPOPT_NOTE);
  assert_null(dspopt_stream_open(program, NULL, 0));
  assert_heard(client, "can be called but not streamed");
}

static void the_outcome_of_a_failure_may_be_passed_on(void **state) {
  (void)state;
  assert_false(dspopt_call(NULL, NULL, 0) || dspopt_stream_open(NULL, NULL, 0) ||
               dspopt_stream_process(NULL, NULL, 0) || dspopt_stream_flush(NULL));
  assert_int_equal(dspopt_stream_status(NULL), DSPOPT_FAILED);
  dspopt_free_results(NULL);
  dspopt_stream_close(NULL);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_CLIENT(arguments_go_by_place_by_name_or_by_default),
      WITH_CLIENT(bad_arguments_are_named),
      WITH_CLIENT(a_failed_check_reaches_the_handler_each_time),
      WITH_CLIENT(a_call_without_enough_memory_is_an_error),
      WITH_CLIENT(results_outlive_the_compiler),
      WITH_CLIENT(unloading_one_program_leaves_the_others),
      WITH_CLIENT(each_stream_keeps_its_own_state),
      WITH_CLIENT(a_stream_may_have_thread_boundaries),
      WITH_CLIENT(a_causal_function_streams_with_a_copy_of_its_parameters),
      WITH_CLIENT(a_computer_ends_by_itself),
      WITH_CLIENT(an_endless_source_gives_a_block_at_a_time),
      WITH_CLIENT(bad_blocks_can_be_mended_but_a_failed_check_is_final),
      WITH_CLIENT(a_graph_runs_on_whole_inputs),
      cmocka_unit_test(the_outcome_of_a_failure_may_be_passed_on),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
