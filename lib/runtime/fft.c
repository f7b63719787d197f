// Transforms through FFTW, with a cache of plans. Users' objects link a private copy of this file,
// so it uses nothing else of the runtime. The two precisions share no data, so that an object that
// uses one does not need the other's library.
#include "lib/runtime/support.h"

#include <fftw3.h>
#include <limits.h>
#include <pthread.h>

// FFTW's planner is global and not thread-safe. The lock is weak so that all copies of this file in
// a process share one. It guards the caches too; plans execute outside it.
__attribute__((weak, visibility("default"))) pthread_mutex_t dsp_fftw_lock =
    PTHREAD_MUTEX_INITIALIZER;

// Enough for the sizes of one program; each plan holds tables about as large as its transform.
enum { CACHE_SIZE = 16 };

// All that must be equal for a plan to serve other arrays.
typedef struct {
  DspTransform transform;
  int64_t n;
  int64_t batch;
  int in_alignment;
  int out_alignment;
} Problem;

typedef struct {
  Problem problem;
  void *plan;        // NULL in an empty entry
  int users;         // threads that are executing the plan
  uint64_t last_use; // 0 in an empty entry
} Entry;

typedef struct {
  Entry entries[CACHE_SIZE];
  uint64_t clock;
} Cache;

typedef struct {
  int (*alignment_of)(void *data);
  void *(*plan)(const Problem *problem, void *in, void *out);
  void (*execute)(DspTransform transform, void *plan, void *in, void *out);
  void (*destroy)(void *plan);
  Cache *cache;
} Precision;

static fftw_iodim64 rows_of(const Problem *problem) {
  int64_t bins = (problem->n / 2) + 1;
  return (fftw_iodim64){.n = problem->batch,
                        .is = problem->transform == DSP_IRFFT ? bins : problem->n,
                        .os = problem->transform == DSP_RFFT ? bins : problem->n};
}

// FFTW drops a batch of 1 from the problem, which leaves that of its basic interface, so the host's
// wisdom applies. FFTW_ESTIMATE does not touch the arrays.
#define DEFINE_PRECISION(name, fftw)                                                               \
  static int name##_alignment_of(void *data) {                                                     \
    return fftw##_alignment_of(data);                                                              \
  }                                                                                                \
  static void *name##_plan(const Problem *problem, void *in, void *out) {                          \
    fftw_iodim64 points = {.n = problem->n, .is = 1, .os = 1};                                     \
    fftw_iodim64 rows = rows_of(problem);                                                          \
    if (problem->transform == DSP_RFFT)                                                            \
      return fftw##_plan_guru64_dft_r2c(1, &points, 1, &rows, in, out, FFTW_ESTIMATE);             \
    if (problem->transform == DSP_IRFFT)                                                           \
      return fftw##_plan_guru64_dft_c2r(1, &points, 1, &rows, in, out, FFTW_ESTIMATE);             \
    int sign = problem->transform == DSP_FFT ? FFTW_FORWARD : FFTW_BACKWARD;                       \
    return fftw##_plan_guru64_dft(1, &points, 1, &rows, in, out, sign, FFTW_ESTIMATE);             \
  }                                                                                                \
  static void name##_execute(DspTransform transform, void *plan, void *in, void *out) {            \
    if (transform == DSP_RFFT)                                                                     \
      fftw##_execute_dft_r2c(plan, in, out);                                                       \
    else if (transform == DSP_IRFFT)                                                               \
      fftw##_execute_dft_c2r(plan, in, out);                                                       \
    else                                                                                           \
      fftw##_execute_dft(plan, in, out);                                                           \
  }                                                                                                \
  static void name##_destroy(void *plan) {                                                         \
    fftw##_destroy_plan(plan);                                                                     \
  }                                                                                                \
  static Cache name##_cache;                                                                       \
  static const Precision name = {name##_alignment_of, name##_plan, name##_execute, name##_destroy, \
                                 &name##_cache}

DEFINE_PRECISION(single_precision, fftwf);
DEFINE_PRECISION(double_precision, fftw);

static bool is_same_problem(const Problem *a, const Problem *b) {
  return a->transform == b->transform && a->n == b->n && a->batch == b->batch &&
         a->in_alignment == b->in_alignment && a->out_alignment == b->out_alignment;
}

// The entry for the problem, else the idle one that was used longest ago, else NULL.
static Entry *choose_entry(Cache *cache, const Problem *problem) {
  Entry *oldest = NULL;
  for (Entry *entry = cache->entries; entry < cache->entries + CACHE_SIZE; entry++) {
    if (entry->plan && is_same_problem(&entry->problem, problem))
      return entry;
    if (entry->users == 0 && (!oldest || entry->last_use < oldest->last_use))
      oldest = entry;
  }
  return oldest;
}

// When every entry is busy with another problem, the plan goes into `spare` for this call alone.
static Entry *acquire(const Precision *precision, const Problem *problem, void *in, void *out,
                      Entry *spare) {
  pthread_mutex_lock(&dsp_fftw_lock);
  Entry *entry = choose_entry(precision->cache, problem);
  if (!entry)
    entry = spare;
  if (!entry->plan || !is_same_problem(&entry->problem, problem)) {
    if (entry->plan)
      precision->destroy(entry->plan);
    *entry = (Entry){.problem = *problem, .plan = precision->plan(problem, in, out)};
  }
  if (entry->plan) {
    entry->users++;
    entry->last_use = ++precision->cache->clock;
  } else {
    entry = NULL;
  }
  pthread_mutex_unlock(&dsp_fftw_lock);
  return entry;
}

static void release(const Precision *precision, Entry *entry, const Entry *spare) {
  pthread_mutex_lock(&dsp_fftw_lock);
  entry->users--;
  if (entry == spare)
    precision->destroy(entry->plan);
  pthread_mutex_unlock(&dsp_fftw_lock);
}

// FFTW aborts when it cannot allocate its tables, so lengths beyond an int are refused instead.
static bool is_feasible(int32_t transform, int64_t n, int64_t batch) {
  return transform >= DSP_FFT && transform <= DSP_IRFFT && n >= 1 && n <= INT_MAX && batch >= 0 &&
         batch <= PTRDIFF_MAX / (int64_t)sizeof(fftw_complex) / n;
}

static int32_t transform_rows(const Precision *precision, int32_t transform, int64_t n,
                              int64_t batch, void *in, void *out) {
  if (!is_feasible(transform, n, batch))
    return 1;
  if (batch == 0)
    return 0;
  Problem problem = {.transform = (DspTransform)transform,
                     .n = n,
                     .batch = batch,
                     .in_alignment = precision->alignment_of(in),
                     .out_alignment = precision->alignment_of(out)};
  Entry spare = {0};
  Entry *entry = acquire(precision, &problem, in, out, &spare);
  if (!entry)
    return 1;
  precision->execute(problem.transform, entry->plan, in, out);
  release(precision, entry, &spare);
  return 0;
}

int32_t dsp_fft_f32(int32_t transform, int64_t n, int64_t batch, float *in, float *out) {
  return transform_rows(&single_precision, transform, n, batch, in, out);
}

int32_t dsp_fft_f64(int32_t transform, int64_t n, int64_t batch, double *in, double *out) {
  return transform_rows(&double_precision, transform, n, batch, in, out);
}

static void forget_plans(const Precision *precision) {
  pthread_mutex_lock(&dsp_fftw_lock);
  for (int i = 0; i < CACHE_SIZE; i++) {
    Entry *entry = &precision->cache->entries[i];
    if (entry->plan && entry->users == 0) {
      precision->destroy(entry->plan);
      *entry = (Entry){0};
    }
  }
  pthread_mutex_unlock(&dsp_fftw_lock);
}

void dsp_fft_forget_f32(void) {
  forget_plans(&single_precision);
}

void dsp_fft_forget_f64(void) {
  forget_plans(&double_precision);
}
