// What the command line asks for.
#ifndef DSP_OPT_COMMAND_H
#define DSP_OPT_COMMAND_H

#include <dspopt.h>
#include <dspopt/job.h>

#define TOOL "dsp-opt"

// The text of --help, from which the manual page is made too.
extern const char usage[];

typedef enum { EMIT, RUN, BUILD, ANALYZE } Action;

typedef struct {
  DspoptCompiler *compiler;
  DspJob *job;
  Action action;
  const char *program;
  DspoptStage stage;
  DspoptReportFormat format;
  bool emits_by_running; // --emit=jit
  bool has_values;       // NAME=VALUE
  bool has_level;        // -O
  bool has_threads;      // --threads
  bool has_rewrites;     // -canonOpt
  bool has_mapping;      // --cores or --platform
  bool measures;
  bool has_platform;
  const char *simulation_option; // one that needs a platform, or NULL
  bool may_omit_program;
} Command;

// Hands the options to the command's compiler, and the values and files to its job.
DspStatus read_command(Command *command, int argc, char **argv);
bool has_program_file(const Command *command);
__attribute__((format(printf, 1, 2))) DspStatus bad_usage(const char *format, ...);

#endif
