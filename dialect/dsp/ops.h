// Building and reading the operations of the dsp dialect. Dsp.td says what each one means.
#ifndef DSP_DSP_OPS_H
#define DSP_DSP_OPS_H

#include "dialect/dsp/arrays.h"

// Of a sequence about its middle: x[i] = x[n - 1 - i], or its negative.
typedef enum { ASYMMETRIC, EVEN, ODD } Symmetry;

Symmetry recorded_symmetry(MlirOperation op);
void record_symmetry(MlirOperation op, Symmetry symmetry);

// Maps, reductions and scatters are "nests": a body that runs for each point of some extents.

typedef enum { REDUCE_ADD, REDUCE_MUL, REDUCE_MIN, REDUCE_MAX, REDUCE_UMIN, REDUCE_UMAX } Reduction;

bool reduction_named(const char *name, Reduction *reduction);
Reduction reduction_of(MlirOperation reduce);
OpKind reduction_op(Reduction reduction, DspElement element);
Scalar reduction_identity(Reduction reduction, DspElement element);

enum { MAX_NEST_INPUTS = 8 };

// A nest under construction.
typedef struct {
  Extents extents;
  MlirValue inputs[MAX_NEST_INPUTS];
  int input_count;
  MlirValue indices[DSP_MAX_RANK];     // the body's arguments
  MlirValue elements[MAX_NEST_INPUTS]; // likewise
  Builder outside;
} Nest;

// Moves the builder into the body; each of the `end` functions moves it back.
Nest nest_begin(Builder *b, const Extents *extents, Values inputs);
MlirValue map_end(Builder *b, const Nest *nest, MlirValue element);
MlirValue reduce_end(Builder *b, const Nest *nest, Reduction reduction, MlirValue term);
MlirValue scatter_end(Builder *b, const Nest *nest, MlirValue target, MlirValue element,
                      const MlirValue *position);
// The same with several stores per point: each element, followed by its position.
MlirValue scatter_end_many(Builder *b, const Nest *nest, MlirValue target, Values stores);
void nest_abandon(Builder *b, const Nest *nest);

bool is_nest(MlirOperation op);
int nest_rank(MlirOperation nest);
int nest_input_count(MlirOperation nest);
Extents nest_extents(MlirOperation nest);
// Whether an axis of an input repeats its one element along `axis` of the nest, or is missing.
bool input_broadcasts(MlirValue input, int rank, int axis);

MlirValue dsp_fill(Builder *b, const Extents *extents, MlirValue scalar);
// Zeros of a type, for a path on which they are never read. Open lengths are 0.
MlirValue placeholder(Builder *b, MlirType type);
// An array whose elements are all yet to be written.
MlirValue dsp_blank(Builder *b, const Extents *extents, MlirType scalar);

MlirValue dsp_offsets(Builder *b, MlirValue length);
MlirValue dsp_reshape(Builder *b, MlirValue x, const Extents *extents);
MlirValue dsp_rate(Builder *b, MlirValue x, MlirValue up, MlirValue down, MlirValue source);
MlirValue dsp_reverse(Builder *b, MlirValue x);
MlirValue dsp_delay(Builder *b, MlirValue x, MlirValue samples);
MlirValue dsp_upsample(Builder *b, MlirValue x, MlirValue factor);
MlirValue dsp_downsample(Builder *b, MlirValue x, MlirValue factor);
MlirValue dsp_transpose(Builder *b, MlirValue x, const int64_t *axes);
int transposed_axis(MlirOperation transpose, int axis);

enum { WORD_BITS = 64 };

MlirValue dsp_pack(Builder *b, MlirValue x, const MlirValue *position, int count);
MlirValue dsp_unpack(Builder *b, MlirValue word, MlirValue target, const MlirValue *position,
                     int count);
int64_t packed_count(MlirOperation pack_or_unpack);

typedef struct {
  MlirValue x, taps, offset, length;
  MlirValue history; // may be null
  Symmetry symmetry;
  bool autocorrelation;
} Conv;

MlirValue dsp_conv(Builder *b, Conv conv);
Conv conv_of(MlirOperation op);
void record_autocorrelation(MlirOperation conv);
// Whether it gives all len(x) + len(taps) - 1 outputs.
bool is_full_convolution(const Conv *conv);

typedef struct {
  MlirValue x, taps, up, down, offset, length;
} Upfirdn;

MlirValue dsp_upfirdn(Builder *b, Upfirdn upfirdn);
Upfirdn upfirdn_of(MlirOperation op);

typedef struct {
  MlirValue x, b, a, state;
  bool narrow;
  MlirValue responses; // may be null
} Iir;

// What the shape of a recursion's responses says.
typedef struct {
  int samples; // of a block
  int states;  // of a group of sections
  int lanes;
} BlockShape;

enum { MAX_BLOCK_LANES = 16, MAX_BLOCK_VECTORS = 4 };

MlirOperation dsp_iir(Builder *b, Iir iir);
Iir iir_of(MlirOperation op);
void record_narrow(MlirOperation iir);
// f32 or f64.
DspElement recursion_precision(const Iir *iir);
BlockShape block_shape_of(MlirValue responses);

typedef struct {
  MlirValue x, desired, weights, step, gain;
  MlirValue history; // may be null
} Lms;

MlirOperation dsp_lms(Builder *b, Lms lms);
Lms lms_of(MlirOperation op);

typedef enum { FFT, IFFT, RFFT, IRFFT } DftKind;
typedef enum { NORM_BACKWARD, NORM_ORTHO, NORM_FORWARD } DftNorm;

typedef struct {
  MlirValue x, points;
  DftKind kind;
  DftNorm norm;
  bool hermitian;
} Dft;

bool dft_kind_named(const char *name, DftKind *kind);
bool dft_norm_named(const char *name, DftNorm *norm);
MlirValue dsp_dft(Builder *b, Dft dft);
Dft dft_of(MlirOperation op);
void record_hermitian(MlirOperation dft);
static inline bool is_inverse(DftKind kind) {
  return kind == IFFT || kind == IRFFT;
}
// The result is the plain sum divided by sqrt(points) to this power: 0, 1 or 2.
int dft_scaling(const Dft *dft);
// points / 2 + 1, and 0 for no points.
MlirValue half_spectrum_length(Builder *b, MlirValue points);

// Ends `body`, which has an argument for each input and each result.
MlirOperation dsp_kernel(Builder *b, Values inputs, const MlirType *results, intptr_t count,
                         MlirBlock body);

enum { MAX_CHECK_DETAILS = 4 };

// Builds nothing if the condition is the constant true.
void dsp_check(Builder *b, MlirValue condition, const char *message, Values details);
const char *check_message(MlirOperation check);

void dsp_print_value(Builder *b, MlirValue value, DspElement element);
DspElement printed_element(MlirOperation print);

// `type` is that of the scalar that it returns, or null.
MlirOperation dsp_extern(Builder *b, const char *callee, Values inputs, const int64_t *written,
                         intptr_t count, MlirType type);
intptr_t written_count(MlirOperation call);
// The operand that becomes result `index`.
intptr_t written_operand(MlirOperation call, intptr_t index);
// Whether the world outside sees it happen: a print, or a call of the program's C function.
bool is_observable(MlirOperation op);

// Lowered code calls the program's C function NAME as EXTERN_PREFIX NAME, so that nothing takes it
// for a function of the C library whose meaning is known.
#define EXTERN_PREFIX "extern."
// The C name of such a callee; NULL for any other.
const char *extern_name(const char *callee);

// `type` is null for a function that returns nothing.
MlirValue dsp_call(Builder *b, const char *callee, MlirType type, Values inputs);
const char *callee_of(MlirOperation call);

#endif
