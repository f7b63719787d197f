// Runs hand-made programs as a built executable would, in a scratch directory.
#ifndef DSP_TEST_RUNTIME_FIXTURE_H
#define DSP_TEST_RUNTIME_FIXTURE_H

#include "lib/runtime/program.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define SCALAR(type) ((DspArray){.element = (type)})
#define VECTOR(type) ((DspArray){.element = (type), .rank = 1, .shape = {DSP_DYNAMIC}})
#define MATRIX(type, columns)                                                                      \
  ((DspArray){.element = (type), .rank = 2, .shape = {DSP_DYNAMIC, (columns)}})

#define SCRATCH_TEST(test) cmocka_unit_test_setup_teardown(test, enter_scratch, leave_scratch)

int enter_scratch(void **state);
int leave_scratch(void **state);

// A program that returns a copy of each of its parameters.
typedef struct {
  DspPort parameters[2];
  DspPort results[2];
  int32_t count;
} Echo;

// The parameter is called x.
Echo echo_of(DspArray type);
void echo_add(Echo *echo, const char *name, DspArray type);

// Arguments are separated by spaces. Status 0 must print exactly `text`; any other status must come
// with a message that contains it.
void expect_program(const DspProgram *program, const char *arguments, int status, const char *text);
void expect_echo(const Echo *echo, const char *arguments, int status, const char *text);
void expect(DspArray type, const char *arguments, int status, const char *text);

// Checks standard error of the latest run.
void expect_message(const char *text);

void write_file(const char *path, const void *bytes, size_t size);
int count_files(void);

#endif
