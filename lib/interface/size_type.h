// Between an index, which has 64 bits on every target, and the size_t of C. The builder is inside a
// module, whose settings say how wide that is.
#ifndef DSP_INTERFACE_SIZE_TYPE_H
#define DSP_INTERFACE_SIZE_TYPE_H

#include "dialect/ir/arith.h"

bool has_narrow_sizes(const Builder *b);
MlirType size_type(const Builder *b);
MlirValue size_to_index(Builder *b, MlirValue size);
// SIZE_MAX for a count that does not fit, so that no allocation of it succeeds.
MlirValue index_to_size(Builder *b, MlirValue count);

#endif
