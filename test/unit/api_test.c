// The compiler as a library, used as a client would.
#include "lib/api/dspopt.h"
#include "lib/runtime/heap.h"
#include "test/unit/unit.h"

#include <stdlib.h>
#include <string.h>
#include <threads.h>

enum { LENGTH = 3 };

static const char amplifier[] = "def main(x: f32[], gain: f32 = 2) { return gain * x; }";

// A compiler, and what its handler has heard.
typedef struct {
  DspoptCompiler *compiler;
  int count;
  DspoptSeverity severity; // of the last
  char text[4096];         // a line for each
} Client;

static void record(void *user, const DspoptDiagnostic *diagnostic) {
  Client *client = user;
  client->count++;
  client->severity = diagnostic->severity;
  size_t used = strlen(client->text);
  snprintf(client->text + used, sizeof client->text - used, "%s:%d:%d: %s\n",
           diagnostic->file ? diagnostic->file : "", diagnostic->line, diagnostic->column,
           diagnostic->message);
}

static int open_client(void **state) {
  static Client client;
  client = (Client){.compiler = dspopt_create(record, &client)};
  *state = &client;
  return 0;
}

static int close_client(void **state) {
  dspopt_destroy(((Client *)*state)->compiler);
  return 0;
}

static bool load(const Client *client, const char *text) {
  return dspopt_load_text(client->compiler, "test.dsp", text, strlen(text));
}

static bool fix_gain(const Client *client, float gain) {
  return dspopt_fix(client->compiler, "gain", &(DspArray){.data = &gain, .element = DSP_F32});
}

static void assert_heard(const Client *client, const char *text) {
  if (!strstr(client->text, text))
    fail_msg("expected \"%s\" among:\n%s", text, client->text);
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

// cmocka's assertions belong to the main thread, so this one returns whether all went well.
static int compile_and_run(void *argument) {
  float gain = *(const float *)argument;
  Client client = {.compiler = dspopt_create(record, &client)};
  bool agrees = load(&client, amplifier) && fix_gain(&client, gain) &&
                amplifies_by(dspopt_jit(client.compiler), gain);
  dspopt_destroy(client.compiler);
  return agrees;
}

static void compilers_work_in_two_threads_at_once(void **state) {
  (void)state;
  float gains[] = {3, 5};
  thrd_t threads[2];
  int agrees[2] = {0};
  for (int i = 0; i < 2; i++)
    assert_int_equal(thrd_create(&threads[i], compile_and_run, &gains[i]), thrd_success);
  for (int i = 0; i < 2; i++)
    assert_int_equal(thrd_join(threads[i], &agrees[i]), thrd_success);
  assert_true(agrees[0] && agrees[1]);
}

#define WITH_CLIENT(test) cmocka_unit_test_setup_teardown(test, open_client, close_client)

int main(void) {
  const struct CMUnitTest tests[] = {
      // First, so that the threads also race to initialise the process.
      cmocka_unit_test(compilers_work_in_two_threads_at_once),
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
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
