// Runs the archiver and the linker. Arguments go to them directly, never through a shell.
#include "lib/backend/link.h"

#include "dialect/support/containers.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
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

#ifndef DSP_MPI_LIBRARIES
#define DSP_MPI_LIBRARIES NULL
#endif
static const char *const mpi_libraries[] = {DSP_MPI_LIBRARIES};

bool can_link_mpi(void) {
  return mpi_libraries[0];
}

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
static const char *runtime_path(Arena *arena, const char *part) {
  char self[PATH_MAX] = "";
  ssize_t length = readlink("/proc/self/exe", self, sizeof self - 1);
  while (length > 0 && self[length] != '/')
    length--;
  return arena_format(arena, "%.*s/../lib/libdsp_%s.a", length > 0 ? (int)length : 0, self, part);
}

static void add_words(const char ***argv, const char *const *words, int count) {
  for (int i = 0; i < count; i++)
    if (words[i])
      arrput(*argv, words[i]);
}

// Skips those that are NULL.
#define ADD_WORDS(argv, ...)                                                                       \
  add_words(argv, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

// An archive gives only what is asked for, and a shared library is sought again where it is now.
static void add_files(Arena *arena, const char ***argv, Libraries libraries) {
  for (ptrdiff_t i = 0; i < arrlen(libraries.externs); i++)
    ADD_WORDS(argv, "-u", libraries.externs[i]);
  for (ptrdiff_t i = 0; i < arrlen(libraries.files); i++) {
    const char *path = libraries.files[i];
    const char *folder = arena_string(arena, path, (size_t)(strrchr(path, '/') - path) + 1);
    ADD_WORDS(argv, path);
    if (strstr(path + strlen(folder), ".so"))
      ADD_WORDS(argv, "-Xlinker", "-rpath", "-Xlinker", folder);
  }
  if (libraries.files)
    ADD_WORDS(argv, "-O2", "-fPIC", "-Wl,-Bsymbolic", "-Wl,--no-undefined");
}

// `object` may be NULL.
static const char *make_product(Arena *arena, Product product, const char *object,
                                const char *output, Libraries libraries) {
  if (product == PRODUCT_ARCHIVE)
    return run_tool(arena, (const char *[]){archiver, "rcs", output, object, NULL});
  bool is_shared = product == PRODUCT_SHARED;
  const char **argv = NULL;
  ADD_WORDS(&argv, linker, "-fuse-ld=lld", "-o", output, object);
  if (libraries.mpi) { // first, so that its `main` is the one
    ADD_WORDS(&argv, runtime_path(arena, "mpi"));
    add_words(&argv, mpi_libraries, COUNT_OF(mpi_libraries));
  }
  ADD_WORDS(&argv, is_shared ? "-shared" : runtime_path(arena, "runtime"));
  add_files(arena, &argv, libraries);
  if (object)
    ADD_WORDS(&argv, "-Wl,--as-needed");
  if (libraries.fftw)
    ADD_WORDS(&argv, "-lfftw3", "-lfftw3f");
  if (!is_shared)
    ADD_WORDS(&argv, "-lsndfile", "-ljansson");
  ADD_WORDS(&argv, libraries.threads || !is_shared ? "-pthread" : NULL, "-lm");
  arrput(argv, NULL);
  const char *problem = run_tool(arena, argv);
  arrfree(argv);
  return problem;
}

static const char *open_library(Arena *arena, const char *path, void **handle) {
  *handle = dlopen(path, RTLD_NOW);
  return *handle ? NULL : arena_format(arena, "cannot load what --link names: %s", dlerror());
}

const char *open_libraries(Arena *arena, Libraries libraries, void **handle) {
  if (!libraries.files) // a search of libm also finds the names of libc
    return open_library(arena, LIBM_SO, handle);
  const char *temporary = getenv("TMPDIR");
  char *folder =
      arena_format(arena, "%s/dsp.XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
  if (!mkdtemp(folder))
    return cannot_write(arena, folder);
  const char *path = arena_format(arena, "%s/linked.so", folder);
  const char *problem = make_product(arena, PRODUCT_SHARED, NULL, path, libraries)
                            ? "what --link names cannot be made into a shared library"
                            : open_library(arena, path, handle);
  unlink(path);
  rmdir(folder);
  return problem;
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
