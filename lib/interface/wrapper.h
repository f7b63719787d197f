// Builds the small functions of a streaming C interface.
#ifndef DSP_INTERFACE_WRAPPER_H
#define DSP_INTERFACE_WRAPPER_H

#include "dialect/ir/memory.h"
#include "lib/interface/c_stream.h"

enum { STATUS_PLACE = 0 };

typedef struct {
  Arena *arena;
  const CStream *stream;
  Builder b;
  MlirType i32, index, pointer;
  MlirOperation function; // the one being built
  MlirValue state;        // its first argument
} Wrapper;

// wrapper.c

void begin_wrapper(Wrapper *w, const char *name, bool takes_state);
MlirValue wrapper_argument(Wrapper *w, MlirType type);
void return_unless(Wrapper *w, MlirValue condition, MlirValue otherwise);
void end_wrapper(Wrapper *w, Values results);

// A code that the header will give this message.
MlirValue new_error(Wrapper *w, const char *message);
MlirValue equals_zero(Wrapper *w, MlirValue x);
MlirValue in_state(Wrapper *w, size_t place);
void copy_bytes(Wrapper *w, MlirValue to, MlirValue from, size_t count);
// A field of the state's DspFrame.
void write_field(Wrapper *w, size_t field, MlirValue value);
MlirValue read_field(Wrapper *w, size_t field);

// state_layout.c

size_t port_size(const Port *port);
StateLayout lay_out_state(Arena *arena, const CStream *stream);

// setters.c

// Adds the arguments of NAME_init, runs the set-up, and returns its code.
MlirValue init_parameters(Wrapper *w);
void add_setter(Wrapper *w, int parameter);

#endif
