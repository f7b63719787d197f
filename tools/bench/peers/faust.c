// Filters in Faust, with their coefficients as constants, as ours have them. Each is translated to
// C in several ways and compiled like the other peers. The libraries are kept for later runs.
#include "tools/bench/files.h"
#include "tools/bench/peers/designs.h"
#include "tools/bench/peers/loops.h"
#include "tools/bench/peers/peers.h"
#include "tools/bench/process.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

// Faust keeps channels apart, so a complex signal is split and joined in blocks of this length.
enum { BLOCK = 1024 };

// Longer filters are slow to compile, and get only the first variant.
enum { MAX_SEARCHED_TAPS = 255 };

// Delay lines up to -mcd are arrays and not rings, which lets the C compiler vectorise a FIR. Its
// taps are summed in groups: Faust needs cubic time for one long sum.
static const struct {
  size_t group;
  const char *options;
} FIR_VARIANTS[] = {
    {32, "-vec -vs 512 -mcd 9999"},
    {8, "-vec -vs 512 -mcd 9999"},
    {16, "-vec -vs 128 -mcd 9999"},
    {32, "-scal"},
};

static const struct {
  const char *biquad;
  const char *options;
} IIR_VARIANTS[] = {
    {"tf2", "-scal"},          {"tf2", "-scal -mcd 0"}, {"tf22t", "-scal"},
    {"tf22t", "-scal -mcd 0"}, {"tf2", "-vec -vs 4"},   {"tf2", "-vec -vs 8"},
    {"tf2", "-vec -vs 32"},
};

#define ARCHITECTURE BENCH_SOURCE_ROOT "/tools/bench/peers/faust.arch"

typedef struct {
  void *instance;
  void (*reset)(void *instance);
  void (*compute)(void *instance, int count, float **inputs, float **outputs);
} Processor;

// FNV-1a.
static uint64_t hash_of(const char *text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (; *text; text++)
    hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  return hash;
}

static const char *kept_path(Scope *scope, const char *program, const char *options) {
  struct stat architecture = {0};
  stat(ARCHITECTURE, &architecture);
  const char *recipe = scope_format(scope, "%s %s %s %s %jd", program, options, BENCH_PEER_COMPILER,
                                    BENCH_PEER_FLAGS, (intmax_t)architecture.st_mtime);
  return scope_format(scope, "%s/faust-%016" PRIx64 ".so", BENCH_SCRATCH, hash_of(recipe));
}

static const char *build(Scope *scope, const char *program, const char *options) {
  const char *kept = kept_path(scope, program, options);
  if (access(kept, R_OK) == 0)
    return kept;
  const char *source = make_file(scope, "filter.dsp", program);
  if (!source)
    return NULL;
  const char *code = scope_format(scope, "%s.c", source);
  const char *architecture = ARCHITECTURE;
  const char *const *translate =
      WORDS(BENCH_FAUST, "-lang", "c", "-a", architecture, source, "-o", code);
  const char *const *compile = WORDS(BENCH_PEER_COMPILER, "-shared", "-fPIC",
                                     "-fno-semantic-interposition", code, "-o", kept);
  Invocation invocation;
  bool is_built = run_command(scope, with_words(scope, translate, options), &invocation) &&
                  run_command(scope, with_words(scope, compile, BENCH_PEER_FLAGS), &invocation);
  return is_built ? kept : NULL;
}

static Processor *instantiate(Scope *scope, void *library) {
  Function *state_size = NULL;
  Function *reset = NULL;
  Function *compute = NULL;
  if (!find_function(library, "state_size", &state_size) ||
      !find_function(library, "reset", &reset) || !find_function(library, "compute", &compute))
    return NULL;
  Processor *processor = scope_allocate(scope, 1, sizeof *processor);
  processor->instance = scope_allocate(scope, ((size_t (*)(void))state_size)(), 1);
  processor->reset = (void (*)(void *))reset;
  processor->compute = (void (*)(void *, int, float **, float **))compute;
  return processor;
}

static int run_real(Contender *self) {
  const Processor *processor = self->state;
  processor->reset(processor->instance);
  processor->compute(processor->instance, (int)self->input.length, (float *[]){self->input.data},
                     (float *[]){self->outputs[0].data});
  return 0;
}

static int run_complex(Contender *self) {
  const Processor *processor = self->state;
  processor->reset(processor->instance);
  for (size_t done = 0; done < self->input.length; done += BLOCK) {
    size_t count = smaller(BLOCK, self->input.length - done);
    float x[2][BLOCK];
    float y[2][BLOCK];
    separate((const float *)self->input.data + 2 * done, x[0], x[1], count);
    processor->compute(processor->instance, (int)count, (float *[]){x[0], x[1]},
                       (float *[]){y[0], y[1]});
    interleave((float *)self->outputs[0].data + 2 * done, y[0], y[1], count);
  }
  return 0;
}

static Contender load(Scope *scope, const char *program, const char *options, Signal input) {
  const char *path = build(scope, program, options);
  void *library = path ? load_library(scope, path) : NULL;
  Processor *processor = library ? instantiate(scope, library) : NULL;
  if (!processor)
    return (Contender){0};
  Signal output = make_zeros(scope, input.length, input.element);
  Contender contender = make_contender(FAUST, input.element == F32 ? run_real : run_complex,
                                       processor, input, output);
  return as_variant(contender, options);
}

// The filter of x by the real or the imaginary part of the taps.
static const char *sum_of_taps(Scope *scope, Signal taps, size_t part, size_t group) {
  const char *sum = "0";
  for (size_t first = 0; first < taps.length; first += group) {
    const char *terms = "0";
    for (size_t k = first; k < smaller(first + group, taps.length); k++)
      terms = scope_format(scope, "%s + x@%zu * (%.9g)", terms, k - first,
                           number_at(taps, k * parts_of(taps.element) + part));
    sum = scope_format(scope, "%s + (%s)@%zu", sum, terms, first);
  }
  return sum;
}

static const char *fir_program(Scope *scope, Element element, Signal taps, size_t group) {
  const char *real = sum_of_taps(scope, taps, 0, group);
  if (taps.element == F32)
    return scope_format(scope, "h(x) = %s; process = %s;", real, element == F32 ? "h" : "h, h");
  return scope_format(scope,
                      "re(x) = %s; im(x) = %s; process(a, b) = re(a) - im(b), re(b) + im(a);", real,
                      sum_of_taps(scope, taps, 1, group));
}

Contender faust_fir(Scope *scope, Signal input, Signal taps) {
  Contender variants[COUNT_OF(FIR_VARIANTS)];
  size_t count = taps.length <= MAX_SEARCHED_TAPS ? COUNT_OF(variants) : 1;
  for (size_t i = 0; i < count; i++)
    variants[i] = load(scope, fir_program(scope, input.element, taps, FIR_VARIANTS[i].group),
                       FIR_VARIANTS[i].options, input);
  return fastest_of(variants, count);
}

static const char *iir_program(Scope *scope, Signal sections, const char *biquad) {
  const char *cascade = "_";
  for (size_t i = 0; i < sections.length; i += SECTION_WIDTH)
    cascade =
        scope_format(scope, "%s : fi.%s(%.17g, %.17g, %.17g, %.17g, %.17g)", cascade, biquad,
                     number_at(sections, i), number_at(sections, i + 1), number_at(sections, i + 2),
                     number_at(sections, i + 4), number_at(sections, i + 5));
  return scope_format(scope, "import(\"stdfaust.lib\"); process = %s;", cascade);
}

Contender faust_iir(Scope *scope, Signal input, Signal sections) {
  Contender variants[COUNT_OF(IIR_VARIANTS)];
  for (size_t i = 0; i < COUNT_OF(variants); i++) {
    const char *options = scope_format(scope, "%s%s", IIR_VARIANTS[i].options,
                                       sections.element == F64 ? " -double" : "");
    variants[i] = load(scope, iir_program(scope, sections, IIR_VARIANTS[i].biquad), options, input);
  }
  return fastest_of(variants, COUNT_OF(variants));
}
