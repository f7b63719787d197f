// Loads a program, its imports and the library into tables of names.
#include "dsl/program.h"

#include "dialect/support/containers.h"
#include "dsl/classic.h"
#include "dsl/limits.h"
#include "dsl/syntax/parser.h"

#include <stdlib.h>
#include <string.h>

enum { USER, LIBRARY };

static Decl *find_in(NameEntry *table, const char *name) {
  if (!table)
    return NULL;
  ptrdiff_t place = shgeti(table, name);
  return place < 0 ? NULL : table[place].value;
}

static void declare(Program *program, Decl *decl) {
  bool is_library = decl->name.position.source->is_library;
  NameEntry **table =
      &program->names[is_library][decl->kind == DECL_CONSTANT ? VARIABLES : CALLABLES];
  const Decl *earlier = find_in(*table, decl->name.text);
  if (earlier) {
    report(program->diagnostics, SEVERITY_ERROR, decl->name.position, "'%s' is defined twice",
           decl->name.text);
    report(program->diagnostics, SEVERITY_NOTE, earlier->name.position, "it is first defined here");
    return;
  }
  NameEntry *grown = *table;
  shput(grown, decl->name.text, decl);
  *table = grown;
}

// Whether the file is new. One that is imported twice, or in a circle, is read once.
static bool note_loaded(Program *program, const char *path) {
  char *real = realpath(path, NULL);
  const char *key = arena_format(program->arena, "%s", real ? real : path);
  free(real);
  for (ptrdiff_t i = 0; i < arrlen(program->loaded); i++)
    if (strcmp(program->loaded[i], key) == 0)
      return false;
  arrput(program->loaded, key);
  return true;
}

static void load_source(Program *program, const Source *source);

// Why the program can take no further file; NULL if it can.
static const char *excess_of(const Program *program) {
  if (arrlen(program->loaded) > MAX_FILES)
    return arena_format(program->arena, "a program has at most %d files", MAX_FILES);
  if (program->token_count > MAX_TOKENS)
    return arena_format(program->arena, "the program has more than %d tokens already", MAX_TOKENS);
  if (program->byte_count > (size_t)MAX_PROGRAM_MIB << 20)
    return arena_format(program->arena, "the program is larger than %d MiB already",
                        MAX_PROGRAM_MIB);
  return NULL;
}

// A relative path starts from the importing file.
static void load_import(Program *program, Token name) {
  const char *importer = name.position.source->name;
  const char *slash = name.text[0] == '/' ? NULL : strrchr(importer, '/');
  const char *path = arena_format(program->arena, "%.*s%s", slash ? (int)(slash + 1 - importer) : 0,
                                  importer, name.text);
  if (has_too_many_errors(program->diagnostics) || !note_loaded(program, path))
    return;
  const char *problem = excess_of(program);
  const Source *source = problem ? NULL : source_from_file(program->arena, path, &problem);
  if (!source) {
    report(program->diagnostics, SEVERITY_ERROR, name.position, "cannot import '%s': %s", path,
           problem);
    return;
  }
  arrput(program->diagnostics->sources, source);
  load_source(program, source);
}

static void load_source(Program *program, const Source *source) {
  Decl **decls = NULL;
  size_t tokens = parse_source(program->arena, program->diagnostics, source, &decls);
  if (!source->is_library) {
    program->token_count += tokens;
    program->byte_count += source->length;
  }
  for (ptrdiff_t i = 0; i < arrlen(decls); i++) {
    if (decls[i]->kind == DECL_IMPORT)
      load_import(program, decls[i]->name);
    else
      declare(program, decls[i]);
    if (source->is_library)
      arrput(program->library, decls[i]);
    else
      arrput(program->own, decls[i]);
  }
  arrfree(decls);
}

void program_load_library(Program *program) {
  if (program->library)
    return;
  for (const EmbeddedFile *file = dsp_library_files; file->name; file++) {
    Source source = {file->name, (const char *)file->data, file->size, .is_library = true};
    load_source(program, arena_copy(program->arena, &source, sizeof source));
  }
  name_classic_twins(program);
}

bool program_load(Program *program, const Source *root) {
  program_load_library(program);
  program->root = root;
  note_loaded(program, root->name);
  load_source(program, root);
  return program->diagnostics->error_count == 0;
}

void program_free(Program *program) {
  for (int owner = USER; owner <= LIBRARY; owner++)
    for (int space = CALLABLES; space <= VARIABLES; space++)
      shfree(program->names[owner][space]);
  arrfree(program->own);
  arrfree(program->library);
  arrfree(program->loaded);
}

Decl *program_find(const Program *program, const Source *from, Namespace space, const char *name) {
  if (from->is_library)
    return find_in(program->names[LIBRARY][space], name);
  if (from->is_classic && space == CALLABLES && is_classic_builtin(program, name)) {
    Decl *twin = classic_twin(program, name);
    return twin ? twin : program_find_in_library(program, name);
  }
  Decl *own = find_in(program->names[USER][space], name);
  return own || name[0] == '_' ? own : find_in(program->names[LIBRARY][space], name);
}

Decl *program_find_in_library(const Program *program, const char *name) {
  return find_in(program->names[LIBRARY][CALLABLES], name);
}

void program_suggest(const Program *program, Namespace space, Suggestion *suggestion) {
  for (int owner = USER; owner <= LIBRARY; owner++) {
    const NameEntry *table = program->names[owner][space];
    for (ptrdiff_t i = 0; i < shlen(table); i++)
      if (owner == USER || table[i].key[0] != '_')
        suggestion_consider(suggestion, table[i].key);
  }
}
