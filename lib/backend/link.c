// Makes archives, shared libraries and executables, each in a scratch folder of its own.
#include "lib/backend/link.h"

#include "dialect/support/containers.h"
#include "lib/backend/toolchain.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// The files of a scratch folder.
enum { OBJECT, PRODUCT, HEADER, FILE_COUNT };
static const char *const file_names[FILE_COUNT] = {"dsp.o", "product", "header"};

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

// `parent` is empty or ends with a slash. NULL, with errno set, if it cannot be made.
static const char *make_scratch(Arena *arena, const char *parent) {
  return mkdtemp(arena_format(arena, "%s.dsp-XXXXXX", parent));
}

static const char *scratch_file(Arena *arena, const char *folder, int file) {
  return arena_format(arena, "%s/%s", folder, file_names[file]);
}

static void remove_scratch(Arena *arena, const char *folder) {
  for (int file = 0; file < FILE_COUNT; file++)
    unlink(scratch_file(arena, folder, file));
  rmdir(folder);
}

// Empty, or with its last slash.
static const char *folder_of(Arena *arena, const char *path) {
  return arena_string(arena, path, (size_t)(basename(path) - path));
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
    ADD_WORDS(argv, path);
    if (strstr(basename(path), ".so"))
      ADD_WORDS(argv, "-Xlinker", "-rpath", "-Xlinker", folder_of(arena, path));
  }
  if (libraries.files)
    ADD_WORDS(argv, "-O2", "-fPIC", "-Wl,-Bsymbolic", "-Wl,--no-undefined");
}

// Makes the folder's PRODUCT. `object` is the name of its OBJECT, or NULL.
static const char *make_product(Arena *arena, Product product, const char *folder,
                                const char *object, Libraries libraries) {
  if (product == PRODUCT_ARCHIVE)
    return run_tool(arena, TOOL_ARCHIVER, folder,
                    (const char *[]){"rcs", file_names[PRODUCT], object, NULL});
  bool is_shared = product == PRODUCT_SHARED;
  const char *runtime = NULL;
  const char *mpi_runtime = NULL;
  const char *problem = is_shared ? NULL : find_runtime(arena, "runtime", &runtime);
  if (!problem && libraries.mpi)
    problem = find_runtime(arena, "mpi", &mpi_runtime);
  if (problem)
    return problem;

  const char **argv = NULL;
  ADD_WORDS(&argv, "-fuse-ld=lld", "-o", file_names[PRODUCT], object);
  if (libraries.mpi) { // first, so that its `main` is the one
    ADD_WORDS(&argv, mpi_runtime);
    add_words(&argv, mpi_libraries, COUNT_OF(mpi_libraries));
  }
  ADD_WORDS(&argv, is_shared ? "-shared" : runtime);
#ifdef __SANITIZE_ADDRESS__ // then the runtime is instrumented too
  ADD_WORDS(&argv, is_shared ? NULL : "-fsanitize=address,undefined");
#endif
  add_files(arena, &argv, libraries);
  if (object)
    ADD_WORDS(&argv, "-Wl,--as-needed");
  if (libraries.fftw)
    ADD_WORDS(&argv, "-lfftw3", "-lfftw3f");
  if (!is_shared)
    ADD_WORDS(&argv, "-lsndfile", "-ljansson");
  ADD_WORDS(&argv, libraries.threads || !is_shared ? "-pthread" : NULL, "-lm");
  arrput(argv, NULL);
  problem = run_tool(arena, TOOL_LINKER, folder, argv);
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
  const char *parent = arena_format(arena, "%s/", temporary && *temporary ? temporary : P_tmpdir);
  const char *folder = make_scratch(arena, parent);
  if (!folder)
    return cannot_write(arena, parent);
  const char *problem = make_product(arena, PRODUCT_SHARED, folder, NULL, libraries);
  problem = problem
                ? arena_format(arena, "what --link names cannot be made into a shared library: %s",
                               problem)
                : open_library(arena, scratch_file(arena, folder, PRODUCT), handle);
  remove_scratch(arena, folder);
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
  const char *folder = can_replace(path) ? make_scratch(arena, folder_of(arena, path)) : NULL;
  if (!folder)
    return cannot_write(arena, path);

  const char *files[FILE_COUNT];
  for (int file = 0; file < FILE_COUNT; file++)
    files[file] = scratch_file(arena, folder, file);
  Product product = product_of(path);
  const char *problem = NULL;
  if (!write_file(files[OBJECT], object) || (header_path && !write_file(files[HEADER], header)))
    problem = cannot_write(arena, path);
  if (!problem && product != PRODUCT_OBJECT)
    problem = make_product(arena, product, folder, file_names[OBJECT], libraries);
  if (!problem && rename(files[product == PRODUCT_OBJECT ? OBJECT : PRODUCT], path) != 0)
    problem = cannot_write(arena, path);
  if (!problem && header_path && rename(files[HEADER], header_path) != 0)
    problem = cannot_write(arena, header_path);
  remove_scratch(arena, folder);
  return problem;
}
