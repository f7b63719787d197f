// The state behind dspopt.h, shared by the files of this folder.
#ifndef DSP_API_COMPILER_H
#define DSP_API_COMPILER_H

#include "dialect/dsp/ports.h"
#include "dialect/dsp/settings.h"
#include "dsl/generate.h"
#include "lib/api/dspopt.h"
#include "lib/backend/target.h"
#include "lib/files/report.h"
#include "lib/soc/simulator.h"

#include <llvm-c/LLJIT.h>

typedef struct {
  GivenFile config; // in place of the one that is generated
  Synchronization sync;
  bool has_sync;
  const char *report, *trace;
} SimulationOptions;

// What one compilation owns, apart from what its compiler keeps.
typedef struct {
  DspProgram program; // first, so that a client's program leads here
  DspoptCompiler *compiler;
  Arena arena; // changes places with the compiler's while the request is under way
  DiagnosticsMark mark;
  size_t source_count;
  LLVMOrcLLJITRef jit;
  void *library; // the handle of what the program links
} Request;

struct DspoptCompiler {
  Arena arena;
  Diagnostics diagnostics;
  DspoptHandler *handler;
  void *user;
  struct HeldDiagnostics *held; // NULL unless diagnostics are being kept from the handler
  MlirContext context;

  Settings settings;
  SimulationOptions simulation;
  bool explains;
  bool uses_mpi;   // an executable is for mpirun
  bool streams;    // a function is made a stream
  bool is_classic; // whatever the program's name is
  enum { INPUT_BY_NAME, INPUT_SOURCE, INPUT_IR } input;
  const char *entry, *name;
  const char *depfile; // where a build lists the files that it has read, or NULL
  Processor processor;
  const char **runtime;  // stb_ds array: parameters that keep their defaults open
  const char **linked;   // stb_ds array of absolute paths
  FixedParameter *fixed; // stb_ds array

  const Source *source;
  bool is_ir;
  bool is_faulty; // its text has errors
  Program program;
  MlirModule module; // made on first use, and never changed; its one function is the entry point
  const DspSignature *signature, *graph_parameters;
  Simulator *simulator; // for the latest program, if that is a graph on a platform
  Request *request;     // the one under way
  Request **loaded;     // stb_ds array: those that have made a program
};

// analysis.c

bool write_analysis(DspoptCompiler *compiler, DspoptReportFormat format, FILE *out);
// For DSPOPT_SDF3 and DSPOPT_DOT.
bool emit_graph(DspoptCompiler *compiler, DspoptStage stage, FILE *out);

// depfile.c

bool write_depfile(DspoptCompiler *compiler, const char *product);

// requests.c

// Until the request ends, the compiler's arena is a new one, and what is reported leaves no trace.
Request *begin_request(DspoptCompiler *compiler);
// Returns `done`.
bool end_request(Request *request, bool done);
void unload_programs(DspoptCompiler *compiler);

// What requests carry out, in emit.c, jit.c and products.c.
bool emit_stage(DspoptCompiler *compiler, DspoptStage stage, FILE *out);
bool jit_program(DspoptCompiler *compiler, DspProgram *program);
bool build_product(DspoptCompiler *compiler, const char *path);

// diagnostics.c

typedef struct HeldDiagnostics {
  Arena arena;
  DspoptDiagnostic *all; // stb_ds array
} HeldDiagnostics;

void attach_diagnostics(DspoptCompiler *compiler);
// Always false.
PRINTF_LIKE(2) bool refuse(DspoptCompiler *compiler, const char *format, ...);
// Whether there is a compiler and a `pointer`; `what` is for the error.
bool is_given(DspoptCompiler *compiler, const void *pointer, const char *what);
// Brings the runtime's messages to the handler, from any thread.
DspSubject runtime_subject(const DspoptCompiler *compiler);
Position position_of(DspoptCompiler *compiler, MlirLocation location);

// load.c

// An error if nothing has been loaded, or only XML.
bool has_program(DspoptCompiler *compiler);
// Null after an error.
MlirOperation entry_function(DspoptCompiler *compiler);
// Makes the next use generate it anew.
void forget_entry_function(DspoptCompiler *compiler);
void choose_entry(DspoptCompiler *compiler, const char *name);

// parameters.c

DspSignature describe_signature(DspoptCompiler *compiler, MlirOperation function);
// Replaces the fixed parameters by constants; with `defaults`, also those that have a default.
bool fix_parameters(DspoptCompiler *compiler, MlirOperation function, bool defaults);

// streams.c

// Items, from an stb_ds array, as the rows of parameters and of results.
void add_streamed_inputs(Arena *arena, const Port *items, bool is_taken, DspSignature *signature);
void set_streamed_results(Arena *arena, const Port *items, double rate, DspSignature *signature);
// Adds the input and the output of a stream to the signature that has its parameters.
void describe_items(Arena *arena, MlirOperation function, DspSignature *signature);
// Turns the signature of a function into that of the stream which it has become. Returns false
// after an error, which is that the rows of an input are not its items.
bool describe_streamed(Arena *arena, MlirOperation function, DspSignature *signature);
// Of a lowered module. They lack their steps.
DspSection *describe_sections(Arena *arena, MlirOperation module, int32_t *count);

// graphs.c

// Whether the entry point is generated anew when a parameter is fixed.
bool is_graph_source(const DspoptCompiler *compiler);
// Adds the ports of a graph to the signature that has its parameters.
void describe_boundary(Arena *arena, MlirOperation function, DspSignature *signature);
// An output's rate is that of the first input, times their ratio of tokens.
void describe_output_rates(Arena *arena, const CompiledGraph *compiled, DspSignature *signature);

// simulation.c

bool choose_sync(DspoptCompiler *compiler, const char *name);
// NULL after an error.
Simulator *configure_platform(DspoptCompiler *compiler, const CompiledGraph *graph);

// build.c

// The graph that the entry point is, for the parameters as they are fixed. NULL after an error.
const FlowGraph *graph_of_program(DspoptCompiler *compiler);

// forms.c

bool make_graph_of_patterns(DspoptCompiler *compiler, MlirOperation module);

// pipeline.c

bool run_pipeline(DspoptCompiler *compiler, MlirOperation module, const char *passes);
bool rewrite_patterns(DspoptCompiler *compiler, MlirOperation module);
// As far as its actors are what they will be, without checking it.
bool prepare_graph(DspoptCompiler *compiler, MlirOperation module);
// The stages in order, each as far as the --emit stage of that name.
bool run_to_mlir(DspoptCompiler *compiler, MlirOperation module);
bool run_to_affine(DspoptCompiler *compiler, MlirOperation module);
// Half way to the next: control flow is unstructured, and a stream is a state machine.
bool run_to_branches(DspoptCompiler *compiler, MlirOperation module);
bool run_to_llvm_dialect(DspoptCompiler *compiler, MlirOperation module);

#endif
