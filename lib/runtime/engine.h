// Fires the actors of a graph. What each one computes follows from its tokens alone, so the order
// of firings, their batches and their cores never show in the output.
//
// The engine has no locks. Cores may fire their own units at once if the channels between them are
// split: a back end then carries tokens from the sender's queue to the receiver's.
#ifndef DSP_RUNTIME_ENGINE_H
#define DSP_RUNTIME_ENGINE_H

#include "lib/files/report.h"
#include "lib/runtime/graph.h"
#include "lib/runtime/job.h"
#include "lib/runtime/queue.h"

// The world outside. Both report their own failures.
typedef struct {
  void *context;
  // Gives at most `most` tokens, which last until the next call. Returns 0 at the end, and -1 after
  // a failure.
  int64_t (*read)(void *context, int32_t input, int64_t most, const void **tokens);
  // Returns false to stop the graph.
  bool (*write)(void *context, int32_t output, const void *tokens, int64_t count);
} DspGraphIo;

typedef struct {
  DspQueue received, sent; // the latter only while it is split
  bool is_split;
  int64_t capacity; // of what the sender sees
} DspChannelState;

static inline DspQueue *dsp_sender_queue(DspChannelState *channel) {
  return channel->is_split ? &channel->sent : &channel->received;
}

enum { DSP_MAX_BEATS = 1 + (2 * DSP_MAX_PARAMETERS) };

// How far an actor has come. It holds no pointers.
typedef struct {
  int64_t firings, iterations; // that it has made, and begun
  int64_t values[DSP_MAX_PARAMETERS];
  int64_t until_beat[DSP_MAX_BEATS];     // by beat
  int64_t since_set[DSP_MAX_PARAMETERS]; // by parameter: its firings in this period
  int64_t settled[DSP_MAX_PARAMETERS];   // its value after the first firing of a period
  bool has_ended;                        // of an input of the graph
} DspProgress;

typedef struct {
  int32_t *at;
  int32_t count;
} DspIndices;

// Returns false if there is no memory.
bool dsp_append_index(DspIndices *list, int32_t index);

typedef struct {
  DspIndices members;
  DspIndices carried, inputs, outputs; // channels, as the code takes them
  DspIndices settings, readings;       // the channels of parameters that leave, and that enter
  DspArray *arguments, *results;
  DspCall call;
  bool is_active; // a cluster is until it dissolves, and its members from then on
  // After a failure: the code of a check, or a message. Neither if it has been reported.
  int32_t code;
  char *message;
  const char *position; // of the message
} DspUnitState;

typedef struct {
  int64_t calls, firings, nanoseconds;
} DspStopwatch;

typedef struct DspEngine {
  const DspProgram *program;
  const DspGraph *graph;
  DspGraphIo io;
  DspSubject subject;
  int64_t iterations;     // that a graph without inputs makes
  bool counts_iterations; // of any graph, although that cuts its batches short
  DspCall call; // which holds the initial values; the states among them are kept up to date
  DspArray *values;
  DspChannelState *channels;
  DspProgress *progress; // for each actor
  DspUnitState *units;
  DspStopwatch *watches; // for each unit; NULL unless they are being measured
} DspEngine;

// engine.c

// `engine` has its program, io, subject and iterations, and is otherwise zeros. Reports a failure.
// Close it in either case.
bool dsp_engine_open(DspEngine *engine);
// Opens it, and runs it to its end on a back end, or with zeros on this machine's threads.
bool dsp_engine_run(DspEngine *engine, DspBackEnd back_end);
void dsp_engine_close(DspEngine *engine);
// Reports why a unit's firing failed.
void dsp_engine_report(const DspEngine *engine, int32_t unit);

// firing.c

// How many firings an active unit can make in one call. It takes any parameters that are due.
int64_t dsp_engine_ready(DspEngine *engine, int32_t unit);
// Whether a unit that is not ready lacks tokens on one of its `inputs` or `readings`, or room on
// one of its `outputs`.
bool dsp_engine_lacks(const DspEngine *engine, int32_t unit, int32_t channel, bool at_sender);
// Makes up to that many. An input may give fewer, or end. Returns false after a failure.
bool dsp_engine_fire(DspEngine *engine, int32_t unit, int64_t count);

// measure.c

// Since some moment in the past.
int64_t dsp_nanoseconds(void);
void dsp_stopwatch_add(DspStopwatch *watch, int64_t firings, int64_t nanoseconds);

// progress.c, for the files of the engine

// Those that an actor has completed, if the engine counts them.
int64_t dsp_iterations_made(const DspEngine *engine, int32_t actor);
bool dsp_awaits_parameter(const DspEngine *engine, int32_t actor, int32_t parameter);
// The firings that an actor can make before it next reads or sets a parameter; 0 if one that is due
// has not come, or if it has made its last iteration.
int64_t dsp_begin_firings(DspEngine *engine, int32_t actor);
bool dsp_end_firings(DspEngine *engine, int32_t unit, int32_t actor, int64_t count);
// Leaves a message in the unit. Always false.
__attribute__((format(printf, 4, 5))) bool
dsp_unit_fail(DspEngine *engine, int32_t unit, const char *position, const char *format, ...);

// sequential.c

enum { DSP_ANY_CORE = -1 };

typedef enum { DSP_IDLE, DSP_FIRED, DSP_FAILED } DspSweep;

// Fires each unit of the core that is ready, except for the inputs of the graph.
DspSweep dsp_engine_sweep(DspEngine *engine, int32_t core, int32_t *failed_unit);
// The input that has room and has not ended, and whose channels are emptiest; or DSP_NONE.
int32_t dsp_engine_neediest_input(DspEngine *engine);
// Runs on this thread until nothing can fire that could lead to output, and reports a failure. No
// channel may be split. Every back end ends with it: it alone lets the members of clusters fire,
// and queues outgrow their capacities, as the end of the input may need.
bool dsp_engine_finish(DspEngine *engine);

#endif
