#include "lib/soc/config.h"

const char *const SYNC_NAMES[] = {[SYNC_PHASES] = "phases", [SYNC_CORES] = "cores", NULL};

int core_at(const ChipConfig *config, int site) {
  for (int i = 0; i < config->core_count; i++)
    if (config->cores[i].site == site)
      return i;
  return DSP_NONE;
}

int buffer_of(const CoreConfig *core, int channel) {
  for (int i = 0; i < core->buffer_count; i++)
    if (core->buffers[i].channel == channel)
      return i;
  return DSP_NONE;
}

int port_of(const CoreConfig *core, PortDirection direction, int buffer) {
  for (int i = 0; i < core->port_count[direction]; i++)
    if (core->ports[direction][i].buffer == buffer)
      return i;
  return DSP_NONE;
}
