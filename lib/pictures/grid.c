// Grids go to gnuplot as images.
#include "lib/pictures/grid.h"

#include "lib/files/signal.h"

#include <stdlib.h>

// Viewers blur an image that they enlarge, and gnuplot draws none that is one cell wide, so cells
// are repeated to about this many.
enum { LEAST_PIXELS = 200 };

DspGrid *dsp_grids_create(const DspPicture *picture, int64_t panels, int64_t width,
                          int64_t height) {
  DspGrid model = {.x = {width, dsp_least(width, DSP_FRAME_WIDTH)},
                   .y = {height, dsp_least(height, dsp_frame_height(panels))}};
  int64_t count = model.x.cells * model.y.cells;
  DspGrid *grids = malloc((size_t)panels * (sizeof(DspGrid) + ((size_t)count * sizeof(double))));
  if (!grids)
    DSP_REPORT_ERROR(picture->file->subject, "out of memory");
  for (int64_t i = 0; grids && i < panels; i++) {
    grids[i] = model;
    grids[i].cells = (double *)(grids + panels) + (i * count);
    for (int64_t k = 0; k < count; k++)
      grids[i].cells[k] = NAN;
  }
  return grids;
}

double *dsp_grid_cell(const DspGrid *grid, int64_t x, int64_t y) {
  return &grid->cells[(y * grid->y.cells / grid->y.length * grid->x.cells) +
                      (x * grid->x.cells / grid->x.length)];
}

DspRange dsp_grids_range(const DspGrid *grids, int64_t count) {
  DspRange range = DSP_EMPTY_RANGE;
  for (int64_t i = 0; i < count; i++) {
    for (int64_t k = 0; k < grids[i].x.cells * grids[i].y.cells; k++)
      dsp_range_include(&range, grids[i].cells[k]);
  }
  return range;
}

// A side of the image.
typedef struct {
  int64_t repeats, pixels;
  double first, step; // the centre of the first pixel, and the distance to the next
} Side;

static Side set_side(const DspPicture *picture, const char *name, DspAxis axis, DspGridSide side) {
  double edge = axis.start - (axis.step / 2);
  double extent = (double)side.length * axis.step;
  dsp_page_set_axis(picture, name, axis.label, (DspRange){edge, edge + extent});
  // There is no row 0.5.
  if (axis.step == 1 && side.length < 10)
    fprintf(picture->script, "set %stics 1\n", name);
  int64_t repeats = (LEAST_PIXELS + side.cells - 1) / side.cells;
  double step = extent / (double)(repeats * side.cells);
  return (Side){repeats, repeats * side.cells, edge + (step / 2), step};
}

// Values are written as thousandths of the range, since gnuplot reads an image in single precision.
// It warns of NaN, so -1 stands for that.
static void print_image(const DspPicture *picture, const DspGrid *grid, Side x, Side y,
                        DspRange range) {
  double unit = (range.high - range.low) / 1000;
  dsp_page_print(picture,
                 "plot '-' matrix using (%.17e + $1 * %.17e):(%.17e + $2 * %.17e):"
                 "($3 < 0 ? NaN : %.17e + $3 * %.17e) with image notitle\n",
                 x.first, x.step, y.first, y.step, range.low, unit);
  for (int64_t row = 0; row < y.pixels; row++) {
    const double *cells = grid->cells + (row / y.repeats * grid->x.cells);
    for (int64_t column = 0; column < x.pixels; column++) {
      double value = cells[column / x.repeats];
      if (isnan(value))
        fputs("-1 ", picture->script);
      else
        fprintf(picture->script, "%ld ", lround(fmax(value - range.low, 0) / unit));
    }
    fputc('\n', picture->script);
  }
  fputs("e\n", picture->script);
}

void dsp_grids_draw(const DspPicture *picture, const DspGrid *grids, int64_t count, DspAxis x,
                    DspAxis y, const char *label, DspRange range) {
  range = range.low < range.high ? range : dsp_range_padded(range, 0);
  fputs("unset grid\n", picture->script);
  dsp_page_set_axis(picture, "cb", label, range);
  Side across = set_side(picture, "x", x, grids[0].x);
  Side up = set_side(picture, "y", y, grids[0].y);
  for (int64_t i = 0; i < count; i++) {
    dsp_page_name_channel(picture, i, count);
    print_image(picture, &grids[i], across, up, range);
  }
}
