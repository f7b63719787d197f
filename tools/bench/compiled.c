// Builds a program as a shared library, loads it, and adapts its interface to that of a contender.
#include "tools/bench/compiled.h"

#include "tools/bench/process.h"
#include "tools/bench/report.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// Each library's symbols stay local to it, so all can have the same name.
#define NAME "kernel"

// Stands for any function: each is cast to the type that its workload's signature gives it.
typedef void Function(void);

struct Compiled {
  Signature signature;
  const char *remarks;
  Function *entry;
  Function *work_size;
  Function *result_lengths[MAX_OUTPUTS]; // NULL for a scalar result and for an absent one
};

typedef struct {
  const Compiled *compiled;
  void *work;
} Call;

static void close_library(void *library) {
  dlclose(library);
}

static bool find(void *library, const char *name, Function **function) {
  void *address = dlsym(library, name);
  memcpy(function, &address, sizeof address);
  return address || fail("%s", dlerror());
}

static bool find_result_lengths(void *library, Compiled *compiled) {
  Function **lengths = compiled->result_lengths;
  switch (compiled->signature) {
  case SIGNAL_TO_SCALAR: return true;
  case SIGNAL_TO_TWO_SIGNALS:
    return find(library, NAME "_result0_len", &lengths[0]) &&
           find(library, NAME "_result1_len", &lengths[1]);
  default: return find(library, NAME "_result_len", &lengths[0]);
  }
}

static bool load(Scope *scope, const char *path, Compiled *compiled) {
  void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return fail("%s", dlerror());
  scope_defer(scope, close_library, library);
  return find(library, NAME, &compiled->entry) &&
         find(library, NAME "_work_size", &compiled->work_size) &&
         find_result_lengths(library, compiled);
}

static void remove_build(void *directory) {
  Scope scope = {0};
  unlink(scope_format(&scope, "%s/" NAME ".so", (const char *)directory));
  unlink(scope_format(&scope, "%s/" NAME ".h", (const char *)directory));
  rmdir(directory);
  scope_close(&scope);
}

const Compiled *compile(Scope *scope, const Workload *workload, const char *argument) {
  // The loader knows a library by its path, so each needs its own.
  char *directory = scope_format(scope, "%s/build-XXXXXX", BENCH_SCRATCH);
  if (!mkdtemp(directory)) {
    perror(directory);
    return NULL;
  }
  scope_defer(scope, remove_build, directory);

  const char *library = scope_format(scope, "%s/" NAME ".so", directory);
  const char *closed[] = {"build", workload->path, argument, "--explain", "-o", library, NULL};
  const char *open[] = {"build",     workload->path, argument,    "--explain", "-o", library,
                        "--runtime", "taps",         "--runtime", "cutoff",    NULL};
  Invocation build;
  if (!run_compiler(scope, workload->signature == DESIGN ? open : closed, &build))
    return NULL;

  Compiled *compiled = scope_allocate(scope, 1, sizeof *compiled);
  compiled->signature = workload->signature;
  compiled->remarks = build.messages;
  return load(scope, library, compiled) ? compiled : NULL;
}

bool has_fired(const Compiled *compiled, const char *optimisation) {
  char remark[64];
  snprintf(remark, sizeof remark, "remark: [%s]", optimisation);
  return strstr(compiled->remarks, remark) != NULL;
}

// The size functions take the run-time dimensions and the open scalars.
static size_t query_size(Function *function, Signature signature, Input input) {
  switch (signature) {
  case DESIGN:
    return ((size_t (*)(int64_t, double))function)((int64_t)design_taps(input), DESIGN_CUTOFF_HZ);
  case TWO_SIGNALS_TO_SIGNAL:
    return ((size_t (*)(size_t, size_t))function)(input.length, input.length);
  default: return ((size_t (*)(size_t))function)(input.length);
  }
}

static int call_entry(const Contender *self) {
  typedef int Filter(const float *, size_t, float *, void *);
  typedef int Splitter(const float *, size_t, float *, float *, void *);
  typedef int Combiner(const float *, size_t, const float *, size_t, float *, void *);
  typedef int Designer(int64_t, double, double *, void *);

  const Call *call = self->state;
  Function *entry = call->compiled->entry;
  Input in = self->input;
  void *result = self->outputs[0].data;
  switch (call->compiled->signature) {
  case SIGNAL_TO_TWO_SIGNALS:
    return ((Splitter *)entry)(in.signal, in.length, result, self->outputs[1].data, call->work);
  case TWO_SIGNALS_TO_SIGNAL:
    return ((Combiner *)entry)(in.signal, in.length, in.desired, in.length, result, call->work);
  case DESIGN:
    return ((Designer *)entry)((int64_t)design_taps(in), DESIGN_CUTOFF_HZ, result, call->work);
  default: return ((Filter *)entry)(in.signal, in.length, result, call->work);
  }
}

Contender compiled_contender(Scope *scope, const Compiled *compiled, const char *name,
                             Input input) {
  Signature signature = compiled->signature;
  Call *call = scope_allocate(scope, 1, sizeof *call);
  call->compiled = compiled;
  call->work = scope_allocate(scope, query_size(compiled->work_size, signature, input), 1);

  Contender contender = {.name = name, .run = call_entry, .state = call, .input = input};
  if (signature == SIGNAL_TO_SCALAR)
    contender.outputs[0] = make_output(scope, 1, false);
  for (size_t i = 0; i < MAX_OUTPUTS && compiled->result_lengths[i]; i++) {
    size_t length = query_size(compiled->result_lengths[i], signature, input);
    contender.outputs[i] = make_output(scope, length, signature == DESIGN);
  }
  return contender;
}
