// The options of a compiler.
#include "lib/api/compiler.h"

#include "dialect/support/containers.h"
#include "lib/backend/link.h"

#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>

static bool disable(DspoptCompiler *compiler, const char *name) {
  Optimization optimization;
  if (optimization_named(name, &optimization)) {
    compiler->settings.disabled |= UINT64_C(1) << optimization;
    return true;
  }
  const char *names = optimization_name(0);
  for (int i = 1; i < OPTIMIZATION_COUNT; i++)
    names = arena_format(&compiler->arena, "%s, %s", names, optimization_name((Optimization)i));
  return refuse(compiler, "there is no optimisation '%s' to disable; there are %s", name, names);
}

static bool keep_open(DspoptCompiler *compiler, const char *name) {
  arrput(compiler->runtime, name);
  return true;
}

static bool add_linked(DspoptCompiler *compiler, const char *path) {
  char *real = realpath(path, NULL);
  if (!real)
    return refuse(compiler, "cannot link '%s': %s", path, strerror(errno));
  arrput(compiler->linked, arena_format(&compiler->arena, "%s", real));
  free(real);
  return true;
}

static bool for_each_name(DspoptCompiler *compiler, char *list,
                          bool (*take)(DspoptCompiler *, const char *)) {
  char *rest = NULL;
  for (char *name = strtok_r(list, ",", &rest); name; name = strtok_r(NULL, ",", &rest))
    if (!take(compiler, name))
      return false;
  return true;
}

static bool set_level(DspoptCompiler *compiler, const char *level) {
  if (level[0] < '0' || level[0] > '2' || level[1])
    return refuse(compiler, "the optimisation level is -O0, -O1 or -O2, not -O%s", level);
  compiler->settings.level = level[0] - '0';
  return true;
}

static bool set_processor(DspoptCompiler *compiler, Processor processor) {
  const char *problem = processor_problem(&compiler->arena, processor);
  if (problem)
    return refuse(compiler, "%s", problem);
  compiler->processor = processor;
  LLVMTargetMachineRef machine = create_machine(processor, 0);
  bool lacks_doubles = describe_machine(machine).lacks_doubles;
  LLVMDisposeTargetMachine(machine);
  if (lacks_doubles != compiler->program.lacks_doubles)
    forget_entry_function(compiler);
  compiler->program.lacks_doubles = lacks_doubles;
  return true;
}

// Those that this process may run on.
static int count_cores(void) {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

static bool set_threads(DspoptCompiler *compiler, const char *text) {
  enum { MAX_THREADS = 256 };
  char *end = NULL;
  long count = strtol(text, &end, 10);
  if (strcmp(text, "auto") == 0)
    count = count_cores() < MAX_THREADS ? count_cores() : MAX_THREADS;
  else if (*end || count < 1 || count > MAX_THREADS)
    return refuse(compiler, "--threads takes a number from 1 to %d or 'auto', not '%s'",
                  MAX_THREADS, text);
  compiler->settings.threads = (int)count;
  return true;
}

static bool set_cores(DspoptCompiler *compiler, const char *count) {
  enum { MAX_CORES = 256 };
  char *end = NULL;
  long cores = strtol(count, &end, 10);
  if (*end || cores < 1 || cores > MAX_CORES)
    return refuse(compiler, "--cores takes a number from 1 to %d, not '%s'", MAX_CORES, count);
  compiler->settings.cores = (int)cores;
  return true;
}

static bool use_mpi(DspoptCompiler *compiler) {
  compiler->uses_mpi = can_link_mpi();
  return compiler->uses_mpi ||
         refuse(compiler, "--mpi needs Open MPI, and this dsp-opt was built without it; install "
                          "libopenmpi-dev and build it again");
}

static bool read_given(DspoptCompiler *compiler, const char *path, GivenFile *file) {
  const char *problem = NULL;
  const Source *source = source_from_file(&compiler->arena, path, &problem);
  if (!source)
    return refuse(compiler, "cannot read '%s': %s", path, problem);
  arrput(compiler->diagnostics.sources, source);
  *file = (GivenFile){source->name, source->text};
  return true;
}

static bool set_fft(DspoptCompiler *compiler, const char *name) {
  static const char *const names[] = {
      [FFT_NATIVE] = "native", [FFT_AUTO] = "auto", [FFT_FFTW] = "fftw"};
  for (int i = 0; i < COUNT_OF(names); i++) {
    if (strcmp(name, names[i]) == 0) {
      compiler->settings.fft = (FftChoice)i;
      return true;
    }
  }
  return refuse(compiler, "--fft takes auto, native or fftw, not '%s'", name);
}

static bool set_input(DspoptCompiler *compiler, const char *kind) {
  if (strcmp(kind, "dsp") != 0 && strcmp(kind, "mlir") != 0)
    return refuse(compiler, "the kind of input is -x=dsp or -x=mlir, not -x=%s", kind);
  compiler->input = strcmp(kind, "dsp") == 0 ? INPUT_SOURCE : INPUT_IR;
  return true;
}

bool dspopt_set_option(DspoptCompiler *compiler, const char *option, const char *value) {
  if (!is_given(compiler, option, "option"))
    return false;
  char *kept = value ? arena_format(&compiler->arena, "%s", value) : NULL;
  if (compiler->source && (strcmp(option, "classic") == 0 || strcmp(option, "x") == 0))
    return refuse(compiler, "the option '%s' must be set before the program is loaded", option);
  if ((compiler->settings.cores && strcmp(option, "platform") == 0) ||
      (compiler->settings.platform.text && strcmp(option, "cores") == 0))
    return refuse(compiler, "a platform has its own cores, so --platform does not go with --cores");
  if (!kept && strcmp(option, "classic") == 0)
    compiler->is_classic = true;
  else if (!kept && strcmp(option, "explain") == 0)
    compiler->explains = true;
  else if (!kept && strcmp(option, "stream") == 0)
    compiler->streams = true;
  else if (!kept && strcmp(option, "strict-fp") == 0)
    compiler->settings.strict_fp = true;
  else if (!kept && strcmp(option, "mpi") == 0)
    return use_mpi(compiler);
  else if (!kept && strcmp(option, "exhaustive") == 0)
    compiler->settings.is_exhaustive = true;
  else if (kept && strcmp(option, "entry") == 0)
    choose_entry(compiler, kept);
  else if (kept && strcmp(option, "depfile") == 0)
    compiler->depfile = kept;
  else if (kept && strcmp(option, "name") == 0)
    compiler->name = kept;
  else if (kept && strcmp(option, "O") == 0)
    return set_level(compiler, kept);
  else if (kept && strcmp(option, "x") == 0)
    return set_input(compiler, kept);
  else if (kept && strcmp(option, "cpu") == 0)
    return set_processor(compiler, (Processor){compiler->processor.triple, kept});
  else if (kept && strcmp(option, "target") == 0)
    return set_processor(compiler, (Processor){kept, compiler->processor.cpu});
  else if (kept && strcmp(option, "threads") == 0)
    return set_threads(compiler, kept);
  else if (kept && strcmp(option, "cores") == 0)
    return set_cores(compiler, kept);
  else if (kept && strcmp(option, "platform") == 0)
    return read_given(compiler, kept, &compiler->settings.platform);
  else if (kept && strcmp(option, "costs") == 0)
    return read_given(compiler, kept, &compiler->settings.costs);
  else if (kept && strcmp(option, "times") == 0)
    return read_given(compiler, kept, &compiler->settings.times);
  else if (kept && strcmp(option, "config") == 0)
    return read_given(compiler, kept, &compiler->simulation.config);
  else if (kept && strcmp(option, "sync") == 0)
    return choose_sync(compiler, kept);
  else if (kept && strcmp(option, "report") == 0)
    compiler->simulation.report = kept;
  else if (kept && strcmp(option, "trace") == 0)
    compiler->simulation.trace = kept;
  else if (kept && strcmp(option, "fft") == 0)
    return set_fft(compiler, kept);
  else if (kept && strcmp(option, "link") == 0)
    return add_linked(compiler, kept);
  else if (kept && strcmp(option, "disable") == 0)
    return for_each_name(compiler, kept, disable);
  else if (kept && strcmp(option, "runtime") == 0)
    return for_each_name(compiler, kept, keep_open);
  else
    return refuse(compiler, "there is no option '%s' %s a value", option,
                  kept ? "with" : "without");
  return true;
}
