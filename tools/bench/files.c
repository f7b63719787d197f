// Everything is made under the build directory.
#include "tools/bench/files.h"

#include "tools/bench/report.h"

#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void remove_directory(void *path) {
  DIR *directory = opendir(path);
  if (!directory)
    return;
  int descriptor = dirfd(directory);
  for (const struct dirent *entry; descriptor >= 0 && (entry = readdir(directory));)
    unlinkat(descriptor, entry->d_name, 0);
  closedir(directory);
  rmdir(path);
}

const char *make_directory(Scope *scope) {
  char *path = scope_format(scope, "%s/scratch-XXXXXX", BENCH_SCRATCH);
  if (!mkdtemp(path)) {
    perror(path);
    return NULL;
  }
  scope_defer(scope, remove_directory, path);
  return path;
}

const char *make_file(Scope *scope, const char *name, const char *text) {
  const char *directory = make_directory(scope);
  if (!directory)
    return NULL;
  const char *path = scope_format(scope, "%s/%s", directory, name);
  FILE *file = fopen(path, "w");
  bool is_written = file && fputs(text, file) >= 0;
  if (file && fclose(file) == 0 && is_written)
    return path;
  perror(path);
  return NULL;
}

static void close_library(void *library) {
  dlclose(library);
}

void *load_library(Scope *scope, const char *path) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (library)
    scope_defer(scope, close_library, library);
  else
    fail("%s", dlerror());
  return library;
}

bool find_function(void *library, const char *name, Function **function) {
  void *address = dlsym(library, name);
  memcpy(function, &address, sizeof address);
  return address || fail("%s", dlerror());
}
