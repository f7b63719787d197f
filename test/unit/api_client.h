// A client of the public API, for its tests.
#ifndef DSP_TEST_API_CLIENT_H
#define DSP_TEST_API_CLIENT_H

#include "include/dspopt.h"
#include "test/unit/unit.h"

#include <string.h>

// A compiler, and what its handler has heard.
typedef struct {
  DspoptCompiler *compiler;
  int count;
  DspoptSeverity severity; // of the last
  char text[4096];         // a line for each
} Client;

static inline void record(void *user, const DspoptDiagnostic *diagnostic) {
  Client *client = user;
  client->count++;
  client->severity = diagnostic->severity;
  size_t used = strlen(client->text);
  snprintf(client->text + used, sizeof client->text - used, "%s:%d:%d: %s\n",
           diagnostic->file ? diagnostic->file : "", diagnostic->line, diagnostic->column,
           diagnostic->message);
}

static inline int open_client(void **state) {
  static Client client;
  client = (Client){.compiler = dspopt_create(record, &client)};
  *state = &client;
  return 0;
}

static inline int close_client(void **state) {
  dspopt_destroy(((Client *)*state)->compiler);
  return 0;
}

static inline bool load(const Client *client, const char *text) {
  return dspopt_load_text(client->compiler, "test.dsp", text, strlen(text));
}

static inline void assert_heard(const Client *client, const char *text) {
  if (!strstr(client->text, text))
    fail_msg("expected \"%s\" among:\n%s", text, client->text);
}

// A vector of f32 that lasts as long as the block around it.
#define FLOATS(...)                                                                                \
  {.data = (float[]){__VA_ARGS__},                                                                 \
   .shape = {sizeof((float[]){__VA_ARGS__}) / sizeof(float)},                                      \
   .rank = 1,                                                                                      \
   .element = DSP_F32}

// The last two arguments of dspopt_call and its kin.
#define ARGUMENTS(...)                                                                             \
  (DspoptArgument[]){__VA_ARGS__},                                                                 \
      (int)(sizeof((DspoptArgument[]){__VA_ARGS__}) / sizeof(DspoptArgument))

// Whether there is one result, and it is this vector of f32. Frees the results.
static inline bool gives(DspoptResults *results, DspArray expected) {
  const DspArray *y = results && results->count == 1 ? results->arrays : NULL;
  bool agrees = y && y->element == DSP_F32 && y->rank == 1 && y->shape[0] == expected.shape[0];
  for (int64_t i = 0; agrees && i < y->shape[0]; i++)
    agrees = ((const float *)y->data)[i] == ((const float *)expected.data)[i];
  dspopt_free_results(results);
  return agrees;
}

#define GIVES(results, ...) gives(results, (DspArray)FLOATS(__VA_ARGS__))
#define GIVES_NOTHING(results) gives(results, (DspArray){0})

#define WITH_CLIENT(test) cmocka_unit_test_setup_teardown(test, open_client, close_client)

#endif
