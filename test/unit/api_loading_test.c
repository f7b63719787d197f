// The library as a plug-in: opened privately, by a host that links none of what it needs.
#include "test/unit/api_client.h"

#include <dlfcn.h>

#define FROM(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static void code_finds_the_mathematical_functions(void **state) {
  (void)state;
  static const char text[] = "def main(x: f32[]) { return x ^ x; }";
  void *library = dlopen(DSPOPT_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  assert_non_null(library);
  Client client = {.compiler = FROM(library, dspopt_create)(record, &client)};
  assert_true(FROM(library, dspopt_load_text)(client.compiler, "a.dsp", text, strlen(text)));
  const DspProgram *program = FROM(library, dspopt_jit)(client.compiler);
  assert_string_equal(client.text, "");
  DspoptResults *results = FROM(library, dspopt_call)(program, ARGUMENTS({.value = FLOATS(3)}));
  assert_float_equal(*(const float *)results->arrays->data, 27, 1e-4);
  FROM(library, dspopt_free_results)(results);
  FROM(library, dspopt_destroy)(client.compiler);
}

static void nothing_but_the_api_is_exported(void **state) {
  (void)state;
  void *library = dlopen(DSPOPT_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  assert_non_null(dlsym(library, "dsp_job_run"));
  const char *const hidden[] = {"dsp_job_main", "dsp_reserve", "arena_alloc", "mlirContextCreate"};
  for (size_t i = 0; i < sizeof hidden / sizeof hidden[0]; i++)
    assert_null(dlsym(library, hidden[i]));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(code_finds_the_mathematical_functions),
      cmocka_unit_test(nothing_but_the_api_is_exported),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
