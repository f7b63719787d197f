// Compatibility with the original DSP-MLIR language, which docs/classic.md describes. It is decided
// here, on tokens and on the syntax tree, so that the generator knows nothing of a classic mode.
#ifndef DSP_DSL_CLASSIC_H
#define DSP_DSL_CLASSIC_H

#include "dsl/program.h"

// Whether the original has a builtin of this name.
bool is_classic_builtin(const Program *program, const char *name);
// The library's `_classic_NAME`, which a classic file calls in place of NAME; or NULL.
Decl *classic_twin(const Program *program, const char *name);
// Lets each twin go by the name that it stands for, in messages.
void name_classic_twins(const Program *program);

// Spells out what the original's constructs mean in one of the user's declarations. Some of them
// hold in every file, and the rest only in a classic one.
void rewrite_classic(const Program *program, Decl *decl);

#endif
