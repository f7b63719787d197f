#include "test/fuzz/support/target.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

static char folder[] = "scratch.XXXXXX";

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  return remove(path);
}

static void remove_folder(void) {
  nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
}

const char *write_scratch(const char *name, const void *data, size_t size) {
  static char path[PATH_MAX];
  if (!path[0])
    REQUIRE(mkdtemp(folder) && atexit(remove_folder) == 0);
  snprintf(path, sizeof path, "%s/%s", folder, name);
  remove(path); // a file that is truncated instead gets flushed to the disk
  FILE *file = fopen(path, "wb");
  REQUIRE(file);
  REQUIRE(fwrite(data, 1, size, file) == size);
  REQUIRE(fclose(file) == 0);
  return path;
}
