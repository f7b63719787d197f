// One process's share of a graph that runs under MPI. Each has an engine for the whole graph, and
// fires its own actors. The root has the files.
#ifndef DSP_MPI_RANK_H
#define DSP_MPI_RANK_H

#include "lib/runtime/engine.h"

enum { DSP_ROOT = 0 };

// Runs an open engine to its end, and returns whether no rank has failed. Just one reports.
bool dsp_run_on_ranks(DspEngine *engine, int index, int rank_count);

// Brings the root's engine up to date, once no token is under way. `ranks` has that of each actor.
void dsp_gather_engine(DspEngine *engine, const int32_t *ranks, int rank);

// MPI can wait only by polling, so a rank calls this between polls. It sets `*idle_since` to 0
// whenever it has found work.
void dsp_pause(double *idle_since);

#endif
