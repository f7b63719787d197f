// The compiler as a library; dsp-opt is a thin client of it.
//
// A compiler holds one source: set its options, load it, fix some parameters, then emit, build or
// call it, as often as needed.
//
// Errors. Nothing here prints or exits. A call that returns false or NULL has told the handler why,
// and leaves the compiler usable. Given NULL for a compiler, a program or a stream, it just fails.
// Only a program's own `print` writes, to standard output. If malloc fails during a compilation the
// process aborts, as it does inside LLVM; during a call that is an error like any other.
//
// Lifetimes. Whatever is passed in is copied, or is not needed once the call has returned.
// Signatures and programs last until their compiler is destroyed. Results, streams and strings are
// the caller's to release, before or after that.
//
// Threads. A compiler, or a stream, is for one thread at a time. Different ones may be used at
// once. Any number of threads may call one program, even while its compiler is at work.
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

// It runs on the thread that made the call, and must not use the compiler. Only a graph on several
// cores that runs out of memory reports from threads of its own.
typedef void DspoptHandler(void *user, const DspoptDiagnostic *diagnostic);

const char *dspopt_version(void);

// Never NULL. `handler` may be, and `user` must last as long as the compiler.
DspoptCompiler *dspopt_create(DspoptHandler *handler, void *user);
void dspopt_destroy(DspoptCompiler *compiler);

// The compiler's options on the command line, without their dashes: "O" with "2", "cpu" with
// "generic", or "strict-fp" with NULL, as for any flag. "classic" and "x" must precede loading. The
// others hold for what is compiled after them, and another "entry" forgets the values that were
// fixed.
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
// The same for a scalar of any element type that can hold the number.
bool dspopt_fix_number(DspoptCompiler *compiler, const char *parameter, double value);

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
// The same as a string, for dspopt_free_string.
char *dspopt_emit_string(DspoptCompiler *compiler, DspoptStage stage);
void dspopt_free_string(char *string);

// Compiles into this process. The program takes the parameters that are not fixed.
const DspProgram *dspopt_jit(DspoptCompiler *compiler);
// The same, with a causal function made a stream whatever the options are.
const DspProgram *dspopt_jit_stream(DspoptCompiler *compiler);
// The same for a job that has been prepared with dspopt_signature (see dspopt/job.h). A
// function is made a stream if it can be, where the job reads pipes or long files. With a platform,
// the job will run a graph in the simulator.
struct DspJob;
const DspProgram *dspopt_jit_for(DspoptCompiler *compiler, struct DspJob *job);
// Frees a program before its compiler does. It counts as a use of that compiler.
void dspopt_unload(const DspProgram *program);

// A path that ends in ".o", ".a" or ".so" gets that and a header; any other, an executable.
bool dspopt_build(DspoptCompiler *compiler, const char *path);

typedef enum { DSPOPT_TEXT, DSPOPT_JSON } DspoptReportFormat;

// Writes a graph's repetitions, schedules, period and buffer sizes. A faulty graph is an error; one
// that deadlocks still gets its report.
bool dspopt_analyze(DspoptCompiler *compiler, DspoptReportFormat format, FILE *out);

// Writes the library's entry for a name as plain text; for NULL, its whole manual as Markdown. It
// needs no program.
bool dspopt_document(DspoptCompiler *compiler, const char *name, FILE *out);

// The value has its parameter's element type and rank, and is never written.
typedef struct {
  const char *name; // NULL for the parameter at this argument's place
  DspArray value;
} DspoptArgument;

// The arrays own their memory, which is aligned to 64 bytes and may be written.
typedef struct {
  const DspArray *arrays;
  int count;
} DspoptResults;

// Runs a program on arrays, which it reads in place. Parameters that are left out take their
// defaults. A stream or a graph takes all of its input, and runs to its end.
DspoptResults *dspopt_call(const DspProgram *program, const DspoptArgument *arguments, int count);
void dspopt_free_results(DspoptResults *results);

typedef struct DspoptStream DspoptStream;

typedef enum { DSPOPT_FAILED = -1, DSPOPT_RUNNING, DSPOPT_ENDED } DspoptStatus;

// Starts a stream, with values for the parameters that are not streamed. Only closing it may come
// after the end of the program's life.
DspoptStream *dspopt_stream_open(const DspProgram *program, const DspoptArgument *arguments,
                                 int count);
// Takes a block for each streamed parameter, all of one length, and gives what the stream emits
// until it needs more. A stream that never takes gives some more of its output for each call.
DspoptResults *dspopt_stream_process(DspoptStream *stream, const DspoptArgument *blocks, int count);
// Ends the input, and gives what the stream still holds.
DspoptResults *dspopt_stream_flush(DspoptStream *stream);
// A stream ends when it returns or is flushed, and then gives empty results. Blocks that are
// refused leave it running, but a failed check is final.
DspoptStatus dspopt_stream_status(const DspoptStream *stream);
void dspopt_stream_close(DspoptStream *stream);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
