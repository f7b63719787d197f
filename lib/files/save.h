// Writes a signal in a file format.
#ifndef DSP_FILES_SAVE_H
#define DSP_FILES_SAVE_H

#include "lib/files/format.h"
#include "lib/files/signal.h"

// Writes all of `signal` to an open, empty file, and leaves that open.
bool dsp_signal_save(const DspSignal *signal, const DspFormat *format, int descriptor,
                     const DspSubject *subject);

#endif
