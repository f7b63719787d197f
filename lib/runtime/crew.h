// The threads that fire a graph's units in one process. Beside those that compute there is one for
// each input and one for all outputs, so that a slow file holds up nothing that could go on.
#ifndef DSP_RUNTIME_CREW_H
#define DSP_RUNTIME_CREW_H

#include "lib/runtime/crossing.h"

#include <pthread.h>

// In place of a worker: another process fires the actor. The first worker stands in for it, at its
// end of each crossing.
enum { DSP_ELSEWHERE = -1 };

typedef enum { DSP_COMPUTES, DSP_READS, DSP_WRITES } DspDuty;

typedef struct {
  struct DspCrew *crew;
  DspDuty duty;
  DspIndices units;
  bool holds_tokens; // that it has yet to post
  DspBell bell;
  pthread_t thread;
} DspWorker;

typedef struct DspCrew {
  DspEngine *engine;
  int32_t *places;        // for each actor: its worker
  DspCrossing *crossings; // for each channel; open if that is split
  DspWorker *workers;     // the first is the calling thread
  int32_t worker_count, thread_count;
  int first_processor; // where the calling thread was at the start
  _Atomic int32_t awake;
  _Atomic bool is_stopped;
  _Atomic int32_t failed_unit; // the one to report, or DSP_NONE
} DspCrew;

// Runs an open engine to its end with a thread for each core, and reports a failure.
bool dsp_run_on_threads(DspEngine *engine);

// The rest is for a back end that does the first worker's turns itself.

// `seats` has for each core its worker, which is below `computing`, or DSP_ELSEWHERE. Reports a
// failure. Close the crew in either case.
bool dsp_crew_start(DspCrew *crew, DspEngine *engine, const int32_t *seats, int32_t computing,
                    bool has_files);
// Fires a worker's units for a while, and returns whether any could. A failure stops the crew.
bool dsp_worker_sweep(DspWorker *worker);
// Ends the other threads, even those that wait for input.
void dsp_crew_halt(DspCrew *crew);
// Halts, and joins the channels. Returns false after reporting that there is no memory for that.
bool dsp_crew_close(DspCrew *crew);

#endif
