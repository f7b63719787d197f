// Finds the runtime's archives and LLVM's tools, and runs the tools.
#ifndef DSP_BACKEND_TOOLCHAIN_H
#define DSP_BACKEND_TOOLCHAIN_H

#include "dialect/support/arena.h"

// Sets `*path` to that of the runtime's libdsp_PART.a. Returns the problem, or NULL.
const char *find_runtime(Arena *arena, const char *part, const char **path);

typedef enum { TOOL_LINKER, TOOL_ARCHIVER } Tool;

// Runs a tool inside `folder`, which also takes its temporary files, and never through a shell.
// `arguments` ends with NULL. Returns the problem with all that the tool has printed, or NULL.
//
// The tools read a leading - as an option, a leading @ as a file of options, and a % in the path of
// an output as a place for a random digit. So give them absolute paths for inputs, and for outputs
// plain names in the folder.
const char *run_tool(Arena *arena, Tool tool, const char *folder, const char *const *arguments);

#endif
