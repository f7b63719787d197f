// The compiler as a library; dsp-opt is a thin client of it.
//
// A compiler holds one program: set its options, load it, fix some parameters, then emit, run or
// build it, as often as needed. It never prints and never exits; a call that returns false or NULL
// has reported why. Whatever it returns lives until it is destroyed, and whatever it is given is
// copied. Different compilers may be used from different threads at once.
#ifndef DSPOPT_H
#define DSPOPT_H

#include "dspopt/program.h"

#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct DspoptCompiler DspoptCompiler;

typedef enum { DSPOPT_ERROR, DSPOPT_WARNING, DSPOPT_NOTE, DSPOPT_REMARK } DspoptSeverity;

// Valid only during the handler's call.
typedef struct {
  DspoptSeverity severity;
  const char *file; // NULL if it has no position
  int line, column;
  const char *message;
  const char *excerpt; // the line and a caret, each ending in a newline; may be empty
} DspoptDiagnostic;

typedef void DspoptHandler(void *user, const DspoptDiagnostic *diagnostic);

const char *dspopt_version(void);

DspoptCompiler *dspopt_create(DspoptHandler *handler, void *user);
void dspopt_destroy(DspoptCompiler *compiler);

// The options of the command line, without their dashes: "O", "entry", "name", "runtime",
// "disable", "cpu", "threads", "cores", "platform", "times", "config", "sync", "report", "trace",
// "fft", "link" and "x" take a value; "explain", "strict-fp", "exhaustive", "stream", "mpi" and
// "classic" take NULL. "classic" and "x" must precede loading, and "entry" the first use of the
// program.
bool dspopt_set_option(DspoptCompiler *compiler, const char *option, const char *value);

// A name that ends in ".mlir" is IR, and one in ".xml" an SDF3 graph, which can only be analysed
// and exported. Any other is source, which is classic if it ends in ".py".
bool dspopt_load_file(DspoptCompiler *compiler, const char *path);
bool dspopt_load_text(DspoptCompiler *compiler, const char *name, const char *text, size_t length);
// Reads to the end of the stream, and leaves it open.
bool dspopt_load_stream(DspoptCompiler *compiler, const char *name, FILE *stream);

// Of the entry point as it is declared, with no parameter fixed.
const DspSignature *dspopt_signature(DspoptCompiler *compiler);
// A graph is built from the values of its parameters, so its signature needs those fixed that have
// no default, and follows them. This lists the parameters alone; NULL if the entry point is no
// graph.
const DspSignature *dspopt_graph_parameters(DspoptCompiler *compiler);
// Makes a parameter a constant. The value has the parameter's element type and rank.
bool dspopt_fix(DspoptCompiler *compiler, const char *parameter, const DspArray *value);

typedef enum {
  DSPOPT_AST,
  DSPOPT_MLIR,
  DSPOPT_MLIR_AFFINE,
  DSPOPT_MLIR_LLVM,
  DSPOPT_LLVM,
  DSPOPT_ASM,
  DSPOPT_SDF3, // these two are for graphs
  DSPOPT_DOT,
  DSPOPT_CONFIG, // of a graph on a platform
} DspoptStage;

bool dspopt_emit(DspoptCompiler *compiler, DspoptStage stage, FILE *out);
// Compiles into this process. The program takes the parameters that are not fixed.
const DspProgram *dspopt_jit(DspoptCompiler *compiler);
// The same for a job that has been prepared with dspopt_signature (see dspopt/job.h). A
// function is made a stream if it can be, where the job reads pipes or long files. With a platform,
// the job will run a graph in the simulator.
struct DspJob;
const DspProgram *dspopt_jit_for(DspoptCompiler *compiler, struct DspJob *job);
// A path that ends in ".o", ".a" or ".so" gets that and a header; any other, an executable.
bool dspopt_build(DspoptCompiler *compiler, const char *path);

typedef enum { DSPOPT_TEXT, DSPOPT_JSON } DspoptReportFormat;

// Writes a graph's repetitions, schedules, period and buffer sizes. A faulty graph is an error; one
// that deadlocks still gets its report.
bool dspopt_analyze(DspoptCompiler *compiler, DspoptReportFormat format, FILE *out);

// Writes the library's entry for a name as plain text; for NULL, its whole manual as Markdown. It
// needs no program.
bool dspopt_document(DspoptCompiler *compiler, const char *name, FILE *out);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
