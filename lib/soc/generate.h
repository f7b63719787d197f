// The stages of generating a configuration.
#ifndef DSP_SOC_GENERATE_H
#define DSP_SOC_GENERATE_H

#include "lib/soc/config.h"
#include "lib/soc/order.h"

// split.c: gives a core, which has its buffers, the configurations, programs and script that follow
// its part of the order.
void split_schedule(const ChipConfig *config, CoreConfig *core, Steps order);

// memory.c: gives all buffers their sizes and addresses, and all receivers their credits. Returns
// NULL, or else why they do not fit.
const char *allot_memory(const ChipConfig *config, const int64_t *room);

#endif
