// Writes a signal in a file format, whole or some rows at a time. The file takes the place of its
// target only when it is committed (see staging.h).
#ifndef DSP_FILES_WRITER_H
#define DSP_FILES_WRITER_H

#include "lib/files/format.h"
#include "lib/files/signal.h"

typedef struct DspWriter DspWriter;

// Starts a file at `subject->path` for signals like `model`, whose first length is that of all of
// them together, or DSP_DYNAMIC. The path outlives the writer. Returns NULL after a failure.
DspWriter *dsp_writer_open(const DspSignal *model, DspFormat format, const DspSubject *subject);
// Adds the samples that are written from now on to a count, unless that is NULL.
void dsp_writer_count_into(DspWriter *writer, _Atomic int64_t *count);
bool dsp_writer_append(DspWriter *writer, const DspSignal *signal);
// Whether it writes to a pipe that no one reads any more, which is no failure.
bool dsp_writer_is_abandoned(const DspWriter *writer);

// Completes the file, which may then be committed.
bool dsp_writer_finish(DspWriter *writer);
bool dsp_writer_commit(DspWriter *writer);
// Discards the file unless it has been committed. Takes NULL too.
void dsp_writer_close(DspWriter *writer);

#endif
