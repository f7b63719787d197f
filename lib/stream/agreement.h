// Whether a function's stream operations agree with the channels that they act on.
#ifndef DSP_STREAM_AGREEMENT_H
#define DSP_STREAM_AGREEMENT_H

#include <mlir-c/IR.h>

// Reports the first that does not. The front end sees to it; hand-written IR may not have.
bool items_agree(MlirOperation function);

#endif
