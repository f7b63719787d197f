// The functions that generated code calls. Objects and libraries get a private copy of those that
// they use, through LLVM bitcode, so fft.c, pipeline.c, print.c and threads.c depend on nothing
// else in the runtime.
#ifndef DSP_RUNTIME_SUPPORT_H
#define DSP_RUNTIME_SUPPORT_H

#include "lib/runtime/program.h"

// Returns the memory of `slot`, grown to `count` elements of `size` bytes and aligned to 64. What
// it held is lost. Returns NULL only when the memory cannot be had.
void *dsp_reserve(DspCall *call, int64_t slot, int64_t count, int64_t size);

// Lets the workers of a fork reserve slots below `slot_count` at once, each its own. Returns 0, or
// 1 when the memory cannot be had.
int32_t dsp_prepare_workers(DspCall *call, int64_t slot_count);
// Sets the details of the call, unless an earlier share of the fork has.
void dsp_offer_details(DspCall *call, int64_t share, double a, double b, double c, double d);

typedef int32_t DspTask(const void *shared, int64_t worker, int64_t share);

// Runs the task for each share. `workers` >= 1 claim them in order, at once as far as threads can
// be had. Returns 0, or the result of the earliest share that fails with another. Shares after
// that one may be left out, and its worker runs no more.
int32_t dsp_fork_join(DspTask *task, const void *shared, int64_t workers, int64_t shares);

// Writes an array to standard output: a line for a scalar or a vector, otherwise a line per row.
void dsp_print(int32_t element, int32_t rank, const int64_t *shape, const void *data);

// Writes `count` elements with a space between each two, and does not end the line.
void dsp_print_elements(int32_t element, int64_t count, const void *data);

typedef enum { DSP_FFT, DSP_IFFT, DSP_RFFT, DSP_IRFFT } DspTransform;

// Unscaled transforms of `batch` contiguous rows of `n` >= 1 points; the complex side of a real
// transform has n / 2 + 1. Pointers need only their element's alignment, and do not overlap.
// DSP_IRFFT overwrites its input. Safe to call from several threads. Returns 0, or 1 on failure.
int32_t dsp_fft_f32(int32_t transform, int64_t n, int64_t batch, float *in, float *out);
int32_t dsp_fft_f64(int32_t transform, int64_t n, int64_t batch, double *in, double *out);
// These free the plans that are kept for later transforms.
void dsp_fft_forget_f32(void);
void dsp_fft_forget_f64(void);

#endif
