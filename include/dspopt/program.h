// Arrays, the signature of an entry point, and a compiled program.
#ifndef DSPOPT_PROGRAM_H
#define DSPOPT_PROGRAM_H

#include "element.h"

#include <stdint.h>

// A length that is known only at run time.
#define DSP_DYNAMIC INT64_C(-1)

// A contiguous row-major array. A scalar has rank 0 and one element.
typedef struct {
  void *data;
  int64_t shape[DSP_MAX_RANK];
  int32_t rank;
  DspElement element;
} DspArray;

// A parameter or a result of the entry point.
typedef struct {
  const char *name; // NULL for a result
  DspArray value;   // the type, with DSP_DYNAMIC lengths; `data` is the default, or NULL
  // With a default: its shape, which has no DSP_DYNAMIC in it.
  int64_t default_shape[DSP_MAX_RANK];
  // A result's sample rate is that of the input, times `rate_scale`, times each parameter and
  // then the result itself to its power in `rate_powers` (NULL when all are 0), where an array
  // counts as its length. A scale of 0 means that it is not known.
  double rate_scale;
  const int32_t *rate_powers;
  bool is_streamed; // a parameter whose rows are a component of the items that a stream takes
  bool is_spectrum; // a result that runs over frequency, so that a picture must not show seconds
} DspPort;

typedef enum {
  DSP_FUNCTION,
  DSP_STREAM,            // the rows of each result are a component of the items that it emits
  DSP_STREAMED_FUNCTION, // the same in place of a function; time is any one axis of a result
  DSP_GRAPH,             // as a stream, but each input and each result has its own length
} DspKind;

typedef struct {
  const DspPort *parameters;
  const DspPort *results;
  int32_t parameter_count;
  int32_t result_count;
  DspKind kind;
} DspSignature;

// A run-time check. Its failure reads "POSITION: error: MESSAGE\nEXCERPT".
typedef struct {
  const char *position; // FILE:LINE:COL
  const char *message;  // each "{}" stands for the next of the call's `details`
  const char *excerpt;  // the source line and a caret, each ending in a newline; may be empty
} DspCheck;

enum { DSP_MAX_DETAILS = 4 };

// The state of one call. Generated code writes `details`, and treats the rest as opaque.
typedef struct {
  double details[DSP_MAX_DETAILS];
  struct DspHeap *heap;
} DspCall;

// Sets `data` and `shape` of every result; the data lies in a slot of the call's heap. Returns 0,
// or -(k + 1) when check k failed.
typedef int32_t DspEntry(DspCall *call, const DspArray *arguments, DspArray *results);

// Only the signature is for clients; the rest is how the library calls the code.
typedef struct {
  DspSignature signature;
  DspEntry *entry; // of a function
  const DspCheck *checks;
  int32_t check_count;
  int32_t threads;                   // how many channels of a file it may run on at once; 0 is as 1
  const struct DspSection *sections; // of a stream
  int32_t section_count;
  const struct DspGraph *graph; // NULL unless it is one
} DspProgram;

#endif
