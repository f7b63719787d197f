// Curves over evenly spaced points. However many those are, each column of half a pixel keeps its
// lowest and its highest, so no peak is lost.
#ifndef DSP_PICTURES_CURVES_H
#define DSP_PICTURES_CURVES_H

#include "lib/pictures/page.h"

enum { DSP_CURVE_COLUMNS = 2048 };

typedef struct {
  DspRange range;
  int64_t lowest_at, highest_at;
} DspCurveColumn;

typedef struct {
  char name[32]; // in the key; may be empty
  int64_t length;
  int64_t column_length;
  DspCurveColumn columns[DSP_CURVE_COLUMNS];
} DspCurve;

// Makes `count` curves of `length` points, named after their channels if they are several. Free
// them with free(). Returns NULL after a failure.
DspCurve *dsp_curves_create(const DspPicture *picture, int64_t count, int64_t length);

// A value that is not finite leaves a gap.
void dsp_curve_add(DspCurve *curve, int64_t index, double value);

DspRange dsp_curves_range(const DspCurve *curves, int64_t count);

// Draws them in the next panel.
void dsp_curves_draw(const DspPicture *picture, const DspCurve *curves, int64_t count, DspAxis x,
                     const char *label, DspRange range);

#endif
