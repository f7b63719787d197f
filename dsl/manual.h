// The library's manual, which is made of the comments in dsl/std.
#ifndef DSP_DSL_MANUAL_H
#define DSP_DSL_MANUAL_H

#include "dsl/program.h"

// Both need the library to be loaded.

// All meanings of a name, as plain text. If it has none, returns false with the nearest name.
bool write_manual_entry(const Program *program, Suggestion *sought, FILE *out);
// docs/library.md.
void write_manual_page(const Program *program, FILE *out);

#endif
