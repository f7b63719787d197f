// The streaming C interface: NAME_init, NAME_process and the rest, around a stream's step and the
// set-up that derives the step's parameters from those of the program.
#ifndef DSP_INTERFACE_C_STREAM_H
#define DSP_INTERFACE_C_STREAM_H

#include "lib/interface/c_interface.h"

// Where the parts of a state lie, in bytes. The status comes first.
typedef struct {
  size_t *parameters; // as they were last set
  size_t *tuned;      // the results of the set-up, from the first one on
  size_t tuned_size;  // of all of them
  size_t trial;       // where a setter has the set-up put them first
  size_t setup_work;
  size_t *step_work; // for each section
  size_t frame;
  size_t section_frames; // if there are several; `frame` is then just a head
  size_t size;
} StateLayout;

typedef struct {
  const char *name;
  MlirOperation function; // the step, until it leaves the func dialect
  CInterface setup;       // all zeros if no parameter is open
  CInterface *steps;      // one for each section; their parameters are the results of the set-up
  int section_count;
  // With several sections: a function for the backend to define, and the DspStep of each.
  const char *pipeline, **section_entries;
  const Port *items[2]; // the components of the input, and of the output
  int item_counts[2];
  int64_t rate_outputs, rate_inputs, latency, frozen; // its facts, which may be ABSENT
  StateLayout layout;
} CStream;

// Converts the lowered steps, and the set-up if there is one. The description lives in the arena.
// Returns false after reporting a buffer whose size has no bound.
bool begin_c_stream(Arena *arena, MlirOperation module, const char *name, CStream *stream);
// Adds the public functions, once stream-resume has run.
void finish_c_stream(Arena *arena, MlirOperation module, CStream *stream);

// The name of the setter of an open parameter.
const char *setter_name(Arena *arena, const CStream *stream, const Port *parameter);
// Whether that setter works only until the stream starts.
bool is_frozen(const CStream *stream, int parameter);
// `checks` are what the error codes mean.
void write_stream_header(FILE *out, const CStream *stream, const DspCheck *checks, int check_count);

#endif
