// An array whose channels are held apart, so that a program can run on each without a copy.
#ifndef DSP_FILES_SIGNAL_H
#define DSP_FILES_SIGNAL_H

#include "lib/files/report.h"
#include "lib/runtime/program.h"

typedef struct {
  DspArray channel;        // the first channel; the others have the same type and shape
  void **channel_data;     // NULL while the signal has no value
  int32_t channel_count;   // above 1, the signal as a whole has a last axis of this length
  double rate;             // in Hz; 0 if unknown
  double rate_uncertainty; // as a fraction of it
} DspSignal;

// Gives a signal its channels, each with NULL for data.
bool dsp_signal_create(DspSignal *signal, int32_t channel_count, const DspSubject *subject);

// Gives each channel room for `count` elements, keeping what it holds.
bool dsp_signal_reserve(DspSignal *signal, int64_t count, const DspSubject *subject);

// Frees the channels and their data.
void dsp_signal_release(DspSignal *signal);

// The type and shape of the signal as a whole, with its axis of channels.
DspArray dsp_signal_layout(const DspSignal *signal);

// Takes `frames` frames, each one element of every channel. Returns false to stop.
typedef bool DspFrameVisitor(void *context, const void *samples, int64_t frames);

// Visits the whole signal in row-major order, at most `dsp_block_frames` frames at a time.
bool dsp_signal_interleave(const DspSignal *signal, DspFrameVisitor *visit, void *context,
                           const DspSubject *subject);

// Frames moved at a time: enough to make system calls cheap, few enough to stay in cache.
int64_t dsp_block_frames(int64_t channel_count);

// Copies `count` elements of `size` bytes. Strides are in elements.
void dsp_copy_strided(void *target, size_t target_stride, const void *source, size_t source_stride,
                      size_t count, size_t size);

int64_t dsp_array_count(const DspArray *array);
int64_t dsp_array_bytes(const DspArray *array);

// The elements under one index of the first axis, or 0 unless their number is fixed.
int64_t dsp_row_size(const DspArray *array);
int64_t dsp_row_bytes(const DspArray *array);

static inline int64_t dsp_least(int64_t a, int64_t b) {
  return a < b ? a : b;
}

// Checks the shape of `array` against a parameter's type. One element becomes a scalar if need be.
bool dsp_array_fit(DspArray *array, const DspArray *type, const DspSubject *subject);

// A type as the language writes it, such as "f32[]" or "i16[?, 2]".
typedef struct {
  char text[sizeof "cf64[]" + (DSP_MAX_RANK * sizeof "9223372036854775807, ")];
} DspArrayType;

DspArrayType dsp_array_type(const DspArray *array);

#endif
