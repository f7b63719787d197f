// The dsp-opt command: reads the command line, and drives a compiler and a job with it.
#include <dspopt.h>
#include <dspopt/job.h>
#include <errno.h>
#include <stdarg.h>
#include <string.h>

static const char tool[] = "dsp-opt";

static const char usage[] =
    "usage: dsp-opt run PROG [NAME=VALUE ...] [-o FILE ...]   compile in memory and run\n"
    "       dsp-opt build PROG [NAME=VALUE ...] -o OUT        build OUT.o, OUT.a or OUT.so with\n"
    "                                                         OUT.h, or else an executable\n"
    "       dsp-opt PROG [NAME=VALUE ...] [--emit=STAGE]      print a stage of compilation\n"
    "       dsp-opt analyze GRAPH [NAME=VALUE ...] [--json]   check a graph, and find its period\n"
    "       dsp-opt doc [NAME]                                describe a function, or the library\n"
    "\n"
    "PROG is a .dsp file, a classic .py file, a .mlir file, or - for standard input.\n"
    "GRAPH is a PROG whose entry point is a graph or a def of fixed sizes, or an SDF3 .xml file.\n"
    "NAME=VALUE gives a parameter a number, a list such as [1,2], or a file: audio, SigMF, .npy,\n"
    "raw (.f32 .f64 .cf32 .cs16 .cs8 .cu8 .i16 .i32 .u8) or text (.csv .tsv .txt .dat), where\n"
    "FILE:COLUMN picks a column by its name or its number from 0. The file - is standard input\n"
    "or output, raw or with an ending as in -.wav. A stream's input is called in.\n"
    "\n"
    "Options:\n"
    "  --                  ends the options, so that PROG may start with a dash\n"
    "  -o FILE             where a result goes, once per result; without it they are printed\n"
    "  --rate HZ           the sample rate of audio or SigMF that is written\n"
    "  --format NAME=FORMAT\n"
    "                      the format of a parameter's file, or of -o NAME, whatever its ending:\n"
    "                      an ending such as cu8, or a raw datatype such as ci16_be\n"
    "  --sample-format TYPE\n"
    "                      how audio, SigMF and -o - store samples: u8, i16, i24, i32, f32, f64\n"
    "  --decimal MARK      point or comma, for a text file that leaves it open\n"
    "  --time UNIT         a text file's first column is time in s, ms, us or ns, or none is\n"
    "  --skip-lines N      ignore the first N lines of text files\n"
    "  --plot VIEW         what -o FILE.png or FILE.svg shows: waveform, heatmap, spectrum,\n"
    "                      spectrogram, response or constellation\n"
    "  --entry NAME        the function to start from (default: main)\n"
    "  -O0, -O1, -O2       optimise nothing, loops only, or everything (default)\n"
    "  --explain           report each optimisation that is made or nearly made\n"
    "  --disable=NAME,...  turn optimisations off, by the names that --explain gives\n"
    "  --strict-fp         keep floating-point arithmetic in the written order\n"
    "  --target TRIPLE     build for aarch64, thumbv7em-none-eabihf, riscv64, wasm32 or x86_64,\n"
    "                      and report the bytes of code, constants, state and stack\n"
    "  --cpu NAME          the processor, by LLVM's name (default: this one, or the target's "
    "usual)\n"
    "  --threads=N         share long filters, transforms, channels and the sides of |>>>|\n"
    "                      between N threads (default: for run, auto, which is this machine's\n"
    "                      cores; else 1, except for |>>>| in an executable)\n"
    "  --cores=N           map a graph onto N threads (default: 1)\n"
    "  --mpi               build: an executable for mpirun, whose ranks share the cores\n"
    "  --platform FILE     map it onto the cores and the mesh that a JSON file describes\n"
    "  --sync=HOW          with --platform: by phases (default), or a thread for each of the "
    "cores\n"
    "  --config FILE       with --platform: this configuration, as --emit=config prints one\n"
    "  --report FILE       run --platform: the simulator's figures, as JSON\n"
    "  --trace FILE        run --platform: a trace for Perfetto\n"
    "  --costs FILE        the times of the nodes that patterns become\n"
    "  --exhaustive        try every placement of a small graph\n"
    "  --measure FILE      run: write the mean time of each of its actors, unfused on one core\n"
    "  --times FILE        map and analyse it with the times that --measure has written\n"
    "  --iterations N      how many a graph without inputs makes (default: 1)\n"
    "  --fft=WHOSE         native, fftw or auto (default), which is native except that run and\n"
    "                      executables leave lengths that are not constants to FFTW\n"
    "  --emit=STAGE        ast, mlir (default), mlir-affine, mlir-llvm, llvm or asm; jit runs;\n"
    "                      for a graph also sdf3 or dot, and with --platform config\n"
    "  --json              analyze: print the report as JSON\n"
    "  --stream            process a causal function a block at a time, as run does by itself\n"
    "                      for pipes and long files; an object then has a state\n"
    "  --block N           run: the most items that a stream gets at a time\n"
    "  --name NAME         build: the name of the C function (default: the stem of OUT)\n"
    "  --depfile FILE      build: list the program and its imports there, as a rule for make\n"
    "  --runtime NAME      build: keep a parameter open although it has a default\n"
    "  --link FILE         a .so, .a, .o or .c file with the code of an extern def; repeatable\n"
    "  --classic           read PROG as a program of DSP-MLIR, whatever its name\n"
    "  --help, --version\n"
    "\n"
    "The flags of DSP-MLIR take one dash or two, and without PROG read standard input:\n"
    "  -emit=STAGE, -opt and -affineOpt (-O1), -canonOpt (-O2), -x=dsp, -x=mlir, -affineIn\n";

typedef enum { EMIT, RUN, BUILD, ANALYZE } Action;

static const char *const actions[] = {[RUN] = "run", [BUILD] = "build", [ANALYZE] = "analyze"};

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

static void print_diagnostic(void *user, const DspoptDiagnostic *diagnostic) {
  (void)user;
  static const char *const severities[] = {"error", "warning", "note", "remark"};
  if (diagnostic->file)
    fprintf(stderr, "%s:%d:%d", diagnostic->file, diagnostic->line, diagnostic->column);
  else
    fputs(tool, stderr);
  fprintf(stderr, ": %s: %s\n%s", severities[diagnostic->severity], diagnostic->message,
          diagnostic->severity == DSPOPT_REMARK ? "" : diagnostic->excerpt);
}

__attribute__((format(printf, 1, 2))) static DspStatus bad_usage(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s: error: ", tool);
  vfprintf(stderr, format, arguments);
  fprintf(stderr, "; see '%s --help'\n", tool);
  va_end(arguments);
  return DSP_BAD_USAGE;
}

static DspStatus set_option(Command *command, const char *option, const char *value) {
  return dspopt_set_option(command->compiler, option, value) ? DSP_OK : DSP_BAD_USAGE;
}

static DspStatus choose_stage(Command *command, const char *option, const char *name) {
  static const char *const stages[] = {"ast", "mlir", "mlir-affine", "mlir-llvm", "llvm",
                                       "asm", "sdf3", "dot",         "config"};
  if (command->action == ANALYZE)
    return bad_usage("--%s does not go with 'analyze'", option);
  if (command->action != EMIT)
    return bad_usage("--%s goes with neither 'run' nor 'build'", option);
  if (strcmp(name, "llvm-hexagonv68") == 0)
    return bad_usage("there is no Hexagon target; --emit=llvm gives code for this machine");
  command->emits_by_running = strcmp(name, "jit") == 0;
  // Like linalg, the dsp dialect works on whole arrays.
  if (command->emits_by_running || strcmp(name, "mlir-linalg") == 0)
    name = "mlir";
  for (DspoptStage stage = DSPOPT_AST; stage < sizeof stages / sizeof stages[0]; stage++) {
    if (strcmp(name, stages[stage]) == 0) {
      command->stage = stage;
      return DSP_OK;
    }
  }
  return bad_usage("there is no stage '%s' to emit", name);
}

// The original's flags add up, in any order, and yield to -O.
static DspStatus imply_level(Command *command, const char *option, const char *value) {
  (void)value;
  command->has_rewrites |= strcmp(option, "canonOpt") == 0;
  return command->has_level ? DSP_OK : set_option(command, "O", command->has_rewrites ? "2" : "1");
}

static DspStatus set_threads(Command *command, const char *option, const char *value) {
  command->has_threads = true;
  return set_option(command, option, value);
}

static DspStatus set_mapping(Command *command, const char *option, const char *value) {
  command->has_mapping = true;
  return set_option(command, option, value);
}

static DspStatus measure(Command *command, const char *option, const char *path) {
  if (command->action != RUN || !path[0])
    return bad_usage("--%s goes with 'run', and needs a file", option);
  command->measures = true;
  dsp_job_measure(command->job, path);
  return set_option(command, "disable", "actor-fusion");
}

static DspStatus set_simulation(Command *command, const char *option, const char *value) {
  command->simulation_option = option;
  return set_option(command, option, value);
}

static DspStatus set_simulation_file(Command *command, const char *option, const char *path) {
  return command->action == RUN && path[0]
             ? set_simulation(command, option, path)
             : bad_usage("--%s goes with 'run', and needs a file", option);
}

static DspStatus choose_json(Command *command, const char *option, const char *value) {
  (void)value;
  command->format = DSPOPT_JSON;
  return command->action == ANALYZE ? DSP_OK : bad_usage("--%s goes with 'analyze'", option);
}

static DspStatus set_build_option(Command *command, const char *option, const char *value) {
  return command->action == BUILD ? set_option(command, option, value)
                                  : bad_usage("--%s goes with 'build'", option);
}

static DspStatus ignore(Command *command, const char *option, const char *value) {
  (void)command, (void)option, (void)value;
  return DSP_OK;
}

typedef struct {
  const char *name;
  DspStatus (*take)(Command *command, const char *option, const char *value);
  bool has_value;
  bool is_original; // one dash will do, and the program may be left out
} Option;

static const Option options[] = {
    {"entry", set_option, .has_value = true},
    {"disable", set_option, .has_value = true},
    {"target", set_option, .has_value = true},
    {"cpu", set_option, .has_value = true},
    {"threads", set_threads, .has_value = true},
    {"cores", set_mapping, .has_value = true},
    {"platform", set_mapping, .has_value = true},
    {"measure", measure, .has_value = true},
    {"costs", set_option, .has_value = true},
    {"times", set_option, .has_value = true},
    {"sync", set_simulation, .has_value = true},
    {"config", set_simulation, .has_value = true},
    {"report", set_simulation_file, .has_value = true},
    {"trace", set_simulation_file, .has_value = true},
    {"exhaustive", set_option, .has_value = false},
    {"fft", set_option, .has_value = true},
    {"name", set_option, .has_value = true},
    {"runtime", set_option, .has_value = true},
    {"link", set_option, .has_value = true},
    {"explain", set_option, .has_value = false},
    {"stream", set_option, .has_value = false},
    {"strict-fp", set_option, .has_value = false},
    {"depfile", set_build_option, .has_value = true},
    {"mpi", set_build_option, .has_value = false},
    {"json", choose_json, .has_value = false},
    {"classic", set_option, .is_original = true},
    {"emit", choose_stage, .has_value = true, .is_original = true},
    {"x", set_option, .has_value = true, .is_original = true},
    {"opt", imply_level, .is_original = true},
    {"affineOpt", imply_level, .is_original = true},
    {"canonOpt", imply_level, .is_original = true},
    {"affineIn", ignore, .is_original = true},
};

static const Option *find_option(const char *word) {
  bool is_long = word[1] == '-';
  const char *name = word + 1 + is_long;
  size_t length = strcspn(name, "=");
  for (size_t i = 0; i < sizeof options / sizeof options[0]; i++)
    if (length == strlen(options[i].name) && strncmp(name, options[i].name, length) == 0 &&
        (is_long || options[i].is_original) && (options[i].has_value || !name[length]))
      return &options[i];
  return NULL;
}

// Takes `--option`, `--option=value` or `--option value`.
static DspStatus take_option(Command *command, int argc, char **argv, int *next) {
  const char *word = argv[(*next)++];
  if (strncmp(word, "-O", 2) == 0) {
    command->has_level = true;
    return set_option(command, "O", word + 2);
  }
  const Option *option = find_option(word);
  if (!option)
    return bad_usage("unknown option '%s'", word);
  command->has_platform |= strcmp(option->name, "platform") == 0;
  command->may_omit_program |= option->is_original;
  const char *equals = strchr(word, '=');
  if (!option->has_value || equals)
    return option->take(command, option->name, equals ? equals + 1 : NULL);
  if (*next == argc)
    return bad_usage("%s needs a value", word);
  return option->take(command, option->name, argv[(*next)++]);
}

static bool has_program_file(const Command *command) {
  return command->program && strcmp(command->program, "-") != 0;
}

static DspStatus complete_command(Command *command) {
  if (!command->program && !command->may_omit_program)
    return bad_usage("no program is given");
  if (!has_program_file(command) && dsp_job_standard_input_count(command->job) > 0)
    return bad_usage("the program and a parameter cannot both be read from standard input");
  if (command->measures && command->has_mapping)
    return bad_usage("--measure runs on one core, so it goes with neither --cores nor --platform");
  if (command->simulation_option && !command->has_platform)
    return bad_usage("--%s needs --platform", command->simulation_option);
  if (command->emits_by_running)
    command->action = RUN;
  int outputs = dsp_job_output_count(command->job);
  if (command->action == BUILD && outputs != 1)
    return bad_usage("'build' needs one -o OUT");
  if ((command->action == EMIT || command->action == ANALYZE) && outputs > 0)
    return bad_usage("-o goes with 'run' or 'build'");
  return command->action == RUN && !command->has_threads ? set_option(command, "threads", "auto")
                                                         : DSP_OK;
}

static DspStatus take_program(Command *command, const char *word) {
  if (command->program)
    return bad_usage("'%s' follows the program '%s', but is not NAME=VALUE", word,
                     command->program);
  command->program = word;
  return DSP_OK;
}

static DspStatus read_command(Command *command, int argc, char **argv) {
  int next = 1;
  for (Action action = RUN; argc > 1 && action < sizeof actions / sizeof actions[0]; action++)
    if (strcmp(argv[1], actions[action]) == 0)
      command->action = action;
  next += command->action != EMIT;
  bool takes_options = true;
  while (next < argc) {
    int before = next;
    if (takes_options && strcmp(argv[next], "--") == 0) {
      takes_options = false;
      next++;
      continue;
    }
    // After "--" the program comes first, even if its name looks like NAME=VALUE.
    bool may_be_value = takes_options || (command->program && argv[next][0] != '-');
    DspStatus status =
        may_be_value ? dsp_job_take_argument(command->job, argc, argv, &next) : DSP_OK;
    command->has_values |= next > before && argv[before][0] != '-';
    if (status == DSP_OK && next == before)
      status = takes_options && argv[next][0] == '-' && argv[next][1]
                   ? take_option(command, argc, argv, &next)
                   : take_program(command, argv[next++]);
    if (status != DSP_OK)
      return status;
  }
  return complete_command(command);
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
      return printf("%s %s\n", tool, dspopt_version()), true;
  }
  return false;
}

int main(int argc, char **argv) {
  if (answer_question(argc, argv))
    return DSP_OK;
  Command command = {.job = dsp_job_create(tool), .stage = DSPOPT_MLIR};
  if (!command.job)
    return DSP_BAD_INPUT;
  command.compiler = dspopt_create(print_diagnostic, NULL);
  DspStatus status = argc > 1 && strcmp(argv[1], "doc") == 0 ? document(&command, argc, argv)
                                                             : compile(&command, argc, argv);
  if (status == DSP_OK && (fflush(stdout) != 0 || ferror(stdout))) {
    fprintf(stderr, "%s: error: cannot write standard output: %s\n", tool, strerror(errno));
    status = DSP_BAD_INPUT;
  }
  dsp_job_destroy(command.job);
  dspopt_destroy(command.compiler);
  return (int)status;
}
