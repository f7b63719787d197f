// A K-periodic schedule gives start times to the firings of K[a] cycles of each actor a, and
// repeats them in every K[a] / cycles[a] of an iteration. An unfolding is a choice of K, with the
// dependences that the channels make among those firings.
#ifndef DSP_FLOW_UNFOLDING_H
#define DSP_FLOW_UNFOLDING_H

#include "lib/flow/net.h"

// A firing of the reader waits for one of the writer that lies `steps` back. An end that is
// negative is instead the junction of number ~end, which passes the wait on.
typedef struct {
  int64_t from, to, steps;
} Link;

typedef struct {
  Link *list; // stb_ds array
  int junction_count;
  int64_t step_tokens;                // the greatest common divisor of what the two K move
  int64_t writer_k, reader_k, tokens; // what the list was made for
} Links;

typedef struct {
  const Net *net;
  bool is_timed; // otherwise every link takes 1, which is enough to find deadlocks
  int64_t *k;    // for each actor; it divides the actor's cycles
  int *turn;     // for each actor, a self-loop that lets it fire only once at a time, or DSP_NONE
  Links *links;  // for each channel
  int64_t exact; // an iteration must be measured in a multiple of so many parts
} Unfolding;

// With every K at 1.
Unfolding unfolding_of(Arena *arena, const Net *net, bool is_timed);
void unfolding_free(Unfolding *unfolding);

// No fewer than there are. Saturates.
int64_t count_links(const Unfolding *unfolding, int channel);
// Brings a channel's links up to date with K and its tokens. Returns how many it had to make.
int64_t update_links(Unfolding *unfolding, int channel);

static inline int64_t unfolded_firings(const Unfolding *unfolding, int actor) {
  return unfolding->k[actor] * phases_of(&unfolding->net->actors[actor]);
}

// How often the start times of an actor repeat in an iteration.
static inline int64_t repeats_of(const Unfolding *unfolding, int actor) {
  return unfolding->net->actors[actor].cycles / unfolding->k[actor];
}

#endif
