// What a module is being compiled with. It travels as an attribute of the module, because stock
// passes run our patterns and cannot hand them options. Without it, everything is on.
#ifndef DSP_DSP_SETTINGS_H
#define DSP_DSP_SETTINGS_H

#include <mlir-c/IR.h>

// X(enumerator, name for --explain and --disable, whether it changes rounding)
#define OPTIMIZATIONS(X)                                                                           \
  X(SYMMETRIC_DESIGN, "symmetric-design", false)                                                   \
  X(SYMMETRIC_FIR, "symmetric-fir", true)                                                          \
  X(AUTOCORRELATION, "autocorrelation", true)                                                      \
  X(DFT_SYMMETRY, "dft-symmetry", true)                                                            \
  X(PARSEVAL, "parseval", true)                                                                    \
  X(DFT_FUSION, "dft-fusion", false)                                                               \
  X(LMS_GAIN, "lms-gain", false)                                                                   \
  X(INVERSE_PAIR, "inverse-pair", false)                                                           \
  X(RESAMPLE_PAIR, "resample-pair", false)                                                         \
  X(MAP_FUSION, "map-fusion", false)                                                               \
  X(MAP_REDUCE, "map-reduce", false)                                                               \
  X(SPLIT_CANCEL, "split-cancel", false)                                                           \
  X(SPLIT_JOIN, "split-join", false)                                                               \
  X(PARTIAL_REDUCTION, "partial-reduction", true)                                                  \
  X(ITERATE_DECOMPOSITION, "iterate-decomposition", false)                                         \
  X(DEARRAY_CANCEL, "dearray-cancel", false)                                                       \
  X(FILTER_MERGE, "filter-merge", true)                                                            \
  X(WIENER_KHINCHIN, "wiener-khinchin", true)                                                      \
  X(POLYPHASE, "polyphase", true)                                                                  \
  X(DEMAND, "demand", true)                                                                        \
  X(FAST_CONVOLUTION, "fast-convolution", true)                                                    \
  X(FAST_FIR, "fast-fir", true)                                                                    \
  X(OSCILLATOR, "oscillator", true)                                                                \
  X(BLOCK_RECURSION, "block-recursion", true)                                                      \
  X(TILE_FUSION, "tile-fusion", true)                                                              \
  X(STREAM_FUSION, "stream-fusion", false)                                                         \
  X(COALESCE, "coalesce", false)                                                                   \
  X(LOOKUP_TABLE, "lookup-table", false)                                                           \
  X(ACTOR_FUSION, "actor-fusion", false)                                                           \
  X(STREAMING, "streaming", false)                                                                 \
  X(THREADS, "threads", false)                                                                     \
  X(PARTIAL_EVAL, "partial-eval", false)                                                           \
  X(WIDEN, "widen", false)                                                                         \
  X(LOOP_FUSION, "loop-fusion", false)                                                             \
  X(SYNTHESIZE, "synthesize", true)                                                                \
  X(SMALL_ARRAYS, "small-arrays", false)                                                           \
  X(VECTORIZE, "vectorize", false)

typedef enum {
#define X(id, name, changes_rounding) id,
  OPTIMIZATIONS(X)
#undef X
      OPTIMIZATION_COUNT
} Optimization;

// What kernels are sized from. All zeros stands for the machine that the compiler runs on.
typedef struct {
  int vector_bytes;
  int vector_registers;
  bool has_fma;
  bool is_scalar;     // it has no vectors; their width is then only a measure for blocks
  bool is_32_bit;     // its addresses, and size_t
  bool lacks_doubles; // f64 runs in software, so kernels on f32 do without it
  bool is_tiny;       // a microcontroller, whose memory is counted in kilobytes
} Target;

// Whose Fourier transform runs. FFT_AUTO is ours for a length that is known at compile time, and
// FFTW's for the others.
typedef enum { FFT_NATIVE, FFT_AUTO, FFT_FFTW } FftChoice;

// A file that an option names. Its text is NULL if there is none.
typedef struct {
  const char *path, *text;
} GivenFile;

typedef struct {
  int level;
  uint64_t disabled; // a bit per Optimization
  bool strict_fp;
  Target target;
  FftChoice fft;
  int threads;        // at most; 0 is as 1, but leaves parallel loops inside their function
  int cores;          // that a graph is mapped onto; 0 if it is not given
  GivenFile platform; // that it is mapped onto instead
  GivenFile times;    // of its actors, as measured
  GivenFile costs;    // of the nodes that patterns become
  bool is_exhaustive; // the search for its placement
  bool is_object;     // so a stream needs a bound, and its parameters may change while it runs
  bool is_heap_free;  // so a stream can have no queues
} Settings;

#define DEFAULT_SETTINGS ((Settings){.level = 2})

const char *optimization_name(Optimization optimization);
bool optimization_named(const char *name, Optimization *optimization);
bool is_enabled(const Settings *settings, Optimization optimization);

// Those of the module that holds `op`.
Settings settings_of(MlirOperation op);
// The size of a block or a tile that is `usual` where it is made for a cache.
int64_t block_bytes(MlirOperation op, int64_t usual);
void settings_attach(MlirOperation module, const Settings *settings);
void settings_detach(MlirOperation module);

#endif
