// Chooses the blocking of a resampler's band by an estimate of its cycles.
#include "lib/kernels/band.h"

#include <math.h>

enum {
  TYPICAL_LENGTH = 8192,
  TYPICAL_TAPS_PER_PHASE = 20,
  LEAST_SUMS = 8, // two multiply-adds start per cycle, and each takes four
  MOST_VECTORS = 2,
};

int group_length(const BandBlocking *blocking) {
  return blocking->vectors * blocking->lanes / blocking->loaded / (blocking->mixes_parts ? 2 : 1);
}

static double block_cycles(const BandBlocking *k, const BandProblem *p) {
  double width = ceil((double)(p->taps + (group_length(k) - 1) * p->down) / (double)p->up);
  double steps = ceil(width * k->parts / k->loaded);
  double sums = k->vectors * k->periods;
  // A load that crosses a cache line counts twice.
  double crossings = (k->loaded - 1) * (double)dsp_element_size(component_of(p->element)) / 64;
  double loads = k->vectors + k->periods * (1 + crossings);
  // Each halving of the partial sums takes about four operations per pair of vectors.
  double left = (k->mixes_parts ? 1.0 : k->parts) / k->loaded;
  double finish = sums * (4 * (1 - left) + left) + 2 * k->periods + 16;
  return (steps * fmax(sums, loads) + finish) / 2;
}

// On average, half of the last block is wasted.
static double output_cycles(const BandBlocking *k, const BandProblem *p) {
  int64_t shortest = p->up / common_divisor(p->up, p->down);
  double period = (double)(k->repeats * shortest);
  if (period < group_length(k))
    return INFINITY;
  double block = period * k->periods;
  double cycles = ceil(period / group_length(k)) * block_cycles(k, p) / block;
  return cycles * (1 + block / 2 / (double)p->length);
}

static void try_periods(BandBlocking *best, BandBlocking k, const BandProblem *p, int most_sums) {
  for (int sums = LEAST_SUMS; sums <= most_sums; sums += 4) {
    k.periods = sums / k.vectors;
    for (k.repeats = 1; k.repeats <= group_length(&k); k.repeats++) {
      k.output_cost = output_cycles(&k, p);
      *best = k.output_cost < best->output_cost ? k : *best;
    }
  }
}

BandBlocking choose_band_blocking(const Target *target, BandProblem problem) {
  int parts = part_count(problem.element);
  int lanes = target->vector_bytes / (int)dsp_element_size(component_of(problem.element));
  bool mixes_parts = parts == 2 && !problem.has_real_taps;
  bool knows_ratio = problem.up != DYNAMIC && problem.down != DYNAMIC;
  if (!knows_ratio)
    problem.up = problem.down = 1;
  if (problem.taps == DYNAMIC)
    problem.taps = TYPICAL_TAPS_PER_PHASE * (problem.up > problem.down ? problem.up : problem.down);
  if (problem.length < 1)
    problem.length = TYPICAL_LENGTH;

  // A group of one output suits any ratio.
  BandBlocking best = {.lanes = lanes,
                       .parts = parts,
                       .mixes_parts = mixes_parts,
                       .loaded = lanes,
                       .vectors = mixes_parts ? 2 : 1,
                       .periods = mixes_parts ? LEAST_SUMS / 2 : LEAST_SUMS,
                       .repeats = 1};
  best.output_cost = output_cycles(&best, &problem);
  int most_sums = target->vector_registers > 16 ? 16 : 12;
  for (BandBlocking k = best; knows_ratio && k.loaded >= (mixes_parts ? 1 : parts); k.loaded /= 2)
    for (k.vectors = 1; k.vectors <= MOST_VECTORS; k.vectors++)
      try_periods(&best, k, &problem, most_sums);
  return best;
}
