// The dsp-opt command: drives a compiler and a job as the command line asks.
#include "tools/dsp-opt/command.h"

#include <errno.h>
#include <string.h>

static void print_diagnostic(void *user, const DspoptDiagnostic *diagnostic) {
  (void)user;
  static const char *const severities[] = {"error", "warning", "note", "remark"};
  if (diagnostic->file)
    fprintf(stderr, "%s:%d:%d", diagnostic->file, diagnostic->line, diagnostic->column);
  else
    fputs(TOOL, stderr);
  fprintf(stderr, ": %s: %s\n%s", severities[diagnostic->severity], diagnostic->message,
          diagnostic->severity == DSPOPT_REMARK ? "" : diagnostic->excerpt);
}

static DspStatus fix_bound_values(const Command *command, const DspSignature *signature,
                                  bool scalars_only) {
  for (int i = 0; i < signature->parameter_count; i++) {
    const DspArray *value = dsp_job_value(command->job, i);
    if (value && (!scalars_only || value->rank == 0) &&
        !dspopt_fix(command->compiler, signature->parameters[i].name, value))
      return DSP_BAD_INPUT;
  }
  return DSP_OK;
}

// The ports of a graph may depend on its parameters, so those come first.
static DspStatus shape_graph(const Command *command) {
  const DspSignature *parameters = dspopt_graph_parameters(command->compiler);
  DspStatus status = parameters ? dsp_job_bind_some(command->job, parameters) : DSP_OK;
  return parameters && status == DSP_OK ? fix_bound_values(command, parameters, false) : status;
}

// `run` specialises the program to its scalars; the others fix all that the command line gives.
static DspStatus fix_values(const Command *command) {
  DspStatus status = shape_graph(command);
  if (status != DSP_OK)
    return status;
  const DspSignature *signature = dspopt_signature(command->compiler);
  if (!signature)
    return DSP_BAD_INPUT;
  bool runs = command->action == RUN;
  status = (runs ? dsp_job_prepare : dsp_job_bind)(command->job, signature);
  return status == DSP_OK ? fix_bound_values(command, signature, runs) : status;
}

static bool load_program(const Command *command) {
  return has_program_file(command) ? dspopt_load_file(command->compiler, command->program)
                                   : dspopt_load_stream(command->compiler, "<stdin>", stdin);
}

// A graph from XML has no signature to bind values to.
static bool needs_signature(const Command *command) {
  bool takes_xml =
      command->action == ANALYZE || command->stage == DSPOPT_SDF3 || command->stage == DSPOPT_DOT;
  return takes_xml ? command->has_values : command->stage != DSPOPT_AST;
}

static DspStatus carry_out(const Command *command) {
  if (!load_program(command))
    return DSP_BAD_INPUT;
  DspStatus status = needs_signature(command) ? fix_values(command) : DSP_OK;
  if (status != DSP_OK)
    return status;
  if (command->action == ANALYZE)
    return dspopt_analyze(command->compiler, command->format, stdout) ? DSP_OK : DSP_BAD_INPUT;
  if (command->action == RUN) {
    const DspProgram *program = dspopt_jit_for(command->compiler, command->job);
    if (program && command->measures && !program->graph)
      return bad_usage("--measure is for a graph");
    return program ? dsp_job_run(command->job, program) : DSP_BAD_INPUT;
  }
  bool done = command->action == BUILD
                  ? dspopt_build(command->compiler, dsp_job_output(command->job, 0))
                  : dspopt_emit(command->compiler, command->stage, stdout);
  return done ? DSP_OK : DSP_BAD_INPUT;
}

static DspStatus compile(Command *command, int argc, char **argv) {
  DspStatus status = read_command(command, argc, argv);
  return status == DSP_OK ? carry_out(command) : status;
}

// dsp-opt doc [NAME]
static DspStatus document(const Command *command, int argc, char **argv) {
  const char *name = argc > 2 ? argv[2] : NULL;
  if (argc > 3 || (name && name[0] == '-'))
    return bad_usage("'doc' takes one name, or none");
  return dspopt_document(command->compiler, name, stdout) ? DSP_OK : DSP_BAD_INPUT;
}

static bool answer_question(int argc, char **argv) {
  for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++) {
    if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0)
      return fputs(usage, stdout), true;
    if (strcmp(argv[i], "--version") == 0)
      return printf("%s %s\n", TOOL, dspopt_version()), true;
  }
  return false;
}

int main(int argc, char **argv) {
  if (answer_question(argc, argv))
    return DSP_OK;
  Command command = {.job = dsp_job_create(TOOL), .stage = DSPOPT_MLIR};
  if (!command.job)
    return DSP_BAD_INPUT;
  command.compiler = dspopt_create(print_diagnostic, NULL);
  DspStatus status = argc > 1 && strcmp(argv[1], "doc") == 0 ? document(&command, argc, argv)
                                                             : compile(&command, argc, argv);
  if (status == DSP_OK && (fflush(stdout) != 0 || ferror(stdout))) {
    fprintf(stderr, "%s: error: cannot write standard output: %s\n", TOOL, strerror(errno));
    status = DSP_BAD_INPUT;
  }
  dsp_job_destroy(command.job);
  dspopt_destroy(command.compiler);
  return (int)status;
}
