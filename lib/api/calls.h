// Running a program for a client. Nothing here changes the compiler, or aborts for want of memory.
#ifndef DSP_API_CALLS_H
#define DSP_API_CALLS_H

#include "lib/api/compiler.h"

static inline DspSubject subject_of_program(const DspProgram *program) {
  return runtime_subject(((const Request *)program)->compiler);
}

// arguments.c

// Which parameters some arguments are for.
typedef enum { ALL_PARAMETERS, STREAMED_PARAMETERS, UNSTREAMED_PARAMETERS } Selection;

// Returns false after reporting that the value does not suit the parameter.
bool check_value(const DspSubject *subject, const DspPort *port, const DspArray *value);
// Sets the value of each selected parameter, at its index in the signature, from an argument or its
// default. Returns false after an error.
bool bind_arguments(const DspProgram *program, Selection selection, const DspoptArgument *arguments,
                    int count, DspArray *values);

// results.c

typedef struct {
  DspoptResults shown; // first, so that a client's results lead here
  DspCall call;        // whose heap holds the data
  DspArray arrays[];
} Results;

// With the types of the signature, and no data. NULL after an error.
Results *new_results(const DspProgram *program);
// Frees all but the arrays' data if `is_complete`. Otherwise frees everything, and returns NULL.
DspoptResults *finish_results(Results *results, bool is_complete);

// blocks.c

// Runs a stream on all of its input. `values` has one for each parameter.
DspoptResults *run_whole_stream(const DspProgram *program, const DspArray *values);

#endif
