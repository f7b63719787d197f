// Brings values into lanes. The lanes are covered greedily, by vectors that have been computed and
// by windows of the inputs, which always lie within their arrays.
#include "lib/synthesis/packer.h"

#include "dialect/support/integers.h"
#include "lib/lower/array.h"

#include <math.h>

typedef struct {
  Packer *packer;
  const int *wanted;
  int lanes;
  unsigned missing; // a bit per lane
} Request;

// A vector, and the lane of it that serves each lane that is wanted, or NONE.
typedef struct {
  int step;
  int picks[MOST_LANES];
} Source;

typedef struct {
  Step load;
  int picks[MOST_LANES];
  double score;
} Window;

bool is_in_registers(const Code *code, int port) {
  const KernelPort *array = &code->kernel->ports[port];
  return array->is_local && array->size <= SMALL_ARRAY_VECTORS * widest_lanes(code);
}

Span span_around(const Code *code, int port, int place) {
  int size = code->kernel->ports[port].size;
  if (!is_in_registers(code, port))
    return (Span){0, size};
  int width = widest_lanes(code);
  while (place - place % width + width > size)
    width /= 2;
  return (Span){place - place % width, width};
}

static const Expr *missing_expr(const Request *request, int lane) {
  const Expr *exprs = request->packer->code->kernel->exprs;
  return request->missing >> lane & 1 ? &exprs[request->wanted[lane]] : NULL;
}

// Its score is what all the missing lanes would cost at the rate of this window.
static void try_window(const Request *request, const int *places, Span span, Window *best) {
  const Code *code = request->packer->code;

  Window window = {.load = best->load};
  window.load.lanes = span.width;
  window.load.place = span.start;
  int covered = 0;
  for (int lane = 0; lane < request->lanes; lane++) {
    int pick = places[lane] - window.load.place;
    window.picks[lane] = places[lane] != NONE && pick >= 0 && pick < span.width ? pick : NONE;
    covered += window.picks[lane] != NONE;
  }
  if (covered == 0)
    return;
  double rounds = (double)__builtin_popcount(request->missing) / covered;
  double price =
      blend_price(code) + permutation_price(code, &window.load, request->lanes, window.picks);
  if (rounds * price >= best->score)
    return;
  price += code_find(code, window.load) == NONE ? step_price(code, &window.load) : 0;
  window.score = rounds * price;
  if (window.score < best->score)
    *best = window;
}

static Source from_input(const Request *request, int first) {
  Code *code = request->packer->code;
  const Expr *seed = missing_expr(request, first);
  int places[MOST_LANES];
  int lowest = seed->place;
  for (int lane = 0; lane < request->lanes; lane++) {
    const Expr *expr = missing_expr(request, lane);
    places[lane] =
        expr && expr->kind == OP_EXTRACT && expr->port == seed->port ? expr->place : NONE;
    lowest = places[lane] != NONE && places[lane] < lowest ? places[lane] : lowest;
  }
  Window best = {.load = step_of(STEP_LOAD, 1, NONE, NONE), .score = INFINITY};
  best.load.port = seed->port;
  Span room = span_around(code, seed->port, seed->place);
  for (int width = 1; width <= request->lanes && width <= room.width; width *= 2) {
    int starts[] = {seed->place - seed->place % width, seed->place - first % width, lowest};
    for (int i = 0; i < COUNT_OF(starts); i++) {
      starts[i] = (int)lesser(greater(starts[i], room.start), room.start + room.width - width);
      if (i == 0 || (starts[i] != starts[0] && starts[i] != starts[i - 1]))
        try_window(request, places, (Span){starts[i], width}, &best);
    }
  }
  Source source = {.step = code_add(code, best.load)};
  for (int lane = 0; lane < request->lanes; lane++)
    source.picks[lane] = best.picks[lane];
  return source;
}

static Source from_constants(const Request *request, int first) {
  Step step = step_of(STEP_CONSTANT, request->lanes, NONE, NONE);
  Source source;
  for (int lane = 0; lane < request->lanes; lane++) {
    const Expr *expr = missing_expr(request, lane);
    source.picks[lane] = expr && expr->kind == OP_CONSTANT ? lane : NONE;
    step.at[lane] = request->wanted[source.picks[lane] == NONE ? first : lane];
  }
  source.step = code_add(request->packer->code, step);
  return source;
}

static Source from_computed(const Request *request, int first) {
  const Home *homes = request->packer->homes;
  Source source = {.step = homes[request->wanted[first]].step};
  for (int lane = 0; lane < request->lanes; lane++) {
    bool is_here = missing_expr(request, lane) && homes[request->wanted[lane]].step == source.step;
    source.picks[lane] = is_here ? homes[request->wanted[lane]].lane : NONE;
  }
  return source;
}

static Source next_source(Request *request) {
  int first = __builtin_ctz(request->missing);
  OpKind kind = missing_expr(request, first)->kind;
  Source source = kind == OP_EXTRACT    ? from_input(request, first)
                  : kind == OP_CONSTANT ? from_constants(request, first)
                                        : from_computed(request, first);
  for (int lane = 0; lane < request->lanes; lane++)
    request->missing &= ~((unsigned)(source.picks[lane] != NONE) << lane);
  return source;
}

// A short vector that is only repeated fills every lane, so that other requests can share it.
static Source in_place(Code *code, Source source, int lanes) {
  int width = code->steps[source.step].lanes;
  bool repeats = true;
  bool stays = true;
  int repeated[MOST_LANES];
  for (int lane = 0; lane < lanes; lane++) {
    repeated[lane] = lane % width;
    repeats &= source.picks[lane] == NONE || source.picks[lane] == repeated[lane];
    stays &= source.picks[lane] == NONE || source.picks[lane] == lane;
  }
  bool fills = repeats && (!stays || (width == 1 && code->steps[source.step].kind == STEP_LOAD));
  // A load can repeat a block for nothing, and then no lane has to leave its block.
  if (!repeats && !stays && code->steps[source.step].kind == STEP_LOAD && width < lanes &&
      width <= block_lanes(code)) {
    source.step = add_shuffle(code, source.step, NONE, lanes, repeated);
    for (int lane = 0; lane < lanes; lane++)
      source.picks[lane] += source.picks[lane] == NONE ? 0 : lane - lane % width;
  }
  source.step = add_shuffle(code, source.step, NONE, lanes, fills ? repeated : source.picks);
  for (int lane = 0; lane < lanes; lane++)
    source.picks[lane] = source.picks[lane] == NONE ? NONE : lane;
  return source;
}

static Source merged(Code *code, Source x, Source y, int lanes) {
  x = code->steps[x.step].lanes == lanes ? x : in_place(code, x, lanes);
  y = code->steps[y.step].lanes == lanes ? y : in_place(code, y, lanes);
  int picks[MOST_LANES];
  for (int lane = 0; lane < lanes; lane++) {
    picks[lane] = y.picks[lane] == NONE ? x.picks[lane] : lanes + y.picks[lane];
    x.picks[lane] = picks[lane] == NONE ? NONE : lane;
  }
  x.step = add_shuffle(code, x.step, y.step, lanes, picks);
  return x;
}

int gather_lanes(Packer *packer, const int *wanted, int lanes) {
  Request request = {packer, wanted, lanes, 0};
  for (int lane = 0; lane < lanes; lane++)
    request.missing |= (unsigned)(wanted[lane] != NONE) << lane;
  Source all = next_source(&request);
  while (request.missing)
    all = merged(packer->code, all, next_source(&request), lanes);
  return in_place(packer->code, all, lanes).step;
}
