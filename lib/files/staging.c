// Replaces files by renaming a temporary in the same directory, which is atomic.
#include "lib/files/staging.h"

#include "lib/files/bytes.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; // as in Linux

bool dsp_path_is_device(const char *path) {
  struct stat status;
  return dsp_path_is_standard(path) ||
         (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

// The path of `name` as seen from the directory that holds `path`, or NULL.
static char *beside(const char *path, const char *name) {
  const char *slash = strrchr(path, '/');
  int directory_length = slash && name[0] != '/' ? (int)(slash + 1 - path) : 0;
  char *result = NULL;
  return asprintf(&result, "%.*s%s", directory_length, path, name) < 0 ? NULL : result;
}

// Unlike realpath(), this also follows a link to a file that does not exist yet.
static char *follow_links(const char *path) {
  char *current = strdup(path);
  for (int i = 0; current && i < MAX_LINKS; i++) {
    char link[PATH_MAX];
    ssize_t length = readlink(current, link, sizeof link - 1);
    if (length < 0)
      break;
    link[length] = '\0';
    char *next = beside(current, link);
    free(current);
    current = next;
  }
  return current;
}

// Unlike mkstemp(), this leaves the permissions to the umask, as for any other new file.
static int create_temporary(DspStagedFile *file) {
  for (unsigned attempt = 0;; attempt++) {
    char name[64];
    snprintf(name, sizeof name, ".dsp-%jd-%u.tmp", (intmax_t)getpid(), attempt);
    char *path = beside(file->target, name);
    int descriptor = path ? open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE) : -1;
    if (descriptor >= 0) {
      file->temporary = path;
      return descriptor;
    }
    bool is_taken = errno == EEXIST;
    free(path);
    if (!is_taken)
      return -1;
  }
}

// Returns a descriptor, or -1 with errno set.
static int open_replacement(DspStagedFile *file, const char *path) {
  // Renaming would override a file's protection, and find fault with a directory or a name only
  // after other outputs had been committed.
  if (access(path, W_OK) != 0 && errno != ENOENT)
    return -1;
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (exists && S_ISDIR(old.st_mode)) {
    errno = EISDIR;
    return -1;
  }
  file->target = follow_links(path);
  int descriptor = file->target ? create_temporary(file) : -1;
  if (descriptor >= 0 && exists)
    fchmod(descriptor, old.st_mode & ACCESSPERMS); // some file systems have no permissions
  return descriptor;
}

int dsp_staged_open(DspStagedFile *file, const DspSubject *subject) {
  if (dsp_path_is_standard(subject->path))
    return dsp_descriptor_copy(STDOUT_FILENO, subject);
  int descriptor = dsp_path_is_device(subject->path) ? open(subject->path, O_WRONLY | O_CLOEXEC)
                                                     : open_replacement(file, subject->path);
  if (descriptor < 0)
    DSP_REPORT_ERROR(subject, "cannot write: %s", strerror(errno));
  return descriptor;
}

bool dsp_staged_commit(DspStagedFile *file, const DspSubject *subject) {
  if (file->temporary && rename(file->temporary, file->target) != 0)
    return DSP_FAILURE(subject, "cannot replace: %s", strerror(errno));
  free(file->temporary);
  file->temporary = NULL;
  return true;
}

void dsp_staged_discard(DspStagedFile *file) {
  if (file->temporary)
    unlink(file->temporary);
  free(file->temporary);
  free(file->target);
  *file = (DspStagedFile){0};
}
