// What passes and patterns tell the user. Everything goes through MLIR's diagnostics, so it reaches
// mlir-opt's output as well as ours.
#ifndef DSP_DSP_REMARKS_H
#define DSP_DSP_REMARKS_H

#include "dialect/dsp/settings.h"
#include "dialect/ir/ops.h"
#include "dialect/support/arena.h"

#include <mlir-c/Diagnostics.h>

// "[NAME] ..." and "[NAME missed] ...".
PRINTF_LIKE(3) void remark(MlirOperation op, Optimization optimization, const char *format, ...);
PRINTF_LIKE(3)
void remark_missed(MlirOperation op, Optimization optimization, const char *format, ...);
// The same for what a pass does at every level, under a name that --disable does not take.
PRINTF_LIKE(3) void remark_named(MlirOperation op, const char *name, const char *format, ...);
PRINTF_LIKE(2) void warning_at(MlirOperation op, const char *format, ...);
PRINTF_LIKE(2) void error_at(MlirOperation op, const char *format, ...);
// For what has a place in a file, but no operation.
PRINTF_LIKE(3)
void report_at(MlirLocation location, MlirDiagnosticSeverity severity, const char *format, ...);

// A check's message with its details filled in; those that are not constants read "?".
char *check_text(Arena *arena, const char *message, Values details);

#endif
