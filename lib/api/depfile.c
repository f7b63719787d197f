// Tells a build system which files a product was made from, as a rule for make.
#include "lib/api/compiler.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

// As gcc spells it: backslashes are doubled only before a blank.
static void write_path(FILE *out, const char *path) {
  for (; *path; path++) {
    const char *next = path + strspn(path, "\\");
    if (*path == '$')
      fputc('$', out);
    else if (*path == '#' || *next == ' ' || *next == '\t')
      fputc('\\', out);
    fputc(*path, out);
  }
}

// Each file also gets a rule of its own, so that make goes on when an import has been removed.
static void write_rules(FILE *out, const char *product, const char **files) {
  write_path(out, product);
  fputc(':', out);
  for (ptrdiff_t i = 0; i < arrlen(files); i++) {
    fputc(' ', out);
    write_path(out, files[i]);
  }
  fputc('\n', out);
  for (ptrdiff_t i = 0; i < arrlen(files); i++) {
    write_path(out, files[i]);
    fputs(":\n", out);
  }
}

bool write_depfile(DspoptCompiler *compiler, const char *product) {
  FILE *out = fopen(compiler->depfile, "we");
  if (!out)
    return refuse(compiler, "cannot write '%s': %s", compiler->depfile, strerror(errno));
  const char **files = NULL;
  for (ptrdiff_t i = 0; i < arrlen(compiler->diagnostics.sources); i++) {
    const char *name = compiler->diagnostics.sources[i]->name;
    if (access(name, F_OK) == 0) // a program that came as text has no file
      arrput(files, name);
  }
  for (ptrdiff_t i = 0; i < arrlen(compiler->linked); i++)
    arrput(files, compiler->linked[i]);
  write_rules(out, product, files);
  arrfree(files);
  bool failed = ferror(out);
  return (fclose(out) == 0 && !failed) ||
         refuse(compiler, "cannot write '%s': %s", compiler->depfile, strerror(errno));
}
