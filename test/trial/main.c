// dsp-trial: runs the programs of test/python/generator, without the cost of starting a compiler
// for each. A line of standard input is a request:
//
//     compile PROGRAM [OPTION[=VALUE] ...] ; ARGUMENTS ; ARGUMENTS ...
//
// It compiles once, and runs the result as an executable would, for each list of arguments. With
// `evaluate` in place of `compile`, the evaluator computes the results. The answer is a line with
// the exit status of each run, or `refused`. The PROGRAM `again` is that of the request before,
// with its options, which saves checking it anew.
#include "dialect/support/containers.h"
#include "lib/runtime/job.h"
#include "test/trial/evaluation.h"

#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

// A request that never ends is stopped by a signal: SIGPROF if it spins, and SIGALRM if it waits.
enum { CPU_SECONDS = 60, WALL_SECONDS = 600 };

static void print_diagnostic(void *user, const DspoptDiagnostic *diagnostic) {
  (void)user;
  static const char *const severities[] = {"error", "warning", "note", "remark"};
  fprintf(stderr, "%s:%d:%d: %s: %s\n", diagnostic->file ? diagnostic->file : "dsp-trial",
          diagnostic->line, diagnostic->column, severities[diagnostic->severity],
          diagnostic->message);
}

// Appends them to an stb_ds array.
static void split_words(char *text, char ***words) {
  char *rest = NULL;
  for (char *word = strtok_r(text, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest))
    arrput(*words, word);
}

static const DspProgram *prepare(DspoptCompiler **latest, char *command) {
  char **words = NULL;
  split_words(command, &words);
  bool ok = arrlen(words) >= 2;
  bool is_new = ok && (!*latest || strcmp(words[1], "again") != 0);
  if (is_new && *latest)
    dspopt_destroy(*latest);
  if (is_new)
    *latest = dspopt_create(print_diagnostic, NULL);
  DspoptCompiler *compiler = *latest;
  for (ptrdiff_t i = 2; ok && i < arrlen(words); i++) {
    char *value = words[i];
    const char *option = strsep(&value, "=");
    ok = dspopt_set_option(compiler, option, value);
  }
  const DspProgram *program = NULL;
  if (ok && (!is_new || dspopt_load_file(compiler, words[1])))
    program = strcmp(words[0], "evaluate") == 0 ? evaluated(compiler) : dspopt_jit(compiler);
  arrfree(words);
  return program;
}

static int run(const DspProgram *program, char *arguments) {
  char tool[] = "dsp-trial";
  char **words = NULL;
  arrput(words, tool);
  split_words(arguments, &words);
  int status = dsp_job_main(program, (int)arrlen(words), words);
  arrfree(words);
  return status;
}

static void limit_time(int cpu_seconds, unsigned wall_seconds) {
  setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = cpu_seconds}, NULL);
  alarm(wall_seconds);
}

static void answer(DspoptCompiler **compiler, char *request) {
  const DspProgram *program = prepare(compiler, strsep(&request, ";"));
  while (program && request)
    printf("%d ", run(program, strsep(&request, ";")));
  puts(program ? "" : "refused");
  fflush(stdout);
}

int main(void) {
  DspoptCompiler *compiler = NULL;
  char *request = NULL;
  size_t capacity = 0;
  while (getline(&request, &capacity, stdin) > 0) {
    limit_time(CPU_SECONDS, WALL_SECONDS);
    answer(&compiler, request);
    limit_time(0, 0);
  }
  if (compiler)
    dspopt_destroy(compiler);
  free(request);
  return 0;
}
