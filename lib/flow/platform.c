#include "lib/flow/platform.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// A cache line of 64 bytes moves between cores in about 16 cycles when it is fetched ahead, and a
// thread that waits goes on within a microsecond.
static const Platform this_machine = {.name = "this machine",
                                      .clock = HOST_CLOCK,
                                      .controller = DSP_NONE,
                                      .is_shared_memory = true,
                                      .per_byte = 0.25,
                                      .per_handover = 2000};

static const Platform *equal_cores(Arena *arena, int count) {
  PlatformCore *cores = ARENA_NEW(arena, PlatformCore, count);
  for (int i = 0; i < count; i++)
    cores[i] = (PlatformCore){arena_format(arena, "%d", i), CORE_DSP, .speed = 1,
                              .memory = UNLIMITED, .limits = NO_LIMITS};
  Platform *platform = arena_copy(arena, &this_machine, sizeof this_machine);
  platform->cores = cores;
  platform->core_count = count;
  return platform;
}

const Platform *platform_of(Arena *arena, MlirContext context, const Settings *settings) {
  return settings->platform.text ? read_platform(arena, context, settings->platform)
                                 : equal_cores(arena, settings->cores > 1 ? settings->cores : 1);
}

int core_named(const Platform *platform, const char *name) {
  for (int i = 0; i < platform->core_count; i++)
    if (strcmp(platform->cores[i].name, name) == 0)
      return i;
  char *end = NULL;
  long number = strtol(name, &end, 10);
  return end > name && !*end && number >= 0 && number < platform->core_count ? (int)number
                                                                             : DSP_NONE;
}

const PlatformChain *find_chain(const PlatformCore *core, const char *const *operations,
                                int count) {
  for (int i = 0; i < core->chain_count; i++) {
    bool is_equal = core->chains[i].length == count;
    for (int k = 0; is_equal && k < count; k++)
      is_equal = operations[k] && strcmp(core->chains[i].operations[k], operations[k]) == 0;
    if (is_equal)
      return &core->chains[i];
  }
  return NULL;
}

int hops_between(const Platform *platform, int from, int to) {
  const PlatformCore *a = &platform->cores[from], *b = &platform->cores[to];
  return platform->is_shared_memory ? from != to : abs(a->x - b->x) + abs(a->y - b->y);
}

double flits_of(const PlatformMesh *mesh, double bytes) {
  double data = ceil(bytes / (double)mesh->flit_bytes);
  return data + (ceil(data / (double)mesh->packet_flits) * (double)mesh->header_flits);
}
