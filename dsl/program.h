// A program's declarations, with those of its imports and of the library, and how names find them.
#ifndef DSP_DSL_PROGRAM_H
#define DSP_DSL_PROGRAM_H

#include "dialect/support/embedded.h"
#include "dsl/syntax/ast.h"

// The files of dsl/std.
extern const EmbeddedFile dsp_library_files[];

// Functions and structs are called; constants are read.
typedef enum { CALLABLES, VARIABLES } Namespace;

typedef struct {
  char *key;
  Decl *value;
} NameEntry;

typedef struct {
  Arena *arena;
  Diagnostics *diagnostics;
  const Source *root;
  bool lacks_doubles;     // its target does, so the library spends none on single-precision signals
  Decl **own;             // stb_ds array: the user's declarations, in order
  Decl **library;         // the same of the library
  NameEntry *names[2][2]; // stb_ds string maps, by whether they are the library's and by namespace
  const char **loaded;    // stb_ds array of real paths
  size_t byte_count, token_count; // of the user's files
} Program;

// Parses the library, once.
void program_load_library(Program *program);
// Parses the library, `root` and all that it imports. Returns false after reporting errors.
bool program_load(Program *program, const Source *root);
void program_free(Program *program);

// What a name means in `from`: the user's declarations hide the library's, which in turn sees only
// its own. Library names that start with an underscore are private to it. In a classic file the
// original's builtins come first.
Decl *program_find(const Program *program, const Source *from, Namespace space, const char *name);
Decl *program_find_in_library(const Program *program, const char *name);
void program_suggest(const Program *program, Namespace space, Suggestion *suggestion);

// Gives each local variable a slot and notes what loops assign, once. Reports the faults that hold
// whatever the types are, such as assigning to a `let`.
void resolve_decl(const Program *program, Decl *decl);

#endif
