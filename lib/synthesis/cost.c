// What vector code costs on each kind of target. A block is 16 bytes of a vector: most shuffles are
// cheap only while no lane leaves its block.
#include "lib/synthesis/code.h"

#include <math.h>

enum { BLOCK_BYTES = 16, NEVER = INT32_MAX };

typedef struct {
  double blend;         // each lane stays where it is, in one of two vectors
  double loaded_repeat; // memory is repeated across the vector
  double splat;         // one lane goes to all
  double within_blocks;
  double whole_blocks;
  double across_blocks;
  double any_of_two;
} ShufflePrices;

static const ShufflePrices SSE = {2, 1, 1, 1, 1, 1, 2.5};
static const ShufflePrices NEON = {1.5, 0.25, 0.25, 1.5, 1.5, 1.5, 2.5};
static const ShufflePrices AVX2 = {0.625, 0, 2.5, 1, 1.5, 3.5, 8};
static const ShufflePrices AVX512 = {0.625, 0, 1.5, 1, 1.5, 2, 2};

static const double LOAD = 0.875;
static const double STORE = 1.75;
static const double SPILL = 3;      // an allocator makes more of them than are needed
static const double PATTERN = 0.75; // of a shuffle, if it has to be loaded
static const double FLIP = 1.25;
static const double DIVISION = 6;
// A processor looks about so many steps ahead. The shorter a kernel is than that, the more of its
// longest chain is hidden by the code around it.
enum { STEPS_IN_FLIGHT = 160 };
static const double PER_CYCLE_OF_LATENCY = 1.5;
static const double PER_CYCLE_OF_RECURRENCE = 4; // which nothing hides
static const double PER_WRITTEN_STEP = 0.0625;

static const ShufflePrices *prices_of(const Code *code) {
  if (code->target.vector_bytes > BLOCK_BYTES)
    return code->target.vector_bytes > 2 * BLOCK_BYTES ? &AVX512 : &AVX2;
  return code->target.vector_registers > 16 ? &NEON : &SSE;
}

int block_lanes(const Code *code) {
  return BLOCK_BYTES / (int)dsp_element_size(code->kernel->real);
}

int widest_lanes(const Code *code) {
  return code->target.vector_bytes / (int)dsp_element_size(code->kernel->real);
}

double blend_price(const Code *code) {
  return prices_of(code)->blend;
}

static bool moves_whole_blocks(int block, int lanes, const int *picks) {
  int from = NONE;
  for (int lane = 0; lane < lanes; lane++) {
    from = lane % block ? from : NONE;
    if (picks[lane] == NONE)
      continue;
    if (picks[lane] % block != lane % block || (from != NONE && picks[lane] / block != from))
      return false;
    from = picks[lane] / block;
  }
  return true;
}

static bool has_one_pattern(int block, int lanes, const int *picks) {
  for (int lane = block; lane < lanes; lane++)
    if (picks[lane] != NONE && picks[lane - block] != NONE &&
        (picks[lane] ^ picks[lane - block]) & (block - 1))
      return false;
  return true;
}

static bool is_in_memory(const Code *code, const Step *step) {
  return step->kind == STEP_LOAD && code->kernel->ports[step->port].shape.rank > 0;
}

double permutation_price(const Code *code, const Step *source, int lanes, const int *picks) {
  const ShufflePrices *prices = prices_of(code);
  int block = block_lanes(code);
  bool stays = true;
  bool repeats = true;
  bool is_splat = true;
  bool is_within = true;
  int first = NONE;
  for (int lane = 0; lane < lanes; lane++) {
    if (picks[lane] == NONE)
      continue;
    first = first == NONE ? picks[lane] : first;
    stays &= picks[lane] == lane;
    repeats &= picks[lane] == (lane & (source->lanes - 1));
    is_splat &= picks[lane] == first;
    is_within &= (picks[lane] ^ lane) < block;
  }
  if (stays)
    return 0;
  double within = prices->within_blocks + (has_one_pattern(block, lanes, picks) ? 0 : PATTERN);
  if (is_in_memory(code, source) && source->lanes <= block)
    return prices->loaded_repeat + (repeats ? 0 : within);
  if (is_within)
    return is_splat ? fmin(prices->splat, within) : within;
  if (moves_whole_blocks(block, lanes, picks))
    return prices->whole_blocks;
  return is_splat ? prices->splat : prices->across_blocks;
}

// Whether each block takes its halves, or its lanes in turn, from the same block of two vectors.
static bool is_one_instruction(int block, int lanes, const int *picks) {
  unsigned fitting = 0xF; // by halves, or in turn; and with either vector first
  for (int lane = 0; lane < lanes; lane++) {
    if (picks[lane] == NONE)
      continue;
    int side = picks[lane] / lanes;
    int from = picks[lane] % lanes;
    if ((from ^ lane) >= block)
      return false;
    bool is_unpacked = from % (block / 2) == lane % block / 2;
    fitting &=
        1U << (side ^ (lane % block >= block / 2)) | (is_unpacked ? 4U << (side ^ lane % 2) : 0);
  }
  return fitting && has_one_pattern(block, lanes, picks);
}

static double shuffle_price(const Code *code, const Step *step) {
  const ShufflePrices *prices = prices_of(code);
  int lanes = step->lanes;
  if (step->operands[1] == NONE)
    return permutation_price(code, &code->steps[step->operands[0]], lanes, step->at);
  double apart = prices->blend;
  for (int side = 0; side < 2; side++) {
    int picks[MOST_LANES];
    for (int lane = 0; lane < lanes; lane++)
      picks[lane] =
          step->at[lane] != NONE && step->at[lane] / lanes == side ? step->at[lane] % lanes : NONE;
    apart += permutation_price(code, &code->steps[step->operands[side]], lanes, picks);
  }
  if (is_one_instruction(block_lanes(code), lanes, step->at))
    return fmin(apart, 1);
  return fmin(apart, moves_whole_blocks(block_lanes(code), lanes, step->at) ? prices->whole_blocks
                                                                            : prices->any_of_two);
}

static bool divides(const Step *step) {
  return step->kind == STEP_OPAQUE && op_kind_has((OpKind)step->at[0], TRAIT_COSTLY);
}

double step_price(const Code *code, const Step *step) {
  switch (step->kind) {
  case STEP_LOAD: return is_in_memory(code, step) ? LOAD : 0;
  case STEP_STORE: return STORE;
  case STEP_CONSTANT: return LOAD;
  case STEP_ZERO: return 0;
  case STEP_SHUFFLE: return shuffle_price(code, step);
  case STEP_FLIP: return FLIP;
  case STEP_ACCUMULATE:
    return step->operands[1] != NONE && step->operands[2] != NONE && !code->target.has_fma ? 2 : 1;
  default: return divides(step) ? DIVISION : 2;
  }
}

static double latency_of(const Code *code, const Step *step) {
  if (step->kind == STEP_SHUFFLE)
    return step_price(code, step) * (step_price(code, step) > 2 ? 2 : 1.25);
  if (divides(step))
    return 12;
  return step->kind == STEP_ACCUMULATE ? 4 : 1;
}

// What is followed for each step.
typedef struct {
  double ready;                 // the cycle
  double recurrence;            // the cycles since a value that a loop carries, or 0
  int next_use;                 // from where the walk has got to
  int uses_after[MAX_OPERANDS]; // the next use of each operand
  bool is_held, is_spilled;
} Life;

typedef struct {
  Life *lives;
  int *held; // stb_ds array
  int room;
  double cost;
} Registers;

// Gives up the value that is needed last, which is the best that an allocator can do.
static void hold(Registers *registers, int value) {
  Life *lives = registers->lives;
  lives[value].is_held = true;
  arrput(registers->held, value);
  if (arrlen(registers->held) <= registers->room)
    return;
  ptrdiff_t last = 0;
  for (ptrdiff_t i = 1; i < arrlen(registers->held); i++)
    last = lives[registers->held[i]].next_use > lives[registers->held[last]].next_use ? i : last;
  Life *evicted = &lives[registers->held[last]];
  registers->cost += evicted->next_use == NEVER || evicted->is_spilled ? 0 : SPILL;
  evicted->is_held = false;
  evicted->is_spilled = true;
  arrdelswap(registers->held, last);
}

static Life *find_uses(const Code *code) {
  Life *lives = NULL;
  for (ptrdiff_t s = 0; s < arrlen(code->steps); s++)
    arrput(lives, ((Life){.next_use = NEVER}));
  for (int s = (int)arrlen(lives) - 1; s >= 0; s--) {
    for (int i = MAX_OPERANDS - 1; i >= 0; i--) {
      int value = code->steps[s].operands[i];
      if (value != NONE) {
        lives[s].uses_after[i] = lives[value].next_use;
        lives[value].next_use = s;
      }
    }
  }
  return lives;
}

CodeCost code_cost(const Code *code) {
  Life *lives = find_uses(code);
  Registers registers = {.lives = lives, .room = code->target.vector_registers - 2};
  double longest = 0;
  double recurrence = 0;
  for (int s = 0; s < arrlen(lives); s++) {
    const Step *step = &code->steps[s];
    for (int i = 0; i < MAX_OPERANDS; i++) {
      if (step->operands[i] == NONE)
        continue;
      Life *used = &lives[step->operands[i]];
      lives[s].ready = fmax(lives[s].ready, used->ready);
      lives[s].recurrence = fmax(lives[s].recurrence, used->recurrence);
      used->next_use = lives[s].uses_after[i];
      if (!used->is_held) {
        registers.cost += LOAD;
        hold(&registers, step->operands[i]);
      }
    }
    lives[s].ready += latency_of(code, step);
    longest = fmax(longest, lives[s].ready);
    if (lives[s].recurrence > 0 ||
        (step->kind == STEP_LOAD && code->kernel->ports[step->port].is_carried))
      lives[s].recurrence += latency_of(code, step);
    recurrence = fmax(recurrence, lives[s].recurrence);
    hold(&registers, s);
  }
  arrfree(lives);
  arrfree(registers.held);
  return (CodeCost){code->price + registers.cost + PER_WRITTEN_STEP * written_steps(code),
                    fmax(PER_CYCLE_OF_RECURRENCE * recurrence,
                         PER_CYCLE_OF_LATENCY * longest *
                             fmin(1, (double)arrlen(code->steps) / STEPS_IN_FLIGHT))};
}
