// The contenders' inputs and outputs: making them, and comparing them.
#ifndef DSP_BENCH_SIGNALS_H
#define DSP_BENCH_SIGNALS_H

#include "tools/bench/scope.h"

typedef enum { F32, CF32, F64, CF64, I64, U8, I8 } Element;

typedef struct {
  void *data;
  size_t length;
  Element element;
} Signal;

// Two for a complex element, and otherwise one.
size_t parts_of(Element element);
size_t bytes_of(Signal signal);

// A complex signal counts as twice as many real numbers.
double number_at(Signal signal, size_t i);
void set_number(Signal signal, size_t i, double value);

// The numbers with commas between them, and enough digits to read them back exactly.
const char *list_numbers(Scope *scope, Signal signal);

Signal make_zeros(Scope *scope, size_t length, Element element);

// Uniform in [-1, 1), and the same for the same seed.
Signal make_noise(Scope *scope, size_t length, Element element, unsigned short seed);

// Inputs that are the same on every call.
typedef Signal Source(Scope *scope, size_t length);

Source make_audio;     // f32 noise
Source make_bytes;     // u8 noise
Source make_broadcast; // cf32 at 960 kHz: a station that plays a tone, and some noise
Source make_ecg;       // f64 at 360 Hz: uneven beats, mains hum and some noise

// What an adaptive filter should make of an f32 signal: an echo of it, and some noise.
Signal make_desired(Scope *scope, Signal signal);

// How far one signal is from another of the same length, as a fraction of the latter's norm.
typedef double Distance(Signal actual, Signal expected);

Distance relative_error;

// For run-length encodings, in which one value rounded the other way shifts all the later runs.
Distance decoded_relative_error;

#endif
