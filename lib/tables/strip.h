// Taking a loop several turns at a time.
#ifndef DSP_TABLES_STRIP_H
#define DSP_TABLES_STRIP_H

#include "dialect/ir/control.h"

// Builds, before an scf.for on indices with a step of 1, a loop that does as many of its turns as
// make whole groups. Nothing uses it yet. Sets `group` to the inner loop that does one group.
MlirOperation build_strip(MlirOperation loop, int turns, MlirOperation *group);
// Makes `loop` go on from where its strip ends.
void connect_strip(MlirOperation strip, MlirOperation loop, int turns);

#endif
