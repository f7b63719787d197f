// Margins pass backwards from the sink, and the length of a tile then follows from them.
#include "lib/transform/schedule.h"

#include "lib/backend/target.h"
#include "lib/kernels/convolution.h"

enum {
  // The step of the widest window: a few of the first size fit the first-level cache, and kernels
  // that ask for more get it up to the second.
  SMALL_STEP_BYTES = 1 << 14,
  LARGE_STEP_BYTES = 1 << 20,
  // What kernels ask for, so that their set-up and their edges count for little. A long filter
  // transforms two blocks at a time, each several times as long as its taps.
  RECURSION_OUTPUTS = 2048,
  FILTER_OUTPUTS = 512,
  CONV_OUTPUTS_PER_TAP = 64,
  MIN_TRANSFORMED_TAPS = 40,
  // Whatever the cache holds, no more than this fraction of the work is repeated.
  STEPS_PER_OVERLAP = 8,
};

Stretch computed_margins(const Link *link, const Slide *slide) {
  return has_state(link->op) ? (Stretch){slide->margins.to, slide->margins.to} : slide->margins;
}

MlirValue overlap_of(Builder *b, Stretch margins) {
  return ir_sub(b, margins.to, margins.from);
}

static void widen_margins(Builder *b, Stretch *margins, Stretch needed) {
  if (margins->from.ptr)
    needed = (Stretch){ir_min(b, margins->from, needed.from), ir_max(b, margins->to, needed.to)};
  *margins = needed;
}

// Margins are what a tile of no length at place 0 would need.
static void find_margins(Builder *b, const Chain *chain, Slide *slides) {
  slides[0].margins.from = slides[0].margins.to = ir_index(b, 0);
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++) {
    const Link *link = &chain->links[i];
    Stretch computed = computed_margins(link, &slides[i]);
    widen_margins(b, &slides[i].margins, computed);
    for (ptrdiff_t k = 0; k < arrlen(link->reads); k++) {
      ptrdiff_t source = link_of(chain, link->reads[k].signal);
      if (source != ABSENT)
        widen_margins(b, &slides[source].margins,
                      samples_read(b, link->op, &link->reads[k], computed));
    }
  }
}

// Of the widest window.
static int64_t bytes_per_period(const Chain *chain) {
  int64_t most = 1;
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++) {
    const Link *link = &chain->links[i];
    int64_t bytes = link->pace * (int64_t)dsp_element_size(element_of(result(link->op, 0)));
    most = bytes > most ? bytes : most;
  }
  return most;
}

static MlirValue tap_count(Builder *b, const Link *link) {
  bool has_taps = !is_nest(link->op) && link->reads[0].taps.ptr;
  return has_taps ? extent_of(b, link->reads[0].taps, 0) : ir_index(b, 0);
}

static MlirValue wanted_outputs(Builder *b, const Link *link) {
  if (is_nest(link->op))
    return ir_index(b, 0);
  if (has_state(link->op))
    return ir_index(b, RECURSION_OUTPUTS);
  bool is_open = known_extent(link->reads[0].taps, 0) == DYNAMIC; // and so transformed in each tile
  int64_t per_tap = op_kind(link->op) == OP_CONV && is_open ? CONV_OUTPUTS_PER_TAP : 1;
  return ir_max(b, ir_times(b, tap_count(b, link), per_tap), ir_index(b, FILTER_OUTPUTS));
}

// A convolution goes over all of its taps for each tile, even if it reads its signal in place.
static MlirValue needed_outputs(Builder *b, const Link *link, const Slide *slide) {
  MlirValue repeated = overlap_of(b, slide->margins);
  if (op_kind(link->op) == OP_CONV)
    repeated = ir_max(b, repeated, tap_count(b, link));
  return ir_times(b, repeated, STEPS_PER_OVERLAP);
}

// The periods that the longest of the chain's fast convolutions takes at a time; 0 if it has none.
static int64_t transformed_periods(const Chain *chain) {
  int64_t most = 0;
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++) {
    const Link *link = &chain->links[i];
    int64_t taps = op_kind(link->op) == OP_CONV ? known_extent(link->reads[0].taps, 0) : 0;
    DspElement element = element_of(result(link->op, 0));
    if (taps < MIN_TRANSFORMED_TAPS || !is_floating(element) ||
        settings_of(link->op).target.is_scalar)
      continue;
    Target target = target_or_host(settings_of(link->op).target);
    int64_t outputs = overlap_save_period(&target, element, taps);
    if (outputs % link->pace == 0 && outputs / link->pace > most)
      most = outputs / link->pace;
  }
  return most;
}

// A multiple of those, or else of a power of two, so that kernels get whole blocks.
static MlirValue periods_per_tile(Builder *b, const Chain *chain, const Slide *slides) {
  int64_t bytes = bytes_per_period(chain);
  int64_t grain = 1;
  while (2 * grain * bytes <= block_bytes(chain->links[0].op, SMALL_STEP_BYTES))
    grain *= 2;
  grain = transformed_periods(chain) ? transformed_periods(chain) : grain;
  MlirValue most = ir_index(b, block_bytes(chain->links[0].op, LARGE_STEP_BYTES) / bytes);
  MlirValue periods = ir_index(b, grain);
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++) {
    const Link *link = &chain->links[i];
    MlirValue pace = ir_index(b, link->pace);
    MlirValue wanted = ceiling_quotient(b, wanted_outputs(b, link), pace);
    MlirValue needed = ceiling_quotient(b, needed_outputs(b, link, &slides[i]), pace);
    periods = ir_max(b, periods, ir_max(b, ir_min(b, wanted, most), needed));
  }
  return ir_round_down(b, ir_plus(b, periods, grain - 1), grain);
}

// The tiles in which a link's window reaches new outputs.
static Stretch tiles_of(Builder *b, const Slide *slide) {
  MlirValue start = ir_neg(b, slide->margins.to);
  return (Stretch){floor_quotient(b, start, slide->step),
                   ceiling_quotient(b, ir_add(b, start, slide->length), slide->step)};
}

// A link with state starts at its first sample, and for a final state goes on to its last.
static Stretch all_tiles(Builder *b, const Chain *chain, const Slide *slides) {
  Stretch tiles = {ir_index(b, 0), tiles_of(b, &slides[0]).to};
  for (ptrdiff_t i = 1; i < arrlen(chain->links); i++) {
    MlirOperation op = chain->links[i].op;
    if (!has_state(op))
      continue;
    Stretch own = tiles_of(b, &slides[i]);
    tiles.from = ir_min(b, tiles.from, own.from);
    if (!is_unused(result(op, 1)))
      tiles.to = ir_max(b, tiles.to, own.to);
  }
  return tiles;
}

Schedule schedule_chain(Builder *b, const Chain *chain) {
  Slide *slides = NULL;
  arrput(slides, ((Slide){.length = sweep_length(b, chain->links[0].op)}));
  for (ptrdiff_t i = 1; i < arrlen(chain->links); i++)
    arrput(slides, ((Slide){.length = sweep_length(b, chain->links[i].op)}));
  find_margins(b, chain, slides);
  MlirValue periods = periods_per_tile(b, chain, slides);
  for (ptrdiff_t i = 0; i < arrlen(chain->links); i++)
    slides[i].step = ir_times(b, periods, chain->links[i].pace);
  return (Schedule){slides, all_tiles(b, chain, slides)};
}
