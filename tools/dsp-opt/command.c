#include "tools/dsp-opt/command.h"

#include <stdarg.h>
#include <string.h>

static const char *const actions[] = {[RUN] = "run", [BUILD] = "build", [ANALYZE] = "analyze"};

DspStatus bad_usage(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fprintf(stderr, "%s: error: ", TOOL);
  vfprintf(stderr, format, arguments);
  fprintf(stderr, "; see '%s --help'\n", TOOL);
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

bool has_program_file(const Command *command) {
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

DspStatus read_command(Command *command, int argc, char **argv) {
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
