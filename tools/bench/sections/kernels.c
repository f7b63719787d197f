// The small kernels of examples/kernels, against the same loops in C and against Eigen. A call
// takes nanoseconds, so all contenders have one interface and are called by one loop.
#include "tools/bench/peers/kernels.h"
#include "tools/bench/compiled.h"
#include "tools/bench/files.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/process.h"
#include "tools/bench/report.h"
#include "tools/bench/sections/sections.h"
#include "tools/bench/table.h"

#define FIXED_C "fixed C"
#define OPEN_C "open C"
#define EIGEN "Eigen"
#define EXPERT "intrinsics"

enum { MAX_INPUTS = 7, MAX_RESULTS = 2, CALLS_PER_BATCH = 1024 };
enum { MAX_COMPILE_SECONDS = 2, MAX_COMPILE_MEGABYTES = 500 };
// The arrays lie side by side, so that none shares the low bits of its address with another.
enum { FLOATS_PER_LINE = 16, FLOATS_PER_PAGE = 1024 };

typedef struct {
  const char *label, *file, *entry;
  int sizes[4];
  int inputs[MAX_INPUTS], results[MAX_RESULTS]; // their lengths in floats
  int products;
  Function *fixed, *open, *eigen, *lazy;
} Kernel;

#define PEER(name) ((Function *)(name))
#define CONVOLUTION(a, b, c, d)                                                                    \
  {"convolution-" #a "x" #b "-" #c "x" #d,                                                         \
   "convolution",                                                                                  \
   "convolution_" #a "x" #b "_" #c "x" #d,                                                         \
   {a, b, c, d},                                                                                   \
   {(a) * (b), (c) * (d)},                                                                         \
   {((a) + (c) - 1) * ((b) + (d) - 1)},                                                            \
   (a) * (b) * (c) * (d),                                                                          \
   PEER(fixed_convolution_##a##_##b##_##c##_##d),                                                  \
   PEER(open_convolution),                                                                         \
   NULL,                                                                                           \
   NULL},
#define PRODUCT(m, k, n)                                                                           \
  {"product-" #m "x" #k "-" #k "x" #n,                                                             \
   "product",                                                                                      \
   "product_" #m "x" #k "_" #k "x" #n,                                                             \
   {m, k, n},                                                                                      \
   {(m) * (k), (k) * (n)},                                                                         \
   {(m) * (n)},                                                                                    \
   (m) * (k) * (n),                                                                                \
   PEER(fixed_product_##m##_##k##_##n),                                                            \
   PEER(open_product),                                                                             \
   PEER(eigen_product_##m##_##k##_##n),                                                            \
   PEER(lazy_product_##m##_##k##_##n)},

// clang-format off
static const Kernel KERNELS[] = {
    CONVOLUTIONS(CONVOLUTION)
    PRODUCTS(PRODUCT)
    {"quaternion", "quaternion", "main", {0}, {4, 3, 4, 3}, {4, 3}, 34,
     PEER(fixed_quaternion), NULL, PEER(eigen_quaternion), NULL},
    {"qr-3x3", "qr", "qr_3x3", {3}, {9}, {9, 9}, 62,
     PEER(fixed_qr_3), PEER(open_qr), PEER(eigen_qr_3), NULL},
    {"qr-4x4", "qr", "qr_4x4", {4}, {16}, {16, 16}, 142,
     PEER(fixed_qr_4), PEER(open_qr), PEER(eigen_qr_4), NULL},
    {"complex-4x4", "complex_product", "main", {4}, {32, 8}, {8}, 64,
     PEER(fixed_complex_product), PEER(open_complex_product), PEER(eigen_complex_product), NULL},
    {"kalman", "kalman", "main", {4}, {4, 16, 16, 16, 8, 4, 2}, {4, 16}, 290,
     PEER(fixed_kalman), PEER(open_kalman), PEER(eigen_kalman), NULL},
};
// clang-format on

typedef struct {
  Function *function;
  float *arrays[MAX_INPUTS + MAX_RESULTS];
  int count;
  const int *last; // our work area, or a peer's sizes
} Call;

static int call_repeatedly(const Call *stored, int times) {
  Call call = *stored;
  float *const *x = call.arrays;
  int status = 0;
  if (call.count == MAX_INPUTS + MAX_RESULTS)
    for (int i = 0; i < times; i++)
      status = ((Kalman *)call.function)(x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7], x[8],
                                         call.last);
  else if (call.count > 3)
    for (int i = 0; i < times; i++)
      status = ((Motion *)call.function)(x[0], x[1], x[2], x[3], x[4], x[5], call.last);
  else
    for (int i = 0; i < times; i++)
      status = ((Binary *)call.function)(x[0], x[1], x[2], call.last);
  return status;
}

static int call_once(Contender *self) {
  return call_repeatedly(self->state, 1);
}

static double seconds_per_call(const Contender *self, double duration) {
  double start = wall_clock();
  double elapsed = 0;
  double calls = 0;
  while (elapsed < duration) {
    call_repeatedly(self->state, CALLS_PER_BATCH);
    calls += CALLS_PER_BATCH;
    elapsed = wall_clock() - start;
  }
  return elapsed / calls;
}

static float *next_array(Call *call, float **room, int length) {
  call->arrays[call->count++] = *room;
  *room += (ptrdiff_t)(length + FLOATS_PER_LINE - 1) / FLOATS_PER_LINE * FLOATS_PER_LINE;
  return call->arrays[call->count - 1];
}

static Contender caller(Scope *scope, const Kernel *kernel, const char *name, Function *function,
                        const int *last) {
  Call *call = scope_allocate(scope, 1, sizeof *call);
  *call = (Call){.function = function, .last = last};
  Contender contender = {.name = name,
                         .run = function ? call_once : NULL,
                         .seconds_per_run = seconds_per_call,
                         .state = call};
  float *room = make_noise(scope, FLOATS_PER_PAGE, F32, 1).data;
  for (int i = 0; i < MAX_INPUTS && kernel->inputs[i]; i++)
    next_array(call, &room, kernel->inputs[i]);
  for (int i = 0; i < MAX_RESULTS && kernel->results[i]; i++)
    contender.outputs[i] =
        (Signal){next_array(call, &room, kernel->results[i]), (size_t)kernel->results[i], F32};
  return contender;
}

static Contender ours(Scope *scope, const Kernel *kernel, Invocation *invocation) {
  const char *directory = make_directory(scope);
  const char *source = scope_format(scope, "examples/kernels/%s.dsp", kernel->file);
  const char *path = directory ? scope_format(scope, "%s/kernel.so", directory) : NULL;
  bool is_built = path && run_command(scope,
                                      WORDS(BENCH_COMPILER, "build", source, "--entry",
                                            kernel->entry, "-o", path),
                                      invocation);
  void *library = is_built ? load_library(scope, path) : NULL;
  Function *entry = NULL;
  Function *work_size = NULL;
  if (!library || !find_function(library, "kernel", &entry) ||
      !find_function(library, "kernel_work_size", &work_size))
    return (Contender){0};
  return caller(scope, kernel, OURS, entry,
                scope_allocate(scope, ((size_t (*)(void))work_size)(), 1));
}

static const char *describe(Scope *scope, const Kernel *kernel, Contender contender,
                            Invocation build) {
  Contender peak = fma_peak(scope);
  double least = 2 * kernel->products * fastest_of(&peak, 1).seconds / fma_peak_operations();
  double megabytes = build.peak_bytes / 1e6;
  return scope_format(
      scope, "%3.0f%% of peak; built in %.2f s and %.0f MB: %s",
      100 * least / fastest_of(&contender, 1).seconds, build.seconds, megabytes,
      verdict(build.seconds < MAX_COMPILE_SECONDS && megabytes < MAX_COMPILE_MEGABYTES));
}

static void line_up(Race *race, const void *subject) {
  const Kernel *kernel = subject;
  Scope *scope = race->scope;
  enter(race, caller(scope, kernel, FIXED_C, kernel->fixed, kernel->sizes));
  Contender eigen[] = {
      caller(scope, kernel, EIGEN, kernel->eigen, kernel->sizes),
      as_variant(caller(scope, kernel, EIGEN, kernel->lazy, kernel->sizes), "lazy")};
  if (kernel->eigen)
    enter(race, fastest_of(eigen, kernel->lazy ? 2 : 1));
  if (kernel->open)
    enter(race, caller(scope, kernel, OPEN_C, kernel->open, kernel->sizes));
  Invocation build = {0};
  race->note = describe(scope, kernel, *enter(race, ours(scope, kernel, &build)), build);
}

static void line_up_expert(Race *race, const void *subject) {
  Invocation build = {0};
  enter(race, caller(race->scope, subject, EXPERT, PEER(EXPERT_PRODUCT), NULL));
  enter(race, ours(race->scope, subject, &build));
}

bool bench_kernels(Options options) {
  Table table = {
      .options = options,
      .caption = "The C loops have their sizes fixed at compile time, or open until run time. The "
                 "peak is that of\n"
                 "fused multiply-adds. A build may take 2 s and 500 MB.",
      .unit = NANOSECONDS_PER_RUN,
      .columns = {OURS, FIXED_C, EIGEN, OPEN_C},
      .rivals = 2,
      .row_target = 0.95,
      .mean_target = 2,
  };
  for (size_t i = 0; i < COUNT_OF(KERNELS); i++)
    table_row(&table, line_up, &KERNELS[i], "%s", KERNELS[i].label);
  bool has_results = table_end(&table);

  Table expert = {
      .options = options,
      .caption = "Against a product that is written by hand.",
      .unit = NANOSECONDS_PER_RUN,
      .columns = {OURS, EXPERT},
      .rivals = 1,
      .row_target = 1 / 1.1,
  };
  for (size_t i = 0; EXPERT_PRODUCT && i < COUNT_OF(KERNELS); i++)
    if (KERNELS[i].fixed == PEER(fixed_product_2_3_3))
      table_row(&expert, line_up_expert, &KERNELS[i], "%s", KERNELS[i].label);
  return table_end(&expert) && has_results;
}
