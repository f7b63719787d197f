// What the controllers of a chip are given, as plain data in an arena. docs/simulator.md has its
// JSON form. Addresses and sizes are in bytes, and counts and credits in tokens.
#ifndef DSP_SOC_CONFIG_H
#define DSP_SOC_CONFIG_H

#include "lib/soc/design.h"
#include "lib/soc/steps.h"

#include <stdio.h>

enum { CONFIG_VERSION = 1 };

// A ring in a core's memory. A channel between cores has one at each end.
typedef struct {
  int channel;
  int64_t address, size;
} Buffer;

// A sender passes on what its buffer holds, as far as it has credits. Its receiver grants them.
typedef struct {
  int buffer;
  int peer, peer_port; // among the cores of the configuration, and among that one's ports
  int64_t credits;     // that a receiver grants at the start
} Endpoint;

// What a firing takes from a buffer or gives to one. The scale of `count` goes for both.
typedef struct {
  int buffer;
  FlowSequence count;
  FlowSequence credits; // that it then grants, if the buffer is a receiver's
} Access;

typedef struct {
  uint32_t fixed;
  int64_t values[DSP_MAX_PARAMETERS];
} Binding;

// One firing of an actor, for some values of the parameters. The others come with the program.
typedef struct {
  int actor;
  Binding binding;
  Access *accesses[2]; // by PortDirection
  int access_count[2];
} Configuration;

// The values of a parameter that a script has yet to pop. Its modifier waits while it is full.
typedef struct {
  int parameter;
  int64_t depth;
} ValueQueue;

// A port of the graph has only buffers and endpoints: it moves whatever it can.
typedef struct {
  int site;
  Buffer *buffers;
  Endpoint *ports[2]; // by PortDirection: the receivers, and the senders
  Configuration *configurations;
  Steps *programs; // of at most two levels, for the core's own controller
  ValueQueue *queues;
  int buffer_count, port_count[2], configuration_count, program_count, queue_count;
  Steps script; // which the central controller repeats for it
} CoreConfig;

typedef enum {
  SYNC_PHASES, // the central controller runs ahead, and is woken once for each exchange
  SYNC_CORES,  // it has a thread for each core, which waits for each program to end
} Synchronization;

extern const char *const SYNC_NAMES[]; // ends with NULL

typedef struct {
  const Design *design;
  Synchronization sync;
  CoreConfig *cores; // in the order in which the central controller serves them
  int core_count;
} ChipConfig;

// generate.c: returns NULL, or else why there is none.
const char *generate_config(const Design *design, Synchronization sync, ChipConfig *config);
// config_write.c
void write_config(const ChipConfig *config, FILE *out);
// config_read.c: false after reporting a fault. Counts, credits and addresses need not be right.
bool read_config(const Design *design, MlirContext context, GivenFile file, ChipConfig *config);

// config.c

// These give a place in one of the lists, or DSP_NONE.
int core_at(const ChipConfig *config, int site);
int buffer_of(const CoreConfig *core, int channel);
int port_of(const CoreConfig *core, PortDirection direction, int buffer);

#endif
