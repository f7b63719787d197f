// Collects an array that grows along an axis other than its first, such as a spectrogram of
// [frequency, time], and gives it back in row-major order. What exceeds a few megabytes is on disk.
#ifndef DSP_FILES_SPOOL_H
#define DSP_FILES_SPOOL_H

#include "lib/files/signal.h"

typedef struct DspSpool DspSpool;

// The axis is the one that is DSP_DYNAMIC in `layout`, which includes any axis of channels. The
// disk is that of `subject->path`, if there is one. Returns NULL after a failure.
DspSpool *dsp_spool_create(const DspArray *layout, const DspSubject *subject);
void dsp_spool_destroy(DspSpool *spool);

// Each row of the signal is the array at one more index of that axis.
bool dsp_spool_append(DspSpool *spool, const DspSignal *rows);

// The shape so far.
DspArray dsp_spool_layout(const DspSpool *spool);

// Visits all the elements, as the frames of one channel.
bool dsp_spool_visit(const DspSpool *spool, DspFrameVisitor *visit, void *context);

#endif
