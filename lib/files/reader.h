// Reads a file as the value of a parameter: all at once, or some rows at a time. A row is what lies
// under one index of the first axis.
#ifndef DSP_FILES_READER_H
#define DSP_FILES_READER_H

#include "lib/files/format.h"
#include "lib/files/signal.h"

typedef struct DspReader DspReader;

// Opens the file at `subject->path`, and gives a zeroed signal its rate and its channels, which
// will have the given type. `selector` picks one channel, unless it is NULL. The signal and the
// type outlive the reader. Returns NULL after a failure; release the signal in either case.
DspReader *dsp_reader_open(DspSignal *signal, const DspArray *type, DspFormat format,
                           const char *selector, const DspSubject *subject);
void dsp_reader_close(DspReader *reader);

// Adds the samples that are read from now on to a count, unless that is NULL.
void dsp_reader_count_into(DspReader *reader, _Atomic int64_t *count);

// The samples in each channel of the signal, as far as the file declares them; DSP_DYNAMIC for a
// pipe.
int64_t dsp_reader_length(const DspReader *reader);

bool dsp_reader_read_all(DspReader *reader);

// Replaces what the signal holds by the next rows, for a type whose other lengths are fixed. There
// are at most `most`, and none only at the end. Of a pipe it waits for just the first.
bool dsp_reader_read_rows(DspReader *reader, int64_t most);

#endif
