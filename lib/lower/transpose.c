// Interleaving the first half of the rows with the second, log2(rows) times, transposes them. That
// is done within each 16 bytes and then between them, which are the shuffles that processors have.
#include "lib/lower/transpose.h"

enum { SEGMENT_BYTES = 16 };

static Number shuffled(Builder *b, Number x, Number y, const int64_t *picks) {
  int lanes = lanes_of(x.re);
  return (Number){ir_shuffle(b, x.re, y.re, lanes, picks),
                  x.im.ptr ? ir_shuffle(b, x.im, y.im, lanes, picks) : NO_VALUE};
}

// Within each `span` lanes, interleaves one half of x and of y, `unit` lanes at a time.
static Number zip(Builder *b, Number x, Number y, int half, int unit, int span) {
  int lanes = lanes_of(x.re);
  int64_t picks[MAX_LANES];
  for (int lane = 0; lane < lanes; lane++) {
    int place = lane % span / unit;
    picks[lane] =
        place % 2 * lanes + lane / span * span + half * span / 2 + place / 2 * unit + lane % unit;
  }
  return shuffled(b, x, y, picks);
}

// Transposes the squares of span / unit blocks that lie in rows[0], rows[unit], ...
static void transpose_blocks(Builder *b, Number *rows, int unit, int span) {
  ptrdiff_t count = span / unit;
  for (int round = 1; round < count; round *= 2) {
    Number zipped[MAX_LANES];
    for (ptrdiff_t i = 0; i < count; i++)
      zipped[i] = zip(b, rows[i / 2 * unit], rows[(i + count) / 2 * unit], (int)i % 2, unit, span);
    for (ptrdiff_t i = 0; i < count; i++)
      rows[i * unit] = zipped[i];
  }
}

// Of units of `unit` lanes, in rows[0], rows[unit], ...
static void transpose_units(Builder *b, Number *rows, int unit) {
  int lanes = lanes_of(rows[0].re);
  int segment = SEGMENT_BYTES / (int)dsp_element_size(element_of(rows[0].re));
  segment = segment < lanes ? segment : lanes;
  for (int first = 0; first < lanes; first += segment)
    transpose_blocks(b, rows + first, unit, segment);
  for (int first = 0; first < segment; first += unit)
    transpose_blocks(b, rows + first, segment, lanes);
}

void transpose_lanes(Builder *b, Number *rows) {
  transpose_units(b, rows, 1);
}

void transpose_pairs(Builder *b, MlirValue *rows) {
  ptrdiff_t count = lanes_of(rows[0]) / 2;
  Number spread[MAX_LANES] = {0};
  for (ptrdiff_t i = 0; i < count; i++)
    spread[2 * i].re = rows[i];
  transpose_units(b, spread, 2);
  for (ptrdiff_t i = 0; i < count; i++)
    rows[i] = spread[2 * i].re;
}

int separated_lane(DspElement part, int lanes, int lane) {
  int per_segment = SEGMENT_BYTES / (2 * (int)dsp_element_size(part));
  int unit = lane / per_segment;
  return lanes <= 2 * per_segment
             ? lane
             : unit % 2 * lanes / 2 + unit / 2 * per_segment + lane % per_segment;
}

Number to_separated_order(Builder *b, Number x) {
  int lanes = lanes_of(x.re);
  int64_t picks[MAX_LANES];
  for (int lane = 0; lane < lanes; lane++)
    picks[lane] = separated_lane(element_of(x.re), lanes, lane);
  return lanes > 1 ? shuffled(b, x, x, picks) : x;
}

Number from_separated_order(Builder *b, Number x) {
  int lanes = lanes_of(x.re);
  int64_t picks[MAX_LANES];
  for (int lane = 0; lane < lanes; lane++)
    picks[separated_lane(element_of(x.re), lanes, lane)] = lane;
  return lanes > 1 ? shuffled(b, x, x, picks) : x;
}
