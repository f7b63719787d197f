// The state of a simulation, shared by its files. Times are in cycles.
#ifndef DSP_SOC_MACHINE_H
#define DSP_SOC_MACHINE_H

#include "dialect/support/containers.h"
#include "lib/soc/simulator.h"

typedef struct {
  int x, y;
} Tile;

typedef enum {
  // Packets, which travel to a core or, from VALUE on, to the central controller.
  EVENT_DATA,
  EVENT_CREDIT,
  EVENT_START,
  EVENT_VALUE,
  EVENT_DONE,
  // What a core learns at once.
  EVENT_SENT,
  EVENT_FIRED,
  EVENT_POPPED, // a value that it has set
} EventKind;

typedef enum { AT_HOME, AT_SOURCE, ON_THE_WAY } Whereabouts;

typedef struct {
  double time;
  int64_t number; // of two at one time, the older comes first
  EventKind kind;
  int core, port; // for a value, `port` is the parameter
  int64_t amount; // bytes of credit, or a value
  int64_t bytes;  // that a packet carries
  Whereabouts whereabouts;
  Tile at, goal;
} Event;

// The links that leave a router, and the one that enters it from its tile.
typedef enum { EAST, WEST, SOUTH, NORTH, TO_TILE, FROM_TILE, LINKS_PER_TILE } Heading;

typedef struct {
  double free_at, busy;
  int64_t packets, bytes;
} Link;

// Nothing stops a writer from overrunning it. Counts are in bytes.
typedef struct {
  char *memory;
  int64_t size, token_size;
  int64_t written, read;
  int ports[2]; // by PortDirection: its receiver and its sender, or DSP_NONE
} Ring;

typedef struct {
  int64_t credits; // in bytes
  bool is_busy;
  DspQueue in_flight; // its bytes in the mesh
} Sender;

// A program that the central controller has started.
typedef struct {
  const Step *step;
  int64_t values[DSP_MAX_PARAMETERS];
} Launch;

// A controller holds the program that it runs, and the next.
enum { PROGRAM_SLOTS = 2 };

typedef struct {
  DspQueue values;
  int64_t popped, current, uses_left;
} ValueState;

// The central controller's place in a core's script.
typedef struct {
  Cursor cursor;
  int64_t values[DSP_MAX_PARAMETERS];
  ValueState *queues;
  int lacking;     // the parameter that it waits for, or DSP_NONE
  bool lacks_slot; // so the core interrupts when a program ends
  bool has_ended;
} Script;

typedef enum {
  WAITS_FOR_NOTHING, // it has come to its end
  WAITS_FOR_TOKENS,  // in a buffer
  WAITS_FOR_ROOM,    // in a buffer
  WAITS_FOR_POP,     // of a parameter that it sets, by another core
  WAITS_FOR_PROGRAM,
} WaitKind;

typedef struct {
  WaitKind kind;
  int subject, other_core;
} Wait;

typedef struct {
  const CoreConfig *config;
  const Site *site;
  char *memory;
  Ring *rings;
  Sender *senders;
  bool is_resident; // its controller holds all of its programs at once
  Script script;
  Launch launches[PROGRAM_SLOTS];
  int64_t launched, arrived, finished; // programs
  Cursor cursor;
  int64_t times_left;                 // of the current instruction
  const Configuration *firing;        // NULL unless it is at work
  int64_t values[DSP_MAX_PARAMETERS]; // of that firing
  Wait wait;
  double busy;
  int64_t firings;      // of a port, its tokens
  int64_t first_tokens; // of an output: those that the first iteration has made
} Core;

typedef struct {
  double free_at, busy;
  int64_t interrupts, starts;
  int64_t sent[DSP_MAX_PARAMETERS]; // values that the modifiers have given it
  bool *is_marked;                  // for each core: its script may go on
} Central;

typedef struct {
  const char *name;
  int track; // a core, or DSP_NONE for the central controller
  double start, duration;
} Span;

typedef struct {
  const Simulator *simulator;
  const Design *design;
  DspEngine *engine;
  Arena arena;
  Core *cores;
  int core_count;
  int *core_of;           // for each actor
  uint32_t *needs, *sets; // for each actor, of parameters
  Central central;
  Link *links;   // by row, column and heading
  Event *events; // stb_ds array: a binary heap
  int64_t event_count;
  double now;
  bool has_failed;
  bool has_overrun;

  double latency, end;                 // when the first iteration was over, and the last firing
  int64_t iterations, untimed_firings; // that were completed, and that came after the simulation
  Span *spans;                         // stb_ds array
  int64_t dropped_spans;
} Machine;

// Reports an error, and stops the simulation.
#define FAIL(machine, ...)                                                                         \
  ((machine)->has_failed = !DSP_FAILURE(&(machine)->engine->subject, __VA_ARGS__))

// events.c

void post_event(Machine *m, Event event);
// Removes the earliest, and sets the clock to it.
Event next_event(Machine *m);

// mesh.c

Tile tile_of(const Core *core);
Tile central_tile(const Machine *m);
// The packet leaves a tile at its `time`, or now.
void send_packet(Machine *m, Event packet, Tile from, Tile to);
// Takes it over its next link, and returns when that will be free again.
double forward_packet(Machine *m, Event packet);
Link *link_at(const Machine *m, Tile tile, Heading heading);
Tile neighbour(Tile tile, Heading heading);

// transfers.c

static inline int64_t ring_bytes(const Ring *ring) {
  return ring->written - ring->read;
}

// The engine's queues for a buffer's channel.
DspChannelState *queues_of(const Machine *m, const Core *core, int buffer);
// These move whole tokens between a buffer and a queue.
void fill_ring(Machine *m, const Core *core, int buffer, DspQueue *queue, int64_t count);
void drain_ring(Machine *m, const Core *core, int buffer, DspQueue *queue, int64_t count);
void grant_credits(Machine *m, const Core *core, int receiver, int64_t tokens);
// Sends the next packet, if it can.
void run_sender(Machine *m, Core *core, int sender);
void receive_data(Machine *m, const Core *core, int receiver, int64_t bytes);

// ports.c and cores.c: both go on as far as they can, and note what they then wait for.

void run_port(Machine *m, Core *core);
void run_core(Machine *m, Core *core);
void end_firing(Machine *m, Core *core);

// central.c

void start_central(Machine *m);
void receive_value(Machine *m, int parameter, int64_t value);
void receive_done(Machine *m, Core *core);
// Keeps the central controller busy as soon as it is free, and returns when that is.
double occupy_central(Machine *m, double cycles);
// A core whose queue for a parameter is full, or DSP_NONE.
int core_behind_on(const Machine *m, int parameter);

// deadlock.c

// When no event is left: fails unless all that waits does so for an input that has ended.
void check_for_deadlock(Machine *m);

// report.c and trace.c

void print_summary(const Machine *m);
void write_report(const Machine *m, FILE *out);
void note_span(Machine *m, Span span);
void write_trace(const Machine *m, FILE *out);

#endif
