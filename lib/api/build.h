// One journey of a copy of the module towards text, code in this process, or a file.
#ifndef DSP_API_BUILD_H
#define DSP_API_BUILD_H

#include "dialect/ir/control.h"
#include "lib/api/compiler.h"
#include "lib/backend/native.h"
#include "lib/interface/c_stream.h"

typedef struct {
  DspoptCompiler *compiler;
  const char *c_name; // NULL for the runtime's interface
  bool has_runtime;   // it is run in this process, or is an executable
  bool is_configured; // for the controllers of a platform
  bool is_analysed;   // as a graph, and not compiled
  bool converts;      // it is a function that is made a graph
  bool wraps;         // it is a function that is made a stream
  MlirOperation module;
  DspProgram program;
  DspSection *sections; // the program's
  const char **entries; // the name of the function, or of each section
  CInterface interface; // of a function
  CStream stream;       // or else of a stream
  CompiledGraph *graph; // or else of a graph
  Native native;
} Build;

// build.c

Build new_build(DspoptCompiler *compiler, bool has_runtime);
// The runtime, and the libraries that a linker finds, are the host's. `need` is for the error.
bool suits_host(const Build *build, const char *need);
// Whether it is for a target that was named, or for one where the runtime's interface has no
// meaning.
bool is_cross_build(const Build *build);
// From the start to a stage of code, or to DSPOPT_CONFIG.
bool advance_to(Build *build, DspoptStage stage);
// Reports the back end's problem, if it has one, and frees the build. Returns `done`.
bool finish_build(Build *build, bool done);

// jit.c

// The address of each of the program's C functions. NULL after an error.
void **find_externs(Build *build);

// c_name.c

// Of the C function in a file. NULL after reporting that it cannot be one.
const char *choose_c_name(DspoptCompiler *compiler, const char *path);

#endif
