// Starts commands, collects their messages, and measures their time and memory.
#include "tools/bench/process.h"

#include "tools/bench/race.h"
#include "tools/bench/report.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

// The unit of ru_maxrss.
enum { KIBIBYTE = 1024 };

const char *const *with_words(Scope *scope, const char *const *command, const char *more) {
  size_t count = 0;
  while (command[count])
    count++;
  const char **words = scope_allocate(scope, count + strlen(more) + 1, sizeof *words);
  memcpy(words, command, count * sizeof *words);
  char *rest = scope_format(scope, "%s", more);
  for (const char *word; (word = strsep(&rest, " "));)
    if (*word)
      words[count++] = word;
  return words;
}

// A child's peak memory starts from its parent's: the present size after fork, but the largest ever
// after posix_spawn. Only the former is small enough to disappear under the child's own.
static pid_t start(const char *const *command, int stream, int childs_stream) {
  pid_t child = fork();
  if (child != 0)
    return child;
  if (dup2(stream, childs_stream) >= 0 && chdir(BENCH_SOURCE_ROOT) == 0)
    execv(command[0], (char *const *)command);
  perror(command[0]);
  _exit(1);
}

static const char *read_to_end(Scope *scope, int stream) {
  const char *text = "";
  char block[BUFSIZ];
  for (ssize_t size; (size = read(stream, block, sizeof block)) > 0;)
    text = scope_format(scope, "%s%.*s", text, (int)size, block);
  return text;
}

static double seconds_of(struct timeval time) {
  return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

bool run_command(Scope *scope, const char *const *command, Invocation *invocation) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0)
    return fail("cannot make a pipe: %s", strerror(errno));
  double started = wall_clock();
  pid_t child = start(command, ends[1], STDERR_FILENO);
  close(ends[1]);
  const char *messages = read_to_end(scope, ends[0]);
  close(ends[0]);

  int status = 0;
  struct rusage usage;
  if (child < 0 || wait4(child, &status, 0, &usage) < 0)
    return fail("cannot run %s", command[0]);
  *invocation =
      (Invocation){wall_clock() - started, seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime),
                   (double)usage.ru_maxrss * KIBIBYTE, messages};
  return status == 0 || fail("%s failed\n%s", command[0], messages);
}

typedef struct {
  pid_t process;
  int socket;
} Server;

static void stop_server(void *resource) {
  const Server *server = resource;
  close(server->socket);
  if (server->process > 0)
    waitpid(server->process, NULL, 0);
}

int start_server(Scope *scope, const char *const *command) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
    fail("cannot make a socket: %s", strerror(errno));
    return -1;
  }
  Server *server = scope_allocate(scope, 1, sizeof *server);
  *server = (Server){start(command, ends[1], STDIN_FILENO), ends[0]};
  close(ends[1]);
  scope_defer(scope, stop_server, server);
  return server->socket;
}
