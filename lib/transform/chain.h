// Chains: operations of one block that can move along their signals together.
#ifndef DSP_TRANSFORM_CHAIN_H
#define DSP_TRANSFORM_CHAIN_H

#include "lib/transform/reach.h"

typedef struct {
  MlirOperation op;
  Read *reads;  // stb_ds array
  int64_t pace; // its outputs in one period of the chain, after which all phases repeat
} Link;

// The sink comes first, and each link before those that it reads. Nothing but the sliding reads of
// earlier links uses the signal of a later one, and all links could run where the sink is.
typedef struct {
  Link *links; // stb_ds array
} Chain;

// The longest chain that ends in `sink`. Remarks say where it was cut.
Chain chain_ending_in(MlirOperation sink);
void chain_free(Chain *chain);

// The place of the link that computes `signal`; ABSENT if there is none.
ptrdiff_t link_of(const Chain *chain, MlirValue signal);

#endif
