// Numbers and lists, as they are written on the command line.
#ifndef DSP_RUNTIME_LITERAL_H
#define DSP_RUNTIME_LITERAL_H

#include "lib/files/signal.h"

// Whether the text is a number, or starts like a list.
bool dsp_is_literal(const char *text);

// Parses a value of the given type into a zeroed signal. Release that even after a failure.
bool dsp_literal_parse(DspSignal *signal, const DspArray *type, const char *text,
                       const DspSubject *subject);

#endif
