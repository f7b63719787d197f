// The public header, and the runtime's view of a program, for code that is built in this tree.
#ifndef DSP_API_DSPOPT_H
#define DSP_API_DSPOPT_H

#include "include/dspopt.h"
#include "lib/runtime/program.h"

#endif
