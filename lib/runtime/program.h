// A compiled program as the runtime sees it, whether it was compiled in memory or linked into an
// executable. lib/backend/descriptor.c copies these structures, and must know of every pointer.
#ifndef DSP_RUNTIME_PROGRAM_H
#define DSP_RUNTIME_PROGRAM_H

#include "dialect/support/element.h"
#include "lib/runtime/frame.h"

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

// The step of a stream (see frame.h), which returns as a DspEntry does. Each call is given the same
// DspCall and the same arguments: those of the parameters that are not streamed.
typedef int32_t DspStep(DspCall *call, const DspArray *arguments, DspArray *results,
                        DspFrame *frame);

// A part of a stream that has no thread boundary in it. It takes what the section before it emits.
typedef struct {
  DspStep *step;
  const int64_t *item_sizes; // in bytes, for each component of the input and then of the output
  int32_t input_count, output_count;
  int64_t frame_size;
} DspSection;

typedef struct {
  DspSignature signature;
  DspEntry *entry; // of a function
  const DspCheck *checks;
  int32_t check_count;
  int32_t threads;            // how many channels of a file it may run on at once; 0 is as 1
  const DspSection *sections; // of a stream
  int32_t section_count;
  const struct DspGraph *graph; // NULL unless it is one
} DspProgram;

#endif
