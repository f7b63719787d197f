// What our code is measured against: libraries, plain C, and the processor's limits. Whatever does
// not depend on the samples is done when a peer is made, and is not timed: allocation, designs,
// plans, and the choice of its fastest variant.
#ifndef DSP_BENCH_PEERS_H
#define DSP_BENCH_PEERS_H

#include "tools/bench/race.h"

#define FAUST "Faust"
#define FFTW "FFTW"
#define LIQUID "liquid-dsp"
#define OVERLAP_SAVE "overlap-save"
#define SCIPY "scipy"
#define LIBSOXR "libsoxr"
#define VOLK "VOLK"
#define GLUED_C "glued C"
#define PLAIN_C "plain C"
#define TABLE_C "table C"
#define BARE_PASS "bare pass"

// The transform of the whole input, by the fastest of several measured plans.
Contender fftw_transform(Scope *scope, Signal input, size_t plans);

// The relative error of a transform's result, against one in long double.
double transform_error(const Contender *transform);

// A causal FIR filter from zero state, with as many outputs as inputs. The signal is f32 or cf32,
// and so are the taps of a complex one.
typedef Contender Fir(Scope *scope, Signal input, Signal taps);

Fir faust_fir, liquid_fir, overlap_save_fir, volk_fir;

// Beyond this, compiling Faust's code takes most of a minute.
enum { FAUST_MAX_TAPS = 1023 };

// Second-order sections of six numbers each, as in scipy. Their type is that of the recursion:
// f32, or f64 except for liquid-dsp.
typedef Contender Iir(Scope *scope, Signal input, Signal sections);

Iir faust_iir, liquid_iir, scipy_iir;

// liquid-dsp divides its step by the energy of the latest `taps` samples, and adapts only once it
// has that many. That is plain LMS if the input is +-1, and `desired` starts with as many zeros.
Contender liquid_lms(Scope *scope, Signal input, Signal desired, double step, size_t taps);

// The input's length must be a multiple of `down`.
typedef struct {
  size_t up;
  size_t down;
} RateChange;

// The first length * up / down values of upfirdn. For `up` above 1 the taps must be a multiple of
// 2 * up, and then one zero.
Contender liquid_resampler(Scope *scope, Signal input, Signal taps, RateChange change);
Contender scipy_resampler(Scope *scope, Signal input, Signal taps, RateChange change);

// With its own filter, of its default quality.
Contender soxr_resampler(Scope *scope, Signal input, RateChange change);

// Welch's power spectrum with scipy's defaults, for an even length of segment.
Contender glued_welch(Scope *scope, Signal input, size_t segment);
Contender scipy_welch(Scope *scope, Signal input, size_t segment);

// The programs of the same names, a byte at a time through a table.
Contender table_scrambler(Scope *scope, Signal input);
Contender table_crc(Scope *scope, Signal input);
Contender table_encoder(Scope *scope, Signal input);

// Decodes whole bytes and a tail of 802.11's convolutional code. It sees the i8 soft bits
// times `gain`, which decides how soon its metrics saturate.
Contender volk_viterbi(Scope *scope, Signal soft, double gain);

// Reads the input and writes so many bytes, and does next to nothing in between.
Contender bare_pass(Scope *scope, Signal input, size_t output_bytes);

// Nothing but independent f32 multiply-adds: `fma_peak_operations` floating-point operations a run.
Contender fma_peak(Scope *scope);
double fma_peak_operations(void);

// An application in C, with the defaults of the example of the same name. The glued C does each
// step of the example in the fastest way. The plain C also applies the theorems by hand.
typedef Contender ApplicationInC(Scope *scope, Signal input);

ApplicationInC glued_filter_design, plain_filter_design;
ApplicationInC glued_lowpass_filtering, plain_lowpass_filtering;
ApplicationInC glued_equalizer, plain_equalizer;
ApplicationInC glued_spectral_analysis, plain_spectral_analysis;
ApplicationInC glued_energy;
ApplicationInC glued_audio_compression;
ApplicationInC glued_hearing_aid;
ApplicationInC glued_fm_receiver;
ApplicationInC glued_ecg;

#endif
