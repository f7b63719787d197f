// Reads a file as the value of a parameter.
#ifndef DSP_FILES_LOAD_H
#define DSP_FILES_LOAD_H

#include "lib/files/signal.h"

// Reads the file at `subject->path` into a zeroed signal whose channels have the given type.
// `selector` picks one channel, unless it is NULL. Release the signal even after a failure.
bool dsp_signal_load(DspSignal *signal, const DspArray *type, const char *selector,
                     const DspSubject *subject);

#endif
