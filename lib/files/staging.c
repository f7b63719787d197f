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

static const char own_descriptors[] = "/proc/self/fd";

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

static int open_nameless(const char *neighbour) {
  char *directory = beside(neighbour, ".");
  int descriptor = directory ? open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, DEFFILEMODE) : -1;
  free(directory);
  return descriptor;
}

// Unlike mkstemp(), this leaves the permissions to the umask, as for any other new file.
static int create_file(const DspStagedFile *file, const char *path) {
  (void)file;
  return open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
}

static int link_nameless(const DspStagedFile *file, const char *path) {
  char link[sizeof own_descriptors + sizeof "/2147483647"];
  snprintf(link, sizeof link, "%s/%d", own_descriptors, file->descriptor);
  return linkat(AT_FDCWD, link, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

// Tries names until one is free, and returns what `make` did with it.
static int name_temporary(DspStagedFile *file, int (*make)(const DspStagedFile *, const char *)) {
  for (unsigned attempt = 0;; attempt++) {
    char name[64];
    snprintf(name, sizeof name, ".dsp-%jd-%u.tmp", (intmax_t)getpid(), attempt);
    char *path = beside(file->target, name);
    int made = path ? make(file, path) : -1;
    if (made >= 0) {
      file->temporary = path;
      return made;
    }
    bool is_taken = errno == EEXIST;
    free(path);
    if (!is_taken)
      return -1;
  }
}

static int create_temporary(DspStagedFile *file) {
  file->descriptor = access(own_descriptors, F_OK) == 0 ? open_nameless(file->target) : -1;
  file->is_nameless = file->descriptor >= 0;
  return file->is_nameless ? fcntl(file->descriptor, F_DUPFD_CLOEXEC, 0)
                           : name_temporary(file, create_file);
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
  if ((file->is_nameless && name_temporary(file, link_nameless) != 0) ||
      (file->temporary && rename(file->temporary, file->target) != 0))
    return DSP_FAILURE(subject, "cannot replace: %s", strerror(errno));
  free(file->temporary);
  file->temporary = NULL;
  return true;
}

void dsp_staged_discard(DspStagedFile *file) {
  if (file->is_nameless)
    close(file->descriptor);
  if (file->temporary)
    unlink(file->temporary);
  free(file->temporary);
  free(file->target);
  *file = (DspStagedFile){0};
}

int64_t dsp_reserve_ahead(int descriptor, int64_t reserved) {
  enum { SHORT_FILE = 1 << 20, STEP = 1 << 24 };
  int64_t end = lseek(descriptor, 0, SEEK_CUR);
  if (end < SHORT_FILE || end < reserved)
    return reserved;
  fallocate(descriptor, FALLOC_FL_KEEP_SIZE, end, STEP); // if it fails, writing is only slower
  return end + STEP;
}

void dsp_release_reserve(int descriptor, int64_t reserved) {
  struct stat status;
  if (reserved > 0 && fstat(descriptor, &status) == 0)
    (void)!ftruncate(descriptor, status.st_size);
}

int dsp_scratch_open(const DspSubject *subject) {
  int descriptor =
      subject->path && !dsp_path_is_device(subject->path) ? open_nameless(subject->path) : -1;
  FILE *fallback = descriptor < 0 ? tmpfile() : NULL;
  if (fallback) {
    descriptor = dup(fileno(fallback));
    fclose(fallback);
  }
  if (descriptor < 0)
    DSP_REPORT_ERROR(subject, "cannot make a temporary file: %s", strerror(errno));
  return descriptor;
}
