// Builds a program as a shared library, loads it, and adapts its interface to that of a contender.
#include "tools/bench/compiled.h"

#include "tools/bench/files.h"
#include "tools/bench/process.h"

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

// Each library's symbols stay local to it, so all can have the same name.
#define NAME "kernel"

typedef struct {
  Signature signature;
  const char *remarks;
  void *library;
  Function *entry;
  void *work;
  Signal desired;
  struct {
    Function *init, *flush, *status, *max_output; // `entry` is process, and `work` the state
    size_t block;
  } stream;
} Compiled;

// The loader knows a library by its path, so each build has its own directory.
static const char *build(Scope *scope, const Workload *workload, const char *arguments,
                         const char *ending, Invocation *invocation) {
  const char *directory = workload->path ? make_directory(scope) : NULL;
  if (!directory)
    return NULL;
  const char *product = scope_format(scope, "%s/" NAME "%s", directory, ending);
  const char *const *command =
      with_words(scope, WORDS(BENCH_COMPILER, "build", workload->path, "-o", product), arguments);
  if (workload->signature == DESIGN)
    command = with_words(scope, command, "--runtime taps --runtime cutoff");
  return run_command(scope, command, invocation) ? product : NULL;
}

double seconds_to_compile(Scope *scope, const Workload *workload) {
  Invocation invocation;
  return build(scope, workload, "", ".o", &invocation) ? invocation.seconds : NAN;
}

// The size functions take the run-time dimensions and the open scalars.
static bool query_size(const Compiled *compiled, const char *name, Signal input, size_t *size) {
  Function *query = NULL;
  if (!find_function(compiled->library, name, &query))
    return false;
  switch (compiled->signature) {
  case THIRDS_TO_SIGNAL:
  case THIRDS_TO_TWO_SIGNALS:
  case FIXED_TO_SIGNAL: *size = ((size_t (*)(void))query)(); break;
  case TWO_SIGNALS_TO_SIGNAL:
    *size = ((size_t (*)(size_t, size_t))query)(input.length, input.length);
    break;
  case DESIGN:
    *size = ((size_t (*)(int64_t, double))query)((int64_t)design_taps(input), DESIGN_CUTOFF_HZ);
    break;
  default: *size = ((size_t (*)(size_t))query)(input.length);
  }
  return true;
}

static int call_entry(Contender *self) {
  typedef int Fixed(const void *, void *, void *);
  typedef int Filter(const void *, size_t, void *, void *);
  typedef int Splitter(const void *, size_t, void *, void *, void *);
  typedef int Detector(const void *, size_t, void *, void *, size_t *, void *, void *);
  typedef int Combiner(const void *, size_t, const void *, size_t, void *, void *);
  typedef int Triple(const void *, const void *, const void *, void *, void *);
  typedef int TripleSplitter(const void *, const void *, const void *, void *, void *, void *);
  typedef int Designer(int64_t, double, void *, void *);

  const Compiled *compiled = self->state;
  Function *entry = compiled->entry;
  const char *x = self->input.data;
  size_t third = bytes_of(self->input) / 3;
  size_t n = self->input.length;
  Signal *y = self->outputs;
  void *work = compiled->work;
  switch (compiled->signature) {
  case FIXED_TO_SIGNAL: return ((Fixed *)entry)(x, y[0].data, work);
  case SIGNAL_TO_TWO_SIGNALS: return ((Splitter *)entry)(x, n, y[0].data, y[1].data, work);
  case SIGNAL_TO_EVENTS:
    return ((Detector *)entry)(x, n, y[0].data, y[1].data, &y[1].length, y[2].data, work);
  case TWO_SIGNALS_TO_SIGNAL:
    return ((Combiner *)entry)(x, n, compiled->desired.data, n, y[0].data, work);
  case THIRDS_TO_SIGNAL: return ((Triple *)entry)(x, x + third, x + (2 * third), y[0].data, work);
  case THIRDS_TO_TWO_SIGNALS:
    return ((TripleSplitter *)entry)(x, x + third, x + (2 * third), y[0].data, y[1].data, work);
  case DESIGN:
    return ((Designer *)entry)((int64_t)design_taps(self->input), DESIGN_CUTOFF_HZ, y[0].data,
                               work);
  default: return ((Filter *)entry)(x, n, y[0].data, work);
  }
}

static size_t count_results(Signature signature) {
  bool has_two = signature == SIGNAL_TO_TWO_SIGNALS || signature == THIRDS_TO_TWO_SIGNALS;
  return signature == SIGNAL_TO_EVENTS ? 3 : has_two ? 2 : 1;
}

static bool allocate(Scope *scope, const Workload *workload, Contender *contender) {
  Compiled *compiled = contender->state;
  size_t size = 0;
  if (!query_size(compiled, NAME "_work_size", contender->input, &size))
    return false;
  compiled->work = scope_allocate(scope, size, 1);
  size_t count = count_results(workload->signature);
  for (size_t i = 0; i < count; i++) {
    const char *query =
        count == 1 ? NAME "_result_len" : scope_format(scope, NAME "_result%zu_len", i);
    size = 1;
    if (workload->signature != SIGNAL_TO_SCALAR &&
        !query_size(compiled, query, contender->input, &size))
      return false;
    contender->outputs[i] = make_zeros(scope, size, workload->results[i]);
  }
  if (workload->signature == TWO_SIGNALS_TO_SIGNAL)
    compiled->desired = make_desired(scope, contender->input);
  return true;
}

static Compiled *load(Scope *scope, const Workload *workload, const char *arguments) {
  Compiled *compiled = scope_allocate(scope, 1, sizeof *compiled);
  Invocation invocation = {.messages = ""};
  const char *path =
      build(scope, workload, scope_format(scope, "--explain %s", arguments), ".so", &invocation);
  compiled->signature = workload->signature;
  compiled->remarks = invocation.messages;
  compiled->library = path ? load_library(scope, path) : NULL;
  return compiled;
}

Contender compile(Scope *scope, const Workload *workload, const char *arguments, Signal input) {
  Compiled *compiled = load(scope, workload, arguments);
  Contender contender = {.name = OURS, .state = compiled, .input = input};
  if (compiled->library && find_function(compiled->library, NAME, &compiled->entry) &&
      allocate(scope, workload, &contender))
    contender.run = call_entry;
  return contender;
}

static int run_stream(Contender *self) {
  typedef size_t Process(void *, const void *, size_t, void *);

  const Compiled *compiled = self->state;
  void *state = compiled->work;
  Signal *y = self->outputs;
  size_t input_size = bytes_of((Signal){.length = 1, .element = self->input.element});
  size_t output_size = bytes_of((Signal){.length = 1, .element = y->element});
  const char *next = self->input.data;
  char *end = y->data;
  ((void (*)(void *))compiled->stream.init)(state);
  for (size_t left = self->input.length; left > 0;) {
    size_t count = left < compiled->stream.block ? left : compiled->stream.block;
    end += output_size * ((Process *)compiled->entry)(state, next, count, end);
    next += input_size * count;
    left -= count;
  }
  end += output_size * ((size_t (*)(void *, void *))compiled->stream.flush)(state, end);
  y->length = (size_t)(end - (char *)y->data) / output_size;
  int status = ((int (*)(const void *))compiled->stream.status)(state);
  return status < 0 ? status : 0;
}

Contender compile_stream(Scope *scope, const Workload *workload, const char *arguments,
                         Signal input, size_t block) {
  Compiled *compiled = load(scope, workload, scope_format(scope, "--stream %s", arguments));
  Contender contender = {.name = OURS, .state = compiled, .input = input};
  void *library = compiled->library;
  Function *state_size = NULL;
  if (!library || !find_function(library, NAME "_state_size", &state_size) ||
      !find_function(library, NAME "_max_output", &compiled->stream.max_output) ||
      !find_function(library, NAME "_init", &compiled->stream.init) ||
      !find_function(library, NAME "_process", &compiled->entry) ||
      !find_function(library, NAME "_flush", &compiled->stream.flush) ||
      !find_function(library, NAME "_status", &compiled->stream.status))
    return contender;
  compiled->stream.block = block;
  compiled->work = scope_allocate(scope, ((size_t (*)(void))state_size)(), 1);
  contender.outputs[0].element = workload->results[0];
  contender.run = run_stream;
  return with_input(scope, contender, input);
}

Contender with_input(Scope *scope, Contender stream, Signal input) {
  if (!stream.run)
    return stream;
  const Compiled *compiled = stream.state;
  size_t (*room_for)(size_t) = (size_t (*)(size_t))compiled->stream.max_output;
  stream.input = input;
  stream.outputs[0] = make_zeros(scope, room_for(input.length) + room_for(compiled->stream.block),
                                 stream.outputs[0].element);
  return stream;
}

void set_desired(Contender *compiled, Signal desired) {
  ((Compiled *)compiled->state)->desired = desired;
}

bool has_fired(const Contender *compiled, const char *optimisation) {
  char remark[64];
  snprintf(remark, sizeof remark, "remark: [%s]", optimisation);
  return strstr(((const Compiled *)compiled->state)->remarks, remark) != NULL;
}
