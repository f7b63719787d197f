// The whole-array C interface: a function that takes plain pointers and a work area, and the
// functions that give the sizes of its results and of that area.
#ifndef DSP_INTERFACE_C_INTERFACE_H
#define DSP_INTERFACE_C_INTERFACE_H

#include "dialect/dsp/ports.h"
#include "dialect/support/arena.h"
#include "lib/runtime/program.h"

#include <stdio.h>

typedef struct {
  Port port;
  const char *name; // "result", or with several, "result0" and so on
  bool is_counted;  // its length depends on the data, so the caller gets a bound and then a count
} CResult;

// What an object needs besides its caller's memory, in bytes. The C library's part is not counted.
typedef struct {
  int64_t code, constants;
  int64_t stack; // of the deepest chain of calls
} Footprint;

typedef struct {
  const char *name;
  const Port *parameters;
  int parameter_count;
  const CResult *results;
  int result_count;
  int64_t work_size; // DYNAMIC unless it is a constant
  // These the caller sets, for the header.
  int threads; // the most that a call may use, if it was asked to use more than one; otherwise 0
  bool uses_fftw, has_destroy;
  Footprint footprint;
} CInterface;

// Converts a lowered function, and adds its size functions to the module. The description lives in
// the arena. Returns false after reporting a buffer whose size has no bound.
bool build_c_interface(Arena *arena, MlirOperation function, CInterface *interface);
// The same for a part of a stream's object, whose shapes are all fixed. It becomes an internal
// function without size functions, and its work area has one size whatever its arguments are.
bool build_internal_interface(Arena *arena, MlirOperation function, CInterface *interface);

// `checks` are what the error codes mean.
void write_c_header(FILE *out, const CInterface *interface, const DspCheck *checks,
                    int check_count);

bool is_c_keyword(const char *name);
// `text` with each character that a C name cannot hold replaced by an underscore.
char *c_identifier(Arena *arena, const char *text);

#endif
