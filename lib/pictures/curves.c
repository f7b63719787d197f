// A line through each column's extremes, in their order, covers the pixels that the whole would.
#include "lib/pictures/curves.h"

#include <stdlib.h>

// So few points are marked one by one.
enum { FEW_POINTS = 128 };

DspCurve *dsp_curves_create(const DspPicture *picture, int64_t count, int64_t length) {
  DspCurve *curves = calloc((size_t)count, sizeof(DspCurve));
  if (!curves)
    DSP_REPORT_ERROR(picture->file->subject, "out of memory");
  for (int64_t i = 0; curves && i < count; i++) {
    curves[i].length = length;
    curves[i].column_length = (length + DSP_CURVE_COLUMNS - 1) / DSP_CURVE_COLUMNS;
    for (int k = 0; k < DSP_CURVE_COLUMNS; k++)
      curves[i].columns[k].range = DSP_EMPTY_RANGE;
    if (count > 1)
      snprintf(curves[i].name, sizeof curves[i].name, "channel %d", (int)i);
  }
  return curves;
}

void dsp_curve_add(DspCurve *curve, int64_t index, double value) {
  DspCurveColumn *column = &curve->columns[index / curve->column_length];
  if (!isfinite(value))
    return;
  column->lowest_at = value < column->range.low ? index : column->lowest_at;
  column->highest_at = value > column->range.high ? index : column->highest_at;
  dsp_range_include(&column->range, value);
}

DspRange dsp_curves_range(const DspCurve *curves, int64_t count) {
  DspRange range = DSP_EMPTY_RANGE;
  for (int64_t i = 0; i < count; i++) {
    for (int k = 0; k < DSP_CURVE_COLUMNS; k++) {
      dsp_range_include(&range, curves[i].columns[k].range.low);
      dsp_range_include(&range, curves[i].columns[k].range.high);
    }
  }
  return range;
}

static void print_point(const DspPicture *picture, DspAxis x, int64_t index, double value) {
  dsp_page_print(picture, "%.12g %.12g\n", x.start + ((double)index * x.step), value);
}

static void print_curve(const DspPicture *picture, const DspCurve *curve, DspAxis x) {
  // gnuplot complains of a curve without points, so each has one outside the frame.
  print_point(picture, x, -2 * curve->length, 0);
  fputc('\n', picture->script);
  bool is_in_gap = true;
  for (int k = 0; k < DSP_CURVE_COLUMNS; k++) {
    const DspCurveColumn *column = &curve->columns[k];
    bool is_gap = column->range.low > column->range.high;
    if (is_gap && !is_in_gap)
      fputc('\n', picture->script);
    is_in_gap = is_gap;
    if (!is_gap && column->highest_at < column->lowest_at)
      print_point(picture, x, column->highest_at, column->range.high);
    if (!is_gap)
      print_point(picture, x, column->lowest_at, column->range.low);
    if (!is_gap && column->highest_at > column->lowest_at)
      print_point(picture, x, column->highest_at, column->range.high);
  }
  fputs("e\n", picture->script);
}

void dsp_curves_draw(const DspPicture *picture, const DspCurve *curves, int64_t count, DspAxis x,
                     const char *label, DspRange range) {
  int64_t length = curves[0].length;
  // The frame would hide a peak in the first sample or the last.
  double extent = (double)(length - 1) * x.step;
  double margin = length > 1 ? extent / 200 : x.step;
  dsp_page_set_axis(picture, "x", x.label, (DspRange){x.start - margin, x.start + extent + margin});
  dsp_page_set_axis(picture, "y", label, range);
  for (int64_t i = 0; i < count; i++)
    fprintf(picture->script, "%s '-' with %s title '%s'", i > 0 ? "," : "plot",
            length <= FEW_POINTS ? "linespoints pointtype 7 pointsize 0.6" : "lines",
            curves[i].name);
  fputc('\n', picture->script);
  for (int64_t i = 0; i < count; i++)
    print_curve(picture, &curves[i], x);
}
