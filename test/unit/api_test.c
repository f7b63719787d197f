// The compiler as a library, used as a client would.
#include "lib/api/dspopt.h"
#include "lib/runtime/heap.h"
#include "test/unit/api_client.h"

#include <stdlib.h>
#include <string.h>

enum { LENGTH = 3 };

static const char amplifier[] = "def main(x: f32[], gain: f32 = 2) { return gain * x; }";

static bool fix_gain(const Client *client, float gain) {
  return dspopt_fix(client->compiler, "gain", &(DspArray){.data = &gain, .element = DSP_F32});
}

// Whether a program of one parameter turns [1, 2, 3] into `gain` times that.
static bool amplifies_by(const DspProgram *program, float gain) {
  if (!program || program->signature.parameter_count != 1)
    return false;
  float samples[LENGTH] = {1, 2, 3};
  DspArray x = {.data = samples, .shape = {LENGTH}, .rank = 1, .element = DSP_F32};
  DspArray y = {0};
  DspCall call = {0};
  bool agrees = program->entry(&call, &x, &y) == 0 && y.shape[0] == LENGTH;
  for (int i = 0; agrees && i < LENGTH; i++)
    agrees = ((const float *)y.data)[i] == gain * samples[i];
  dsp_heap_release(&call);
  return agrees;
}

static void the_signature_describes_the_entry_point(void **state) {
  Client *client = *state;
  assert_true(load(client, amplifier));
  const DspSignature *signature = dspopt_signature(client->compiler);
  assert_int_equal(signature->parameter_count, 2);
  assert_string_equal(signature->parameters[0].name, "x");
  assert_int_equal(signature->parameters[0].value.shape[0], DSP_DYNAMIC);
  assert_true(*(const float *)signature->parameters[1].value.data == 2);
  assert_int_equal(signature->result_count, 1);
  assert_int_equal(signature->results[0].value.element, DSP_F32);
}

static void each_program_keeps_the_value_that_was_fixed_for_it(void **state) {
  Client *client = *state;
  assert_true(load(client, amplifier) && fix_gain(client, 3));
  const DspProgram *first = dspopt_jit(client->compiler);
  assert_true(fix_gain(client, 5));
  const DspProgram *second = dspopt_jit(client->compiler);
  assert_true(amplifies_by(first, 3));
  assert_true(amplifies_by(second, 5));
  assert_string_equal(client->text, "");
}

static void text_is_copied_and_needs_no_terminator(void **state) {
  Client *client = *state;
  char text[] = "def main(x: f32[]) { return -x; }$$$";
  assert_true(dspopt_load_text(client->compiler, "test.dsp", text, strcspn(text, "$")));
  memset(text, '$', sizeof text);
  assert_true(amplifies_by(dspopt_jit(client->compiler), -1));
}

static void a_failed_check_returns_its_number_and_details(void **state) {
  Client *client = *state;
  assert_true(load(client, "def main(x: f32[]) { return x[7]; }"));
  const DspProgram *program = dspopt_jit(client->compiler);
  DspArray x = {.data = (float[LENGTH]){0}, .shape = {LENGTH}, .rank = 1, .element = DSP_F32};
  DspCall call = {0};
  int32_t check = -1 - program->entry(&call, &x, &(DspArray){0});
  assert_in_range(check, 0, program->check_count - 1);
  assert_string_equal(program->checks[check].position, "test.dsp:1:31");
  assert_string_equal(program->checks[check].message, "index {} is out of range for length {}");
  assert_true(call.details[0] == 7 && call.details[1] == LENGTH);
  dsp_heap_release(&call);
}

static void a_stage_is_written_to_the_stream_that_is_given(void **state) {
  Client *client = *state;
  char *text = NULL;
  size_t size = 0;
  FILE *out = open_memstream(&text, &size);
  assert_true(load(client, amplifier) && dspopt_emit(client->compiler, DSPOPT_MLIR, out));
  fclose(out);
  assert_non_null(strstr(text, "dsp.map"));
  free(text);
}

static void errors_reach_the_handler_with_their_positions(void **state) {
  Client *client = *state;
  assert_true(load(client, "def main() {\n  print(first);\n  print(1, second);\n}"));
  assert_null(dspopt_jit(client->compiler));
  assert_int_equal(client->severity, DSPOPT_ERROR);
  assert_string_equal(client->text, "test.dsp:2:9: unknown name 'first'\n"
                                    "test.dsp:3:12: unknown name 'second'\n");
}

static void remarks_come_only_on_request(void **state) {
  Client *client = *state;
  assert_true(load(client, "def main(x: f32[]) { return reverse(reverse(x)); }"));
  assert_non_null(dspopt_jit(client->compiler));
  assert_int_equal(client->count, 0);
  assert_true(dspopt_set_option(client->compiler, "explain", NULL));
  assert_non_null(dspopt_jit(client->compiler));
  assert_int_equal(client->severity, DSPOPT_REMARK);
  assert_heard(client, "test.dsp:1:29: [inverse-pair]");
}

static void a_compiler_needs_exactly_one_program(void **state) {
  Client *client = *state;
  assert_null(dspopt_jit(client->compiler));
  assert_heard(client, "no program has been loaded");
  assert_true(load(client, amplifier));
  assert_false(load(client, amplifier));
  assert_heard(client, "a compiler holds one program");
}

static void bad_options_are_refused(void **state) {
  Client *client = *state;
  assert_false(dspopt_set_option(client->compiler, "fast", NULL));
  assert_heard(client, "there is no option 'fast'");
  assert_false(dspopt_set_option(client->compiler, "entry", NULL));
  assert_heard(client, "there is no option 'entry' without a value");
  assert_false(dspopt_set_option(client->compiler, "O", "3"));
  assert_heard(client, "not -O3");
  assert_false(dspopt_set_option(client->compiler, "disable", "parseval,magic"));
  assert_heard(client, "there is no optimisation 'magic'");
}

static void a_refused_value_leaves_the_compiler_usable(void **state) {
  Client *client = *state;
  assert_true(load(client, amplifier));
  DspArray wide = {.data = &(double){1}, .element = DSP_F64};
  assert_false(dspopt_fix(client->compiler, "gian", &wide));
  assert_heard(client, "'main' has no parameter 'gian'; did you mean 'gain'?");
  assert_false(dspopt_fix(client->compiler, "gain", &wide));
  assert_heard(client, "the value of 'gain' does not have that parameter's type");
  assert_true(fix_gain(client, 4));
  assert_true(amplifies_by(dspopt_jit(client->compiler), 4));
}

static void the_classic_option_precedes_the_program(void **state) {
  Client *client = *state;
  assert_true(dspopt_set_option(client->compiler, "classic", NULL));
  assert_true(load(client, "def main() { var for = 1; return for; }"));
  assert_non_null(dspopt_signature(client->compiler));
  assert_false(dspopt_set_option(client->compiler, "classic", NULL));
  assert_heard(client, "must be set before the program is loaded");
}

static void the_manual_needs_no_program(void **state) {
  Client *client = *state;
  char text[256] = {0};
  FILE *out = fmemopen(text, sizeof text, "w");
  assert_true(dspopt_document(client->compiler, "square", out));
  assert_false(dspopt_document(client->compiler, "sqare", out));
  fclose(out);
  assert_non_null(strstr(text, "square(x)\n"));
  assert_heard(client, "did you mean 'square'?");
  assert_true(load(client, amplifier));
}

static void a_stage_is_also_a_string(void **state) {
  Client *client = *state;
  assert_true(load(client, amplifier));
  char *text = dspopt_emit_string(client->compiler, DSPOPT_LLVM);
  assert_non_null(strstr(text, "fmul"));
  dspopt_free_string(text);
  assert_null(dspopt_emit_string(client->compiler, DSPOPT_CONFIG));
  assert_heard(client, "needs --platform");
}

static void a_number_takes_the_type_of_its_parameter(void **state) {
  Client *client = *state;
  assert_true(load(client, "def main(x: f32[], a: i8, b: f32, c: cf64, on: bool) {"
                           "  if on { return x * f32(a) * b * f32(real(c)); } return x; }"));
  assert_false(dspopt_fix_number(client->compiler, "a", 300));
  assert_heard(client, "parameter 'a': the value 300 cannot be represented as i8");
  assert_false(dspopt_fix_number(client->compiler, "x", 1));
  assert_heard(client, "expected f32[], but got f32");
  assert_true(dspopt_fix_number(client->compiler, "a", -3));
  assert_true(dspopt_fix_number(client->compiler, "b", 0.5));
  assert_true(dspopt_fix_number(client->compiler, "c", 4));
  assert_true(dspopt_fix_number(client->compiler, "on", 1));
  assert_true(amplifies_by(dspopt_jit(client->compiler), -6));
}

static void one_source_gives_several_functions(void **state) {
  Client *client = *state;
  assert_true(load(client, "def up(x: f32[], gain: f32) { return x * gain; }"
                           "def down(x: f32[], gain: i32) { return x / f32(gain); }"));
  assert_null(dspopt_jit(client->compiler));
  assert_true(dspopt_set_option(client->compiler, "entry", "up") && fix_gain(client, 3));
  const DspProgram *up = dspopt_jit(client->compiler);
  assert_true(dspopt_set_option(client->compiler, "entry", "down"));
  assert_int_equal(dspopt_jit(client->compiler)->signature.parameter_count, 2);
  assert_true(dspopt_fix_number(client->compiler, "gain", 4));
  assert_true(amplifies_by(dspopt_jit(client->compiler), 0.25F));
  assert_true(amplifies_by(up, 3));
}

static void each_failure_is_reported_and_can_be_mended(void **state) {
  Client *client = *state;
  assert_true(load(client, "def main(x: f32[], gain: f32) {"
                           "  require(gain > 0, \"too low\"); return gain * x; }"));
  assert_true(fix_gain(client, -1));
  for (int attempt = 1; attempt <= 2; attempt++) {
    assert_null(dspopt_jit(client->compiler));
    assert_int_equal(client->count, attempt);
  }
  assert_heard(client, "too low");
  assert_true(fix_gain(client, 2));
  assert_true(amplifies_by(dspopt_jit(client->compiler), 2));
}

static void a_program_that_does_not_parse_stays_refused(void **state) {
  Client *client = *state;
  assert_false(load(client, "graph main(gain: f32): f32 -> f32 { in >>> }"));
  int count = client->count;
  assert_null(dspopt_jit(client->compiler));
  assert_null(dspopt_emit_string(client->compiler, DSPOPT_AST));
  assert_false(fix_gain(client, 1));
  assert_int_equal(client->count, count + 3);
  assert_heard(client, "'test.dsp' had errors when it was loaded");
}

// How many of the calls succeed, if each is given NULL where it needs something.
static int call_with_nothing(DspoptCompiler *compiler) {
  return dspopt_set_option(compiler, NULL, NULL) + dspopt_load_file(compiler, NULL) +
         dspopt_load_text(compiler, NULL, "", 0) + dspopt_load_text(compiler, "a.dsp", NULL, 1) +
         dspopt_load_stream(compiler, "a.dsp", NULL) + dspopt_fix(compiler, NULL, NULL) +
         dspopt_fix(compiler, "gain", NULL) + dspopt_fix_number(compiler, NULL, 1) +
         dspopt_emit(compiler, DSPOPT_MLIR, NULL) + dspopt_build(compiler, NULL) +
         dspopt_analyze(compiler, DSPOPT_TEXT, NULL) + dspopt_document(compiler, "fft", NULL) +
         (dspopt_jit_for(compiler, NULL) != NULL);
}

static void null_pointers_are_refused(void **state) {
  enum { CALLS = 13 };
  Client *client = *state;
  assert_true(load(client, amplifier));
  assert_int_equal(call_with_nothing(client->compiler), 0);
  assert_int_equal(client->count, CALLS);
  assert_heard(client, "the path is NULL");
  assert_int_equal(call_with_nothing(NULL), 0);
  assert_false(dspopt_signature(NULL) || dspopt_graph_parameters(NULL) || dspopt_jit(NULL) ||
               dspopt_jit_stream(NULL) || dspopt_emit_string(NULL, DSPOPT_AST));
  dspopt_unload(NULL);
  dspopt_free_string(NULL);
  dspopt_destroy(NULL);
}

static void every_stage_needs_a_program(void **state) {
  Client *client = *state;
  for (int stage = DSPOPT_AST; stage <= DSPOPT_CONFIG; stage++) {
    assert_null(dspopt_emit_string(client->compiler, (DspoptStage)stage));
    assert_int_equal(client->count, stage + 1);
  }
  assert_true(load(client, amplifier));
  // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange)
  assert_null(dspopt_emit_string(client->compiler, (DspoptStage)99));
  assert_heard(client, "there is no stage 99");
}

static void the_handler_may_be_null(void **state) {
  (void)state;
  Client client = {.compiler = dspopt_create(NULL, NULL)};
  assert_null(dspopt_jit(client.compiler));
  assert_true(load(&client, "def main(x: f32[]) { return x[7]; }"));
  assert_null(dspopt_call(dspopt_jit(client.compiler), ARGUMENTS({.value = FLOATS(1)})));
  dspopt_destroy(client.compiler);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      WITH_CLIENT(the_signature_describes_the_entry_point),
      WITH_CLIENT(each_program_keeps_the_value_that_was_fixed_for_it),
      WITH_CLIENT(text_is_copied_and_needs_no_terminator),
      WITH_CLIENT(a_failed_check_returns_its_number_and_details),
      WITH_CLIENT(a_stage_is_written_to_the_stream_that_is_given),
      WITH_CLIENT(errors_reach_the_handler_with_their_positions),
      WITH_CLIENT(remarks_come_only_on_request),
      WITH_CLIENT(a_compiler_needs_exactly_one_program),
      WITH_CLIENT(bad_options_are_refused),
      WITH_CLIENT(a_refused_value_leaves_the_compiler_usable),
      WITH_CLIENT(the_classic_option_precedes_the_program),
      WITH_CLIENT(the_manual_needs_no_program),
      WITH_CLIENT(a_stage_is_also_a_string),
      WITH_CLIENT(a_number_takes_the_type_of_its_parameter),
      WITH_CLIENT(one_source_gives_several_functions),
      WITH_CLIENT(each_failure_is_reported_and_can_be_mended),
      WITH_CLIENT(a_program_that_does_not_parse_stays_refused),
      WITH_CLIENT(null_pointers_are_refused),
      WITH_CLIENT(every_stage_needs_a_program),
      cmocka_unit_test(the_handler_may_be_null),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
