// The part of stream-fusion that others need whatever the settings say.
#ifndef DSP_STREAM_FUSION_H
#define DSP_STREAM_FUSION_H

#include <mlir-c/IR.h>

bool keeps_its_lengths(MlirOperation repeat);
// Fuses the neighbouring transformers of constant rates in the first region of `op`.
void fuse_constant_rates(MlirOperation op);

#endif
