// The script is gnuplot's standard input. The picture comes back through a pipe, because gnuplot
// would not notice a full disk.
#include "lib/pictures/gnuplot.h"

#include "lib/files/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char program[] = "gnuplot";

bool dsp_gnuplot_check(const DspSubject *subject) {
  const char *listed = getenv("PATH");
  char *folders = strdup(listed ? listed : "/bin:/usr/bin");
  bool found = false;
  for (char *rest = folders; rest && !found;) {
    const char *folder = strsep(&rest, ":");
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", *folder ? folder : ".", program);
    found = access(path, X_OK) == 0;
  }
  free(folders);
  return found ||
         DSP_FAILURE(subject, "pictures are drawn by gnuplot, which is not on the PATH; install "
                              "it (on Debian, the package gnuplot-nox)");
}

// Returns 0, or the number of an error.
static int spawn(pid_t *child, int input, int output) {
  // The user's own start-up file could redirect the picture.
  const char *const argv[] = {program, "--default-settings", NULL};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  int error = posix_spawnp(child, program, &actions, NULL, (char *const *)argv, environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

// Returns how many bytes there were, or -1.
static int64_t copy_picture(int source, DspFile *file) {
  const DspFile pipe = {.subject = file->subject, .descriptor = source};
  char block[1 << 16];
  for (int64_t total = 0;;) {
    int64_t count = dsp_file_read_bytes(&pipe, block, sizeof block);
    if (count < 0 || !dsp_file_write_bytes(file, block, (size_t)count))
      return -1;
    if (count == 0)
      return total;
    total += count;
  }
}

bool dsp_gnuplot_run(const DspPicture *picture) {
  const DspSubject *subject = picture->file->subject;
  int ends[2];
  fputs("unset multiplot\n", picture->script);
  if (fflush(picture->script) != 0 || ferror(picture->script) ||
      lseek(fileno(picture->script), 0, SEEK_SET) != 0 || pipe2(ends, O_CLOEXEC) != 0)
    return DSP_FAILURE(subject, "cannot write: %s", strerror(errno));
  pid_t child = 0;
  int error = spawn(&child, fileno(picture->script), ends[1]);
  close(ends[1]);
  int64_t size = error ? -1 : copy_picture(ends[0], picture->file);
  close(ends[0]);
  if (error)
    return DSP_FAILURE(subject, "cannot run gnuplot: %s", strerror(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return size >= 0 &&
         ((status == 0 && size > 0) || DSP_FAILURE(subject, "gnuplot failed to draw the picture"));
}
