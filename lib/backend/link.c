// Runs the archiver and the linker. Arguments go to them directly, never through a shell.
#include "lib/backend/link.h"

#include "dialect/support/containers.h"

#include <errno.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char archiver[] = DSP_LLVM_TOOLS "/llvm-ar";
static const char linker[] = DSP_LLVM_TOOLS "/clang";

Product product_of(const char *path) {
  static const char *const endings[] = {".o", ".a", ".so"};
  const char *ending = strrchr(path, '.');
  for (int i = 0; ending && i < COUNT_OF(endings); i++)
    if (strcmp(ending, endings[i]) == 0)
      return (Product)i;
  return PRODUCT_EXECUTABLE;
}

static const char *cannot_write(Arena *arena, const char *path) {
  return arena_format(arena, "cannot write '%s': %s", path, strerror(errno));
}

static bool write_file(const char *path, Bytes contents) {
  FILE *file = fopen(path, "wb");
  if (!file)
    return false;
  bool written = fwrite(contents.data, 1, contents.size, file) == contents.size;
  return fclose(file) == 0 && written;
}

static const char *run_tool(Arena *arena, const char *const *argv) {
  pid_t child = 0;
  int error = posix_spawn(&child, argv[0], NULL, NULL, (char *const *)argv, environ);
  if (error)
    return arena_format(arena, "cannot run '%s': %s", argv[0], strerror(error));
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0 ? NULL : arena_format(arena, "'%s' failed", argv[0]);
}

// The runtime lies in lib/, beside the bin/ of the running program.
static const char *runtime_path(Arena *arena) {
  char self[PATH_MAX] = "";
  ssize_t length = readlink("/proc/self/exe", self, sizeof self - 1);
  while (length > 0 && self[length] != '/')
    length--;
  return arena_format(arena, "%.*s/../lib/libdsp_runtime.a", length > 0 ? (int)length : 0, self);
}

static const char *make_product(Arena *arena, Product product, const char *object,
                                const char *output, Libraries libraries) {
  if (product == PRODUCT_ARCHIVE)
    return run_tool(arena, (const char *[]){archiver, "rcs", output, object, NULL});
  bool is_shared = product == PRODUCT_SHARED;
  const char *words[] = {linker,
                         "-fuse-ld=lld",
                         "-o",
                         output,
                         object,
                         is_shared ? "-shared" : runtime_path(arena),
                         "-Wl,--as-needed",
                         libraries.fftw ? "-lfftw3" : NULL,
                         libraries.fftw ? "-lfftw3f" : NULL,
                         libraries.threads || !is_shared ? "-pthread" : NULL,
                         is_shared ? NULL : "-lsndfile",
                         "-lm"};
  const char *argv[COUNT_OF(words) + 1] = {0};
  for (int i = 0, count = 0; i < COUNT_OF(words); i++)
    if (words[i])
      argv[count++] = words[i];
  return run_tool(arena, argv);
}

// A device or a pipe must not be replaced, and a folder cannot be.
static bool can_replace(const char *path) {
  struct stat status;
  bool is_special = stat(path, &status) == 0 && !S_ISREG(status.st_mode);
  if (is_special)
    errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
  return !is_special;
}

const char *write_product(Arena *arena, const char *path, Bytes object, Bytes header,
                          Libraries libraries) {
  const char *header_path =
      header.data ? arena_format(arena, "%.*s.h", (int)(strrchr(path, '.') - path), path) : NULL;
  if (header_path && !can_replace(header_path))
    return cannot_write(arena, header_path);
  char *folder = arena_format(arena, "%s%s.XXXXXX", path[0] == '/' ? "" : "./", path);
  if (!can_replace(path) || !mkdtemp(folder))
    return cannot_write(arena, path);

  enum { OBJECT, PRODUCT, HEADER, FILE_COUNT };
  const char *files[FILE_COUNT] = {arena_format(arena, "%s/dsp.o", folder),
                                   arena_format(arena, "%s/product", folder),
                                   arena_format(arena, "%s/header", folder)};
  Product product = product_of(path);
  const char *problem = NULL;
  if (!write_file(files[OBJECT], object) || (header_path && !write_file(files[HEADER], header)))
    problem = cannot_write(arena, path);
  if (!problem && product != PRODUCT_OBJECT)
    problem = make_product(arena, product, files[OBJECT], files[PRODUCT], libraries);
  if (!problem && rename(files[product == PRODUCT_OBJECT ? OBJECT : PRODUCT], path) != 0)
    problem = cannot_write(arena, path);
  if (!problem && header_path && rename(files[HEADER], header_path) != 0)
    problem = cannot_write(arena, header_path);
  for (int i = 0; i < FILE_COUNT; i++)
    unlink(files[i]);
  rmdir(folder);
  return problem;
}
