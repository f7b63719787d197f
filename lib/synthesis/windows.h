// Makes fixed arithmetic of a loop that works at places which an integer from outside shifts, such
// as one frame of a long array.
#ifndef DSP_SYNTHESIS_WINDOWS_H
#define DSP_SYNTHESIS_WINDOWS_H

#include "lib/eval/evaluator.h"

// A copy of the loop, written out before it: its checks and reads, which fill small arrays; the
// arithmetic from those to other small arrays; and its writes. The arrays are stb_ds arrays.
typedef struct {
  MlirOperation loop, previous; // the copy lies between these
  MlirOperation *arithmetic;    // NULL if the loop does not come apart like that
  MlirValue *results;
} Windowed;

Windowed copy_with_windows(MlirOperation loop, Budget *budget);
// Erases the loop, or else its copy.
void choose_version(Windowed *windowed, bool keeps_copy);

#endif
