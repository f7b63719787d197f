// Gathers samples into large pieces, and has a thread of its own write one piece while the next
// is being made. The kernel's share of writing then runs beside reading and computing.
#ifndef DSP_FILES_BACKLOG_H
#define DSP_FILES_BACKLOG_H

#include "lib/files/signal.h"

typedef struct DspBacklog DspBacklog;

// `write` gets the samples, each of `size` bytes, and reports its own failure. Returns NULL if
// there is no second processor, thread or memory for it.
DspBacklog *dsp_backlog_create(size_t size, int64_t largest_count, DspFrameVisitor *write,
                               void *context);

// Copies up to `largest_count` samples, which stay together. False once a write has failed.
bool dsp_backlog_append(DspBacklog *backlog, const void *samples, int64_t count);

// Writes the rest, and returns whether all has been written. Takes NULL too.
bool dsp_backlog_close(DspBacklog *backlog);

#endif
