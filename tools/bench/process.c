// Starts dsp-opt, collects its messages, and measures its time and memory.
#include "tools/bench/process.h"

#include "tools/bench/race.h"
#include "tools/bench/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

// The unit of ru_maxrss.
enum { KIBIBYTE = 1024 };

static const char **command_line(Scope *scope, const char *const *arguments) {
  size_t count = 0;
  while (arguments[count])
    count++;
  const char **words = scope_allocate(scope, count + 2, sizeof *words);
  words[0] = BENCH_COMPILER;
  memcpy(words + 1, arguments, count * sizeof *words);
  return words;
}

// A child's peak memory starts from its parent's: the present size after fork, but the largest ever
// after posix_spawn. Only the former is small enough to disappear under the child's own.
static pid_t start(const char **words, int error_stream) {
  pid_t child = fork();
  if (child != 0)
    return child;
  if (dup2(error_stream, STDERR_FILENO) >= 0 && chdir(BENCH_SOURCE_ROOT) == 0)
    execv(words[0], (char *const *)words);
  perror(words[0]);
  _exit(1);
}

static const char *read_to_end(Scope *scope, int stream) {
  const char *text = "";
  char block[BUFSIZ];
  for (ssize_t size; (size = read(stream, block, sizeof block)) > 0;)
    text = scope_format(scope, "%s%.*s", text, (int)size, block);
  return text;
}

bool run_compiler(Scope *scope, const char *const *arguments, Invocation *invocation) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return fail("cannot make a pipe: %s", strerror(errno));
  double started = wall_clock();
  pid_t child = start(command_line(scope, arguments), ends[1]);
  close(ends[1]);
  const char *messages = read_to_end(scope, ends[0]);
  close(ends[0]);

  int status = 0;
  struct rusage usage;
  if (child < 0 || wait4(child, &status, 0, &usage) < 0)
    return fail("cannot run dsp-opt");
  *invocation = (Invocation){wall_clock() - started, (double)usage.ru_maxrss * KIBIBYTE, messages};
  if (status != 0)
    return fail("dsp-opt %s %s failed\n%s", arguments[0], arguments[1], messages);
  return true;
}
