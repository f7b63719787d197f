// Functions of whole signals as streams.
#ifndef DSP_CAUSAL_CAUSAL_H
#define DSP_CAUSAL_CAUSAL_H

#include <mlir-c/IR.h>

// Makes a function on tensors a stream whose body is one stream.causal. Its signals, which are the
// arrays with one unknown length and no default, become the components of the input; the other
// parameters stay. The shapes of the output's items, and the facts, are left to stream-causal.
// Returns false after an error, which is that it has no signal or no result.
bool wrap_as_stream(MlirOperation function);

#endif
