// The buffer is reached through windows of one vector each. Where the places are constants, the
// windows are those in which the array was written, so that LLVM can keep it in registers.
#include "lib/lower/shuffles.h"

// A window costs a load, a shuffle and a blend, and so must serve several lanes.
enum { LANES_PER_WINDOW = 3, FARTHEST = 1 << 20, ANY_LANE = -1 };

typedef struct {
  MlirValue buffer, base;
  int width; // in places of the buffer, as the starts are
  int count;
  int64_t starts[MAX_LANES];
  int of_lane[MAX_LANES];
} Windows;

// The elements from `low` up to `high` are sure to exist. Returns false if that makes no sense.
static bool find_reach(const Array *array, const Offsets *x, int64_t *low, int64_t *high) {
  *low = *high = x->at[0];
  for (int lane = 0; lane < x->lanes; lane++) {
    if (x->at[lane] < -FARTHEST || x->at[lane] > FARTHEST)
      return false;
    *low = x->at[lane] < *low ? x->at[lane] : *low;
    *high = x->at[lane] >= *high ? x->at[lane] + 1 : *high;
  }
  Shape shape = shape_from(&array->extents);
  int64_t size = shape_size(&shape);
  if (x->base.ptr || size == DYNAMIC || size > FARTHEST)
    return true;
  bool exist = *low >= 0 && *high <= size;
  *low = 0;
  *high = size;
  return exist;
}

static int window_at(Windows *windows, int64_t start) {
  int window = 0;
  while (window < windows->count && windows->starts[window] != start)
    window++;
  windows->count += window == windows->count;
  windows->starts[window] = start;
  return window;
}

static bool find_windows(Builder *b, const Array *array, const Offsets *x, int vector_bytes,
                         Windows *windows) {
  int64_t low = 0;
  int64_t high = 0;
  if (!find_reach(array, x, &low, &high))
    return false;
  int parts = part_count(array->element);
  int64_t width = vector_bytes / (int)dsp_element_size(array->element);
  while (width > high - low)
    width /= 2;
  *windows = (Windows){.buffer = array->buffer,
                       .base = x->base.ptr ? ir_times(b, x->base, parts) : ir_index(b, 0),
                       .width = (int)width * parts};
  for (int lane = 0; width > 1 && lane < x->lanes; lane++) {
    int64_t start = x->at[lane] - (x->at[lane] - low) % width;
    windows->of_lane[lane] =
        window_at(windows, (start + width > high ? high - width : start) * parts);
  }
  return width > 1 && (windows->count <= 2 || windows->count * LANES_PER_WINDOW <= x->lanes);
}

static MlirValue load_window(Builder *b, const Windows *windows, int window) {
  return ir_load(b, windows->buffer, ir_plus(b, windows->base, windows->starts[window]),
                 windows->width);
}

// One part of each number. A shuffle takes two windows at once.
static MlirValue pick_part(Builder *b, const Windows *windows, const Offsets *x, int parts,
                           int part) {
  MlirValue all = NO_VALUE;
  for (int pair = 0; pair < windows->count; pair += 2) {
    int64_t picks[MAX_LANES];
    int64_t blend[MAX_LANES];
    for (int lane = 0; lane < x->lanes; lane++) {
      int window = windows->of_lane[lane];
      int64_t place = x->at[lane] * parts + part - windows->starts[window];
      bool is_here = window / 2 == pair / 2;
      picks[lane] = is_here ? place + (int64_t)(window - pair) * windows->width : ANY_LANE;
      blend[lane] = is_here ? x->lanes + lane : lane;
    }
    MlirValue first = load_window(b, windows, pair);
    MlirValue second = pair + 1 < windows->count ? load_window(b, windows, pair + 1) : first;
    MlirValue picked = ir_shuffle(b, first, second, x->lanes, picks);
    all = all.ptr ? ir_shuffle(b, all, picked, x->lanes, blend) : picked;
  }
  return all;
}

// A shuffle is cheapest if no byte leaves its 16, so a short window is first broadcast to them all.
static bool is_short_table(const Array *array, const Windows *windows, const Offsets *x) {
  int size = (int)dsp_element_size(array->element);
  return windows->count == 1 && size <= 2 && array->element != DSP_BOOL &&
         windows->width * size <= (int)sizeof(int64_t) && x->lanes * size > 16;
}

static MlirValue pick_from_table(Builder *b, const Windows *windows, const Offsets *x) {
  int64_t picks[MAX_LANES];
  for (int lane = 0; lane < x->lanes; lane++)
    picks[lane] = lane - lane % windows->width + x->at[lane] - windows->starts[0];
  MlirValue copies = ir_tile(b, load_window(b, windows, 0), x->lanes);
  return ir_shuffle(b, copies, copies, x->lanes, picks);
}

Number load_shuffled(Builder *b, const Array *array, const Offsets *positions, int vector_bytes) {
  Windows windows;
  if (!find_windows(b, array, positions, vector_bytes, &windows))
    return (Number){0};
  if (is_short_table(array, &windows, positions))
    return (Number){.re = pick_from_table(b, &windows, positions)};
  int parts = part_count(array->element);
  Number x = {.re = pick_part(b, &windows, positions, parts, 0)};
  if (parts == 2)
    x.im = pick_part(b, &windows, positions, parts, 1);
  if (array->element == DSP_BOOL)
    x.re = ir_compare(b, NOT_EQUAL, x.re, ir_like(b, x.re, 0));
  return x;
}

static void store_window(Builder *b, const Windows *windows, int window, const Offsets *x,
                         Number value) {
  int parts = value.im.ptr ? 2 : 1;
  int64_t picks[MAX_LANES];
  int64_t blend[MAX_LANES];
  for (int place = 0; place < windows->width; place++) {
    picks[place] = ANY_LANE;
    blend[place] = place;
  }
  for (int lane = 0; lane < x->lanes; lane++) {
    for (int part = 0; windows->of_lane[lane] == window && part < parts; part++) {
      int64_t place = x->at[lane] * parts + part - windows->starts[window];
      picks[place] = part * x->lanes + lane;
      blend[place] = windows->width + place;
    }
  }
  MlirValue spread =
      ir_shuffle(b, value.re, value.im.ptr ? value.im : value.re, windows->width, picks);
  ir_store(b, ir_shuffle(b, load_window(b, windows, window), spread, windows->width, blend),
           windows->buffer, ir_plus(b, windows->base, windows->starts[window]));
}

bool store_shuffled(Builder *b, const Array *array, const Offsets *positions, Number value,
                    int vector_bytes) {
  Windows windows;
  if (!find_windows(b, array, positions, vector_bytes, &windows))
    return false;
  if (array->element == DSP_BOOL)
    value.re = ir_cast(b, OP_EXTUI, value.re, storage_type(b->context, DSP_BOOL));
  for (int window = 0; window < windows.count; window++)
    store_window(b, &windows, window, positions, value);
  return true;
}
