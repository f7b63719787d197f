// Shared by config_read.c, which reads buffers, ports and configurations, and steps_read.c.
#ifndef DSP_SOC_CONFIG_READER_H
#define DSP_SOC_CONFIG_READER_H

#include "lib/flow/json_file.h"
#include "lib/soc/config.h"

enum { MOST_ITEMS = 1 << 20 };

// The place of a required number in a list of `count` `things`.
int read_index(const JsonNode *object, const char *key, int count, const char *things);
// These give 0 and 1 after a fault.
int parameter_named(const Design *design, const JsonNode *node, const char *name);
// A number, or a product such as "600p*q". It is 1 if it is missing.
DspProduct read_count(const Design *design, const JsonNode *node);

// For a core that has its configurations and queues.
void read_schedule(const Design *design, const JsonNode *node, CoreConfig *core);

#endif
