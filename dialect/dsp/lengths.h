// Whether a loop leaves the lengths of an array as they are, although its type does not say so.
#ifndef DSP_DSP_LENGTHS_H
#define DSP_DSP_LENGTHS_H

#include "dialect/ir/control.h"

// `known` remembers the answers, for as long as the IR stays the same.
bool has_fixed_lengths(IndexMap **known, Carried carried);

#endif
