// A matrix as colours. Where it is finer than the pixels, each keeps the highest value under it.
#ifndef DSP_PICTURES_GRID_H
#define DSP_PICTURES_GRID_H

#include "lib/pictures/page.h"

typedef struct {
  int64_t length; // of the matrix
  int64_t cells;
} DspGridSide;

typedef struct {
  DspGridSide x, y;
  double *cells; // NaN where there is no value
} DspGrid;

// Makes a grid for each of so many panels. Free them with free(). Returns NULL after a failure.
DspGrid *dsp_grids_create(const DspPicture *picture, int64_t panels, int64_t width, int64_t height);

// The cell that holds an element.
double *dsp_grid_cell(const DspGrid *grid, int64_t x, int64_t y);

static inline void dsp_grid_add(const DspGrid *grid, int64_t x, int64_t y, double value) {
  double *cell = dsp_grid_cell(grid, x, y);
  if (isfinite(value) && !(*cell >= value))
    *cell = value;
}

DspRange dsp_grids_range(const DspGrid *grids, int64_t count);

// Draws each in a panel, all in the same colours.
void dsp_grids_draw(const DspPicture *picture, const DspGrid *grids, int64_t count, DspAxis x,
                    DspAxis y, const char *label, DspRange range);

#endif
