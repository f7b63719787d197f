// Captures what a job prints, and provides the echoing program.
#include "test/unit/runtime/fixture.h"

#include "lib/files/signal.h"
#include "lib/runtime/job.h"
#include "lib/runtime/support.h"

#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/common_interface_defs.h>

// A finding would otherwise be captured along with the job's messages.
__attribute__((constructor)) static void keep_findings_visible(void) {
  __sanitizer_set_report_fd((void *)(intptr_t)dup(STDERR_FILENO));
}
#endif

enum { MAX_TEXT = 4096, MAX_ARGUMENTS = 16 };

// The captures lie above the working directory, so that they do not count as files of a run.
static const char output_path[] = "../stdout";
static const char message_path[] = "../stderr";

int enter_scratch(void **state) {
  char root[] = P_tmpdir "/dsp-runtime-XXXXXX";
  if (!mkdtemp(root))
    return -1;
  *state = strdup(root);
  return chdir(root) || mkdir("work", S_IRWXU) || chdir("work");
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  (void)status;
  (void)kind;
  (void)walk;
  return remove(path);
}

int leave_scratch(void **state) {
  int failed = chdir("/") || nftw(*state, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
  free(*state);
  return failed;
}

void write_file(const char *path, const void *bytes, size_t size) {
  int descriptor = creat(path, DEFFILEMODE);
  assert_int_equal(write(descriptor, bytes, size), size);
  close(descriptor);
}

int count_files(void) {
  glob_t found;
  assert_int_equal(glob("*", GLOB_PERIOD, NULL, &found), 0);
  int count = (int)found.gl_pathc - 2; // "." and ".."
  globfree(&found);
  return count;
}

static const char *read_text(const char *path, char text[MAX_TEXT]) {
  int descriptor = open(path, O_RDONLY);
  ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, MAX_TEXT - 1);
  text[length < 0 ? 0 : length] = '\0';
  close(descriptor);
  return text;
}

static void move_descriptor(int descriptor, FILE *stream) {
  assert_true(descriptor >= 0 && dup2(descriptor, fileno(stream)) >= 0 && close(descriptor) == 0);
}

// Returns a copy of the stream's former descriptor.
static int redirect(FILE *stream, const char *path) {
  fflush(stream);
  int former = dup(fileno(stream));
  move_descriptor(creat(path, DEFFILEMODE), stream);
  return former;
}

static void restore(FILE *stream, int former) {
  fflush(stream);
  clearerr(stream);
  move_descriptor(former, stream);
}

static int run(const DspProgram *program, const char *arguments) {
  char line[MAX_TEXT];
  snprintf(line, sizeof line, "tool %s", arguments);
  char *argv[MAX_ARGUMENTS];
  int argc = 0;
  for (char *word = strtok(line, " "); word; word = strtok(NULL, " "))
    argv[argc++] = word;

  int former_output = redirect(stdout, output_path);
  int former_error = redirect(stderr, message_path);
  int status = dsp_job_main(program, argc, argv);
  restore(stdout, former_output);
  restore(stderr, former_error);
  return status;
}

void expect_message(const char *text) {
  char message[MAX_TEXT];
  if (!strstr(read_text(message_path, message), text))
    fail_msg("expected \"%s\" in \"%s\"", text, message);
}

void expect_program(const DspProgram *program, const char *arguments, int status,
                    const char *text) {
  char captured[MAX_TEXT];
  int actual = run(program, arguments);
  if (actual != status)
    fail_msg("%s: status %d: %s", arguments, actual, read_text(message_path, captured));
  if (status == 0)
    assert_string_equal(read_text(output_path, captured), text);
  else
    expect_message(text);
}

static int32_t echo_one(DspCall *call, const DspArray *arguments, DspArray *results, int index) {
  int64_t count = dsp_array_count(&arguments[index]);
  size_t size = dsp_element_size(arguments[index].element);
  results[index] = arguments[index];
  results[index].data = dsp_reserve(call, index, count, (int64_t)size);
  memcpy(results[index].data, arguments[index].data, (size_t)count * size);
  return 0;
}

static int32_t echo_first(DspCall *call, const DspArray *arguments, DspArray *results) {
  return echo_one(call, arguments, results, 0);
}

static int32_t echo_both(DspCall *call, const DspArray *arguments, DspArray *results) {
  return echo_one(call, arguments, results, 0) | echo_one(call, arguments, results, 1);
}

void echo_add(Echo *echo, const char *name, DspArray type) {
  echo->parameters[echo->count] = (DspPort){.name = name, .value = type};
  echo->results[echo->count++] = (DspPort){.value = type, .rate_scale = 1};
}

Echo echo_of(DspArray type) {
  Echo echo = {0};
  echo_add(&echo, "x", type);
  return echo;
}

void expect_echo(const Echo *echo, const char *arguments, int status, const char *text) {
  DspProgram program = {
      .signature = {echo->parameters, echo->results, echo->count, echo->count, DSP_FUNCTION},
      .entry = echo->count == 1 ? echo_first : echo_both};
  expect_program(&program, arguments, status, text);
}

void expect(DspArray type, const char *arguments, int status, const char *text) {
  Echo echo = echo_of(type);
  expect_echo(&echo, arguments, status, text);
}
